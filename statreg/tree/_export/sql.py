"""A tree as one SQL expression."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from statreg.tree._export.sql_predictors import Operand, literal, operand_for
from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, Record


def write_sql(fit: FittedTree) -> str:
    return "\n".join(_Writer(fit).subtree(0))


class _Writer:
    """Nests a CASE for the smaller child only, and goes on with the larger in the same CASE.

    Databases limit nesting, and this way it grows with the logarithm of the number of nodes.
    """

    def __init__(self, fit: FittedTree) -> None:
        self._fit, self._nodes, self._values = fit, fit.tree.nodes, fit.values
        self._last_resort = fit.tree.larger_sides(fit.options.control.usesurrogate)
        self._leaves = fit.tree.leaves_below()
        self._operand = cache(partial(operand_for, fit))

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
                unplaced = map(self._unplaced, self._fit.routing_rules(at))
                lines.append(f"WHEN {' AND '.join(unplaced)} THEN {self._value(at)}")
            at = children[other]
        return ["CASE", *(f"  {line}" for line in lines), f"  ELSE {self._value(at)}", "END"]

    def _goes(self, at: int, side: int, other: int) -> Iterator[str]:
        """Yield the lines of a WHEN that holds for the rows which take this side."""
        rules, by_default = self._fit.routing_rules(at), self._last_resort[at] == side
        if len(rules) == 1:
            unplaced = f" OR {self._unplaced(rules[0])}" if by_default else ""
            yield f"WHEN {self._sends(rules[0], side)}{unplaced}"
            return
        yield "WHEN CASE"
        for rule in rules:
            yield f"  WHEN {self._sends(rule, side)} THEN 1 WHEN {self._sends(rule, other)} THEN 0"
        yield f"  ELSE {int(by_default)} END = 1"

    def _sends(self, rule: Record, side: int) -> str:
        operand: Operand = self._operand(int(rule["variable"]))
        if operand.levels:
            return operand.among(np.flatnonzero(self._fit.level_sides(rule) == side))
        return operand.beside(float(rule["cut"]), below=side == rule["lower_side"])

    def _unplaced(self, rule: Record) -> str:
        operand: Operand = self._operand(int(rule["variable"]))
        if not operand.levels:
            return f"{operand.sql} IS NULL"
        placed = operand.among(np.flatnonzero(self._fit.level_sides(rule) != NO_SIDE))
        return f"({operand.sql} IS NULL OR NOT {placed})"

    def _value(self, at: int) -> str:
        value = float(self._values[at])
        return literal(self._fit.classes.values[int(value)] if self._fit.classes.values else value)
