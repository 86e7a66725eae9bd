"""A table that is put together column by column."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from statreg._arrays import Floats
from statreg._document.blocks import Align, Numbers, Table


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    align: Align = "decimal"
    numbers: Mapping[str, Floats] = {}  # behind the cells, by their headings in a spreadsheet


def table_of(caption: str, columns: Sequence[Column], notes: tuple[str, ...]) -> Table:
    return Table(
        tuple(column.heading for column in columns),
        tuple(zip(*(column.cells for column in columns), strict=True)),
        tuple(column.align for column in columns),
        caption,
        notes,
        numbers=tuple(
            Numbers(at, tuple(values.tolist()), heading)
            for at, column in enumerate(columns)
            for heading, values in column.numbers.items()
        ),
    )
