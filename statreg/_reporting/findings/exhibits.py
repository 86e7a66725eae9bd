"""Findings that a sentence cannot hold: a table for an interaction, and a picture of effects."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statreg._document.blocks import Align, Span, Table
from statreg._document.figures import finish, panel, wrap_labels
from statreg._inference.plots.axes import plain_axis, ratio_axis
from statreg._inference.plots.coefficients import draw_intervals, row_inches
from statreg._inference.words import capitalized
from statreg._reporting.findings.comparisons import Contrast
from statreg._reporting.findings.evidence import Findings, clearest
from statreg._reporting.findings.sentences import (
    contrast_figures,
    prediction_figures,
    response_name,
)
from statreg._reporting.findings.subjects import Subject

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LINES = 20
_MOST_COLUMNS = 6
_NAME_WIDTH = 44


class Effect(NamedTuple):
    words: str
    contrast: Contrast


def interaction_table(found: Findings, across: Subject, down: Subject) -> Table | None:
    """Give the average prediction for each pair of values, and for two columns their contrast."""
    measure, conditions = found.measure, down.conditions
    points = across.spread if across.form == "curve" else across.points
    if not (conditions and 1 < len(points) <= _MOST_COLUMNS) or measure.classes:
        return None
    grid = [[{**row.setting, **point.setting} for point in points] for row in conditions]
    values = measure.predictions([cell for row in grid for cell in row])[:, 0]
    texts = np.reshape(prediction_figures(measure, values.tolist()), (len(grid), -1))
    columns = {}
    if np.isfinite(values).any():
        columns = {(at, point.words): texts[:, at].tolist() for at, point in enumerate(points)}
    spans = (Span(across.quantity.title, 1, len(columns)),) * bool(columns)
    if across.is_pair:
        contrasts = found.contrasts_by(across, down)
        if any(math.isfinite(own.estimate) for own in contrasts):
            shown = [contrast_figures(measure, own, contrasts) for own in contrasts]
            cells = [f"{x} ({low} to {high})" if low else x for x, low, high in shown]
            columns[-1, f"{_contrast_name(found)} (95% CI)"] = cells
    if not columns:
        return None
    align: list[Align] = ["center" if at < 0 else "decimal" for at, _ in columns]
    rows = zip((row.words for row in conditions), *columns.values(), strict=True)
    what = f"Predicted {predicted_name(found)}" if spans else capitalized(response_name(found))
    notes = ["Averages of the model's predictions, with the other variables as observed."]
    if across.is_pair:
        notes.append(f"The last column sets {points[1].words} against {points[0].words}.")
    if (texts == "").any() and spans:
        notes.append("A blank is a combination that the data cannot estimate.")
    return Table(
        (down.quantity.title, *(words for _, words in columns)),
        tuple(rows),
        ("left", *align),
        f"{what}, by {across.name} and {down.name}",
        (" ".join(notes),),
        spans=spans,
    )


def predicted_name(found: Findings) -> str:
    measure, name = found.measure, response_name(found)
    if measure.is_probability:
        return "probability of each class" if measure.classes else f"probability of {name}"
    unit = measure.quantity.unit
    return f"{'geometric mean of ' * bool(measure.log_unit)}{measure.quantity.name}" + (
        f" ({unit})" if unit else ""
    )


def _contrast_name(found: Findings) -> str:
    measure = found.measure
    if measure.ratio:
        return "Ratio" if measure.log_unit else capitalized(measure.ratio)
    return "Difference, percentage points" if measure.is_probability else "Difference"


def comparable_effects(found: Findings) -> tuple[list[Effect], bool]:
    """List as many effects as a picture holds, the clearest first; and say if that is all."""
    usable = [own for own in found.effects if own.subject.form != "curve" and own.p_value >= 0]
    ranked = [*clearest(usable), *(own for own in usable if not own.is_clear)]
    sizes = np.cumsum([len(own.subject.points) - 1 for own in ranked])
    chosen = [own for own, size in zip(ranked, sizes, strict=True) if size <= _MOST_LINES]
    effects = [effect for own in usable if own in chosen for effect in _effects(found, own.subject)]
    return effects, len(chosen) == len(usable)


def _effects(found: Findings, subject: Subject) -> Iterator[Effect]:
    title = subject.quantity.title
    for point, contrast in zip(subject.points[1:], found.contrasts(subject), strict=True):
        steps = f"{title}: {point.words} versus {subject.points[0].words}"
        if all(map(math.isfinite, contrast)):
            yield Effect(title if subject.form == "yes" else steps, contrast)


def plot_effects(found: Findings, effects: Sequence[Effect]) -> Figure:
    measure, names = found.measure, [effect.words for effect in effects]
    figures = np.array([effect.contrast for effect in effects]).T
    figures = figures * (100 if measure.is_probability and not measure.ratio else 1)
    heights = row_inches(names, _NAME_WIDTH)
    ax = panel(None, 6.4, 0.85 + heights.sum())
    if measure.ratio:
        figures = figures.clip(1e-300, 1e300)
        ratio_axis(ax, figures)
        outcome = response_name(found, is_bare=True)
        name = f"{capitalized(measure.ratio)} for {outcome}"
    else:
        plain_axis(ax.xaxis, 5)
        name = f"Difference in {predicted_name(found)}"
        name += " (percentage points)" * measure.is_probability
    draw_intervals(ax, names, heights, figures, measure.null)
    ax.set_xlabel(name, fontsize=9)
    wrap_labels(ax, _NAME_WIDTH)
    return finish(ax)
