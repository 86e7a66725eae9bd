"""The expression tree. Nodes compare by meaning; where they were typed is kept for errors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from statreg._document.console import display_width
from statreg._errors import FormulaError
from statreg._stored import stored

_SHOWN_AROUND = 50  # characters of a long formula on each side of a fault


class Span(NamedTuple):
    source: str
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    span: Span = field(default=Span("", 0, 0), compare=False, repr=False, kw_only=True)

    @property
    def children(self) -> tuple[Node, ...]:
        return ()


@stored
@dataclass(frozen=True)
class Name(Node):
    name: str


@stored
@dataclass(frozen=True)
class Number(Node):
    value: float


@stored
@dataclass(frozen=True)
class String(Node):
    value: str


@stored
@dataclass(frozen=True)
class Constant(Node):
    """A reserved word such as TRUE, NA or NULL."""

    word: str


@stored
@dataclass(frozen=True)
class Group(Node):
    """Parentheses, which R keeps in labels."""

    inner: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner,)


@stored
@dataclass(frozen=True)
class Unary(Node):
    operator: str
    operand: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.operand,)


@stored
@dataclass(frozen=True)
class Chain(Node):
    """Operands joined from the left by operators of one precedence.

    `a + b - c` is one node, so that a formula of a thousand terms is no deeper than one of two.
    """

    operands: tuple[Node, ...]
    operators: tuple[str, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.operands


@stored
class Argument(NamedTuple):
    name: str | None
    value: Node


@stored
@dataclass(frozen=True)
class Call(Node):
    """A function call. `v[2]` is the function "[" of `v` and 2, and `m[, 2]` the function "[,"."""

    function: str
    arguments: tuple[Argument, ...]
    package: str = ""

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(argument.value for argument in self.arguments)


def walk(root: Node) -> Iterator[Node]:
    """Yield every node, parents first, from left to right."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def names_in(root: Node) -> list[str]:
    """List the names that an expression mentions, each once."""
    return list(dict.fromkeys(node.name for node in walk(root) if isinstance(node, Name)))


def error_at(span: Span, message: str) -> FormulaError:
    """Make an error that underlines a part of the formula."""
    source = "".join(letter if letter.isprintable() else " " for letter in span.source)
    before, part, after = source[: span.start], source[span.start : span.end], source[span.end :]
    if len(before) > _SHOWN_AROUND:
        before = "..." + before[-_SHOWN_AROUND:]
    if len(part) > 2 * _SHOWN_AROUND:
        part, after = part[: 2 * _SHOWN_AROUND], "..."
    if len(after) > _SHOWN_AROUND:
        after = after[:_SHOWN_AROUND] + "..."
    underline = " " * display_width(before) + "^" * max(1, display_width(part))
    error = FormulaError(
        f"{message}\n  {before}{part}{after}\n  {underline}" if source else message
    )
    error._is_located = True
    return error
