"""Expressions evaluated on a frame, without the rows that miss a value."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._design import (
    Factor,
    Labels,
    Matrix,
    Numbers,
    Request,
    RowCounts,
    Scope,
    categories,
)
from statreg._design.checks import NO_ROWS, require_rows, row_notes, unit_notes
from statreg._design.evaluate import learn_expressions, require_names
from statreg._errors import DataError, Note
from statreg._formula import Constant, Node, deparse, error_at, walk
from statreg._inference.words import group_words
from statreg._parts import InMemory


@dataclass(frozen=True)
class Column:
    """One expression of the formula, on the complete rows."""

    node: Node
    all_rows: Numbers | Factor
    complete: Ints

    @property
    def name(self) -> str:
        return deparse(self.node)

    @cached_property
    def value(self) -> Numbers | Factor:
        return self.all_rows.take(self.complete)

    def factor(self) -> Factor:
        """As in R's table, a level stays even if all its rows are incomplete."""
        return categories(self.all_rows).take(self.complete)

    def numbers(self, *, ranked: bool = False) -> Floats:
        """A test of ranks also takes infinite values, and ordered categories."""
        if isinstance(self.value, Factor):
            if ranked and self.value.ordered:
                return self.value.codes.astype(float)
            raise DataError(
                f"{self.name} holds categories, such as {self.value.levels[self.value.codes[0]]!r},"
                " and this test needs numbers. To compare counts, use crosstab; a test of ranks "
                "also takes ordered categories."
            )
        if not ranked and (count := np.isinf(self.value.values).sum()):
            raise DataError(
                f"{self.name} is infinite in {count:,} of the rows. Correct those rows, or use a "
                "test of ranks."
            )
        return self.value.values


@dataclass(frozen=True)
class Subject:
    """What a test or a table is of, which a report may word with labels of its own."""

    nodes: tuple[Node, ...]
    joined_by: str
    labels: Labels
    groups: tuple[str, ...] = ()  # two levels of the last, whose order gives a difference its sign

    def relabelled(self, given: Mapping[str, str]) -> "Subject":
        return replace(self, labels=self.labels.overruled(given))

    def name(self, position: int) -> str:
        return self.labels.expression(self.nodes[position])

    def levels(self, position: int, levels: Iterable[str]) -> list[str]:
        return group_words(self.labels, deparse(self.nodes[position]), list(levels))

    def group_names(self) -> list[str]:
        return self.levels(-1, self.groups)

    def __str__(self) -> str:
        words = self.joined_by.join(map(self.labels.expression, self.nodes))
        return f"{words} ({' against '.join(self.group_names())})" if self.groups else words


@dataclass(frozen=True)
class Rows:
    columns: tuple[Column, ...]
    labels: Labels
    notes: tuple[Note, ...]

    def __len__(self) -> int:
        return len(self.columns[0].value)

    def subject(self, joined_by: str = "", groups: tuple[str, ...] = ()) -> Subject:
        """A third column holds weights."""
        return Subject(tuple(own.node for own in self.columns[:2]), joined_by, self.labels, groups)


def complete_rows(
    nodes: Sequence[Node], request: Request, given: Mapping[str, str] | None = None
) -> Rows:
    table = request.tables([]).whole("This test")
    labels = Labels.of(table, given)
    require_names(nodes, table, request.constants)
    if not len(table):
        raise DataError(NO_ROWS)
    scope = Scope(table, learn_expressions(nodes, InMemory(table), request.constants))
    values = [_evaluate(node, scope) for node in nodes]
    gaps = [value.missing() for value in values]
    kept = np.flatnonzero(~np.any(gaps, axis=0))
    missing, produced = _blame(dict(zip(nodes, gaps, strict=True)), scope)
    counts = RowCounts(len(table), len(table), len(kept), len(kept), missing, produced)
    require_rows(counts)
    notes, columns = [*scope.notes, *row_notes(counts)], []
    for node, value in zip(nodes, values, strict=True):
        columns.append(Column(node, value, kept))
        if isinstance(value, Numbers):
            notes += unit_notes(deparse(node), value.kind)
    return Rows(tuple(columns), labels, tuple(dict.fromkeys(notes)))


def _evaluate(node: Node, scope: Scope) -> Numbers | Factor:
    value = scope.evaluate(node)
    if isinstance(value, Matrix) and len(value.names) == 1:
        value = Numbers(value.values[:, 0])
    if isinstance(value, Matrix) or len(value) != len(scope.table):
        raise error_at(node.span, "This must give one value for each row of the data.")
    return value


def _blame(gaps: Mapping[Node, Bools], scope: Scope) -> tuple[Counter[str], Counter[str]]:
    """Charge each lost row to the columns that it misses, or else to the expression."""
    missing, produced = Counter[str](), Counter[str]()
    for node, gap in gaps.items():
        unexplained = gap
        for column in scope.learned.row_columns(node):
            absent = scope.table.value(column).missing() & gap
            missing[column] = max(missing[column], int(absent.sum()))
            unexplained = unexplained & ~absent
        was_asked_for = Constant("NA") in walk(node)
        (missing if was_asked_for else produced)[deparse(node)] += int(unexplained.sum())
    return +missing, +produced
