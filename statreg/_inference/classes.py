"""True and predicted classes as counts, and how well probabilities tell two classes apart."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Classes, Fitted, Observed
from statreg._design import Labels, ModelFrame, Scope
from statreg._design.operators import numbers
from statreg._errors import DataError, StatregError, listing
from statreg._formula import Node, names_in


def occurring_classes(fit: Fitted) -> Classes:
    """A tree keeps levels that have no rows, and a regression drops them."""
    classes = fit.response_classes
    if len(classes.labels) <= 2 or len(kept := np.flatnonzero(fit.baseline)) < 2:
        return classes
    labels, values = (tuple(own[at] for at in kept) for own in (classes.labels, classes.values))
    return Classes(labels, values, classes.ordered)


def class_words(
    fit: Fitted, labels: Iterable[str], given: Mapping[str, str] | None = None
) -> tuple[str, ...]:
    words = Labels.of(fit.schema, given)
    return tuple(words.level(fit.schema.response, label) for label in labels)


def are_events(words: tuple[str, ...]) -> bool:
    """Whether two classes say no more than that something happened or did not."""
    return tuple(map(str.lower, words)) in (("0", "1"), ("no", "yes"))


def count_weights(fit: Fitted) -> Node | None:
    """Return the model's weights, if they count rows."""
    return fit.request.weights if fit.cases != fit.nobs else None


def row_counts(fit: Fitted, weights: Node | None, frame: ModelFrame) -> Floats | None:
    """Say how many cases each row stands for. New rows may come without the `count_weights`."""
    if weights is None:
        return None
    if frame.weights is not None:
        return frame.weights
    if not set(names_in(weights)) <= {*frame.table.names, *fit.schema.learned.constants}:
        return None
    counts = numbers(Scope(frame.table, fit.schema.learned).evaluate(weights)).values
    if (counts < 0).any():
        raise DataError("The weights count rows, and some are below zero. Correct them.")
    return np.broadcast_to(counts, len(frame))


def check_threshold(threshold: float | None, labels: tuple[str, ...]) -> None:
    if threshold is None:
        return
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise StatregError(
            f"threshold={threshold!r} is not possible. Give a probability, such as 0.3."
        )
    if len(labels) != 2:
        has = f"has {len(labels)} ({listing(labels)})" if labels else "has none"
        raise StatregError(
            f"A threshold chooses between two classes, and the response {has}. Leave it out."
        )


def class_counts(observed: Observed, count: int) -> Floats:
    """Return each row's cases of each class. With two classes, the response may be a share."""
    values, sizes = observed
    counts = (
        np.column_stack([1 - values, values]) if count == 2 else values[:, None] == range(count)
    )
    return np.asarray(counts * (1.0 if sizes is None else sizes[:, None]))


def cross_counts(counts: Floats, predicted: Ints) -> Floats:
    """Return the cases by true and predicted class."""
    return np.array([np.bincount(predicted, column, counts.shape[1]) for column in counts.T])


class Ranking(NamedTuple):
    """The cases at each distinct probability of an event, from the highest down."""

    probabilities: Floats
    events: Floats
    others: Floats

    @staticmethod
    def of(probabilities: Floats, events: Floats, others: Floats) -> "Ranking":
        distinct, places = np.unique(-probabilities, return_inverse=True)
        sums = (np.bincount(places, own).astype(float) for own in (events, others))
        return Ranking(-distinct, *sums)

    def auc(self) -> tuple[float, float]:
        """Return the area under the ROC curve, and DeLong's standard error."""
        events, others = self.events.sum(), self.others.sum()
        if not (events > 0 and others > 0):
            return np.nan, np.nan
        beaten = 1 - (np.cumsum(self.others) - self.others / 2) / others
        beating = (np.cumsum(self.events) - self.events / 2) / events
        area = float(self.events @ beaten / events)
        if min(events, others) <= 1:
            return area, np.nan
        variance = self.events @ (beaten - area) ** 2 / (events * (events - 1))
        variance += self.others @ (beating - area) ** 2 / (others * (others - 1))
        return area, float(np.sqrt(variance))
