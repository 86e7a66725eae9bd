"""R's str() of a data frame."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._design import Factor, Numbers, as_table, as_text
from statreg._document.blocks import Printout, Table
from statreg._document.console import display_width, pad_right
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult
from statreg._document.rounding import trimmed
from statreg._errors import DataError, counted
from statreg._formula import quote_string

_MOST_VALUES = 10
_LEVELS_WIDTH = 13
_LONGEST_TEXT, _CUT_TEXT = 128, 112


class _Line(NamedTuple):
    kind: str
    detail: str  # what R prints between the kind and the values
    values: Sequence[str]
    missing: int


def structure(data: Any) -> TableResult:
    """Show each column's type and first values, as R's ``str()`` does.

    The types are those that a formula sees, so a column of numbers that was read as text shows
    up here as ``chr``.

    Parameters
    ----------
    data : frame
        A pandas, polars or Arrow frame, or a dict of columns.

    Returns
    -------
    result
        Its ``to_frame()`` has, by variable, the ``kind`` and the count of ``missing`` values.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.structure(sr.datasets.load("iris")[["Petal.Width", "Species"]])
    'data.frame': 150 obs. of  2 variables:
     $ Petal.Width: num  0.2 0.2 0.2 0.2 0.2 0.4 0.3 0.2 0.2 0.1 ...
     $ Species    : Factor w/ 3 levels "setosa","versicolor",..: 1 1 1 1 1 1 1 1 1 1 ...
    """
    table = as_table(data)
    names, rows = table.names, len(table)
    if isinstance(data, pd.DataFrame):  # by position, since a name may be used twice
        lines = [_line(series) for _, series in data.items()]
    else:
        lines = [_line(table.series(name)) for name in names]
    width = max(map(display_width, names), default=0)
    noun = "variable" if len(names) == 1 else "variables"
    text = [f"'data.frame':\t{rows} obs. of  {len(names)} {noun}{':' * bool(names)}"]
    cells = []
    for name, line in zip(names, lines, strict=True):
        values = " ".join([*line.values, *["..."] * (rows > len(line.values))])
        gap = "  " if rows > 1 and not line.detail.endswith(":") else " "
        text.append(f" $ {pad_right(name, width)}: {line.kind}{line.detail}{gap}{values}")
        levels = line.detail.removesuffix(":") if line.kind.endswith("actor") else ""
        cells.append((name, line.kind + levels, values))
    caption = f"{counted(rows, 'row')} of {counted(len(names), 'variable')}"
    shown = Table(("Variable", "Type", "First values"), tuple(cells), ("left",) * 3, caption)
    frame = pd.DataFrame(
        {"kind": [line.kind for line in lines], "missing": [line.missing for line in lines]},
        index=pd.Index(names, name="variable"),
    )
    return TableResult(frame, [Printout("\n".join(text), (shown,))])


def _line(series: pd.Series) -> _Line:
    try:
        value = as_table({"column": series}).column("column")
    except DataError:  # lists, bytes and the like, which no model can use
        return _Line("list", "", [_cut(repr(x)) for x in series.iloc[:2]], int(series.isna().sum()))
    head = value.take(slice(_MOST_VALUES))
    described = _factor(head) if isinstance(head, Factor) else _numbers(head, series)
    return _Line(*described, int(value.missing().sum()))


def _factor(head: Factor) -> tuple[str, str, list[str]]:
    if not head.declared:
        return "chr", "", [_quoted(head.levels[c]) if c >= 0 else "NA" for c in head.codes[:4]]
    # R stops after the level that takes it past a fixed width.
    used = itertools.accumulate(3 + len(level) for level in head.levels)
    count = 1 + sum(1 for _ in itertools.takewhile(lambda width: width <= _LEVELS_WIDTH, used))
    levels = [*map(_quoted, head.levels[:count]), *[".."] * (count < len(head.levels))]
    listed = ("<" if head.ordered else ",").join(levels)
    detail = f" w/ {len(head.levels)} level{'s' * (len(head.levels) != 1)} {listed}".rstrip()
    codes = [str(code + 1) if code >= 0 else "NA" for code in head.codes]
    return "Ord.factor" if head.ordered else "Factor", f"{detail}:", codes


def _numbers(head: Numbers, series: pd.Series) -> tuple[str, str, list[str]]:
    match head.kind:
        case "integer":  # from the series, since float64 loses the last digits of long ones
            return "int", "", ["NA" if pd.isna(x) else str(x) for x in series.iloc[: len(head)]]
        case "logical":
            text = as_text(head)
            return "logi", "", [text.levels[c] if c >= 0 else "NA" for c in text.codes[:6]]
        case "date" | "datetime":
            times = [_time(x, head.kind) for x in series.iloc[:2]]
            return "Date" if head.kind == "date" else "POSIXct", ", format:", times
        case "duration":
            return "difftime", " in days:", _rounded(head.values[:4])
    # R shows ten values where three digits hold them exactly, and otherwise five.
    sizes = np.abs(head.values[np.isfinite(head.values) & (head.values != 0)])
    short = all(
        1e-10 < x < 1e10 and math.isclose(x, float(f"{x:.3g}"), rel_tol=9e-16) for x in sizes
    )
    return "num", "", _rounded(head.values if short else head.values[:5])


def _rounded(values: Any) -> list[str]:
    cells = format_numbers(values, 3, nan="NA")
    return [trimmed(cell.strip()).removesuffix("e+00") for cell in cells]


def _time(time: Any, kind: str) -> str:
    if pd.isna(time):
        return "NA"
    stamp = time.to_timestamp() if isinstance(time, pd.Period) else pd.Timestamp(time)
    return f'"{stamp:%Y-%m-%d}"' if kind == "date" else f'"{stamp:%Y-%m-%d %H:%M:%S}"'


def _quoted(text: str) -> str:
    return _cut(quote_string(text), closing='"')


def _cut(text: str, closing: str = "") -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_CUT_TEXT]}{closing}| __truncated__"
