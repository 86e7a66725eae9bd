"""A table as LaTeX. It needs booktabs, and longtable when it is longer than a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from statreg._document.blocks import Align, Span, Table
from statreg._document.console import display_width
from statreg._document.latex_numbers import (
    column_ems,
    decimal_column,
    in_text,
    on_the_point,
    raised,
)
from statreg._document.latex_text import (
    caption_lines,
    ems,
    environment,
    escape,
    guarded,
    is_captioned,
)
from statreg._document.tables import Sheet, columns_of, holds_numbers, sheets
from statreg._document.wrapping import wrap

_LINES_IN_A_ROW = 12  # TeX breaks no page inside a row, so a taller one goes on in the next
_STACKED_LINES = 3  # words among numbers are stacked up to so many, and leave the column its type
_EM = 0.54  # the width of a digit, with a little to spare
# From large to small: the commands, how wide they make text, and the gap between columns in ems.
_SIZES = (
    ("", 1, 1.2),
    (r"\small\setlength{\tabcolsep}{4pt}", 0.93, 0.8),
    (r"\footnotesize\setlength{\tabcolsep}{4pt}", 0.85, 0.8),
    (r"\scriptsize\setlength{\tabcolsep}{3pt}", 0.8, 0.6),
)
_NARROWEST_NOTES = 24  # ems


class Page(NamedTuple):
    """What the document around a table offers."""

    width: float  # in ems
    aligned: bool  # it loads dcolumn and threeparttable
    placement: str = "htbp"


def write_table(table: Table, page: Page) -> str:
    return "\n\n".join(_sheet(sheet, page) for sheet in sheets(table))


def _sheet(sheet: Sheet, page: Page) -> str:
    table, types = sheet.table, list(_column_types(sheet, page))
    columns = f"{{{(' ' if page.aligned else '').join(types)}}}"
    head, body = [r"\toprule", *_head(sheet, types)], [*_body(sheet, types), r"\bottomrule"]
    numbered = is_captioned(table) and not sheet.continued
    caption = caption_lines(table) if numbered else []
    name = rf"Table~\ref{{{table.label}}}" if table.label else escape(table.caption)
    size, width = _size(sheet, types, page)
    start = [rf"{name} (continued)\par\smallskip"] * (sheet.continued and is_captioned(table))
    start += [size] * bool(size)
    notes = list(map(_note, table.footnotes))
    if sheet.long:
        first = ["".join(caption) + r" \\", *head, r"\endfirsthead"] if numbered else []
        grid = environment("longtable", [*first, *head, r"\endhead", *body], columns)
        uncount = [] if numbered else [r"\addtocounter{table}{-1}"]  # longtable always counts
        return environment("center", [*start, grid, *uncount, *_note_box(notes, width, page)])
    grid = environment("tabular", head + body, columns)
    if notes and page.aligned and width >= _NARROWEST_NOTES:
        items = [
            r"\footnotesize\setlength{\labelsep}{0pt}",
            *(rf"\item {guarded(note)}" for note in notes),
        ]
        grid = environment(
            "threeparttable", [grid, environment("tablenotes", items, "[flushleft]")]
        )
        notes = []
    lines = [*caption, *[r"\smallskip"] * numbered, *start, grid, *_note_box(notes, width, page)]
    if is_captioned(table):
        return environment("table", [r"\centering", *lines], f"[{page.placement}]")
    return environment("center", lines)


def _size(sheet: Sheet, types: Sequence[str], page: Page) -> tuple[str, float]:
    """Choose the largest type that fits, and estimate the table's width in it."""
    text = sum(_column_widths(sheet, types))
    widths = {own: scale * text + gap * len(types) for own, scale, gap in _SIZES}
    size = next((own for own in widths if widths[own] <= page.width), _SIZES[-1][0])
    return size, widths[size]


def _column_widths(sheet: Sheet, types: Sequence[str]) -> list[float]:
    table, widths = sheet.table, []
    for j, cells in enumerate(columns_of(table)):
        lines = [table.header[j], *cells]
        if sheet.wraps[j]:
            lines = [line for text in lines for line in wrap(text, sheet.widths[j])]
        if types[j].startswith("p"):
            widths.append(_EM * sheet.widths[j])
        else:
            indent = j == 0 and bool(table.indented)
            widths.append(max(column_ems(types[j]), indent + max(map(ems, ["", *lines]))))
    for span in table.spans:
        needed = max(map(ems, wrap(span.text, _room(span, sheet))), default=0)
        widths[span.last] += max(0, needed - sum(widths[span.first : span.last + 1]))
    return widths


def _note(text: str) -> str:
    keys = r"(?<!\S)([*+†]+) p \$<\$ ([\d.]*\d)"
    return re.sub(keys, lambda key: rf"\mbox{{${raised(key[1])}p < {key[2]}$}}", escape(text))


def _note_box(notes: Sequence[str], width: float, page: Page) -> list[str]:
    """Set the notes about as wide as the table, without a package to measure that."""
    if not notes:
        return []
    share = min(1, max(width, _NARROWEST_NOTES) / page.width)
    lines = [r"\footnotesize", "\\par\n".join(notes)]
    return [r"\par\smallskip", environment("minipage", lines, rf"{{{share:.2f}\linewidth}}")]


def _holds_prose(sheet: Sheet, j: int) -> bool:
    """Tell whether a column's cells wrap, and not just its heading."""
    cells = (row[j] for row in sheet.table.rows)
    room = _STACKED_LINES if sheet.table.align[j] == "decimal" else 0.9
    too_wide = (c for c in cells if display_width(c) > room * sheet.widths[j])
    return sheet.wraps[j] and not all(map(holds_numbers, too_wide))


def _counts(table: Table) -> set[int]:
    """Find the rows at the foot, such as that of observations, which journals centre."""
    foot = range(max(table.rules_above, default=len(table.rows)), len(table.rows))
    return {at for at in foot if re.fullmatch(r"[\d, ]*", "".join(table.rows[at][1:]))}


def _column_types(sheet: Sheet, page: Page) -> Iterator[str]:
    counts = _counts(sheet.table)
    for j, cells in enumerate(columns_of(sheet.table)):
        if _holds_prose(sheet, j):
            yield f"p{{{_EM * sheet.widths[j]:.0f}em}}"
        elif sheet.table.align[j] == "decimal":
            measured = [cell for at, cell in enumerate(cells) if at not in counts]
            if page.aligned and (column := decimal_column(measured)):
                yield column
                continue
            # Brackets and stars would push the digits of a right-aligned column out of line.
            yield "c" if any(re.search(r"[)\]*†]$", cell) for cell in cells) else "r"
        else:
            yield sheet.table.align[j][0]


def _head(sheet: Sheet, types: Sequence[str]) -> Iterator[str]:
    table = sheet.table
    if table.spans:
        yield _row([_span(span, sheet) for span in table.span_row()])
        yield " ".join(rf"\cmidrule(lr){{{s.first + 1}-{s.last + 1}}}" for s in table.spans)
    if any(table.header):
        headings = zip(table.header, sheet.widths, sheet.wraps, table.align, strict=True)
        texts = (_stacked(t, w, a) if wraps else escape(t) for t, w, wraps, a in headings)
        yield _row(list(map(_text_cell, texts, types)))
    if any(table.header) or table.spans:
        yield r"\midrule"


def _room(span: Span, sheet: Sheet) -> int:
    return sum(sheet.widths[j] + 2 for j in span.columns)


def _span(span: Span, sheet: Sheet) -> str:
    text = _stacked(span.text, _room(span, sheet), "center")
    return rf"\multicolumn{{{len(span.columns)}}}{{c}}{{{text}}}" if text else ""


def _stacked(text: str, width: int, align: Align) -> str:
    lines = [guarded(escape(line)) for line in wrap(text, width)]
    if len(lines) == 1:
        return escape(text)
    return rf"\shortstack{'[l]' * (align == 'left')}{{" + r" \\ ".join(lines) + "}"


def _body(sheet: Sheet, types: Sequence[str]) -> Iterator[str]:
    table, counts = sheet.table, _counts(sheet.table)

    def cells(text: str, j: int, is_count: bool) -> list[str]:
        if types[j].startswith("p"):
            return _prose_cells(text, sheet.widths[j])
        if table.align[j] != "left" and holds_numbers(text) and not is_count:
            return [on_the_point(text) if types[j].startswith("D") else in_text(text)]
        is_stacked = sheet.wraps[j] and table.align[j] == "decimal"
        latex = _stacked(text, sheet.widths[j], "center") if is_stacked else escape(text)
        return [_text_cell(latex, types[j])]

    for position, (row, following) in enumerate(zip_longest(table.rows, table.rows[1:])):
        if position in table.rules_above:
            yield r"\midrule"
        columns = [cells(text.strip(), j, position in counts) for j, text in enumerate(row)]
        if position in table.indented:
            columns[0][0] = rf"\quad {columns[0][0]}"
        # No page ends between an estimate and the error under it.
        is_held = sheet.long and bool(row[0] and following and not following[0])
        yield from (_row(own, is_held) for own in zip_longest(*columns, fillvalue=""))


def _prose_cells(text: str, width: int) -> list[str]:
    lines = wrap(text, width)
    if len(lines) == 1:
        return [escape(text)]
    starts = range(0, len(lines), _LINES_IN_A_ROW)
    parts = (" ".join(lines[start : start + _LINES_IN_A_ROW]) for start in starts)
    return [rf"\raggedright {escape(part)}" for part in parts]


def _text_cell(latex: str, column: str) -> str:
    """A column of dcolumn's is in maths mode."""
    return rf"\multicolumn{{1}}{{c}}{{{latex}}}" if latex and column.startswith("D") else latex


def _row(cells: Sequence[str], is_held: bool = False) -> str:
    # \raggedright takes over \\ in its own cell.
    end = r"\tabularnewline" if r"\raggedright " in cells[-1] else r"\\"
    return f"{guarded(' & '.join(cells))} {end}{'*' * is_held}"
