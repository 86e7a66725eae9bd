"""Rows that add up other rows. They are left out only where both a label and a sum prove it."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._errors import listing
from statreg._files import numbers
from statreg._files.cells import columns_of, row_cells
from statreg._files.header import Layout

_TOTALS = "totals?|grand total|sum|summe|gesamt|gesamtergebnis|합계|총계|合計"
_SUBTOTAL = "sub-?total|zwischensumme|소계|小計"
_LABEL = rf"\s*(?:{_TOTALS}|(?:{_SUBTOTAL}).*|total \S.*|\S.* (?:total|{_SUBTOTAL}|ergebnis)):?\s*"
_LABEL_COLUMNS = 6
_NEAR_END = 200  # rows at either end, among which some subtotal stands
_MOST_LISTED = 20  # lines in a remedy
_TOLERANCE = 1e-3  # cells may have been saved rounded


def without_totals(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    if not (label := _last_label(grid)):
        return _without_subtotals(layout, grid)
    line, rows = grid.index[-1], _without_subtotals(layout, grid.iloc[:-1])
    together = grid if len(rows) == len(grid) - 1 else grid.loc[[*rows.index, line]]
    if any(map(_ends_in_sum, _amounts(together, -1))):
        layout.say(f"has totals on line {line}: left out.")
        return rows
    layout.say(f"has a row labelled {label!r} on line {line}.", unless_data=[line])
    return together


def notice_sums(layout: Layout, table: pd.DataFrame, grid: pd.DataFrame) -> None:
    """Look at a last row without a label. In a few rows or columns, a sum may be chance."""
    sums = [
        _ends_in_sum(table[at].to_numpy(float, na_value=np.nan))
        for at in columns_of("if", table)[:20]
    ]
    if len(table) > 5 and sum(sums) >= max(2, len(sums) / 2) and not _last_label(grid):
        line = table.index[-1]
        layout.say(f"holds the sums of the rows above on line {line}.", unless_data=[line])


def _last_label(grid: pd.DataFrame) -> str | None:
    labels = (
        cell
        for at, cell in enumerate(row_cells(grid, -1) if len(grid) > 2 else ())
        if re.fullmatch(f"(?:{_TOTALS}|mean|average):*", cell, re.IGNORECASE)
        and (grid[at] == grid[at].iloc[-1]).sum() == 1
    )
    return next(labels, None)


def _without_subtotals(layout: Layout, grid: pd.DataFrame) -> pd.DataFrame:
    """Drop rows such as "North Total" if all of them add up, and speak of them if some do."""
    tiers = _labelled_rows(grid)
    if not tiers:
        return grid
    places = np.hstack(list(tiers.values()))
    labels = pd.concat([grid[at].iloc[rows] for at, rows in tiers.items()]).str.strip()
    is_data, lines = ~np.isin(np.arange(len(grid)), places), sorted({*labels.index.tolist()})
    # A label that recurs in full rows, as "Total" or "Total fat" does, is a level to its user.
    recurring = places[labels.duplicated() & ~labels.str.contains(_SUBTOTAL, case=False)]
    are_data = len(lines) == 1 or any(_is_full(grid, row) for row in recurring[:_MOST_LISTED])
    adds_up = False
    for values in _amounts(grid, places[0]):
        fits, is_telling = _sums_above(values, is_data, list(tiers.values()))
        if fits.all() and is_telling.any() and not are_data:
            layout.say(f"has subtotals on lines {listing(lines)}: left out.")
            return grid[is_data]
        upside_down = [len(grid) - 1 - rows[::-1] for rows in tiers.values()]
        is_on_top = _sums_above(values[::-1], is_data[::-1], upside_down)[1]
        adds_up |= max(is_telling.mean(), is_on_top.mean()) >= 1 / 3
    if adds_up:
        layout.say(
            f"seems to have totals on line{'s' * (len(lines) > 1)} {listing(lines)}, such as "
            f"{labels.iloc[0][:40]!r}: kept as data.",
            unless_data=lines if len(lines) <= _MOST_LISTED else (),
        )
    return grid


def _labelled_rows(grid: pd.DataFrame) -> dict[int, Ints]:
    """Give the positions of the rows whose label says "total", by the label's column."""
    found = {}
    for at in columns_of("O", grid)[:_LABEL_COLUMNS]:
        ends = pd.concat([grid[at].iloc[:_NEAR_END], grid[at].iloc[-_NEAR_END:]])
        if ends.str.fullmatch(_LABEL, case=False, na=False).any():
            found[at] = np.flatnonzero(grid[at].str.fullmatch(_LABEL, case=False, na=False))
    return found


def _is_full(grid: pd.DataFrame, row: int) -> bool:
    return row_cells(grid, row).count("") <= row_cells(grid, row - 1).count("")


def _sums_above(values: Floats, is_data: Bools, tiers: list[Ints]) -> tuple[Bools, Bools]:
    """Tell which labelled rows hold the sum of the data since the last label in their column.

    The second answer leaves out the sums that prove nothing: zero, or that of a single row.
    """
    amounts = np.where(is_data & np.isfinite(values), values, 0)
    sums, counts = (
        np.hstack([np.diff(np.cumsum(own)[rows], prepend=0) for rows in tiers])
        for own in (amounts, amounts != 0)
    )
    fits = np.isclose(sums, values[np.hstack(tiers)], _TOLERANCE, 0)
    return fits, fits & (counts > 1) & (sums != 0)


def _amounts(grid: pd.DataFrame, row: int) -> Iterator[Floats]:
    """Yield the columns that have a number in this row, and text under either decimal mark."""
    for at, cell in enumerate(row_cells(grid, row)):
        if any(map(str.isdigit, cell)):
            if grid[at].dtype.kind == "O":
                yield from (numbers.rough_amounts(grid[at], mark) for mark in ".,")
            else:
                yield grid[at].to_numpy(float, na_value=np.nan)


def _ends_in_sum(values: Floats) -> bool:
    with np.errstate(all="ignore"):
        return bool(len(values) and abs(np.nansum(values[:-1]) / values[-1] - 1) < _TOLERANCE)
