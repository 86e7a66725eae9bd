"""Blocks as an Excel workbook: a sheet for each table and picture, and one for the text."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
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
from statreg._errors import StatregError

_WIDEST_COLUMN = 60
_TEXT_WIDTH = 100
_LONGEST_NAME = 31


def write_workbook(blocks: Sequence[Typeset], frame: pd.DataFrame | None) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        title = title_of(blocks)
        workbook.set_properties({"title": printable(title.text), "author": printable(title.author)})
        book = _Book(workbook)
        for position, grid in enumerate(grids(blocks, frame)):
            is_frame = position == 0 and frame is not None
            book.add_grid(grid, "Results" if is_frame else "Table")
        for block in blocks:
            if isinstance(block, Picture):
                book.add_picture(block)
        if any(isinstance(block, Paragraph | Bullets | Verbatim) for block in blocks):
            book.add_text(blocks)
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
                indent = int(j == 0 and position in indented)
                style = {"align": sides[j], "indent": indent, "text_wrap": sides[j] == "left"}
                self._write(sheet, row + position, j, cell, **style, **rules)
        for below, note in enumerate(table.footnotes, start=row + len(grid.rows) + 1):
            self._write(sheet, below, 0, Cell(note), font_size=9)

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
            self._write(sheet, row, j, Cell(heading), bold=True, align=sides[j], **rules)
        return row + 1

    def add_picture(self, picture: Picture) -> None:
        sheet = self._sheet(picture.name or picture.caption, "Figure")
        self._write(sheet, 0, 0, Cell(picture.full_caption), bold=True)
        options = {"image_data": io.BytesIO(picture.png), "description": printable(picture.caption)}
        sheet.insert_image(2, 0, "figure.png", options)

    def add_text(self, blocks: Sequence[Typeset]) -> None:
        sheet = self._sheet("Text", "Text")
        sheet.set_column(0, 0, _TEXT_WIDTH)
        for row, (text, bold) in enumerate(_paragraphs(blocks)):
            self._write(sheet, row, 0, Cell(text), bold=bold, text_wrap=True)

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


def _column_width(cells: Sequence[Cell]) -> int:
    def width(cell: Cell) -> int:
        if isinstance(cell.value, str):
            return display_width(cell.value)
        if cell.value is None:
            return 0
        return len(f"{cell.value:,.0f}") + len(cell.look.split(";")[0]) if cell.look else 11

    return min(_WIDEST_COLUMN, max(map(width, cells)) + 3)


def _paragraphs(blocks: Sequence[Typeset]) -> Iterator[tuple[str, bool]]:
    """Give each piece of text, and whether it is a heading."""
    for block in blocks:
        match block:
            case Title():
                yield block.text, True
                yield from ((line, False) for line in block.byline)
            case Heading():
                yield block.text, True
            case Paragraph() | Verbatim():
                yield plain(block.text), False
            case Bullets():
                yield from ((f"• {plain(item)}", False) for item in block.items)
            case Table() | Picture() if block.full_caption:
                yield f"[{block.full_caption}]", False
