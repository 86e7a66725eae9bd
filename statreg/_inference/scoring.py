"""How well a model predicts rows whose response is known. Weights play no part."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from statreg._arrays import Floats
from statreg._contract import Fitted, Observed, RiskSets
from statreg._contract.fitted import Outcome
from statreg._errors import Caution, DataError, warn
from statreg._inference.concordance import Concordance, concordance
from statreg._inference.prediction import rows_to_score


def score(fit: Fitted, data: Any) -> float:
    """Return accuracy, or for rates the deviance explained, for times concordance, or else R²."""
    frame = rows_to_score(fit, data)
    everything, predictions = fit.observed(frame), fit.predict(frame)
    observed, predicted = _known(everything, predictions)
    if not len(predicted):
        raise DataError(
            f"No row has a response and all that is needed to predict {fit.schema.response.label}, "
            "so there is nothing to score. Check the data for missing values."
        )
    answered = len(_known(everything, np.zeros(len(frame)))[1])
    if lost := answered - len(predicted):
        message = (
            f"The score leaves out {lost:,} of the {answered:,} rows that have a response, because "
            "they cannot be predicted, as when a predictor is missing. Such rows may be the hard "
            "ones: fill in their values, or compare models on the same complete rows."
        )
        warn([Caution("rows_not_scored", message)])
    if fit.facts.outcome == "rate":
        return _deviance_explained(observed, predicted)
    if fit.facts.outcome == "time":
        return time_concordance(everything, predictions, fit.risk_sets(frame)).value
    return float(pooled_scores(fit.facts.outcome, observed, predicted)["score"])


def pooled_scores(outcome: Outcome, observed: Observed, predicted: Floats) -> pd.Series:
    """Return the `scores` of rows that are all at hand, and have a response."""
    low, high = observed.values.min(), observed.values.max()
    sums = error_sums(outcome, observed, predicted, low, high)
    return scores(outcome, sums[None], low, high).iloc[0]


def time_concordance(observed: Observed, risks: Floats, sets: RiskSets) -> Concordance:
    """Judge the rows that have a time, a status and a risk."""
    times, events = observed
    assert events is not None
    known = np.isfinite(risks) & ~np.isnan(times + events)
    entries = None if sets.entries is None else sets.entries[known]
    strata = None if sets.strata is None else sets.strata[known]
    return concordance(times[known], events[known], risks[known], entries=entries, strata=strata)


def error_sums(
    outcome: Outcome, observed: Observed, predicted: Floats, low: float, high: float
) -> Floats:
    """Sum over the rows that have both, in units of the range, so that no square overflows."""
    (y, trials), predicted = _known(observed, predicted)
    trials, unit = np.ones(len(y)) if trials is None else trials, high - low or 1.0
    errors, centred = (y - predicted) / unit, (y - (low / 2 + high / 2)) / unit
    hits = y == predicted if outcome == "class" else np.where(predicted > 0.5, y, 1 - y)
    with np.errstate(all="ignore"):
        spread = centred.sum(), centred @ centred
        return np.array(
            [len(y), errors @ errors, np.abs(errors).sum(), *spread, trials @ hits, trials.sum()]
        )


def scores(outcome: Outcome, sums: Floats, low: float, high: float) -> pd.DataFrame:
    """Turn each row of `error_sums` into nobs, rmse, mae and score."""
    count, squares, absolutes, total, total_squares, hits, trials = sums.T
    with np.errstate(all="ignore"):
        spread, unit = total_squares - total**2 / count, high - low or 1.0
        r_squared = 1 - squares / np.where(spread > 1e-14 * total_squares, spread, np.nan)
        columns = {
            "nobs": count.astype(int),
            "rmse": np.sqrt(squares / count) * unit,
            "mae": absolutes / count * unit,
            "score": hits / trials if outcome in ("event", "class") else r_squared,
        }
    return pd.DataFrame(columns)


def _known(observed: Observed, predicted: Floats) -> tuple[Observed, Floats]:
    values, sizes = observed
    known = np.isfinite(predicted) & ~np.isnan(values if sizes is None else values + sizes)
    return Observed(values[known], None if sizes is None else sizes[known]), predicted[known]


def _deviance_explained(observed: Observed, rates: Floats) -> float:
    events, exposure = observed
    assert exposure is not None
    own, baseline = (
        scipy.special.kl_div(events, exposure * rate).sum()
        for rate in (rates, events.sum() / exposure.sum())
    )
    return float(1 - own / baseline) if baseline > 0 else np.nan
