"""The lower part of a table of models: their rows and fit, and what keeps them from comparing."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statreg._contract import Fitted, Parametric
from statreg._design import Labels, Matrix, is_strata
from statreg._design.checksums import ROWS, WEIGHTS
from statreg._document.reader_numbers import figure
from statreg._document.rounding import decimals_for, p_cell
from statreg._errors import StatregError, listing, suggestion
from statreg._formula import Term, parse_expression
from statreg._inference.words import capitalized

_NAMES = {
    "nobs": "Observations",
    "events": "Events",
    "r_squared": "R²",
    "adj_r_squared": "Adjusted R²",
    "within_r_squared": "Within R²",
    "first_stage_f": "First-stage F",
    "marginal_r_squared": "Marginal R²",
    "conditional_r_squared": "Conditional R²",
    "icc": "ICC",
    "sigma": "Residual std. error",
    "theta": "Theta",
    "concordance": "Concordance",
    "deviance": "Deviance",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
_ON_REQUEST = {"df_residual": "Residual df", "statistic": "Overall test", "p_value": "Overall p"}


class Entry(NamedTuple):
    text: str = ""
    number: float = math.nan


def counts_of(fit: Fitted) -> dict[str, int]:
    """Count the rows, and the events where they are whole things."""
    counts = {"Observations": fit.cases}
    response = fit.profile[fit.schema.response.name]
    if fit.facts.outcome == "event" and fit.request.weights is None:
        if isinstance(response.mean, Matrix):
            events, others = response.mean.values[0] * fit.training.counts.kept
            counts |= {"Events": round(events), "Trials": round(events + others)}
        elif fit.schema.response.levels or response.labels in (("0", "1"), ("FALSE", "TRUE")):
            counts["Events"] = int(response.counts[1:].sum())
    elif fit.facts.outcome == "time" and isinstance(fit, Parametric):
        counts["Events"] = int(fit.statistics()["events"])
    return counts


def effect_rows(models: Sequence[tuple[Parametric, Labels]]) -> Iterator[tuple[str, list[str]]]:
    """Say which models absorb each factor, and how much their random groups differ."""
    absorbed = [absorbed_factors(*model) for model in models]
    # A factor with a coefficient for each level has its fixed effects too.
    found = [{*own, *factor_terms(*m).values()} for own, m in zip(absorbed, models, strict=True)]
    for factor, words in {key: words for own in absorbed for key, words in own.items()}.items():
        yield f"{words} fixed effects", ["Yes" if factor in own else "No" for own in found]
    cells = [dict(_spreads(*model)) for model in models]
    for words in dict.fromkeys(words for own in cells for words in own):
        yield words, [own.get(words, "") for own in cells]


def absorbed_factors(fit: Parametric, labels: Labels) -> dict[frozenset[str], str]:
    """Word each factor, by the words of its parts."""
    each = (
        [labels.expression(parse_expression(part)) for part in name.split("^")]
        for name in fit.facts.absorbed
    )
    return {frozenset(parts): " × ".join(parts) for parts in each}


def factor_terms(fit: Parametric, labels: Labels) -> dict[Term, frozenset[str]]:
    """Give the words of the parts of each term that a model could as well absorb."""
    predictors = fit.schema.predictors
    return {
        own.term: frozenset(labels.variable(predictors[label]) for label in own.term)
        for own in fit.layout.terms
        if all(predictors[label].levels for label in own.term)
    }


def _spreads(fit: Parametric, labels: Labels) -> Iterator[tuple[str, str]]:
    for spread in fit.spreads:
        groups, effect = spread.words(labels)
        yield f"Groups: {groups}", figure(spread.groups, 0)
        yield f"SD of {effect} by {groups}", figure(spread.std_dev)


def statistic_rows(
    fits: Sequence[Parametric], chosen: Sequence[str] | None, digits: int | None
) -> Iterator[tuple[str, list[Entry]]]:
    """`chosen` are names from `glance`. By default, those that some model has a figure for."""
    found = [dict(fit.statistics()) for fit in fits]
    for fit, own in zip(fits, found, strict=True):
        if chosen is None and "sigma" in own:  # which says what the deviance would
            own["deviance"] = math.nan
        if chosen and "events" in chosen:
            own.setdefault("events", counts_of(fit).get("Events", math.nan))
    known = dict.fromkeys(name for own in found for name in own)
    for name in _NAMES if chosen is None else chosen:
        if chosen is not None and name not in known:
            raise StatregError(
                f"statistics names {name!r}, which none of these models has."
                f"{suggestion(str(name), known)} They have {listing(known, 20)}."
            )
        values = [float(own.get(name, math.nan)) for own in found]
        if chosen is not None or not all(map(math.isnan, values)):
            words = (_NAMES | _ON_REQUEST).get(name, capitalized(name.replace("_", " ")))
            yield words, [Entry(_text(name, value, digits), value) for value in values]


def _text(name: str, value: float, digits: int | None) -> str:
    if name in ("nobs", "events", "df_residual"):
        return figure(value, 0)
    if name == "p_value":
        return p_cell(value)
    if digits is not None:
        return figure(value, max(digits, 2 * name.endswith("r_squared")))
    if name in ("log_likelihood", "aic", "bic", "first_stage_f"):
        return figure(value, 1)
    if name.endswith("r_squared") or name == "icc":
        return figure(value, 3)
    usual = 1 if name.endswith("deviance") else min(3, decimals_for(value, 4))
    return figure(value, max(usual, decimals_for(value, 2)))


def comparability_notes(fits: Sequence[Parametric], chosen: Sequence[str] | None) -> Iterator[str]:
    """Speak only of the statistics that the table shows."""
    shown = set(_NAMES if chosen is None else chosen)
    if not shown - {"nobs", "events", "df_residual", "first_stage_f"}:
        return
    first, *others = fits
    has_likelihood = bool(shown & {"log_likelihood", "aic", "bic"})
    if not (is_alike := all(same_rows(first, other) for other in others)):
        yield "The models use different rows, so their fit statistics do not compare."
    if len({fit.schema.response.label for fit in fits}) > 1:
        yield "The responses differ, so fit statistics do not compare across them."
    elif has_likelihood and len({fit.facts.outcome == "measurement" for fit in fits}) > 1:
        yield "AIC and BIC do not compare between models for counts and for measurements."
    elif has_likelihood and is_alike and len(set(map(_likelihood_basis, fits))) > 1:
        yield "The likelihood, AIC and BIC do not compare between different weights or strata."
    restricted = {fit.facts.is_restricted and has_likelihood for fit in fits}
    if True in restricted and (False in restricted or len({fit.names for fit in fits}) > 1):
        yield (
            "A REML likelihood, with its AIC and BIC, compares only with that of another REML fit "
            "of the same fixed effects."
        )
    if shown & {"r_squared", "adj_r_squared"} and any(
        not (fit.layout.intercept or fit.facts.absorbed) and "r_squared" in fit.statistics()
        for fit in fits
    ):
        yield "Without an intercept, R² is measured about zero, not about the mean."


def _likelihood_basis(fit: Parametric) -> tuple[object, ...]:
    """Weights of measurements only model their variance. Others multiply the log-likelihood."""
    weights = fit.facts.outcome != "measurement" and fit.training.checksums[WEIGHTS]
    strata = (own.sources for own in fit.schema.predictors.values() if is_strata(own.node))
    return weights, frozenset().union(*strata)


def same_rows(one: Fitted, other: Fitted) -> bool:
    """Match the rows by label, and by the response where that is the same."""
    if one is other:
        return True
    first, second = one.training.checksums, other.training.checksums
    response = one.schema.response.label
    compared = (ROWS, response) if response == other.schema.response.label else (ROWS,)
    return one.nobs == other.nobs and all(first[name] == second[name] for name in compared)
