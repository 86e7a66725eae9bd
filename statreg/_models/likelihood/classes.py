"""What the models of ordered and of unordered classes share: their rows, and their record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import add, and_, attrgetter
from typing import TypeVar

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Classes, Observed
from statreg._design import (
    Factor,
    Layout,
    ModelFrame,
    Numbers,
    Training,
    Variable,
    as_text,
    design_of,
)
from statreg._design.operators import vector
from statreg._design.values import parse_numbers
from statreg._errors import DataError, FormulaError, Note, counted, listing
from statreg._models.likelihood.errors import robust_covariance
from statreg._models.likelihood.notes import convergence_notes
from statreg._models.likelihood.record import Likelihood, LikelihoodFit
from statreg._models.regression.notes import design_notes
from statreg._models.regression.observations import Observations
from statreg._parts import Parts
from statreg._stored import kept, primed

ERRORS = ("HC0", "HC1", "HAC")
_MOST_CLASSES = 100

Fit = TypeVar("Fit", bound="ClassFit")


def read_classes(training: Training, least: int) -> tuple[Classes, Floats]:
    """Return the classes that have weight, in order, and the weight of each."""
    response = training.schema.response
    if len(response.columns) > 1:
        raise FormulaError(
            f"The response {response.label} has several columns. Give each class its own row, "
            "with the counts as weights."
        )
    totals: Counter[str] = training.frames.reduce(partial(_class_weights, response.label), add)
    _check_count(response.label, len(totals))
    classes = _in_order(response, list(totals))
    labels = classes.labels
    if len(labels) < least:
        remedy = 'Use glm(family="binomial").' if len(labels) == 2 else "Check subset and weights."
        raise DataError(
            f"The response {response.label} takes only {listing(map(repr, labels))} in the rows "
            f"used, and this model needs {least} classes or more. {remedy}"
        )
    return classes, np.array([totals[label] for label in labels], dtype=float)


def _in_order(response: Variable, found: list[str]) -> Classes:
    if response.kind == "factor":
        labels = tuple(level for level in response.levels if level in found)
        return Classes(labels, labels, response.ordered)
    if np.isnan(numbers := parse_numbers(found)).any():  # true and false, or dates
        labels = tuple(sorted(found))
        return Classes(labels, tuple({"FALSE": False, "TRUE": True}.get(x, x) for x in labels))
    values = tuple(x if x % 1 else int(x) for x in np.sort(numbers).tolist())
    return Classes(tuple(found[at] for at in np.argsort(numbers)), values)


def _class_weights(label: str, frame: ModelFrame) -> Counter[str]:
    assert frame.response is not None
    value = vector(frame.response)
    if isinstance(value, Numbers):
        _check_count(label, len(np.unique(value.values[: 10 * _MOST_CLASSES])))
    text = as_text(value)
    totals = np.bincount(text.codes, frame.weights, len(text.levels))
    return +Counter(dict(zip(text.levels, totals.tolist(), strict=True)))


def _check_count(label: str, count: int) -> None:
    if count > _MOST_CLASSES:
        raise DataError(
            f"The response {label} takes more than {_MOST_CLASSES} values, which is the limit for "
            f"classes. For a measurement use fit(), or group it, as in cut({label}, 4)."
        )


def class_codes(classes: Classes, frame: ModelFrame) -> Ints:
    """Give -1 where the class is missing or unknown."""
    assert frame.response is not None
    return as_text(vector(frame.response)).codes_in(classes.labels)


def class_parts(
    training: Training, layout: Layout, classes: Classes, threads: int
) -> Parts[Observations]:
    frames = training.frames
    return frames.map(partial(_observe, layout, classes, frames.threads(threads)))


def _observe(layout: Layout, classes: Classes, threads: int, frame: ModelFrame) -> Observations:
    codes = np.maximum(class_codes(classes, frame), 0)  # an unknown class has no weight
    design = design_of(layout, frame, threads)
    return Observations(frame, design, codes.astype(float), frame.weights, None)


def finished(fit: Fit, likelihood: Likelihood) -> Fit:
    """Give a classical fit the errors of its options."""
    if not fit.options.errors.is_classical:
        primed(fit, likelihood=likelihood)
        estimates = robust_covariance(fit, counts=fit.weights_are_counts, corrected=True)
        fit = replace(fit, estimates=estimates)
    return primed(fit, likelihood=likelihood)


@dataclass(frozen=True, eq=False)
class ClassFit(LikelihoodFit):
    classes: Classes
    totals: Floats  # the weight of each class

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.classes.labels

    @property
    def response_classes(self) -> Classes:
        return self.classes

    @property
    def sample_size(self) -> float:
        return self.basis.weight

    @property
    def df_residual(self) -> int:
        return round(self.sample_size) - self.rank

    @kept
    def weights_are_counts(self) -> bool:
        return self.request.weights is None or self.training.frames.reduce(
            attrgetter("has_whole_weights"), and_
        )

    @property
    def cases(self) -> int:
        return round(self.sample_size) if self.weights_are_counts else self.nobs

    def predict(self, frame: ModelFrame) -> Floats:
        """Return the position of the likeliest class."""
        chances = self.probabilities(frame)
        return np.where(np.isnan(chances[:, 0]), np.nan, chances.argmax(axis=1))

    def observed(self, frame: ModelFrame) -> Observed:
        codes = class_codes(self.classes, frame)
        return Observed(np.where(codes < 0, np.nan, codes))

    def findings(self) -> Iterator[Note]:
        yield from design_notes(self)
        if self.request.weights is not None:
            yield from self._weight_notes()
        yield from convergence_notes(self, self._separation)

    def fit_sentences(self) -> Iterator[str]:
        share = 1 - self.deviance / self.null_deviance
        yield (
            f"The predictors remove {100 * share:.1f}% of the deviance (McFadden's pseudo-R²), "
            f"from {self.null_deviance:,.1f} to {self.deviance:,.1f}."
        )

    def _weight_notes(self) -> Iterator[Note]:
        if self.weights_are_counts or self.estimates.errors.is_classical:
            yield Note(
                "weights_count_rows",
                f"As in R, the weights count rows, so {counted(self.nobs, 'row')} stand for "
                f"{self.sample_size:,.6g}. For sampling weights, scale them to a mean of 1 and "
                'give vcov="HC0".',
            )

    def _separation(self, terms: list[str]) -> str:
        label = self.schema.response.label
        for own in self.layout.terms:
            variable = self.schema.predictors[own.term[0]]
            if own.label in terms and len(own.term) == 1 and variable.levels:
                cells = partial(_cells, variable.label, len(self.outcomes))
                table = self.parts.reduce(cells, add)
                if cause := self.empty_cell(table[used := table.any(axis=1)]):
                    level = np.array(variable.levels)[used][cause[0]]
                    return (
                        f"Where {variable.label} is {str(level)!r}, {label} {cause[1]} (separation)"
                    )
        verb = "tells" if len(terms) == 1 else "together tell"
        return f"{listing(terms, 5)} {verb} some classes of {label} apart perfectly (separation)"

    def empty_cell(self, table: Floats) -> tuple[int, str] | None:
        """Find a level whose weights by class allow no estimate, and say what its rows lack."""
        return None


def _cells(label: str, count: int, part: Observations) -> Floats:
    factor = part.frame.predictors[label]
    assert isinstance(factor, Factor)
    cells = factor.codes * count + part.response.astype(np.intp)
    totals = np.bincount(cells, part.weights_or_ones, len(factor.levels) * count)
    return totals.astype(float).reshape(-1, count)
