"""Any fitted model, a tree included."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from statreg._arrays import Bools, Floats
from statreg._design import ModelFrame, Profile, Request, Schema, Training, Unseen, evaluate_rows
from statreg._document.blocks import Block
from statreg._errors import Note
from statreg._stored import kept

Outcome = Literal["measurement", "count", "event", "class", "rate"]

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
    effects_remark: str = ""  # printed under effects and means: "These are for a typical group."
    absorbed: tuple[str, ...] = ()  # factors without coefficients; a table says "Yes" for each
    term_test: str = ""  # "Wald test", unless classical errors give an F or a likelihood-ratio test


class Observed(NamedTuple):
    """The response: a number, a share of events, or the position of a class. NaN is missing."""

    values: Floats
    sizes: Floats | None = None  # the trials behind a share, or the exposure behind a count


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
        """Return what `observed` is expected to be in each row; of a rate, for each unit."""

    @abstractmethod
    def observed(self, frame: ModelFrame) -> Observed: ...

    @abstractmethod
    def refit(self, request: Request) -> Self:
        """Fit the same kind of model, with the same options, to another formula or other rows."""

    @abstractmethod
    def sections(self) -> Iterator[Block]:
        """Give the parts of a report that only this kind of model has."""

    def frame(self, data: Any, unseen: Unseen = "error", *, response: bool = False) -> ModelFrame:
        """Evaluate new rows. Effects that have no coefficients go into the frame's offset."""
        return evaluate_rows(self.schema, data, unseen=unseen, response=response)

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


def fitted_of(model: object) -> Fitted | None:
    """Return the record behind a public model, and None for anything else."""
    fit = getattr(model, "_fit", None)
    return fit if isinstance(fit, Fitted) else None
