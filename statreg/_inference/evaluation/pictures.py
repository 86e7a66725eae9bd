"""The pictures of an evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._document.figures import COLOURS, MARKERS, finish, new_figure, wrap_labels
from statreg._document.marks import draw_cloud
from statreg._document.rounding import fixed, significant
from statreg._document.wrapping import wrapped
from statreg._inference.classes import Ranking, are_events
from statreg._inference.evaluation.forecasts import Forecast, Target
from statreg._inference.evaluation.measures import cases_of, judged_classes, ranking
from statreg._inference.evaluation.trials import Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_VERTICES = 2_000
_MOST_BINS, _ROWS_IN_BIN = 10, 20
_CHANCE: dict[str, Any] = {"color": "0.55", "linewidth": 0.9, "linestyle": ":"}


class _Curve(NamedTuple):
    name: str
    ranking: Ranking


def draw(
    target: Target,
    trial: Trial,
    scores: pd.DataFrame,
    response: str,
    classes: tuple[str, ...],
    title: str,
) -> Figure:
    forecasts = dict(zip(target.names, trial.forecasts, strict=False))
    if target.kind == "class":
        figure = _draw_classes(classes, forecasts)
    else:
        across = min(3, len(forecasts))
        down = -(-len(forecasts) // across)
        figure = new_figure(max(4.8, 3.4 * across), 0.4 + 3.5 * down)
        for at, (name, forecast) in enumerate(forecasts.items(), start=1):
            first = figure.axes[0] if figure.axes else None
            ax = figure.add_subplot(down, across, at, sharex=first, sharey=first)
            if target.kind == "time":
                _draw_survival(ax, forecast)
                score = f"concordance {fixed(scores[name]['concordance'], 3)}"
            else:
                _draw_agreement(ax, forecast, response)
                score = f"RMSE {significant(scores[name]['rmse'])}"
            ax.set_title(f"{name}\n{score}", fontsize=10)
    figure.suptitle(wrapped(title, int(11 * figure.get_figwidth())), fontsize=11)
    for ax in figure.axes:
        wrap_labels(ax)
        finish(ax)
    return figure


def _draw_agreement(ax: Axes, forecast: Forecast, response: str) -> None:
    draw_cloud(ax, forecast.predicted, forecast.values)
    both = np.append(forecast.predicted, forecast.values)
    ax.plot(*[[both.min(), both.max()]] * 2, **_CHANCE)
    ax.set(xlabel="Predicted", ylabel=f"Observed {response}")


def _draw_survival(ax: Axes, forecast: Forecast) -> None:
    """Draw Kaplan and Meier's curve for each third of the rows, as far as ties allow."""
    risks = forecast.predicted
    thirds = np.minimum(2, 3 * (pd.Series(risks).rank().to_numpy() - 0.5) // len(risks))
    for third, name in enumerate(("Low", "Middle", "High")):
        if not len((own := forecast.take(thirds == third)).values):
            continue
        times, places = np.unique(own.values, return_inverse=True)
        entered, left = (np.searchsorted(np.sort(x), times) for x in (own.entries, own.values))
        surviving = np.cumprod(1 - np.bincount(places, own.sizes) / (entered - left))
        steps = _thinned(np.append(min(0, times[0]), times), np.append(1, surviving))
        ax.step(*steps, where="post", color=COLOURS[third], label=f"{name} ({len(places):,} rows)")
    ax.set(xlabel="Time", ylabel="Share without an event", ylim=(-0.02, 1.02))
    ax.legend(title="Predicted risk", fontsize=8, title_fontsize=8, frameon=False)


def _draw_classes(labels: tuple[str, ...], forecasts: dict[str, Forecast]) -> Figure:
    """Two classes have a curve for each model; more have a row of panels for each model."""
    if len(labels) == 2:
        rows = {"": [_Curve(n, ranking(own, cases_of(own), 1)) for n, own in forecasts.items()]}
    else:
        rows = {name: list(_each_class(own, labels)) for name, own in forecasts.items()}
    found = f"“{labels[1]}”" if len(labels) == 2 else "the class"
    found = "events" if are_events(labels) else found
    figure = new_figure(10.2, 0.4 + 3.6 * len(rows))
    panels = figure.subplots(len(rows), 3, squeeze=False)
    for (roc, calibration, gain), (model, curves) in zip(panels, rows.items(), strict=True):
        _draw_curves(roc, calibration, gain, curves)
        roc.set(xlabel="1 − specificity", ylabel="Sensitivity")
        calibration.set(xlabel="Predicted probability", ylabel=f"Observed share of {found}")
        gain.set(xlabel="Likeliest share of rows", ylabel=f"Share of {found} found")
        for ax, title in ((roc, "ROC curve"), (calibration, "Calibration"), (gain, "Gain")):
            ax.set_title(f"{title}\n{model}" if model else title, fontsize=10)
    return figure


def _each_class(forecast: Forecast, labels: tuple[str, ...]) -> Iterator[_Curve]:
    cases = cases_of(forecast)
    for at in judged_classes(cases):
        yield _Curve(labels[at], ranking(forecast, cases, at))


def _draw_curves(roc: Axes, calibration: Axes, gain: Axes, curves: list[_Curve]) -> None:
    lines, names, reach = [], [], 0.0
    for at, (name, own) in enumerate(curves):
        colour, found = COLOURS[at % len(COLOURS)], _running_share(own.events)
        lines += roc.plot(*_thinned(_running_share(own.others), found), color=colour)
        names.append(f"{wrapped(name, 24)}, AUC {fixed(own.auc()[0], 3) or 'NA'}")
        gain.plot(*_thinned(_running_share(own.events + own.others), found), color=colour)
        predicted, observed = _bins(own)
        marker = MARKERS[at % len(MARKERS)]
        calibration.plot(predicted, observed, color=colour, marker=marker, markersize=4, lw=1)
        reach = max(reach, predicted.max(), observed.max())
    # A rare class would otherwise huddle in a corner.
    for ax, end in ((roc, 1.0), (gain, 1.0), (calibration, min(1.0, 1.1 * reach) or 1.0)):
        ax.plot([0, end], [0, end], **_CHANCE)
        ax.set(xlim=(-0.02 * end, 1.02 * end), ylim=(-0.02 * end, 1.02 * end))
    if len(curves) <= len(COLOURS):
        roc.legend(lines, names, loc="lower right", fontsize=8, frameon=False)


def _running_share(counts: Floats) -> Floats:
    return np.asarray(np.append(0, np.cumsum(counts)) / (counts.sum() or np.nan))


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    kept = np.linspace(0, len(x) - 1, min(len(x), _MOST_VERTICES)).round().astype(int)
    return x[kept], y[kept]


def _bins(own: Ranking) -> tuple[Floats, Floats]:
    """Return the mean probability and the share of events, in bins of about equal size."""
    sizes = own.events + own.others
    count = np.clip(sizes.sum() // _ROWS_IN_BIN, 5, _MOST_BINS)
    bins = pd.factorize((np.cumsum(sizes) - sizes / 2) * count // sizes.sum())[0]
    totals = np.bincount(bins, sizes)
    return np.bincount(bins, own.probabilities * sizes) / totals, np.bincount(
        bins, own.events
    ) / totals
