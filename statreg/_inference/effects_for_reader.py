"""Average effects in the words of the labels: as a table of their own, or as a column of one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._contract import Combinations, Parametric
from statreg._design import Labels
from statreg._document.blocks import Table
from statreg._document.columns import Column, table_of
from statreg._document.reader_numbers import interval_figures
from statreg._document.rounding import p_cell
from statreg._errors import listing
from statreg._inference.remarks import reader_remarks
from statreg._inference.tidy import tidy_frame
from statreg._inference.words import response_words, says_yes

_INTERVAL = ["estimate", "conf_low", "conf_high"]


class Effect(NamedTuple):
    """What a row of `effects` is the effect of."""

    variable: str
    levels: tuple[str, ...]  # a level and its reference; none for a number
    outcome: str  # the class, where each has a row
    settings: Mapping[str, str]  # the values of the columns in `by` and `at`
    remarks: tuple[str, ...]  # such as "per day"

    @property
    def name(self) -> str:
        """Spell it much as R spells a coefficient."""
        own = f"{self.outcome}:" * bool(self.outcome) + self.variable + "".join(self.levels[:1])
        return ", ".join([own, *map(" = ".join, self.settings.items())])


class Worded(NamedTuple):
    words: str  # as the coefficient of the same variable or level reads
    outcome: str
    variable: str
    reference: str  # the level that it is set against
    names_its_level: bool  # as a yes-or-no variable need not


class Listed(NamedTuple):
    fit: Parametric
    effects: tuple[Effect, ...]
    found: Combinations  # for ratios, of their logarithms
    are_ratios: bool
    meaning: str  # "changes in probability", or "" where the response itself is predicted

    def tidy(self, level: float) -> pd.DataFrame:
        """Beside a ratio, the error is that of its logarithm."""
        table = tidy_frame(self.found, level, pd.Index([own.name for own in self.effects]))
        if self.are_ratios:
            table[_INTERVAL] = np.exp(table[_INTERVAL].to_numpy())
        return table

    def worded(self, effect: Effect, labels: Labels) -> Worded:
        factors = (own for own in self.fit.schema.predictors.values() if own.levels)
        coded = {name: own for own in factors for name in (own.prose, own.name)}

        def column(name: str) -> str:
            return labels.variable(coded[name]) if name in coded else labels.column(name)

        def value(name: str, text: str) -> str:
            return labels.level(coded.get(name, name), text)

        name = effect.variable
        level, reference = [value(name, own) for own in effect.levels] or ("", "")
        is_named = bool(level) and not says_yes(labels, coded.get(name, name), effect.levels[::-1])
        parts = [column(name) + f": {level}" * is_named, *effect.remarks]
        if settings := [f"{column(n)} = {value(n, x)}" for n, x in effect.settings.items()]:
            parts.append(f"at {listing(settings, len(settings))}")
        outcome = effect.outcome and labels.level(self.fit.schema.response, effect.outcome)
        return Worded(", ".join(parts), outcome, column(name), reference, is_named)


def effect_notes(columns: Sequence[Listed]) -> Iterator[str]:
    for are_ratios, meaning in dict.fromkeys((own.are_ratios, own.meaning) for own in columns):
        if are_ratios:
            lead = f"Marginal ratios are {meaning or 'ratios of means'}: for one unit more"
        else:
            lead = f"Marginal effects are {meaning or 'changes in the mean'}: for each unit"
        yield f"{lead} of a number, or for a category against its reference."
    if columns:
        yield "They are averaged over the observations, with errors by the delta method."
    yield from dict.fromkeys(filter(None, (own.fit.facts.effects_remark for own in columns)))


def effects_table(listed: Listed, level: float, given: Mapping[str, str]) -> Table:
    labels, frame = Labels.of(listed.fit.schema, given), listed.tidy(level)
    rows = [
        ", ".join(filter(None, (own.outcome, own.words)))
        + f" (versus {own.reference})" * own.names_its_level
        for own in (listed.worded(effect, labels) for effect in listed.effects)
    ]

    def cell(estimate: float, low: float, high: float) -> str:
        figures = interval_figures((estimate, low, high), ratio=listed.are_ratios)
        return (
            figures[0] or "Not estimable" if math.isnan(low) else "{} ({} to {})".format(*figures)
        )

    heading, interval = "Ratio" if listed.are_ratios else "Effect", f"{100 * level:g}% CI"
    numbers, p_values = frame[_INTERVAL].to_numpy(), frame["p_value"].to_numpy()
    headings = heading, f"{interval}, from", f"{interval}, to"
    columns = [
        Column("", rows, "left"),
        Column(
            f"{heading} ({interval})",
            [cell(*own) for own in numbers.tolist()],
            "center",
            dict(zip(headings, numbers.T, strict=True)),
        ),
        Column("p", list(map(p_cell, p_values)), numbers={"": p_values}),
    ]
    notes = [*effect_notes([listed]), *reader_remarks(listed.fit, labels)]
    caption = f"Average effects on {response_words(listed.fit, labels)}"
    return table_of(caption, columns, (" ".join([*notes, "CI, confidence interval."]),))
