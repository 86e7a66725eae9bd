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
from statreg._document.pdf_pages import Draft, Entry, Pages, best_draft
from statreg._document.tables import (
    COLUMN_GAP,
    Sheet,
    padded_rows,
    sheets,
    shrink_to_page,
    verbatim_scale,
    with_minus_signs,
)
from statreg._extras import require

# A minus sign is a hyphen that starts a number.

_SYMBOLS = ("F", "t", "z", "p", "df", "r", "d", "V", "W", "H", "b", "M", "SD", "SE", "N", "n")
# Such as "F(2, 28) = 7.29" or "p < .001": its symbol, and the rest.
_STATISTIC = re.compile(
    rf"(?<![^\s(])({'|'.join(_SYMBOLS)})((?:\([\d., ]{{1,24}}\))? [<=>] −?\d{{0,12}}\.?\d{{1,12}})"
)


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
        details = {
            "title": printable(title.text),
            "author": printable(title.author),
            "fonts": [font.family for font in fonts],
        }
        layout = folder / "pdf.typ"
        layout.write_bytes(files(__package__).joinpath("pdf.typ").read_bytes())
        font_folders = [str(Path(font.path).parent) for font in fonts]

        def compiler(draft: Draft) -> Any:
            """Make a new one each time, since a query in typst 0.14 reads no file twice."""
            (folder / "document.json").write_text(json.dumps(details | draft._asdict()), "utf-8")
            return typst.Compiler(str(layout), font_paths=font_folders, ignore_system_fonts=True)

        def measure(draft: Draft) -> Pages:
            return Pages.of(json.loads(compiler(draft).query("<pages>", field="value", one=True)))

        pdf: bytes = compiler(best_draft(entries, measure)).compile()
        return pdf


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
                "topic": block.caption,
                "fit": "whole",
            }


def _text(text: str) -> str:
    """Let a line end inside a word that no line could hold."""
    return re.sub(r"\S{41,}", lambda word: "\u200b".join(word[0]), printable(text))


def _prose(prose: Prose) -> list[tuple[str, ...]]:
    """Give each piece as its kind and its text: plain words, a link, or a statistic."""
    found: list[tuple[str, ...]] = []
    for piece in pieces(prose):
        if not isinstance(piece, str):
            found.append(("link" if piece.target else "words", _text(str(piece))))
            continue
        parts = iter(_STATISTIC.split(_text(with_minus_signs(piece))))
        found.append(("words", next(parts)))
        for symbol, figures, words in zip(parts, parts, parts, strict=True):
            found += [("statistic", symbol, figures), ("words", words)]
    return found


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
        "topic": table.caption,
        "spans": [(_text(s.text), len(s.columns)) for s in table.span_row() if table.spans],
        "header": [(_text(heading), heading in _SYMBOLS) for heading in table.header],
        "rows": [list(map(_cell, row, table.align)) for row in padded_rows(table)],
        "align": table.align,
        "rules_above": table.rules_above,
        "indented": table.indented,
        "footnotes": list(map(_prose, table.footnotes)),
        "widths": [width + COLUMN_GAP if wraps else None for width, wraps in fixed],
        "scale": sheet.scale,
        "fit": "broken" if sheet.long else "whole",
    }


def _cell(cell: tuple[str, str, str], align: Align) -> list[str]:
    before, words, after = cell
    signed = words if align == "left" else with_minus_signs(words)
    return [before.replace("-", "−"), _text(signed), after.replace("-", "−")]
