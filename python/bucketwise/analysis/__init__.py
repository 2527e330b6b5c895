"""The body of the ab_statistics model: from bucket sums to results, health checks, insights and decisions."""

from bucketwise.analysis.pipeline import analyse
from bucketwise.analysis.stored import Tables, first_days_to_test, pending_ids

__all__ = ["Tables", "analyse", "first_days_to_test", "pending_ids"]
