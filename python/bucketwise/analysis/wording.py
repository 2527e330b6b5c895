"""Small pieces of the sentences that people read."""

import math
from collections.abc import Iterable

LONGEST_LIST = 5


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c". A long list is cut short."""
    names = list(items)
    if len(names) > LONGEST_LIST:
        names[LONGEST_LIST - 1 :] = [f"{len(names) - LONGEST_LIST + 1} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def change(lift: float) -> str:
    """A signed percentage, with enough digits that a small one does not read as zero."""
    if not math.isfinite(lift):
        return "undefined"
    return f"{lift:+.2%}" if abs(lift) < 0.01 else f"{lift:+.1%}"
