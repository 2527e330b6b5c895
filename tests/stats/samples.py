"""Small arms built from per-unit values."""

import numpy as np
from hypothesis import settings

from bucketwise import stats

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
LAST_DAY = stats.Design(planned_days=1)


def ratio(numerator, denominator=None, pre_numerator=None, pre_denominator=None, seed=0):
    """One slice and one day, with units dealt into buckets at random."""
    bucket = np.random.default_rng([seed, len(numerator)]).integers(200, size=len(numerator))

    def sums(values):
        return None if values is None else np.bincount(bucket, values, 200).astype(float).reshape(1, 1, 200)

    return stats.Ratio(*map(sums, (numerator, denominator, np.ones(len(bucket)), pre_numerator, pre_denominator)))


def converts(count, units):
    return ratio(np.arange(units) < count, seed=count)


def comparison(control, variant, role="primary", variant_name="b", **options):
    return stats.Comparison(control, variant, role, variant_name, **options)


def row(control, variant, design=LAST_DAY, **options):
    """The latest whole-population row, with its verdict in words."""
    columns = stats.analyse([comparison(control, variant, **options)], design)
    values = {name: column[0, -1] for name, column in columns.items()}
    return values | {"verdict": stats.VERDICTS[values["verdict"]]}


def linearised(numerator, denominator):
    """The non-empty buckets, as the manual defines them."""
    filled = (numerator != 0) | (denominator != 0)
    x, y = numerator[filled], denominator[filled]
    value = x.sum() / y.sum()
    return value + (x - value * y) / y.mean()
