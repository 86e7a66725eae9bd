"""The parts that the report of a regression and that of a tree have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from statreg._design import Request, RowCounts, Schema
from statreg._document.blocks import Block, Bullets, Heading, Paragraph, Table, typeset
from statreg._document.result import Result
from statreg._errors import Caution, Note, StatregError, counted, listing
from statreg._formula import Node, deparse, name_in_prose
from statreg._reporting.scales import category_name


def response_name(schema: Schema) -> str:
    response = schema.response
    return category_name(response.node) if response.levels else name_in_prose(response.node)


def opening(title: str, name: str, schema: Schema, notes: Sequence[Note]) -> Iterator[Block]:
    yield Heading(f"{title}: {name}" if name else title)
    formula = f"Formula: {schema.formula.text}"
    if any(label not in schema.formula.text for label in schema.predictors):
        formula += f"\nPredictors: {listing(schema.predictors, 30)}"
    yield Paragraph(formula)
    if cautions := [note.message for note in notes if isinstance(note, Caution)]:
        yield Paragraph("Before you rely on this model:")
        yield Bullets(tuple(cautions))


def note_section(notes: Sequence[Note]) -> Iterator[Block]:
    """List the notes that neither the opening nor the section on rows has given."""
    messages = [n.message for n in notes if not isinstance(n, Caution) and n.code != "rows_dropped"]
    if messages:
        yield Heading("Notes", 2)
        yield Bullets(tuple(messages))


def row_section(row_counts: RowCounts, request: Request, used: int) -> Iterator[Block]:
    yield Heading("Data", 2)
    share = "all" if used == row_counts.total else f"{used:,} of the"
    sentences = [f"The model uses {share} {counted(row_counts.total, 'row')}."]
    if left_out := row_counts.total - row_counts.selected:
        sentences.append(
            f"The subset{_quoted(request.subset)} leaves out {counted(left_out, 'row')}."
        )
    costs = (row_counts.missing + row_counts.produced).most_common()
    if row_counts.dropped:
        culprit = f" of {_column(costs[0][0])}" if len(costs) == 1 else ""
        sentences.append(f"Missing values{culprit} cost {counted(row_counts.dropped, 'row')}.")
    if request.weights is not None:
        sentences.append(f"Rows count by their weight{_quoted(request.weights)}.")
    if weightless := row_counts.kept - used:
        sentences.append(f"A weight of zero leaves out {counted(weightless, 'row')}.")
    yield Paragraph(" ".join(sentences))
    if len(costs) > 1:
        overlap = sum(count for _, count in costs) > row_counts.dropped
        yield Table(
            ("Variable", "Rows"),
            tuple((_column(name), f"{count:,}") for name, count in costs),
            ("left", "decimal"),
            "Rows dropped for missing values",
            ("A row that misses several values counts for each.",) * overlap,
        )


def _quoted(option: Node | None) -> str:
    """Show an option's expression, unless it was given as an array."""
    text = "" if option is None else deparse(option)
    return "" if text in ("", "`(weights)`", "`(subset)`") else f" ({text})"


def _column(name: str) -> str:
    return f"the {name[1:-1]}" if name.startswith(("(weights)", "(cluster")) else name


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
