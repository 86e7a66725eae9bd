"""A fitted model that has coefficients."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats
from statreg._contract.estimates import Estimates, Test
from statreg._contract.fitted import Fitted
from statreg._contract.links import Link
from statreg._contract.options import Errors, Options
from statreg._design import (
    INTERCEPT,
    Labels,
    Layout,
    ModelFrame,
    Request,
    Variable,
    design_of,
    incomplete,
)
from statreg._design.cell_weights import CellWeights, cell_weights_of
from statreg._design.matrix import column_sums
from statreg._document.anova import AnovaTable, Column
from statreg._formula import Node, Term
from statreg._lstsq import Design, join_blocks
from statreg._stored import kept, stored, without_rows

AnovaType = Literal[1, 2, 3]


@dataclass(frozen=True)
class Parameter:
    name: str
    term: Term = ()  # the labels of its variables
    levels: tuple[str, ...] = ()  # for each: its level, the column of its basis, or ""
    outcome: str = ""  # the class that it belongs to, where each class has its own

    @property
    def parts(self) -> tuple[str, ...]:
        """The pieces of an interaction's name."""
        return tuple(map("".join, zip(self.term, self.levels, strict=True))) or (self.name,)


def parameters_of(layout: Layout) -> tuple[Parameter, ...]:
    parameters = [Parameter(INTERCEPT)] if layout.intercept else []
    for own in layout.terms:
        cells = (cell[::-1] for cell in itertools.product(*own.suffixes[::-1]))
        parameters += [Parameter(layout.names[at], own.term, next(cells)) for at in own.columns]
    return tuple(parameters)


class Spread(NamedTuple):
    """How much a coefficient differs between groups: one random effect."""

    grouping: tuple[Node, ...]  # the variables whose combinations are the groups
    groups: int
    effect: tuple[tuple[Variable, str], ...]  # each with its level; none for the intercept
    std_dev: float

    def words(self, labels: Labels) -> tuple[str, str]:
        """Name the groups, and the coefficient."""
        parts = (
            labels.variable(variable) + (f" ({labels.level(variable, level)})" if level else "")
            for variable, level in self.effect
        )
        return " × ".join(map(labels.expression, self.grouping)), " × ".join(parts) or "intercept"


class Comparison(NamedTuple):
    """Two submodels, by the design columns that each lacks."""

    larger: frozenset[int]
    smaller: frozenset[int]


class Tests(NamedTuple):
    frame: pd.DataFrame  # with df, statistic and p_value
    table: AnovaTable
    converged: bool = True
    remarks: tuple[str, ...] = ()


class LeastSquares(NamedTuple):
    """The design and the response in a few orthonormal coordinates, which stand for the rows."""

    columns: Floats  # rank by design columns
    response: Floats
    residual_norm: float  # of what lies outside those coordinates
    least: Floats  # how much of each column must be left, after others, for it not to be aliased


@stored
@dataclass(frozen=True)
class Step:
    """One model on the path of a search."""

    change: str  # "- wt", or "" for the first
    df_residual: int
    deviance: float
    aic: float


@dataclass(frozen=True, eq=False)
class Parametric(Fitted):
    layout: Layout
    options: Options
    estimates: Estimates
    path: tuple[Step, ...] = field(default=(), kw_only=True)  # of the search that chose the terms

    @property
    @abstractmethod
    def link(self) -> Link: ...

    @property
    @abstractmethod
    def log_likelihood(self) -> float:
        """NaN where the model has none."""

    @abstractmethod
    def statistics(self) -> dict[str, float]:
        """Give the figures of the whole fit, under the names of `glance`."""

    @abstractmethod
    def refit(self, request: Request, options: Options | None = None) -> Self: ...

    def refit_to_predict(self, request: Request) -> Self:
        plain = replace(self, options=replace(self.options, errors=Errors()))
        return plain.refit(replace(request, clusters=()))

    @abstractmethod
    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        """Make one comparison for each term."""

    @abstractmethod
    def test_nested(self, models: Sequence[Self]) -> Tests:
        """Test each model against the one before. They share their rows, and the last is this."""

    @abstractmethod
    def misfit(self, without: frozenset[int], like: Self) -> tuple[int, float]:
        """Return a submodel's rank and, but for a constant, minus twice its log-likelihood.

        A dispersion that the comparison holds fixed is taken from `like`.
        """

    @property
    def spreads(self) -> tuple[Spread, ...]:
        return ()

    def by_maximum_likelihood(self) -> Self:
        """Return the fit whose likelihood compares with that of other terms, as REML's does not."""
        return self

    def restriction_columns(self, test: Test) -> dict[str, Column]:
        """Describe, in a printed table, a restricted model and then this one."""
        df = self.df_residual
        return {"Res.Df": [df + test.df, df], "Df": [np.nan, test.df]}

    def deviance_at(self, misfit: float) -> float | None:
        """Give the deviance that goes with a `misfit` like this model's, if the kind has one."""
        return None

    def least_squares(self) -> LeastSquares | None:
        """Give what settles every submodel without a refit, if this is least squares."""
        return None

    def response_sd(self) -> float | None:
        """Give the unit of standardized coefficients, where the response is standardized too."""
        return None

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """One for each design column, unless a kind says otherwise."""
        return parameters_of(self.layout)

    @kept
    def cell_weights(self) -> CellWeights:
        weigh = without_rows(self).row_weights
        return cell_weights_of(self.schema, self.profile, self.training.frames, weigh)

    @kept
    def column_means(self) -> Floats:
        """Of the design, over the rows used, without weights."""
        sums: Floats = self.training.frames.reduce(partial(column_sums, self.layout), add)
        return sums / self.training.counts.kept

    def column_coefficients(self) -> Floats:
        """Give the linear predictor's coefficient for each design column; 0 for none."""
        return np.nan_to_num(self.estimates.values[: len(self.layout.names)])

    @property
    def term_variables(self) -> list[Variable]:
        used = {label for own in self.layout.terms for label in own.term}
        return [own for label, own in self.schema.predictors.items() if label in used]

    @property
    def names(self) -> tuple[str, ...]:
        """Those of the parameters."""
        return self.layout.names

    @property
    def shown(self) -> slice:
        """The parameters that tables list. Beside absorbed effects, the intercept is their mean."""
        return slice(int(bool(self.schema.formula.absorbed)), None)

    @property
    def usable_names(self) -> tuple[str, ...]:
        """The names that an expression may use; "" for an intercept that is not shown."""
        return tuple("" if at < (self.shown.start or 0) else n for at, n in enumerate(self.names))

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.estimates.values)))

    @cached_property
    def order_dependent(self) -> Bools:
        """Tell the parameters that only the order of the terms or levels identifies.

        Each holds the effect of an aliased one too, so no document stars or interprets it.
        """
        return self.estimates.order_dependent()

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def parameter_count(self) -> int:
        """As AIC counts them."""
        return self.rank

    def criterion(self, penalty: float) -> float:
        """Return AIC for a penalty of 2."""
        return penalty * self.parameter_count - 2 * self.log_likelihood

    @property
    def sample_size(self) -> float:
        """As BIC counts it."""
        return self.nobs

    @property
    def bic(self) -> float:
        return self.criterion(math.log(self.sample_size))

    def linear(self, frame: ModelFrame) -> Floats:
        """Return the linear predictor, with the offset."""
        eta = self.estimates.apply(design_of(self.layout, frame, self.options.threads))
        if frame.offset is not None:
            eta += frame.offset
        eta[incomplete(frame)] = np.nan
        return eta

    def predict(self, frame: ModelFrame) -> Floats:
        with np.errstate(all="ignore"):
            return self.link.inverse(self.linear(frame))

    def equations(self, rows: Floats) -> Floats:
        """Turn n design rows into the combinations of P parameters in J linear predictors.

        The result is J x n x P, and linear in the rows but for a constant, such as a cutpoint's 1.
        """
        return rows[None]

    def gradient_design(self, frame: ModelFrame) -> Design:
        """Give the linear predictor's derivatives in the coefficients of the design's columns."""
        return design_of(self.layout, frame, 1)

    def respond(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        eta = self.linear(frame)
        with np.errstate(all="ignore"):
            return self.link.inverse(eta)[None], self.link.slope(eta)[None, None]

    def estimable(self, frame: ModelFrame) -> Bools:
        if not np.isnan(self.estimates.values).any():
            return super().estimable(frame)
        design = design_of(self.layout, frame, self.options.threads)

        def marks(rows: slice) -> Floats:
            return self.estimates.estimable(self.equations(design.block(rows).T)[0]).astype(float)

        return (join_blocks(design.rows, design.width, design.threads, marks) > 0) | incomplete(
            frame
        )
