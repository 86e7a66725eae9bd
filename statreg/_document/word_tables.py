"""A table in Word: ruled as in a journal, with a header that repeats on each page."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from statreg._document.blocks import Align, Table, printable
from statreg._document.tables import (
    COLUMN_GAP,
    INDENT,
    ROWS_ON_A_PAGE,
    Sheet,
    columns_of,
    sheets,
    side_widths,
    split_number,
    with_minus_signs,
)
from statreg._document.word_styles import STYLES, TEXT_WIDTH
from statreg._document.word_text import add_caption, element

_WIDEST_FONT = 1.28  # DejaVu's digits, beside those of Times
_MOST_STRETCH = 1.8  # a table that needs less to do so fills the page's width
_SIZE = STYLES["Table Text"].size
_ALIGNMENT = {"left": WD_ALIGN_PARAGRAPH.LEFT, "right": WD_ALIGN_PARAGRAPH.RIGHT}
_SIGN_WIDTHS = {"(": 0.666, "-": 1.128, ",": 0.5, " ": 0.5, "<": 1.128, ">": 1.128, "+": 1.128}
_HEAVY, _LIGHT = 8, 4  # rules, in eighths of a point


def add_table(document: Any, table: Table) -> None:
    for sheet in sheets(table):
        if table.full_caption and sheet.continued:
            words = f"{printable(table.name or table.caption)} (continued)"
            document.add_paragraph(words, "Caption").paragraph_format.keep_with_next = True
        elif table.full_caption:
            add_caption(document, table).paragraph_format.keep_with_next = True
        _Grid(document, sheet).fill()
        footnotes = sheet.table.footnotes
        # Word joins two tables that no paragraph parts.
        for position, footnote in enumerate(footnotes or ("",), start=1):
            paragraph = document.add_paragraph(printable(footnote), "Table Note")
            paragraph.paragraph_format.keep_with_next = position < len(footnotes)
            if not footnote:
                paragraph.paragraph_format.space_after = Pt(0)


class _Grid:
    def __init__(self, document: Any, sheet: Sheet) -> None:
        self._sheet, self._table = sheet, sheet.table
        self._size = size = min(_SIZE, int(20 * sheet.scale) / 2)  # Word has half points only
        self._style = document.styles["Table Text"].style_id
        self._grid = grid = document.add_table(0, len(sheet.widths))
        grid.autofit = False
        # Room to spare keeps numbers on one line where a reader's machine substitutes a wider font.
        stretch = TEXT_WIDTH / (sheet.width * size / 2)
        stretch = stretch if stretch < _MOST_STRETCH else _WIDEST_FONT
        self._widths = [stretch * (width + COLUMN_GAP) for width in sheet.widths]
        for column, width in zip(grid.columns, self._widths, strict=True):
            column.width = Pt(width * size / 2)
        margins = element("tblCellMar")  # half a digit on each side, in twentieths of a point
        margins.extend(element(side, w=f"{5 * size:.0f}", type="dxa") for side in ("left", "right"))
        grid._tbl.tblPr.insert_element_before(margins, "w:tblLook")

    def fill(self) -> None:
        table = self._table
        if table.spans:
            cells = self._add_row("cantSplit", "tblHeader")
            for span in table.span_row():
                cell = cells[span.first].merge(cells[span.last])
                _draw_rules(cell, top=_HEAVY, bottom=0)
                paragraph = self._write_heading(cell, span.text, "center")
                if span.text:  # under the paragraph, so that the rules of two spans do not meet
                    borders = element("pBdr")
                    borders.append(element("bottom", val="single", sz=str(_LIGHT), space="2"))
                    paragraph._p.pPr.insert_element_before(borders, "w:ind", "w:jc", "w:rPr")
        if any(table.header):
            cells = self._add_row("cantSplit", "tblHeader")
            for cell, text, align in zip(cells, table.header, table.align, strict=True):
                _draw_rules(cell, top=0 if table.spans else _HEAVY, bottom=_LIGHT)
                self._write_heading(cell, text, align)
        self._add_body()

    def _add_body(self) -> None:
        table, sheet = self._table, self._sheet
        indents = list(map(_indents, columns_of(table), self._widths))
        has_head = any(table.header) or bool(table.spans)
        last, long = len(table.rows) - 1, sheet.long
        for position, texts in enumerate(table.rows):
            top = _LIGHT * (position in table.rules_above) if position or has_head else _HEAVY
            tall = sheet.heights[position] > ROWS_ON_A_PAGE / 4  # unsplit, it could be clipped
            heads_group = position + 1 in table.indented and position not in table.indented
            keep = bool(table.footnotes) if position == last else heads_group or not long
            cells = self._add_row() if tall else self._add_row("cantSplit")
            for j, (cell, text) in enumerate(zip(cells, map(str.strip, texts), strict=True)):
                _draw_rules(cell, top=top, bottom=_HEAVY * (position == last))
                on_point = table.align[j] == "decimal" and text in indents[j]
                align = "left" if on_point else table.align[j]
                shown = text if table.align[j] == "left" else with_minus_signs(text)
                layout = self._write(cell, shown, align, keep and not tall).paragraph_format
                if on_point:
                    layout.left_indent = Pt(indents[j][text] * self._size / 2)
                elif j == 0 and position in table.indented:
                    layout.left_indent = Pt((1 + INDENT) * self._size / 2)

    def _add_row(self, *properties: str) -> Any:
        row = self._grid.add_row()
        row._tr.get_or_add_trPr().extend(map(element, properties))
        return row.cells

    def _write_heading(self, cell: Any, text: str, align: Align) -> Any:
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        return self._write(cell, text.strip(), align, keep_with_next=True)

    def _write(self, cell: Any, text: str, align: Align, keep_with_next: bool) -> Any:
        paragraph = cell.paragraphs[0]
        paragraph._p.style = self._style  # by id, since python-docx is slow to look up a name
        run = paragraph.add_run(printable(text))
        paragraph.alignment = _ALIGNMENT.get(align, WD_ALIGN_PARAGRAPH.CENTER)
        paragraph.paragraph_format.keep_with_next = keep_with_next
        paragraph.paragraph_format.left_indent = Pt(self._size / 2 * (align == "left"))
        if self._size != _SIZE:
            run.font.size = Pt(self._size)
            paragraph._p.pPr.append(deepcopy(run._r.rPr))  # or an empty cell makes its row taller
        return paragraph


def _indents(cells: Sequence[str], width: float) -> dict[str, float]:
    """Indent each number, in digits, so that the points line up mid-column.

    A decimal tab stop would follow the reader's locale, and LibreOffice ignores it in a cell.
    """
    before, after = side_widths(cells)
    spare = width - 1 - _WIDEST_FONT * (before + after)
    point = before + max(0, min(spare, (width - 1 - before - after) / 2))
    return {
        cell: max(0, point - sum(_SIGN_WIDTHS.get(sign, 1) for sign in sides[0]))
        for cell in cells
        if (sides := split_number(cell))
    }


def _draw_rules(cell: Any, *, top: int, bottom: int) -> None:
    if top or bottom:
        borders = element("tcBorders")
        for side, weight in (("top", top), ("bottom", bottom)):
            if weight:
                borders.append(element(side, val="single", sz=str(weight), color="000000"))
        cell._tc.get_or_add_tcPr().append(borders)
