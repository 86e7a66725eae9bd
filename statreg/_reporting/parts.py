"""What a user hands to `report`, other than models, as blocks."""

import sys
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from statreg._contract import fitted_of
from statreg._design import Labels, is_dask
from statreg._document.blocks import Block, Bullets, Heading, Picture, Title
from statreg._document.captions import with_caption
from statreg._document.result import Result
from statreg._document.sections import with_main_caption
from statreg._errors import Caution, StatregError
from statreg._reporting.chapters.caveats import without_remedies
from statreg._reporting.frames import frame_table, is_frame
from statreg._reporting.glossary import Glossary
from statreg._reporting.prose import prose_blocks
from statreg._reporting.restyle import restyled, restyled_frame, with_note, without_exponents
from statreg._reporting.tables.columns import Shown, columns_of
from statreg._reporting.tables.model_table import table_of


class Report(Result):
    """A document made by `report`."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._layout = tuple(blocks)

    def _blocks(self) -> tuple[Block, ...]:
        return self._layout


def named_parts(part: Any) -> list[tuple[str, Any]]:
    """Tell a dict of parts from a dict of columns."""
    if isinstance(part, Mapping) and any(map(_is_no_column, part.values())):
        return [(str(name), item) for name, item in part.items()]
    return [("", part)]


def _is_no_column(item: Any) -> bool:
    if isinstance(item, pd.Series):  # as a column, it would lose the names of its values
        return item.index.dtype.kind not in "iu"
    return bool(isinstance(item, Result) or fitted_of(item) or is_frame(item) or _figure_of(item))


def _figure_of(part: Any) -> Any:
    """Return the Figure that a part is, or holds as Axes and seaborn's grids do; else None."""
    module = sys.modules.get("matplotlib.figure")
    figure = getattr(part, "figure", None)
    return figure.figure if module and isinstance(figure, module.FigureBase) else None


def part_blocks(part: Any, name: str, glossary: Glossary | None) -> Iterable[Block]:
    """With a glossary, results are put in a reader's words and numbers."""
    if isinstance(part, Result):
        glossary = None if isinstance(part, Report) else glossary  # which has its audience's words
        own = _for_reader(part, glossary) if glossary else part._blocks()
        own = [Heading(block.text) if isinstance(block, Title) else block for block in own]
        return with_main_caption(own, name, overrule=True) if name else own
    if isinstance(part, str):
        return [Heading(name), *prose_blocks(part)] if name else prose_blocks(part)
    if isinstance(part, pd.Series | Mapping) or is_frame(part):
        table = frame_table(part, name)
        return [restyled_frame(table, glossary) if glossary else table]
    if (figure := _figure_of(part)) is not None:
        picture = Picture(figure, name or str(figure.get_label()))
        _ = picture.png  # drawn now, since the user may reuse or clear the figure
        return [picture]
    raise StatregError(
        "report takes models, trees, results, frames, figures and text, not "
        f"{'None' if part is None else f'a {type(part).__name__}'}.{_remedy(part)}"
    )


def _for_reader(result: Result, glossary: Glossary) -> Sequence[Block]:
    """Give the table that a result lays out for a reader, or else reword what it shows."""
    notes = {note.message: note for note in getattr(result, "notes", ())}
    glossary = glossary.knowing(result._about)
    if result._repeats_model:
        (fit,) = result._about
        shown = Shown("", fit, Labels.of(fit.schema, glossary.given), bool(fit.facts.ratio))
        blocks: list[Block] = [table_of(columns_of([shown], crude=False))]
        notes = {note.message: note for note in fit.notes if isinstance(note, Caution)}
    elif result._for_reader:
        blocks = [without_exponents(result._for_reader(glossary.given))]
    else:
        blocks = restyled(_without_notes(result._blocks(), notes), glossary)
    if result._given_caption and (result._repeats_model or result._for_reader):
        blocks = list(with_caption(blocks, *result._given_caption))
    clauses = dict.fromkeys(without_remedies(notes.values()))
    return with_note(blocks, glossary.words(f"Note: {'; '.join(clauses)}.")) if clauses else blocks


def _without_notes(blocks: Iterable[Block], messages: Container[object]) -> list[Block]:
    """Leave out the list of a result's notes, and the line that leads to it."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Bullets) and all(item in messages for item in block.items):
            del kept[-1:]
        else:
            kept.append(block)
    return kept


def _remedy(part: Any) -> str:
    if isinstance(part, list | tuple):
        return " For several parts, write report(*parts)."
    if callable(part):
        return " Call it first, as in model.summary()."
    return " Show some rows of a Dask frame, such as data.head()." if is_dask(part) else ""
