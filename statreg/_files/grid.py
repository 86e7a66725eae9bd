"""A grid of cells to a table: which rows are data, and which columns are variables.

A grid is a frame labelled by line and position. Its columns are text, or already numbers.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._errors import DataError, counted, listing
from statreg._files.cells import columns_of, is_word, row_cells, tidy
from statreg._files.columns import convert, with_gaps
from statreg._files.day_numbers import day_numbers
from statreg._files.header import Layout
from statreg._files.reading import Doubt, Reading
from statreg._files.totals import notice_sums, without_totals


class Gaps(NamedTuple):
    """The lines that are no full rows."""

    blank: list[int]  # no row at all
    bare: list[int]  # a row without any value
    short: list[int]  # fewer cells than names


def read_records(layout: Layout, records: Sequence[list[str]]) -> Reading:
    """Read all lines of a file, of which an empty one has no cells."""
    top, width = layout.header.line, len(layout.names)
    last = next(line for line in range(len(records), 0, -1) if records[line - 1])
    numbered = enumerate(records[top:last], top + 1)
    kept = {line: cells for line, cells in numbered if layout.options.keeps(line)}
    rows = [cells[:width] + [""] * (width - len(cells)) for cells in kept.values()]
    grid = pd.DataFrame(rows, pd.Index(list(kept), dtype=np.int64), range(width), dtype=object)
    return read_grid(layout, grid, find_gaps(layout, kept.items()))


def find_gaps(layout: Layout, records: Iterable[tuple[int, list[str]]]) -> Gaps:
    width, gaps = len(layout.names), Gaps([], [], [])
    least = width - len(layout.header.cells) + layout.header.extent
    for line, cells in records:
        # An empty line is a row where missing values leave nothing else: in a sheet or one column.
        if not (cells or width == 1 or layout.options.sep is None):
            gaps.blank.append(line)
        elif any(map(tidy, cells[width:])):
            raise _too_long(layout, line, cells)
        elif not (any(map(tidy, cells)) or len(cells) == width == 1):
            gaps.bare.append(line)
        elif len(cells) < least:
            gaps.short.append(line)
    return gaps


def read_grid(
    layout: Layout,
    whole: pd.DataFrame,
    gaps: Gaps,
    read_again: Callable[[pd.Index], pd.DataFrame] | None = None,
) -> Reading:
    """`read_again` gives some lines alone, whose types the other lines may have spoilt."""
    layout = replace(layout, doubts=list(layout.doubts))
    grid = _data_rows(layout, whole, gaps)
    if read_again and len(grid) < len(whole):
        grid = read_again(grid.index)
    table, doubts = _converted(layout, grid)
    notice_sums(layout, table, grid)
    shown = whole.drop(index=gaps.blank) if layout.options.every_row else grid
    frame = _labelled(layout, table if len(table) == len(shown) else _on(shown.index, table))
    names = enumerate(layout.shown_names)
    kept = {name: shown[at].array for at, name in names if name in layout.options.keep}
    is_data = shown.index.isin(grid.index) if len(grid) < len(shown) else None
    return Reading(frame, (*layout.doubts, *doubts), pd.DataFrame(kept, frame.index), is_data)


def _data_rows(layout: Layout, whole: pd.DataFrame, gaps: Gaps) -> pd.DataFrame:
    if gaps.bare and layout.options.sep and not layout.options.every_row:
        count = counted(len(gaps.bare), "row")
        layout.say(f"has {count} without any value, the first on line {gaps.bare[0]}: left out.")
    grid = whole.drop(index=empty) if (empty := gaps.blank + gaps.bare) else whole
    grid = _without_footer(layout, _without_repeated_headers(layout, grid), set(gaps.short))
    grid = without_totals(layout, grid)
    if gaps.short and len(cut := grid.index.intersection(gaps.short)):
        layout.say(
            f"has {counted(len(cut), 'row')} with fewer cells than names, the first on line "
            f"{cut[0]}. Its last columns are missing; check that no cell was lost."
        )
    return grid


def _without_repeated_headers(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    """Drop the headers that joining several files leaves, where they cannot be data."""
    sure = [at for at in layout.value_columns if is_word(layout.header.cell(at))]
    at = [*sure, 0 if layout.names[0] else 1][0]
    if layout.header.filled < 2 or grid[at].dtype.kind != "O":
        return grid
    column = grid[at]
    found = column[column.str.contains(layout.names[at], regex=False, na=False)]
    near = grid.loc[found.index[found.map(tidy) == layout.names[at]]] if len(found) else found
    lines = [line for row, line in enumerate(near.index) if row_cells(near, row) == layout.names]
    if lines and not sure and len(lines) == len(near):
        layout.say(f"has its names again on line {listing(lines)}.", unless_data=lines)
    return grid.drop(index=lines) if lines and sure else grid


def _without_footer(layout: Layout, grid: pd.DataFrame, short: Collection[int]) -> pd.DataFrame:
    """Drop remarks: last rows with words in their first cell alone, that stand apart."""
    lines, start = grid.index, len(grid)
    margin = next((at for at, name in enumerate(layout.names) if name), 0)
    for at in range(len(grid) - 1, 0, -1) if grid.shape[1] > 1 else ():
        cells = row_cells(grid, at)
        left = 0 if any(cells[:margin]) else margin  # a sheet may start in its second column
        first, *others = cells[left:]
        if any(others) or not is_word(first):
            break
        is_phrase_under_numbers = " " in first and left in layout.value_columns
        if is_phrase_under_numbers or lines[at] in short or lines[at] > lines[at - 1] + 1:
            start = at
    if start < len(grid):
        remark = "".join(row_cells(grid, start))[:40]
        layout.say(f"has text below the table, from {remark!r} on line {lines[start]}: left out.")
    return grid.iloc[:start]


def _converted(layout: Layout, grid: pd.DataFrame) -> tuple[pd.DataFrame, list[Doubt]]:
    changed, doubts = {}, []
    for at in columns_of("O", grid):
        column, doubt = convert(at, cells := grid[at], layout)
        if column is not cells:
            changed[at] = column
        if doubt and (layout.names[at] or at):  # row labels may be anything
            doubts.append(doubt)
    table = pd.DataFrame(dict(grid.items()) | changed, copy=False) if changed else grid
    return table, [*doubts, *day_numbers(layout, table)]


def _on(lines: pd.Index, table: pd.DataFrame) -> pd.DataFrame:
    """Give the lines that are no data a row of missing values."""
    return pd.DataFrame({at: with_gaps(column).reindex(lines) for at, column in table.items()})


def _labelled(layout: Layout, table: pd.DataFrame) -> pd.DataFrame:
    """Name the columns. A first column without a name labels the rows, if its cells differ."""
    names = layout.names
    kept = [at for at, name in enumerate(names) if name or table[at].notna().any()]
    index = pd.RangeIndex(len(table))
    if not names[0] and 0 in kept:
        if table[0].is_unique and table[0].notna().all() and table[0].dtype.kind != "f":
            index = pd.Index(table[kept.pop(0)]).rename(None)
        elif len(names) > len(layout.header.cells) and not layout.options.every_row:
            raise _too_long(layout, *layout.rows[0])
    frame = table if len(kept) == len(names) else table[kept]
    return frame.set_axis(index).set_axis([layout.shown_names[at] for at in kept], axis=1)


def _too_long(layout: Layout, line: int, cells: list[str]) -> DataError:
    return DataError(
        f"Line {line} of {layout.name} has {counted(len(cells), 'cell')}, but line "
        f"{layout.header.line} names {counted(len(layout.header.cells), 'column')}. Add a name, "
        f"put quotation marks around a cell that holds {layout.options.sep!r}, give sep= if that "
        "is not the separator, or give skip= if the names are on another line."
    )
