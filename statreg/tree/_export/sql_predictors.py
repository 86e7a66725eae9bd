"""A tree's predictors in SQL, where NULL stands for a missing value."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from statreg._design import Factor, Learned, Numbers, Scope, as_table, as_text
from statreg._errors import StatregError
from statreg._formula import Call, Chain, Group, Name, Node, Unary
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature
from statreg.tree._reading.labels import date_of_cut

_RELABELLING = ("factor", "as.factor", "ordered", "as.ordered", "droplevels", "relevel", "C")
_COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "<>"}
_LOGARITHMS = {"log": "LN({})", "log10": "LOG10({})", "log2": "LOG2({})"}
# SQL has no infinity. These lie beyond every cut, which will do for the last step of a predictor.
_HIGHEST, _LOWEST = "1E308", "-1E308"


class _NoSqlFormError(Exception):
    pass


@dataclass(frozen=True)
class Operand:
    """What a rule tests. `levels` holds, for each level of a factor, the values that mean it."""

    feature: Feature
    sql: str
    levels: tuple[tuple[str, ...], ...] = ()
    zone: str = ""

    def among(self, levels: Iterable[int]) -> str:
        values = [value for level in levels for value in self.levels[level]]
        return f"{self.sql} IN ({', '.join(values)})" if values else "1 = 0"

    def beside(self, cut: float, below: bool) -> str:
        variable = self.feature.variable
        if variable.kind == "logical" and isinstance(variable.node, Name):
            return f"{self.sql} = {literal(not below)}"
        stamp = date_of_cut(self.feature, cut)
        if stamp and self.zone:
            stamp = f"{pd.Timestamp(stamp)}{self.zone}"
        return f"{self.sql} {'<' if below else '>='} {literal(stamp or cut)}"


def literal(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real) and math.isfinite(value):
        # With an exponent a number is a double, and without one a decimal.
        digits = repr(float(value)).upper()
        return digits if "E" in digits else f"{digits.removesuffix('.0')}E0"
    return "'" + str(value).replace("'", "''") + "'"


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def operand_for(fit: FittedTree, position: int) -> Operand:
    feature = fit.features[position]
    node, kind = feature.variable.node, feature.variable.kind
    try:
        if kind == "factor":
            return _factor(fit, feature)
        if isinstance(node, Name) and kind != "duration":
            dtype = fit.request.data.series(node.name).dtype
            has_zone = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
            return Operand(feature, _identifier(node.name), zone="+00:00" if has_zone else "")
        return Operand(feature, _Expressions(fit.schema.learned).last_step(node))
    except _NoSqlFormError:
        raise StatregError(
            f"The predictor {feature.name} has no SQL form. Add it to the data as a column of "
            "numbers or text, and grow the tree on that column."
        ) from None


def _factor(fit: FittedTree, feature: Feature) -> Operand:
    """Learn which values of the column mean which level, by evaluating the factor on them."""
    variable, learned = feature.variable, fit.schema.learned
    node, declared = variable.node, variable.levels
    while isinstance(node, Call) and node.function in _RELABELLING:
        declared, node = learned.states[node], node.children[0]
    if not isinstance(node, Name) or learned.row_columns(variable.node) != [node.name]:
        raise _NoSqlFormError
    name = node.name

    def codes(values: Any) -> list[int]:
        found = variable.settle(Scope(as_table({name: values}), learned).evaluate(variable.node))
        assert isinstance(found, Factor)
        return list(found.codes)

    if codes([None]) != [-1]:  # missing values are a level
        raise _NoSqlFormError
    column = fit.request.data.series(name)
    held = column.cat.categories if column.dtype == "category" else column.dropna().unique()
    seen = set(as_text(as_table({name: held}).value(name)).levels)
    unused = [label for label in declared if label not in seen]
    levels: list[list[str]] = [[] for _ in variable.levels]
    for values in filter(len, (held, unused)):
        for value, code in zip(values, codes(values), strict=True):
            if code >= 0:
                levels[code].append(literal(value))
    return Operand(feature, _identifier(name), tuple(map(tuple, levels)))


@dataclass(frozen=True)
class _Expressions:
    """Translates R expressions on numbers. Truth values become 1 and 0."""

    learned: Learned

    def last_step(self, node: Node) -> str:
        """Translate a whole predictor, which unlike its parts may be infinite."""
        match node:
            case Group() | Call(function="I"):
                return self.last_step(node.children[0])
            case Call(arguments=[argument]) if node.function in _LOGARITHMS:
                x = self._number(argument.value)
                logarithm = _LOGARITHMS[node.function].format(x)
                return f"CASE WHEN {x} > 0 THEN {logarithm} WHEN {x} = 0 THEN {_LOWEST} END"
            case Chain(operators=[*before, "/"]) if self.learned.row_columns(node.operands[-1]):
                top = self._arithmetic(Chain(node.operands[:-1], tuple(before)))
                bottom = self._number(node.operands[-1])
                return (
                    f"CASE WHEN {bottom} <> 0 THEN {top} / {bottom} "
                    f"WHEN {bottom} = 0 AND {top} > 0 THEN {_HIGHEST} "
                    f"WHEN {bottom} = 0 AND {top} < 0 THEN {_LOWEST} END"
                )
        return self._number(node)

    def _number(self, node: Node) -> str:
        if not self.learned.row_columns(node):
            value = self._constant(node)
            return literal(value) if value >= 0 else f"({literal(value)})"
        match node:
            case Name() if self.learned.columns[node.name].kind in ("number", "integer"):
                return f"CAST({_identifier(node.name)} AS DOUBLE PRECISION)"
            case Group() | Call(function="I") | Unary(operator="+"):
                return self._number(node.children[0])
            case Unary(operator="-"):
                return f"(-{self._number(node.operand)})"
            case Call(function="abs"):
                return f"ABS({self._number(node.children[0])})"
            case Call(function="sqrt"):
                x = self._number(node.children[0])
                return f"CASE WHEN {x} >= 0 THEN SQRT({x}) END"
            case Chain(operators=[first, *_]) if first in ("+", "-", "*", "/", "^"):
                return self._arithmetic(node)
        truth = self._truth(node)
        return f"CASE WHEN {truth} THEN 1E0 WHEN NOT {truth} THEN 0E0 END"

    def _arithmetic(self, node: Chain) -> str:
        sql = self._number(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            if operator == "^" and self._constant(operand) == 2:
                sql = f"({sql} * {sql})"
            elif operator == "^" and self._constant(operand) in range(1, 100):
                sql = f"POWER({sql}, {self._number(operand)})"
            elif operator in ("+", "-", "*") or (operator == "/" and self._constant(operand)):
                sql = f"({sql} {operator} {self._number(operand)})"
            else:
                raise _NoSqlFormError
        return sql

    def _truth(self, node: Node) -> str:
        match node:
            case Name() if self.learned.row_columns(node) and self._kind(node) == "logical":
                return f"({_identifier(node.name)} = TRUE)"
            case Group() | Call(function="I"):
                return self._truth(node.children[0])
            case Unary(operator="!"):
                return f"(NOT {self._truth(node.operand)})"
            case Call(function="is.na", children=[Name() as column]):
                return f"({_identifier(column.name)} IS NULL)"
            case Chain(operators=["&" | "|" as operator, *_]):
                word = " AND " if operator == "&" else " OR "
                return f"({word.join(map(self._truth, node.operands))})"
            case Chain(operators=[operator], operands=[left, right]) if operator in _COMPARISONS:
                return f"({self._number(left)} {_COMPARISONS[operator]} {self._number(right)})"
        raise _NoSqlFormError

    def _kind(self, column: Name) -> str:
        return self.learned.columns[column.name].kind

    def _constant(self, node: Node) -> float:
        """Evaluate what does not depend on the row, such as 1000 or mean(x)."""
        if not self.learned.row_columns(node):
            value = Scope(as_table({"": [0]}), self.learned).evaluate(node)
            if isinstance(value, Numbers) and len(value) == 1 and math.isfinite(value.values[0]):
                return float(value.values[0])
        raise _NoSqlFormError
