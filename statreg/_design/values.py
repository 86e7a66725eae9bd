"""The three shapes that a column or an expression can take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._design.clock import SECONDS_PER_DAY, as_datetimes, to_clock
from statreg._design.collation import sort_text
from statreg._document.numbers import format_number
from statreg._errors import DataError
from statreg._stored import stored

# Dates count days, and date-times seconds, since 1970. A duration counts days, and what elapsed
# between two date-times counts seconds.
Kind = Literal["number", "integer", "logical", "date", "datetime", "duration", "elapsed"]
TIMES = ("date", "datetime")

_FEW_VALUES = 100


@stored
@dataclass(frozen=True)
class Numbers:
    """A vector in float64, with NaN for missing. It may be a view of the user's data."""

    values: Floats
    kind: Kind = "number"
    zone: tzinfo | None = None  # of a date-time, if it has one

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints | slice) -> Numbers:
        return Numbers(self.values[rows], self.kind, self.zone)

    def take_or_missing(self, rows: Ints) -> Numbers:
        """Take rows, of which -1 gives a missing value."""
        return replace(self, values=np.append(self.values, np.nan)[rows])

    def clock_seconds(self) -> Floats:
        """Count the seconds from 1970 to what calendar and clock show for each time."""
        is_date = self.kind == "date"
        return self.values * SECONDS_PER_DAY if is_date else to_clock(self.values, self.zone)

    def missing(self) -> Bools:
        return np.isnan(self.values)


@stored
@dataclass(frozen=True)
class Matrix:
    """Several numeric columns that enter a model together, such as poly(x, 2)."""

    values: Floats  # rows by columns
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints | slice) -> Matrix:
        return Matrix(self.values[rows], self.names)

    def missing(self) -> Bools:
        return np.asarray(np.isnan(self.values).any(axis=1))


@stored
@dataclass(frozen=True)
class Contrast:
    """How a factor is to be coded: by a named scheme, or by the user's own matrix."""

    scheme: str | Matrix
    base: int = 0
    count: int | None = None  # keep only the first columns


@stored
@dataclass(frozen=True)
class Factor:
    """Positions in `levels`, with -1 for missing.

    Plain text is held the same way with `declared` false; the order of its levels means nothing.
    """

    codes: Ints
    levels: tuple[str, ...]
    ordered: bool = False
    declared: bool = True
    contrast: Contrast | None = None
    unseen: int = 0  # how many levels at the end were not in the training data

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints | slice) -> Factor:
        return replace(self, codes=self.codes[rows])

    def take_or_missing(self, rows: Ints) -> Factor:
        return replace(self, codes=np.append(self.codes, -1)[rows])

    def missing(self) -> Bools:
        return self.codes < 0

    @property
    def known(self) -> tuple[str, ...]:
        """The levels that the training data had."""
        return self.levels[: len(self.levels) - self.unseen]

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def by_level(self, numbers: Sequence[float] | Floats) -> Floats:
        """Give each row its level's number."""
        return np.append(np.asarray(numbers, dtype=float), np.nan)[self.codes]

    def codes_in(self, levels: tuple[str, ...]) -> Ints:
        """Recode to other levels, by name. A level that is not among them becomes missing."""
        if levels == self.levels:
            return self.codes
        position = {level: index for index, level in enumerate(levels)}
        return np.array([*(position.get(level, -1) for level in self.levels), -1])[self.codes]

    def on_levels(self, levels: tuple[str, ...]) -> Factor:
        """Recode to the training levels, keeping any others at the end as unseen."""
        known = set(levels)
        others = tuple(level for level in self.levels if level not in known)
        codes = self.codes_in(levels + others)
        return replace(self, codes=codes, levels=levels + others, unseen=len(others))


Value = Numbers | Matrix | Factor


def scalar(number: float, kind: Kind = "number") -> Numbers:
    return Numbers(np.array([number], dtype=float), kind)


def logical(truth: Bools, missing: Bools | bool = False) -> Numbers:
    return Numbers(np.where(missing, np.nan, truth.astype(float)), "logical")


def labelled(codes: Ints, labels: Sequence[str]) -> Factor:
    """Make text from codes into labels, merging labels that are equal."""
    levels = tuple(dict.fromkeys(labels))
    if len(levels) < len(labels):
        codes = Factor(codes, tuple(labels)).codes_in(levels)
    return Factor(codes, levels, declared=False)


def text(*items: str) -> Factor:
    return labelled(np.arange(len(items)), items)


def as_text(value: Numbers | Factor) -> Factor:
    """Convert as R's as.character() does."""
    if isinstance(value, Factor):
        return Factor(value.codes, value.levels, declared=False)
    codes, distinct = _factorize(value.values)
    return labelled(codes, _labels(replace(value, values=distinct)))


def categories(value: Numbers | Factor) -> Factor:
    """Give a column its levels in order: as declared, by size, or alphabetically."""
    if isinstance(value, Factor) and value.declared:
        return value
    text = as_text(value)
    if isinstance(value, Factor):
        return text.on_levels(sort_text(text.levels))
    distinct = np.unique(value.values[~value.missing()])
    return text.on_levels(as_text(replace(value, values=distinct)).levels)


def _factorize(values: Floats) -> tuple[Ints, Floats]:
    """On a few values, pandas' checks take longer than the work."""
    if len(values) > _FEW_VALUES:
        positions, distinct = pd.factorize(values)
        return positions, distinct
    seen: dict[float, int] = {}
    codes = [seen.setdefault(x, len(seen)) if x == x else -1 for x in values.tolist()]
    return np.array(codes, dtype=np.intp), np.array(list(seen), dtype=float)


def _labels(value: Numbers) -> list[str]:
    numbers = (value.values + 0.0).tolist()
    if value.kind == "logical":
        return ["TRUE" if number else "FALSE" for number in numbers]
    if value.kind in TIMES:
        times = as_datetimes(value.clock_seconds())
        return [str(time).removesuffix(" 00:00:00") for time in times]
    if value.kind == "integer":
        if (np.abs(value.values) >= 2**53).any():
            raise DataError(
                "Whole numbers of 16 digits or more cannot be told apart as levels. "
                "Convert the column to text first, with astype(str)."
            )
        return [f"{number:.0f}" for number in numbers]
    return list(map(_label, numbers))


def _label(number: float) -> str:
    # Python's format is ten times faster, and the same wherever R chooses no exponent.
    plain = f"{number:.15g}"
    is_fixed = 1e-3 <= abs(number) < 1e14 and not plain.endswith("00000")
    return plain if is_fixed else format_number(number, 15)


def parse_numbers(labels: Sequence[str]) -> Floats:
    """Read each label as a number, or as NaN where it is none."""

    def parse(label: str) -> float:
        try:
            return float(label) if label.isascii() and "_" not in label else np.nan
        except ValueError:
            return np.nan

    return np.array([parse(label) for label in labels], dtype=float)
