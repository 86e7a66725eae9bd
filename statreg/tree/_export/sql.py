"""A tree as one SQL expression."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from statreg._errors import StatregError, listing
from statreg._inference.sql.categories import Categories
from statreg._inference.sql.syntax import literal
from statreg.tree._export.sql_operands import operand_for
from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, Record, Records


def write_sql(fit: FittedTree, probability_of: Any, node: bool, surrogates: bool) -> str:
    return "\n".join(_Writer(fit, _results(fit, probability_of, node), surrogates).subtree(0))


def _results(fit: FittedTree, probability_of: Any, node: bool) -> list[Any]:
    """List what the expression gives in each node."""
    classes = fit.classes
    if probability_of is None and node:
        return list(fit.tree.nodes["number"])
    if probability_of is None:
        return [classes.values[int(x)] if classes.values else x for x in fit.values]
    if node:
        raise StatregError("One expression gives one value. Ask for probability_of or for node.")
    for known in (classes.values, classes.labels):
        if probability_of in known:
            shares = fit.class_probabilities(np.arange(len(fit.values)))
            return list(shares[:, known.index(probability_of)])
    raise StatregError(
        f"{probability_of!r} is not a class. The classes are {listing(map(repr, classes.values))}."
    )


class _Writer:
    """Nests a CASE for the smaller child only, and goes on with the larger in the same CASE.

    Databases limit nesting, and this way it grows with the logarithm of the number of nodes.
    """

    def __init__(self, fit: FittedTree, results: Sequence[Any], surrogates: bool) -> None:
        self._fit, self._nodes, self._results = fit, fit.tree.nodes, results
        self._surrogates = surrogates
        self._last_resort = fit.tree.larger_sides(fit.options.control.usesurrogate)
        self._leaves = fit.tree.leaves_below()
        self._operand = cache(lambda at: operand_for(fit.features[at], fit.schema.learned))

    def subtree(self, at: int) -> list[str]:
        if not self._nodes[at]["left"]:
            return [self._value(at)]
        lines: list[str] = []
        while self._nodes[at]["left"]:
            children = {LEFT: self._nodes[at]["left"], RIGHT: self._nodes[at]["right"]}
            side, other = sorted(children, key=lambda side: self._leaves[children[side]])
            *test, last = self._goes(at, side, other)
            first, *rest = self.subtree(children[side])
            lines += [*test, f"{last} THEN {first}", *rest]
            if self._last_resort[at] == NO_SIDE:
                unplaced = map(self._unplaced, self._rules(at))
                lines.append(f"WHEN {' AND '.join(unplaced)} THEN {self._value(at)}")
            at = children[other]
        return ["CASE", *(f"  {line}" for line in lines), f"  ELSE {self._value(at)}", "END"]

    def _goes(self, at: int, side: int, other: int) -> Iterator[str]:
        """Yield the lines of a WHEN that holds for the rows which take this side."""
        rules, by_default = self._rules(at), self._last_resort[at] == side
        if len(rules) == 1:
            unplaced = f" OR {self._unplaced(rules[0])}" if by_default else ""
            yield f"WHEN {self._sends(rules[0], side)}{unplaced}"
            return
        yield "WHEN CASE"
        for rule in rules:
            yield f"  WHEN {self._sends(rule, side)} THEN 1 WHEN {self._sends(rule, other)} THEN 0"
        yield f"  ELSE {int(by_default)} END = 1"

    def _sends(self, rule: Record, side: int) -> str:
        operand = self._operand(int(rule["variable"]))
        if isinstance(operand, Categories):
            return operand.among(np.flatnonzero(self._fit.level_sides(rule) == side))
        return operand.beside(float(rule["cut"]), below=side == rule["lower_side"])

    def _unplaced(self, rule: Record) -> str:
        operand = self._operand(int(rule["variable"]))
        if not isinstance(operand, Categories):
            return f"{operand.sql} IS NULL"
        placed = operand.among(np.flatnonzero(self._fit.level_sides(rule) != NO_SIDE))
        return f"({operand.sql} IS NULL OR NOT {placed})"

    def _value(self, at: int) -> str:
        return literal(self._results[at])

    def _rules(self, at: int) -> Records:
        return self._fit.routing_rules(at)[: None if self._surrogates else 1]
