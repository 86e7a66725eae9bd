"""Likelihood-ratio tests between mixed models, laid out as lme4 prints them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from operator import or_

import numpy as np
import pandas as pd

from statreg._contract import Parametric, Test, Tests
from statreg._design import ModelFrame
from statreg._document.anova import AnovaTable
from statreg._errors import StatregError
from statreg._inference.shared_rows import is_within
from statreg._models.mixed.random_part import FittedTerm
from statreg._models.mixed.record import MixedFit
from statreg._models.regression.nesting import restriction
from statreg._models.regression.record import Regression
from statreg._parts import Parts, paired

Frames = tuple[ModelFrame, ModelFrame]


def test_nested(models: Sequence[Parametric]) -> Tests:
    """The smaller models may lack random terms altogether."""
    for smaller, larger in pairwise(models):
        _require_nested(smaller, larger)
    fits = [fit.by_maximum_likelihood() for fit in models]
    counts = np.array([fit.parameter_count for fit in fits])
    deviances = np.array([-2 * fit.log_likelihood for fit in fits])
    changes = zip(-np.diff(deviances), np.diff(counts), strict=True)
    tests = [(math.nan,) * 4, *(Test.of(drop, df, math.inf) for drop, df in changes)]
    frame = pd.DataFrame(
        {
            "parameters": counts,
            "aic": deviances + 2 * counts,
            "bic": deviances + math.log(fits[0].nobs) * counts,
            "log_likelihood": -deviances / 2,
            "deviance": deviances,
        }
    ).join(pd.DataFrame(tests, columns=Test._fields)[["statistic", "df", "p_value"]])
    headings = ("npar", "AIC", "BIC", "logLik", "-2*log(L)", "Chisq", "Df", "Pr(>Chisq)")
    columns = dict(zip(headings, frame.to_numpy().T, strict=True))
    labels = [str(number + 1) for number in range(len(fits))]
    table = AnovaTable("Likelihood ratio tests", labels, columns)
    return Tests(frame, table, remarks=tuple(_remarks(models)))


def _remarks(models: Sequence[Parametric]) -> Iterator[str]:
    if any(isinstance(fit, MixedFit) and fit.reml for fit in models):
        yield "The models are refitted here by maximum likelihood (ML), in place of REML."
    variances = [sum(len(term.kept) for term in _terms(fit)) for fit in models]
    if len(set(variances)) > 1:
        yield (
            "A variance cannot be negative, so a test of whether it is zero is conservative: its "
            "p-value is too large, about twice so for a single variance."
        )


def _terms(fit: Parametric) -> tuple[FittedTerm, ...]:
    return fit.terms if isinstance(fit, MixedFit) else ()


def _require_nested(smaller: Parametric, larger: Parametric) -> None:
    if not (is_within(smaller, larger) and smaller.rank <= larger.rank):
        restriction(_pooled(smaller), _pooled(larger))

    def frames() -> Parts[Frames]:
        return paired(larger.training.frames, smaller.training.frames)

    for term in _terms(smaller):
        if not any(_covers(other, term, frames) for other in _terms(larger)):
            raise StatregError(
                f"The models are not nested: {larger.schema.formula.text} has no term that "
                f"includes {term.term.spelling}. Compare them by aic, or test each against a model "
                "with the terms of both."
            )


def _pooled(fit: Parametric) -> Regression:
    pooled = fit.pooled if isinstance(fit, MixedFit) else fit
    assert isinstance(pooled, Regression)
    return pooled


def _covers(larger: FittedTerm, smaller: FittedTerm, frames: Callable[[], Parts[Frames]]) -> bool:
    """(f | g) includes (1 | g) and (0 + f | g), and also (1 | g:f)."""
    outer, inner = set(larger.groups.variables), set(smaller.groups.variables)
    factors = {v.node: label for label, v in larger.term.schema.predictors.items() if v.levels}
    if outer <= inner and inner - outer <= factors.keys():
        finer = {factors[node] for node in inner - outer}
        return {own | finer for own in _spanned(smaller)} <= _spanned(larger)
    # The same groups may go by other names, as id and id:site do.
    return (
        _spanned(smaller) <= _spanned(larger)
        and len(larger.groups) == len(smaller.groups)
        and len(frames().reduce(partial(_meetings, larger, smaller), or_)) == len(larger.groups)
    )


def _meetings(one: FittedTerm, other: FittedTerm, frames: Frames) -> set[tuple[int, int]]:
    codes = (
        term.groups.codes(frame, term.term.schema.learned).tolist()
        for term, frame in zip((one, other), frames, strict=True)
    )
    return set(zip(*codes, strict=True))


def _spanned(fitted: FittedTerm) -> set[frozenset[str]]:
    """List the terms that a random term's columns span. A factor's dummies add up to a constant."""
    schema = fitted.term.schema
    spanned = {frozenset(term) for term in schema.formula.terms}
    spanned |= {frozenset(v for v in term if not schema.predictors[v].levels) for term in spanned}
    return spanned | {frozenset()} if schema.formula.intercept else spanned
