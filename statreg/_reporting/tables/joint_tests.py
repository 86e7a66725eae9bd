"""The test of each variable that has several coefficients, and each variable fitted alone."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statreg._contract import Parametric
from statreg._errors import StatregError
from statreg._formula import Term, term_label
from statreg._inference.refit import refit
from statreg._inference.terms import anova


class JointTest(NamedTuple):
    name: str  # "F test"
    statistic: float
    p_value: float


def joint_tests(fit: Parametric, terms: Collection[Term]) -> Mapping[Term, JointTest]:
    """Test each term after all others but those that contain it, as `anova` does."""
    if not terms or fit.flaws:
        return {}
    try:
        frame = anova(fit, 2).to_frame()
    except StatregError:  # the submodels need rows, which a stored model may lack
        return dict(_wald_tests(fit, terms))
    name = "likelihood-ratio test" if fit.estimates.df == np.inf else "F test"
    name = (fit.facts.term_test or name) if fit.estimates.errors.is_classical else "Wald test"
    rows = frame[~frame.index.duplicated()][["statistic", "p_value"]]
    return {
        term: JointTest(name, *rows.loc[term_label(term)])
        for term in terms
        if term_label(term) in rows.index
    }


def _wald_tests(fit: Parametric, terms: Collection[Term]) -> Iterator[tuple[Term, JointTest]]:
    for term in terms:
        rows = np.eye(len(fit.parameters))[[p.term == term for p in fit.parameters]]
        is_contained = any(set(term) < set(own.term) for own in fit.layout.terms)
        if not is_contained and fit.estimates.estimable(rows).all():
            test = fit.estimates.wald(rows, np.zeros(len(rows)))
            yield term, JointTest("Wald test", test.statistic, test.p_value)


def coded_in_full(fit: Parametric) -> list[Term]:
    """Without an intercept, one factor has a coefficient for each level, and stands in for it."""
    return [
        own.term
        for own in fit.layout.terms
        if own.suffixes[0] == fit.schema.predictors[own.term[0]].levels
    ]


def fitted_alone(fit: Parametric, terms: Collection[Term]) -> Iterator[Parametric]:
    """Fit each variable by itself on the model's rows. Terms such as x and x² stay together."""
    formula, together = fit.schema.formula, dict[frozenset[str], list[Term]]()
    for term in terms:
        if len(term) == 1:
            sources = frozenset(fit.schema.predictors[term[0]].sources or term)
            together.setdefault(sources, []).append(term)
    complete = (*formula.variables.values(), *fit.request.complete)
    in_full = coded_in_full(fit)
    for own in together.values():
        intercept = formula.intercept or (bool(in_full) and own[0] not in in_full)
        yield refit(fit, replace(formula, intercept=intercept).text_with(own), complete)
