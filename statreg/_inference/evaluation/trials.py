"""Have each model predict rows that it was not fitted to: given ones, or each fold in turn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Ints
from statreg._contract import Fitted
from statreg._design import ModelFrame, Table
from statreg._errors import DataError, Note, StatregError, warn
from statreg._formula import Node
from statreg._inference.classes import count_weights, row_counts
from statreg._inference.evaluation.forecasts import Forecast, Target, differing
from statreg._inference.folds import deal
from statreg._inference.prediction import given_tables
from statreg._inference.shared_rows import shared_positions
from statreg._parts import InMemory
from statreg._progress import Progress
from statreg._stored import without_rows


@dataclass(frozen=True)
class Trial:
    """The rows that every model could score."""

    index: pd.Index
    forecasts: list[Forecast]  # of each model, and then of the baseline
    without_response: int
    unscored: int  # rows that some model could not predict
    unscored_by: tuple[int, ...]  # each model
    folds: Ints | None = None  # of each row, from 0
    fold_count: int = 0
    unshared: int = 0  # rows that only some of the models were fitted to
    is_grouped: bool = False
    flaws: tuple[Counter[str], ...] = ()  # for each model, the folds by what was wrong with the fit


def on_given_rows(fits: list[Fitted], target: Target, data: Any, progress: bool | None) -> Trial:
    work = partial(
        _forecast_table, [without_rows(fit) for fit in fits], list(map(count_weights, fits)), target
    )
    indexes, parts, notes = zip(*given_tables(data, fits, progress).reduce(work, add), strict=True)
    warn(dict.fromkeys(note for own in notes for note in own))
    forecasts = [Forecast.joined(own) for own in zip(*parts, strict=True)]
    forecasts.append(target.baseline(0, fits[0], forecasts[0]))
    return _scorable(fits, target, indexes[0].append(list(indexes[1:])), forecasts)


def _forecast_table(
    fits: list[Fitted], weights: list[Node | None], target: Target, table: Table
) -> list[tuple[pd.Index, list[Forecast], list[Note]]]:
    frames = [fit.held_out(table) for fit in fits]
    forecasts = [target.forecast(at, fit, frames[at]) for at, fit in enumerate(fits)]
    found = (own for own in map(row_counts, fits, weights, frames) if own is not None)
    if (counts := next(found, None)) is not None:
        forecasts = [replace(own, sizes=own.sizes * counts) for own in forecasts]
    return [(table.index, forecasts, [note for frame in frames for note in frame.notes])]


def on_folds(
    fits: list[Fitted], target: Target, folds: int, seed: int, progress: bool | None
) -> Trial:
    if any(fit.cases > fit.nobs for fit in fits):
        raise StatregError(
            "The weights count rows, and a fold would hold out all of a row's cases at once. Fit "
            "to repeated rows, as from data.loc[data.index.repeat(counts)], or give data=."
        )
    purpose = "Without data=, evaluate() refits the models, which"
    frames = [fit.training.frames.whole(purpose) for fit in fits]
    places = _shared_places(fits, frames)
    tables = [f.table.take(f.positions[own]) for f, own in zip(frames, places, strict=True)]
    whole = [target.forecast(at, fit, frames[at]).take(places[at]) for at, fit in enumerate(fits)]
    _check_responses(fits, whole)
    groupings = (
        own[places[at]]
        for at, fit in enumerate(fits)
        if (own := fit.groups(frames[at])) is not None
    )
    groups = next(groupings, None)
    dealt = _dealt(len(tables[0]), groups, folds, seed)
    count = int(dealt.max()) + 1
    parts: list[list[Forecast]] = [[] for _ in range(len(fits) + 1)]
    flaws = tuple(Counter[str]() for _ in fits)
    with Progress("Cross-validating", count * len(fits), progress) as bar:
        for fold in range(count):
            inside, outside = np.flatnonzero(dealt == fold), np.flatnonzero(dealt != fold)
            for at, (fit, table) in enumerate(zip(fits, tables, strict=True)):
                refit = _refit(fit, table.take(outside), target.names[at], fold)
                flaws[at].update(set(refit.flaws.values()))
                forecast = target.forecast(at, refit, refit.held_out(table.take(inside)))
                # A refit numbers the strata by those that it saw.
                parts[at].append(replace(forecast, strata=whole[at].strata[inside]))
                if at == 0:
                    parts[-1].append(target.baseline(0, refit, parts[0][-1]))
                bar.advance()
    in_row_order = np.argsort(np.argsort(dealt, kind="stable"))
    forecasts = [Forecast.joined(own).take(in_row_order) for own in parts]
    if target.kind == "class":
        # Among even classes, the commonest in the other folds tends to be the rarest in this one.
        commonest = target.baseline(0, fits[0], whole[0]).predicted
        forecasts[-1] = replace(forecasts[-1], predicted=commonest)
    return replace(
        _scorable(fits, target, tables[0].index, forecasts, dealt),
        fold_count=count,
        unshared=max(fit.nobs for fit in fits) - len(dealt),
        is_grouped=groups is not None,
        flaws=flaws,
    )


def _shared_places(fits: Sequence[Fitted], frames: Sequence[ModelFrame]) -> list[Ints]:
    """Return where each frame has the rows that count in every model."""
    places = [
        np.searchsorted(frame.positions, own)
        for frame, own in zip(frames, shared_positions(frames), strict=True)
    ]
    counts = np.ones(len(places[0]), bool)
    for fit, frame, own in zip(fits, frames, places, strict=True):
        trials = fit.observed(frame).sizes if fit.facts.outcome == "event" else None
        for weights in (frame.weights, trials):
            counts &= True if weights is None else weights[own] > 0
    return [own[counts] for own in places]


def _dealt(rows: int, groups: Ints | None, folds: int, seed: int) -> Ints:
    """Deal the rows, or whole groups of them."""
    units = np.arange(rows) if groups is None else pd.factorize(groups)[0]
    count = int(units.max(initial=-1)) + 1
    if groups is not None and isinstance(folds, Integral):
        folds = min(folds, max(2, count))
    every = InMemory(np.ones(count, bool))
    return deal(every, np.asarray, count, folds, seed).sample[1][units]


def _refit(fit: Fitted, table: Table, name: str, fold: int) -> Fitted:
    request = replace(fit.request, data=table, subset=None, progress=False)
    try:
        return fit.refit_to_predict(request)
    except StatregError as error:
        raise DataError(f"Without fold {fold + 1}, {name!r} cannot be fitted. {error}") from None


def _check_responses(fits: Sequence[Fitted], forecasts: Sequence[Forecast]) -> None:
    first, *others = (np.array(own.observed) for own in forecasts)
    for other in others:
        if not (np.isclose(first, other, rtol=1e-12, atol=0) | np.isnan(first + other)).all():
            raise differing(fits)


def _scorable(
    fits: Sequence[Fitted],
    target: Target,
    index: pd.Index,
    forecasts: list[Forecast],
    folds: Ints | None = None,
) -> Trial:
    _check_responses(fits, forecasts)
    known: Bools = np.all([np.isfinite(own.values + own.sizes) for own in forecasts], axis=0)
    if target.kind == "class":
        known &= forecasts[0].sizes > 0
    lost = [known & ~np.isfinite(own.predicted) for own in forecasts[:-1]]
    scored = known & ~np.any(lost, axis=0)
    if not scored.any():
        raise DataError(
            f"No row has a response and all that is needed to predict "
            f"{fits[0].schema.response.label}, so there is nothing to score. Check the data for "
            "missing values, and for levels that the models were not fitted on."
        )
    return Trial(
        index[scored],
        [own.take(scored) for own in forecasts],
        int((~known).sum()),
        int((known & ~scored).sum()),
        tuple(int(own.sum()) for own in lost),
        None if folds is None else folds[scored],
    )
