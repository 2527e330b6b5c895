"""The body of the ab_statistics model: from bucket sums to results, health checks, insights and decisions."""

from bucketwise.analysis.experiment import Tables
from bucketwise.analysis.pipeline import analyse

__all__ = ["Tables", "analyse"]
