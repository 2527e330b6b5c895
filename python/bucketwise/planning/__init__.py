"""Sizing an experiment and choosing its seed, before it starts."""
