"""What an expression stands for, seen through the wrappers that say nothing to a reader."""

import math
from typing import NamedTuple

from statreg._formula.nodes import Call, Chain, Group, Name, Node, Number, Unary
from statreg._formula.printing import deparse

LOG_BASES = {"log": math.e, "log1p": math.e, "log2": 2.0, "log10": 10.0}


class Logarithm(NamedTuple):
    of: Node
    base: float


def unwrapped(node: Node) -> Node:
    """Take off I() and outer parentheses."""
    match node:
        case Group(inner):
            return unwrapped(inner)
        case Call("I" | "identity", (argument,)):
            return unwrapped(argument.value)
    return node


def name_in_prose(node: Node) -> str:
    node = unwrapped(node)
    if isinstance(node, Name):
        return node.name
    return f"({deparse(node)})" if isinstance(node, Chain | Unary) else deparse(node)


def category_name(node: Node) -> str:
    """Name a factor by its column where its levels are that column's values."""
    node = unwrapped(node)
    recodes = ("factor", "as.factor", "ordered", "as.ordered", "as.character", "relevel", "C")
    if isinstance(node, Call) and node.function in recodes and node.arguments[0].name is None:
        return category_name(node.arguments[0].value)
    return name_in_prose(node)


def logarithm(node: Node) -> Logarithm | None:
    """Recognise the logarithm of something, to a base that is written as a number."""
    node = unwrapped(node)
    if not (isinstance(node, Call) and node.function in LOG_BASES):
        return None
    named = {name: value for name, value in node.arguments if name}
    unnamed = [value for name, value in node.arguments if not name]
    of = named.pop("x") if "x" in named else unnamed.pop(0)
    if node.function == "log1p":
        of = Chain((Number(1), of), ("+",))
    match [*unnamed, *named.values()]:
        case []:
            return Logarithm(of, LOG_BASES[node.function])
        case [Number(base)] if base > 1:
            return Logarithm(of, base)
    return None
