"""The picture of the training rows over a tree's regions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from statreg._arrays import Floats, Ints
from statreg._document.console import display_width
from statreg._document.figures import (
    COLOURS,
    finish,
    marker,
    note_below,
    panel,
    side_legend,
    wrap_labels,
)
from statreg._document.wrapping import wrapped
from statreg._errors import StatregError, counted, listing, suggestion
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature
from statreg.tree._pictures.colours import Palette, shades, tint
from statreg.tree._pictures.drawing import node_labels, shown_number
from statreg.tree._pictures.regions import Box, divide
from statreg.tree._pictures.scales import Scale, feature_scale, response_scale
from statreg.tree._reading.labels import feature_value_label

_MOST_POINTS = 3000
_MOST_LEGEND_ROWS = 16
_MOST_RINGS = 25  # beyond which they would merge
_SHADES = ListedColormap(colormaps["YlGnBu"](np.linspace(0.03, 0.68, 256)))


def draw_partition(fit: FittedTree, chosen: list[int], colours: Palette, ax: Axes | None) -> Figure:
    across, up = [*(feature_scale(fit, i) for i in chosen), response_scale(fit)][:2]
    whole = {i: scale.span for i, scale in zip(chosen, (across, up), strict=False)}
    regions, held = divide(fit, whole)
    inside = [(s.span[0] <= s.values) & (s.values <= s.span[1]) for s in (across, up)]
    rows = visible = np.flatnonzero(inside[0] & inside[1])
    if len(rows) > _MOST_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False))
    points = across.points(rows, 1), up.points(rows, 2)
    nodes = np.array([node for node, _ in regions])
    corners = _corners([box for _, box in regions], chosen, across, up)

    width = max(4.8, across.room[0]) + max(0.6, up.room[1]) + 1.4
    ax = panel(ax, width, max(4.0, up.room[0]) + 0.8)
    ax.set(xlim=across.place(across.span), ylim=up.place(up.span))
    across.dress(ax.xaxis)
    up.dress(ax.yaxis)
    size = float(np.clip(6000 / max(1, len(rows)), 6, 28))
    if fit.method == "class":
        _draw_classes(ax, fit, nodes, corners, rows, points, size, colours)
    elif len(chosen) == 2:
        _draw_means(ax, fit, nodes, corners, rows, points, size, colours)
    else:
        _draw_steps(ax, fit, nodes, corners, points, size, (colours or COLOURS)[0])
    wrap_labels(ax, 40)
    note_below(ax, _notes(fit, held, (across, up), len(rows), len(visible)))
    return finish(ax)


def choose_features(fit: FittedTree, x: str | None, y: str | None) -> list[int]:
    if x is None and y is None:
        nodes = fit.tree.nodes[~fit.tree.is_leaf]
        strongest_first = nodes["rule"][np.lexsort((nodes["number"], -nodes["complexity"]))]
        found = list(dict.fromkeys(fit.tree.rules["variable"][strongest_first].tolist()))
        return found[:2] or [int(np.isnan(fit.sample.x).all(axis=1).argmin())]
    names = [feature.name for feature in fit.features]
    given = [str(name).strip("`") for name in (x, y) if name is not None]
    for name in given:
        if name not in names:
            raise StatregError(
                f"{name!r} is not a predictor of this tree.{suggestion(name, names)} "
                f"Its predictors are {listing(names)}."
            )
        if np.isnan(fit.sample.x[names.index(name)]).all():
            raise StatregError(f"{name} is missing in every row. Choose another predictor.")
    if len(set(given)) < len(given):
        raise StatregError(f"x and y are both {x!r}. Give two predictors, or x alone.")
    return [names.index(name) for name in given]


def _corners(boxes: list[Box], chosen: list[int], across: Scale, up: Scale) -> Floats:
    """Return, by box, its four corners anticlockwise from the lower left, each as x and y."""
    xs = across.place([box[chosen[0]] for box in boxes])
    ys = up.place([box[chosen[1]] for box in boxes] if chosen[1:] else [up.span] * len(boxes))
    return np.stack([xs[:, [0, 1, 1, 0]], ys[:, [0, 0, 1, 1]]], axis=-1)


def _draw_regions(ax: Axes, corners: Floats, **fill: Any) -> PolyCollection:
    width = 0.7 if len(corners) <= 100 else 0.2
    regions = PolyCollection(list(corners), edgecolors="face", zorder=0, **fill)
    borders = PolyCollection(list(corners), fc="none", ec="0.2", lw=width, zorder=1.5)
    for collection in (regions, borders):
        ax.add_collection(collection, autolim=False)
    return regions


def _draw_classes(
    ax: Axes,
    fit: FittedTree,
    nodes: Ints,
    corners: Floats,
    rows: Ints,
    points: tuple[Floats, Floats],
    size: float,
    colours: Palette,
) -> None:
    predicted, true = fit.values.astype(int), fit.sample.outcome.slot[rows]
    _draw_regions(ax, corners, facecolors=[tint(colours[k], 0.16) for k in predicted[nodes]])
    handles, labels, (xs, ys) = [], [], points
    wrong = true != predicted[fit.homes("Plotting the rows")[1][rows]]
    has_rings = np.count_nonzero(wrong) <= _MOST_RINGS
    hollow: dict[str, Any] = {"fc": "white", "lw": 0.35 + size / 50}
    for k in np.unique(true).tolist():
        solid: dict[str, Any] = {"fc": colours[k], "ec": "white", "lw": size / 60}
        missed = solid | {"zorder": 2} if has_rings else hollow | {"ec": colours[k], "zorder": 0.9}
        for part, style in (((true == k) & wrong, missed), ((true == k) & ~wrong, solid)):
            marks = ax.scatter(xs[part], ys[part], size, marker=marker(k), **style)
        handles.append(marks)
        labels.append(fit.classes.labels[k])
    if len(labels) > _MOST_LEGEND_ROWS:
        handles, labels = [], []  # the regions are named, and so many marks cannot be told apart
    if has_rings:
        ring: dict[str, Any] = {"fc": "none", "ec": "black", "lw": 0.2 + size / 35}
        handles.append(ax.scatter(xs[wrong], ys[wrong], 3.5 * size, zorder=2, **ring))
    else:
        handles.append(ax.scatter([], [], size, ec="0.3", **hollow))
    labels.append(f"Misclassified ({np.count_nonzero(wrong):,})")
    side_legend(ax, fit.schema.response.name, handles, labels, (28 / size) ** 0.5)
    _name_regions(ax, fit, nodes, corners, points)


def _draw_means(
    ax: Axes,
    fit: FittedTree,
    nodes: Ints,
    corners: Floats,
    rows: Ints,
    points: tuple[Floats, Floats],
    size: float,
    colours: Palette,
) -> None:
    response, values = response_scale(fit), fit.values[nodes]
    # One early event is a huge relative risk, which would leave no shades for the regions.
    low, high = np.nanquantile(fit.values if fit.method == "exp" else response.values, [0.02, 0.98])
    shading: dict[str, Any] = {"cmap": shades(colours) if colours else _SHADES}
    shading["norm"] = Normalize(min(low, values.min()), max(high, values.max()))
    regions = _draw_regions(ax, corners, array=values, **shading)
    ax.scatter(*points, size, response.values[rows], ec="0.15", lw=size / 50, **shading)
    bar = ax.figure.colorbar(regions, ax=ax, extend="both", aspect=30, pad=0.02)
    bar.set_label(wrapped(response.name, 44))
    bar.ax.tick_params(labelsize=9, length=3, width=0.7)
    finish(bar.ax)
    _name_regions(ax, fit, nodes, corners, points)


def _draw_steps(
    ax: Axes,
    fit: FittedTree,
    nodes: Ints,
    corners: Floats,
    points: tuple[Floats, Floats],
    size: float,
    colour: str,
) -> None:
    order = np.argsort(corners[:, 0, 0])
    nodes, edges = nodes[order], np.append(corners[order, 0, 0], corners[:, 1, 0].max())
    values, labels = fit.values[nodes], node_labels(fit)
    ax.scatter(*points, size, color="0.6", lw=0, alpha=0.8)
    ax.stairs(values, edges, baseline=None, color=colour, lw=2 if len(nodes) < 50 else 1)
    room = _room_for(ax, max((labels[node] for node in nodes), key=len))[0]
    for node, value, left, right in zip(nodes, values, edges, edges[1:], strict=False):
        if (right - left) / (edges[-1] - edges[0]) > 0.9 * room:
            centre = (left + right) / 2, value
            ax.annotate(labels[node], centre, (0, 8), textcoords="offset points", **_TAG)


_TAG: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8, "fontweight": "bold"}
_TAG["bbox"] = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.8}


def _room_for(ax: Axes, label: str, rotation: int = 0) -> Floats:
    """Return the shares of the panel's width and height that a region's name needs."""
    lines = label.split("\n")
    points = np.array([5.5 * max(map(display_width, lines)) + 5, 10 * len(lines) + 4])
    room: Floats = points[:: -1 if rotation else 1] / (np.array(ax.bbox.size) * 72 / ax.figure.dpi)
    return room


def _name_regions(
    ax: Axes, fit: FittedTree, nodes: Ints, corners: Floats, points: tuple[Floats, Floats]
) -> None:
    """Write each region's prediction where it fits and hides the fewest points."""
    to_shares, labels = ax.transLimits, node_labels(fit)
    marks = to_shares.transform(np.column_stack(points))
    steps = np.array([(a, b) for a in (0, -1, 1, -0.5, 0.5) for b in (0, 1, -1, 0.5, -0.5)])
    for node, box in zip(nodes, corners, strict=True):
        low, high = to_shares.transform(box[[0, 2]])
        label = wrapped(labels[node], 18)
        for rotation in (0, 90):
            room = _room_for(ax, label, rotation) / 0.88  # the legend takes some of the panel
            if (high - low < room).any():
                continue
            spots = (low + high) / 2 + 0.9 * steps * (high - low - room) / 2
            hidden = (np.abs(marks - spots[:, None]) < 0.65 * room).all(axis=2).sum(axis=1)
            x, y = to_shares.inverted().transform(spots[hidden.argmin()])
            ax.text(x, y, label, rotation=rotation, **_TAG)
            break


def _notes(
    fit: FittedTree, held: Mapping[int, float], scales: Sequence[Scale], drawn: int, visible: int
) -> Iterator[str]:
    if held:
        values = (
            f"{fit.features[i].name}\xa0=\xa0{_held_value(fit.features[i], x)}"
            for i, x in held.items()
        )
        kinds = ("most frequent level" if fit.features[i].levels else "median" for i in held)
        judged = " and are classified by the whole tree" * (fit.method == "class")
        yield (
            f"The tree is drawn with its other split variables at their "
            f"{' or '.join(sorted(set(kinds)))}: {listing(values)}. Points keep their own "
            f"values{judged}."
        )
    if drawn < visible:
        yield f"A random {drawn:,} of {visible:,} rows are shown."
    missing = int(np.count_nonzero(np.isnan(scales[0].values + scales[1].values)))
    reasons = {"with a missing value": missing}
    reasons["far beyond the axes"] = fit.nobs - visible - missing
    if left_out := [f"{counted(count, 'row')} {why}" for why, count in reasons.items() if count]:
        yield f"Not shown: {listing(left_out)}."


def _held_value(feature: Feature, value: float) -> str:
    label = feature_value_label(feature, value)
    return label if feature.levels else shown_number(label)
