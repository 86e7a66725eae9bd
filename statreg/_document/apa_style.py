"""Keep one style of numbers in a document whose text quotes figures from `inline`.

APA style has no zero before the point of a figure that cannot exceed 1, such as a p-value.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from statreg._document.blocks import (
    Block,
    Bullets,
    Paragraph,
    Prose,
    Table,
    Typeset,
    all_text,
    rewritten,
    typeset,
)

_QUOTED = re.compile(r"\bp [<=>] \.\d")
_IN_PROSE = re.compile(r"\b(p [<=>] )0(?=\.\d)")
_IN_CELL = re.compile(r"(?<![\d,.])0(?=\.\d)")


def in_one_style(blocks: Sequence[Block]) -> Sequence[Block]:
    text = all_text(own for own in typeset(blocks) if isinstance(own, Paragraph | Bullets))
    return rewritten(blocks, _without_zeros) if _QUOTED.search(text) else blocks


def _without_zeros(block: Typeset) -> Typeset:
    match block:
        case Paragraph(text):
            return Paragraph(_prose(text))
        case Bullets(items):
            return Bullets(tuple(map(_prose, items)))
        case Table():
            bounded = [at for at, name in enumerate(block.header) if name in ("p", "p-value")]
            bounded += block.bounded
            rows = tuple(
                tuple(
                    _IN_CELL.sub("", cell) if at in bounded else cell for at, cell in enumerate(row)
                )
                for row in block.rows
            )
            return replace(block, rows=rows, footnotes=tuple(map(_text, block.footnotes)))
    return block


def _prose(prose: Prose) -> Prose:
    if isinstance(prose, str):
        return _text(prose)
    return tuple(_text(piece) if isinstance(piece, str) else piece for piece in prose)


def _text(text: str) -> str:
    return _IN_PROSE.sub(r"\1", text)
