"""The coefficient table."""

from functools import partial
from operator import add

import numpy as np
import pandas as pd

from statreg._arrays import Floats, joint_norm, norm
from statreg._contract import Combinations, Parametric
from statreg._design import ModelFrame, design_of
from statreg._errors import StatregError
from statreg._lstsq import Design, fold_blocks
from statreg._stored import without_rows

TIDY_COLUMNS = pd.Index(["estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high"])


def term_index(fit: Parametric) -> pd.Index:
    return pd.Index(fit.names[fit.shown], name="term")


def tidy_frame(found: Combinations, level: float, index: pd.Index | None = None) -> pd.DataFrame:
    """Give tidy's columns, and df where each row has its own."""
    estimates, margins = found.estimates, found.margins(level)
    tests = [estimates, found.errors, found.statistics, found.p_values]
    table = np.array([*tests, estimates - margins, estimates + margins]).T
    frame = pd.DataFrame(table, index=index, columns=TIDY_COLUMNS.copy(), copy=False)
    return frame.assign(df=found.df) if np.ndim(found.df) else frame


def tidy(
    fit: Parametric, level: float = 0.95, exponentiate: bool = False, standardize: bool = False
) -> pd.DataFrame:
    found = _standardized(fit) if standardize else fit.estimates.coefficients()
    frame = tidy_frame(found, level).iloc[fit.shown].set_axis(term_index(fit))
    if exponentiate:
        ratios = ["estimate", "conf_low", "conf_high"]
        with np.errstate(over="ignore"):
            frame[ratios] = np.exp(frame[ratios].to_numpy())
    return frame


def _standardized(fit: Parametric) -> Combinations:
    """Restate the fit for centred columns with an sd of 1."""
    if not fit.layout.intercept:
        raise StatregError("Standardizing centres the columns, which needs an intercept. Add one.")
    designs = fit.training.frames.map(partial(_weighted_design, without_rows(fit)))
    anchor = designs.first(_first_row)  # measured from which, large offsets cost no digits
    assert anchor is not None
    sums = designs.reduce(partial(_sums, anchor), add)
    means = sums / sums[0] + anchor
    sds = designs.reduce(partial(_spreads, means), joint_norm) / np.sqrt(
        sums[0] * (1 - 1 / fit.nobs)
    )
    own, unit = fit.estimates.coefficients(), fit.response_sd()
    centres = fit.estimates.combine(fit.equations(means[None])[:, 0])
    spread, flat = fit.equations(np.array([sds, 0 * sds])).swapaxes(0, 1)
    scales = np.abs(spread - flat).max(axis=0)
    estimates, errors = own.estimates * scales, own.errors * scales
    # Each equation's constant becomes its value at the means.
    constants = [at for at, one in enumerate(fit.parameters) if not one.term][-len(flat) :]
    estimates[constants] = centres.estimates if unit is None else 0.0
    errors[constants], df = centres.errors, own.df
    if np.ndim(df):
        df = np.array(df)
        df[constants] = centres.df
    with np.errstate(all="ignore"):
        unit = 1.0 if unit is None else unit
        return Combinations(estimates / unit, errors / unit, df)


def _weighted_design(fit: Parametric, frame: ModelFrame) -> tuple[Design, Floats]:
    return design_of(fit.layout, frame, 1), fit.row_weights(frame)


def _first_row(part: tuple[Design, Floats]) -> Floats | None:
    design = part[0]
    if not design.rows:
        return None
    anchor = np.zeros(design.width)
    anchor[design.dense_columns] = design.block(slice(1))[design.dense_columns, 0]
    return anchor


def _sums(anchor: Floats, part: tuple[Design, Floats]) -> Floats:
    design, weights = part
    return design.group_sums(anchor, weights, np.zeros(design.rows, dtype=np.intp), 1)[:, 0]


def _spreads(means: Floats, part: tuple[Design, Floats]) -> Floats:
    design, roots = part[0], np.sqrt(part[1])

    def spreads(rows: slice) -> Floats:
        return norm((design.block(rows) - means[:, None]) * roots[rows])

    return fold_blocks(design.rows, design.width, design.threads, spreads, joint_norm)
