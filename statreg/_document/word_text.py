"""Text for Word, with the fields and bookmarks that python-docx has no calls for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement

from statreg._document.blocks import Picture, Prose, Table, pieces, printable
from statreg._document.tables import with_minus_signs


def element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def add_prose(document: Any, prose: Prose, style: str) -> Any:
    paragraph = document.add_paragraph(style=style)
    for piece in pieces(prose):
        if isinstance(piece, str):
            _add_words(paragraph, piece)
        elif piece.target:
            add_field(paragraph, rf"REF {_bookmark_name(piece.target)} \h", str(piece))
        else:
            _add_words(paragraph, str(piece))
    return paragraph


def _add_words(paragraph: Any, text: str) -> None:
    """Let no line end within "p < 0.001"."""
    joined = re.sub(r"\bp ([<=>]) (?=[\d.])", "p\u00a0\\1\u00a0", printable(text))
    paragraph.add_run(with_minus_signs(joined))


def add_caption(document: Any, block: Table | Picture) -> Any:
    """Add a caption as Word's Insert Caption does, so that Word can renumber and list it."""
    earlier = document.element.xpath(f"//w:instrText[starts-with(., 'SEQ {block.kind}')]")
    paragraph = document.add_paragraph(style="Caption")
    if block.number is not None:
        restart = "" if block.number == len(earlier) + 1 else rf" \r {block.number}"
        with bookmark(paragraph, _bookmark_name(block)):
            paragraph.add_run(f"{block.kind} ")
            add_field(paragraph, rf"SEQ {block.kind} \* ARABIC{restart}", str(block.number))
    paragraph.add_run(printable(block.full_caption.removeprefix(block.name)))
    return paragraph


def _bookmark_name(block: Table | Picture) -> str:
    return f"_Ref{block.kind}{block.number}"


@contextmanager
def bookmark(paragraph: Any, name: str) -> Iterator[None]:
    """Mark the runs that are added meanwhile."""
    number = str(len(paragraph._p.xpath("//w:bookmarkStart")))
    paragraph._p.append(element("bookmarkStart", id=number, name=name))
    yield
    paragraph._p.append(element("bookmarkEnd", id=number))


def add_field(paragraph: Any, code: str, shown: str) -> None:
    """Add text that Word works out from a code. `shown` stands until the reader updates it."""
    open_field(paragraph, code)
    paragraph.add_run(printable(shown))
    close_field(paragraph)


def open_field(paragraph: Any, code: str) -> None:
    instruction = element("instrText")
    instruction.text = code
    begin, separate = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate"))
    for part in (begin, instruction, separate):
        paragraph.add_run()._r.append(part)


def close_field(paragraph: Any) -> None:
    paragraph.add_run()._r.append(element("fldChar", fldCharType="end"))
