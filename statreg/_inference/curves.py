"""The figures behind a picture of one predictor's effect."""

from collections.abc import Sequence
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Combinations, Fitted, Link, Parametric
from statreg._contract.links import IDENTITY, LINKS
from statreg._design import Factor, ModelFrame, Numbers, as_text
from statreg._design.profile import SHARES
from statreg._errors import StatregError, listing
from statreg._inference.averages import Quantities, estimated
from statreg._inference.marginal import Asked, marginal_means, to_undo
from statreg._inference.plots.binning import bin_count
from statreg._inference.response_scale import as_ratios, response_transformation
from statreg._inference.tidy import tidy_frame
from statreg._inference.what_if import Prediction, averaged
from statreg._stored import without_rows

_BAND = ["estimate", "conf_low", "conf_high"]


class Axis(NamedTuple):
    """A column's values in a picture. Those of a quantity have no labels."""

    name: str
    points: Numbers | Factor
    labels: tuple[str, ...]

    def settings(self) -> list[dict[str, Numbers | Factor]]:
        return [{self.name: self.points.take(np.array([at]))} for at in range(len(self.points))]


def mean_bands(fit: Parametric, x: Axis, by: Axis | None, level: float) -> Floats:
    """Return marginal means and their limits: 3 by the values of `by`, those of x, and outcomes."""
    at = {by.name: by.points} if by and not by.labels else None
    means = marginal_means(fit, Asked(x.name, by.name if by else None, at))
    frame = tidy_frame(means.estimate(means.cells.combinations, means.cells.offsets), level)
    for step in to_undo(fit, "response"):
        frame = step.means(frame)
    codes, count = means.cells.codes, len(frame)
    places = (
        codes[means.by[0]] if by else np.zeros(count, int),
        codes[means.compared[0]],
        codes[means.by[-1]] if fit.outcomes else np.zeros(count, int),
    )
    if len(set(zip(*places, strict=True))) < count:
        parents = [name for name in codes if name != x.name and not (by and name == by.name)]
        raise StatregError(f"These levels are nested in {listing(parents)}. Give that as by.")
    bands = np.full((3, len(by.points) if by else 1, len(x.points), len(fit.outcomes) or 1), np.nan)
    bands[:, *places] = frame[_BAND].to_numpy().T
    return bands.clip(0, 1) if fit.outcomes else bands


def average_bands(fit: Fitted, x: Axis, by: Axis | None, level: float) -> Floats:
    """Return average predictions, as `mean_bands` does means. A tree's have no limits."""
    found = _averages(fit, x.settings(), by)
    frame = tidy_frame(figures := _estimated(fit, found), level)
    link = _interval_link(fit)
    with np.errstate(all="ignore"):
        eta = link.apply(figures.estimates)
        limits = link.interval(eta, figures.margins(level) / np.abs(link.slope(eta)))
    frame["conf_low"], frame["conf_high"] = limits
    if undone := response_transformation(fit):
        frame = undone.means(frame)
    return np.asarray(frame[_BAND].to_numpy().T.reshape(3, *found.values.shape))


def ratio_name(fit: Fitted) -> str:
    """Say which ratio the model's coefficients give, or "" where it is that of the averages."""
    if not isinstance(fit, Parametric) or fit.outcomes:
        return ""
    undone = response_transformation(fit)
    if undone and not (fit.link is IDENTITY and undone.ratio_heading):
        raise StatregError(
            f"A model of {fit.schema.response.label} gives no ratios. Leave out reference=."
        )
    return "ratio of geometric means" if undone else fit.facts.ratio


def ratio_bands(
    fit: Fitted, x: Axis, by: Axis | None, reference: Numbers | Factor, level: float
) -> Floats:
    """Return ratios against x = `reference`, as `mean_bands` does means."""
    on_link = bool(ratio_name(fit))
    found = _averages(fit, [*x.settings(), {x.name: reference}], by, on_link)
    values, gradients = found if on_link else found.log()
    logs = Quantities(values[:, :-1] - values[:, -1:], gradients[:, :-1] - gradients[:, -1:])
    frame, undone = tidy_frame(_estimated(fit, logs), level), response_transformation(fit)
    frame = undone.differences(frame) if undone and on_link else as_ratios(frame)
    return np.asarray(frame[_BAND].to_numpy().T.reshape(3, *logs.values.shape))


def _averages(
    fit: Fitted,
    settings: Sequence[dict[str, Numbers | Factor]],
    by: Axis | None,
    on_link: bool = False,
) -> Quantities:
    lines = by.settings() if by else [{}]
    questions = [Prediction(line | own) for line in lines for own in settings]
    values, gradients = averaged(fit, questions, on_link=on_link).found
    shape = len(lines), len(settings), values.shape[1]
    return Quantities(values.reshape(shape), gradients.reshape(*shape, gradients.shape[-1]))


def _estimated(fit: Fitted, found: Quantities) -> Combinations:
    if isinstance(fit, Parametric):
        return estimated(fit, found)
    return Combinations(found.values.ravel(), np.full(found.values.size, np.nan), np.inf)


def _interval_link(fit: Fitted) -> Link:
    """On the link's scale, limits stay within the range that a mean can have."""
    if not isinstance(fit, Parametric):
        return IDENTITY
    return LINKS["logit"] if fit.outcomes else fit.link


def is_binary(fit: Fitted) -> bool:
    labels = fit.profile[fit.schema.response.name].labels
    is_coded = labels in (("0", "1"), ("FALSE", "TRUE")) and not fit.outcomes
    return fit.facts.outcome == "event" or len(fit.outcomes) == 2 or is_coded


def observed_rates(fit: Fitted, x: Axis, by: Axis | None) -> tuple[Floats, Floats]:
    """Return the places and the rates of groups of rows, by the values of `by` and along x."""
    lines, edges = len(by.points) if by else 1, np.empty(0)
    if not x.labels:
        bins = bin_count(fit.nobs // lines)
        quantiles = fit.profile[x.name].at(*SHARES).values
        edges = np.unique(np.interp(np.arange(1, bins) / bins, SHARES, quantiles))
    work = partial(_rate_sums, without_rows(fit), x, by, edges)
    weights, places, events = fit.training.frames.reduce(work, add)
    with np.errstate(all="ignore"):
        return places / weights, events / weights


def _rate_sums(fit: Fitted, x: Axis, by: Axis | None, edges: Floats, frame: ModelFrame) -> Floats:
    places, bins = _binned(fit, frame, x, edges)
    lines = np.zeros_like(bins)
    if by:
        values = by.points.values if isinstance(by.points, Numbers) else np.empty(0)
        lines = _binned(fit, frame, by, (values[1:] + values[:-1]) / 2)[1]
    shape = len(by.points) if by else 1, len(x.labels) or len(edges) + 1
    rows = (bins >= 0) & (lines >= 0)
    cells, weights = (lines * shape[1] + bins)[rows], fit.row_weights(frame)[rows]
    terms = 1.0, places[rows], fit.observed(frame).values[rows]
    sums = [np.bincount(cells, weights * own, shape[0] * shape[1]) for own in terms]
    return np.array(sums, float).reshape(3, *shape)


def _binned(fit: Fitted, frame: ModelFrame, axis: Axis, edges: Floats) -> tuple[Floats, Ints]:
    """Return each row's place on an axis, and its level or interval; -1 where it is missing."""
    column = frame.column(axis.name, fit.schema.learned)
    if axis.labels or isinstance(column, Factor):
        codes = as_text(column).codes_in(axis.labels)
        return codes.astype(float), codes
    return column.values, np.where(column.missing(), -1, np.searchsorted(edges, column.values))
