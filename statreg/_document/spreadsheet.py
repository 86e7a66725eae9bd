"""Tables as the cells of a spreadsheet, where numbers are numbers; and those cells as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd

from statreg._document.blocks import Align, Numbers, Span, Table, Typeset, cell_text, encodable
from statreg._document.captions import main_table
from statreg._errors import StatregError

# A spreadsheet runs such text as a formula. A plain number is harmless.
_RUNS_AS_FORMULA = re.compile(r"(?![-+][\d.]+$)(\s*[-+=@＝＋－＠]|[\t\r])")
_FIGURE = r"[-−]?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|(?=\.\d))(?:\.\d+)?(?:e[-+]\d+)?"
_ONE_FIGURE = re.compile(rf"(\(?)({_FIGURE})(%?\)?[*†]*)")
_BOUND = re.compile(r"([<>]) ?(\d*\.\d+)")
_EXACT_DIGITS = 15  # a spreadsheet would round a longer identifier


class Cell(NamedTuple):
    value: Any  # text, a number, a truth value, or None for an empty cell
    look: str = ""  # Excel's code for the format that shows a number as the table does


@dataclass(frozen=True)
class Grid:
    """A table's cells, and in `layout` all else about it: header, spans, caption and the like."""

    layout: Table
    rows: Sequence[Sequence[Cell]]


def grids(blocks: Sequence[Typeset], frame: pd.DataFrame | None) -> list[Grid]:
    """Return the tables, the main one first. Unless it has its numbers, the frame precedes it."""
    tables = [block for block in blocks if isinstance(block, Table)]
    if frame is None or frame.columns.empty:
        return list(map(_table_grid, tables))
    main = main_table(tables)
    printed = [_table_grid(table) for table in sorted(tables, key=lambda t: t is not main)]
    return printed if main and main.numbers else [_frame_grid(frame), *printed]


def write_csv(blocks: Sequence[Typeset], frame: pd.DataFrame | None) -> str:
    """Write the main table. Where there is none, write every table, each under its caption."""
    found = grids(blocks, frame)
    if not found:
        raise StatregError("This result has no table for a .csv file. Save it as .txt or .docx.")
    chosen = found if frame is None else found[:1]
    buffer = io.StringIO()
    for grid in chosen:
        if len(chosen) > 1:
            write_rows(buffer, [[]] * (grid is not chosen[0]) + [[grid.layout.full_caption]])
        write_rows(buffer, [grid.layout.flat_header()])
        write_rows(buffer, ([cell.value for cell in row] for row in grid.rows))
    text = buffer.getvalue()
    return text if text.isascii() else "\ufeff" + text  # or Excel misreads the other letters


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write CSV in which no text is a formula."""
    csv.writer(stream, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would start a new row at a bare carriage return, which csv leaves unquoted.
        text = re.sub("\r\n?", "\n", encodable(value))
        return "'" + text if _RUNS_AS_FORMULA.match(text) else text
    return "" if pd.isna(value) is True else value


def _frame_grid(frame: pd.DataFrame) -> Grid:
    columns = list(frame.items())
    # Unnamed integers only count the rows.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        columns[:0] = [(level.name or "", level) for level in levels]
    header = tuple(" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n, _ in columns)
    align: list[Align] = ["right" if c.dtype.kind in "iuf" else "left" for _, c in columns]
    cells = ([Cell(_simple(value)) for value in column] for _, column in columns)
    return Grid(Table(header, (), tuple(align)), list(zip(*cells, strict=True)))


def _simple(value: object) -> object:
    if pd.isna(value) is True:
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, int | float) else cell_text(value)


def _table_grid(table: Table) -> Grid:
    """Spread each column over as many as it has numbers behind it."""
    sources: list[int] = []
    header: list[str] = []
    columns: list[Sequence[Cell]] = []
    for j, heading in enumerate(table.header):
        texts = [row[j].strip() for row in table.rows]
        behind = [numbers for numbers in table.numbers if numbers.column == j]
        header += [numbers.heading or heading for numbers in behind] or [heading]
        sources += [j] * max(1, len(behind))
        columns += _columns(texts, behind, table.align[j])
    spans = tuple(
        Span(s.text, sources.index(s.first), sources.index(s.last) + sources.count(s.last) - 1)
        for s in table.spans
    )
    align = tuple(table.align[j] for j in sources)
    layout = replace(table, header=tuple(header), rows=(), align=align, spans=spans, numbers=())
    return Grid(layout, list(zip(*columns, strict=True)))


def _columns(texts: Sequence[str], behind: Sequence[Numbers], align: Align) -> list[list[Cell]]:
    if not behind:
        return [[Cell(text or None) if align == "left" else _read(text) for text in texts]]
    values = zip(*(numbers.values for numbers in behind), strict=True)
    rows = [list(_spread(text, row)) for text, row in zip(texts, values, strict=True)]
    return [[row[k] for row in rows] for k in range(len(behind))]


def _read(text: str) -> Cell:
    """Take a cell that shows one number, such as "(1,200.5)" or "3.2**", as that number."""
    match = _ONE_FIGURE.fullmatch(text)
    if not match or sum(map(str.isdigit, match[2].split(".")[0])) > _EXACT_DIGITS:
        return Cell(text or None)
    digits = match[2].replace(",", "").replace("−", "-")
    return Cell(int(digits) if digits.lstrip("-").isdigit() else float(digits), _look(text))


def _spread(text: str, values: Sequence[float]) -> Iterator[Cell]:
    """Give the cells of the numbers behind one text, each in the look that it has there."""
    known = sum(not math.isnan(value) for value in values)
    shown = [text] if known == 1 else re.findall(_FIGURE, text)
    looks = map(_look, shown if len(shown) == known else [""] * known)
    for position, value in enumerate(values):
        if not math.isnan(value):
            yield Cell(float(value), next(looks))
        else:
            yield Cell(text if text and not known and not position else None)


def _look(text: str) -> str:
    if bound := _BOUND.fullmatch(text):
        return f'[{bound[1]}{float(bound[2])}]"{text}";General'
    if not (match := _ONE_FIGURE.fullmatch(text)):
        return ""
    mantissa, _, power = match[2].partition("e")
    decimals = len(mantissa.partition(".")[2])
    code = ("#,##0" if "," in mantissa else "0") + ("." + "0" * decimals) * bool(decimals)
    code += "E+00" * bool(power)
    before, after = (f'"{signs}"' if signs else "" for signs in (match[1], match[3]))
    return f"{before}{code}{after};{before}-{code}{after}" if before else code + after
