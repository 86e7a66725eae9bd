"""Blocks as a PDF, set by typst from the layout in pdf.typ."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from statreg._document.blocks import (
    Align,
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Prose,
    Table,
    Title,
    Typeset,
    Verbatim,
    all_text,
    listed_headings,
    pieces,
    plain,
    printable,
    title_of,
)
from statreg._document.fonts import default_font, fonts_for
from statreg._document.tables import (
    COLUMN_GAP,
    Sheet,
    holds_numbers,
    padded_rows,
    sheets,
    shrink_to_page,
    verbatim_scale,
)
from statreg._extras import require

_LARGEST_GAP = 0.22  # of a page's height, at its foot
_SMALLEST_PICTURE = 0.7  # of its usual size

Entry = dict[str, Any]  # a block as pdf.typ reads it


def write_pdf(blocks: Sequence[Typeset]) -> bytes:
    typst = require("typst", extra="pdf", purpose="Saving a PDF")
    fonts = (default_font(), *fonts_for(all_text(blocks)))
    title, listed = title_of(blocks), listed_headings(blocks)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        entries = [
            entry
            for position, block in enumerate(blocks)
            for entry in _entries(block, folder / f"{position}.png", position in listed)
        ]
        source = {
            "title": printable(title.text),
            "author": printable(title.author),
            "fonts": [font.family for font in fonts],
            "blocks": entries,
        }
        layout = folder / "pdf.typ"
        layout.write_bytes(files(__package__).joinpath("pdf.typ").read_bytes())
        font_folders = [str(Path(font.path).parent) for font in fonts]
        compiler = typst.Compiler(str(layout), font_paths=font_folders, ignore_system_fonts=True)
        while True:
            (folder / "document.json").write_text(json.dumps(source), "utf-8")
            gaps = json.loads(compiler.query("<gap>", field="value"))
            if not any(_close_gap(entries, **gap) for gap in gaps):
                pdf: bytes = compiler.compile()
                return pdf


def _close_gap(entries: list[Entry], position: int, room: float, height: float) -> bool:
    """Fill the page that a table or picture left for the next, and tell whether anything changed.

    `room` is what it left empty, and `height` what it needs, as shares of a page. Every change
    moves what follows, so the pages are laid out again before the next.
    """
    entry = entries[position]
    if room < _LARGEST_GAP or entry["fit"] != "whole":
        return False
    under_heading = entries[position - 1]["kind"] == "heading"
    scale = (room - 0.08 - 0.06 * under_heading) / height  # the rest is for caption and spacing
    if entry["kind"] == "picture" and scale >= _SMALLEST_PICTURE:
        entry.update(fit="shrunk", width=entry["width"] * min(1, scale))
    elif entry["caption"] and not under_heading and position < len(entries) - 1:
        entry["fit"] = "float"
    elif entry["kind"] == "table":
        entry["fit"] = "broken"
    return bool(entry["fit"] != "whole")


def _entries(block: Typeset, picture_file: Path, listed: bool) -> Iterator[Entry]:
    match block:
        case Title():
            yield {
                "kind": "title",
                "text": _text(block.text),
                "byline": [*map(_text, block.byline)],
            }
        case Contents():
            yield {"kind": "contents"}
        case Heading(text, level):
            yield {"kind": "heading", "text": _text(text), "level": level, "listed": listed}
        case Paragraph(text):
            yield {"kind": "paragraph", "text": _prose(text), "leads": plain(text).endswith(":")}
        case Bullets():
            yield {"kind": "bullets", "items": list(map(_prose, block.items))}
        case Verbatim(text):
            yield {"kind": "verbatim", "text": printable(text), "scale": verbatim_scale(text)}
        case Divider():
            yield {"kind": "divider"}
        case Table():
            yield from map(_sheet, sheets(block))
        case Picture():
            picture_file.write_bytes(block.png)
            yield {
                "kind": "picture",
                "file": picture_file.name,
                "width": shrink_to_page(*block.inches),
                "caption": _text(block.full_caption),
                "name": block.name,
                "fit": "whole",
            }


def _text(text: str) -> str:
    """Let a line end inside a word that no line could hold."""
    return re.sub(r"\S{41,}", lambda word: "\u200b".join(word[0]), printable(text))


def _prose(prose: Prose) -> list[tuple[str, bool]]:
    """Give each piece's text, and whether that names a table or picture to link to."""
    return [(_text(str(p)), not isinstance(p, str) and bool(p.target)) for p in pieces(prose)]


def _sheet(sheet: Sheet) -> Entry:
    table = sheet.table
    fixed = zip(sheet.widths, sheet.wraps, strict=True)
    caption = table.full_caption
    if caption and sheet.continued:
        caption = f"{table.name or table.caption} (continued)"
    return {
        "kind": "table",
        "caption": _text(caption),
        "name": "" if sheet.continued else table.name,
        "spans": [(_text(s.text), len(s.columns)) for s in table.span_row() if table.spans],
        "header": list(map(_text, table.header)),
        "rows": [list(map(_cell, row, table.align)) for row in padded_rows(table)],
        "align": table.align,
        "rules_above": table.rules_above,
        "indented": table.indented,
        "footnotes": list(map(_text, table.footnotes)),
        "widths": [width + COLUMN_GAP if wraps else None for width, wraps in fixed],
        "scale": sheet.scale,
        "fit": "broken" if sheet.long else "whole",
    }


def _cell(cell: tuple[str, str, str], align: Align) -> list[str]:
    numeric = align == "decimal" and holds_numbers(cell[1])
    return [_text(part.replace("-", "−") if numeric else part) for part in cell]
