"""Captions, the numbers of tables and pictures, and references to them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from statreg._document.blocks import (
    Block,
    Bullets,
    Heading,
    Paragraph,
    Picture,
    Prose,
    Reference,
    Table,
    Title,
    Typeset,
    rewritten,
    typeset,
)
from statreg._errors import StatregError

_LABEL = re.compile(r"[A-Za-z0-9:._-]+")  # safe as it stands in LaTeX, HTML and Markdown
_OWN_NUMBER = re.compile(r"Table ([1-9]\d{0,3})[.:]\s+(\S.*)", re.DOTALL)


def numbered(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Number each table and picture that has a caption or a label, and resolve the references.

    Each gets a label that no other has. Blocks that were numbered before are numbered afresh.
    """
    counts = Counter[str]()
    labels: set[str] = set()
    renamed: list[tuple[Table | Picture, Table | Picture]] = []

    def number(block: Typeset) -> Typeset:
        if not (isinstance(block, Table | Picture) and (block.caption or block.label)):
            return block
        counts[block.kind] += 1
        label = block.label or f"{block.kind[:3].lower()}:{counts[block.kind]}"
        while label in labels:
            label += f"-{counts[block.kind]}"
        labels.add(label)
        renamed.append((block, replace(block, number=counts[block.kind], label=label)))
        return renamed[-1][1]

    def resolve(reference: Reference) -> Reference:
        # Labels may repeat once documents are joined, so an earlier target counts first.
        targets = [new for old, new in renamed if old is reference.target][:1] or [
            new for old, new in renamed if old.label == reference.label
        ]
        if len(targets) != 1:
            raise LookupError(f"{len(targets)} blocks have the label {reference.label!r}.")
        return Reference(targets[0].label, targets[0])

    def resolved(prose: Prose) -> Prose:
        if isinstance(prose, str):
            return prose
        return tuple(piece if isinstance(piece, str) else resolve(piece) for piece in prose)

    def refer(block: Typeset) -> Typeset:
        if isinstance(block, Bullets):
            return Bullets(tuple(map(resolved, block.items)))
        return Paragraph(resolved(block.text)) if isinstance(block, Paragraph) else block

    return rewritten(rewritten(blocks, number), refer)


def main_table(blocks: Iterable[Block]) -> Table | None:
    tables = [block for block in typeset(blocks) if isinstance(block, Table)]
    return next((table for table in tables if table.main), tables[0] if tables else None)


def with_caption(blocks: Sequence[Block], text: str, label: str | None) -> tuple[Block, ...]:
    """Caption the main table. A document with sections, or one with no table, gets a title."""
    if not isinstance(text, str):
        raise StatregError(f"A caption is text, not a {type(text).__name__}.")
    if label is not None and not (isinstance(label, str) and _LABEL.fullmatch(label)):
        raise StatregError(
            f"label={label!r} cannot name a table. Use the letters a to z, digits and the signs "
            ": . _ -, as in label='tab:model'."
        )
    table = main_table(blocks)
    if table is None or any(map(_opens_section, typeset(blocks))):
        return _with_title(blocks, text, label)
    # LaTeX and reports number their tables, and would otherwise say "Table 1: Table 2."
    own = _OWN_NUMBER.fullmatch(text)
    number, words = (int(own[1]), own[2]) if own else (None, text)
    captioned = replace(table, caption=words, number=number, label=label or table.label)
    return rewritten(blocks, lambda block: captioned if block is table else block)


def _opens_section(block: Typeset) -> bool:
    return isinstance(block, Title) or (isinstance(block, Heading) and block.level == 1)


def _with_title(blocks: Sequence[Block], text: str, label: str | None) -> tuple[Block, ...]:
    if label is not None:
        raise StatregError(
            "A label names one table, and this result has no main table. Leave label out, or "
            "give it to a table before that goes into a report."
        )
    match blocks:
        case [Title() | Heading(_, 0) as title, *rest]:
            return (replace(title, text=text), *rest)
    return (Title(text), *blocks)
