"""The columns of a journal's table: a model, one class of it, or its variables fitted alone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from statreg._contract import Parametric
from statreg._design import Labels
from statreg._document.apa import ABBREVIATIONS
from statreg._formula import Term
from statreg._inference.effects_for_reader import Effect, Listed, Worded
from statreg._inference.words import capitalized, ratio_name
from statreg._reporting.tables.joint_tests import JointTest, fitted_alone, joint_tests
from statreg._reporting.tables.lines import Figures, Group, groups_of


class Shown(NamedTuple):
    """A model, and how a table shows it."""

    name: str  # "" for the only one
    fit: Parametric
    labels: Labels
    as_ratios: bool
    hidden: Collection[str] = ()  # the names of coefficients
    effects: Listed | None = None  # to show in place of the coefficients

    def relabelled(self, given: Mapping[str, str], own: Mapping[str, str]) -> "Shown":
        """Take a report's labels, where the table was not given its own."""
        return self._replace(labels=self.labels.overruled(given).overruled(own))

    def shown_effects(self) -> list[tuple[int, Worded]]:
        """Give the effects that `hidden` leaves, each with its place."""
        if not (listed := self.effects):
            return []
        places = (at for at, effect in enumerate(listed.effects) if not self._hides(effect))
        return [(at, listed.worded(listed.effects[at], self.labels)) for at in places]

    def _hides(self, effect: Effect) -> bool:
        """An effect is left out with the coefficients that its variable has by itself."""
        variables = self.fit.schema.predictors.values()
        terms = {(v.label,) for v in variables if effect.variable in (v.name, *v.sources)}
        own = [p for p in self.fit.parameters if p.term in terms]
        of_level = [p for p in own if p.levels == effect.levels[:1]]
        return bool(own) and all(p.name in self.hidden for p in of_level or own)


@dataclass(frozen=True)
class Column:
    model: Shown
    name: str
    groups: Sequence[Group]
    tests: Mapping[Term, JointTest]
    outcome: str = ""  # the words for its class, where each has a column
    has_estimates: bool = True  # or else it holds the tests that cover all classes
    alone: tuple[Parametric, ...] = ()  # the fits behind a crude column

    @property
    def span(self) -> str:
        return ": ".join(filter(None, (self.name, self.outcome)))

    @property
    def heading(self) -> str:
        if not self.model.as_ratios:
            return "Coefficient"
        name = ratio_name(self.model.fit)
        return ABBREVIATIONS.get(name) or capitalized(name) or "Exponentiated coefficient"

    def shown(self, figures: Figures) -> dict[str, float]:
        ratios = ("estimate", "conf_low", "conf_high") if self.model.as_ratios else ()
        with np.errstate(over="ignore"):
            return {**figures, **{name: float(np.exp(figures[name])) for name in ratios}}


def columns_of(models: Sequence[Shown], crude: bool) -> list[Column]:
    """Models of one kind, response and rows share their crude column."""
    families: list[list[Shown]] = []
    for model in models:
        if crude and families and _are_alike(families[-1][0], model):
            families[-1].append(model)
        else:
            families.append([model])
    columns: list[Column] = []
    for family in families:
        first = family[0]
        own = [
            column
            for model in family
            for column in _columns(model, model.name or "Adjusted" * crude, [model.fit])
        ]
        if crude:
            name = "Crude" if len(families) == 1 else f"{first.name}, crude"
            alone = tuple(_alone(own))
            columns += [replace(column, alone=alone) for column in _columns(first, name, alone)]
        columns += own
    return columns


def _are_alike(one: Shown, other: Shown) -> bool:
    """One name can stand for other values in each model, so the values are compared."""

    def traits(model: Shown) -> tuple[object, ...]:
        fit, formula = model.fit, model.fit.schema.formula
        clusters = [own.codes.tobytes() for own in fit.training.frames.sample.clusters]
        setting = fit.estimates.errors, clusters, formula.random
        return model.as_ratios, fit.facts, formula.response, *setting

    first, second = one.fit.training.checksums, other.fit.training.checksums
    return traits(one) == traits(other) and all(
        first[n] == second[n] for n in first.keys() & second
    )


def _alone(columns: Sequence[Column]) -> Iterator[Parametric]:
    done: set[Term] = {()}
    for column in columns:
        terms = [g.term for g in column.groups if not g.is_folded and g.term not in done]
        done.update(terms)
        yield from fitted_alone(column.model.fit, terms)


def _columns(model: Shown, name: str, fits: Sequence[Parametric]) -> Iterator[Column]:
    classes = list(dict.fromkeys(parameter.outcome for parameter in model.fit.parameters)) or [""]
    groups: dict[str, list[Group]] = {outcome: [] for outcome in classes}
    tests: dict[Term, JointTest] = {}
    for fit in fits:
        for outcome in classes:
            own = list(groups_of(fit, model.labels, model.hidden, outcome))
            groups[outcome] += [
                g for g in own if g.term or (fit is model.fit and not model.as_ratios)
            ]
        several = [g.term for g in own if g.term and g.width * len(classes) > 1 and not g.is_folded]
        tests |= joint_tests(fit, several)
    if classes == [""]:
        yield Column(model, name, groups[""], tests)
        return
    response, labels = model.fit.schema.response, model.labels
    base = next(outcome for outcome in model.fit.outcomes if outcome not in classes)
    for outcome in classes:
        words = f"{labels.level(response, outcome)} versus {labels.level(response, base)}"
        yield Column(model, name, groups[outcome], {}, words)
    bare = [replace(group, lines=()) for group in groups[classes[0]] if not group.is_folded]
    yield Column(model, name, bare, tests, "Overall", has_estimates=False)
