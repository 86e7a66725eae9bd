"""The parts of a report that every model has."""

from collections.abc import Iterator, Sequence

from statreg._contract import Fitted
from statreg._design import Schema
from statreg._document.blocks import Block, Bullets, Heading, Paragraph, Table
from statreg._errors import Caution, Note, counted, listing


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


def row_section(fit: Fitted) -> Iterator[Block]:
    counts, used = fit.training.counts, fit.nobs
    named = {
        name: f" ({code})" for name, code in fit.request.arguments().items() if code != "<array>"
    }
    yield Heading("Data", 2)
    share = "all" if used == counts.total else f"{used:,} of the"
    sentences = [f"The model uses {share} {counted(counts.total, 'row')}."]
    if left_out := counts.total - counts.selected:
        sentences.append(
            f"The subset{named.get('subset', '')} leaves out {counted(left_out, 'row')}."
        )
    costs = (counts.missing + counts.produced).most_common()
    if counts.dropped:
        culprit = f" of {_column(costs[0][0])}" if len(costs) == 1 else ""
        sentences.append(f"Missing values{culprit} cost {counted(counts.dropped, 'row')}.")
    if fit.request.weights is not None:
        sentences.append(f"Rows count by their weight{named.get('weights', '')}.")
    if weightless := counts.kept - used:
        sentences.append(f"A weight of zero leaves out {counted(weightless, 'row')}.")
    yield Paragraph(" ".join(sentences))
    if len(costs) > 1:
        overlap = sum(count for _, count in costs) > counts.dropped
        yield Table(
            ("Variable", "Rows"),
            tuple((_column(name), f"{count:,}") for name, count in costs),
            ("left", "decimal"),
            "Rows dropped for missing values",
            ("A row that misses several values counts for each.",) if overlap else (),
        )


def _column(name: str) -> str:
    return f"the {name[1:-1]}" if name.startswith(("(weights)", "(cluster")) else name
