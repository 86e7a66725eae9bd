"""From a test's formula and a frame to its samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._classical.columns import Rows, Subject, complete_rows
from statreg._design import Factor, Request
from statreg._errors import DataError, Note, listing
from statreg._formula import Call, Chain, Name, Node, Number, deparse, error_at, parse_formula

_TERM_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "|"})


@dataclass(frozen=True)
class Samples:
    """The numbers of one sample, the differences of pairs, or the numbers of each group."""

    name: str  # R's "data:" line
    subject: Subject
    values: tuple[Floats, ...]
    groups: tuple[str, ...]  # none for one sample or pairs
    paired: bool
    notes: tuple[Note, ...]


def read_samples(formula: str, data: Any, *, ranked: bool, several: str = "") -> Samples:
    """Read `y ~ g`, `y ~ 1` or `Pair(a, b) ~ 1`. `several` names the test for a third group."""
    left, right = parse_formula(formula)
    if left is None or right != Number(1):
        forms = '"y ~ group", "y ~ 1" or "Pair(after, before) ~ 1"'
        samples = _grouped(left, right, data, ranked, forms, " by ")
        if len(samples.groups) > 2:
            sizes = zip(samples.groups, samples.values, strict=True)
            raise DataError(
                f"This test compares two groups, and {deparse(right)} has {len(samples.groups):,}: "
                f"{listing(f'{group!r} (n = {len(values):,})' for group, values in sizes)}. "
                f"Keep the rows of two, or compare them all with {several}."
            )
        return samples
    if not _is_pair(left):
        rows = complete_rows([left], Request.of(formula, data))
        (y,) = rows.columns
        return Samples(y.name, rows.subject(), (y.numbers(ranked=ranked),), (), False, rows.notes)
    if len(left.children) != 2:
        raise error_at(left.span, "Pair takes two columns, as in Pair(after, before) ~ 1.")
    rows = complete_rows(left.children, Request.of(formula, data))
    first, second = rows.columns
    if any(isinstance(column.value, Factor) for column in rows.columns):
        raise DataError(
            f"{deparse(left)} holds categories, which have no differences. Give each category its "
            "score, as a number."
        )
    with np.errstate(invalid="ignore"):
        differences = first.numbers(ranked=ranked) - second.numbers(ranked=ranked)
    if np.isnan(differences).any():
        raise DataError("Both values of a pair are infinite. Correct or drop such rows.")
    return Samples(deparse(left), rows.subject(" minus "), (differences,), (), True, rows.notes)


def read_groups(formula: str, data: Any, *, ranked: bool, joined_by: str) -> Samples:
    """Read `y ~ g`, with two groups or more."""
    return _grouped(*parse_formula(formula), data, ranked, '"y ~ group"', joined_by)


def read_two(
    formula: str, data: Any, labels: Mapping[str, str] | None = None, weights: Any = None
) -> Rows:
    """Read `~ a + b`. Any weights are a third column."""
    left, right = parse_formula(formula)
    if left is not None or not (isinstance(right, Chain) and right.operators == ("+",)):
        message = 'Name two variables after the ~ and none before it, as in "~ a + b".'
        raise error_at((left or right).span, message)
    request = Request.of(formula, data, weights=weights)
    extra = [] if request.weights is None else [request.weights]
    return complete_rows([*map(_variable, right.operands), *extra], request, labels)


def _is_pair(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "Pair"


def _variable(node: Node) -> Node:
    """Refuse what a model's formula would read as several terms."""
    is_several = isinstance(node, Chain) and _TERM_OPERATORS.intersection(node.operators)
    if is_several or node == Name("."):
        raise error_at(
            node.span,
            "This must be one variable. Put arithmetic inside I(); for the combinations of two "
            "groupings, write interaction(a, b).",
        )
    return node


def _grouped(
    left: Node | None, right: Node, data: Any, ranked: bool, forms: str, joined_by: str
) -> Samples:
    if left is None or _is_pair(left) or isinstance(right, Number):
        raise error_at(right.span, f"This test takes a formula such as {forms}.")
    rows = complete_rows([left, _variable(right)], Request.of(right.span.source, data))
    y, g = rows.columns
    numbers, factor = y.numbers(ranked=ranked), g.factor()
    sizes = factor.counts()
    groups = tuple(factor.levels[code] for code in np.flatnonzero(sizes))
    if len(groups) < 2:
        raise DataError(
            f"{g.name} has only the level {groups[0]!r} in the complete rows, so there is nothing "
            "to compare. Check how the rows were selected."
        )
    in_order = numbers[np.argsort(factor.codes, kind="stable")]
    values = tuple(np.split(in_order, np.cumsum(sizes[sizes > 0])[:-1]))
    name = f"{y.name}{joined_by}{g.name}"
    subject = rows.subject(" by ", groups if len(groups) == 2 else ())
    return Samples(name, subject, values, groups, False, rows.notes)
