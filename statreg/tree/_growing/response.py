"""From the formula's response and the method's options to an Outcome."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype

from statreg._arrays import Bools, Floats
from statreg._contract import Classes, Observed
from statreg._design import (
    Factor,
    Matrix,
    ModelFrame,
    Numbers,
    Schema,
    as_text,
    is_surv,
    require_times,
    row_label,
)
from statreg._design.levels import as_numbers
from statreg._design.operators import vector
from statreg._errors import DataError, StatregError, check_choice, listing
from statreg._inference.by_name import by_name, read_loss
from statreg._parts import Parts
from statreg.tree._growing.control import number
from statreg.tree._growing.kernels.layout import POISSON
from statreg.tree._growing.outcome import Outcome, Units, class_units, numeric_units

_MOST_CLASSES = 1000


def choose_method(method: str | None, schema: Schema) -> str:
    check_choice("method", method, (None, "anova", "class", "poisson", "exp"))
    response = schema.response
    if is_surv(response.node) or method == "exp":
        require_times(response.node)
        if method not in (None, "exp"):
            raise DataError(
                f'{response.label} holds times to an event, which method="{method}" cannot take. '
                'Use method="exp".'
            )
        return "exp"
    columns = len(response.columns)
    if method is None:
        method = "class" if response.kind == "factor" else "poisson" if columns > 1 else "anova"
    if columns > (2 if method == "poisson" else 1):
        raise DataError(
            f"The response {response.label} has {columns} columns. A tree takes one, or "
            'cbind(exposure, events) with method="poisson".'
        )
    if response.kind == "factor" and method != "class":
        call, lost = as_numbers(f"as.character({response.label})", response.levels)
        raise DataError(
            f'{response.label} holds categories, and method="{method}" needs numbers. Use '
            f'method="class"{f", or {call}" if len(lost) < len(response.levels) else ""}.'
        )
    if schema.offsets and method == "class":
        raise DataError("A classification tree cannot use an offset. Take it out of the formula.")
    return method


def read_classes(schema: Schema, frames: Parts[ModelFrame]) -> Classes:
    response, labels, frame = schema.response, schema.response.levels, frames.sample
    originals: list[Any] = []
    if not isinstance(frame.response, Factor):
        distinct = frames.reduce(_distinct_responses, _first_distinct)
        kind = frame.response.kind if isinstance(frame.response, Numbers) else "number"
        labels = as_text(Numbers(distinct, kind)).levels
        if kind in ("number", "integer", "logical"):
            originals = (distinct.astype(bool) if kind == "logical" else distinct).tolist()
    elif len(sources := response.sources) == 1 and is_numeric_dtype(_held(sources[0], frame)):
        originals = frames.reduce(partial(_distinct_held, sources[0]), _first_distinct).tolist()
    if len(labels) > _MOST_CLASSES:
        raise DataError(
            f"{response.label} has more than the {_MOST_CLASSES:,} classes that a tree takes. "
            'Merge them, or use method="anova" for a measurement.'
        )
    by_label = {
        label: value if isinstance(value, bool) or value % 1 else int(value)
        for value in originals
        for label in (str(value).upper(), f"{value:.15g}")
    }
    has_all = all(label in by_label for label in labels)
    return Classes(
        labels, tuple(map(by_label.get, labels)) if has_all else labels, response.ordered
    )


def _distinct_responses(frame: ModelFrame) -> Floats:
    return np.unique(response_numbers(frame))[: _MOST_CLASSES + 1]


def _held(name: str, frame: ModelFrame) -> Any:
    source = frame.table.series(name)
    return source.cat.categories if source.dtype == "category" else source


def _distinct_held(name: str, frame: ModelFrame) -> Any:
    return _held(name, frame).dropna().unique()[: _MOST_CLASSES + 1]


def _first_distinct(one: Any, other: Any) -> Any:
    return np.union1d(one, other)[: _MOST_CLASSES + 1]


def observed(method: str, frame: ModelFrame, classes: Classes) -> Observed:
    if method == "class":
        true = true_classes(frame, classes)
        return Observed(true.by_level(np.arange(len(true.levels), dtype=float)))
    if method == "poisson":
        return Observed(response_numbers(frame), exposures(frame))
    return Observed(less_offset(frame))


def true_classes(frame: ModelFrame, classes: Classes) -> Factor:
    """Classes that the tree never saw come after its own."""
    assert frame.response is not None
    return as_text(vector(frame.response)).on_levels(classes.labels)


def response_numbers(frame: ModelFrame) -> Floats:
    """Return a numeric response, or the last column of a matrix."""
    assert isinstance(frame.response, Numbers | Matrix)
    values = frame.response.values
    return values if values.ndim == 1 else values[:, -1]


def less_offset(frame: ModelFrame) -> Floats:
    return (
        response_numbers(frame) if frame.offset is None else response_numbers(frame) - frame.offset
    )


def exposures(frame: ModelFrame) -> Floats:
    given = isinstance(frame.response, Matrix) and len(frame.response.names) == 2
    exposure = (
        frame.response.values[:, 0]
        if given and isinstance(frame.response, Matrix)
        else np.ones(len(frame))
    )
    return exposure if frame.offset is None else exposure * np.exp(frame.offset)


def read_units(
    method: str,
    frames: Parts[ModelFrame],
    classes: Classes,
    split: str,
    prior: Any,
    loss: Any,
    shrink: Any,
) -> Units:
    check_choice("split", split, ("gini", "information"))
    shrink = number("shrink", shrink, least=0)
    given = {"split": split != "gini", "prior": prior is not None, "loss": loss is not None}
    for option, is_given in (given | {"shrink": shrink != 1}).items():
        suited = "poisson" if option == "shrink" else "class"
        if is_given and method != suited and (option, method) != ("shrink", "exp"):
            raise StatregError(
                f'{option} goes with method="{suited}", and this tree has method="{method}". '
                f"Give that method, or leave {option} out."
            )
    if method == "anova":
        return numeric_units(*frames.reduce(_extremes, _wider))
    if method in ("poisson", "exp"):
        return Units(method=POISSON, shrink=shrink)
    # As in R, levels after the last one that occurs play no part.
    weights = frames.reduce(partial(_class_weights, classes), _add_padded)
    priors = None if prior is None else _read_prior(prior, classes.labels, weights > 0)
    count = len(weights)
    losses = 1 - np.eye(count) if loss is None else read_loss(loss, classes.labels, count)
    return class_units(weights, split, priors, losses)


def _extremes(frame: ModelFrame) -> tuple[float, float]:
    y = less_offset(frame)
    return float(y.min(initial=np.inf)), float(y.max(initial=-np.inf))


def _wider(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return min(one[0], other[0]), max(one[1], other[1])


def _class_weights(classes: Classes, frame: ModelFrame) -> Floats:
    return np.bincount(true_classes(frame, classes).codes, frame.weights).astype(float)


def _add_padded(one: Floats, other: Floats) -> Floats:
    size = max(len(one), len(other))
    return np.pad(one, (0, size - len(one))) + np.pad(other, (0, size - len(other)))


def outcome_in(units: Units, classes: Classes, frame: ModelFrame) -> Outcome:
    """Return the frame's response as the kernels take it."""
    weight = np.ones(len(frame)) if frame.weights is None else np.array(frame.weights)
    slot, mass = np.zeros(len(frame), np.uint32), weight
    if units.has_classes:
        codes = true_classes(frame, classes).codes
        y, slot = np.ones(len(frame)), codes.astype(np.uint32)
        mass = weight * units.class_mass[codes]
    elif units.method == POISSON:
        exposure, y = exposures(frame), np.array(response_numbers(frame))
        _refuse_rows(~(exposure > 0), frame, "exposure", "Exposures must be above zero")
        _refuse_rows(y < 0, frame, "number of events", "Events cannot be negative")
        mass = weight * exposure
    else:
        y = (less_offset(frame) - units.origin) / units.unit
    return Outcome(y, slot, weight, mass, **vars(units))


def _refuse_rows(bad: Any, frame: ModelFrame, what: str, rule: str) -> None:
    if bad.any():
        raise DataError(
            f"The {what} of row {row_label(frame.index, bad)} cannot be used. {rule}, and the "
            "response is cbind(exposure, events). Correct such rows, or leave them out with subset."
        )


def _read_prior(given: Any, labels: Sequence[str], occurs: Bools) -> Floats:
    prior = by_name("prior", given, labels, default=0.0)
    fits = prior.shape in (occurs.shape, (len(labels),))
    if not (fits and (prior >= 0).all() and abs(prior.sum() - 1) < 1e-8):
        raise StatregError(
            f"prior needs one probability for each class ({listing(labels)}), summing to 1."
        )
    for label, probability, has_rows in zip(
        labels, prior, chain(occurs, repeat(False)), strict=False
    ):
        if has_rows != (probability > 0):
            remedy = "a prior above 0, or drop its rows" if has_rows else "the prior 0"
            state = "has rows" if has_rows else "has no rows with weight"
            raise StatregError(f"The class {label!r} {state}. Give it {remedy}.")
    return prior[: len(occurs)]
