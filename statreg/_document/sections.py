"""Results as parts of a larger document."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from statreg._document.blocks import Block, Heading, Paragraph, Table, typeset
from statreg._document.captions import main_table
from statreg._document.result import Result
from statreg._errors import StatregError


def captioned(
    result: Result, caption: str, most_rows: int | None = None, *, overrule: bool = False
) -> list[Block]:
    """Return a result's blocks, with a caption on the main table unless that has its own."""
    return with_main_caption(result._blocks(), caption, most_rows, overrule=overrule)


def with_main_caption(
    given: Iterable[Block], caption: str, most_rows: int | None = None, *, overrule: bool = False
) -> list[Block]:
    blocks: list[Block] = list(typeset(given))
    if (table := main_table(blocks)) is None:
        return [Heading(caption, 2), *blocks] if overrule else blocks
    words = caption if overrule else table.caption or caption
    new = first_rows(replace(table, caption=words), most_rows)
    return [new if block is table else block for block in blocks]


def first_rows(table: Table, most: int | None) -> Table:
    if most is None or len(table.rows) <= most:
        return table
    return replace(
        table,
        rows=table.rows[:most],
        footnotes=(f"The first {most:,} of {len(table.rows):,} rows.", *table.footnotes),
        rules_above=tuple(row for row in table.rules_above if row < most),
        indented=tuple(row for row in table.indented if row < most),
        numbers=tuple(replace(own, values=own.values[:most]) for own in table.numbers),
    )


def unless_refused(build: Callable[[], Iterable[Block]]) -> list[Block]:
    """Build a part that some models cannot give; the report then says why it is absent."""
    try:
        return list(build())
    except StatregError as error:
        return [Paragraph(f"This part is left out. {error}")]
