"""R's term algebra: from the right side of a formula to ordered terms.

Variables are numbered by first appearance, and a term is a set of them, held as the bits of an
integer. In `y ~ (a + b)*c - a`, a, b and c are bits 1, 2 and 3; `*` gives a, b, c, a:c, b:c;
`-` removes a; and a stable sort by size gives the order of the columns.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from statreg._errors import Caution, Note
from statreg._formula.formula import Formula
from statreg._formula.nodes import (
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    error_at,
    names_in,
)
from statreg._formula.printing import deparse, quote_name

MAX_TERMS = 10_000
_MAX_STEPS = 1_000_000  # terms handled on the way, duplicates included
_MODEL_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})


def formula_of(response: Node, terms: Node, dot: Sequence[Name] = (), text: str = "") -> Formula:
    """Work out one run of terms, in which `.` stands for `dot`."""
    return _Algebra(response, dot).formula(terms, text)


class _Algebra:
    def __init__(self, response: Node, dot: Sequence[Name]) -> None:
        self._dot = dot
        self._variables: dict[str, Node] = {}
        self._bits: dict[str, int] = {}
        self._intercept = True
        self._nestings: list[tuple[str, str]] = []
        self._notes: list[Note] = []
        self._steps = 0
        self._bit(response)

    def formula(self, right: Node, text: str) -> Formula:
        masks = self._terms(right, adding=True)
        labels = list(self._variables)
        offsets = tuple(label for label in labels[1:] if _is_offset(self._variables[label]))
        if 1 in masks:
            masks.remove(1)
            message = f"The response {labels[0]} also stands on the right of ~ and was left out."
            self._notes.append(Caution("response_as_predictor", message))
        offset_bits = sum(self._bits[label] for label in offsets)
        if any(mask & offset_bits and mask.bit_count() > 1 for mask in masks):
            message = "Interactions with an offset were left out, as in R. Add the offset alone."
            self._notes.append(Caution("offset_misplaced", message))
        masks = sorted((mask for mask in masks if not mask & offset_bits), key=int.bit_count)
        terms = tuple(tuple(labels[bit] for bit in _set_bits(mask)) for mask in masks)
        nestings, notes = tuple(self._nestings), tuple(dict.fromkeys(self._notes))
        has_dot = "." in names_in(right)
        return Formula(
            text, self._variables, terms, self._intercept, offsets, nestings, notes, has_dot
        )

    def _bit(self, node: Node) -> int:
        label = deparse(node)
        self._variables.setdefault(label, node)
        return self._bits.setdefault(label, 1 << len(self._bits))

    def _terms(self, node: Node, adding: bool) -> list[int]:
        """`adding` is false under a minus sign, where 1 removes the intercept and 0 restores it."""
        match node:
            case Group(inner=inner) | Unary(operator="+", operand=inner):
                return self._terms(inner, adding)
            case Unary(operator="-"):
                return self._subtract([], node.operand, adding)
            case Number(value=0 | 1):
                self._intercept = adding == (node.value == 1)
                return []
            case Name(name="."):
                self._count(len(self._dot), len(self._dot), node)
                return [self._bit(Name(column.name, span=node.span)) for column in self._dot]
            case Chain() if node.operators[0] in _MODEL_OPERATORS or "%in%" in node.operators:
                return self._chain(node, adding)
        self._check_variable(node)
        return [self._bit(node)]

    def _check_variable(self, node: Node) -> None:
        match node:
            case Number() | Constant():
                raise error_at(
                    node.span,
                    "Only 0 and 1 may stand among the terms. Put arithmetic inside I(), as in "
                    "I(x/2), and a column named by a number in `backticks`.",
                )
            case String():
                remedy = f"Write {quote_name(node.value)} for the column."
                raise error_at(node.span, f"Text in quotes is not a term. {remedy}")
            case Chain() if any(
                isinstance(side, Chain) and side.operators[0] == "+" for side in node.operands
            ):
                message = (
                    f"{deparse(node)} is read as one variable, because + binds tighter than "
                    f"{node.operators[0]}. Put the condition alone inside I() if it is one of "
                    "several terms."
                )
                self._notes.append(Caution("condition_spans_terms", message))

    def _chain(self, node: Chain, adding: bool) -> list[int]:
        if {"%%", "%/%"} & set(node.operators):
            raise error_at(node.span, "Put the arithmetic in this term inside I().")
        left = self._terms(node.operands[0], adding)
        if node.operators[0] == "^":
            return self._power(left, node)
        if node.operators[0] in "+-":
            return self._sum(left, node, adding)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self._terms(operand, adding)
            if operator == "%in%":
                left = self._cross(left, [reduce(or_, right, 0)], node)
            elif operator == ":":
                left = self._cross(left, right, node)
            elif not left:
                message = f"{deparse(node)} gives no term, as in R. Put arithmetic inside I()."
                self._notes.append(Caution("operator_without_effect", message))
            elif operator == "*":
                left = self._distinct(left + right + self._cross(left, right, node), node)
            else:
                nested = self._cross([reduce(or_, left)], right, node)
                left = self._distinct(left + nested, node)
        if node.operators == ("/",):
            self._nestings.append((deparse(node.operands[0]), deparse(node.operands[1])))
        return left

    def _sum(self, first: list[int], node: Chain, adding: bool) -> list[int]:
        terms = dict.fromkeys(first)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            if operator == "+":
                terms.update(dict.fromkeys(self._terms(operand, adding)))
                self._count(0, len(terms), node)
            else:
                self._count(len(terms) // 20, len(terms), node)
                terms = dict.fromkeys(self._subtract(list(terms), operand, adding))
        return list(terms)

    def _subtract(self, left: list[int], operand: Node, adding: bool) -> list[int]:
        removed = set(self._terms(operand, not adding))
        kept = [term for term in left if term not in removed]
        if _is_offset(operand):
            message = f"- {deparse(operand)} adds the offset, as in R. Put the sign inside it."
            self._notes.append(Caution("offset_misplaced", message))
        elif removed and len(kept) == len(left):
            message = (
                f"- {deparse(operand)} removes nothing, because it is not among the terms before "
                "it. For a difference, write I(a - b)."
            )
            self._notes.append(Caution("operator_without_effect", message))
        return kept

    def _power(self, base: list[int], node: Chain) -> list[int]:
        exponent = node.operands[1]
        if not isinstance(exponent, Number) or exponent.value < 2:
            raise error_at(
                node.span,
                "Among terms, ^ crosses them and takes a whole number from 2 up. "
                f"For a power, write I({deparse(node)}).",
            )
        terms = base
        for _ in range(min(int(exponent.value) - 1, len(base))):
            terms = self._cross(base, terms, node)
        if len(base) == 1:
            message = (
                f"{deparse(node)} is the same as {deparse(node.operands[0])}, because ^ crosses "
                f"terms in a formula. For the power, write I({deparse(node)})."
            )
            self._notes.append(Caution("operator_without_effect", message))
        return terms

    def _cross(self, left: list[int], right: list[int], node: Node) -> list[int]:
        terms: dict[int, None] = {}
        for one in left:
            terms.update(dict.fromkeys([one | other for other in right]))
            self._count(len(right), len(terms), node)
        return list(terms)

    def _distinct(self, terms: list[int], node: Node) -> list[int]:
        distinct = list(dict.fromkeys(terms))
        self._count(len(terms), len(distinct), node)
        return distinct

    def _count(self, steps: int, terms: int, node: Node) -> None:
        self._steps += steps
        if terms > MAX_TERMS or self._steps > _MAX_STEPS:
            raise error_at(
                node.span,
                f"This expands to too many terms; the limit is {MAX_TERMS:,}. "
                "Cross fewer variables, or lower the power.",
            )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _set_bits(mask: int) -> Iterable[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
