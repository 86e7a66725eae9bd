"""A model of unordered classes, and how it is fitted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Facts, Link, Options, Parameter
from statreg._contract.links import LINKS
from statreg._contract.parametric import parameters_of
from statreg._design import ModelFrame, Request, design_of, incomplete, lay_out, learn
from statreg._errors import DataError, FormulaError, Note
from statreg._formula import quote_string
from statreg._models.likelihood.basis import Basis
from statreg._models.likelihood.classes import ERRORS, ClassFit, class_parts, finished, read_classes
from statreg._models.likelihood.errors import check_errors
from statreg._models.multinomial.likelihood import Multinomial, log_chances
from statreg._stored import stored

_MOST_PARAMETERS = 5_000


def fit_multinomial(request: Request, options: Options) -> MultinomialFit:
    """Refits call this too, so it raises no warnings."""
    check_errors(options.errors, ERRORS)
    training = learn(request)
    if training.schema.offsets:
        raise FormulaError(
            "An offset would need a value for each class. Enter the variable as a term instead."
        )
    classes, totals = read_classes(training, 2)
    layout = lay_out(training.schema, options.contrasts, training.counts.kept)
    if not 0 < (size := len(layout.names) * (len(totals) - 1)) <= _MOST_PARAMETERS:
        raise DataError(
            f"The model has {size:,} coefficients, and takes from 1 to {_MOST_PARAMETERS:,}. "
            "Change the terms, or merge classes."
        )
    parts, nobs = class_parts(training, layout, classes, options.threads), training.counts.weighted
    basis = Basis.of(parts, nobs, options.tol, constant=True, equations=len(totals) - 1)
    likelihood = Multinomial(parts, basis)
    maximum = likelihood.maximum(request.progress)
    common = training, nobs, layout, options, likelihood.covariance(maximum), basis, maximum
    return finished(MultinomialFit(*common, classes, totals), likelihood)


@stored
@dataclass(frozen=True, eq=False)
class MultinomialFit(ClassFit):
    """The parameters are the coefficients of each class but the first, a class at a time."""

    @property
    def facts(self) -> Facts:
        return Facts(
            "Multinomial logistic regression",
            "unordered classes, logit",
            "maximum likelihood, with a multinomial logistic model",
            "class",
            "relative risk ratio",
        )

    @property
    def link(self) -> Link:
        return LINKS["logit"]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{own}:{name}" for own in self.outcomes[1:] for name in self.layout.names)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            replace(column, name=f"{own}:{column.name}", outcome=own)
            for own in self.outcomes[1:]
            for column in parameters_of(self.layout)
        )

    @property
    def df_residual(self) -> int:
        """As in R, each row counts once for each class but the first."""
        return round(self.sample_size) * self.basis.equations - self.rank

    def rebuilt(self) -> Multinomial:
        parts = class_parts(self.training, self.layout, self.classes, self.options.threads)
        return Multinomial(parts, self.basis)

    def refit(self, request: Request, options: Options | None = None) -> MultinomialFit:
        return fit_multinomial(request, options or self.options)

    def equations(self, rows: Floats) -> Floats:
        count = self.basis.equations
        return np.array([np.kron(own, rows) for own in np.eye(count)])

    def probabilities(self, frame: ModelFrame) -> Floats:
        design = design_of(self.layout, frame, self.options.threads)
        coefficients = np.nan_to_num(self.estimates.values).reshape(self.basis.equations, -1)
        predictors = design.block_times(slice(None), coefficients, np.zeros(design.width))
        predictors[:, incomplete(frame)] = np.nan
        with np.errstate(all="ignore"):
            return np.exp(log_chances(predictors)).T

    def respond(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        chances = self.probabilities(frame).T
        return chances, chances[:, None] * (np.eye(len(chances))[:, 1:, None] - chances[1:])

    def findings(self) -> Iterator[Note]:
        label, (first, *others) = self.schema.response.label, self.outcomes
        yield Note(
            "outcome",
            f"Each class of {label} is compared with {first!r}. For another reference, write "
            f"relevel(factor({label}), ref = {quote_string(others[-1])}).",
        )
        yield from super().findings()

    def empty_cell(self, table: Floats) -> tuple[int, str] | None:
        for level, own in np.argwhere(table == 0):
            return int(level), f"is never {self.outcomes[own]!r}"
        return None
