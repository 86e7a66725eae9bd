"""Blocks as plain text. Prose is not wrapped, so that a search finds a whole sentence."""

from collections.abc import Sequence

from statreg._document.blocks import (
    Align,
    Block,
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Printout,
    Table,
    Title,
    encodable,
    listed_headings,
    plain,
    printable,
)
from statreg._document.console import display_width, pad_left, pad_right
from statreg._document.tables import columns_of, side_widths, split_number


def write_text(blocks: Sequence[Block]) -> str:
    pieces: list[str] = []
    previous: Block | None = None
    for block in blocks:
        leads_in = isinstance(previous, Paragraph) and isinstance(block, Bullets)
        pieces += ("\n" if leads_in else "\n\n", _write(block, blocks))
        previous = block
    return encodable("".join(pieces[1:]))


def _write(block: Block, document: Sequence[Block]) -> str:
    match block:
        case Title():
            return "\n".join([_write(Heading(block.text, 0), document), *block.byline])
        case Contents():
            headings = listed_headings(document).values()
            return "\n".join(["Contents", *("  " * h.level + h.text for h in headings)])
        case Heading(text, level):
            return f"{text}\n{'=-~'[level] * display_width(text)}"
        case Bullets():
            return "\n".join(f"- {plain(item)}" for item in block.items)
        case Divider():
            return "* * *"
        case Table():
            return _table(block)
        case Picture():
            return f"[{block.full_caption or 'Figure'}]"
        case Printout() if block.caption:
            return f"{block.caption}\n{block.text}"
    return plain(block.text)


def _table(table: Table) -> str:
    """Lay out a table as R's console does; one with parts or spans gets rules, as in a paper."""
    ruled = bool(table.rules_above or table.spans)
    body = columns_of(table)
    for position in table.indented:
        body[0][position] = "  " + body[0][position]
    columns = [
        _column([_one_line(text) for text in (heading, *cells)], align, ruled)
        for heading, cells, align in zip(table.header, body, table.align, strict=True)
    ]
    spanning = _span_lines(table, columns) if table.spans else []
    header, *rows = map("  ".join, zip(*columns, strict=True))
    rule = ["-" * display_width(header)] if ruled else []
    lines = [table.full_caption] if table.full_caption else []
    if any(table.header) or table.spans:
        lines += (*rule, *spanning, header)
    for position, row in enumerate(rows):
        if position == 0 or position in table.rules_above:
            lines += rule
        lines.append(row)
    return "\n".join(line.rstrip() for line in (*lines, *rule, *table.footnotes))


def _span_lines(table: Table, columns: list[list[str]]) -> list[str]:
    """Return the spans and their rules, and widen the columns under a span that needs it."""
    texts, rules = [], []
    for span in table.span_row():
        text = _one_line(span.text)
        room = display_width("  ".join(columns[j][0] for j in span.columns))
        spare = room - display_width(text)
        columns[span.last] = [cell + " " * -spare for cell in columns[span.last]]
        texts.append(pad_right(" " * (spare // 2) + text, room))
        rules.append(("-" if text else " ") * display_width(texts[-1]))
    return ["  ".join(texts), "  ".join(rules)]


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _column(cells: Sequence[str], align: Align, ruled: bool) -> list[str]:
    if align == "decimal":
        cells = [cells[0], *_on_the_point(cells[1:])]
        align = "center" if ruled else "right"
    width = max(map(display_width, cells))
    if align == "center":
        cells = [" " * ((width - display_width(cell)) // 2) + cell for cell in cells]
    pad = pad_left if align == "right" else pad_right
    return [pad(cell, width) for cell in cells]


def _on_the_point(cells: Sequence[str]) -> list[str]:
    before, after = side_widths(cells)
    return [
        pad_left(sides[0], before) + pad_right(sides[1], after) if sides else cell
        for cell, sides in zip(cells, map(split_number, cells), strict=True)
    ]
