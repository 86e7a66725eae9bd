"""What a user hands to `report`, other than models, as blocks."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from statreg._contract import fitted_of
from statreg._design import is_dask
from statreg._document.blocks import Block, Bullets, Heading, Paragraph, Picture, Table, Title
from statreg._document.result import Result
from statreg._document.sections import with_first_caption
from statreg._errors import StatregError
from statreg._reporting.chapters.caveats import without_remedies
from statreg._reporting.frames import frame_table, is_frame
from statreg._reporting.prose import prose_blocks
from statreg._reporting.restyle import Glossary, restyled


def named_parts(part: Any) -> list[tuple[str, Any]]:
    """Tell a dict of parts from a dict of columns."""
    if isinstance(part, Mapping) and any(map(_is_no_column, part.values())):
        return [(str(name), item) for name, item in part.items()]
    return [("", part)]


def _is_no_column(item: Any) -> bool:
    return bool(isinstance(item, Result) or fitted_of(item) or is_frame(item) or _figure_of(item))


def _figure_of(part: Any) -> Any:
    """Return the Figure that a part is, or holds as Axes and seaborn's grids do; else None."""
    module = sys.modules.get("matplotlib.figure")
    figure = getattr(part, "figure", None)
    return figure.figure if module and isinstance(figure, module.FigureBase) else None


def part_blocks(part: Any, name: str, glossary: Glossary | None) -> Iterable[Block]:
    """With a glossary, results are put in a reader's words and numbers."""
    if isinstance(part, Result):
        own = list(restyled(_for_reader(part), glossary) if glossary else part._blocks())
        own = [Heading(block.text) if isinstance(block, Title) else block for block in own]
        return with_first_caption(own, name, overrule=True) if name else own
    if isinstance(part, str):
        return [Heading(name), *prose_blocks(part)] if name else prose_blocks(part)
    if isinstance(part, pd.Series | Mapping) or is_frame(part):
        table = frame_table(part, name)
        return [glossary.relabelled(table) if glossary else table]
    if (figure := _figure_of(part)) is not None:
        picture = Picture(figure, name or str(figure.get_label()))
        _ = picture.png  # drawn now, since the user may reuse or clear the figure
        return [picture]
    raise StatregError(
        "report takes models, trees, results, frames, figures and text, not "
        f"{'None' if part is None else f'a {type(part).__name__}'}.{_remedy(part)}"
    )


def _for_reader(result: Result) -> list[Block]:
    """Put a sentence in place of the list of a result's notes, and of the line that leads to it."""
    notes = {note.message: note for note in getattr(result, "notes", ())}
    blocks: list[Block] = []
    for block in result._blocks():
        if not (isinstance(block, Bullets) and all(item in notes for item in block.items)):
            blocks.append(block)
            continue
        clauses = dict.fromkeys(without_remedies(notes[str(item)] for item in block.items))
        del blocks[-1:]
        note = f"Note: {'; '.join(clauses)}."
        if clauses and blocks and isinstance(table := blocks[-1], Table):
            blocks[-1] = replace(table, footnotes=(*table.footnotes, note))
        elif clauses:
            blocks.append(Paragraph(note))
    return blocks


def _remedy(part: Any) -> str:
    if isinstance(part, list | tuple):
        return " For several parts, write report(*parts)."
    if callable(part):
        return " Call it first, as in model.summary()."
    return " Show some rows of a Dask frame, such as data.head()." if is_dask(part) else ""
