"""A user's own text as blocks."""

import inspect
import re
from collections.abc import Iterator

from statreg._document.blocks import Block, Bullets, Heading, Paragraph, Verbatim

_HEADING = re.compile(r"(#{1,2}) +(\S.*)")
_SPACING = re.compile(r"^\s|\s{3}|\t")
_WRAPPED = re.compile(
    r"(.{40})\n(?!- )"
)  # a long line runs on; a short one, as in an address, ends


def prose_blocks(text: str) -> Iterator[Block]:
    """Know paragraphs, headings and lists, and nothing within a line: the words stay as typed."""
    for piece in re.split(r"\n\s*\n", inspect.cleandoc(text)):
        lines = [line.rstrip() for line in piece.splitlines() if line.strip()]
        while lines and (heading := _HEADING.fullmatch(lines[0])):
            yield Heading(heading[2], len(heading[1]))
            del lines[0]
        if len(lines) > 1 and any(map(_SPACING.search, lines)):
            yield Verbatim("\n".join(lines))
            continue
        items: list[str] = []
        while lines and lines[-1].startswith("- "):
            items.insert(0, lines.pop()[2:])
        if lines:
            yield Paragraph(_WRAPPED.sub(r"\1 ", "\n".join(lines)))
        if items:
            yield Bullets(tuple(items))
