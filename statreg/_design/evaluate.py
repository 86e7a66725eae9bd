"""Evaluate expressions on a table, and learn what they need from the training rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from statreg._design import operators
from statreg._design.arguments import Arguments
from statreg._design.column_types import ColumnType, conform, learn_column_types
from statreg._design.functions import evaluated_children, resolve
from statreg._design.functions.sequences import colon
from statreg._design.tables import Table
from statreg._design.values import Factor, Matrix, Numbers, Value, scalar, text
from statreg._errors import DataError, FormulaError, Note, StatregError, suggestion
from statreg._formula import (
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    deparse,
    error_at,
    quote_name,
)
from statreg._parts import InMemory, Parts
from statreg._stored import stored

MAX_CONSTANT_LENGTH = 1_000_000
MAX_CONSTANT_VALUES = 10_000_000  # in the whole formula, with every step on the way

_TRUE, _FALSE = scalar(1, "logical"), scalar(0, "logical")
_BUILT_IN: dict[str, Value] = {"pi": scalar(np.pi), "T": _TRUE, "F": _FALSE}
_RESERVED: dict[str, Value] = {
    "TRUE": _TRUE,
    "FALSE": _FALSE,
    "Inf": scalar(np.inf),
    "NA": scalar(np.nan, "logical"),
    "NA_character_": Factor(np.array([-1]), (), declared=False),
    **dict.fromkeys(("NaN", "NA_real_", "NA_integer_"), scalar(np.nan)),
}
_PYTHON_WORDS = {"True": "TRUE", "False": "FALSE", "None": "NULL", "np.pi": "pi", "np.nan": "NA"}


@stored
@dataclass(frozen=True)
class Learned:
    """All that expressions took from the training data and the user's `variables`."""

    columns: Mapping[str, ColumnType]
    constants: Mapping[str, Value]
    states: Mapping[Call, Any]  # what each learning function learned

    def row_columns(self, node: Node) -> list[str]:
        """List the columns whose value in a row the expression's value in that row depends on."""
        if isinstance(node, Name):
            return [node.name] if node.name in self.columns else []
        children = evaluated_children(node)
        if isinstance(node, Call):
            function, binding = resolve(node)
            if function.is_summary:
                return []
            unneeded = binding.named.get(function.only_learned_from)
            children = tuple(child for child in children if child is not unneeded)
        return list(dict.fromkeys(name for child in children for name in self.row_columns(child)))


@dataclass
class Scope:
    table: Table
    learned: Learned
    no_rows: bool = False  # evaluate as if the table were empty
    notes: list[Note] = field(default_factory=list)
    spent: float = 0  # values of constant vectors

    def evaluate(self, node: Node) -> Value:
        if isinstance(node, Name):
            return self._lookup(node)
        with _Located(node), np.errstate(all="ignore"):
            return self._counted(self._compute(node))

    def depends_on_rows(self, node: Node) -> bool:
        return bool(self.learned.row_columns(node))

    def allocate(self, length: float, columns: int = 1) -> int:
        """Check a vector before it is made. One as long as the data counts as a column."""
        if length != len(self.table) and not length * columns <= MAX_CONSTANT_LENGTH:
            raise FormulaError(
                f"This would make more than {MAX_CONSTANT_LENGTH:,} values, which is the limit. "
                "Add long vectors to the data as columns."
            )
        return int(length)

    def _counted(self, value: Value) -> Value:
        if len(value) != len(self.table):
            self.spent += value.values.size if isinstance(value, Matrix) else len(value)
        if self.spent > MAX_CONSTANT_VALUES:
            raise FormulaError(
                f"The formula would make more than {MAX_CONSTANT_VALUES:,} values of its own, "
                "which is the limit. Add long vectors to the data as columns."
            )
        return value

    def arguments(self, call: Call) -> Arguments:
        return Arguments(call, resolve(call)[1], self)

    def _lookup(self, node: Name) -> Value:
        if (trained := self.learned.columns.get(node.name)) is not None:
            value = conform(self.table.value(node.name), trained, node.name)
            if isinstance(value, Numbers) and value.kind == "integer":
                self.notes += operators.rounding_notes(node.name, value.values)
            return value.take(slice(0)) if self.no_rows else value
        constants = self.learned.constants
        return constants[node.name] if node.name in constants else _BUILT_IN[node.name]

    def _compute(self, node: Node) -> Value:
        match node:
            case Number():
                return scalar(node.value)
            case String():
                return text(node.value)
            case Constant(word="NULL"):
                raise FormulaError("NULL is no value. For a missing value, write NA.")
            case Constant():
                return _RESERVED[node.word]
            case Group():
                return self.evaluate(node.inner)
            case Unary():
                return operators.unary(node.operator, self.evaluate(node.operand))
            case Chain():
                return self._chain(node)
        assert isinstance(node, Call)
        function, binding = resolve(node)
        learned = () if function.learn is None else (self.learned.states[node],)
        return function.apply(Arguments(node, binding, self), *learned)

    def _chain(self, node: Chain) -> Value:
        if "||" in node.operators:
            raise FormulaError("Write | to combine conditions row by row.")
        left = self.evaluate(node.operands[0])
        is_range_of_columns = node.operators[0] == ":" and self.depends_on_rows(node)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.evaluate(operand)
            if operator == "%in%" and self.depends_on_rows(operand):
                raise FormulaError('After %in% come constants, such as c("a", "b"), not a column.')
            if operator != ":":
                left = self._counted(operators.binary(operator, left, right))
            elif isinstance(left, Factor) or not is_range_of_columns:
                left = self._counted(colon(left, right, self))
            else:
                raise FormulaError("Inside a function, : makes a range. For a product, write *.")
        if isinstance(left, Numbers) and left.kind == "elapsed":
            message = (
                f"{deparse(node)} is counted in seconds, where R picks a unit to suit the data. "
                'difftime(a, b, units = "days") sets the unit.'
            )
            self.notes.append(Note("date_unit", message))
        return left


class _Located:
    """Underline a node in any error that does not yet say where it arose."""

    def __init__(self, node: Node) -> None:
        self._node = node

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, StatregError) and not error._is_located:
            error.args, error._is_located = error_at(self._node.span, str(error)).args, True


def learn_expressions(
    nodes: Iterable[Node], tables: Parts[Table], constants: Mapping[str, Value]
) -> Learned:
    """Learn from the inside out, since `poly(scale(x), 2)` needs `scale` first."""
    sample = tables.sample
    inside_out = [part for node in nodes for part in _inside_out(node)]
    names = dict.fromkeys(part.name for part in inside_out if isinstance(part, Name))
    states: dict[Call, Any] = {}
    columns = learn_column_types(tables, [name for name in names if name in sample])
    learned = Learned(columns, constants, states)
    scope = Scope(sample, learned)
    for call in dict.fromkeys(part for part in inside_out if isinstance(part, Call)):
        if (function := resolve(call)[0]).learn is None:
            continue
        # A constant, as in sum(1:3), must be counted once and not in every partition.
        calls: Parts[Arguments] = InMemory(scope.arguments(call))
        if any(map(learned.row_columns, evaluated_children(call))):
            calls = tables.map(partial(_arguments, call, learned))
        with _Located(call), np.errstate(all="ignore"):
            states[call] = function.learn(calls)
            if function.is_summary:
                scope.evaluate(call)  # counts its length against the limit
    return learned


def names_used(nodes: Iterable[Node]) -> list[str]:
    parts = (part for node in nodes for part in _inside_out(node))
    return list(dict.fromkeys(part.name for part in parts if isinstance(part, Name)))


def require_names(nodes: Iterable[Node], table: Table, constants: Mapping[str, Value]) -> None:
    for part in (part for node in nodes for part in _inside_out(node) if isinstance(part, Name)):
        if part.name not in table and part.name not in constants and part.name not in _BUILT_IN:
            raise error_at(part.span, _unknown_name(part.name, table, constants))


def require_columns(table: Table, names: Iterable[str]) -> None:
    for name in names:
        if name not in table:
            raise DataError(
                f"The new data has no column {name!r}, which the model needs."
                f"{suggestion(name, table.names)}"
            )


def _arguments(call: Call, learned: Learned, table: Table) -> Arguments:
    return Scope(table, learned).arguments(call)


def _inside_out(node: Node) -> Iterator[Node]:
    for child in evaluated_children(node):
        yield from _inside_out(child)
    yield node


def _unknown_name(name: str, table: Table, constants: Iterable[str]) -> str:
    if name in _PYTHON_WORDS:
        return f"R spells {name} as {_PYTHON_WORDS[name]}."
    if name == ".":
        return ". stands for the other columns only among the terms, not inside a function."
    if name in table.index.names:
        return f"{name!r} is the data's index, not a column. Call reset_index() on the data first."
    longer = [c for c in table.names if c.startswith(name) and quote_name(c) != c]
    if longer:
        return f"The data has no column {name!r}. Did you mean {quote_name(longer[0])}?"
    remedy = table.hint(name) or suggestion(name, constants)
    return f"The data has no column {name!r}.{remedy or ' Other values go in variables={...}.'}"
