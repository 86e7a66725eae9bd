"""R's expressions on numbers and truth values, in SQL."""

import math
import unicodedata
from dataclasses import dataclass

from statreg._design import Factor, Learned, Numbers, Scope, Value, as_table
from statreg._design.functions import resolve
from statreg._design.values import TIMES
from statreg._formula import LOG_BASES, Call, Chain, Group, Name, Node, Unary
from statreg._inference.sql import times
from statreg._inference.sql.syntax import NoSqlFormError, identifier, literal, number

_COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "<>"}
_UNCHANGED = ("I", "identity", "offset", "as.numeric", "as.double", "as.vector", "drop")
_PLAIN = {"abs": "ABS", "floor": "FLOOR", "ceiling": "CEIL", "sin": "SIN", "cos": "COS"}


def spellings(text: str) -> list[str]:
    """A model reads an accented letter alike in both of Unicode's forms, and databases do not."""
    return list(map(literal, dict.fromkeys((text, unicodedata.normalize("NFD", text)))))


@dataclass(frozen=True)
class Expressions:
    """Truth values become 1 and 0. SQL has no infinity, so what would be infinite is NULL.

    With `exact`, an expression that can be infinite is refused instead.
    """

    learned: Learned
    exact: bool = False

    def number(self, node: Node) -> str:
        if not self.learned.row_columns(node):
            return number(self.constant(node))
        match node:
            case Name() if self._kind(node) in ("number", "integer"):
                return f"CAST({identifier(node.name)} AS DOUBLE PRECISION)"
            case Name() if self._kind(node) in TIMES:
                seconds = times.seconds(self.time_column(node))
                return f"({seconds} / 86400)" if self._kind(node) == "date" else seconds
            case Group() | Unary(operator="+"):
                return self.number(node.children[0])
            case Unary(operator="-"):
                return f"(-{self.number(node.operand)})"
            case Chain(operators=["+" | "-" | "*" | "/" | "^", *_]):
                return self.arithmetic(node)
            case Call() if node.function != "is.na":
                return self._call(node)
        truth = self._truth(node)
        return f"CASE WHEN {truth} THEN 1E0 WHEN NOT {truth} THEN 0E0 END"

    def arithmetic(self, node: Chain) -> str:
        self._refuse_mixed_units(node)
        sql = self.number(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            if operator == "^":
                sql = self._power(sql, self.constant(operand))
            elif operator == "/" and (
                self.learned.row_columns(operand) or not self.constant(operand)
            ):
                self._may_be_infinite()
                sql = f"({sql} / NULLIF({self.number(operand)}, 0))"
            elif operator in ("+", "-", "*", "/"):
                sql = f"({sql} {operator} {self.number(operand)})"
            else:
                raise NoSqlFormError
        return sql

    def logarithm(self, call: Call) -> tuple[str, str]:
        """Return the argument, and its logarithm wherever that is above zero."""
        given = resolve(call)[1].named
        base = self.constant(given["base"]) if "base" in given else LOG_BASES[call.function]
        if base <= 1:
            raise NoSqlFormError
        x = self.number(given["x"])
        if call.function == "log1p":
            x = f"(1E0 + {x})"
        if base == 10:
            return x, f"LOG10({x})"
        return x, f"LN({x})" if base == math.e else f"LN({x}) / {number(math.log(base))}"

    def constant(self, node: Node) -> float:
        """Evaluate what does not depend on the row, such as 1000 or mean(x)."""
        value = self._constants(node)
        if isinstance(value, Numbers) and len(value) == 1 and math.isfinite(value.values[0]):
            return float(value.values[0])
        raise NoSqlFormError

    def time_column(self, node: Node) -> str:
        """Name a column of times. One with a zone will not do: databases show it in their own."""
        if not isinstance(node, Name) or self._kind(node) not in TIMES:
            raise NoSqlFormError
        if self.learned.columns[node.name].zone:
            raise NoSqlFormError
        return node.name

    def _refuse_mixed_units(self, node: Node) -> None:
        """A date-time counts seconds, and R converts what stands beside it."""
        for part in node.children:
            names = self.learned.row_columns(part)
            if not names or any(self.learned.columns[name].kind in TIMES for name in names):
                row = as_table({name: [None] for name in names or [""]})
                value = Scope(row, self.learned).evaluate(part)
                if isinstance(value, Numbers) and value.kind in ("datetime", "elapsed"):
                    raise NoSqlFormError

    def _constants(self, node: Node) -> Value:
        if self.learned.row_columns(node):
            raise NoSqlFormError
        return Scope(as_table({"": [0]}), self.learned).evaluate(node)

    def _call(self, call: Call) -> str:
        binding = resolve(call)[1]
        given = binding.named
        match call.function:
            case name if name in _UNCHANGED and len(call.children) == 1:
                return self.number(call.children[0])
            case name if name in _PLAIN:
                return f"{_PLAIN[name]}({self.number(given['x'])})"
            case name if name in LOG_BASES:
                self._may_be_infinite()
                x, logarithm = self.logarithm(call)
                return f"CASE WHEN {x} > 0 THEN {logarithm} END"
            case "exp":
                self._may_be_infinite()
                return f"EXP({self.number(given['x'])})"
            case "sqrt":
                x = self.number(given["x"])
                return f"CASE WHEN {x} >= 0 THEN SQRT({x}) END"
            case "scale":
                x, (centre, divisor) = self.number(given["x"]), self.learned.states[call]
                return f"(({x} - {number(centre[0])}) / {number(divisor[0])})"
            case "ifelse":
                self._refuse_mixed_units(call)
                test, yes, no = self._truth(given["test"]), given["yes"], given["no"]
                return (
                    f"CASE WHEN {test} THEN {self.number(yes)} "
                    f"WHEN NOT {test} THEN {self.number(no)} END"
                )
            case "pmin" | "pmax" if len(binding.dots) == 2 and not given:
                self._refuse_mixed_units(call)
                a, b = (self.number(node) for _, node in binding.dots)
                lower, higher = (a, b) if call.function == "pmin" else (b, a)
                return f"CASE WHEN {a} <= {b} THEN {lower} WHEN {a} > {b} THEN {higher} END"
        raise NoSqlFormError

    def _power(self, x: str, exponent: float) -> str:
        if exponent == 2:
            return f"({x} * {x})"
        if exponent == 0:
            return "1E0"
        power = f"POWER({x}, {number(exponent)})"
        if exponent < 0:
            self._may_be_infinite()
            return f"CASE WHEN {x} {'>' if exponent % 1 else '<>'} 0 THEN {power} END"
        return f"CASE WHEN {x} >= 0 THEN {power} END" if exponent % 1 else power

    def _truth(self, node: Node) -> str:
        match node:
            case Name() if self._kind(node) == "logical":
                return f"({identifier(node.name)} = TRUE)"
            case Group() | Call(function="I"):
                return self._truth(node.children[0])
            case Unary(operator="!"):
                return f"(NOT {self._truth(node.operand)})"
            case Call(function="is.na", children=[Name() as column]):
                return f"({identifier(column.name)} IS NULL)"
            case Chain(operators=["&" | "|" as operator, *_]):
                word = " AND " if operator == "&" else " OR "
                return f"({word.join(map(self._truth, node.operands))})"
            case Chain(operators=["%in%"], operands=[left, right]):
                return f"COALESCE({self._among(left, right)}, FALSE)"
            case Chain(operators=["==" | "!=" as sign], operands=[left, right]) if (
                self._is_text(left) and len(self._constants(right)) == 1
            ):
                return f"({'NOT ' if sign == '!=' else ''}{self._among(left, right)})"
            case Chain(operators=[operator], operands=[left, right]) if operator in _COMPARISONS:
                self._refuse_mixed_units(node)
                return f"({self.number(left)} {_COMPARISONS[operator]} {self.number(right)})"
        raise NoSqlFormError

    def _among(self, node: Node, constants: Node) -> str:
        values = self._constants(constants)
        if len(values) and not values.missing().any():
            if isinstance(node, Name) and self._is_text(node) and isinstance(values, Factor):
                texts = [text for at in values.codes for text in spellings(values.levels[at])]
                return f"{identifier(node.name)} IN ({', '.join(texts)})"
            if isinstance(values, Numbers) and all(map(math.isfinite, values.values)):
                self._refuse_mixed_units(Chain((node, constants), ("%in%",)))
                return f"{self.number(node)} IN ({', '.join(map(number, values.values))})"
        raise NoSqlFormError

    def _is_text(self, node: Node) -> bool:
        column = self.learned.columns.get(node.name) if isinstance(node, Name) else None
        return column is not None and column.kind in ("text", "factor") and not column.categories

    def _kind(self, name: Name) -> str | None:
        column = self.learned.columns.get(name.name)
        return column.kind if column else None

    def _may_be_infinite(self) -> None:
        if self.exact:
            raise NoSqlFormError
