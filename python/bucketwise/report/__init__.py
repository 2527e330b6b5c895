"""The static report and the terminal scorecard, both made from the public tables alone."""
