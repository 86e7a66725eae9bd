"""A grid of cells to a table: which rows are data, and which columns are variables.

A grid is a frame labelled by line and position. Its columns are text, or already numbers.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreg._errors import DataError, counted, listing
from statreg._files.cells import is_word, tidy
from statreg._files.columns import convert
from statreg._files.header import Layout
from statreg._files.reading import Doubt, Reading

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "합계", "총계", "合計"}


def read_records(layout: Layout, records: Sequence[list[str]]) -> Reading:
    """Read all lines of a file, of which an empty one has no cells."""
    top = layout.header.line
    last = next(line for line in range(len(records), 0, -1) if records[line - 1])
    return read_grid(layout, *_as_grid(layout, enumerate(records[top:last], top + 1)))


def holds_one_row(layout: Layout, records: Iterable[tuple[int, list[str]]]) -> bool:
    """Whether all these lines but one are empty, or remarks below it."""
    grid, bare, short = _as_grid(layout, records)
    return len(_without_footer(layout, grid.drop(index=bare), short)) == 1


def _as_grid(
    layout: Layout, records: Iterable[tuple[int, list[str]]]
) -> tuple[pd.DataFrame, list[int], set[int]]:
    width, options = len(layout.names), layout.options
    least = width - len(layout.header.cells) + layout.header.extent
    rows, bare, short = {}, [], []
    for line, cells in records:
        # An empty line is a row where missing values leave nothing else: in a sheet or one column.
        if line in options.dropped or not (cells or width == 1 or options.sep is None):
            continue
        if any(map(tidy, cells[width:])):
            raise _too_long(layout, line, cells)
        if not (any(map(tidy, cells)) or len(cells) == width == 1):
            bare.append(line)
        elif len(cells) < least:
            short.append(line)
        rows[line] = cells[:width] + [""] * (width - len(cells))
    if bare and options.sep and not options.every_row:
        count = counted(len(bare), "row")
        layout.say(f"has {count} without any value, the first on line {bare[0]}: left out.")
    lines = pd.Index(list(rows), dtype=np.int64)
    grid = pd.DataFrame(list(rows.values()), index=lines, columns=range(width), dtype=object)
    return grid, bare, set(short)


def read_grid(
    layout: Layout, whole: pd.DataFrame, bare: Sequence[int] = (), short: Collection[int] = ()
) -> Reading:
    """Finish a grid, given the lines of the rows that are empty, and that have too few cells."""
    layout = replace(layout, doubts=list(layout.doubts))
    grid = _without_repeated_headers(layout, whole.drop(index=bare) if bare else whole)
    grid = _without_footer(layout, grid, short)
    table, doubts = _converted(layout, grid)
    if _ends_in_total(layout, grid, table):
        table, doubts = _converted(layout, grid := grid.iloc[:-1])
    if short and len(cut := grid.index.intersection(short)):
        layout.say(
            f"has {counted(len(cut), 'row')} with fewer cells than names, the first on line "
            f"{cut[0]}. Its last columns are missing; check that no cell was lost."
        )
    if layout.options.every_row and len(grid) < len(whole):
        table, doubts = _converted(layout, grid.reindex(whole.index))
    frame = _labelled(layout, table)
    names = enumerate(layout.shown_names)
    kept = {name: whole[at].array for at, name in names if name in layout.options.keep}
    return Reading(frame, (*layout.doubts, *doubts), pd.DataFrame(kept, index=frame.index))


def _columns_of(kinds: str, grid: pd.DataFrame) -> list[int]:
    return [position for position, dtype in grid.dtypes.items() if dtype.kind in kinds]


def _cells(grid: pd.DataFrame, at: int) -> list[str]:
    row = grid.iloc[at].to_numpy(object, na_value="")
    return [tidy(cell) if isinstance(cell, str) else f"{cell:g}" for cell in row]


def _without_repeated_headers(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    """Drop the headers that joining several files leaves, where they cannot be data."""
    sure = [at for at in layout.value_columns if is_word(layout.header.cell(at))]
    at = [*sure, 0 if layout.names[0] else 1][0]
    if layout.header.filled < 2 or grid[at].dtype.kind != "O":
        return grid
    column = grid[at]
    found = column[column.str.contains(layout.names[at], regex=False, na=False)]
    near = grid.loc[found.index[found.map(tidy) == layout.names[at]]] if len(found) else found
    lines = [line for row, line in enumerate(near.index) if _cells(near, row) == layout.names]
    if lines and not sure and len(lines) == len(near):
        layout.say(f"has its names again on line {listing(lines)}.", unless_data=lines)
    return grid.drop(index=lines) if lines and sure else grid


def _without_footer(layout: Layout, grid: pd.DataFrame, short: Collection[int]) -> pd.DataFrame:
    """Drop remarks: last rows with words in their first cell alone, that stand apart."""
    lines, start = grid.index, len(grid)
    for at in range(len(grid) - 1, 0, -1) if grid.shape[1] > 1 else ():
        first, *others = _cells(grid, at)
        if any(others) or not is_word(first):
            break
        is_phrase_under_numbers = " " in first and 0 in layout.value_columns
        if is_phrase_under_numbers or lines[at] in short or lines[at] > lines[at - 1] + 1:
            start = at
    if start < len(grid):
        remark = _cells(grid, start)[0][:40]
        layout.say(f"has text below the table, from {remark!r} on line {lines[start]}: left out.")
    return grid.iloc[:start]


def _converted(layout: Layout, grid: pd.DataFrame) -> tuple[pd.DataFrame, list[Doubt]]:
    changed, doubts = {}, []
    for at in _columns_of("O", grid):
        column, doubt = convert(at, cells := grid[at], layout)
        if column is not cells:
            changed[at] = column
        if doubt and (layout.names[at] or at):  # row labels may be anything
            doubts.append(doubt)
    return pd.DataFrame(dict(grid.items()) | changed, copy=False) if changed else grid, doubts


def _ends_in_total(layout: Layout, grid: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Judge the last row: a label and a sum prove a total, and either alone raises a doubt."""
    if len(table) < 3:
        return False
    line = table.index[-1]
    labels = [
        cell
        for at, cell in enumerate(_cells(grid, -1))
        if cell.casefold().rstrip(":") in {*_TOTALS, "mean", "average"}
        and (grid[at] == grid[at][line]).sum() == 1
    ]
    with np.errstate(all="ignore"):
        numeric = _columns_of("if", table)[: None if labels else 20]
        columns = (table[at].to_numpy(float) for at in numeric)
        # Cells may have been saved rounded.
        sums = [abs(np.nansum(values[:-1]) / values[-1] - 1) < 1e-3 for values in columns]
    if labels and any(sums):
        layout.say(f"has totals on line {line}: left out.")
    elif labels:
        layout.say(f"has a row labelled {labels[0]!r} on line {line}.", unless_data=[line])
    elif sum(sums) >= max(2, len(sums) / 2) and len(table) > 5:  # a few may be chance
        layout.say(f"holds the sums of the rows above on line {line}.", unless_data=[line])
    return bool(labels) and any(sums)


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
