"""The models' table, their findings in words, and pictures of them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from statreg._design.quantities import Quantity
from statreg._document.blocks import Block, Bullets, Paragraph, Picture, Prose, Reference, Table
from statreg._document.captions import numbered
from statreg._document.figures import panel
from statreg._document.rounding import p_clause
from statreg._errors import StatregError, counted, listing
from statreg._formula import Name
from statreg._inference.plots.effect import plot_effect
from statreg._inference.words import capitalized, kind_words
from statreg._reporting.chapters.study import Study
from statreg._reporting.findings.evidence import CLEAR, Evidence, Findings, clearest
from statreg._reporting.findings.exhibits import (
    comparable_effects,
    interaction_table,
    plot_effects,
    predicted_name,
)
from statreg._reporting.findings.sentences import (
    alternatives,
    by_fewest_points,
    effect_sentence,
    interaction_clauses,
    mixed_sentences,
    response_name,
    unclear_sentence,
)
from statreg._reporting.findings.subjects import Subject
from statreg._reporting.tables.model_table import table_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EFFECTS = 8
_MOST_PICTURES = 2  # of interactions, and of curves
_MOST_SPEAKERS = 4


def results(study: Study) -> Iterator[Block]:
    """The words come first, so that a long table leaves no gap under the heading."""
    if tables := list(_tables(study)):
        yield Paragraph(_introduction(study, tables))
    blocks: list[Block] = []
    for number, (model, found) in enumerate(study.findings[:_MOST_SPEAKERS]):
        lead = f"In {model.noun}:" if len(study.regressions) > 1 else ""
        key = f"{study.key}-{number + 1}" if number else study.key
        words, exhibits = _findings(found, lead, key, with_pictures=len(study.findings) == 1)
        yield from words
        blocks += exhibits
    yield from (*tables, *blocks)
    for model in study.models:
        yield from numbered(model.account.results)  # which ties its references to its own


def _tables(study: Study) -> Iterator[Table]:
    for number, columns in enumerate(study.tables, start=1):
        table = table_of(columns)
        kinds = listing(dict.fromkeys(kind_words(column.model.fit) for column in columns))
        label = study.label("tab", "model" + f"-{number}" * (number > 1))
        if any(column.groups for column in columns):
            caption = table.caption
            if study.topic != study.response:  # a logarithm, which ratios undo
                as_ratios = all(column.model.as_ratios for column in columns)
                caption = study.topic.label if as_ratios else study.response.name
            yield replace(table, caption=f"{capitalized(caption)}: {kinds}", label=label)


def _introduction(study: Study, tables: list[Table]) -> Prose:
    references: list[str | Reference] = [Reference(tables[0].label)]
    if len(tables) > 1:
        references += [" to ", Reference(tables[-1].label)]
    text = f" give{'s' * (len(tables) == 1)} the estimates with 95% confidence intervals (CI)."
    if any(len(found.subjects) > 1 for _, found in study.findings):
        text += " Each compares cases that are alike in the model's other variables."
    if any(found.measure.log_unit for _, found in study.findings):
        text += " Ratios and percentages compare geometric means."
    exposures = dict.fromkeys(
        Quantity.of(found.labels, Name(name)).name
        for _, found in study.findings
        for offset in found.fit.schema.offsets
        for name in offset.sources
        if found.measure.is_rate
    )
    if exposures:
        text += f" Rates are relative to {listing(exposures)}."
    return (*references, text)


def _findings(
    found: Findings, lead: str, key: str, *, with_pictures: bool
) -> tuple[list[Block], list[Block]]:
    """Give the sentences, and the tables and pictures that go with them."""
    if reason := next(iter(found.fit.flaws.values()), ""):
        text = f"{lead} The estimates are not put into words, because {reason}."
        return [Paragraph(text.strip())], []
    clear = list(clearest(found.effects))
    items: list[Prose] = [
        effect_sentence(found, evidence, in_full=True) for evidence in clear[:_MOST_EFFECTS]
    ]
    if rest := [evidence.subject.name for evidence in clear[_MOST_EFFECTS:]]:
        items.append(f"There were also clear associations with {listing(rest)}.")
    exhibits: list[Block] = []
    for number, evidence in enumerate(islice(clearest(found.interactions), _MOST_EFFECTS), 1):
        has_room = with_pictures and number <= _MOST_PICTURES
        own = list(_interaction(found, evidence, f"interaction{key}-{number}")) if has_room else []
        cited = [piece for block in own for piece in ("; ", Reference(block.label))]
        what, how = interaction_clauses(found, evidence)
        items.append((f"{what} ({p_clause(evidence.p_value)}", *cited, f"){how}."))
        exhibits += own
    items += filter(None, _remaining(found))
    words: list[Block] = [*[Paragraph(lead)] * bool(lead), Bullets(tuple(items))]
    pictures = _pictures(found, clear, key) if with_pictures else ()
    return words if items else [], [*pictures, *exhibits]


def _remaining(found: Findings) -> Iterator[str]:
    yield from mixed_sentences(found)
    yield unclear_sentence(found)
    unclear = [own for own in found.interactions if own.p_value >= CLEAR]
    if 0 < len(unclear) <= 3:
        pairs = [f"of {listing(subject.name for subject in own.subjects)}" for own in unclear]
        yield f"There was no clear interaction {alternatives(pairs)}."
    elif unclear:
        yield f"Of the model's interactions, {len(unclear):,} were not clear."
    if untested := [own.subject.name for own in found.effects if math.isnan(own.p_value)]:
        yield f"These data give no separate test of {alternatives(untested[:8])}."
    if found.background:
        each = (f"{own.name} ({counted(len(own.points), 'level')})" for own in found.background)
        yield f"The model also allows for {listing(each)}."


def _interaction(found: Findings, evidence: Evidence, name: str) -> Iterator[Table | Picture]:
    if len(evidence.subjects) > 2:
        return
    across, down = by_fewest_points(evidence.subjects)
    if table := interaction_table(found, across, down):
        yield replace(table, label=f"tab:{name}")
    x, by = (across, down) if across.is_number else (down, across)
    yield from _along(found, x, by, f"fig:{name}")


def _pictures(found: Findings, clear: list[Evidence], key: str) -> Iterator[Block]:
    shown_jointly = {one for own in found.interactions if own.is_clear for one in own.subjects}
    alone = [own.subject for own in clear if own.subject.form == "curve"]
    effects, is_all = comparable_effects(found)
    if len(found.effects) == 1 or found.measure.classes:
        alone = [own.subject for own in clear or found.effects]
    elif len(effects) > 1 and not shown_jointly.issuperset(
        own.subject for own in clear or found.effects
    ):
        label, numbers = f"fig:effects{key}", any(own.subject.is_number for own in found.effects)
        steps = ", setting a high value against a low one where a variable is a number" * numbers
        average = " Where variables interact, it shows averages." * bool(found.interactions)
        yield Paragraph((Reference(label), f" compares the associations{steps}.{average}"))
        caption = f"{'The' if is_all else 'The clearest'} associations with {response_name(found)}"
        plot = partial(plot_effects, found, effects)
        yield Picture.of(plot, f"{caption}, with 95% confidence intervals", label=label)
    alone = [subject for subject in alone if subject not in shown_jointly][:_MOST_PICTURES]
    for number, subject in enumerate(alone, start=1):
        for picture in _along(found, subject, None, f"fig:curve{key}-{number}"):
            yield Paragraph(
                (Reference(picture.label), f" shows the association with {subject.name}.")
            )
            yield picture


def _along(found: Findings, x: Subject, by: Subject | None, label: str) -> Iterator[Picture]:
    points = x.spread[len(x.spread) // 2 :] or x.points  # the median, or the reference level
    typical = points[0].setting.get(x.column) if points else None
    if not x.column or (by and not by.column) or (typical is None and not found.measure.has_level):
        return

    def plot() -> Figure:
        ax = panel(None, 5.6, 3.3)
        column = by.column if by else None
        reference = None if found.measure.has_level else typical
        return plot_effect(found.fit, x.column, column, reference, 0.95, found.labels.words, ax)

    what = f"Predicted {predicted_name(found)}"
    if not found.measure.has_level:
        what = f"{capitalized(found.measure.ratio)} for {response_name(found, is_bare=True)}"
    caption = f"{what}, by {x.name}{f' and {by.name}' if by else ''}"
    try:
        yield Picture.of(plot, caption, label=label)
    except StatregError:  # too many lines, or no rows to average over
        return
