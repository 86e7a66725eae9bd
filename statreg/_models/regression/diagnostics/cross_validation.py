"""Refit without each fold of the rows, and score the predictions for that fold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import add

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints, lesser
from statreg._contract import Observed
from statreg._design import Layout, ModelFrame, blank_table
from statreg._design.matrix import design_of
from statreg._document.blocks import Table
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult
from statreg._errors import DataError, counted
from statreg._inference.folds import deal
from statreg._inference.scoring import error_sums, scores
from statreg._lstsq import join_blocks
from statreg._models.regression.observations import Observations
from statreg._models.regression.record import Regression, RowsOf
from statreg._progress import Progress

_MOST_FOLDS_SHOWN = 20

_Dealt = tuple[Observations, Ints]  # with the fold of each row


def cross_validate(fit: Regression, folds: int, seed: int, progress: bool | None) -> TableResult:
    dealt = deal(fit.parts, _has_weight, fit.nobs, folds, seed)
    sizes = dealt.reduce(partial(_sizes, folds), add)
    low, high = fit.parts.reduce(_response_range, lesser) * [1, -1]
    sums, unsettled = np.zeros((folds, 7)), 0
    with Progress("Cross-validating", folds, progress) as bar:
        for fold in np.flatnonzero(sizes).tolist():
            training = dealt.map(partial(_select, fit.layout, fold, False))
            try:
                rows_of, converged = fit.solve_again(training, fit.nobs - int(sizes[fold]))
            except DataError as error:
                message = f"Without fold {fold + 1}, the model cannot be fitted. {error}"
                raise DataError(message) from None
            unsettled += not converged
            held_out = dealt.map(partial(_select, fit.layout, fold, True))
            sums[fold] = held_out.reduce(partial(_error_sums, rows_of, low, high), add)
            bar.advance()
    if not sums[:, 0].any():
        raise DataError(
            "No held-out row can be predicted from the others, since the model has too many "
            "coefficients for its rows. Leave out terms, or merge levels."
        )
    table = scores(fit.facts.outcome, np.vstack([sums, sums.sum(axis=0)]), low, high)
    frame = table.iloc[:-1].set_axis(pd.RangeIndex(1, folds + 1, name="fold"))
    return TableResult(frame, (_table(fit, table, unsettled),), about=[fit])


def _has_weight(part: Observations) -> Bools:
    return part.weights_or_ones > 0


def _sizes(count: int, dealt: _Dealt) -> Ints:
    return np.bincount(dealt[1] + 1, minlength=count + 1)[1:]


def _response_range(part: Observations) -> Floats:
    response = part.response[part.counted]
    return np.array([response.min(initial=np.inf), -response.max(initial=-np.inf)])


def _select(layout: Layout, fold: int, inside: bool, dealt: _Dealt) -> Observations:
    part, folds = dealt
    rows = np.flatnonzero(((folds == fold) == inside) & (folds >= 0))
    offset, weights, trials = (
        None if values is None else values[rows]
        for values in (part.frame.offset, part.weights, part.trials)
    )
    predictors = {label: value.take(rows) for label, value in part.frame.predictors.items()}
    frame = ModelFrame(blank_table(len(rows)), pd.RangeIndex(len(rows)), predictors, offset=offset)
    design = design_of(layout, frame, part.design.threads)
    return replace(
        part,
        frame=frame,
        design=design,
        response=part.response[rows],
        weights=weights,
        trials=trials,
    )


def _error_sums(rows_of: RowsOf, low: float, high: float, part: Observations) -> Floats:
    fitted, design = rows_of(part), part.design
    solution = fitted.solution
    with np.errstate(all="ignore"):
        means = fitted.mu
    if len(solution.aliased):

        def estimable(rows: slice) -> Floats:
            return solution.is_estimable(design.block(rows, solution.shift)).astype(float)

        means = np.where(
            join_blocks(design.rows, design.width, design.threads, estimable), means, np.nan
        )
    return error_sums(fitted.family.outcome, Observed(part.response, part.trials), means, low, high)


def _table(fit: Regression, scores: pd.DataFrame, unsettled: int) -> Table:
    """The last row of `scores` pools all folds."""
    folds = len(scores) - 1
    shown = scores if folds <= _MOST_FOLDS_SHOWN else scores.iloc[-1:]
    labels = [*map(str, range(1, len(shown))), "All"]
    counts = [f"{count:,}" for count in shown["nobs"]]
    errors = (map(str.strip, format_numbers(shown[c], 4, nan="NA")) for c in ("rmse", "mae"))
    shares = ["NA" if np.isnan(score) else f"{score:.4f}" for score in shown["score"]]
    return Table(
        ("Fold", "Rows", "RMSE", "MAE", "Accuracy" if fit.family.outcome == "event" else "R²"),
        tuple(zip(labels, counts, *errors, shares, strict=True)),
        ("left", "decimal", "decimal", "decimal", "decimal"),
        f"{folds:,}-fold cross-validation of {fit.schema.response.label}",
        tuple(_footnotes(fit, fit.nobs - int(scores["nobs"].iloc[-1]), unsettled)),
    )


def _footnotes(fit: Regression, lost: int, unsettled: int) -> Iterator[str]:
    yield "All pools the held-out predictions of every fold."
    if fit.request.weights is not None:
        yield "The weights count in the fits, and not in the scores."
    if lost:
        yield (
            f"Not scored: {counted(lost, 'row')} that the other folds cannot predict, such as the "
            "only rows of a level."
        )
    if unsettled:
        yield f"The fit did not converge in {counted(unsettled, 'fold')}."
    if fit.request.clusters:
        yield "Folds cut across the clusters, so rows of new clusters may be predicted less well."
