"""A whole document from models, trees, results, frames, figures and text."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from statreg._design import ReaderLabels, merged
from statreg._document.apa_style import in_one_style
from statreg._document.blocks import Block, Contents, Heading, Picture, Table, Title, typeset
from statreg._document.captions import numbered
from statreg._document.result import Result
from statreg._errors import StatregError, check_choice
from statreg._reporting.outline import SECTIONS, Outline
from statreg._reporting.parts import Report, named_parts

_LONG = 12  # tables and figures, from which on a report has a table of contents


def report(
    *parts: Any,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    author: str | None = None,
    date: str | datetime.date | None = None,
    sections: Sequence[str] | None = None,
    audience: Literal["reader", "analyst"] = "reader",
) -> Result:
    """Make a document for a reader who sees no code. It opens with what the models found.

    Parameters
    ----------
    *parts
        Any of these:

        - Models and trees. Those of one response share their sections and their tables.
        - A result, such as that of `compare` or `means`, a frame, a Series, or a matplotlib
          Figure or Axes. One of `describe` or `evaluate` takes the place of the report's own.
        - Text gives paragraphs, parted by blank lines. Start a paragraph with ``"# "`` or
          ``"## "`` for a heading, and lines with ``"- "`` for a list. Nothing else is markup.
        - A dict names its parts: a model in the text, and anything else in its caption.
    title, author : str, optional
        These head the document.
    labels : dict, optional
        Words for columns and levels, which add to the data's ``attrs["labels"]``. A unit, as in
        ``"Body mass (g)"``, goes into the sentences.
    date : str or date, optional
        Shown under the author.
    sections : list of str, optional
        The sections to write, out of "summary", "data", "results", "performance", "methods" and
        "appendix". By default, all are written.
    audience : {"reader", "analyst"}
        An analyst's appendix has R's printouts, every diagnostic and the remedies in code, and
        the results among the parts keep R's look.

    Returns
    -------
    result
        Print it, show it in a notebook, or ``save`` it as .txt, .md, .html, .tex, .docx or .pdf.

    Notes
    -----
    The figures that a report draws ignore your matplotlib style, and one that you pass in keeps it.
    Twelve or more tables and figures bring a table of contents. The same input gives the same text.

    In text, a line of 40 characters or more runs on into the next. Text that comes first is a
    preface, and a ``"# "`` heading after a model comes after that model's sections.

    A straight line is described per power of ten if its quartiles are under 0.5 or at least 100
    apart, and log(x) per rise of 10% if the upper quartile is under 1.5 times the lower. A number
    that is neither these nor a curve has its quartiles compared. A random slope is described by its
    fixed coefficient, which is that of a typical group. With log(x) and log(y), the table gives the
    coefficient, which is an elasticity. A count labelled "Bedrooms" or "Number of visits" is its
    own unit.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.fit("body_mass ~ flipper_len", sr.datasets.load("penguins"))
    >>> labels = {"body_mass": "Body mass (g)", "flipper_len": "Flipper length (mm)"}
    >>> print(sr.report(model, title="Penguins", labels=labels, sections=["summary"]))
    Penguins
    ... Each further millimetre of flipper length goes with 49.7 g higher body mass
    (95% CI 46.7 to 52.7). ...
    """
    for name, text in (("title", title), ("author", author)):
        if not isinstance(text, str | None):
            raise StatregError(f"{name} takes text, not a {type(text).__name__}.")
    check_choice("audience", audience, ("reader", "analyst"))
    words = merged(ReaderLabels() if audience == "reader" else {}, labels)
    byline = author or "", _date(date)
    named = [pair for part in parts for pair in named_parts(part)]
    if not named:
        raise StatregError("report needs at least one part, such as a model.")
    outline = Outline.of(named, words, _sections(sections), audience == "reader")
    body = list(outline.blocks())
    title = title or outline.title or "Report" * any(byline)
    exhibits = sum(isinstance(block, Table | Picture) for block in typeset(body))
    headings = sum(isinstance(block, Heading) for block in body)
    opening: list[Block] = [Title(title, *byline)] if title else []
    if exhibits >= _LONG and headings > 3:
        opening.append(Contents())
    return Report(in_one_style(numbered([*opening, *body])))


def _date(date: object) -> str:
    if isinstance(date, datetime.date):
        return f"{date.day} {date:%B %Y}"
    if not isinstance(date, str | None):
        raise StatregError(f"date takes text or a date, not a {type(date).__name__}.")
    return date or ""


def _sections(sections: Sequence[str] | None) -> Sequence[str]:
    given: Any = SECTIONS if sections is None else sections
    chosen = list(given) if isinstance(given, list | tuple | set) else [given]
    for name in chosen:
        check_choice("sections", name, SECTIONS)
    return chosen
