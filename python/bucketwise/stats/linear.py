"""The delta method: a value, and what each bucket adds to its error."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray
Postfix = Sequence[Any]  # numbers, operators and {"metric": name}

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def total(buckets: Array) -> Array:
    """Sum over buckets; einsum is quicker than `sum` along a short axis."""
    return np.einsum("...b->...", buckets)


def dot(left: Array, right: Array) -> Array:
    return np.einsum("...b,...b->...", left, right)


def count(mask: Array) -> Array:
    return mask.sum(axis=-1, dtype=np.int16).astype(float)


@dataclass(frozen=True)
class Linear:
    """A function of bucket sums, to first order."""

    value: Array
    residuals: Array  # a last axis of buckets, summing to 0
    magnitude: Array  # the size of the terms behind `value`, which sets its rounding error

    @staticmethod
    def constant(number: float) -> Linear:
        return Linear(np.array(float(number)), np.zeros(1), np.array(0.0))

    def chain(self, other: Linear, value: Array, own_slope: Array | float, other_slope: Array | float) -> Linear:
        """A function of two values, from its result and its partial derivatives."""
        own, others = np.asarray(own_slope), np.asarray(other_slope)
        return Linear(
            value,
            own[..., None] * self.residuals + others[..., None] * other.residuals,
            abs(own) * self.magnitude + abs(others) * other.magnitude,
        )

    def __add__(self, other: Linear) -> Linear:
        return self.chain(other, self.value + other.value, 1, 1)

    def __sub__(self, other: Linear) -> Linear:
        return self.chain(other, self.value - other.value, 1, -1)

    def __mul__(self, other: Linear) -> Linear:
        return self.chain(other, self.value * other.value, other.value, self.value)

    def __truediv__(self, other: Linear) -> Linear:
        quotient = np.where(other.value == 0, np.nan, self.value / other.value)
        return self.chain(other, quotient, 1 / other.value, -quotient / other.value)

    def __neg__(self) -> Linear:
        return Linear(-self.value, -self.residuals, self.magnitude)


def linearise(numerator: Array, denominator: Array) -> Linear:
    """A ratio of sums. Residuals are taken before any squaring, so large values lose no variance."""
    size = total(denominator)
    value = np.where(size == 0, np.nan, total(numerator) / size)
    residuals = denominator * -value[..., None]
    residuals += numerator
    residuals *= (1 / size)[..., None]
    return Linear(value, residuals, abs(value))


def evaluate(postfix: Postfix, inputs: Mapping[str, Linear]) -> Linear:
    stack: list[Linear] = []
    for token in postfix:
        if isinstance(token, Mapping):
            stack.append(inputs[token["metric"]])
        elif token == "neg":
            stack.append(-stack.pop())
        elif token in OPERATORS:
            right = stack.pop()
            stack.append(OPERATORS[token](stack.pop(), right))
        else:
            stack.append(Linear.constant(token))
    return stack.pop()
