"""Factors in SQL."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from statreg._design import Factor, Learned, Scope, Variable, as_table
from statreg._design.column_types import ColumnType
from statreg._design.functions import resolve
from statreg._design.functions.factors import Intervals
from statreg._design.values import parse_numbers
from statreg._formula import Call, Name, String
from statreg._inference.sql import times
from statreg._inference.sql.expressions import Expressions, spellings
from statreg._inference.sql.syntax import NoSqlFormError, identifier, literal

_RELABELLING = ("factor", "as.factor", "ordered", "as.ordered", "droplevels", "relevel", "C")
_LAYOUTS = {"weekdays": "%A", "months": "%B", "quarters": "%m", "format": None, "strftime": None}


@dataclass(frozen=True)
class Categories:
    """An expression and, for each level, the values of it that mean this level."""

    sql: str
    values: tuple[tuple[str, ...], ...]

    def among(self, levels: Iterable[int]) -> str:
        values = [value for level in levels for value in self.values[level]]
        return f"{self.sql} IN ({', '.join(values)})" if values else "1 = 0"

    def choose(self, results: Iterable[str]) -> str:
        """Give each level its result, and any other value NULL."""
        pairs = zip(self.values, results, strict=True)
        whens = [f"WHEN {value} THEN {result}" for own, result in pairs for value in own]
        return f"CASE {self.sql} {' '.join(whens)} END"


def categories_of(variable: Variable, expressions: Expressions) -> Categories:
    node, learned = variable.node, expressions.learned
    if variable.kind == "logical":
        if isinstance(node, Name):
            return Categories(identifier(node.name), (("FALSE",), ("TRUE",)))
        return Categories(expressions.number(node), (("0",), ("1",)))
    if isinstance(node, Call) and node.function == "cut":
        x = expressions.number(resolve(node)[1].named["x"])
        return _by_conditions(_intervals(x, learned.states[node], variable.levels), variable)
    labels = variable.levels
    while isinstance(node, Call) and node.function in _RELABELLING:
        given = resolve(node)[1].named
        labels, node = learned.states[node], given.get("x") or given["object"]
    if isinstance(node, Call) and node.function in _LAYOUTS:
        return _of_calendar(variable, expressions, node)
    if not isinstance(node, Name) or list(variable.sources) != [node.name]:
        raise NoSqlFormError
    return _of_column(variable, learned, node.name, labels)


def _codes(variable: Variable, learned: Learned, name: str, values: list[Any]) -> list[int]:
    """Learn which values of a column mean which level, by evaluating the factor on them."""

    def evaluated(values: list[Any]) -> list[int]:
        found = variable.settle(Scope(as_table({name: values}), learned).evaluate(variable.node))
        assert isinstance(found, Factor)
        return found.codes.tolist()  # type: ignore[no-any-return]

    if evaluated([None]) != [-1]:  # missing values are a level
        raise NoSqlFormError
    return evaluated(values)


def _of_calendar(variable: Variable, expressions: Expressions, call: Call) -> Categories:
    given = resolve(call)[1].named
    name, layout = expressions.time_column(given["x"]), given.get("format")
    if "tz" in given or not (layout is None or isinstance(layout, String)):
        raise NoSqlFormError
    sql, examples = times.cycle(name, layout.value if layout else _LAYOUTS[call.function] or "%F")
    codes = _codes(variable, expressions.learned, name, list(examples.values()))
    values: list[list[str]] = [[] for _ in variable.levels]
    for key, code in zip(examples, codes, strict=True):
        if code >= 0:
            values[code].append(str(key))
    return Categories(sql, tuple(map(tuple, values)))


def _of_column(
    variable: Variable, learned: Learned, name: str, labels: tuple[str, ...]
) -> Categories:
    codes = _codes(variable, learned, name, list(labels))
    column, sql = learned.columns[name], identifier(name)
    known = [pair for pair in zip(labels, codes, strict=True) if pair[1] >= 0]
    if (column.categories or column.kind) == "number" and any(float(x) % 1 for x, _ in known):
        return _by_conditions([(_near(sql, float(x)), code) for x, code in known], variable)
    values: list[list[str]] = [[] for _ in variable.levels]
    for label, code in known:
        values[code] += _values(label, column)
    return Categories(sql, tuple(map(tuple, values)))


def _values(label: str, column: ColumnType) -> list[str]:
    match column.categories or column.kind:
        case "text" | "factor":
            return spellings(label)
        case "logical":
            return [label]
        case "number" | "integer":
            return [literal(int(parse_numbers([label])[0]))]
        case "date" | "datetime" if column.zone is None:
            # SQLite holds times as text, with or without their midnight.
            return [literal(label), *([] if " " in label else [literal(f"{label} 00:00:00")])]
    raise NoSqlFormError


def _near(x: str, value: float) -> str:
    """Numbers are one level if they agree to 15 digits."""
    if not math.isfinite(value):
        raise NoSqlFormError
    margin = 10.0 ** (math.floor(math.log10(abs(value))) - 14) / 2 if value else 0.0
    return f"{x} BETWEEN {literal(value - margin)} AND {literal(value + margin)}"


def _intervals(x: str, intervals: Intervals, levels: tuple[str, ...]) -> list[tuple[str, int]]:
    assert intervals.labels is not None
    breaks, right, conditions = intervals.breaks.tolist(), intervals.closed_right, []
    for at, label in enumerate(intervals.labels):
        is_closed = intervals.include_lowest and at == (0 if right else len(breaks) - 2)
        signs = (">=" if is_closed or not right else ">", "<=" if is_closed or right else "<")
        ends = zip(signs, breaks[at : at + 2], strict=True)
        tests = [f"{x} {sign} {literal(end)}" for sign, end in ends if math.isfinite(end)]
        if label in levels:
            conditions.append((" AND ".join(tests) or f"{x} IS NOT NULL", levels.index(label)))
    return conditions


def _by_conditions(conditions: list[tuple[str, int]], variable: Variable) -> Categories:
    whens = " ".join(f"WHEN {condition} THEN {level}" for condition, level in conditions)
    return Categories(f"CASE {whens} END", tuple((str(at),) for at in range(len(variable.levels))))
