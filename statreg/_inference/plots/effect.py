"""One predictor's effect: an interaction plot, a dose-response curve, or a curve of ratios."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Fitted, Parametric
from statreg._contract.estimates import check_level
from statreg._design import Factor, Labels, Numbers
from statreg._design.clock import as_datetimes
from statreg._design.operators import vector
from statreg._design.quantities import Quantity
from statreg._design.values import TIMES
from statreg._document.figures import (
    distinct_colours,
    finish,
    marker,
    panel,
    side_legend,
    wrap_labels,
)
from statreg._errors import DataError, StatregError
from statreg._formula import Name
from statreg._inference import curves
from statreg._inference.curves import Axis
from statreg._inference.plots.axes import plain_axis, ratio_axis
from statreg._inference.remarks import flaw_remarks
from statreg._inference.response_scale import response_transformation
from statreg._inference.settings import column_of, column_values, in_words, no_predictor
from statreg._inference.words import event_words, value_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LINES = 16
_MOST_LEVELS = 60
_MANY_ROWS = 20_000  # from which on a curve has fewer points, since each takes a pass over the rows
_DASHES = ("-", "--", ":", "-.")


class _Line(NamedTuple):
    label: str
    group: int  # of `by`
    outcome: int
    colour: str
    marker: str
    dashes: str
    shift: float  # sideways, where x has levels


def plot_effect(
    fit: Fitted,
    x: str,
    by: str | None,
    reference: Any,
    level: float,
    labels: Mapping[str, str] | None,
    ax: Axes | None,
) -> Figure:
    check_level(level)
    words = Labels.of(fit.schema, labels)
    count = 101 if fit.nobs < _MANY_ROWS else 41
    across = _axis(fit, x, count)
    groups = None if by is None else _axis(fit, by, 0)
    if groups and groups.name == across.name:
        raise StatregError(f"x and by are both {x!r}. Give by another column, or leave it out.")
    lines = _lines(fit, words, groups)
    remark = fit.facts.effects_remark
    if reference is not None:
        base = column_values(fit, across.name, reference, "reference")
        if len(base) != 1:
            raise StatregError(f"reference takes one value of {across.name}. Choose one.")
        across = _through(across, base)
        bands = curves.ratio_bands(fit, across, groups, base, level)
        against = value_words(fit, words, across.name, in_words(base))
        against = (
            against if across.labels else Quantity.of(words, Name(across.name)).amount(against)
        )
        what = _ratio_caption(fit, {own.name for own in (across, groups) if own}, against)
        name = _ratio_words(fit, words)
    elif across.labels and isinstance(fit, Parametric):
        bands, what = curves.mean_bands(fit, across, groups, level), "Marginal means"
        remark = fit.facts.means_remark
        others = set(fit.schema.predictor_columns) - {across.name, groups and groups.name}
        if not all(fit.profile[other].labels for other in others):
            what += ", at the means of other numbers"
        name = _response_words(fit, words)
    else:
        bands, what = (
            curves.average_bands(fit, across, groups, level),
            f"Average prediction over {_rows(fit)}",
        )
        name = _response_words(fit, words)
    if not np.isfinite(bands[0]).any():
        raise DataError(
            f"The data can estimate no point of this picture. effects({across.name!r}"
            f"{', ratio=True' if reference is not None else ''}) gives the reason."
        )
    has_rates = reference is None and fit.request.data is not None and curves.is_binary(fit)
    rates = curves.observed_rates(fit, across, groups) if has_rates else None
    ax = panel(ax, 6.4, 4.0)
    if reference is None:
        plain_axis(ax.yaxis, 7)
    else:
        ratio_axis(ax, bands, "y")  # first, or huge ratios would overflow matplotlib's own limits
    handles = [_draw(ax, fit, across, bands[:, own.group, :, own.outcome], own) for own in lines]
    if rates:
        _draw_rates(ax, across, *rates, lines)
    if reference is not None:
        ax.axhline(1, color="0.5", linewidth=0.8, zorder=1)
        if not across.labels:
            _draw_spread(ax, fit, across, lines[0])
            remark += " The grey bar spans the middle 50% and 90% of the rows."
    _name_axes(ax, across, _levels(fit, words, across), words.column(across.name), name)
    if len(lines) > 1 or groups:
        titles = [words.variable(fit.schema.response)] if len(fit.outcomes) > 2 else []
        titles += [words.column(groups.name)] if groups else []
        side_legend(ax, ", ".join(titles), handles, [line.label for line in lines])
    ax.set_title(_caption(fit, what, remark, level, bands, has_rates), fontsize=8.5, color="0.3")
    wrap_labels(ax)
    columns = (Quantity.of(words, Name(own.name)).name for own in (across, groups) if own)
    return finish(ax, f"{name} by {' and '.join(columns)}")


def _axis(fit: Fitted, given: str, count: int) -> Axis:
    """A quantity gets `count` points over its range, or else a low, a middle and a high one."""
    if (name := column_of(fit, given)) not in fit.schema.predictor_columns:
        raise no_predictor(fit, given)
    distribution = fit.profile[name]
    if len(distribution.labels) > _MOST_LEVELS:
        raise DataError(
            f"{name} has {len(distribution.labels):,} levels, and a picture can show "
            f"{_MOST_LEVELS}. Merge levels, or read a table of means."
        )
    if distribution.labels:
        return Axis(name, vector(distribution.points), distribution.labels)
    if distribution.quantiles is None:
        raise DataError(f"{name} has no value in the rows used. Choose another column.")
    ends, usual = distribution.at(0.0, 1.0), np.unique(distribution.at(0.1, 0.5, 0.9).values)
    values = np.linspace(ends.values[0], ends.values[1], count) if count else usual
    return Axis(name, replace(ends, values=values), ())


def _through(axis: Axis, base: Numbers | Factor) -> Axis:
    """Let a curve pass through the reference, where its band closes."""
    if axis.labels or isinstance(base, Factor) or isinstance(axis.points, Factor):
        return axis
    return axis._replace(points=replace(base, values=np.union1d(axis.points.values, base.values)))


def _levels(fit: Fitted, words: Labels, axis: Axis) -> list[str]:
    return [value_words(fit, words, axis.name, level) for level in axis.labels]


def _lines(fit: Fitted, words: Labels, by: Axis | None) -> list[_Line]:
    """Of two classes, the second says it all. More have a colour each. Dashes tell `by` in grey."""
    names = [""]
    if by:
        names = _levels(fit, words, by) or [in_words(own[by.name]) for own in by.settings()]
    outcomes = [words.level(fit.schema.response, outcome) for outcome in fit.outcomes]
    classes = list(enumerate(outcomes)) if len(outcomes) > 2 else []
    if len(names) * max(1, len(classes)) > _MOST_LINES:
        raise DataError(
            f"This would draw {len(names) * max(1, len(classes)):,} lines, and a picture can tell "
            f"{_MOST_LINES} apart. Merge levels, or exchange x and by."
        )
    cells = [(k, own, g) for k, own in classes or [(-1, "")] for g in range(len(names))]
    return [
        _Line(
            ", ".join(filter(None, [own, names[group]])),
            group,
            outcome,
            distinct_colours(len(classes or names))[outcome if classes else group],
            marker(group if by else at),
            _DASHES[group % len(_DASHES)],
            min(0.6, 0.1 * len(cells)) * ((at + 0.5) / len(cells) - 0.5),
        )
        for at, (outcome, own, group) in enumerate(cells)
    ]


def _places(across: Axis, values: Floats, line: _Line) -> Any:
    if across.labels:
        return values + line.shift
    assert isinstance(across.points, Numbers)
    if across.points.kind in TIMES:
        return np.asarray(as_datetimes(replace(across.points, values=values).clock_seconds()))
    return values


def _draw(ax: Axes, fit: Fitted, across: Axis, band: Floats, line: _Line) -> Any:
    middle, low, high = np.where(np.isfinite(band), band, np.nan)
    style: dict[str, Any] = {"color": line.colour, "linestyle": line.dashes, "zorder": 3}
    if across.labels:
        places = _places(across, np.arange(len(middle), dtype=float), line)
        ax.vlines(places, low, high, color=line.colour, linewidth=1.6)
        # Lines help to compare the groups' profiles; alone, one would suggest values in between.
        style |= {} if line.label else {"linestyle": "none"}
        return ax.plot(places, middle, marker=line.marker, linewidth=1.1, **style)[0]
    assert isinstance(across.points, Numbers)
    places = _places(across, across.points.values, line)
    if np.isfinite(low).any():
        ax.fill_between(places, low, high, color=line.colour, alpha=0.16, linewidth=0)
    steps = "default" if isinstance(fit, Parametric) else "steps-mid"
    return ax.plot(places, middle, linewidth=1.8, drawstyle=steps, **style)[0]


def _draw_rates(ax: Axes, across: Axis, places: Floats, rates: Floats, lines: list[_Line]) -> None:
    for line in lines:
        seen = np.isfinite(rates[line.group])
        style: dict[str, Any] = {"edgecolors": line.colour, "marker": line.marker, "zorder": 2.5}
        own = _places(across, places[line.group, seen], line)
        ax.scatter(own, rates[line.group, seen], s=45, facecolors="none", **style)


def _draw_spread(ax: Axes, fit: Fitted, across: Axis, line: _Line) -> None:
    """Show where the rows lie, since a curve's ends may rest on very few."""
    for shares, height in (((0.05, 0.95), 0.008), ((0.25, 0.75), 0.025)):
        low, high = _places(across, fit.profile[across.name].at(*shares).values, line)
        ax.axvspan(low, high, 0, height, color="0.45", linewidth=0)


def _name_axes(ax: Axes, across: Axis, levels: list[str], x: str, y: str) -> None:
    from matplotlib.dates import ConciseDateFormatter

    ax.set_xlabel(x, fontsize=10)
    ax.set_ylabel(y, fontsize=10)
    if across.labels:
        ax.set_xticks(np.arange(len(levels)), levels)
        ax.set_xlim(-0.5, len(across.labels) - 0.5)
    elif isinstance(across.points, Numbers) and across.points.kind in TIMES:
        locator = ax.xaxis.get_major_locator()
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def _response_words(fit: Fitted, words: Labels) -> str:
    name = words.variable(fit.schema.response)
    if len(fit.outcomes) > 2:
        return "Probability"
    if curves.is_binary(fit):
        return f"Probability of {event_words(fit, words)}"
    if undone := response_transformation(fit):
        kind = ", geometric mean" if undone.ratio_heading else ", back-transformed"
        return words.expression(undone.of) + (kind if undone.remark else "")
    relative = "Relative hazard" if fit.facts.ratio else "Relative risk"
    return {"time": relative, "rate": "Rate"}.get(fit.facts.outcome, name)


def _ratio_words(fit: Fitted, words: Labels) -> str:
    if len(fit.outcomes) > 2:
        return "Ratio of probabilities"
    undone, is_binary = response_transformation(fit), curves.is_binary(fit)
    ratio = curves.ratio_name(fit) or ("risk ratio" if is_binary else "ratio of means")
    node = undone.of if undone and curves.ratio_name(fit) else fit.schema.response.node
    name = event_words(fit, words) if is_binary else words.expression(node)
    name = Quantity.of(words, node).name if name == words.expression(node) else name
    return ratio.capitalize() + ("" if fit.facts.outcome == "time" else f" for {name}")


def _ratio_caption(fit: Fitted, shown: set[str], against: str) -> str:
    """A model's own ratio is the same for all rows, unless x interacts with what is not shown."""
    if not curves.ratio_name(fit):
        return f"Ratio against {against}, of averages over {_rows(fit)}"
    variables = fit.schema.predictors
    terms = [
        {x for own in term for x in variables[own].sources} for term in fit.schema.formula.terms
    ]
    if any(columns & shown and columns - shown for columns in terms):
        return f"Ratio against {against}, averaged on the log scale over {_rows(fit)}"
    is_adjusted = any(columns - shown for columns in terms)
    return f"{'Adjusted ratio' if is_adjusted else 'Ratio'} against {against}"


def _rows(fit: Fitted) -> str:
    return f"the {fit.nobs:,} rows used"


def _caption(
    fit: Fitted, text: str, remark: str, level: float, bands: Floats, has_rates: bool
) -> str:
    if np.isfinite(bands[1]).any():
        text += f", with {100 * level:g}% confidence intervals"
    sentences = [f"{text}.", remark.strip()]
    if has_rates:
        sentences.append("Open marks are observed rates, not adjusted for other predictors.")
    if np.isnan(bands[0]).any():
        sentences.append("What the data cannot estimate is left out.")
    if isinstance(fit, Parametric):
        sentences += flaw_remarks(fit)
    return " ".join(filter(None, sentences))
