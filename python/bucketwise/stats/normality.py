"""Shapiro-Wilk for many samples at once, by Royston's approximation (algorithm AS R94)."""

from functools import cache

import numpy as np
from scipy import special

from bucketwise.stats.linear import Array, dot


def shapiro_p_value(residuals: Array, filled: Array) -> Array:
    """For each row of values that sum to 0, over its filled buckets; NaN with fewer than three."""
    ordered = np.sort(np.where(filled, residuals, np.inf), axis=-1)
    sizes = filled.sum(axis=-1)
    p_values = np.full(len(sizes), np.nan)
    for size in set(sizes[sizes >= 3].tolist()):
        samples = ordered[sizes == size, :size]
        w = dot(samples, _coefficients(size)) ** 2 / dot(samples, samples)
        p_values[sizes == size] = _p_value(np.minimum(w, 1), size)
    return p_values


@cache
def _coefficients(size: int) -> Array:
    if size == 3:
        return np.sqrt(0.5) * np.array([-1, 0, 1])
    scores = special.ndtri((np.arange(1, size + 1) - 0.375) / (size + 0.25))
    corrections = [
        [-2.706056, 4.434685, -2.071190, -0.147981, 0.221157, 0],
        [-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0],
    ][: 2 if size > 5 else 1]
    outer = scores[::-1][: len(corrections)] / np.linalg.norm(scores)
    outer += [np.polyval(terms, size**-0.5) for terms in corrections]
    inner = scores[len(outer) : -len(outer)]
    inner *= np.sqrt(1 - 2 * outer @ outer) / np.linalg.norm(inner)
    return np.concatenate([-outer, inner, outer[::-1]])


def _p_value(w: Array, size: int) -> Array:
    if size == 3:
        return np.maximum(1 - 6 / np.pi * np.arccos(np.sqrt(w)), 0)
    score = np.log1p(-w)
    if size <= 11:
        score = -np.log(np.maximum(0.459 * size - 2.273 - score, 0))
    mean, sd = _score_distribution(size)
    return special.ndtr((mean - score) / sd)


@cache
def _score_distribution(size: int) -> tuple[float, float]:
    if size <= 11:
        at, mean, log_sd = size * 1.0, [-0.0006714, 0.025054, -0.39978, 0.544], [-0.0020322, 0.062767, -0.77857, 1.3822]
    else:
        at, mean, log_sd = np.log(size), [0.0038915, -0.083751, -0.31082, -1.5861], [0.0030302, -0.082676, -0.4803]
    return float(np.polyval(mean, at)), float(np.exp(np.polyval(log_sd, at)))
