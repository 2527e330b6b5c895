"""A/B-test analysis on hash buckets: the Python half of the bucketwise dbt package."""

__version__ = "0.1.0"
