"""A whole document from models, trees, results, frames, figures and text."""

import platform
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from statreg._contract import Fitted, Parametric, fitted_of
from statreg._design import is_dask
from statreg._document.blocks import Block, Divider, Heading, Paragraph, Picture, Table
from statreg._document.result import Result
from statreg._document.sections import captioned
from statreg._errors import StatregError, listing
from statreg._reporting.coefficients import coefficient_sections, inference_sentences
from statreg._reporting.frames import frame_table, is_frame
from statreg._reporting.prose import prose_blocks
from statreg._reporting.sections import note_section, opening, row_section
from statreg._version import __version__


class Report(Result):
    """A document made by `report`."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._layout = tuple(blocks)

    def _blocks(self) -> tuple[Block, ...]:
        return self._layout


def report(*parts: Any, title: str | None = None) -> Result:
    """Make one document of the parts, in their order. It ends with the methods and versions used.

    Parameters
    ----------
    *parts
        Any of these:

        - A regression gives the rows used, the coefficients, each effect in a sentence, the fit,
          the ANOVA table, diagnostics with plots, and notes.
        - A tree gives its diagram, rules, cp table and plot, importance and accuracy.
        - A result, such as that of `compare` or `describe`, a frame, a Series, or a matplotlib
          Figure or Axes is shown as it is.
        - Text gives paragraphs, parted by blank lines. Start a paragraph with ``"# "`` or
          ``"## "`` for a heading, and lines with ``"- "`` for a list. Nothing else is markup.
        - A dict names its parts: a model in its heading, and anything else in its caption.
    title : str, optional
        The document's title.

    Returns
    -------
    result
        Print it, show it in a notebook, or ``save`` it as .txt, .md, .html, .tex, .docx or .pdf.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
    >>> print(sr.report("Road tests of 1974.", model, title="Fuel use"))
    Fuel use
    ========
    ...
    - The mean of mpg is 5.34 lower where wt is one unit higher (95% CI 4.20 to 6.49 lower;
      p < 0.001).
    ...
    """
    if not (title is None or isinstance(title, str)):
        raise StatregError(f"title takes text, not a {type(title).__name__}.")
    named = [pair for part in parts for pair in _named(part)]
    if not named:
        raise StatregError("report needs at least one part, such as a model.")
    blocks: list[Block] = [Heading(title, 0)] if title else []
    follows_model = False
    for name, part in named:
        if not (own := list(_part_blocks(part, name))):
            continue
        # Or it would seem to belong to the model's last subsection, or to the table above.
        if (follows_model and not isinstance(own[0], Heading)) or _runs_on(blocks, own[0]):
            blocks.append(Divider())
        blocks += own
        follows_model = fitted_of(part) is not None
    return Report([*blocks, *_methods([part for _, part in named])])


def _runs_on(blocks: list[Block], block: Block) -> bool:
    follows_table = bool(blocks) and isinstance(blocks[-1], Table)
    return follows_table and isinstance(block, Table) and not block.caption


def _named(part: Any) -> list[tuple[str, Any]]:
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


def _part_blocks(part: Any, name: str) -> Iterable[Block]:
    if fit := fitted_of(part):
        return _model_blocks(fit, name)
    if isinstance(part, Result):
        return captioned(part, name, overrule=True) if name else part._blocks()
    if isinstance(part, str):
        return [Heading(name), *prose_blocks(part)] if name else prose_blocks(part)
    if isinstance(part, pd.Series | Mapping) or is_frame(part):
        return [frame_table(part, name)]
    if (figure := _figure_of(part)) is not None:
        picture = Picture(figure, name)
        _ = picture.png  # drawn now, since the user may reuse or clear the figure
        return [picture]
    raise StatregError(
        "report takes models, trees, results, frames, figures and text, not "
        f"{'None' if part is None else f'a {type(part).__name__}'}.{_remedy(part)}"
    )


def _model_blocks(fit: Fitted, name: str) -> Iterator[Block]:
    yield from opening(
        f"{fit.facts.title} of {fit.schema.response.prose}", name, fit.schema, fit.notes
    )
    yield from row_section(fit)
    if isinstance(fit, Parametric):
        yield from coefficient_sections(fit)
    yield from fit.sections()
    yield from note_section(fit.notes)


def _remedy(part: Any) -> str:
    if isinstance(part, list | tuple):
        return " For several parts, write report(*parts)."
    if callable(part):
        return " Call it first, as in model.summary()."
    return " Show some rows of a Dask frame, such as data.head()." if is_dask(part) else ""


def _methods(parts: Iterable[Any]) -> Iterator[Block]:
    paragraphs = dict.fromkeys(
        inference_sentences(fit) if isinstance(fit, Parametric) else fit.facts.method
        for fit in filter(None, map(fitted_of, parts))
    )
    yield Heading("Methods" if paragraphs else "Software")
    yield from map(Paragraph, paragraphs)
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas"))
    yield Paragraph(
        f"This report was made with statreg {__version__} on Python "
        f"{platform.python_version()}, with {listing(libraries)}."
    )
