"""Predictions for new rows, and their intervals."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Combinations, Fitted, Parametric
from statreg._design import (
    ModelFrame,
    Table,
    Unseen,
    as_table,
    design_of,
    is_dask,
    row_label,
)
from statreg._design.request import partitions
from statreg._errors import Caution, DataError, counted, warn
from statreg._lstsq import fold_blocks
from statreg._parts import InMemory, Parts
from statreg._stored import without_rows

Scale = Literal["response", "link"]
Fit = TypeVar("Fit", bound=Fitted)


def new_rows(
    fit: Fitted, data: Any, unseen: Unseen = "error", response: bool = False
) -> ModelFrame:
    """Evaluate new rows, and warn of those that the model can say little about."""
    frame = fit.frame(_as_rows(data), unseen, response=response)
    warn(frame.notes)
    if count := int(np.count_nonzero(doubtful := ~fit.estimable(frame))):
        message = (
            f"The prediction cannot be estimated for {counted(count, 'row')}, first "
            f"row {row_label(frame.index, doubtful)}: the training data has nothing like "
            f"{'it' if count == 1 else 'them'}, such as that combination of levels. The "
            "value given takes the NA coefficients as zero; do not rely on it."
        )
        warn([Caution("not_estimable", message)])
    return frame


def rows_to_score(fit: Fitted, data: Any) -> ModelFrame:
    """Evaluate new rows with their response."""
    try:
        return new_rows(fit, data, response=True)
    except DataError as error:
        refusal = str(error)
    fit.held_out(_as_rows(data))  # fails too, unless the cause is a new level or group
    raise DataError(f"{refusal} To score only the other rows, use evaluate(model, data=...).")


def _as_rows(data: Any) -> Any:
    """A Series is one row, as from data.iloc[0]."""
    return pd.DataFrame([data]) if isinstance(data, pd.Series) else data


def rows_used(fit: Fitted) -> ModelFrame:
    frame = fit.training.frames.whole("Without data, a prediction")
    return replace(frame, index=frame.row_labels())


def given_tables(data: Any, fits: Iterable[Fitted], progress: bool | None = None) -> Parts[Table]:
    """Return new rows in parts. Of a Dask frame, only the models' columns are read."""
    if not is_dask(data):
        return InMemory(as_table(_as_rows(data)))
    return partitions(data, (name for fit in fits for name in fit.schema.learned.columns), progress)


def for_each_row(
    answer: Callable[[Fit, ModelFrame], Any], fit: Fit, data: Any, unseen: Unseen = "error"
) -> Any:
    """Give a Series or frame with one row for each of `data`; lazily for a Dask frame.

    Without data, it is for the rows used.
    """
    if data is None:
        return answer(fit, rows_used(fit))
    if not is_dask(data):
        return answer(fit, new_rows(fit, data, unseen))
    work = partial(for_each_row, answer, without_rows(fit), unseen=unseen)
    return data.map_partitions(work, meta=work(data._meta))


def predictions(fit: Parametric, frame: ModelFrame, scale: Scale = "response") -> pd.Series:
    values = fit.linear(frame) if scale == "link" else fit.predict(frame)
    return pd.Series(values, index=frame.index, name=fit.schema.response.label, copy=False)


def probabilities(fit: Fitted, frame: ModelFrame) -> pd.DataFrame:
    return pd.DataFrame(fit.probabilities(frame), frame.index, list(fit.response_classes.values))


def intervals(
    fit: Parametric, frame: ModelFrame, level: float, noise: Floats | float = 0.0
) -> pd.DataFrame:
    """`noise` is the standard deviation of a new observation about its mean."""
    design, eta = design_of(fit.layout, frame, fit.options.threads), fit.linear(frame)
    noises = np.broadcast_to(noise, len(frame))

    def spreads(rows: slice) -> list[np.ndarray]:
        found = fit.estimates.combine(design.block(rows).T)
        widened = Combinations(found.estimates, np.hypot(found.errors, noises[rows]), found.df)
        return [np.array([found.errors, widened.margins(level)])]

    blocks = fold_blocks(design.rows, design.width, design.threads, spreads, list.__add__)
    errors, margins = np.where(np.isnan(eta), np.nan, np.hstack(blocks))
    low, high = fit.link.interval(eta, margins)
    with np.errstate(all="ignore"):
        means, errors = fit.link.inverse(eta), errors * np.abs(fit.link.slope(eta))
    columns = {"fit": means, "lower": low, "upper": high, "std_error": errors}
    return pd.DataFrame(columns, index=frame.index)
