"""Blocks as an Excel workbook: a sheet for each table and picture, and one for the text."""

import io
import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import pandas as pd
import xlsxwriter

from statreg._document.blocks import (
    Bullets,
    Heading,
    Paragraph,
    Picture,
    Table,
    Title,
    Typeset,
    Verbatim,
    plain,
    printable,
    title_of,
)
from statreg._document.console import display_width
from statreg._document.spreadsheet import Cell, Grid, grids
from statreg._document.wrapping import wrap
from statreg._errors import StatregError

_WIDEST_COLUMN = 60
_TEXT_WIDTH = 100
_NOTE_WIDTH = 70
_USUAL_COLUMN = 9
_LONGEST_NAME = 31
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # points
# Each kind of text has a style, and points to spare in its row.
_TEXT_STYLES: dict[str, tuple[dict[str, Any], int]] = {
    "title": ({"bold": True, "font_size": 16}, 14),
    "heading": ({"bold": True, "font_size": 13, "valign": "bottom"}, 14),
    "text": ({}, 5),
    "link": ({"font_color": "#0B5A94", "underline": 1}, 5),
}


def write_workbook(blocks: Sequence[Typeset], frame: pd.DataFrame | None) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        title = title_of(blocks)
        workbook.set_properties({"title": printable(title.text), "author": printable(title.author)})
        book = _Book(workbook)
        has_text = any(isinstance(block, Paragraph | Bullets | Verbatim) for block in blocks)
        # A report opens with its findings, and another result with its main table.
        text = book.text_sheet() if has_text and isinstance(blocks[0], Title) else None
        for position, grid in enumerate(grids(blocks, frame)):
            is_frame = position == 0 and frame is not None
            book.add_grid(grid, "Results" if is_frame else "Table")
        for block in blocks:
            if isinstance(block, Picture):
                book.add_picture(block)
        if has_text:
            book.add_text(text or book.text_sheet(), blocks)
    return buffer.getvalue()


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._style = cache(lambda **style: workbook.add_format({"valign": "top"} | style))

    def add_grid(self, grid: Grid, name: str) -> None:
        table = grid.layout
        sheet = self._sheet(table.name or table.caption, name)
        sides = ["left" if align == "left" else "right" for align in table.align]
        widths = [
            _column_width([Cell(heading), *(cells[j] for cells in grid.rows)])
            for j, heading in enumerate(table.header)
        ]
        for j, width in enumerate(widths):
            sheet.set_column(j, j, width)
        row = self._add_head(sheet, table, sides)
        sheet.freeze_panes(row, 0)
        parts, indented = set(table.rules_above), set(table.indented)
        for position, cells in enumerate(grid.rows):
            rules = {"top": int(position in parts), "bottom": int(position == len(grid.rows) - 1)}
            for j, cell in enumerate(cells):
                indent = int(position in indented if j == 0 else sides[j] == "left")
                style = {"align": sides[j], "indent": indent, "text_wrap": sides[j] == "left"}
                self._write(sheet, row + position, j, cell, **style, **rules)
            texts = zip(cells, widths, strict=True)
            _fit_row(
                sheet, row + position, [(c.value, w) for c, w in texts if isinstance(c.value, str)]
            )
        self._add_notes(sheet, row + len(grid.rows) + 1, table.footnotes, widths)

    def _add_notes(self, sheet: Any, top: int, notes: Sequence[str], widths: list[int]) -> None:
        """Wrap each note in one wide cell. On one line, it would shrink the printed page."""
        ends = list(accumulate([*widths, *[_USUAL_COLUMN] * _NOTE_WIDTH]))
        last = max(1, bisect_left(ends, _NOTE_WIDTH))
        for row, note in enumerate(notes, start=top):
            sheet.merge_range(row, 0, row, last, "", self._style())
            self._write(sheet, row, 0, Cell(note), font_size=9, text_wrap=True)
            _fit_row(sheet, row, [(note, ends[last])])

    def _add_head(self, sheet: Any, table: Table, sides: Sequence[str]) -> int:
        """Write the caption, the spans and the header, and return the next row."""
        row = 0
        if table.full_caption:
            self._write(sheet, row, 0, Cell(table.full_caption), bold=True)
            row += 1
        if table.spans:
            for span in table.span_row():
                style = {"bold": True, "align": "center", "top": 1, "bottom": int(bool(span.text))}
                if span.last > span.first:
                    sheet.merge_range(row, span.first, row, span.last, "", self._style(**style))
                self._write(sheet, row, span.first, Cell(span.text), **style)
            row += 1
        for j, heading in enumerate(table.header):
            rules = {"top": int(not table.spans), "bottom": 1}
            style = {"bold": True, "align": sides[j], "indent": int(j > 0 and sides[j] == "left")}
            self._write(sheet, row, j, Cell(heading), **style, **rules)
        return row + 1

    def add_picture(self, picture: Picture) -> None:
        sheet = self._sheet(picture.name or picture.caption, "Figure")
        self._write(sheet, 0, 0, Cell(picture.full_caption), bold=True)
        options = {"image_data": io.BytesIO(picture.png), "description": printable(picture.caption)}
        sheet.insert_image(2, 0, "figure.png", options)

    def text_sheet(self) -> Any:
        return self._sheet("Text", "Text")

    def add_text(self, sheet: Any, blocks: Sequence[Typeset]) -> None:
        sheet.set_column(0, 0, _TEXT_WIDTH)
        for row, (text, kind) in enumerate(_paragraphs(blocks)):
            style, room = _TEXT_STYLES[kind]
            name = text.partition(". ")[0]
            if kind == "link" and self._workbook.get_worksheet_by_name(name):
                sheet.write_url(row, 0, f"internal:'{name}'!A1")
            self._write(sheet, row, 0, Cell(text), text_wrap=True, **style)
            _fit_row(sheet, row, [(text, _TEXT_WIDTH * 11 // style.get("font_size", 11))], room)

    def _sheet(self, wish: str, otherwise: str) -> Any:
        """Add a sheet under a name that Excel allows: short, new, and without certain signs."""
        words = " ".join(re.sub(r"[\[\]:*?/\\']", " ", printable(wish)).split())
        too_long = len(words.encode("utf-16-le")) > 2 * (_LONGEST_NAME - len(" (999)"))
        stem = name = words if words and not too_long else otherwise
        taken = {"history", *(sheet.name.lower() for sheet in self._workbook.worksheets())}
        count = 1
        while name.lower() in taken:
            count += 1
            name = f"{stem} ({count})"
        sheet = self._workbook.add_worksheet(name)
        sheet.fit_to_pages(1, 0)
        sheet.hide_gridlines(2)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, cell: Cell, **style: object) -> None:
        """Write by the value's type, since `sheet.write` would take some text for a formula."""
        value, look = cell.value, self._style(num_format=cell.look or "General", **style)
        if value is None or value == "":
            status = sheet.write_blank(row, column, None, look)
        elif isinstance(value, str):
            status = sheet.write_string(row, column, printable(value), look)
        elif isinstance(value, bool):
            status = sheet.write_boolean(row, column, value, look)
        elif math.isinf(value):
            status = sheet.write_string(row, column, "Inf" if value > 0 else "-Inf", look)
        else:
            status = sheet.write_number(row, column, value, look)
        if status:
            raise StatregError(
                "Excel holds 1,048,576 rows, 16,384 columns and 32,767 characters in a cell, and "
                "this result has more. Save it as .csv."
            )


def _fit_row(sheet: Any, row: int, texts: Iterable[tuple[str, int]], room: int = 0) -> None:
    """Give a row the height of its wrapped texts, which not every spreadsheet works out itself."""
    counts = (
        sum(len(wrap(x, width)) if display_width(x) > width else 1 for x in text.split("\n"))
        for text, width in texts
    )
    if (height := _LINE_HEIGHT * max(counts, default=1) + room) > _LINE_HEIGHT:
        sheet.set_row(row, min(height, _TALLEST_ROW))


def _column_width(cells: Sequence[Cell]) -> int:
    def width(cell: Cell) -> int:
        if isinstance(cell.value, str):
            return display_width(cell.value)
        if cell.value is None:
            return 0
        if not cell.look or "General" in cell.look:
            return 11
        return len(f"{cell.value:,.0f}") + len(cell.look.split(";")[0])

    return min(_WIDEST_COLUMN, max(map(width, cells)) + 3)


def _paragraphs(blocks: Sequence[Typeset]) -> Iterator[tuple[str, str]]:
    """Give each piece of text, with its kind."""
    for block in blocks:
        match block:
            case Title():
                yield block.text, "title"
                yield from ((line, "text") for line in block.byline)
            case Heading():
                yield block.text, "heading"
            case Paragraph() | Verbatim():
                yield plain(block.text), "text"
            case Bullets():
                yield from ((f"• {plain(item)}", "text") for item in block.items)
            case Table() | Picture() if block.full_caption:
                yield block.full_caption, "link" if block.name else "text"
