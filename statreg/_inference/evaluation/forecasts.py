"""What happened in each row and what a model said, in one coding for all the models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._contract import Classes, Fitted, Observed
from statreg._design import ModelFrame
from statreg._errors import DataError, StatregError, listing
from statreg._inference.by_name import read_loss
from statreg._inference.classes import occurring_classes

Kind = Literal["number", "class", "time"]

_KINDS: dict[str, Kind] = {"event": "class", "class": "class", "time": "time"}


@dataclass(frozen=True)
class Forecast:
    """Each array has an entry for each row."""

    values: Floats  # as in Observed; of two classes, the share of the second
    sizes: Floats  # trials, or 1 where a time ends in an event
    predicted: Floats  # a number, a relative risk, or the position of a class; NaN for none
    probabilities: Floats  # with a column for each class, if there are any
    entries: Floats
    strata: Ints

    @property
    def observed(self) -> Observed:
        return Observed(self.values, self.sizes)

    def take(self, rows: Ints | Bools) -> Forecast:
        return Forecast(*(getattr(self, item.name)[rows] for item in fields(self)))

    @staticmethod
    def joined(parts: Sequence[Forecast]) -> Forecast:
        names = [item.name for item in fields(Forecast)]
        return Forecast(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))


@dataclass(frozen=True)
class Target:
    """The response that the models share."""

    kind: Kind
    names: tuple[str, ...]  # of the models
    classes: Classes
    spellings: tuple[tuple[str, ...], ...]  # each model's labels for those classes
    threshold: float | None
    loss: Floats | None = None  # by true and predicted class

    @staticmethod
    def of(fits: Sequence[Fitted], names: tuple[str, ...], threshold: float | None) -> Target:
        kinds = {_KINDS.get(fit.facts.outcome, "number") for fit in fits}
        if kinds == {"number"} or kinds == {"time"}:
            return Target(kinds.pop(), names, Classes(), ((),) * len(fits), threshold)
        own = [occurring_classes(fit) for fit in fits]
        shared = max(own, key=lambda classes: len(classes.labels))
        # Beside two classes, a model of the numbers 0 and 1 gives the second's probability.
        if "time" in kinds or any((len(c.labels) or 2) != len(shared.labels) for c in own):
            raise differing(fits)
        spellings = (shared if set(c.labels) == set(shared.labels) else c for c in own)
        return Target("class", names, shared, tuple(c.labels for c in spellings), threshold)

    def priced(self, given: Any) -> Target:
        """Give each error its cost. For two classes, the costs imply a threshold."""
        if not (labels := self.classes.labels):
            raise StatregError(
                "loss prices wrong classes, and the response has none. Leave it out."
            )
        loss, threshold = read_loss(given, labels, len(labels)), self.threshold
        if threshold is None and len(labels) == 2:
            threshold = float(loss[0, 1] / loss.sum())
        return replace(self, threshold=threshold, loss=loss)

    def forecast(self, model: int, fit: Fitted, frame: ModelFrame) -> Forecast:
        """`fit` is the model at this position, or a refit of it."""
        (values, sizes), ones = fit.observed(frame), np.ones(len(frame))
        predicted = np.where(fit.estimable(frame), fit.predict(frame), np.nan)
        if fit.facts.outcome == "rate":
            predicted, sizes = predicted * sizes, None
        entries, strata = fit.risk_sets(frame)
        plain = Forecast(
            values,
            ones if sizes is None else sizes,
            predicted,
            np.empty((len(frame), 0)),
            -np.inf * ones if entries is None else entries,
            np.zeros(len(frame), int) if strata is None else strata,
        )
        return self._as_classes(model, fit, frame, plain) if self.kind == "class" else plain

    def baseline(self, model: int, fit: Fitted, like: Forecast) -> Forecast:
        """Predict for every row what is typical of the fit's training rows."""
        ones = np.ones(len(like.values))
        if self.kind != "class":
            typical = 1.0 if self.kind == "time" else fit.baseline[0]
            return replace(like, predicted=typical * ones)
        chances = self._aligned(model, fit, np.outer(ones, fit.baseline))
        return replace(like, predicted=self._chosen(chances), probabilities=chances)

    def _as_classes(self, model: int, fit: Fitted, frame: ModelFrame, plain: Forecast) -> Forecast:
        labels, spelling = fit.response_classes.labels, self.spellings[model]
        own = fit.probabilities(frame) if labels else plain.predicted[:, None]
        chances = self._aligned(model, fit, own)
        values, predicted = plain.values, self._chosen(chances)
        # A class that the models never saw is one more among several, and cannot be one of two.
        unseen = np.nan if len(spelling) == 2 else len(spelling)
        places = np.array([spelling.index(c) if c in spelling else unseen for c in labels], float)
        if fit.facts.outcome == "class":
            values = _recoded(values, places, unseen)
            if self.threshold is None and self.loss is None:
                predicted = _recoded(plain.predicted, places, np.nan)
        elif ((values < 0) | (values > 1)).any():
            raise DataError(
                f"{fit.schema.response.label} must be from 0 to 1 to be scored as classes, and "
                f"it reaches from {np.nanmin(values):g} to {np.nanmax(values):g}. Code it as 0 "
                'and 1, or grow a tree of it with method="class".'
            )
        elif labels:
            values = places[0] + (places[1] - places[0]) * values
        predicted = np.where(np.isnan(plain.predicted), np.nan, predicted)
        return replace(plain, values=values, predicted=predicted, probabilities=chances)

    def _aligned(self, model: int, fit: Fitted, own: Floats) -> Floats:
        """Order a model's probabilities as the shared classes are. A refit may lack a class."""
        if not (labels := fit.response_classes.labels):
            return np.hstack([1 - own, own]).clip(0, 1)
        columns = [labels.index(c) if c in labels else -1 for c in self.spellings[model]]
        return np.pad(own, ((0, 0), (0, 1)))[:, columns]

    def _chosen(self, chances: Floats) -> Floats:
        if self.threshold is not None:
            return (chances[:, 1] > self.threshold).astype(float)
        merits = chances if self.loss is None else -chances @ self.loss
        return np.asarray(merits.argmax(axis=1), float)


def differing(fits: Sequence[Fitted]) -> DataError:
    labels = list(dict.fromkeys(fit.schema.response.label for fit in fits))
    how = (
        listing(labels)
        if len(labels) > 1
        else f"{labels[0]}, with other values, classes or offsets in each"
    )
    return DataError(
        f"The models differ in their response ({how}), so their scores cannot be compared. Fit "
        "them to one response on one scale, or evaluate each by itself."
    )


def _recoded(positions: Floats, places: Floats, beyond: float) -> Floats:
    codes = np.nan_to_num(positions, nan=-1).clip(max=len(places)).astype(int)
    return np.append(places, [beyond, np.nan]).take(codes)
