"""A response of times to an event, as Surv() gives it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats
from statreg._design.functions import resolve
from statreg._design.functions.survival import is_surv, surv_parameters
from statreg._design.labels import Labels
from statreg._design.rows import Needs, row_label
from statreg._design.schema import ModelFrame, Schema
from statreg._design.values import Matrix
from statreg._errors import DataError
from statreg._formula import Call, Formula, Node, error_at

_ROUNDING = 2.0**-26  # times that differ by less than this share of the mean time are ties


class FollowUp(NamedTuple):
    """Each row is at risk after `start`, up to and including `stop`. NaN is missing."""

    start: Floats | None  # None where all are at risk from the beginning
    stop: Floats
    event: Floats  # 1 for an event at `stop`, and 0 for a censored time


def follow_up(frame: ModelFrame) -> FollowUp:
    """Read a Surv() response. As in R, times that differ by rounding alone are made equal."""
    assert isinstance(frame.response, Matrix)
    *times, event = frame.response.values.T
    if len(times) == 1:
        _refuse(frame, times[0] < 0, "The time is negative")
        return FollowUp(None, _tied(times[0]), event)
    start, stop = np.split(_tied(np.concatenate(times)), 2)
    _refuse(frame, start < 0, "The start is negative")
    _refuse(frame, stop <= start, "The stop is not after the start")
    return FollowUp(start, stop, event)


def require_events(schema: Schema, frame: ModelFrame) -> None:
    assert isinstance(frame.response, Matrix)
    if not frame.response.values[frame.counted, -1].any():
        raise DataError(
            f"{schema.response.label} has no event in the rows used: every time is censored. "
            "Check that the event is the larger of the status's two values, or true."
        )


def time_words(schema: Schema, labels: Labels) -> str:
    return labels.expression(time_node(schema))


def time_node(schema: Schema) -> Node:
    """Find the column that the times end in."""
    assert isinstance(schema.response.node, Call)
    given = resolve(schema.response.node)[1].named
    return given[surv_parameters(given)[0][-1]]


def refuse_misplaced_times(formula: Formula, needs: Needs) -> None:
    for label, node in formula.variables.items():
        if is_surv(node) and not (needs.times and label == formula.response):
            raise error_at(
                node.span,
                "Times to an event stand before the ~, in a formula for coxph(), survfit() or "
                "rpart().",
            )


def require_times(response: Node) -> None:
    if not is_surv(response):
        raise error_at(
            response.span,
            "The response must be times and whether each ended in the event: Surv(time, event), "
            "or Surv(start, stop, event).",
        )


def _refuse(frame: ModelFrame, rows: Bools, problem: str) -> None:
    if rows.any():
        raise DataError(
            f"{problem} in {rows.sum():,} of the rows, first in row {row_label(frame.index, rows)}."
            " Correct those rows, or leave them out with subset."
        )


def _tied(times: Floats) -> Floats:
    distinct = np.sort(pd.unique(times))
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < 2:
        return times
    is_new = np.diff(distinct, prepend=-np.inf) > _ROUNDING * np.abs(distinct).mean()
    if is_new.all():
        return times
    firsts = distinct[is_new]
    return np.where(np.isnan(times), np.nan, firsts[firsts.searchsorted(times, "right") - 1])
