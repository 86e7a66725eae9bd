"""A model's response and coefficients in a reader's words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from statreg._contract import Fitted, Parameter, Parametric
from statreg._design import INTERCEPT, Labels, Variable
from statreg._design.contrasts import Dummies, Scores
from statreg._formula import logarithm

_NO_AND_YES = (("no", "yes"), ("n", "y"), ("false", "true"), ("0", "1"))
_TRENDS = {".L": "linear trend", ".Q": "quadratic trend", ".C": "cubic trend"}


def says_yes(labels: Labels, variable: Variable | str, levels: Sequence[str]) -> bool:
    """Tell a yes-or-no variable, whose name alone says what its second level is."""
    words = tuple(labels.level(variable, level).casefold() for level in levels)
    return words in _NO_AND_YES


def group_words(labels: Labels, variable: Variable | str, levels: Sequence[str]) -> list[str]:
    """Name the groups of a variable. Under a label or for a reader, 0 and 1 are No and Yes."""
    words = [labels.level(variable, level) for level in levels]
    name = variable if isinstance(variable, str) else variable.prose
    is_worded = name in labels.words or labels.are_for_reader
    return ["No", "Yes"] if words == ["0", "1"] and is_worded else words


def capitalized(text: str) -> str:
    """Leave a name such as eGFR or pH as it is, since EGFR is something else."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def kind_words(fit: Fitted) -> str:
    """Give the kind of model within a sentence."""
    title = fit.facts.title
    return title if title.startswith(("Poisson", "Cox")) else title[:1].lower() + title[1:]


def event_levels(fit: Fitted, labels: Labels) -> list[str]:
    """Name the levels that count as the event, unless the response's own name says it."""
    response = fit.schema.response
    if fit.facts.outcome != "event" or not response.levels:
        return []
    if says_yes(labels, response, response.levels):
        return []
    return [labels.level(response, level) for level in response.levels[1:]]


def response_words(fit: Fitted, labels: Labels) -> str:
    words, levels = labels.variable(fit.schema.response), event_levels(fit, labels)
    return f"{words}: {' or '.join(levels)}" if levels else words


def event_words(fit: Fitted, labels: Labels) -> str:
    """Name what a probability is of, for a picture's axis."""
    response = fit.schema.response
    name, levels = labels.variable(response), fit.outcomes or response.levels
    if not levels or says_yes(labels, response, levels):
        return name
    if len(levels) > 2:
        return f"{name} ≠ {labels.level(response, levels[0])}"
    return f"{name} = {labels.level(response, levels[1])}"


def ratio_name(fit: Parametric) -> str:
    """Say what exp(coefficient) is, or "" where it is no ratio of anything."""
    log = logarithm(fit.schema.response.node)
    is_logged = log is not None and log.base == math.e and fit.link.name == "identity"
    return fit.facts.ratio or ("ratio of geometric means" if is_logged else "")


def level_words(labels: Labels, variable: Variable, level: str, coding: Dummies) -> str:
    """Give "race: black", or for a yes-or-no variable its name alone."""
    is_yes = coding.names == variable.levels[1:] and says_yes(labels, variable, variable.levels)
    words = labels.variable(variable)
    return words if is_yes else f"{words}: {labels.level(variable, level)}"


def value_words(fit: Fitted, labels: Labels, column: str, value: str) -> str:
    """Word a column's value, whose label may stand under "race2" or under "factor(race)2"."""
    coded = (own for own in fit.schema.predictors.values() if own.levels and own.prose == column)
    return labels.level(next(coded, column), value)


def parameter_parts(fit: Parametric, labels: Labels, parameter: Parameter) -> tuple[str, ...]:
    """Word each variable of a coefficient. Words for a whole coefficient stand alone."""
    if parameter.name in labels.words and parameter.name not in labels.columns:
        return (labels.words[parameter.name],)
    if not parameter.term:
        return ("Intercept" if parameter.name.endswith(INTERCEPT) else parameter.name,)
    codings = next(own.codings for own in fit.layout.terms if own.term == parameter.term)
    parts = []
    for label, level, coding in zip(parameter.term, parameter.levels, codings, strict=True):
        variable = fit.schema.predictors[label]
        words = labels.variable(variable)
        if level and label + level in labels.words and label + level not in labels.columns:
            parts.append(labels.words[label + level])
        elif isinstance(coding, Dummies):
            parts.append(level_words(labels, variable, level, coding))
        elif isinstance(coding, Scores):
            parts.append(f"{words}: {_contrast_words(level)}")
        else:
            parts.append(f"{words}, part {level}" if level else words)
    return tuple(parts)


def _contrast_words(name: str) -> str:
    if name.startswith("^"):
        return f"trend of degree {name[1:]}"
    return _TRENDS.get(name, f"contrast {name}")


def error_words(fit: Parametric, labels: Labels, *, sizes: bool = True) -> str:
    errors = fit.estimates.errors
    if errors.kind.startswith("HC"):
        return f"heteroskedasticity-consistent ({errors.kind})" if sizes else errors.kind
    names = tuple(
        ("the given groups" if name.startswith("(cluster") else labels.column(name), size)
        for name, size in errors.clusters
    )
    return replace(errors, clusters=names).name(sizes=sizes)
