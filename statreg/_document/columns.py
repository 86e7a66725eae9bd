"""A table that is put together column by column."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from statreg._arrays import Floats
from statreg._document.blocks import Align, Numbers, Table
from statreg._document.reader_numbers import interval_figures, shared_decimals


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    align: Align = "decimal"
    numbers: Mapping[str, Floats] = {}  # behind the cells, by their headings in a spreadsheet
    is_bounded: bool = False  # its figures cannot exceed 1


def interval_column(heading: str, figures: Floats, level: float, *, ratio: bool = False) -> Column:
    """Give each row's estimate and its two limits in one cell."""
    intervals = list(map(tuple, figures.tolist()))
    decimals = shared_decimals(intervals, ratio=ratio)
    cells = [
        "Not estimable"
        if math.isnan(own[0])
        else "{} ({} to {})".format(*interval_figures(own, decimals, ratio=ratio))
        for own in intervals
    ]
    interval = f"{100 * level:g}% CI"
    parts = dict(zip((heading, f"{interval}, from", f"{interval}, to"), figures.T, strict=True))
    return Column(f"{heading} ({interval})", cells, numbers=parts)


def table_of(caption: str, columns: Sequence[Column], notes: tuple[str, ...]) -> Table:
    return Table(
        tuple(column.heading for column in columns),
        tuple(zip(*(column.cells for column in columns), strict=True)),
        tuple(column.align for column in columns),
        caption,
        notes,
        bounded=tuple(at for at, column in enumerate(columns) if column.is_bounded),
        numbers=tuple(
            Numbers(at, tuple(values.tolist()), heading)
            for at, column in enumerate(columns)
            for heading, values in column.numbers.items()
        ),
    )
