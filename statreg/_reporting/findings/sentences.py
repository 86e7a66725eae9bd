"""Each finding as a sentence that claims no cause. Its numbers all come from `Measure`."""

import math
from collections.abc import Sequence

import numpy as np

from statreg._document.reader_numbers import figure, interval_figures, percent
from statreg._document.rounding import decimals_for, p_clause
from statreg._errors import listing
from statreg._inference.words import capitalized, event_levels
from statreg._reporting.findings.comparisons import Contrast, Measure
from statreg._reporting.findings.evidence import CLEAR, Evidence, Findings
from statreg._reporting.findings.subjects import Point, Subject

_MOST_NAMED = 4  # levels in one sentence


def effect_sentence(found: Findings, evidence: Evidence, *, in_full: bool) -> str:
    """Word a clear effect. `in_full` adds its p-value."""
    subject, measure = evidence.subject, found.measure
    p_value = p_clause(evidence.p_value) if in_full else ""
    verb = "varied with" if subject.is_number else "differed by"
    contrasts, interacts = found.contrasts(subject), found.interacts(subject)
    has_contrasts = bool(contrasts) and all(math.isfinite(own.estimate) for own in contrasts)
    is_short = len(contrasts) < _MOST_NAMED - (not in_full and measure.has_level)
    if has_contrasts and subject.form != "curve" and is_short:
        # The test covers the interactions too, and says nothing of this average.
        sentence = _contrasted(found, subject, contrasts, "" if interacts else p_value)
        if not interacts:
            return sentence
        if any(_excludes(own, measure.null) for own in contrasts):
            return f"On average, {response_name(found)}{sentence.removeprefix(opening(found))}"
        return (
            f"{opening(found)} {verb} {subject.name} at some values of other variables"
            f"{p_value and f' ({p_value})'}, but not clearly over all of them."
        )
    test = f" ({p_value})" if p_value else ""
    if subject.form == "curve":
        test = f" along a fitted curve{test}"
    points = subject.spread if subject.form == "curve" else subject.points
    predicted = _predicted(measure, subject, points)
    return f"{opening(found)} {verb} {subject.name}{test}{predicted and ': '}{predicted}."


def interaction_clause(found: Findings, evidence: Evidence) -> str:
    first, *others = by_fewest_points(evidence.subjects)
    partners = listing(other.name for other in others) + " together" * (len(others) > 1)
    measure = found.measure
    # A test on the link's scale does not say that differences in the response's units differ.
    scale = "" if measure.fit.link.name == "identity" or measure.ratio else ", on the model's scale"
    return f"The association with {first.name} depended on {partners}{scale}"


def unclear_sentence(found: Findings) -> str:
    joint = {subject for own in found.interactions if own.is_clear for subject in own.subjects}
    unclear = (own.subject for own in found.effects if own.p_value >= CLEAR)
    names = [subject.name for subject in unclear if subject not in joint]
    if len(names) > 8:
        return f"There was no clear association with {len(names):,} of the variables."
    return f"There was no clear association with {alternatives(names)}." if names else ""


def by_fewest_points(subjects: Sequence[Subject]) -> list[Subject]:
    return sorted(subjects, key=lambda own: (not own.is_number, len(own.points)))


def alternatives(names: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def response_name(found: Findings, is_bare: bool = False) -> str:
    """Name the response, or the event, within a sentence; bare, without its hazard or rate."""
    quantity, fit = found.measure.quantity, found.fit
    if levels := event_levels(fit, found.labels):
        return f"{quantity.name} {alternatives([f'“{level}”' for level in levels])}"
    if is_bare:
        return quantity.name
    if fit.facts.outcome == "time":
        return f"the hazard of {quantity.name}"
    if fit.facts.outcome == "count" and fit.schema.offsets and found.measure.ratio:
        return f"the rate of {quantity.name}"
    return quantity.name


def opening(found: Findings) -> str:
    """Start a sentence with the response. A column's own name keeps its case."""
    name, quantity = response_name(found), found.measure.quantity
    is_labelled = quantity.label in found.labels.words.values()
    if name.startswith("the ") or (is_labelled and quantity.title[:1].isupper()):
        return capitalized(name)
    if found.measure.is_probability:
        return f"The outcome {name}"
    return f"Typical {name}" if found.measure.log_unit else f"Average {name}"


def contrast_figures(measure: Measure, contrast: Contrast) -> list[str]:
    """Round a contrast and its limits. Differences of probabilities are in percentage points."""
    if measure.ratio:
        return interval_figures(contrast, ratio=True)
    if not measure.is_probability:
        return interval_figures(contrast)
    estimate, low, high = (100 * x for x in contrast)
    return interval_figures((estimate, low, high), max(1, decimals_for(high - low, 2)))


def prediction_figures(measure: Measure, values: Sequence[float]) -> list[str]:
    if measure.is_probability:
        return [percent(value) if math.isfinite(value) else "" for value in values]
    known = [value for value in values if math.isfinite(value)] or [0.0]
    decimals = max(decimals_for(max(map(abs, known))), min(8, decimals_for(np.ptp(known), 2)))
    return [figure(value, decimals) for value in values]


def _excludes(contrast: Contrast, null: float) -> bool:
    return contrast.low > null or contrast.high < null


def _contrasted(
    found: Findings, subject: Subject, contrasts: Sequence[Contrast], p_value: str
) -> str:
    measure, name, start = found.measure, subject.name, opening(found)
    base, *others = subject.points
    is_linear = bool(measure.ratio) or found.fit.link.name == "identity"
    if subject.step and is_linear and not found.interacts(subject):
        return _along_line(found, subject, p_value)
    if len(others) > 1:
        each = [_level_clause(measure, *pair) for pair in zip(others, contrasts, strict=True)]
        test = f" ({p_value})" if p_value else ""
        return f"{start} differed by {name}{test}: against {base.words}, it was {listing(each)}."
    tail = _predicted(measure, subject, subject.points) if measure.is_probability else ""
    tail = f"; {tail}." if tail else "."
    size, evidence = _size(measure, contrasts[0]), _evidence(measure, contrasts[0], p_value)
    if subject.form == "yes":
        return f"{start} was {size} with {name} than without ({evidence}){tail}"
    if subject.form == "levels":
        where = f"for {others[0].words} than for {base.words}"
        return f"{start} differed by {name}: it was {size} {where} ({evidence}){tail}"
    where = f"with {name} at {others[0].words} than at {base.words}"
    return f"{start} was {size} {where} ({evidence}){tail}"


def _level_clause(measure: Measure, point: Point, contrast: Contrast) -> str:
    is_clear = _excludes(contrast, measure.null)
    size = _size(measure, contrast) if is_clear else "not clearly different"
    return f"{size} for {point.words} ({_evidence(measure, contrast, is_clear=is_clear)})"


def _along_line(found: Findings, subject: Subject, p_value: str) -> str:
    assert subject.step
    measure, name, (step, *ends) = found.measure, subject.name, subject.step
    (contrast,) = measure.contrasts(ends, interacts=False)
    size = _size(measure, contrast)
    if measure.is_probability:
        evidence = _evidence(measure, contrast, p_value, f" for each further {step}")
        predicted = _predicted(measure, subject, subject.points)
        tail = f"; {predicted}." if predicted else "."
        return f"{opening(found)} was {size} with higher {name} ({evidence}){tail}"
    response, evidence = response_name(found), _evidence(measure, contrast, p_value)
    amount, _, way = size.rpartition(" ")
    response = response.removeprefix("the ")
    if measure.quantity.unit or (measure.ratio and amount.endswith("%")):
        change = f"{size} {response}"
    else:
        change = f"{response} {size}" if measure.ratio else f"{response} {way} by {amount}"
    return f"Each further {step} of {name} goes with {change} ({evidence})."


def _size(measure: Measure, contrast: Contrast) -> str:
    """Give "668 g higher", "21.5% lower", "2.40 times as high" or "more likely"."""
    is_higher = contrast.estimate > measure.null
    if measure.is_probability:
        return "more likely" if is_higher else "less likely"
    way, shown = "higher" if is_higher else "lower", contrast_figures(measure, contrast)[0]
    if not measure.ratio:
        return f"{measure.quantity.gap(shown.removeprefix('-'))} {way}"
    if not 0.01 < contrast.estimate < 2:
        return f"{shown} times as high"
    return f"{percent(abs(contrast.estimate - 1))} {way}"


def _evidence(
    measure: Measure, contrast: Contrast, p_value: str = "", per: str = "", is_clear: bool = True
) -> str:
    """Where the sentence says which way a difference goes, its limits go that way too."""
    if not measure.ratio and contrast.estimate < 0 and is_clear:
        contrast = Contrast(-contrast.estimate, -contrast.high, -contrast.low)
    estimate, low, high = contrast_figures(measure, contrast)
    lead = f"{'ratio' if measure.log_unit else measure.ratio} {estimate}{per}" * bool(measure.ratio)
    if not measure.ratio and measure.is_probability:
        lead = f"{'by' if is_clear else 'difference'} {estimate} percentage points"
    elif not (measure.ratio or is_clear):
        lead = f"difference {estimate}"
    interval = f"95% CI {low} to {high}" if low else ""
    return "; ".join(filter(None, (", ".join(filter(None, (lead, interval))), p_value)))


def _predicted(measure: Measure, subject: Subject, points: Sequence[Point]) -> str:
    """Of several classes, take the one whose probability moves most."""
    by_class = measure.predictions([point.setting for point in points]) if points else None
    if by_class is None or not np.isfinite(by_class).all():
        return ""
    chosen = int(np.ptp(by_class, axis=0).argmax())
    values, what = by_class[:, chosen], "probability" if measure.is_probability else "mean"
    if measure.log_unit:
        what = "geometric mean"
    if measure.fit.outcomes:
        what += f" of “{measure.classes[chosen]}”"
    texts = prediction_figures(measure, values.tolist())
    texts = texts if measure.is_probability else list(map(measure.quantity.amount, texts))
    places = [f"{'at' if subject.is_number else 'for'} {point.words}" for point in points]
    if subject.form == "yes":
        return f"the predicted {what} is {texts[1]} with and {texts[0]} without"
    each = [f"{text} {place}" for text, place in zip(texts, places, strict=True)]
    if len(points) > _MOST_NAMED:
        return f"the predicted {what} runs from {each[values.argmin()]} to {each[values.argmax()]}"
    return f"the predicted {what} is {listing(each)}"
