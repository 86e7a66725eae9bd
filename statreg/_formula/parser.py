"""Tokens to an expression tree, by R's precedence. Nothing is ever executed."""

import unicodedata

from statreg._errors import FormulaError
from statreg._formula.nodes import (
    Argument,
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    Span,
    String,
    Unary,
    error_at,
)
from statreg._formula.tokens import Token, tokenize

MAX_LENGTH = 200_000
MAX_DEPTH = 64

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _RANGE, _SIGN, _POWER = range(1, 11)
_PRECEDENCE = {"|": _OR, "&": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_PRECEDENCE |= {":": _RANGE, "^": _POWER} | dict.fromkeys(("%in%", "%%", "%/%"), _SPECIAL)
_PRECEDENCE |= dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), _COMPARISON)
_REMEDIES = {
    "=": "A formula has ~ between response and predictors, and == for a comparison.",
    "$": "Name the column alone, without the data frame: x, not d$x.",
    "&&": "Write & to combine conditions row by row.",
    "||": "Write | to combine conditions row by row.",
    "~": (
        "A formula has one ~, and a second only before instruments, as in y ~ x | price ~ tax. "
        "For 'not', write !."
    ),
    ",": "Join predictors with +, not with commas.",
    ")": "This ) has no matching (.",
}
_TOO_DEEP = f"The formula nests more than {MAX_DEPTH} deep. Compute this part as a column first."


def parse_formula(text: str) -> tuple[Node | None, Node]:
    """Return the two sides of a formula. The left is None in `~ x`.

    The right side of `y ~ x | price ~ tax` is a chain with the operator ~.
    """
    parser = _Parser(text)
    left = None if parser.at("~") else parser.checked_expression()
    if parser.token.kind == "end":
        raise error_at(parser.token.span, "The formula has no ~. Write it as response ~ x1 + x2.")
    parser.expect("~")
    right = parser.checked_expression()
    if parser.at("~") and isinstance(right, Chain) and right.operators[0] == "|":
        parser.expect("~")
        instruments = parser.checked_expression()
        right = Chain((right, instruments), ("~",), span=parser.since(right.span))
    parser.expect_end()
    return left, right


def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    node = parser.checked_expression()
    parser.expect_end()
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise FormulaError(
                f'A formula is text, such as "y ~ x", not a {type(text).__name__}. '
                "Give the formula first and the data second."
            )
        if len(text) > MAX_LENGTH:
            raise FormulaError(
                f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}. "
                "Write . for all other columns."
            )
        self._tokens = tokenize(unicodedata.normalize("NFC", text))
        self._position = 0

    @property
    def token(self) -> Token:
        return self._tokens[self._position]

    def at(self, operator: str, ahead: int = 0) -> bool:
        token = self._tokens[min(self._position + ahead, len(self._tokens) - 1)]
        return token.kind == "operator" and token.text == operator

    def expect(self, operator: str) -> None:
        if not self.at(operator):
            raise self._unexpected(f"A {operator} is missing here.")
        self._position += 1

    def expect_end(self) -> None:
        if self.token.kind != "end":
            raise self._unexpected("The formula should end here.")

    def checked_expression(self) -> Node:
        root = self._expression(_OR, 0)
        level = [root]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in node.children]
        if level:
            raise error_at(level[0].span, _TOO_DEEP)
        return root

    def _unexpected(self, otherwise: str) -> FormulaError:
        token = self.token
        if token.kind == "operator" and token.text.startswith("%"):
            message = f"{token.text} is not known here. The operators are %in%, %% and %/%."
        elif token.kind == "operator":
            message = _REMEDIES.get(token.text, otherwise)
        elif token.kind == "end":
            message = otherwise
        else:
            message = "An operator is missing before this. A name with spaces needs `backticks`."
        return error_at(token.span, message)

    def _take(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def since(self, first: Span) -> Span:
        return first._replace(end=self._tokens[self._position - 1].span.end)

    def _precedence(self) -> int:
        return _PRECEDENCE.get(self.token.text, 0) if self.token.kind == "operator" else 0

    def _expression(self, loosest: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise error_at(self.token.span, _TOO_DEEP)
        node = self._operand(depth)
        while (level := self._precedence()) >= loosest:
            operands, operators = [node], list[str]()
            while self._precedence() == level:
                if operators and level == _COMPARISON:
                    raise error_at(self.token.span, "Comparisons do not chain. Join them with &.")
                operators.append(self._take().text)
                # ^ alone groups to the right.
                operands.append(self._expression(min(level + 1, _POWER), depth + 1))
            node = Chain(tuple(operands), tuple(operators), span=self.since(node.span))
        return node

    def _operand(self, depth: int) -> Node:
        if self.at("-") or self.at("+") or self.at("!"):
            sign = self._take()
            operand = self._expression(_NOT if sign.text == "!" else _SIGN, depth + 1)
            return Unary(sign.text, operand, span=self.since(sign.span))
        node = self._atom(depth)
        while self.at("["):
            self._take()
            depth += 1
            function = "[" + (self._take().text if self.at(",") else "")
            arguments = (Argument(None, node), Argument(None, self._expression(_OR, depth)))
            if self.at(","):
                raise error_at(self.token.span, "[ ] cannot pick rows here. Use the option subset.")
            self.expect("]")
            node = Call(function, arguments, span=self.since(node.span))
        return node

    def _atom(self, depth: int) -> Node:
        if self.at("("):
            opening = self._take()
            inner = self._expression(_OR, depth + 1)
            if self.at("||"):  # lme4's (x || g)
                self._take()
                sides = inner, self._expression(_OR, depth + 1)
                inner = Chain(sides, ("||",), span=inner.span._replace(end=sides[1].span.end))
            self.expect(")")
            return Group(inner, span=self.since(opening.span))
        if self.token.kind in ("operator", "end"):
            remedy = _REMEDIES["~"] if self.at("~") else "A name or a number is missing here."
            raise error_at(self.token.span, remedy)
        kind, text, span = self._take()
        if kind == "number":
            value = float.fromhex(text) if text[:2].lower() == "0x" else float(text)
            if value == float("inf"):
                return Constant("Inf", span=span)
            return Number(value, span=span)
        if kind == "string":
            return String(text, span=span)
        if kind == "constant":
            return Constant(text, span=span)
        package = ""
        if self.at("::"):
            self._take()
            if self.token.kind != "name" or not self.at("(", ahead=1):
                raise error_at(self.token.span, "A function call must follow ::.")
            package, text = text, self._take().text
        if not self.at("("):
            return Name(text, span=span)
        if text.startswith("["):
            raise error_at(span, "Write [ ] after what it picks from, as in poly(x, 2)[, 1].")
        return Call(text, self._arguments(depth), package, span=self.since(span))

    def _arguments(self, depth: int) -> tuple[Argument, ...]:
        self.expect("(")
        arguments: list[Argument] = []
        while not self.at(")"):
            if arguments:
                if not self.at(","):
                    raise self._unexpected("A ) is missing here.")
                self._take()
            name = None
            if self.token.kind in ("name", "string") and self.token.text and self.at("=", ahead=1):
                name = self._take().text
                self._take()
            arguments.append(Argument(name, self._expression(_OR, depth + 1)))
        self._take()
        return tuple(arguments)
