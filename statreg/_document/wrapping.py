"""Break long titles and labels into lines, without losing a character."""

import re
from collections.abc import Iterable

from statreg._document.blocks import printable
from statreg._document.console import display_width


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines after spaces, and a long name also after its dots and underscores."""
    words = re.findall("[^ ]+ *", printable(text).replace("\n", " "))
    pieces = (
        re.findall(rf"[^_.]{{1,{width}}}[_. ]*|[_.]+", word)
        if display_width(word.rstrip()) > width
        else [word]
        for word in words
    )
    return fill((piece for word in pieces for piece in word), width)


def fill(pieces: Iterable[str], width: int) -> list[str]:
    """Put as many pieces on each line as fit."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and display_width(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def wrapped(text: str, width: int) -> str:
    return "\n".join(wrap(text, width))
