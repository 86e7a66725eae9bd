"""Average effects as a column of `compare`."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._errors import listing
from statreg._inference.effects import Effect
from statreg._inference.means_table import setting_text
from statreg._inference.tidy import tidy_frame
from statreg._inference.words import says_yes
from statreg._reporting.tables.columns import Shown


class EffectLine(NamedTuple):
    words: str
    key: Hashable  # that of a coefficient which reads alike
    variable: str
    reference: str  # a factor's reference level
    names_its_level: bool  # as a yes-or-no variable need not


def shown_effects(model: Shown) -> tuple[list[EffectLine], pd.DataFrame]:
    """Give the effects that `omit` leaves, in a reader's words and with tidy's columns."""
    assert model.effects is not None
    effects = model.effects.effects
    table = tidy_frame(model.effects.found, 0.95, pd.Index(map(_name, effects)))
    if model.as_ratios:
        ratios = ["estimate", "conf_low", "conf_high"]
        table[ratios] = np.exp(table[ratios].to_numpy())
    places = [at for at, effect in enumerate(effects) if not _is_hidden(model, effect)]
    return [_line(model, effects[at]) for at in places], table.iloc[places]


def _name(effect: Effect) -> str:
    """Spell it as R spells a coefficient, with its settings behind."""
    name = effect.variable + "".join(effect.levels[:1])
    settings = (f"{column} = {setting_text(value)}" for column, value in effect.settings.items())
    return ", ".join([f"{effect.outcome}:{name}" if effect.outcome else name, *settings])


def _is_hidden(model: Shown, effect: Effect) -> bool:
    """An effect is left out with the coefficients that its variable has by itself."""
    variables = model.fit.schema.predictors.values()
    terms = {(v.label,) for v in variables if effect.variable in (v.name, *v.sources)}
    own = [p for p in model.fit.parameters if p.term in terms]
    of_level = [p for p in own if p.levels == effect.levels[:1]]
    return bool(own) and all(p.name in model.hidden for p in of_level or own)


def _line(model: Shown, effect: Effect) -> EffectLine:
    fit, labels = model.fit, model.labels
    coded = {
        name: v for v in fit.schema.predictors.values() if v.levels for name in (v.prose, v.name)
    }

    def column(name: str) -> str:
        return labels.variable(coded[name]) if name in coded else labels.column(name)

    def value(name: str, text: str) -> str:
        return labels.level(coded.get(name, name), text)

    name = effect.variable
    words, reference = column(name), ""
    is_yes = says_yes(labels, coded.get(name, name), effect.levels[::-1])
    if effect.levels:
        level, reference = (value(name, own) for own in effect.levels)
        words = words if is_yes else f"{words}: {level}"
    settings = [f"{column(n)} = {value(n, setting_text(x))}" for n, x in effect.settings.items()]
    words += f", at {listing(settings, len(settings))}" if settings else ""
    outcome = effect.outcome and labels.level(fit.schema.response, effect.outcome)
    return EffectLine(
        ", ".join(filter(None, (outcome, words))),
        (outcome, frozenset([words])),
        column(name),
        reference,
        bool(effect.levels) and not is_yes,
    )


def effect_notes(models: Sequence[Shown]) -> Iterator[str]:
    columns = [model.effects for model in models if model.effects]
    for are_ratios, meaning in dict.fromkeys((own.are_ratios, own.meaning) for own in columns):
        if are_ratios:
            lead = f"Marginal ratios are {meaning or 'ratios of means'}: for one unit more"
        else:
            lead = f"Marginal effects are {meaning or 'changes in the mean'}: for each unit"
        yield f"{lead} of a number, or for a category against its reference."
    if columns:
        yield "They are averaged over the observations, with errors by the delta method."
    yield from dict.fromkeys(filter(None, (own.fit.facts.effects_remark for own in columns)))
