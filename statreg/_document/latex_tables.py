"""A table as LaTeX that needs only booktabs, and longtable when it is longer than a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from statreg._document.blocks import Align, Span, Table
from statreg._document.console import display_width
from statreg._document.latex_text import caption_lines, environment, escape, is_captioned
from statreg._document.tables import PAGE_WIDTH, Sheet, columns_of, holds_numbers, sheets
from statreg._document.wrapping import wrap

_LINES_IN_A_ROW = 12  # TeX breaks no page inside a row, so a taller one goes on in the next
_EM = 0.54  # the width of a digit, with a little to spare


def write_table(table: Table) -> str:
    return "\n\n".join(map(_sheet, sheets(table)))


def _sheet(sheet: Sheet) -> str:
    table = sheet.table
    columns = f"{{{''.join(_column_types(sheet))}}}"
    head, body = [r"\toprule", *_head(sheet)], [*_body(sheet), r"\bottomrule"]
    notes = [rf"\par\smallskip{{\footnotesize {escape(note)}\par}}" for note in table.footnotes]
    numbered = is_captioned(table) and not sheet.continued
    caption = caption_lines(table) if numbered else []
    name = rf"Table~\ref{{{table.label}}}" if table.label else escape(table.caption)
    start = [rf"{name} (continued)\par\smallskip"] * (sheet.continued and is_captioned(table))
    start += _size(sheet)
    if sheet.long:
        first = ["".join(caption) + r" \\", *head, r"\endfirsthead"] if numbered else []
        grid = environment("longtable", [*first, *head, r"\endhead", *body], columns)
        uncount = [] if numbered else [r"\addtocounter{table}{-1}"]  # longtable always counts
        return environment("center", [*start, grid, *uncount, *notes])
    lines = [*caption, *start, environment("tabular", head + body, columns), *notes]
    if is_captioned(table):
        return environment("table", [r"\centering", *lines], "[htbp]")
    return environment("center", lines)


def _size(sheet: Sheet) -> list[str]:
    if sheet.width <= 0.9 * PAGE_WIDTH:
        return []
    size = "small" if sheet.scale > 0.97 else "footnotesize" if sheet.scale > 0.88 else "scriptsize"
    return [rf"\{size}\setlength{{\tabcolsep}}{{4pt}}"]


def _holds_prose(sheet: Sheet, j: int) -> bool:
    """Tell whether a column's cells wrap, and not just its heading."""
    cells = (row[j] for row in sheet.table.rows)
    too_wide = (c for c in cells if display_width(c) > 0.9 * sheet.widths[j])
    return sheet.wraps[j] and not all(map(holds_numbers, too_wide))


def _column_types(sheet: Sheet) -> Iterator[str]:
    for j, cells in enumerate(columns_of(sheet.table)):
        if _holds_prose(sheet, j):
            yield f"p{{{_EM * sheet.widths[j]:.0f}em}}"
        elif sheet.table.align[j] == "decimal":
            # Brackets and stars would push the digits of a right-aligned column out of line.
            yield "c" if any(re.search(r"[)\]*†]$", cell) for cell in cells) else "r"
        else:
            yield sheet.table.align[j][0]


def _head(sheet: Sheet) -> Iterator[str]:
    table = sheet.table
    if table.spans:
        yield _row([_span(span, sheet) for span in table.span_row()])
        yield " ".join(rf"\cmidrule(lr){{{s.first + 1}-{s.last + 1}}}" for s in table.spans)
    if any(table.header):
        headings = zip(table.header, sheet.widths, sheet.wraps, table.align, strict=True)
        yield _row([_stacked(t, w, a) if wraps else escape(t) for t, w, wraps, a in headings])
    if any(table.header) or table.spans:
        yield r"\midrule"


def _span(span: Span, sheet: Sheet) -> str:
    width = sum(sheet.widths[j] + 2 for j in span.columns)
    text = _stacked(span.text, width, "center")
    return rf"\multicolumn{{{len(span.columns)}}}{{c}}{{{text}}}" if text else ""


def _stacked(text: str, width: int, align: Align) -> str:
    lines = [_guarded(escape(line)) for line in wrap(text, width)]
    if len(lines) == 1:
        return escape(text)
    return rf"\shortstack{'[l]' * (align == 'left')}{{" + r" \\ ".join(lines) + "}"


def _body(sheet: Sheet) -> Iterator[str]:
    table = sheet.table
    prose = [_holds_prose(sheet, j) for j in range(len(table.header))]
    for position, row in enumerate(table.rows):
        if position in table.rules_above:
            yield r"\midrule"
        columns = [
            _prose_cells(text, sheet.widths[j]) if prose[j] else [_cell(text, table.align[j])]
            for j, text in enumerate(map(str.strip, row))
        ]
        if position in table.indented:
            columns[0][0] = rf"\quad {columns[0][0]}"
        yield from map(_row, zip_longest(*columns, fillvalue=""))


def _prose_cells(text: str, width: int) -> list[str]:
    lines = wrap(text, width)
    if len(lines) == 1:
        return [escape(text)]
    starts = range(0, len(lines), _LINES_IN_A_ROW)
    parts = (" ".join(lines[start : start + _LINES_IN_A_ROW]) for start in starts)
    return [rf"\raggedright {escape(part)}" for part in parts]


def _cell(text: str, align: Align) -> str:
    if align == "left" or not holds_numbers(text):
        return escape(text)
    signed = re.sub(r"(?<![\d.])-", "$-$", escape(text))
    return re.sub(r"(?<=[\d)])\*+$", r"$^{\g<0>}$", signed).replace(r"\textless{} ", "$<$ ")


def _row(cells: Sequence[str]) -> str:
    # \raggedright takes over \\ in its own cell.
    end = r"\tabularnewline" if r"\raggedright " in cells[-1] else r"\\"
    return f"{_guarded(' & '.join(cells))} {end}"


def _guarded(line: str) -> str:
    """Keep the line break or rule before a line from taking its [ or * as an option."""
    return "{}" + line if line.startswith(("[", "*")) else line
