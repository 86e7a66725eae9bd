"""Any fitted model, a tree included."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import add
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._design import (
    Labels,
    ModelFrame,
    Profile,
    Request,
    Schema,
    Training,
    Unseen,
    Variable,
    evaluate_rows,
)
from statreg._document.blocks import Block
from statreg._errors import Note
from statreg._stored import kept, stored, without_rows

Outcome = Literal["measurement", "count", "event", "class", "rate", "time"]

_FLAWS = {  # by the code of the note that tells of it
    "separation": "the outcomes are separated",
    "not_converged": "the fit did not converge",
    "constant_response": "the response is constant",
    "perfect_fit": "the fit is essentially perfect",
    "no_residual_df": "no residual degrees of freedom are left",
    "more_columns_than_rows": "no residual degrees of freedom are left",
}


@dataclass(frozen=True)
class Facts:
    """What a table or a report says about the kind of model."""

    title: str  # "Logistic regression"
    kind: str  # "binomial, logit"; only models that agree in this can be nested
    method: str  # "ordinary least squares"; of a model without coefficients, whole sentences
    outcome: Outcome
    ratio: str = ""  # what exp(coefficient) is, such as "odds ratio"
    absorbed: tuple[str, ...] = ()  # factors without coefficients; a table says "Yes" for each
    term_test: str = ""  # "Wald test", unless classical errors give an F or a likelihood-ratio test
    effects_remark: str = ""  # printed under averages over the rows used
    means_remark: str = ""  # and under figures for made-up rows: "These are for a typical group."
    is_restricted: bool = False  # the likelihood is REML's, which depends on the fixed terms
    extends: str = ""  # a kind that is a special case of this one
    abbreviation: str = ""  # "OLS", which heads a column in place of the kind
    has_exact_intervals: bool = False  # they are not Wald's approximation


class Account(NamedTuple):
    """What only one kind of model can tell a reader. The words hold no code."""

    findings: tuple[str, ...] = ()  # sentences for a report's summary
    results: tuple[Block, ...] = ()
    checks: tuple[Block, ...] = ()  # of its assumptions
    doubts: tuple[Note, ...] = ()  # what the checks found


class Observed(NamedTuple):
    """The response: a number, a share of events, a class's position, or a time. NaN is missing."""

    values: Floats
    # The trials behind a share, the exposure behind a count, or 1 where a time ends in an event.
    sizes: Floats | None = None


class RiskSets(NamedTuple):
    """Which rows' times can be compared."""

    entries: Floats | None = None  # a row is at risk only after this time
    strata: Ints | None = None


@stored
@dataclass(frozen=True)
class Classes:
    """A response's levels, as R prints them and as the user's data holds them."""

    labels: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()
    ordered: bool = False

    def of(self, codes: Ints) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, list(self.values), self.ordered)


@dataclass(frozen=True, eq=False)
class Fitted(ABC):
    """The record of one fit. It holds no rows: `training.frames` fetches them, or says why not."""

    training: Training
    nobs: int  # rows with a weight above zero
    remarks: tuple[Note, ...] = field(default=(), kw_only=True)  # on how the model was chosen

    @property
    @abstractmethod
    def facts(self) -> Facts: ...

    @abstractmethod
    def findings(self) -> Iterator[Note]:
        """Say what is worth knowing about this fit."""

    @abstractmethod
    def predict(self, frame: ModelFrame) -> Floats:
        """Return what `observed` is expected to be in each row.

        Of a rate, that is for each unit. Of a time, it is a relative risk: higher ends sooner.
        """

    @abstractmethod
    def observed(self, frame: ModelFrame) -> Observed: ...

    @abstractmethod
    def refit(self, request: Request) -> Self:
        """Fit the same kind of model, with the same options, to another formula or other rows."""

    def refit_to_predict(self, request: Request) -> Self:
        """Refit without the work that changes no prediction, such as that for standard errors."""
        return self.refit(request)

    @abstractmethod
    def sections(self, labels: Labels) -> Iterator[Block]:
        """Give the parts of an analyst's report that only this kind of model has.

        R's tables keep R's names, and the labels are for pictures, rules and sentences.
        """

    def account(self, labels: Labels, *, checks: bool) -> Account:
        """Give those of a reader's report. Without `checks`, only their doubts are wanted."""
        return Account()

    def frame(self, data: Any, unseen: Unseen = "error", *, response: bool = False) -> ModelFrame:
        """Evaluate new rows. Effects that have no coefficients go into the frame's offset."""
        return evaluate_rows(self.schema, data, unseen=unseen, response=response)

    @property
    def term_variables(self) -> list[Variable]:
        """The predictors that can move a prediction, as strata cannot."""
        return list(self.schema.predictors.values())

    @property
    def cases(self) -> int:
        """What a reader is told as n: the rows, or their weights where those count rows."""
        return self.nobs

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The classes that each have a probability. Empty where one number is predicted."""
        return ()

    def respond(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        """Return K outcomes for each of n rows (K x n), with the frame's offset included.

        Their slopes in each of J linear predictors follow (K x J x n). A tree has none.
        """
        return self.predict(frame)[None], np.empty((1, 0, len(frame)))

    def row_weights(self, frame: ModelFrame) -> Floats:
        """Say how much each training row counts in an average: its weight, times its trials."""
        weights = np.ones(len(frame)) if frame.weights is None else frame.weights
        trials = self.observed(frame).sizes if self.facts.outcome == "event" else None
        return weights if trials is None else weights * trials

    def estimable(self, frame: ModelFrame) -> Bools:
        """Tell the rows whose prediction the training data determines."""
        return np.ones(len(frame), dtype=bool)

    def held_out(self, data: Any) -> ModelFrame:
        """Evaluate rows to be scored. One that the model cannot predict is no error."""
        return self.frame(data, "missing", response=True)

    def groups(self, frame: ModelFrame) -> Ints | None:
        """Number the groups of training rows that a fold must keep together."""
        return None

    def risk_sets(self, frame: ModelFrame) -> RiskSets:
        """For the outcome "time"."""
        return RiskSets()

    @property
    def response_classes(self) -> Classes:
        """For the outcomes "class" and "event". An event is the second of two classes."""
        return Classes(self.outcomes, self.outcomes)

    @property
    def loss(self) -> Floats | None:
        """What the user said that each error costs, by true and predicted class."""
        return None

    def probabilities(self, frame: ModelFrame) -> Floats:
        """Return a column for each of `response_classes`."""
        chances = self.respond(frame)[0].T
        return chances if self.outcomes else np.hstack([1 - chances, chances])

    def as_trained(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        """Return `predict` and `probabilities` of the training rows, as the fit saw them."""
        return self.predict(frame), self.probabilities(frame)

    @kept
    def baseline(self) -> Floats:
        """The training rows' mean response or, for classes and events, the share of each."""
        sums: Floats = self.training.frames.reduce(partial(_response_sums, without_rows(self)), add)
        return np.asarray(sums[1:] / sums[0])

    @kept
    def notes(self) -> tuple[Note, ...]:
        return (*self.training.notes, *self.findings(), *self.remarks)

    @property
    def flaws(self) -> dict[Note, str]:
        """The notes after which estimates and tests mean nothing, each with the reason in short."""
        return {note: _FLAWS[note.code] for note in self.notes if note.code in _FLAWS}

    @property
    def request(self) -> Request:
        return self.training.request

    @property
    def schema(self) -> Schema:
        return self.training.schema

    @property
    def profile(self) -> Profile:
        return self.training.profile


def _response_sums(fit: Fitted, frame: ModelFrame) -> Floats:
    """Return the total weight, and then the weighted sums."""
    y, weights, outcome = fit.observed(frame).values, fit.row_weights(frame), fit.facts.outcome
    if outcome == "class":
        count = len(fit.response_classes.labels)
        return np.append(weights.sum(), np.bincount(y.astype(int), weights, count))
    sums = [weights @ (1 - y), weights @ y] if outcome == "event" else [weights @ y]
    return np.array([weights.sum(), *sums])


def fitted_of(model: object) -> Fitted | None:
    """Return the record behind a public model, and None for anything else."""
    fit = getattr(model, "_fit", None)
    return fit if isinstance(fit, Fitted) else None
