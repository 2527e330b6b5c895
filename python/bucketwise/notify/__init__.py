"""Telling an experiment's owner of its alerts and failed health checks."""
