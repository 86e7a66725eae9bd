"""What the records of linear and generalized mixed models share."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Account, Facts, Link, Observed, Parametric, Test, Tests
from statreg._contract.links import IDENTITY
from statreg._contract.parametric import Spread
from statreg._design import Labels, ModelFrame, Unseen
from statreg._document.blocks import Block
from statreg._errors import Note
from statreg._models.mixed.groups import lies_within
from statreg._models.mixed.numerics.estimation import Estimation
from statreg._models.mixed.random_part import FittedTerm, NewGroups, RandomPart
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import response_of
from statreg._models.regression.record import Regression, ResidualStyle
from statreg._parts import Parts
from statreg._sketch import Sketch
from statreg._stored import kept, stored

_LEAST_TO_FIT = 2  # groups, which the other folds must keep


@stored
class VarianceShares(NamedTuple):
    """The variance of an average row, on the link's scale and over sigma squared, by its source."""

    fixed: float
    by_term: Floats
    residual: float


@dataclass(frozen=True, eq=False)
class MixedFit(Parametric):
    estimates: Covariance
    family: Family
    terms: tuple[FittedTerm, ...]
    sigma: float  # 1 in a generalized model
    deviance: float  # minus twice the log-likelihood, or REML's criterion
    converged: bool
    is_identified: bool  # no change of the variances leaves the likelihood as it is
    reml: bool
    new_groups: NewGroups | Literal["ignored"] = field(
        default="population", kw_only=True, compare=False
    )

    in_r: ClassVar[str]

    @cached_property
    @abstractmethod
    def pooled(self) -> Regression:
        """The same model without its random terms, on the same rows."""

    @abstractmethod
    def estimation(self, without: Collection[int] = ()) -> tuple[Estimation, float]:
        """Fit by maximum likelihood, leaving out some columns. Return the deviance too."""

    @abstractmethod
    def residual_variance(self, inverse_weight: float, response: float) -> float:
        """Give it as `VarianceShares` has it, from the means of 1/weight and of the response."""

    @property
    @abstractmethod
    def own_facts(self) -> Facts: ...

    @property
    @abstractmethod
    def residual_style(self) -> ResidualStyle: ...

    @property
    def link(self) -> Link:
        return self.family.link

    @property
    def log_likelihood(self) -> float:
        return -self.deviance / 2

    @property
    def parameter_count(self) -> int:
        variances = sum(term.parameter_count for term in self.terms)
        return self.rank + variances + self.family.has_dispersion

    @property
    def df_residual(self) -> int:
        return self.nobs - self.parameter_count

    @property
    def random_part(self) -> RandomPart:
        groupings = {own.term.grouping: own.groups for own in self.terms}
        return RandomPart(tuple(groupings.values()), tuple(own.term for own in self.terms))

    @property
    def facts(self) -> Facts:
        typical = (
            "These figures are for a typical group, whose random effects are zero. On the "
            "response's scale, averages over all groups differ from them."
        )
        return replace(
            self.own_facts,
            effects_remark="Predictions are averaged over the groups in the data, each with its "
            "estimated random effects. Their errors are those of the fixed effects.",
            means_remark="" if self.link is IDENTITY else typical,
        )

    @property
    def spreads(self) -> tuple[Spread, ...]:
        return tuple(spread for term in self.terms for spread in term.spreads())

    @kept
    def shares(self) -> VarianceShares:
        """As Nakagawa and Schielzeth (2013) define them, with Johnson's (2014) rule for slopes."""
        sums = self.fitted_parts().reduce(partial(_moments, self.sigma), add) / self.nobs
        mean, square, inverse_weight, response = sums[:4]
        fixed = max(0.0, square - mean**2) * self.nobs / (self.nobs - 1)
        return VarianceShares(fixed, sums[4:], self.residual_variance(inverse_weight, response))

    @kept
    def residual_quantiles(self) -> tuple[Floats, bool]:
        """The five of a summary, and whether the middle three are exact."""
        sketch = self.fitted_parts().reduce(_residual_sketch, add)
        return sketch.quantiles(np.linspace(0, 1, 5)) / self.sigma, sketch.is_exact

    def fitted_parts(self) -> Parts[MixedRows]:
        rows_of = partial(MixedRows, self.family, self.estimates.solution, terms=self.terms)
        return self.pooled.parts.map(rows_of)

    def with_effects(self, frame: ModelFrame) -> ModelFrame:
        """Add to training rows their groups' effects, as `frame` does to new ones."""
        offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
        return replace(frame, offset=sum((t.on_training_rows(frame) for t in self.terms), offset))

    def as_trained(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        return super().as_trained(self.with_effects(frame))

    def groups(self, frame: ModelFrame) -> Ints:
        """Of nested groupings take the outermost, and of crossed ones that with the most groups."""
        groupings = self.random_part.groupings
        enough = [own for own in groupings if len(own) > _LEAST_TO_FIT] or groupings[:1]
        chosen, *others = (own.codes(frame, self.schema.learned) for own in enough)
        for codes in others:
            chosen = codes if lies_within(chosen, codes) else chosen
        return chosen

    def observed(self, frame: ModelFrame) -> Observed:
        return response_of(frame, self.schema.response.label)

    def frame(self, data: Any, unseen: Unseen = "error", *, response: bool = False) -> ModelFrame:
        frame = super().frame(data, unseen, response=response)
        if self.new_groups == "ignored":
            return frame
        offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
        for term in self.terms:
            offset = offset + term.on_new_rows(frame, unseen, self.new_groups)
        return replace(frame, offset=offset)

    def findings(self) -> Iterator[Note]:
        from statreg._models.mixed.notes import mixed_notes

        return mixed_notes(self)

    def statistics(self) -> dict[str, float]:
        fixed, by_term, residual = self.shares
        random, test = float(by_term.sum()), self.overall_test()
        return {
            "nobs": self.nobs,
            "df_residual": self.df_residual,
            "log_likelihood": self.log_likelihood,
            "aic": self.criterion(2),
            "bic": self.criterion(math.log(self.nobs)),
            **({"sigma": self.sigma} if self.family.has_dispersion else {}),
            "icc": random / (random + residual),
            "marginal_r_squared": fixed / (fixed + random + residual),
            "conditional_r_squared": (fixed + random) / (fixed + random + residual),
            "statistic": test.statistic,
            "p_value": test.p_value,
        }

    def overall_test(self) -> Test:
        """Test all fixed terms at once."""
        rows = np.eye(len(self.names))[self.estimates.solution.kept[self.layout.intercept :]]
        if not len(rows):
            return Test.of(math.nan, 0, self.estimates.df)
        return self.estimates.wald(rows, np.zeros(len(rows)))

    def misfit(self, without: frozenset[int], like: Self) -> tuple[int, float]:
        if not without and not self.reml:
            return self.rank, self.deviance
        estimation, deviance = self.estimation(without)
        return estimation.bases.fixed.rank, deviance

    def test_nested(self, models: Sequence[Parametric]) -> Tests:
        from statreg._models.mixed.nested import test_nested

        return test_nested(models)

    def sections(self, labels: Labels) -> Iterator[Block]:
        from statreg._models.mixed.report import sections

        return sections(self, labels)

    def account(self, labels: Labels, *, checks: bool) -> Account:
        from statreg._models.mixed.report import account

        return account(self, labels, checks)


@dataclass(frozen=True)
class MixedRows(FittedRows):
    """Fitted values and residuals that include the groups' effects."""

    terms: tuple[FittedTerm, ...]

    @cached_property
    def eta(self) -> Floats:
        eta = self.solution.predict(self.part.design) + self.part.offset
        return sum((term.on_training_rows(self.part.frame) for term in self.terms), eta)

    @cached_property
    def working_residuals(self) -> Floats:
        return self.response_residuals / self.family.link.slope(self.eta)


def _moments(sigma: float, fitted: MixedRows) -> Floats:
    part, solution, rows = fitted.part, fitted.solution, fitted.part.counted
    slopes = solution.shifted_coef.copy()
    slopes[: part.design.intercept] = 0
    fixed = part.design.times(slopes, solution.shift)[rows] / sigma
    spreads = (t.root.T @ t.columns(t.term.design(part.frame))[:, rows] for t in fitted.terms)
    own = (fixed, fixed**2, 1 / part.weights_or_ones[rows], part.response[rows])
    return np.array(
        [*(values.sum() for values in own), *(((s / sigma) ** 2).sum() for s in spreads)]
    )


def _residual_sketch(fitted: MixedRows) -> Sketch:
    return Sketch.of(fitted.pearson_residuals[fitted.part.counted])
