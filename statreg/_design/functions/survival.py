"""Surv() and strata(), from R's survival package."""

from dataclasses import replace
from functools import partial
from operator import or_

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design.arguments import Arguments
from statreg._design.functions.factors import Levels, cross, learn_levels, on_levels, read_dot
from statreg._design.operators import common_length, stretched
from statreg._design.values import TIMES, Factor, Matrix, Numbers, Value
from statreg._errors import DataError, FormulaError, Note, listing
from statreg._formula import Call, Chain, Node, deparse, quote_string
from statreg._parts import Parts

_SHOWN = 6  # of the values of a status that is no status


def is_surv(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "Surv"


def is_strata(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "strata"


def surv_parameters(given: dict[str, Node]) -> tuple[tuple[str, ...], str | None]:
    """Name the arguments that hold times, and the event. As in R, a second of two is the event."""
    if "event" in given:
        return (("time", "time2") if "time2" in given else ("time",)), "event"
    return ("time",), "time2" if "time2" in given else None


def learn_surv(calls: Parts[Arguments]) -> float:
    """Find the value of the status that marks an event."""
    arguments = calls.sample
    if "type" in arguments and arguments.string("type") not in ("right", "counting"):
        raise FormulaError(
            "Only times that are censored on the right are available: Surv(time, event), or "
            "Surv(start, stop, event)."
        )
    if (name := surv_parameters(arguments.binding.named)[1]) is None:
        return 1.0
    found = calls.reduce(partial(_statuses, name), or_)
    if found <= {0, 1} or found <= {1, 2}:
        return max(1.0, *found, 0.0)
    label = arguments.label(name)
    raise DataError(
        f"{label} takes the values {listing((f'{x:g}' for x in sorted(found)), _SHOWN)}, and an "
        "event is marked by 0 and 1, by 1 and 2, or by true and false. Say which value is the "
        f"event, as in {label} == {max(found):g}. The time comes first: Surv(time, event)."
    )


def _statuses(name: str, arguments: Arguments) -> frozenset[float]:
    values = _status(arguments, name).values
    return frozenset(np.sort(pd.unique(values[~np.isnan(values)]))[-2 * _SHOWN :].tolist())


def _status(arguments: Arguments, name: str) -> Numbers:
    value = arguments.vector(name)
    if isinstance(value, Factor):
        label, example = arguments.label(name), quote_string((value.levels or ("dead",))[-1])
        raise DataError(
            f"{label} holds categories, so it does not say which is the event. Say so, as in "
            f"{label} == {example}."
        )
    return value


def _time(arguments: Arguments, name: str) -> Numbers:
    value = arguments.vector(name)
    if isinstance(value, Factor) or value.kind in TIMES or value.kind == "logical":
        raise DataError(
            f"{arguments.label(name)} must be a length of time, as a number. Between two dates, "
            'write difftime(end, begin, units = "days").'
        )
    return value


def surv(arguments: Arguments, event: float) -> Value:
    """Give the columns time and status, or start, stop and status. A status is 0 or 1."""
    times, name = surv_parameters(arguments.binding.named)
    columns = [_time(arguments, time) for time in times]
    if name is None:
        columns.append(Numbers(np.ones(1)))
        meaning = "Surv() names no status, so every time was taken as an event."
    else:
        status = _status(arguments, name)
        columns.append(Numbers(_as_events(status.values, event, arguments.label(name))))
        meaning = _meaning(arguments.binding.named[name], status, event)
    arguments.scope.notes.append(Note("event_value", meaning))
    length = common_length(columns)
    names = ("time", "status") if len(times) == 1 else ("start", "stop", "status")
    return Matrix(np.array([stretched(c, length).values for c in columns]).T, names)


def _as_events(status: Floats, event: float, label: str) -> Floats:
    events = status - (event - 1)
    if (foreign := (events != 0) & (events != 1) & ~np.isnan(events)).any():
        raise DataError(
            f"{label} has the value {status[foreign][0]:g}, and the model was fitted to "
            f"{event - 1:g} for censored and {event:g} for an event. Code it in the same way."
        )
    return events


def _meaning(node: Node, status: Numbers, event: float) -> str:
    label = deparse(node)
    if status.kind != "logical":
        return f"{label} = {event:g} was taken as the event, and {event - 1:g} as censored."
    condition = label if isinstance(node, Chain) else f"{label} is true"
    return f"A time was taken as an event where {condition}, and otherwise as censored."


def learn_strata(calls: Parts[Arguments]) -> tuple[list[Levels], Levels]:
    positions = range(len(calls.sample.dots()))
    each = [learn_levels(calls, partial(read_dot, at), keep_unused=False) for at in positions]
    return each, learn_levels(calls, partial(_crossed, each), keep_unused=False)


def strata(arguments: Arguments, learned: tuple[list[Levels], Levels]) -> Value:
    return _crossed(learned[0], arguments).on_levels(learned[1])


def _crossed(each: list[Levels], arguments: Arguments) -> Factor:
    """As in R, levels read "sex=1, stage=2" unless all the groupings hold text."""
    values = [read_dot(at, arguments) for at in range(len(each))]
    factors = list(map(on_levels, values, each))
    if not all(isinstance(value, Factor) for value in values):
        names = (deparse(node) for _, node in arguments.binding.dots)
        factors = [
            replace(factor, levels=tuple(f"{name}={level}" for level in factor.levels))
            for name, factor in zip(names, factors, strict=True)
        ]
    return cross(factors, ", ", first_slowest=True)
