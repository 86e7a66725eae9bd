"""The models of one response, and what several chapters need to know of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statreg._contract import Account, Fitted, Parametric
from statreg._design import INTERCEPT, Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Block
from statreg._formula import Name, logarithm
from statreg._inference.evaluation.result import Evaluation
from statreg._inference.response_scale import response_transformation
from statreg._inference.words import kind_words, ratio_name
from statreg._reporting.findings.evidence import MOST_LEVELS, Findings
from statreg._reporting.tables.columns import Column, Shown, columns_of
from statreg._reporting.tables.footer import same_rows

MOST_ROWS = 40  # of a table of coefficients
_MOST_MODELS = 3  # side by side


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # the user's, or else made from its kind
    public: Any
    fit: Fitted
    labels: Labels
    with_checks: bool

    @property
    def noun(self) -> str:
        """Its name within a sentence."""
        return f"the {kind_words(self.fit)}" if self.name == self.fit.facts.title else self.name

    @cached_property
    def account(self) -> Account:
        return self.fit.account(self.labels, checks=self.with_checks)

    @property
    def misses_curve(self) -> bool:
        return any(note.code == "curvature" for note in self.account.doubts)


@dataclass(frozen=True, eq=False)
class Study:
    models: tuple[Model, ...]
    key: str  # makes the labels of its tables and figures unique in a report
    description: tuple[Block, ...] = ()  # the user's own, in place of the usual ones
    evaluation: Evaluation | None = None

    @staticmethod
    def models_of(
        named: Sequence[tuple[str, Any]], labels: Mapping[str, str] | None, with_checks: bool
    ) -> tuple[Model, ...]:
        titles = [name or model._fit.facts.title for name, model in named]
        uses = Counter(titles)
        for at, (name, _) in enumerate(named):
            if uses[titles[at]] > 1:
                titles[at] = f"{name} ({at + 1})" if name else f"Model {at + 1}"
        return tuple(
            Model(title, model, model._fit, Labels.of(model._fit.schema, labels), with_checks)
            for title, (_, model) in zip(titles, named, strict=True)
        )

    @property
    def first(self) -> Model:
        return self.models[0]

    @cached_property
    def response(self) -> Quantity:
        fit = self.first.fit
        is_rate = fit.facts.outcome == "rate"
        return Quantity.of_response(self.first.labels, fit.schema.response, is_rate)

    @cached_property
    def topic(self) -> Quantity:
        """The response without a logarithm around it."""
        log = logarithm(self.first.fit.schema.response.node)
        is_plain = log is not None and isinstance(log.of, Name)
        return Quantity.of(self.first.labels, log.of) if log and is_plain else self.response

    @cached_property
    def shares_rows(self) -> bool:
        return all(same_rows(self.first.fit, model.fit) for model in self.models)

    @cached_property
    def tables(self) -> list[list[Column]]:
        """The columns of the models' table; of several, where one would be too wide."""
        shown = [
            Shown(
                model.name * (len(self.regressions) > 1),
                fit,
                model.labels,
                _has_ratios(fit),
                _hidden(fit),
            )
            for model, fit in self.regressions
        ]
        width = 1 if any(own.fit.outcomes for own in shown) else _MOST_MODELS
        starts = range(0, len(shown), width)
        return [columns_of(shown[at : at + width], crude=False) for at in starts]

    @property
    def regressions(self) -> list[tuple[Model, Parametric]]:
        return [(own, own.fit) for own in self.models if isinstance(own.fit, Parametric)]

    @cached_property
    def findings(self) -> list[tuple[Model, Findings]]:
        """Of models that share their rows, the last speaks for all, as the fullest usually is."""
        speakers = self.regressions
        if all(same_rows(speakers[0][1], fit) for _, fit in speakers):
            speakers = speakers[-1:]
        columns = [column for table in self.tables for column in table]
        tests = {column.model.fit: column.tests for column in columns}
        return [
            (own, Findings(fit, own.labels, tests[fit], own.misses_curve)) for own, fit in speakers
        ]

    def label(self, kind: str, name: str) -> str:
        return f"{kind}:{name}{self.key}"


def _has_ratios(fit: Parametric) -> bool:
    """With logarithms on both sides, a coefficient is an elasticity, and is read as it stands."""
    has_logs = any(logarithm(variable.node) for variable in fit.term_variables)
    undone = response_transformation(fit)  # which gives no ratio for log(y + 1)
    is_logged = ratio_name(fit) and undone and undone.ratio_heading
    return bool(fit.facts.ratio or (is_logged and not has_logs))


def _hidden(fit: Parametric) -> frozenset[str]:
    """Fold factors of many levels, and keep the clearest terms where the rest are too many."""
    shown, room = [], MOST_ROWS
    statistics = np.nan_to_num(np.abs(fit.estimates.coefficients().statistics))
    strength = dict.fromkeys((own.term for own in fit.layout.terms), 0.0)
    for parameter, size in zip(fit.parameters, statistics, strict=True):
        strength[parameter.term] = max(size, strength.get(parameter.term, 0))
    for own in sorted(fit.layout.terms, key=lambda own: (len(own.term), -strength[own.term])):
        variables = [fit.schema.predictors[label] for label in own.term]
        is_basis = any(len(variable.columns) > 1 for variable in variables)
        size = 1 if is_basis else len(own.columns)
        if (
            size <= min(room, 2 * MOST_LEVELS)
            and max(len(v.levels) for v in variables) <= MOST_LEVELS
        ):
            shown.append(own.term)
            room -= size
    return frozenset(
        p.name
        for p in fit.parameters
        if p.term not in shown and (p.term or p.name.endswith(INTERCEPT))
    )
