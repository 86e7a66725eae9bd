"""Survival curves as a paper's table: each group's median, and its survival at chosen times."""

import math
import re
from collections.abc import Callable, Sequence
from statistics import median

import pandas as pd

from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Align, Numbers, Span, Table
from statreg._document.reader_numbers import as_given, figure
from statreg._document.rounding import decimals_for, trimmed
from statreg._errors import listing
from statreg._formula import Name, Node

_UNIT = re.compile(r"(year|month|week|day|hour|minute)s(?![a-z])", re.IGNORECASE)
_MEDIAN = ["median", "conf_low", "conf_high"]
_SURVIVAL = ["estimate", "conf_low", "conf_high"]
_UNKNOWN = "–"


def curves_table(
    medians: pd.DataFrame,
    survival: pd.DataFrame | None,
    groups: Sequence[str],
    by: Sequence[Quantity],
    time: Node,
    labels: Labels,
    level: float,
    size: str,
) -> Table:
    """`survival` is by group and time, and `size` heads the column of the groups' sizes."""
    interval = f"({100 * level:g}% CI)"
    unit = _unit(time, labels)
    decimals = decimals_for(median(medians["median"].dropna().tolist() or [1]))
    are_whole = not (medians[_MEDIAN] % 1).any(axis=None)

    def duration(x: float) -> str:
        return "NR" if math.isnan(x) else figure(x, 0 if are_whole else max(1, decimals))

    columns = [
        (", ".join(own.label for own in by), list(groups)),
        (size, [trimmed(figure(x, 1)) for x in medians["n"]]),
        ("Events", [trimmed(figure(x, 1)) for x in medians["events"]]),
        (f"Median{f', {unit}s' * bool(unit)} {interval}", _cells(medians[_MEDIAN], duration)),
    ]
    notes = [f"Kaplan-Meier estimates. Time: {labels.expression(time)}. CI, confidence interval."]
    if medians.isna().any(axis=None):
        notes.append("NR, not reached: the curve or its limit stays above one half.")
    first, numbers = len(columns), []
    if survival is not None:
        numbers += _numbers(first - 1, medians[_MEDIAN], "Median")
        for when, own in survival.groupby("time", sort=False):
            (number,) = as_given([float(own.index[0][1])])
            plural = f" {unit}{'s' * (when != 1)}" * bool(unit)
            heading, percentages = f"At {number}{plural}", 100 * own[_SURVIVAL]
            numbers += _numbers(len(columns), percentages, heading)
            columns.append((heading, _cells(percentages, lambda x: figure(x, 1))))
        if survival["estimate"].isna().any():
            notes.append(f"{_UNKNOWN} marks a time beyond the group's follow-up.")
    header, cells = zip(*columns, strict=True)
    align: list[Align] = ["left", "decimal", "decimal"]
    align += ["center"] * (len(columns) - len(align))
    return Table(
        header,
        tuple(zip(*cells, strict=True)),
        tuple(align),
        survival_by(by),
        (" ".join(notes),),
        spans=(Span(f"Survival, % {interval}", first, len(columns) - 1),) * (len(columns) > first),
        numbers=tuple(numbers),
    )


def survival_by(by: Sequence[Quantity]) -> str:
    return f"Survival by {listing(own.name for own in by)}" if by else "Survival"


def _unit(time: Node, labels: Labels) -> str:
    """Read "Follow-up (days)" or "Days since surgery". days / 365 is not in its column's unit."""
    words = Quantity.of(labels, time)
    is_named = isinstance(time, Name) or words.label in labels.words.values()
    found = _UNIT.match(words.unit or words.label)
    return found[1].lower() if found and is_named else ""


def _numbers(column: int, intervals: pd.DataFrame, heading: str) -> list[Numbers]:
    headings = (heading, f"{heading}, from", f"{heading}, to")
    return [
        Numbers(column, tuple(intervals[x]), own)
        for x, own in zip(intervals, headings, strict=True)
    ]


def _cells(intervals: pd.DataFrame, show: Callable[[float], str]) -> list[str]:
    shown = (map(show, row) for row in intervals.to_numpy())
    return [f"{x} ({low} to {high})" if low else x or _UNKNOWN for x, low, high in shown]
