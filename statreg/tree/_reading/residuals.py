"""How far each training row lies from its node."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import ModelFrame
from statreg._errors import check_choice
from statreg.tree._fit import FittedTree
from statreg.tree._growing.outcome import rate_deviances
from statreg.tree._growing.response import exposures, less_offset, response_numbers, true_classes
from statreg.tree._growing.survival import as_rates

ResidualType = Literal["usual", "pearson", "deviance"]


def residuals(fit: FittedTree, type: ResidualType) -> pd.Series:
    check_choice("type", type, get_args(ResidualType))
    frame, homes = fit.homes("Listing the residuals")
    with np.errstate(divide="ignore", invalid="ignore"):
        if fit.method == "anova":
            values = less_offset(frame) - fit.values[homes]
        elif fit.method == "class":
            values = _of_classes(fit, frame, homes, type)
        else:
            rates = as_rates(fit.method, fit.schema, frame)
            values = _of_rates(rates, fit.values[homes], type)
    return pd.Series(values, frame.row_labels(), name="residual")


def _of_classes(fit: FittedTree, frame: ModelFrame, homes: Ints, type: ResidualType) -> Floats:
    true = true_classes(frame, fit.classes).codes
    if type == "usual":
        return np.asarray(fit.units.loss[true, fit.values.astype(np.intp)[homes]])
    chances = fit.node_probabilities[homes, true]
    return np.asarray((1 - chances) / chances if type == "pearson" else 0 - 2 * np.log(chances))


def _of_rates(frame: ModelFrame, rates: Floats, type: ResidualType) -> Floats:
    events, expected = response_numbers(frame), rates * exposures(frame)
    excess = events - expected
    if type == "usual":
        return excess
    if type == "pearson":
        return np.where(excess == 0, 0, excess / np.sqrt(expected))
    return np.asarray(np.sign(excess) * np.sqrt(np.maximum(0, rate_deviances(events, expected))))
