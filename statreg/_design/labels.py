"""Columns, expressions, variables and levels in a reader's words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from statreg._design.functions import resolve
from statreg._design.schema import Schema, Variable
from statreg._design.tables import Table
from statreg._errors import StatregError, listing
from statreg._formula import (
    Call,
    Chain,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    deparse,
    names_in,
)
from statreg._formula import unwrapped as bare

# These change how a column is coded, and not what it stands for.
_RECODINGS = {
    *("factor", "as.factor", "ordered", "as.ordered", "as.character", "relevel", "reorder", "C"),
    *("droplevels", "addNA", "cut", "as.numeric", "as.double", "as.integer", "as.logical"),
    *("as.vector", "drop", "unclass", "as.Date", "as.POSIXct", "tolower", "toupper", "trimws"),
    "offset",
}
_PHRASES = {
    "log": "log of {}",
    "log1p": "log of 1 + {}",
    "log2": "base-2 log of {}",
    "log10": "base-10 log of {}",
    "sqrt": "square root of {}",
    "abs": "absolute value of {}",
    "scale": "{}",
    "round": "{}, rounded",
    "ns": "{} (spline)",
    "bs": "{} (spline)",
    "poly": "{} (polynomial)",
    "is.na": "{} is missing",
    "weekdays": "weekday of {}",
    "months": "month of {}",
    "quarters": "quarter of {}",
}
_OF_ALL = {
    "interaction": "{}",
    "strata": "{}",
    "paste": "{}",
    "paste0": "{}",
    "c": "{}",
    "pmin": "the least of {}",
    "pmax": "the greatest of {}",
}
_OPERATORS = {"*": "×", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "&": "and", "|": "or"}
_OPERATORS |= {"%in%": "among", "%%": "modulo", ":": "to"}
_POWERS = {2.0: "squared", 3.0: "cubed"}
_INTERVAL = re.compile(r"([(\[])(-?(?:Inf|[\d.e+-]+)),\s*(-?(?:Inf|[\d.e+-]+))([)\]])")
_UNDERSCORES = re.compile(r"(?<=[^\W_])_+(?=[^\W_])")
_DOTS = re.compile(r"(?<=\w)(?:\.+(?=[^\W\d])|(?<=[^\W\d]{3})\.(?=\d))")  # not that of PM2.5


class ReaderLabels(dict[str, str]):
    """Labels for a reader who never sees the data. Without one, body_mass reads "body mass"."""


def merged(*each: Mapping[str, str] | None) -> dict[str, str]:
    """Join labels, where later ones overrule. If any are for a reader, so is the whole."""
    if not all(isinstance(own, Mapping | None) for own in each):
        raise StatregError('labels takes a dict, such as labels={"wt": "Weight (kg)"}.')
    kind = ReaderLabels if any(isinstance(own, ReaderLabels) for own in each) else dict
    pairs = (pair for own in each for pair in (own or {}).items())
    return kind((unicodedata.normalize("NFC", str(name)), str(words)) for name, words in pairs)


@dataclass(frozen=True)
class Labels:
    """The user's words, by the name of a column, an expression or a coefficient.

    A level's words stand under its coefficient's name, as "sexmale".
    """

    words: Mapping[str, str]
    columns: Collection[str] = ()  # so that the column q12 does not name level 2 of q1

    @staticmethod
    def of(source: Table | Schema, given: Mapping[str, str] | None = None) -> Labels:
        """Take the data's own labels, overruled by those that were given."""
        return Labels(
            merged(source.labels, given),
            source.names if isinstance(source, Table) else tuple(source.learned.columns),
        )

    @property
    def are_for_reader(self) -> bool:
        return isinstance(self.words, ReaderLabels)

    def overruled(self, given: Mapping[str, str] | None) -> Labels:
        return Labels(merged(self.words, given), self.columns)

    def column(self, name: str) -> str:
        if name in self.words or not self.are_for_reader:
            return self.words.get(name, name)
        is_from_r = re.fullmatch(r"[\w.]*\w", name)  # as Sepal.Length is, and "U.S. sales" is not
        spaced = _UNDERSCORES.sub(" ", _DOTS.sub(" ", name) if is_from_r else name)
        return name if spaced in self.columns else spaced

    def variable(self, variable: Variable) -> str:
        return self.expression(variable.node)

    def expression(self, node: Node) -> str:
        """Word an expression with no code in it: "log of Income" for log(income)."""
        if isinstance(node, Name):
            return (
                self.words.get(node.name) or self.words.get(deparse(node)) or self.column(node.name)
            )
        if (code := deparse(node)) in self.words:
            return self.words[code]
        match node:
            case Group(inner) | Call("I" | "identity", ((_, inner),)):
                return self.expression(inner)
            case Number(value):
                return np.format_float_positional(value, trim="-")
            case String(text):
                return text
            case Unary(operator, operand):
                return ("not " if operator == "!" else operator) + self._operand(operand)
            case Chain((base, Number(power)), ("^",)) if power in _POWERS:
                return f"{self._operand(base)} {_POWERS[power]}"
            case Chain((first, *others), operators):
                steps = zip(operators, map(self._operand, others), strict=True)
                joined = (f" {_OPERATORS.get(sign, sign)} {words}" for sign, words in steps)
                return self._operand(first) + "".join(joined)
            case Call(arguments=(_, *_)):
                return self._call(node)
        return code

    def level(self, name: str | Variable, level: str) -> str:
        """Word a level of a column or of a variable."""
        if not level.strip():
            return "(spaces)" if level else "(empty)"
        names = [name] if isinstance(name, str) else [name.label, name.name, name.prose]
        for key in (own + level for own in names):
            if key in self.words and key not in self.columns:
                return self.words[key]
        is_cut = isinstance(name, Variable) and "cut(" in name.label
        if is_cut and (interval := _INTERVAL.fullmatch(level)):
            return _range(*interval.groups())
        return {"FALSE": "No", "TRUE": "Yes"}.get(level, level)

    def _operand(self, node: Node) -> str:
        words = self.expression(node)
        is_grouped = node is not bare(node) and isinstance(bare(node), Chain)
        return f"({words})" if is_grouped else words

    def _call(self, call: Call) -> str:
        name, arguments = call.function, [argument.value for argument in call.arguments]
        if name in _OF_ALL:
            unnamed = (self.expression(value) for key, value in call.arguments if key is None)
            return _OF_ALL[name].format(listing(unnamed))
        if name == "Surv":
            named = {key: value for key, value in call.arguments if key}
            others = [value for key, value in call.arguments if key is None]
            return self.expression(named.get("event") or named.get("time2") or others[-1])
        if name in ("[", "[,", "cbind"):
            return self.expression(arguments[0])
        if name in _RECODINGS or name in _PHRASES:
            named = resolve(call)[1].named
            subject = named.get("x", arguments[0])
            words = self.expression(subject)
            if name in _RECODINGS:
                return words
            words = f"({words})" if isinstance(bare(subject), Chain) else words
            if name == "scale":
                return f"{words}, {_scaling(named)}"
            if name == "poly":
                others = [value for key, value in call.arguments[1:] if key is None]
                words = listing([words, *(self.expression(x) for x in others if any(names_in(x)))])
            base = f"base-{self.expression(named['base'])} " if "base" in named else ""
            # "Age (years), spline" has no bracket after a bracket.
            return base + re.sub(
                r"\) \((spline|polynomial)\)$", r"), \1", _PHRASES[name].format(words)
            )
        return f"{name} of {listing(map(self.expression, arguments))}"


def _scaling(arguments: Mapping[str, Node]) -> str:
    """Say what scale() did, given these arguments."""
    centre, spread = (
        deparse(arguments[name]) if name in arguments else "TRUE" for name in ("center", "scale")
    )
    if spread in ("FALSE", "F"):
        return "centred"
    return "standardized" if {centre, spread} <= {"TRUE", "T"} else "rescaled"


def _range(opening: str, low: str, high: str, closing: str) -> str:
    """Word an interval of cut(), such as (1e+03,2e+03]."""
    start, end = (np.format_float_positional(float(x), trim="-") for x in (low, high))
    if low == "-Inf":
        return f"up to {end}" if closing == "]" else f"under {end}"
    if high == "Inf":
        return f"over {start}" if opening == "(" else f"{start} or more"
    return f"{'over ' * (opening == '(')}{start} to {'under ' * (closing == ')')}{end}"
