"""A model's estimates by variable and level, whatever contrasts it was fitted with."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._contract import Combinations, Parametric
from statreg._design import INTERCEPT, Labels, TermColumns, Variable
from statreg._design.contrasts import Coding, Dummies, Scores
from statreg._formula import Term
from statreg._inference.tidy import tidy_frame
from statreg._inference.words import level_words, says_yes

Figures = Mapping[str, float]  # tidy's columns


class Line(NamedTuple):
    """One level of a factor, one cell of an interaction, or one number."""

    name: str  # R's, for the frame
    level: str  # likewise
    parts: tuple[str, ...]  # for a reader, one for each variable
    figures: Figures | None  # None for a reference level; NaN where the data cannot tell


@dataclass(frozen=True)
class Group:
    """The lines of one term. A spline has none, and neither has a factor that is folded."""

    term: Term
    parts: tuple[str, ...]
    lines: tuple[Line, ...]
    width: int  # its coefficients
    has_heading: bool  # or else its one line stands for it
    is_folded: bool = False


class _Choice(NamedTuple):
    """What one variable gives to a line."""

    name: str
    level: str
    words: str


def groups_of(
    fit: Parametric, labels: Labels, hidden: Collection[str], outcome: str = ""
) -> Iterator[Group]:
    """`hidden` names coefficients. `outcome` chooses a class, where each has its own."""
    places: dict[Term, list[int]] = {}
    for at, parameter in list(enumerate(fit.parameters))[fit.shown]:
        if parameter.outcome == outcome and (parameter.term or parameter.name.endswith(INTERCEPT)):
            places.setdefault(parameter.term, []).append(at)
    found = fit.estimates.coefficients()
    blank = np.where(fit.order_dependent, np.nan, 0)
    singly = tidy_frame(Combinations(found.estimates + blank, found.errors + blank, found.df), 0.95)
    for own in fit.layout.terms:
        if own.term not in places:
            continue
        variables = [fit.schema.predictors[label] for label in own.term]
        words = tuple(map(labels.variable, variables))
        words = (labels.words[own.label],) if own.label in labels.words else words
        width = len(places[own.term])
        if all(fit.parameters[at].name in hidden for at in places[own.term]):
            if any(variable.levels for variable in variables):
                yield Group(own.term, words, (), width, has_heading=True, is_folded=True)
        elif any(len(variable.columns) > 1 for variable in variables):
            yield Group(own.term, words, (), width, has_heading=True)
        else:
            table = _by_level(fit, own, places[own.term], singly)
            lines = _lines(fit, labels, own, outcome, table)
            shown = tuple(line for line in lines if line.name not in hidden)
            yield Group(own.term, words, shown, width, has_heading=len(lines) > 1)
    for at in places.get((), ()):
        if (name := fit.parameters[at].name) not in hidden:
            words = (labels.words.get(INTERCEPT, "Intercept"),)
            line = Line(name, "", words, _records(singly.iloc[[at]])[0])
            yield Group((), words, (line,), 1, has_heading=False)


def _records(table: pd.DataFrame) -> list[Figures]:
    return [{str(name): x for name, x in row.items()} for row in table.to_dict("records")]


def _by_level(
    fit: Parametric, own: TermColumns, places: list[int], singly: pd.DataFrame
) -> pd.DataFrame:
    """Restate contrasts such as polynomial ones as differences from the first level."""
    if not any(isinstance(coding, Scores) for coding in own.codings):
        return singly.iloc[places]
    steps = [
        coding.matrix[1:] - coding.matrix[0] if isinstance(coding, Scores) else np.eye(len(ends))
        for coding, ends in zip(own.codings, own.suffixes, strict=True)
    ]
    weights = reduce(np.kron, steps[::-1])  # the first variable's columns vary fastest
    rows = np.zeros((len(weights), len(fit.parameters)))
    rows[:, places] = weights
    estimates, errors, df = fit.estimates.combine(rows)
    blank = np.where(fit.estimates.estimable(rows), 0, math.nan)
    return tidy_frame(Combinations(estimates + blank, errors + blank, df), 0.95)


def _lines(
    fit: Parametric, labels: Labels, own: TermColumns, outcome: str, table: pd.DataFrame
) -> list[Line]:
    variables = [fit.schema.predictors[label] for label in own.term]
    choices = [_choices(labels, *pair) for pair in zip(variables, own.codings, strict=True)]
    cells = (cell[::-1] for cell in itertools.product(*choices[::-1]))
    lines = []
    for cell, figures in zip(cells, _records(table), strict=True):
        name = ":".join(choice.name for choice in cell)
        is_named = len(cell) > 1 and name in labels.words
        parts = (labels.words[name],) if is_named else tuple(choice.words for choice in cell)
        level = ":".join(filter(None, (choice.level for choice in cell)))
        lines.append(Line(f"{outcome}:{name}" if outcome else name, level, parts, figures))
    variable, coding = variables[0], own.codings[0]
    if len(variables) > 1 or coding is None:
        return lines
    estimated = dict(zip(_dummies(variable, coding).names, lines, strict=True))
    if tuple(estimated) == variable.levels[1:] and says_yes(labels, variable, variable.levels):
        return lines
    reference = Line("", "", (), None)
    return [
        estimated.get(level, reference)._replace(parts=(labels.level(variable, level),))
        for level in variable.levels
    ]


def _choices(labels: Labels, variable: Variable, coding: Coding | None) -> list[_Choice]:
    if coding is None:
        return [_Choice(variable.label, "", labels.variable(variable))]
    dummies = _dummies(variable, coding)
    return [
        _Choice(variable.label + level, level, level_words(labels, variable, level, dummies))
        for level in dummies.names
    ]


def _dummies(variable: Variable, coding: Coding) -> Dummies:
    if isinstance(coding, Dummies):
        return coding
    return Dummies(variable.levels[1:], np.arange(len(variable.levels)) - 1)
