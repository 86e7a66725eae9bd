"""Each effect of a regression as a plain sentence that claims no cause.

No sentence reads a coefficient off the table. Each compares the design rows of two cases that
differ in one predictor, so it holds for any contrasts, basis and interaction.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._design import design_of, incomplete
from statreg._document.blocks import Block, Bullets, Paragraph
from statreg._document.rounding import interval_texts, p_clause, significant
from statreg._errors import counted, listing
from statreg._inference.grid import Settings, frame_at, typical
from statreg._inference.tidy import tidy_frame
from statreg._reporting.predictors import Change, Condition, Predictor, predictors_of
from statreg._reporting.scales import Scale, scale_of

_MOST_PREDICTORS = 40
_MOST_SENTENCES = 12  # for one predictor


class _Difference(NamedTuple):
    """On the scale of the linear predictor."""

    estimate: float
    low: float
    high: float


def effect_blocks(fit: Parametric) -> Iterator[Block]:
    if reason := next(iter(fit.flaws.values()), ""):
        yield Paragraph(f"This model's estimates are not put into words, because {reason}.")
        return
    predictors, scale = list(predictors_of(fit)), scale_of(fit)
    if not predictors:
        yield Paragraph("The model has no predictors.")
        return
    yield Paragraph(_introduction(fit, scale, len(predictors)))
    described = [_describe(p, predictors, scale) for p in predictors[:_MOST_PREDICTORS]]
    if plain := [line for remark, lines in described if not remark for line in lines]:
        yield Bullets(tuple(plain))
    for remark, lines in described:
        if remark:
            yield Paragraph(remark)
            yield from [Bullets(tuple(lines))] if lines else []
    if (rest := len(predictors) - _MOST_PREDICTORS) > 0:
        yield Paragraph(f"For the last {counted(rest, 'predictor')}, see the table.")


def _introduction(fit: Parametric, scale: Scale, count: int) -> str:
    held = {"the other predictors": count > 1, "the offset": fit.schema.offsets}
    equal = list(filter(held.get, held))
    alike = f" between cases that are alike in {listing(equal)}" if equal else ""
    return (
        f"Each sentence gives the model's estimate of a difference{alike}. It describes an "
        f"association in these data, and is no evidence of cause. {scale.remark}"
    ).rstrip()


def _describe(
    predictor: Predictor, everyone: Sequence[Predictor], scale: Scale
) -> tuple[str, list[str]]:
    """Return a remark that leads in, or "", and the sentences."""
    fit, own, name = predictor.fit, set(predictor.labels), predictor.name
    met = {label for term in fit.schema.formula.terms if own.intersection(term) for label in term}
    partners = [p for p in everyone if p is not predictor and met.intersection(p.labels)]
    changes, conditions = predictor.changes(), [partner.conditions() for partner in partners]
    total = len(changes) * math.prod(map(len, conditions))
    remarks = [predictor.remark()]
    if partners:
        names = listing(partner.name for partner in partners)
        link = f"{name} interacts with {names}, so " if met - own else ""
        verb = "depends" if link else "can depend"
        remarks.append(
            f"In this model {link}the difference that goes with {name} {verb} on {names}."
        )
    if changes and not total:
        remarks.append("It is left out here; compare predictions at values of your choice.")
    if total > _MOST_SENTENCES:
        remarks.append(f"These are the first {_MOST_SENTENCES} of {total:,} comparisons.")
    sources = {column for variable in predictor.variables for column in variable.sources}
    if any(sources.intersection(offset.sources) for offset in fit.schema.offsets):
        remarks.append(f"The offset changes with {name} too, and these differences leave that out.")
    pairs = ((change, held) for held in itertools.product(*conditions) for change in changes)
    sentences = [
        _sentence(fit, scale, *pair)
        for pair in itertools.islice(pairs, min(total, _MOST_SENTENCES))
    ]
    return " ".join(filter(None, remarks)), sentences


def _sentence(
    fit: Parametric, scale: Scale, change: Change, conditions: Sequence[Condition]
) -> str:
    held = {key: value for condition in conditions for key, value in condition.case.items()}
    combination = _design_row(fit, {**held, **change.after}) - _design_row(
        fit, {**held, **change.before}
    )
    lead = f"{scale.quantity} {scale.verb}"
    if conditions:
        lead = f"when {listing(condition.words for condition in conditions)}, {lead}"
    lead = lead[0].upper() + lead[1:]
    if not combination.any():
        return f"{lead} no higher or lower {change.words}, by the form of the model."
    if not (np.isfinite(combination).all() and fit.estimates.estimable(combination).all()):
        return f"{lead} higher or lower {change.words}, by an amount that cannot be estimated."
    estimate, _, _, p_value, low, high, *_ = tidy_frame(
        fit.estimates.combine(combination), 0.95
    ).iloc[0]
    difference = _Difference(estimate, low, high)
    amount, details = _as_ratio(difference, scale) if scale.ratio else _as_gap(difference)
    if not math.isnan(p_value):
        details.append(p_clause(p_value))
    evidence = f" ({'; '.join(details)})" if details else ""
    doubt = ", though the data leave the direction open" if low < 0 < high else ""
    return f"{lead} {amount} {change.words}{evidence}{doubt}."


def _design_row(fit: Parametric, case: Settings) -> Floats:
    """Give NaN where a case cannot exist, as with the log of a negative number."""
    # A variable that the case leaves open cancels, so any value of its own will do.
    variables = (v for v in fit.schema.predictors.values() if case.keys().isdisjoint(v.sources))
    frame = frame_at(fit, {**{v.name: typical(fit.profile[v.name]) for v in variables}, **case})
    with np.errstate(all="ignore"):
        row = design_of(fit.layout, frame, 1).block(slice(1)).T
    return row * np.nan if incomplete(frame).any() else row


def _direction(difference: float) -> str:
    return "lower" if difference < 0 else "higher"


def _as_gap(difference: _Difference) -> tuple[str, list[str]]:
    size, low, high = (text.removeprefix("-") for text in interval_texts(*difference))
    direction = _direction(difference.estimate)
    if difference.low < 0 < difference.high:
        interval = f"{low} lower to {high} higher"
    else:
        interval = f"{high} to {low} lower" if direction == "lower" else f"{low} to {high} higher"
    return f"{size} {direction}", [f"95% CI {interval}"] if low else []


def _as_ratio(difference: _Difference, scale: Scale) -> tuple[str, list[str]]:
    logs = np.array(difference) * math.log(scale.base)
    with np.errstate(over="ignore"):
        ratio, low, high = interval_texts(*np.exp(logs).tolist(), ratio=True)
        amount = f"{significant(100 * abs(np.expm1(logs[0])))}% {_direction(logs[0])}"
        if not -math.log(100) < logs[0] < math.log(2):
            amount = f"{_direction(logs[0])} by a factor of {significant(np.exp(abs(logs[0])))}"
    interval = f", 95% CI {low} to {high}" if low else ""
    return amount, [f"{scale.ratio} {ratio}{interval}"]
