"""Functions of text. Each works on the distinct labels, not on every row."""

import re
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from statreg._design.arguments import Arguments
from statreg._design.levels import check_level_count
from statreg._design.operators import common_length, stretched, vector
from statreg._design.values import Factor, Numbers, Value, as_text, labelled
from statreg._errors import FormulaError

_MAX_PASTED_LENGTH = 1_000
_SPACES = " \t\r\n"
# Letters, escaped signs, \d, \s, \w and [sets], with . ^ $ |. Without groups and repeats, a
# pattern cannot backtrack for long.
_PIECE = re.compile(r"[^\\\[\](){}*+?]|\\[dswDSW\W]|\[[^\[\]\\]+\]", re.ASCII)
_AS_IN_R = {"$": r"\Z", r"\d": "[0-9]", r"\D": "[^0-9]"}


def _text(arguments: Arguments, name: str = "x") -> Factor:
    return as_text(arguments.vector(name))


def _respelt(value: Factor, change: Callable[[str], str]) -> Factor:
    return labelled(value.codes, list(map(change, value.levels)))


def change_case(change: Callable[[str], str], arguments: Arguments) -> Value:
    return _respelt(_text(arguments), change)


def trimws(arguments: Arguments) -> Value:
    strips = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    strip = strips[arguments.choice("which", strips, "both")]
    return _respelt(_text(arguments), lambda label: strip(label, _SPACES))


def substr(names: tuple[str, str, str], arguments: Arguments) -> Value:
    text, start, stop = names
    first = max(1, int(arguments.number(start)))
    last = max(0, int(arguments.number(stop, 1_000_000 if stop == "last" else None)))
    return _respelt(_text(arguments, text), lambda label: label[first - 1 : last])


def nchar(arguments: Arguments) -> Value:
    value = _text(arguments)
    return Numbers(value.by_level(list(map(len, value.levels))), "integer")


def has_affix(name: str, test: Callable[[str, str], bool], arguments: Arguments) -> Value:
    value, affix = _text(arguments), arguments.string(name)
    return Numbers(value.by_level([test(label, affix) for label in value.levels]), "logical")


def grepl(arguments: Arguments) -> Value:
    value, pattern = _text(arguments), _pattern(arguments)
    found = value.by_level([pattern.search(label) is not None for label in value.levels])
    return Numbers(np.nan_to_num(found), "logical")


def gsub(arguments: Arguments) -> Value:
    pattern, replacement = _pattern(arguments), arguments.string("replacement")
    if "\\" in replacement or len(replacement) > 1:  # so that no label grows
        raise arguments.invalid("replacement", "one character or none")
    if pattern.search(""):
        raise arguments.invalid("pattern", 'some text to replace; for the sign $, write "[$]"')
    return _respelt(_text(arguments), lambda label: pattern.sub(replacement, label))


def _pattern(arguments: Arguments) -> re.Pattern[str]:
    pattern = arguments.string("pattern")
    if arguments.flag("fixed", False):
        return re.compile(re.escape(pattern))
    rule = "text with . ^ $ | and [sets], without groups or repeats, or go with fixed = TRUE"
    pieces = _PIECE.findall(pattern)
    if "".join(pieces) != pattern or {r"\<", r"\>"} & set(pieces):
        raise arguments.invalid("pattern", rule)
    if not arguments.flag("perl", False):
        pattern = _as_posix(pieces)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return re.compile(pattern, re.DOTALL | re.I * arguments.flag("ignore.case", False))
    except re.error:
        raise arguments.invalid("pattern", rule) from None


def _as_posix(pieces: list[str]) -> str:
    """R takes the longest alternative that matches, and Python the first."""
    alternatives: list[list[str]] = [[]]
    for piece in pieces:
        if piece == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(piece)
    alternatives.sort(key=lambda own: -sum(piece not in ("^", "$") for piece in own))
    return "|".join("".join(_AS_IN_R.get(piece, piece) for piece in own) for own in alternatives)


def paste(separator: str, arguments: Arguments) -> Value:
    pieces = [as_text(vector(value)) for value in arguments.dots()]
    length, separator = common_length(pieces), arguments.string("sep", separator)
    codes, labels = np.zeros(length, dtype=np.intp), [""]
    for number, piece in enumerate(pieces):
        words = [separator * bool(number) + word for word in ("NA", *piece.levels)]
        codes, pairs = pd.factorize(codes * len(words) + stretched(piece, length).codes + 1)
        check_level_count(len(pairs), "This")
        if max(map(len, labels), default=0) + max(map(len, words)) > _MAX_PASTED_LENGTH:
            raise FormulaError(
                f"This makes labels of more than {_MAX_PASTED_LENGTH:,} characters, which is the "
                "limit. Shorten them."
            )
        labels = [labels[pair // len(words)] + words[pair % len(words)] for pair in pairs.tolist()]
    return labelled(codes, labels)
