"""What `plan` and `find-seed` share: numbers as people write them, the choice of metrics, and tables."""

from collections.abc import Iterable, Sequence
from math import isfinite
from typing import Any

import click
from rich.console import Console
from rich.table import Column, Table

POPULATION_HELP = "The observation, fact or assignment table at whose first row a unit would enter."


class Share(click.ParamType):
    """0.05 or 5%."""

    name = "share"

    def __init__(self, accepted: click.FloatRange) -> None:
        self.accepted = accepted

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        digits: Any = text.removesuffix("%")
        number = click.FLOAT.convert(digits, param, ctx)
        if not isfinite(number):
            self.fail(f"{text} is not a number.", param, ctx)
        if text.endswith("%"):
            number /= 100
        elif abs(number) > 1 or (abs(number) == 1 and self.accepted.max != 1):
            other = f" or {number:.0%}" if self.accepted.max is None else ""
            self.fail(f"{text} is ambiguous. Write {text}%{other}.", param, ctx)
        return self.accepted.convert(number, param, ctx)


def metrics_in(experiment: dict[str, Any], *roles: str) -> list[str]:
    return [use["metric"] for use in experiment["metrics"] if use["role"] in roles]


def deciding_metrics(experiment: dict[str, Any]) -> list[str]:
    return metrics_in(experiment, "primary", "guardrail") or metrics_in(experiment, "secondary")


def number(value: float, form: str) -> str:
    return format(value, form) if isfinite(value) else "-"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*(Column(heading, justify="right") for heading in headings), box=None)
    for row in rows:
        table.add_row(*row)
    # Never squeezed to fit, which would cut numbers short.
    Console(markup=False, emoji=False, highlight=False, width=10_000).print("", table, "", sep="")
