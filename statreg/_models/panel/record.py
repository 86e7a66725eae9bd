"""The records of models with absorbed effects or instruments."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from statreg._arrays import Bools
from statreg._contract import Account, Comparison, Facts, Parametric, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Labels, ModelFrame, Training, Unseen, design_of
from statreg._document.anova import AnovaTable, Column, wald_columns
from statreg._document.blocks import Block
from statreg._document.rounding import significant
from statreg._errors import Note, StatregError, counted, listing
from statreg._formula import joined
from statreg._inference.shared_rows import is_within
from statreg._lstsq import Design, Solution
from statreg._models.glm.irls import iterate
from statreg._models.glm.record import GlmFit
from statreg._models.linear.record import LinearFit
from statreg._models.panel.absorbed import Absorbed, AbsorbedTraining, levels_in, prose_of
from statreg._models.panel.numerics.solution import PanelDesign, PanelSolution, regressors
from statreg._models.panel.rows import layouts, panel_observations
from statreg._models.regression.anova import term_frame, wald_gains
from statreg._models.regression.observations import Observations
from statreg._models.regression.record import Regression
from statreg._parts import Parts
from statreg._stored import kept, stored

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis


def residual_df(training: Training, solution: Solution) -> int:
    """The intercept is one of the absorbed effects."""
    effects = training.absorbed.rank - 1 if isinstance(training, AbsorbedTraining) else 0
    return max(0, training.counts.weighted - solution.rank - effects)


@dataclass(frozen=True, eq=False)
class Panel(Regression):
    """What absorbed effects change in any regression. `rank` leaves them out."""

    is_repaired: bool = field(default=False, kw_only=True)  # a two-way covariance, to be positive

    if TYPE_CHECKING:

        @property
        def solution(self) -> PanelSolution: ...

    @property
    def absorbed(self) -> Absorbed | None:
        return self.training.absorbed if isinstance(self.training, AbsorbedTraining) else None

    @cached_property
    def parts(self) -> Parts[Observations]:
        _, wide = layouts(self.training, self.options.contrasts)
        threads = self.options.threads
        return panel_observations(self.training, self.layout, wide, self.family, threads)

    @property
    def df_residual(self) -> int:
        return residual_df(self.training, self.solution)

    @property
    def parameter_count(self) -> int:
        return self.nobs - self.df_residual + self.family.has_dispersion

    @property
    def facts(self) -> Facts:
        facts = super().facts  # type: ignore[safe-super]
        if not self.absorbed:
            return facts
        sizes = zip(prose_of(self.schema), self.absorbed.sizes, strict=True)
        effects = listing(f"{name} ({counted(size, 'level')})" for name, size in sizes)
        return replace(
            facts,
            title=f"Fixed-effects {facts.title.lower().replace('poisson', 'Poisson')}",
            method=f"{facts.method}, absorbing fixed effects of {effects}",
            effects_remark=self._effects_remark(),
            absorbed=tuple(factor.label for factor in self.absorbed.factors),
        )

    def _effects_remark(self) -> str:
        remark = "Predictions use each row's own fixed effects."
        if self.link.name == "identity":
            return remark
        return (
            f"{remark} Their intervals leave out the noise in how those differ, and so are "
            "slightly too narrow."
        )

    def findings(self) -> Iterator[Note]:
        from statreg._models.panel.notes import panel_notes

        return panel_notes(self, super().findings())  # type: ignore[safe-super]

    def sections(self, labels: Labels) -> Iterator[Block]:
        from statreg._models.panel.report import sections

        return sections(self, labels)

    def account(self, labels: Labels, *, checks: bool) -> Account:
        from statreg._models.panel.report import account

        return account(self, labels, checks)

    def frame(self, data: Any, unseen: Unseen = "error", *, response: bool = False) -> ModelFrame:
        frame = super().frame(data, unseen, response=response)
        return self.absorbed.added_to(self.schema, frame, unseen) if self.absorbed else frame

    def estimable(self, frame: ModelFrame) -> Bools:
        """An aliased column must follow from the others and the effects, as it did in the fit."""
        is_made_up = not frame.table.names  # such rows have the average effect
        if not self.absorbed or self.rank == len(self.names) or is_made_up:
            return super().estimable(frame)
        return ~self.solution.strays(self._design(self.absorbed, frame)) | np.isnan(
            self.linear(frame)
        )

    def gradient_design(self, frame: ModelFrame) -> Design:
        """The effects move with the coefficients, which leaves each column's part within them."""
        if not self.absorbed:
            return super().gradient_design(frame)
        return regressors(self._design(self.absorbed, frame), self.solution.column_effects)

    def _design(self, absorbed: Absorbed, frame: ModelFrame) -> PanelDesign:
        design = design_of(self.layout, frame, 1)
        groups = absorbed.groups(absorbed.codes(levels_in(self.schema, frame)))
        return PanelDesign.of(design, groups, design)

    def fixed_effects(self) -> pd.DataFrame:
        if not self.absorbed:
            return super().fixed_effects()
        return self.absorbed.table(self.solution.coef[0])

    def call(self) -> str:
        from statreg._models.panel.summary import call_text

        return call_text(self)

    def to_r(self) -> str:
        from statreg._models.panel.r_script import to_r

        return to_r(self)

    def to_statsmodels(self) -> NoReturn:
        raise StatregError(
            "statsmodels has no results for absorbed effects or instruments. crosscheck() compares "
            "the figures with its own, and to_r() gives code for fixest."
        )

    def second_opinion(self) -> Opinion:
        from statreg._models.panel.crosscheck import second_opinion

        return second_opinion(self)

    def solve_again(self, parts: Parts[Observations], rows: int) -> NoReturn:
        raise StatregError(
            "With absorbed effects or instruments, cross-validate by statreg.evaluate(model)."
        )

    def require_plain(self, what: str) -> None:
        self.require_all_coefficients(what)

    def require_all_coefficients(self, what: str) -> None:
        if not self.absorbed:
            return
        formula = self.schema.formula
        dummies = (
            f"interaction({', '.join(own)}, drop = TRUE)" if own[1:] else f"factor({own[0]})"
            for own in formula.absorbed
        )
        terms, _, *instrumented = formula.sections_with(formula.terms)
        text = joined(formula.response, " + ".join([*dummies, terms]), "", *instrumented)
        raise StatregError(
            f"{what} needs a coefficient for each absorbed effect. If the levels are few enough, "
            f"fit {text}"
        )

    def _require_nested(self, models: Sequence[Regression]) -> None:
        for smaller, larger in pairwise(models):
            if not is_within(smaller, larger):
                raise StatregError(
                    f"The models are not nested: {larger.schema.formula.text} must have every "
                    f"term of {smaller.schema.formula.text}, spelt alike, and the same offset. "
                    "State other hypotheses with test()."
                )


@stored
@dataclass(frozen=True, eq=False)
class PanelFit(Panel, LinearFit):
    @property
    def r_squared(self) -> float:
        solution = self.solution
        return self._share(
            solution.response_spread if self.layout.intercept else solution.response_norm
        )

    @property
    def within_r_squared(self) -> float:
        return self._share(self.solution.within_spread)

    @property
    def adj_r_squared(self) -> float:
        ratio = (self.nobs - self.layout.intercept) / (self.df_residual or math.nan)
        return 1 - (1 - self.r_squared) * ratio

    def _share(self, length: float) -> float:
        """Where the effects leave only rounding, there is nothing to explain."""
        if length <= 1e-12 * self.solution.response_norm:
            return math.nan
        return 1 - (self.solution.residual_norm / length) ** 2

    def statistics(self) -> dict[str, float]:
        within = {"within_r_squared": self.within_r_squared} if self.absorbed else {}
        shares = {"r_squared": self.r_squared, "adj_r_squared": self.adj_r_squared}
        return self.statistics_with(sigma=self.scale, **shares, **within)

    def printout(self) -> Iterable[Block]:
        from statreg._models.panel.summary import linear_blocks

        return linear_blocks(self)

    def test_nested(self, models: Sequence[LinearFit]) -> Tests:
        self._require_nested(models)
        return super().test_nested(models)

    def fit_sentences(self) -> Iterator[str]:
        name = self.schema.response.prose + ", less the offset," * bool(self.schema.offsets)
        if not math.isnan(self.within_r_squared):
            yield (
                f"Of the variation in {name} that the fixed effects leave, the predictors account "
                f"for {self.within_r_squared:.1%} (within R² = {self.within_r_squared:.3f}). "
                f"With the fixed effects, R² is {self.r_squared:.3f}."
            )
        yield self._error_sentence()

    def _error_sentence(self) -> str:
        df = counted(self.df_residual, "degree")
        return f"The residual standard error is {significant(self.scale)} on {df} of freedom."


@stored
class InstrumentTests(NamedTuple):
    first_stages: dict[str, Test]  # by endogenous column, under the model's errors
    conditional: dict[str, Test]  # likewise, net of the other endogenous columns
    wu_hausman: Test
    sargan: Test
    idle: tuple[str, ...]  # instruments that add nothing

    @property
    def weakest(self) -> tuple[str, Test]:
        return min(self.conditional.items(), key=lambda own: np.nan_to_num(own[1].statistic))


@stored
@dataclass(frozen=True, eq=False)
class InstrumentedFit(PanelFit):
    """Its residuals are not least squares', so every test of coefficients is Wald's."""

    tests: InstrumentTests | None = None  # None only while they are worked out

    anova_title = "Wald tests of terms"

    @property
    def facts(self) -> Facts:
        facts, formula = super().facts, self.schema.formula
        endogenous, instruments = (
            listing(":".join(term) for term in own)
            for own in (formula.endogenous, formula.instruments)
        )
        method = facts.method.replace("ordinary ", "").replace(
            "least squares",
            f"two-stage least squares, with {endogenous} instrumented by {instruments}",
        )
        title = "Instrumental-variable regression"
        return replace(
            facts,
            title=title,
            kind="two-stage least squares",
            method=method,
            term_test="Wald test",
            abbreviation="2SLS",
            has_exact_intervals=False,
        )

    @kept
    def log_likelihood(self) -> float:
        return math.nan

    def statistics(self) -> dict[str, float]:
        assert self.tests is not None
        return super().statistics() | {"first_stage_f": self.tests.weakest[1].statistic}

    def require_plain(self, what: str) -> NoReturn:
        raise StatregError(
            f"{what} is not defined for two-stage least squares. diagnose() tests the instruments."
        )

    def first_stages(self) -> dict[str, LinearFit]:
        from statreg._models.panel.first_stage import first_stages

        return first_stages(self)

    def diagnosis(self) -> Diagnosis:
        from statreg._models.panel.diagnosis import diagnose

        return diagnose(self)

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        if type == 1:
            raise StatregError(
                "Two-stage least squares has no sums of squares to add up. Use anova(type=2)."
            )
        frame = term_frame(self, wald_gains(self, comparisons), self.estimates.df, "sum_sq")
        frame = frame.drop(columns="sum_sq")
        df, statistics, p_values = frame.to_numpy(dtype=float).T
        heading = f"Wald tests (Type {'I' * type})\n\nResponse: {self.schema.response.label}"
        columns = {"Df": df, **wald_columns(self.estimates.df, statistics, p_values)}
        return Tests(frame, AnovaTable(heading, list(frame.index), columns))

    def test_nested(self, models: Sequence[LinearFit]) -> NoReturn:
        raise StatregError(
            "Leaving a control out of two-stage least squares changes the instruments too, so the "
            "models are not nested. Use the larger one's test() or anova(type=2)."
        )

    def restriction_columns(self, test: Test) -> dict[str, Column]:
        return Parametric.restriction_columns(self, test)

    def misfit(self, without: frozenset[int], like: LinearFit) -> NoReturn:
        self.least_squares()

    def least_squares(self) -> NoReturn:
        raise StatregError(
            "Two-stage least squares has no AIC to compare submodels by. Use anova(type=2)."
        )

    def fit_sentences(self) -> Iterator[str]:
        yield self._error_sentence()


@stored
@dataclass(frozen=True, eq=False)
class PanelGlmFit(Panel, GlmFit):
    @kept
    def null_deviance(self) -> float:
        """That of the absorbed effects and the offset alone."""
        slopes = range(1, len(self.names))
        return iterate(
            self.parts, self.family, self.nobs, self.options.tol, without=slopes
        ).deviance

    def printout(self) -> Iterable[Block]:
        from statreg._models.panel.summary import glm_blocks

        return glm_blocks(self)

    def test_nested(self, models: Sequence[GlmFit]) -> Tests:
        self._require_nested(models)
        return super().test_nested(models)

    def fit_sentences(self) -> Iterator[str]:
        for sentence in super().fit_sentences():
            yield sentence.replace("without predictors", "with the fixed effects alone")
