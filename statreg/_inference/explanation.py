"""Each term's part of a prediction."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statreg._contract import Parametric
from statreg._design import ModelFrame, design_of, incomplete
from statreg._design.schema import total_offset


def term_parts(fit: Parametric, frame: ModelFrame) -> pd.DataFrame:
    """As in R, a part is measured from its mean over the rows used, if there is an intercept.

    With `attrs["constant"]` and the offset, a row's parts add up to its linear predictor.
    """
    layout, coef = fit.layout, fit.column_coefficients()
    means = fit.column_means if layout.intercept else np.zeros(len(layout.names))
    parts = {}
    for own in layout.terms:
        alone = replace(frame, predictors={label: frame.predictors[label] for label in own.term})
        block = design_of(layout.of_term(own), alone, fit.options.threads)
        part = (
            block.times(coef[own.columns], np.zeros(len(own.columns)))
            - coef[own.columns] @ means[own.columns]
        )
        parts[own.label] = np.where(incomplete(alone), np.nan, part)
    if (
        fit.facts.absorbed and frame.offset is not None
    ):  # the frame's offset holds them, measured from their mean
        own_offsets = [frame.evaluate(v.node, fit.schema.learned) for v in fit.schema.offsets]
        given = total_offset(own_offsets)
        parts["(fixed effects)"] = np.subtract(frame.offset, 0.0 if given is None else given)
    table = pd.DataFrame(parts, index=frame.index)
    table.attrs["constant"] = float(coef @ means)
    return table
