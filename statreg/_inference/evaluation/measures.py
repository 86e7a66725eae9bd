"""The scores of one model's forecast."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import RiskSets
from statreg._contract.links import EPSILON
from statreg._inference.classes import Ranking, class_counts, cross_counts
from statreg._inference.evaluation.forecasts import Forecast, Target
from statreg._inference.scoring import pooled_scores, time_concordance


class Measures(NamedTuple):
    scores: dict[str, float]
    std_error: float = np.nan  # of the AUC or the concordance


def measure(target: Target, forecast: Forecast, is_baseline: bool) -> Measures:
    """The baseline ranks no row above another, though its guess moves a little with the fold."""
    if target.kind == "class":
        return _of_classes(forecast, is_baseline, target.loss)
    if target.kind == "time":
        sets = RiskSets(forecast.entries, forecast.strata)
        found = time_concordance(forecast.observed, forecast.predicted, sets)
        return Measures({"concordance": found.value}, found.std_error)
    pooled = pooled_scores("measurement", forecast.observed, forecast.predicted)
    return Measures({"rmse": pooled["rmse"], "mae": pooled["mae"], "r_squared": pooled["score"]})


def cases_of(forecast: Forecast) -> Floats:
    return class_counts(forecast.observed, forecast.probabilities.shape[1])


def ranking(forecast: Forecast, cases: Floats, position: int) -> Ranking:
    """Set one class against the others."""
    events = cases[:, position]
    return Ranking.of(forecast.probabilities[:, position], events, forecast.sizes - events)


def judged_classes(cases: Floats) -> list[int]:
    """List the second of two classes, or each of several that occurs."""
    return [1] if cases.shape[1] == 2 else np.flatnonzero(cases.any(axis=0)).tolist()


def given_to_truth(forecast: Forecast) -> tuple[Floats, Floats]:
    """Return the cases, and the probability of each, with a column for classes never seen."""
    cases = cases_of(forecast)
    unseen = forecast.sizes * (forecast.values >= cases.shape[1])
    return np.column_stack([cases, unseen]), np.pad(forecast.probabilities, ((0, 0), (0, 1)))


def _of_classes(forecast: Forecast, is_baseline: bool, loss: Floats | None) -> Measures:
    (every, chances), sizes = given_to_truth(forecast), forecast.sizes
    cases, total = every[:, :-1], sizes.sum()
    judged = judged_classes(cases)
    ranked = forecast
    if is_baseline:
        ranked = replace(forecast, probabilities=np.zeros_like(forecast.probabilities))
    areas = np.array([ranking(ranked, cases, at).auc() for at in judged]).reshape(-1, 2)
    squares = (every * (1 - chances) ** 2 + (sizes[:, None] - every) * chances**2).sum(axis=0)
    counts = cross_counts(every, forecast.predicted.astype(int))
    right, true, said = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    with np.errstate(all="ignore"):
        scores = {
            "auc": areas[:, 0].sum() / len(judged),
            "brier": (squares[1] if cases.shape[1] == 2 else squares.sum()) / total,
            "log_loss": -(every * np.log(chances.clip(min=EPSILON))).sum() / total + 0.0,
            "accuracy": right.sum() / total,
            "sensitivity": (right / true)[judged].sum() / len(judged),
            "specificity": (1 - (said - right) / (total - true))[judged].sum() / len(judged),
        }
        if loss is not None:  # which has no price for a class that the models never saw
            priced = counts[:-1, :-1]
            scores["cost"] = (priced * loss).sum() / priced.sum()
    return Measures(scores, areas[0, 1] if cases.shape[1] == 2 else np.nan)
