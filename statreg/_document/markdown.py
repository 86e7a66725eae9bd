"""Blocks as Markdown, with GitHub's pipe tables."""

import re
from collections.abc import Callable, Iterable, Sequence

from tabulate import tabulate

from statreg._document.blocks import (
    Bullets,
    Contents,
    Divider,
    Heading,
    Paragraph,
    Picture,
    Table,
    Title,
    Typeset,
    Verbatim,
    listed_headings,
    plain,
    printable,
)

# Signs that mark up anywhere; those that do so only next to certain others; and at a line's start.
_MARKUP = re.compile(
    r"[\\`*\[\]|$~#]"
    r"|(?<![^\W_])_|_(?![^\W_])|<(?![ \d=-])|<(?=\S*@)|&(?=\S)"
    r"|^>|^[-+](?![\d.])|^=(?==*\s*$)",
    re.MULTILINE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)", re.MULTILINE)


def write_markdown(blocks: Iterable[Typeset], link: Callable[[Picture], str]) -> str:
    """Write the blocks; `link` gives the address of each picture."""
    document = tuple(blocks)
    return "\n\n".join(_write(block, document, link) for block in document) + "\n"


def _write(block: Typeset, document: Sequence[Typeset], link: Callable[[Picture], str]) -> str:
    match block:
        case Title():
            return "\n\n".join([f"# {_escape(block.text)}", *map(_escape, block.byline)])
        case Contents():
            headings = listed_headings(document).values()
            entries = (f"{'  ' * (h.level - 1)}- {_escape(h.text)}" for h in headings)
            return "\n".join(["**Contents**", "", *entries])
        case Heading():
            return f"{'#' * (block.level + 1)} {_escape(block.text)}"
        case Paragraph():
            return _escape(plain(block.text))
        case Bullets():
            return "\n".join(f"- {_escape(plain(item))}" for item in block.items)
        case Verbatim():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            return f"{fence}text\n{printable(block.text)}\n{fence}"
        case Divider():
            return "---"
        case Table():
            return _table(block)
        case Picture():
            caption = _escape(block.full_caption)
            return f"![{caption}]({link(block)})\n\n{caption}".rstrip()


def _escape(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped).replace("\n", "<br>")


def _table(table: Table) -> str:
    rows = [list(map(_escape, row)) for row in table.rows or [("",) * len(table.header)]]
    for position in table.indented:
        rows[position][0] = "&emsp;" + rows[position][0]
    grid = tabulate(
        rows,
        list(map(_escape, table.flat_header())),
        tablefmt="pipe",
        colalign=["right" if align == "decimal" else align for align in table.align],
        disable_numparse=True,
    )
    caption = f"**{_escape(table.full_caption)}**" if table.full_caption else ""
    return "\n\n".join(filter(None, (caption, grid, *map(_escape, table.footnotes))))
