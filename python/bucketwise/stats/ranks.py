"""Mann-Whitney on buckets, for all rows at once."""

from fractions import Fraction

import numpy as np
from scipy import special

from bucketwise.stats.linear import Array, Linear, dot, total

TIE_TOLERANCE = 1e-13  # relative; well above the rounding error that differs between runs and warehouses


def bucket_rank_test(pooled: Linear, weights: tuple[float, float]) -> tuple[Array, Array]:
    """Compare two arms' buckets, given side by side, once merged so that all hold equally many units.

    Fuller buckets are less skewed, which a rank test would take for an effect.
    """
    residuals, buckets = pooled.residuals, pooled.residuals.shape[-1] // 2
    sizes = merge_sizes(weights)
    if max(sizes) > buckets // 2:
        return np.full(pooled.value.shape, np.nan), np.full(pooled.value.shape, np.nan)
    if weights[0] != weights[1]:
        fullness = np.multiply(sizes, weights) / min(weights)
        arms = zip(np.split(residuals, 2, axis=-1), sizes, fullness, strict=True)
        merged = [_merge(arm, size) / full for arm, size, full in arms]
        residuals = np.concatenate(merged if np.isclose(*fullness) else _blur(merged), axis=-1)
    return mann_whitney(residuals, buckets // sizes[0], pooled.magnitude / (2 * buckets))


def merge_sizes(weights: tuple[float, float]) -> tuple[int, int]:
    """How many buckets to merge in control and in the variant: 1 and 9 at 90/10, 3 and 7 at 70/30."""
    ratio = max(weights) / min(weights)
    fraction = Fraction(ratio).limit_denominator(int(np.clip(20 / ratio, 1, 10)))
    few, many = fraction.denominator, fraction.numerator
    return (few, many) if weights[0] >= weights[1] else (many, few)


def _merge(buckets: Array, size: int) -> Array:
    groups = buckets.shape[-1] // size
    return total(buckets[..., : groups * size].reshape(*buckets.shape[:-1], groups, size))


def _blur(arms: list[Array]) -> list[Array]:
    """Add the same ramp to both arms. At weights that no merge evens out, such as 34/33, equal counts would
    otherwise always rank a little lower in the fuller arm."""
    reach = 0.75 * abs(np.concatenate(arms, axis=-1)).mean(axis=-1, keepdims=True)
    return [arm + reach * np.linspace(-1, 1, arm.shape[-1]) for arm in arms]


def mann_whitney(values: Array, first: int, magnitude: Array) -> tuple[Array, Array]:
    """z and p for values[..., first:] against values[..., :first], corrected for ties and continuity."""
    size = values.shape[-1]
    # The last bit of each float carries its sample through the sort, which is far quicker than an argsort.
    bits = values.view(np.int64) & ~1
    bits[..., first:] += 1
    ordered = bits.view(np.float64)
    ordered.sort(axis=-1)
    in_second = bits.astype(np.int32) & 1

    spread = ordered[..., -1] - ordered[..., 0]
    ranks = _rank_scores(ordered, TIE_TOLERANCE * (magnitude + spread))
    excess = dot(ranks, in_second) / 2
    variance = dot(ranks, ranks) / 4 * first * (size - first) / (size * (size - 1))
    z = np.sign(excess) * np.maximum(abs(excess) - 0.5, 0) / np.sqrt(variance)
    z = np.where(np.isfinite(spread), z, np.nan)
    return z, 2 * special.ndtr(-abs(z))


def _rank_scores(ordered: Array, tolerance: Array) -> Array:
    """How many values lie below each value's tie, less how many lie above: twice its mid-rank, centred."""
    size = ordered.shape[-1]
    is_step = ordered[..., 1:] - ordered[..., :-1] > tolerance[..., None]
    position = np.arange(1, size, dtype=np.int16)
    ranks = np.zeros(ordered.shape, np.int16)
    ranks[..., 1:] = np.maximum.accumulate(is_step * position, axis=-1)
    ranks[..., :-1] -= np.maximum.accumulate(is_step[..., ::-1] * position, axis=-1)[..., ::-1]
    return ranks.astype(np.int32)
