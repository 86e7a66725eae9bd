"""Which of a model's variables and interactions matter clearly, by the tests of its table."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._design import Labels
from statreg._formula import Term
from statreg._reporting.findings.comparisons import Contrast, Measure
from statreg._reporting.findings.subjects import Subject, subjects_of
from statreg._reporting.tables.joint_tests import JointTest, joint_tests

CLEAR = 0.05
MOST_LEVELS = 12  # a factor of more is only allowed for


class Evidence(NamedTuple):
    """The test of one subject, or of the interaction of several. NaN where there is none."""

    subjects: tuple[Subject, ...]
    p_value: float
    statistic: float

    @property
    def is_clear(self) -> bool:
        return self.p_value < CLEAR

    @property
    def subject(self) -> Subject:
        return self.subjects[0]


@dataclass(frozen=True, eq=False)
class Findings:
    fit: Parametric
    labels: Labels
    tests: Mapping[Term, JointTest]  # those that the model's table shows
    misses_curve: bool  # by the checks of the model

    @cached_property
    def subjects(self) -> list[Subject]:
        return list(subjects_of(self.fit, self.labels))

    @property
    def background(self) -> list[Subject]:
        return [subject for subject in self.subjects if len(subject.points) > MOST_LEVELS]

    @cached_property
    def measure(self) -> Measure:
        return Measure.of(self.fit, self.labels, any(map(self.interacts, self.subjects)))

    @cached_property
    def effects(self) -> list[Evidence]:
        """In the order of the formula."""
        background = self.background
        return [
            self._test((subject,), [term for term in self._terms if subject.is_in(term)])
            for subject in self.subjects
            if subject not in background
        ]

    @cached_property
    def interactions(self) -> list[Evidence]:
        together: dict[tuple[Subject, ...], list[Term]] = {}
        for term, subjects in self._subjects_by_term.items():
            if len(term) > 1 and len(subjects) > 1 and not set(subjects) & set(self.background):
                together.setdefault(subjects, []).append(term)
        return [self._test(subjects, terms) for subjects, terms in together.items()]

    def interacts(self, subject: Subject) -> bool:
        return subject in self._interacting

    def contrasts(self, subject: Subject) -> list[Contrast]:
        """Set each of a subject's points against the first."""
        if subject not in self._contrasts:
            settings = [point.setting for point in subject.points]
            found = self.measure.contrasts(settings, self.interacts(subject)) if settings else []
            self._contrasts[subject] = found
        return self._contrasts[subject]

    def contrasts_by(self, across: Subject, down: Subject) -> list[Contrast]:
        """Set the second of two points against the first, at each condition of another subject."""
        if (across, down) not in self._contrasts:
            rows = (
                [{**row.setting, **point.setting} for point in across.points]
                for row in down.conditions
            )
            found = [self.measure.contrasts(row, interacts=True)[0] for row in rows]
            self._contrasts[across, down] = found
        return self._contrasts[across, down]

    @cached_property
    def _contrasts(self) -> dict[Subject | tuple[Subject, Subject], list[Contrast]]:
        return {}

    @property
    def _terms(self) -> list[Term]:
        return list(self._subjects_by_term)

    @cached_property
    def _subjects_by_term(self) -> dict[Term, tuple[Subject, ...]]:
        terms = dict.fromkeys(parameter.term for parameter in self.fit.parameters if parameter.term)
        return {term: tuple(own for own in self.subjects if own.is_in(term)) for term in terms}

    @cached_property
    def _interacting(self) -> set[Subject]:
        return {one for own in self._subjects_by_term.values() if len(own) > 1 for one in own}

    def _test(self, subjects: tuple[Subject, ...], terms: Sequence[Term]) -> Evidence:
        fit, tests = self.fit, self.tests
        tested = {variable.label for subject in subjects for variable in subject.variables}
        rows = np.vstack([_hypothesis(fit, term, tested) for term in terms])
        is_plain = len(terms) == 1 and rows.min(initial=0) >= 0  # its coefficients are all zero
        rows = _testable(fit, rows, len(terms) > 1)
        is_known = len(rows) > 0
        if is_plain and len(subjects) > 1:  # a comparison of models needs no single coefficient
            is_contained = any(set(terms[0]) < set(other) for other in self._terms)
            if (is_contained or not is_known) and terms[0] not in tests:
                tests = joint_tests(fit, terms)
        if is_plain and terms[0] in tests and (is_known or len(subjects) > 1):
            return Evidence(subjects, tests[terms[0]].p_value, tests[terms[0]].statistic)
        if not is_known:
            return Evidence(subjects, math.nan, math.nan)
        if len(rows) == 1:
            found = fit.estimates.combine(rows)
            return Evidence(subjects, found.p_values[0], found.statistics[0] ** 2)
        test = fit.estimates.wald(rows, np.zeros(len(rows)))
        return Evidence(subjects, test.p_value, test.statistic)


def _testable(fit: Parametric, rows: Floats, has_interactions: bool) -> Floats:
    """Restate a hypothesis without aliased coefficients. No rows, if the terms' order decides."""
    aliased = np.isnan(fit.estimates.values)
    kept = rows[~rows[:, aliased].any(axis=1)]
    if not kept[:, fit.order_dependent].any():
        return kept
    if fit.estimates.estimable(rows).all():
        return np.where(aliased, 0, rows)
    # An empty cell's aliased column goes with the rest, so the smaller model is the right one.
    is_dropping = has_interactions and rows.min() >= 0 and rows[:, aliased].any(axis=0).all()
    return kept if is_dropping else rows[:0]


def _hypothesis(fit: Parametric, term: Term, tested: Collection[str]) -> Floats:
    """Say that a term adds nothing. Where each level has a coefficient, that they are equal."""
    own = next(own for own in fit.layout.terms if own.term == term)
    factors = []
    for label, ends in zip(term, own.suffixes, strict=True):
        each = np.eye(len(ends))
        in_full = label in tested and ends == fit.schema.predictors[label].levels
        factors.append(each[1:] - each[0] if in_full else each)
    weights, by_class = reduce(np.kron, factors[::-1]), dict[str, list[int]]()
    for at, parameter in enumerate(fit.parameters):
        if parameter.term == term:
            by_class.setdefault(parameter.outcome, []).append(at)
    rows = np.zeros((len(by_class), len(weights), len(fit.parameters)))
    for block, places in zip(rows, by_class.values(), strict=True):
        block[:, places] = weights
    return rows.reshape(-1, len(fit.parameters))


def clearest(evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    """P-values that are too small to tell apart go by their statistics."""
    clear = (own for own in evidence if own.is_clear)
    return iter(sorted(clear, key=lambda own: (own.p_value, -own.statistic)))
