"""A/B-test analysis on hash buckets: the Python half of the bucketwise dbt package."""

from bucketwise.assignment import Assigner, Assignment

__all__ = ["Assigner", "Assignment"]
__version__ = "0.2.0"
