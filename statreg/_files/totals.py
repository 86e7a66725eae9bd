"""Rows that add up other rows. A label and a sum prove one, and either alone raises a doubt."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._errors import listing
from statreg._files import numbers
from statreg._files.cells import columns_of, row_cells
from statreg._files.columns import convert
from statreg._files.header import Layout

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "합계", "총계", "合計"}
# A bare "Total" among the rows is a level in official statistics, which its user may want.
_SUBTOTAL = r"\s*(?:sub-?total.*|\S.* (?:sub-?)?total:?|total \S.*|소계|小計)\s*"
_LABEL_COLUMNS = 3
_NEAR_END = 200  # rows, among which the last subtotal stands
_TOLERANCE = 1e-3  # cells may have been saved rounded


def without_totals(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    if not (label := _last_label(grid)):
        return _without_subtotals(layout, grid)
    line, rows = grid.index[-1], _without_subtotals(layout, grid.iloc[:-1])
    together = grid if len(rows) == len(grid) - 1 else grid.loc[[*rows.index, line]]
    if any(map(_ends_in_sum, _amounts(layout, together, -1))):
        layout.say(f"has totals on line {line}: left out.")
        return rows
    layout.say(f"has a row labelled {label!r} on line {line}.", unless_data=[line])
    return together


def notice_sums(layout: Layout, table: pd.DataFrame, grid: pd.DataFrame) -> None:
    """Look at a last row without a label. In a few rows or columns, a sum may be chance."""
    sums = [_ends_in_sum(table[at].to_numpy(float)) for at in columns_of("if", table)[:20]]
    if len(table) > 5 and sum(sums) >= max(2, len(sums) / 2) and not _last_label(grid):
        line = table.index[-1]
        layout.say(f"holds the sums of the rows above on line {line}.", unless_data=[line])


def _last_label(grid: pd.DataFrame) -> str | None:
    labels = (
        cell
        for at, cell in enumerate(row_cells(grid, -1) if len(grid) > 2 else ())
        if cell.casefold().rstrip(":") in {*_TOTALS, "mean", "average"}
        and (grid[at] == grid[at].iloc[-1]).sum() == 1
    )
    return next(labels, None)


def _without_subtotals(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    """Drop rows such as "North Total", if each holds the sum of the rows since the one before."""
    is_labelled = np.zeros(len(grid), bool)
    for at in columns_of("O", grid)[:_LABEL_COLUMNS]:
        if grid[at].iloc[-_NEAR_END:].str.fullmatch(_SUBTOTAL, case=False, na=False).any():
            is_labelled |= grid[at].str.fullmatch(_SUBTOTAL, case=False, na=False).to_numpy(bool)
    ends = np.flatnonzero(is_labelled)
    if not 1 < len(ends) < len(grid) / 2:
        return grid
    for values in _amounts(layout, grid, ends[0]):
        if all(map(_ends_in_sum, np.split(values, ends + 1)[:-1])):
            layout.say(f"has subtotals on lines {listing(grid.index[ends])}: left out.")
            return grid[~is_labelled]
    return grid


def _amounts(layout: Layout, grid: pd.DataFrame, row: int) -> Iterator[Floats]:
    """Yield the columns of numbers that have one in this row. $1,200 adds up as 1200 does."""
    for at, cell in enumerate(row_cells(grid, row)):
        if any(map(str.isdigit, cell)):
            column = grid[at]
            if column.dtype.kind == "O":
                bare = column.str.replace(numbers.CURRENCY.pattern, "", regex=True)
                column = convert(at, bare, layout)[0]
            if column.dtype.kind in "if":
                yield column.to_numpy(float)


def _ends_in_sum(values: Floats) -> bool:
    with np.errstate(all="ignore"):
        return bool(len(values) and abs(np.nansum(values[:-1]) / values[-1] - 1) < _TOLERANCE)
