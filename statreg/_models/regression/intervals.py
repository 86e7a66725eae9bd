"""The interval of a regression's mean, or of one new observation."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract.links import IDENTITY
from statreg._design import ModelFrame, Request, Scope, Unseen
from statreg._design.evaluate import learn_expressions, require_names
from statreg._design.operators import numbers
from statreg._errors import Caution, DataError, StatregError, warn
from statreg._inference.prediction import intervals, new_rows, rows_used
from statreg._models.regression.record import Regression


def predict_interval(
    fit: Regression, data: Any, is_prediction: bool, level: float, weights: Any, unseen: Unseen
) -> pd.DataFrame:
    fit.require_all_coefficients("The interval of a prediction")
    if is_prediction and not (fit.family.is_normal and fit.link is IDENTITY):
        raise StatregError(
            f"A {fit.family.name} model with the {fit.link.name} link has no prediction "
            'interval of this form. Use kind="confidence" for the interval of the mean.'
        )
    if weights is not None and not is_prediction:
        raise StatregError('weights goes with kind="prediction". Add that, or leave it out.')
    if weights is not None and data is None:
        raise StatregError("weights are those of new rows. Give these as data, or leave it out.")
    frame = rows_used(fit) if data is None else new_rows(fit, data, unseen)
    if not is_prediction:
        return intervals(fit, frame, level)
    if weights is not None:
        own = _weights_of(fit, frame, weights)
    elif data is None and frame.weights is not None:
        own = frame.weights
    else:
        own = np.ones(len(frame))
        if fit.request.weights is not None:
            message = (
                "The model has weights, and these prediction intervals are for new rows of weight "
                "1, as in R. Give the weights of the new rows as weights."
            )
            warn([Caution("prediction_weights", message)])
    with np.errstate(divide="ignore", invalid="ignore"):  # a row of weight zero may lie anywhere
        noise = fit.scale / np.sqrt(own)
    return intervals(fit, frame, level, noise)


def _weights_of(fit: Regression, frame: ModelFrame, weights: Any) -> Floats:
    """Read weights for new rows: a number, a column's name, an R expression, or one for each."""
    if isinstance(weights, Real):
        values = np.full(len(frame), float(weights))
    else:
        request = Request.of("", frame.table, weights)
        assert request.weights is not None
        constants = fit.schema.learned.constants
        require_names([request.weights], request.data, constants)
        learned = learn_expressions([request.weights], request.tables(()), constants)
        values = numbers(Scope(request.data, learned).evaluate(request.weights)).values
    if (values <= 0).any():
        raise DataError("The weights of new rows must be above zero. Correct them.")
    return values
