"""A panel for each leaf of a survival tree: its rule, over its Kaplan-Meier curve."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from statreg._design import FollowUp
from statreg._document.figures import GREY, finish, new_figure
from statreg._document.wrapping import wrapped
from statreg._errors import StatregError, counted
from statreg._models.survival.curves import Curve
from statreg._models.survival.kaplan_meier import SurvivalCurves
from statreg._models.survival.picture import draw_curve
from statreg.tree._fit import FittedTree
from statreg.tree._reading.labels import leaf_conditions, value_labels

MOST_PANELS = 16
_ACROSS = 4
_LEVEL = 0.95


def draw_survival(fit: FittedTree, by_leaf: SurvivalCurves) -> Figure:
    """The panels run from low risk to high."""
    curves = {int(name.removeprefix("node=")): curve for name, curve in by_leaf._curves.items()}
    leaves, numbers = np.flatnonzero(fit.tree.is_leaf), fit.tree.nodes["number"]
    rules, risks = dict(zip(leaves, leaf_conditions(fit), strict=True)), value_labels(fit, 3)
    shown = sorted((at for at in leaves if numbers[at] in curves), key=fit.values.__getitem__)
    if not 0 < len(shown) <= MOST_PANELS:
        raise StatregError(
            f"The rows reach {len(shown):,} leaves, and the picture takes from 1 to "
            f"{MOST_PANELS}. Draw prune(leaves={MOST_PANELS}), or read the table of survfit()."
        )
    down = math.ceil(len(shown) / _ACROSS)
    across = math.ceil(len(shown) / down)
    titles = ["\n".join(wrapped(c.in_signs(), 30) for c in rules[at]) or "All rows" for at in shown]
    lines = max(title.count("\n") for title in titles) + 1
    figure = new_figure(max(4.8, 0.6 + 2.1 * across), 0.7 + down * (2.0 + 0.15 * lines))
    whole = _pooled(list(curves.values()))
    end = float(whole.follow_up.stop.max()) or 1.0
    figure.supxlabel(by_leaf._labels.column("time"), fontsize="medium")
    figure.supylabel("Share without the event", fontsize="medium")
    figure.suptitle(
        f"Each leaf's Kaplan-Meier curve and {_LEVEL:.0%} band; all rows in grey",
        fontsize="small",
        color=GREY,
    )
    for place, (at, title) in enumerate(zip(shown, titles, strict=True)):
        ax, curve = figure.add_subplot(down, across, place + 1), curves[numbers[at]]
        times, heights = np.r_[0, whole.times[1:], end], np.r_[whole.survival, whole.survival[-1]]
        ax.plot(times, heights, drawstyle="steps-post", color="0.65", linewidth=1)
        draw_curve(ax, curve, _LEVEL, f"Node {numbers[at]}", 0)
        events = counted(int(curve.follow_up.event.sum()), "event")
        heading = f"Node {numbers[at]}: relative risk {risks[at]}"
        size = f"{counted(len(curve.weights), 'row')}, {events}"
        ax.set_title(f"{title}\n{heading}\n{size}", loc="left", fontsize=8)
        ax.set(xlim=(0, 1.03 * end), ylim=(0, 1.04))
        ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
        ax.tick_params(labelsize=8, labelleft=place % across == 0)
        ax.spines[["top", "right"]].set_visible(False)
        finish(ax)
    return figure


def _pooled(curves: list[Curve]) -> Curve:
    starts, stops, events = zip(*(curve.follow_up for curve in curves), strict=True)
    start = None if starts[0] is None else np.concatenate(starts)
    times = FollowUp(start, np.concatenate(stops), np.concatenate(events))
    return Curve.of(times, np.concatenate([curve.weights for curve in curves]), robust=False)
