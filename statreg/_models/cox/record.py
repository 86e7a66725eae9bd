"""Cox's model, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Errors, Facts, Link, Observed, Options, RiskSets, Tests
from statreg._contract.links import EXACT_LOG
from statreg._design import (
    Labels,
    ModelFrame,
    Needs,
    Request,
    follow_up,
    learn,
    require_events,
    require_times,
)
from statreg._document.blocks import Picture
from statreg._errors import Note, StatregError, counted, listing
from statreg._inference.concordance import concordance
from statreg._models.cox.likelihood import Partial, Risks
from statreg._models.cox.rows import cox_layout, partial_likelihood, strata_labels, strata_of
from statreg._models.likelihood.basis import slopes_of
from statreg._models.likelihood.errors import check_errors, robust_covariance, score_variance
from statreg._models.likelihood.notes import convergence_notes
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.regression.diagnostics.diagnosis import Diagnosis
from statreg._models.regression.notes import design_notes
from statreg._models.survival.risk_sets import refuse_partitions
from statreg._stored import kept, primed, stored

_FEW_EVENTS = 5  # for each coefficient (Vittinghoff and McCulloch 2007)


def fit_cox(request: Request, options: Options, ties: str, usual_errors: bool) -> CoxFit:
    """With `usual_errors`, weights that are not whole bring robust ones, as in R."""
    check_errors(options.errors, ("HC0",))
    refuse_partitions(request)
    training = learn(request, Needs(times=True))
    schema, frame = training.schema, training.frames.whole("Cox's model")
    require_times(schema.response.node)
    require_events(schema, frame)
    if usual_errors and options.errors.kind != "cluster":
        options = replace(options, errors=Errors("classical" if frame.has_whole_weights else "HC0"))
    layout = cox_layout(schema, options.contrasts, training.counts.kept)
    likelihood = partial_likelihood(training, layout, options, ties == "efron")
    maximum, nobs = likelihood.maximum(request.progress), training.counts.weighted
    common = training, nobs, layout, options, likelihood.covariance(maximum), likelihood.basis
    fit = CoxFit(*common, maximum, ties, usual_errors, len(likelihood.sets.events))
    if not options.errors.is_classical:
        primed(fit, likelihood=likelihood)
        fit = replace(fit, estimates=robust_covariance(fit, counts=False, corrected=False))
    return primed(fit, likelihood=likelihood)


@stored
class Baseline(NamedTuple):
    """The cumulative hazard of a row whose linear predictor is 0, as steps within each stratum."""

    times: Floats
    log_hazards: Floats
    starts: Ints  # of each stratum's steps
    ends: Floats  # the last time at which each stratum has rows


@stored
@dataclass(frozen=True, eq=False)
class CoxFit(LikelihoodFit):
    """The intercept is not estimated. It makes the linear predictor 0 in the reference row."""

    ties: str
    usual_errors: bool
    events: int

    @property
    def facts(self) -> Facts:
        strata = self.strata_columns
        own = f", and a baseline hazard for each stratum of {listing(strata)}" if strata else ""
        return Facts(
            "Cox proportional hazards regression",
            f"Cox, {self.ties}",
            f"partial likelihood, with {self.ties.title()}'s method for tied times{own}",
            "time",
            "hazard ratio",
        )

    @property
    def link(self) -> Link:
        return EXACT_LOG

    @property
    def shown(self) -> slice:
        return slopes_of(self.layout)

    @property
    def sample_size(self) -> float:
        return self.events

    @property
    def strata_columns(self) -> list[str]:
        labels = strata_labels(self.schema)
        return [name for label in labels for name in self.schema.predictors[label].sources]

    @property
    def partial(self) -> Partial:
        assert isinstance(self.likelihood, Partial)
        return self.likelihood

    def rebuilt(self) -> Partial:
        efron = self.ties == "efron"
        return partial_likelihood(self.training, self.layout, self.options, efron, self.basis)

    def refit(self, request: Request, options: Options | None = None) -> CoxFit:
        options = options or self.options
        is_usual = self.usual_errors and options.errors == self.options.errors
        return fit_cox(request, options, self.ties, is_usual)

    def estimable(self, frame: ModelFrame) -> np.ndarray:
        """What is constant within strata is part of their baselines."""
        return np.ones(len(frame), bool) if self.strata_columns else super().estimable(frame)

    def observed(self, frame: ModelFrame) -> Observed:
        return Observed(*follow_up(frame)[1:])

    def risk_sets(self, frame: ModelFrame) -> RiskSets:
        strata = strata_of(self.schema, frame).codes if self.strata_columns else None
        return RiskSets(follow_up(frame).start, strata)

    def groups(self, frame: ModelFrame) -> Ints | None:
        return frame.clusters[0].codes if frame.clusters else None

    @kept
    def null_deviance(self) -> float:
        """Without coefficients there is nothing to climb, and so no need of derivatives."""
        return -2 * self.partial.risks(self.partial.start()).value

    @kept
    def concordance(self) -> tuple[float, float]:
        """Harrell's, and its standard error."""
        frame = self.training.frames.whole("The concordance")
        entries, times, events = follow_up(frame)
        strata = strata_of(self.schema, frame).codes if self.strata_columns else None
        found = concordance(
            times, events, self.linear(frame), weights=frame.weights, strata=strata, entries=entries
        )
        if frame.clusters:
            by_cluster = np.bincount(frame.clusters[0].codes, found.influence)
            found = found._replace(influence=by_cluster.astype(float))
        return found.value, found.std_error

    @kept
    def score_tests(self) -> tuple[float, float]:
        """The classical and the robust chi-squared statistic for no effect at all."""
        start = self.partial.start()
        null = self.partial.at(start)
        classical = float(((null.score @ null.root) ** 2).sum())
        if self.estimates.errors.is_classical or not self.rank:
            return classical, math.nan
        _, variance = score_variance(self, start, counts=False, corrected=False)
        robust = replace(self.estimates, middle=variance)
        return classical, robust.wald_along(null.score @ self.maximum.root, np.eye(self.rank))

    @kept
    def baseline_hazard(self) -> Baseline:
        frame, sets = self.training.frames.whole("A survival curve"), self.partial.sets
        risks, rows = Risks(self.partial, self.linear(frame)), frame.counted
        ends = np.full(len(sets.starts) - 1, -np.inf)
        np.maximum.at(ends, strata_of(self.schema, frame).codes[rows], follow_up(frame).stop[rows])
        with np.errstate(all="ignore"):
            logs = np.log(sets.running(risks.hazards[0])) - risks.level
        return Baseline(sets.times, logs, sets.starts, ends)

    def survival(self, frame: ModelFrame, times: Floats) -> Floats:
        """Return rows by times. Beyond the last time of a stratum, it is unknown."""
        steps, log_hazards, starts, ends = self.baseline_hazard
        used, places = np.unique(strata_of(self.schema, frame).codes, return_inverse=True)
        logs = np.full((len(used), len(times)), np.nan)
        for at, code in enumerate(used):
            if code >= 0:
                own = slice(starts[code], starts[code + 1])
                found = log_hazards[own][steps[own].searchsorted(times, "right") - 1]
                logs[at] = np.where(times <= ends[code], found, np.nan)
        with np.errstate(all="ignore"):
            return np.asarray(np.exp(-np.exp(logs[places] + self.linear(frame)[:, None])))

    def statistics(self) -> dict[str, float]:
        return super().statistics() | {"events": self.events, "concordance": self.concordance[0]}

    def test_nested(self, models: Sequence[CoxFit]) -> Tests:
        if len({frozenset(model.strata_columns) for model in models}) > 1:
            raise StatregError(
                "The models have different strata, so their likelihoods cannot be compared. Give "
                "them the same."
            )
        return super().test_nested(models)

    def findings(self) -> Iterator[Note]:
        constant = "is constant within each stratum" if self.strata_columns else ""
        yield from design_notes(self, void=constant)
        yield from convergence_notes(self, _monotone)
        if self.usual_errors and self.estimates.errors.kind == "HC0":
            yield Note(
                "robust_for_weights",
                "As in R, weights that are not whole numbers bring robust standard errors. "
                'vcov="classical" takes them as counts of rows.',
            )
        if self.events < _FEW_EVENTS * self.rank and self.request.weights is None:
            yield Note(
                "few_events",
                f"With {counted(self.events, 'event')} for {counted(self.rank, 'coefficient')}, "
                "the hazard ratios tend to be too extreme. Leave out terms, or merge levels.",
            )

    def fit_sentences(self) -> Iterator[str]:
        yield f"{self.events:,} of the {counted(self.nobs, 'row')} end in the event."
        if self.rank and not math.isnan(share := self.concordance[0]):
            within = " in one stratum" if self.strata_columns else ""
            yield (
                f"The concordance is {share:.2f}: of two rows{within}, the model gives the higher "
                f"hazard to the one with the earlier event {share:.0%} of the time, where chance "
                "would give 50%."
            )

    def diagnose(self, labels: Labels | None = None) -> Diagnosis:
        from statreg._models.cox.proportional import diagnose

        return diagnose(self, labels)

    def check_pictures(self, labels: Labels) -> Iterator[Picture]:
        from statreg._models.cox.proportional import picture

        yield picture(self, labels)


def _monotone(terms: list[str]) -> str:
    verb = "orders" if len(terms) == 1 else "together order"
    return f"{listing(terms, 5)} {verb} the events perfectly, as when a level has no events"
