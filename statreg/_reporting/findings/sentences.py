"""Each finding as a sentence that claims no cause. Its numbers all come from `Measure`."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from statreg._design.english import is_plural
from statreg._document.reader_numbers import (
    figure,
    interval_figures,
    percent,
    ratio_figure,
    shared_decimals,
)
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
    test = f" ({p_value})" if p_value else ""
    start = (
        f"{opening(found)} {'varied with' if subject.is_number else 'differed by'} {subject.name}"
    )
    if subject.form == "curve":
        details = _predicted(measure, subject, subject.spread) or _bends(found, subject)
        return f"{start} along a curve{test}{details and ': '}{details}."
    contrasts = found.contrasts(subject)
    if not (_are_known(contrasts) and len(contrasts) < _MOST_NAMED - (not in_full)):
        details = _predicted(measure, subject, subject.points) or _extremes(found, subject)
        return f"{start}{test}{details and ': '}{details}."
    if not found.interacts(subject):
        return _contrasted(found, subject, contrasts, p_value)
    if not any(_excludes(own, measure.null) for own in contrasts):
        return f"{start} at some values of the other variables{test}, but not clearly on average."
    # The test covers the interactions too, and says nothing of this average.
    sentence = _contrasted(found, subject, contrasts, "").removeprefix(opening(found))
    return f"On average, {_subject_words(found)}{sentence}"


def interaction_clauses(found: Findings, evidence: Evidence) -> tuple[str, str]:
    """Say what depended on what, and then how, if that fits into a clause."""
    first, *others = by_fewest_points(evidence.subjects)
    partners = listing(other.name for other in others) + " together" * (len(others) > 1)
    link = found.fit.link.name
    # A test on the link's scale does not say that differences in the response's units differ.
    scale = "" if link == "identity" or found.measure.ratio else f", on the {link} scale"
    how = _by_condition(found, first, others[0]) if len(others) == 1 and first.is_pair else ""
    return f"The association with {first.name} depended on {partners}{scale}", how and f": {how}"


def unclear_sentence(found: Findings) -> str:
    joint = {subject for own in found.interactions if own.is_clear for subject in own.subjects}
    unclear = (own.subject for own in found.effects if own.p_value >= CLEAR)
    subjects = [own for own in unclear if own not in joint and not _is_mixed(found, own)]
    names = alternatives([own.name for own in subjects])
    names = f"{len(subjects):,} of the variables" if len(subjects) > 8 else names
    may_hide = found.misses_curve and any(own.form in ("line", "slope") for own in subjects)
    doubt = ", though a curve that the model misses could hide one" * may_hide
    return f"There was no clear association with {names}{doubt}." if subjects else ""


def mixed_sentences(found: Findings) -> Iterator[str]:
    """Own up where the picture shows a clear average, and the variable's test is not clear."""
    for own in found.effects:
        if own.p_value >= CLEAR and _is_mixed(found, own.subject):
            yield (
                f"The evidence on {own.subject.name} was mixed: its average association was clear, "
                f"but not its test together with its interactions ({p_clause(own.p_value)})."
            )


def _is_mixed(found: Findings, subject: Subject) -> bool:
    is_averaged = subject.is_pair and found.interacts(subject)
    return is_averaged and _excludes(found.contrasts(subject)[0], found.measure.null)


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
    if found.measure.is_rate:
        return f"the rate of {quantity.name.removeprefix('number of ')}"
    return "the " * quantity.name.startswith("number of ") + quantity.name


def opening(found: Findings) -> str:
    """Start a sentence with the response. A column's own name keeps its case."""
    words = _subject_words(found)
    if words.startswith(("the ", "“")) or _is_labelled(found):
        return capitalized(words)
    return f"Typical {words}" if found.measure.log_unit else f"Average {words}"


def _subject_words(found: Findings) -> str:
    name = response_name(found)
    if not found.measure.is_probability or _is_labelled(found):
        return name
    return f"the outcome {name}" if "“" in name else f"the outcome “{name}”"


def _is_labelled(found: Findings) -> bool:
    return found.measure.quantity.label in found.labels.words.values()


def _was(found: Findings) -> str:
    return "were" if is_plural(_subject_words(found)) else "was"


def _it_was(found: Findings) -> str:
    return "they were" if _was(found) == "were" else "it was"


def contrast_figures(
    measure: Measure, contrast: Contrast, among: Sequence[Contrast] = ()
) -> list[str]:
    """Round a contrast and its limits like those it stands among.

    Differences of probabilities are in percentage points.
    """
    among = among or [contrast]
    if measure.ratio:
        return interval_figures(contrast, shared_decimals(among, ratio=True), ratio=True)
    if not measure.is_probability:
        return interval_figures(contrast, measure.quantity.decimals(shared_decimals(among)))
    estimate, low, high = (100 * x for x in contrast)
    decimals = (decimals_for(100 * (own.high - own.low), 2) for own in among)
    return interval_figures((estimate, low, high), max(1, *decimals))


def prediction_figures(measure: Measure, values: Sequence[float]) -> list[str]:
    if measure.is_probability:
        return [percent(value) if math.isfinite(value) else "" for value in values]
    known = [value for value in values if math.isfinite(value)] or [0.0]
    decimals = max(decimals_for(max(map(abs, known))), min(8, decimals_for(np.ptp(known), 2)))
    return [figure(value, measure.quantity.decimals(decimals)) for value in values]


def _are_known(contrasts: Sequence[Contrast]) -> bool:
    return bool(contrasts) and all(math.isfinite(own.estimate) for own in contrasts)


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
        places = map(subject.place, others)
        each = [
            _level_clause(measure, *pair, contrasts) for pair in zip(places, contrasts, strict=True)
        ]
        test = f" ({p_value})" if p_value else ""
        against = f"compared with {subject.level(base)}, {_it_was(found)}"
        return f"{start} differed by {name}{test}: {against} {listing(each)}."
    tail = _predicted(measure, subject, subject.points) if measure.is_probability else ""
    end = f"({_evidence(measure, contrasts[0], p_value)}){tail and '; '}{tail}."
    size = _size(measure, contrasts[0])
    if subject.form == "yes":
        return f"{start} {_was(found)} {size} with {subject.condition} than without {end}"
    where = f"{subject.place(others[0])} than {subject.place(base)}"
    if subject.form == "levels":
        return f"{start} differed by {name}: {_it_was(found)} {size} {where} {end}"
    return f"{start} {_was(found)} {size} with {name} {where} {end}"


def _level_clause(
    measure: Measure, place: str, contrast: Contrast, among: Sequence[Contrast]
) -> str:
    is_clear = _excludes(contrast, measure.null)
    size = _size(measure, contrast, among) if is_clear else "not clearly different"
    return f"{size} {place} ({_evidence(measure, contrast, among=among, is_clear=is_clear)})"


def _along_line(found: Findings, subject: Subject, p_value: str) -> str:
    measure, step = found.measure, subject.step
    assert step
    (contrast,) = measure.contrasts(step.ends, interacts=False)
    size = _size(measure, contrast)
    start = f"{opening(found)} {_was(found)} {size}"
    if measure.is_probability:
        evidence = _evidence(measure, contrast, p_value, f" for each {step.short}")
        tail = _predicted(measure, subject, subject.points)
        more = "more" if subject.quantity.is_plural else "higher"
        return f"{start} with {more} {subject.name} ({evidence}){tail and '; '}{tail}."
    evidence = _evidence(measure, contrast, p_value)
    if measure.quantity.unit and not measure.ratio:
        return f"Each {step.words} goes with {size} {measure.quantity.name} ({evidence})."
    return f"{start} for each {step.words} ({evidence})."


def _size(measure: Measure, contrast: Contrast, among: Sequence[Contrast] = ()) -> str:
    """Give "668 g higher", "21.5% lower", "2.40 times as high" or "more likely"."""
    is_higher = contrast.estimate > measure.null
    if measure.is_probability:
        return "more likely" if is_higher else "less likely"
    way, shown = "higher" if is_higher else "lower", contrast_figures(measure, contrast, among)[0]
    if not measure.ratio:
        return f"{measure.quantity.gap(shown.removeprefix('-'))} {way}"
    if not 0.01 < contrast.estimate < 2:
        return f"{shown} times as high"
    return f"{percent(abs(contrast.estimate - 1))} {way}"


def _evidence(
    measure: Measure,
    contrast: Contrast,
    p_value: str = "",
    per: str = "",
    *,
    among: Sequence[Contrast] = (),
    is_clear: bool = True,
) -> str:
    """Where the sentence says which way a difference goes, its limits go that way too."""
    if not measure.ratio and contrast.estimate < 0 and is_clear:
        contrast = Contrast(-contrast.estimate, -contrast.high, -contrast.low)
    estimate, low, high = contrast_figures(measure, contrast, among)
    lead = f"{_kind(measure)} {_with_unit(measure, estimate)}{per}"
    if is_clear and not measure.ratio:  # the sentence has given the size, or else the way
        lead = f"by {_with_unit(measure, estimate)}{per}" * measure.is_probability
    if low and not (measure.ratio or measure.is_probability):
        low, high = map(measure.quantity.limit, (low, high))
    interval = f"95% CI {low} to {high}" if low else ""
    return "; ".join(filter(None, (", ".join(filter(None, (lead, interval))), p_value)))


def _kind(measure: Measure) -> str:
    return "ratio" if measure.log_unit else measure.ratio or "difference"


def _with_unit(measure: Measure, size: str) -> str:
    if measure.ratio:
        return size
    return f"{size} percentage points" if measure.is_probability else measure.quantity.gap(size)


def _by_condition(found: Findings, across: Subject, down: Subject) -> str:
    """Give the least and the greatest of a contrast that depends on another subject."""
    measure, contrasts = found.measure, found.contrasts_by(across, down)
    if not _are_known(contrasts):
        return ""
    estimates = np.array([own.estimate for own in contrasts])
    places = list(map(down.place, down.conditions))
    if down.form == "levels" and {p.words for p in across.points} & {p.words for p in down.points}:
        places = [f"where {down.name} was {down.level(point)}" for point in down.points]
    least, most = (
        f"{_with_unit(measure, contrast_figures(measure, contrasts[at], contrasts)[0])} "
        + places[at]
        for at in (estimates.argmin(), estimates.argmax())
    )
    base, other = across.points
    against = base.words if across.is_number else across.level(base)
    sides = f"for {across.level(other)} against {against}"
    if across.form == "yes":
        sides = f"{across.place(other)} against without"
    reach = f"was {least} and {most}" if len(contrasts) == 2 else f"ran from {least} to {most}"
    return f"{sides}, the {_kind(measure)} {reach}"


def _bends(found: Findings, subject: Subject) -> str:
    """Set the ends of a curve against its middle, where predictions have no level."""
    if len(subject.spread) < 3:
        return ""
    measure, (low, middle, high) = found.measure, subject.spread
    settings = [point.setting for point in (middle, low, high)]
    if not _are_known(contrasts := measure.contrasts(settings, found.interacts(subject))):
        return ""
    places = map(subject.place, (low, high))
    each = [
        _level_clause(measure, *pair, contrasts) for pair in zip(places, contrasts, strict=True)
    ]
    return f"compared with the value at {middle.words}, {_it_was(found)} {listing(each)}"


def _extremes(found: Findings, subject: Subject) -> str:
    if not _are_known(contrasts := found.contrasts(subject)):
        return ""
    measure = found.measure
    values = np.array([measure.null, *(own.estimate for own in contrasts)])
    top, bottom = (subject.place(subject.points[at]) for at in (values.argmax(), values.argmin()))
    ratio = (
        f" ({_kind(measure)} {ratio_figure(values.max() / values.min(), 2)})"
        if measure.ratio
        else ""
    )
    return f"{_it_was(found)} highest {top} and lowest {bottom}{ratio}"


def _predicted(measure: Measure, subject: Subject, points: Sequence[Point]) -> str:
    """Of several classes, take the one whose probability moves most."""
    if not points or measure.is_rate:  # a predicted count is no rate
        return ""
    by_class = measure.predictions([point.setting for point in points])
    if not np.isfinite(by_class).all():
        return ""
    chosen = int(np.ptp(by_class, axis=0).argmax())
    values, what = by_class[:, chosen], "probability" if measure.is_probability else "mean"
    if measure.log_unit:
        what = "geometric mean"
    if measure.fit.outcomes:
        what += f" of “{measure.classes[chosen]}”"
    texts = prediction_figures(measure, values.tolist())
    texts = texts if measure.is_probability else list(map(measure.quantity.amount, texts))
    if subject.form == "yes":
        return f"the predicted {what} was {texts[1]} with and {texts[0]} without"
    each = [f"{text} {subject.place(point)}" for text, point in zip(texts, points, strict=True)]
    if len(points) > _MOST_NAMED:
        return f"the predicted {what} ran from {each[values.argmin()]} to {each[values.argmax()]}"
    return f"the predicted {what} was {listing(each)}"
