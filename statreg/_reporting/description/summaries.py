"""One variable's figures by group, and the way in which it is to be shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import Labels
from statreg._errors import StatregError, counted
from statreg._inference.words import says_yes
from statreg._reporting.description.counting import Column, Groups, Sample

STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")

_MOST_LEVELS, _COMMONEST_LEVELS = 20, 10

Record = dict[str, Any]  # a row of the result's frame


class Test(NamedTuple):
    method: str  # empty where the values allow no test
    p_value: float
    of: str = ""  # "means", "medians" or "counts"; nothing for Fisher's


@dataclass(frozen=True)
class Levels:
    names: tuple[str, ...]
    counts: Ints  # groups by levels
    yes: str | None = None  # of a yes-or-no variable; it need not occur


@dataclass(frozen=True)
class Summary:
    name: str
    kind: str
    shown: str  # "mean", "median", "both" or "counts"
    records: Sequence[Sequence[Record]]  # by group: one for numbers, or one for each level
    levels: Levels | None = None  # where counts are shown
    test: Test | None = None
    smd: float | None = None
    zone: tzinfo | None = None  # of times

    @property
    def overall(self) -> Record:
        return self.records[-1][0]

    @property
    def comparison(self) -> Record:
        test = {"test": self.test.method, "p_value": self.test.p_value} if self.test else {}
        return test if self.smd is None else test | {"smd": self.smd}


def summarize(
    column: Column, groups: Groups, labels: Labels, chosen: str | None, default: str
) -> Summary:
    name, kind = column.name, column.type.kind
    if kind in ("text", "factor", "logical"):
        if chosen not in (None, "counts"):
            raise StatregError(
                f"{name!r} holds categories, which have counts and no {chosen}. Leave it out of "
                "summary, or convert it to numbers."
            )
        levels = _levels(column, labels)
        records = [
            _of_levels(levels.names, *own) for own in zip(levels.counts, groups.sizes, strict=True)
        ]
        return Summary(name, kind, "counts", records, levels)
    records = [[_of_numbers(*own)] for own in zip(column.samples, groups.sizes, strict=True)]
    (overall,) = records[-1]
    if kind == "number" and column.samples[-1].is_whole:
        kind = "integer"
    is_binary = kind == "integer" and overall["min"] >= 0 and overall["max"] <= 1
    shown = chosen or ("counts" if is_binary else default)
    if shown != "counts":
        return Summary(name, kind, shown, records, zone=column.type.zone)
    if column.distinct > _MOST_LEVELS:
        raise StatregError(
            f"{name!r} has over {_MOST_LEVELS} different values, too many to count one by one. "
            "Merge them into fewer, for example with pandas.cut."
        )
    return Summary(name, kind, shown, records, _levels(column, labels))


def _levels(column: Column, labels: Labels) -> Levels:
    by_group = column.by_level()
    overall = by_group[-1]
    if column.type.kind == "factor":
        overall = overall.reindex(column.type.levels, fill_value=0)
    if len(overall) > _MOST_LEVELS:
        return _commonest(overall, by_group)
    names = column.in_order(list(overall.index))
    return Levels(names, _counts_of(names, by_group), _yes_among(names, column, labels))


def _yes_among(names: Sequence[str], column: Column, labels: Labels) -> str | None:
    # One word alone, such as "N", may mean something else; one number or truth value cannot.
    if column.samples and names in (("0",), ("1",), ("FALSE",), ("TRUE",)):
        names = ("FALSE", "TRUE") if column.type.kind == "logical" else ("0", "1")
    in_order = sorted(names, key=lambda level: labels.level(column.name, level).casefold())
    return in_order[1] if says_yes(labels, column.name, in_order) else None


def _counts_of(names: Sequence[str], by_group: Sequence[pd.Series]) -> Ints:
    counts = [own[own.index.isin(names)].reindex(names, fill_value=0) for own in by_group]
    return np.array(counts, dtype=np.intp)


def _commonest(overall: pd.Series, by_group: Sequence[pd.Series]) -> Levels:
    """Keep the commonest levels that occur more than once, and count the rest together."""
    kept = tuple(
        overall[overall > 1].sort_values(ascending=False, kind="stable").index[:_COMMONEST_LEVELS]
    )
    counts = _counts_of(kept, by_group)
    if not (rest := int(np.count_nonzero(overall)) - len(kept)):
        return Levels(kept, counts)
    others = f"({counted(rest, 'other value' if kept else 'different value')})"
    left_over = [own.sum() for own in by_group] - counts.sum(axis=1)
    return Levels((*kept, others), np.column_stack([counts, left_over]))


def _of_levels(names: Sequence[str], counts: Ints, size: int) -> list[Record]:
    present = int(counts.sum())
    missing = size - present
    return [
        {"level": level, "n": n, "missing": missing, "share": n / present if present else math.nan}
        for level, n in zip(names or ("",), counts.tolist() or [0], strict=True)
    ]


def _of_numbers(sample: Sample, size: int) -> Record:
    moments = sample.moments
    record = {"n": moments.n, "missing": size - moments.n}
    if not moments.n:
        return record | dict.fromkeys(STATISTICS, math.nan)
    below, above, way = sample.around_quartiles()
    with np.errstate(invalid="ignore"):  # of infinite values
        quartiles = np.where(below == above, below, (1 - way) * below + way * above)
    return record | dict(zip(STATISTICS, (moments.mean, moments.sd, *quartiles), strict=True))
