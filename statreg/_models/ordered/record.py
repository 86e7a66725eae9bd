"""A model of ordered classes, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Facts, Link, Options, Parameter, Test
from statreg._contract.links import LINKS
from statreg._contract.parametric import parameters_of
from statreg._design import Factor, Labels, ModelFrame, Request, Training, lay_out, learn, sort_text
from statreg._design.r_code import r_strings
from statreg._design.values import parse_numbers
from statreg._errors import Caution, DataError, Note
from statreg._models.likelihood import assumption
from statreg._models.likelihood.basis import Basis, slopes_of, with_intercept
from statreg._models.likelihood.classes import ERRORS, ClassFit, class_parts, finished, read_classes
from statreg._models.likelihood.errors import check_errors
from statreg._models.likelihood.newton import maximize
from statreg._models.ordered.likelihood import DISTRIBUTIONS, FAR, Cumulative, Tails, between
from statreg._models.regression.diagnostics.diagnosis import Diagnosis
from statreg._stored import stored

_NAMES = {"logit": "logistic", "probit": "probit", "cloglog": "complementary log-log"}


def fit_ordered(request: Request, options: Options, link: str) -> OrderedFit:
    """Refits call this too, so it raises no warnings."""
    check_errors(options.errors, ERRORS)
    training = learn(request)
    classes, totals = read_classes(training, 3)
    _refuse_text(training)
    layout = lay_out(with_intercept(training.schema), options.contrasts, training.counts.kept)
    parts, nobs = class_parts(training, layout, classes, options.threads), training.counts.weighted
    basis = Basis.of(parts, nobs, options.tol, constant=False, extras=len(totals) - 1)
    likelihood = Cumulative(parts, basis, link, totals)
    maximum = likelihood.maximum(request.progress)
    common = training, nobs, layout, options, likelihood.covariance(maximum), basis, maximum
    return finished(OrderedFit(*common, replace(classes, ordered=True), totals, link), likelihood)


def _refuse_text(training: Training) -> None:
    response = training.schema.response
    value = training.frames.sample.evaluate(response.node, training.schema.learned)
    if isinstance(value, Factor) and not value.declared:
        raise DataError(
            f"{response.label} is text, which has no order of its own. List its classes from the "
            f"lowest to the highest, as in ordered({response.label}, levels = "
            f"{r_strings(response.levels)}), or make it an ordered Categorical. For classes "
            "without an order, use multinom()."
        )


@stored
@dataclass(frozen=True, eq=False)
class OrderedFit(ClassFit):
    """The parameters are an intercept of zero, the slopes, and the cutpoints."""

    link_name: str

    @property
    def facts(self) -> Facts:
        name = _NAMES[self.link_name]
        return Facts(
            f"Ordinal {name} regression",
            f"ordered classes, {self.link_name}",
            f"maximum likelihood, with a cumulative {name} model",
            "class",
            "odds ratio" if self.link_name == "logit" else "",
        )

    @property
    def link(self) -> Link:
        return LINKS[self.link_name]

    @property
    def names(self) -> tuple[str, ...]:
        cuts = map("{}|{}".format, self.outcomes, self.outcomes[1:])
        return (*self.layout.names, *cuts)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*parameters_of(self.layout), *map(Parameter, self.names[self.cuts]))

    @property
    def shown(self) -> slice:
        return slopes_of(self.layout)

    @property
    def cuts(self) -> slice:
        return slice(len(self.layout.names), None)

    def rebuilt(self) -> Cumulative:
        parts = class_parts(self.training, self.layout, self.classes, self.options.threads)
        return Cumulative(parts, self.basis, self.link_name, self.totals)

    def refit(self, request: Request, options: Options | None = None) -> OrderedFit:
        return fit_ordered(request, options or self.options, self.link_name)

    def equations(self, rows: Floats) -> Floats:
        """Each cutpoint, less the linear predictor."""
        cuts = self.basis.extras
        own = np.broadcast_to(np.eye(cuts)[:, None], (cuts, len(rows), cuts))
        return np.concatenate([np.broadcast_to(-rows, (cuts, *rows.shape)), own], axis=2)

    def probabilities(self, frame: ModelFrame) -> Floats:
        return self._chances(frame)[0].T

    def respond(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        chances, densities = self._chances(frame)
        count = len(chances)
        signs = np.eye(count, count - 1) - np.eye(count, count - 1, -1)
        return chances, signs[:, :, None] * densities

    def _chances(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        """Return those of the classes, and the densities at the cutpoints."""
        cuts = np.array([-FAR, *self.estimates.values[self.cuts], FAR])
        tails = DISTRIBUTIONS[self.link_name](cuts[:, None] - self.linear(frame))
        low, high = Tails(*(x[:-1] for x in tails)), Tails(*(x[1:] for x in tails))
        return between(low, high), tails.density[1:-1]

    def findings(self) -> Iterator[Note]:
        response, labels = self.schema.response, self.outcomes
        order = f"The classes of {response.label} are taken in the order {' < '.join(labels)}"
        is_text = np.isnan(parse_numbers(labels)).all() and response.kind == "factor"
        if is_text and labels == sort_text(labels) and not response.ordered:
            yield Caution(
                "alphabetical_order",
                f"{order}, which is the alphabet's. Give their true order, as in "
                f"ordered({response.label}, levels = c(...)).",
            )
        else:
            yield Note("outcome", f"{order}. A positive coefficient favours the higher classes.")
        yield from super().findings()

    def empty_cell(self, table: Floats) -> tuple[int, str] | None:
        for end in (0, -1):
            for level in np.flatnonzero(table[:, end] == table.sum(axis=1)):
                return int(level), f"is always {self.outcomes[end]!r}"
        return None

    def diagnose(self, labels: Labels | None = None) -> Diagnosis:
        method = "Likelihood-ratio tests against slopes that differ at each cutpoint."
        return assumption.diagnosis(
            self, "proportional_odds", self._test_loose, method, _advice, labels
        )

    def _test_loose(self, directions: Floats) -> Test:
        assert isinstance(self.likelihood, Cumulative)
        df = directions.shape[1] * (self.basis.extras - 1)
        wider = replace(self.likelihood, loose=directions)
        found = maximize(wider.at, np.append(self.maximum.at, np.zeros(df)))
        return Test.of(2 * (found.value - self.log_likelihood), df, math.inf)


def _advice(terms: list[str]) -> str:
    return (
        f"{assumption.effect_of(terms)} differs between the cutpoints, so one coefficient is only "
        "an average. Compare with multinom(), which gives each class its own."
    )
