"""Excel and OpenDocument sheets, whose cells go the same way as those of a CSV file."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from statreg._errors import DataError, listing, suggestion
from statreg._extras import require
from statreg._files.grid import read_records
from statreg._files.header import HEAD_ROWS, Record, filled_columns, survey
from statreg._files.numbers import shown_mark
from statreg._files.reading import Doubt, Options, Reading
from statreg._files.source import Source

_CODE = re.compile(r"0\d+")  # a number that someone kept as text for its zeros


def read_spreadsheet(source: Source, options: Options) -> Reading:
    calamine = require("python_calamine", extra="excel", purpose="Reading a spreadsheet")
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.read()))
    name, doubts = _choose_sheet(source, book, options.sheet)
    rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    filled = (at for at, column in enumerate(zip(*rows, strict=True)) if set(column) != {""})
    margin = next(filled, 0)
    rows = [row[margin:] for row in rows]
    top = survey(source.name, _texts(rows, "."), options).header.line
    # Only the numbers that are stored as text show a decimal mark.
    typed = [[c.strip() if isinstance(c, str) else "" for c in row] for row in rows[top:]]
    shown = shown_mark(filled_columns([Record(0, row) for row in typed[:HEAD_ROWS]]))
    mark = options.decimal_mark or shown or "."
    records = list(_texts(rows, mark))
    layout = survey(source.name, records, options)
    columns = zip(layout.shown_names, zip(*typed, strict=True), strict=False)
    codes = [name for name, cells in columns if any(map(_CODE.fullmatch, set(cells)))]
    options = replace(options, text_columns=[*options.text_columns, *codes])
    layout = replace(layout, options=options, mark=mark, doubts=doubts + layout.doubts)
    return read_records(layout, records)


def _texts(rows: list[list[Any]], mark: str) -> Iterator[list[str]]:
    return ([_text(cell, mark) for cell in row] if set(row) != {""} else [] for row in rows)


def _choose_sheet(source: Source, book: Any, sheet: str | int | None) -> tuple[str, list[Doubt]]:
    names: list[str] = book.sheet_names
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet], []
    if sheet is not None:
        if sheet in names:
            return str(sheet), []
        raise DataError(
            f"{source.name} has no sheet {sheet!r}.{suggestion(str(sheet), names)} "
            f"It has {listing(map(repr, names))}."
        )
    first, *others = [name for name in names if book.get_sheet_by_name(name).height] or names[:1]
    message = (
        f"Sheet {first!r} of {source.name} was read, and not {listing(map(repr, others))}. "
        "Give sheet= to choose."
    )
    return first, [Doubt(message)] if others else []


def _text(cell: object, mark: str) -> str:
    """Write a cell so that it reads back as exactly the same value."""
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return cell.isoformat() if isinstance(cell, date) else str(cell)
