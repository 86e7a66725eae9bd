"""A model's variables, regrouped into the things that a reader can vary one at a time.

In `hp + I(hp^2)` neither variable can change while the other stays, so the predictor is the column
hp. Each predictor offers changes to describe, and conditions at which to describe its partners'.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from statreg._contract import Parametric
from statreg._design import Distribution, Factor, Value, Variable, as_text
from statreg._document.rounding import decimals_for, fixed, trimmed
from statreg._errors import listing
from statreg._formula import Call, logarithm, name_in_prose, unwrapped
from statreg._inference.grid import Settings

_LOG_STEPS = {2.0: (2.0, "twice as high"), 10.0: (10.0, "ten times as high")}
_TIME_STEPS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "year": 31_557_600}
_BINARY = ("0", "1")
_BASES = ("poly", "polym", "ns", "bs")
_CODINGS = {
    "sum": "sum contrasts, so its coefficients are distances from the mean of all levels",
    "helmert": "Helmert contrasts, so its coefficients set each level against those before it",
    "poly": "polynomial contrasts, so its coefficients are trends across the levels",
}


class Change(NamedTuple):
    words: str  # "where wt is one unit higher"
    before: Settings
    after: Settings


class Condition(NamedTuple):
    words: str  # "am is 1"
    case: Settings


@dataclass(frozen=True)
class Predictor:
    """This base class has no sentences, which suits a spline of row positions."""

    fit: Parametric
    name: str
    variables: tuple[Variable, ...]  # those that change with it

    @property
    def labels(self) -> list[str]:
        return [variable.label for variable in self.variables]

    @property
    def distribution(self) -> Distribution:
        """That of its first variable."""
        return self.fit.profile[self.variables[0].name]

    def setting(self, number: float) -> Settings:
        """Set its first variable to a number, or to the level at that position."""
        variable = self.variables[0]
        if variable.levels:
            return {variable.name: Factor(np.array([number], dtype=np.intp), variable.levels)}
        return {variable.name: replace(self.distribution.at(0.5), values=np.array([float(number)]))}

    def remark(self) -> str:
        """Say what a reader needs to know before the sentences, if anything."""
        return f"No one slope describes {self.name}; compare predictions to see its shape."

    def changes(self) -> list[Change]:
        return []

    def conditions(self) -> list[Condition]:
        return []


class _Levels(Predictor):
    """A factor. Levels are compared with the reference level, whatever the contrasts."""

    def remark(self) -> str:
        label = self.labels[0]
        scheme = self.fit.layout.contrasts[label].scheme
        if _has_all_dummies(self.fit, label):
            coding = "one coefficient for each level, as the model has no intercept"
        elif (label,) in self.fit.schema.formula.terms and reference_of(self.fit, label) is None:
            coding = _CODINGS[scheme] if isinstance(scheme, str) else "contrasts of its own"
        else:
            return ""
        return f"In the table, {self.name} has {coding}. These differences follow from them."

    def changes(self) -> list[Change]:
        label, levels = self.labels[0], self.variables[0].levels
        reference = reference_of(self.fit, label)
        base, role = reference or 0, "" if reference is None else ", the reference level"
        return [
            Change(
                f"where {self.name} is {level} than where it is {levels[base]}{role}",
                self.setting(base),
                self.setting(position),
            )
            for position, level in enumerate(levels)
            if position != base
        ]

    def conditions(self) -> list[Condition]:
        levels = enumerate(self.variables[0].levels)
        return [Condition(f"{self.name} is {level}", self.setting(i)) for i, level in levels]


def reference_of(fit: Parametric, label: str) -> int | None:
    """Return the position of the level that a factor's coefficients compare with, if one does."""
    contrast = fit.layout.contrasts[label]
    alone = (label,) in fit.schema.formula.terms
    if not (alone and isinstance(contrast.scheme, str)) or _has_all_dummies(fit, label):
        return None
    last = len(fit.schema.predictors[label].levels) - 1
    return {"treatment": contrast.base, "SAS": last}.get(contrast.scheme)


def _has_all_dummies(fit: Parametric, label: str) -> bool:
    count = len(fit.schema.predictors[label].levels)
    return any(term.term == (label,) and len(term.columns) == count for term in fit.layout.terms)


class _Slope(Predictor):
    """One column of numbers, perhaps logged or scaled."""

    def remark(self) -> str:
        return ""

    def changes(self) -> list[Change]:
        step, words = self._step()
        return [Change(f"where {words}", self.setting(0), self.setting(step))]

    def _step(self) -> tuple[float, str]:
        """Go by one unit, unless that lies far beyond the data or is too small to show."""
        node, kind = unwrapped(self.variables[0].node), self.variables[0].kind
        span = float(np.ptp(self.distribution.at(0, 1).values))
        if log := logarithm(node):
            factor, amount = _LOG_STEPS.get(log.base, (1.01, "1% higher"))
            return math.log(factor, log.base), f"{name_in_prose(log.of)} is {amount}"
        if isinstance(node, Call) and node.function == "scale" and len(node.arguments) == 1:
            return 1, f"{name_in_prose(node.arguments[0].value)} is one standard deviation higher"
        if kind in ("date", "datetime", "duration"):
            unit = 1 if kind == "datetime" else _TIME_STEPS["day"]
            fitting = [name for name, step in _TIME_STEPS.items() if 3 * step <= span * unit]
            name = "day" if kind == "date" and span < 3 else ["second", *fitting][-1]
            later = "longer" if kind == "duration" else "later"
            return _TIME_STEPS[name] / unit, f"{self.name} is one {name} {later}"
        if self.distribution.labels == _BINARY:
            return 1, f"{self.name} is 1 than where it is 0"
        if not 0 < span < math.inf or 1 <= span < 10_000:
            return 1, f"{self.name} is one unit higher"
        step = 10.0 ** (math.floor(math.log10(span)) - (span > 1))
        return step, f"{self.name} is {step:,.15g} higher"

    def conditions(self) -> list[Condition]:
        variable = self.variables[0]
        if self.distribution.labels == _BINARY:
            return [Condition(f"{self.name} is {x}", self.setting(x)) for x in (0, 1)]
        if len(variable.sources) == 1 and self.fit.profile.has_sources(variable):
            return _Curve(self.fit, variable.sources[0], self.variables).conditions()
        points = _points(self.distribution, 0.25, 0.75)
        return [Condition(f"{self.name} is {words}", {variable.name: x}) for words, x in points]


class _Curve(Predictor):
    """A column that the model takes through a polynomial, a spline or several variables."""

    def remark(self) -> str:
        through = listing(self.labels)
        return f"The model takes {self.name} through {through}, so no one slope describes it."

    def changes(self) -> list[Change]:
        name, points = self.name, _points(self.fit.profile[self.name], 0.25, 0.5, 0.75)
        return [
            Change(f"where {name} is {high} than where it is {low}", {name: before}, {name: after})
            for (low, before), (high, after) in itertools.pairwise(points)
        ]

    def conditions(self) -> list[Condition]:
        points = _points(self.fit.profile[self.name], 0.25, 0.75)
        return [Condition(f"{self.name} is {words}", {self.name: x}) for words, x in points]


def _points(distribution: Distribution, *shares: float) -> list[tuple[str, Value]]:
    """Give each level; or the different quantiles, or the two ends where most values are equal."""
    if distribution.is_categorical:
        labels = enumerate(distribution.labels)
        return [(label, distribution.points.take(slice(at, at + 1))) for at, label in labels]
    like = distribution.at(*shares)
    if len(values := np.unique(like.values)) == 1:
        values = np.unique(distribution.at(0, 1).values)
    if like.kind == "number":
        # Rounded along with their words, so that a reader can repeat the prediction.
        size = np.diff(values).min(initial=np.abs(values).max(initial=0))
        words = [trimmed(fixed(x, max(decimals_for(size, 2), decimals_for(x)), 6)) for x in values]
        values = np.array(words, dtype=float)
    else:
        unit = " days" if like.kind == "duration" else ""
        words = [label + unit for label in as_text(replace(like, values=values)).levels]
    return [(text, replace(like, values=x[None])) for text, x in zip(words, values, strict=False)]


def predictors_of(fit: Parametric) -> Iterator[Predictor]:
    """Yield each variable that stands alone, and otherwise each column behind it."""
    variables = fit.schema.predictors
    columns = {n: v.sources for n, v in variables.items()}
    uses = Counter(itertools.chain(*columns.values()))
    done: set[str] = set()
    for label, variable in variables.items():
        node = unwrapped(variable.node)
        is_basis = len(variable.columns) > 1 or (isinstance(node, Call) and node.function in _BASES)
        stands_alone = all(uses[column] == 1 for column in columns[label])
        if stands_alone and variable.levels:
            yield _Levels(fit, variable.prose, (variable,))
        elif stands_alone and not is_basis:
            yield _Slope(fit, name_in_prose(node), (variable,))
        elif not columns[label]:
            yield Predictor(fit, label, (variable,))
        else:
            for column in (column for column in columns[label] if column not in done):
                users = tuple(v for n, v in variables.items() if column in columns[n])
                can_vary = all(map(fit.profile.has_sources, users))
                yield (_Curve if can_vary else Predictor)(fit, column, users)
            done.update(columns[label])
