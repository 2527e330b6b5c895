"""Telling an experiment's owner of its alerts, failed health checks and decisions."""
