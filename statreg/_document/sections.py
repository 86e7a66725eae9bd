"""Results as parts of a larger document."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from statreg._document.blocks import Block, Heading, Paragraph, Table, typeset
from statreg._document.result import Result
from statreg._errors import StatregError


def captioned(
    result: Result, caption: str, most_rows: int | None = None, *, overrule: bool = False
) -> list[Block]:
    """Return a result's blocks, with a caption on the first table unless that has its own."""
    blocks: list[Block] = list(typeset(result._blocks()))
    for position, table in enumerate(blocks):
        if isinstance(table, Table):
            words = caption if overrule else table.caption or caption
            blocks[position] = replace(table, caption=words)
            if most_rows is not None and len(table.rows) > most_rows:
                cut = f"The first {most_rows:,} of {len(table.rows):,} rows."
                blocks[position] = Table(
                    table.header,
                    table.rows[:most_rows],
                    table.align,
                    words,
                    (cut, *table.footnotes),
                )
            return blocks
    return [Heading(caption, 2), *blocks] if overrule else blocks


def unless_refused(build: Callable[[], Iterable[Block]]) -> list[Block]:
    """Build a part that some models cannot give; the report then says why it is absent."""
    try:
        return list(build())
    except StatregError as error:
        return [Paragraph(f"This part is left out. {error}")]
