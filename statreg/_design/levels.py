"""Refuse as a factor what has too many levels, or holds measurements."""

import re
from collections.abc import Collection
from itertools import compress, islice

import numpy as np

from statreg._design.values import parse_numbers
from statreg._errors import DataError, listing
from statreg._formula import Call, Node, deparse

MAX_LEVELS = 100_000
MAX_COLUMNS = 10_000

_MANY_LEVELS = 2_000
_MAKES_LABELS = ("as.character", "format", "strftime", "paste", "paste0", "substr", "substring")
_MOST_CODES = 12  # more numbers than this in a text column are measurements, not codes
_AMOUNT = re.compile(
    r"\s*[<>~]?[-+(]?[$€£¥₩]?\s*-?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?\)?(\s*[%€]| \D{1,5})?\s*"
)
_DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})(?![\d,.])|\.\d{3},|(?<![\d,.])0,")


def check_level_count(count: int, what: str) -> None:
    if count > MAX_LEVELS:
        raise DataError(
            f"{what} has more than {MAX_LEVELS:,} different values, which is the limit for levels. "
            "If it identifies rows, leave it out; if it measures something, use it as a number."
        )


def check_coefficient_count(label: str, levels: int, rows: int) -> None:
    if levels > min(MAX_COLUMNS, max(_MANY_LEVELS, rows / 2)):
        raise DataError(
            f"{label} has {levels:,} levels in {rows:,} rows, too many to give each a "
            "coefficient. If it identifies rows, leave it out of the formula; if it marks groups, "
            "merge them, or absorb them in fit() or glm(), as in y ~ x | firm."
        )


def refuse_measurements(node: Node, levels: Collection[str], rows: int) -> None:
    """Refuse text that holds measurements, which R would turn into hundreds of levels."""
    if isinstance(node, Call) and node.function in _MAKES_LABELS:
        return
    sample = list(islice(levels, 0, None, len(levels) // 1_000 + 1))
    amounts = [level for level in sample if len(level) < 50 and _AMOUNT.fullmatch(level)]
    has_decimals = any("." in level or "," in level for level in amounts)
    mostly_distinct = has_decimals and len(amounts) > max(4, rows / 2)
    if len(amounts) < 0.7 * len(sample) or not (len(amounts) > _MOST_CODES or mostly_distinct):
        return
    label = deparse(node)
    odd, (call, lost) = _unread([*levels], [*levels]), as_numbers(label, levels)
    cells = f", among them cells that are no plain number: {listing(map(repr, odd), 5)}"
    missing = f", with {listing(map(repr, lost), 5)} as missing" if lost else ""
    remedy = f"Write {call} to use it as a number{missing}"
    if len(lost) > len(levels) / 2:
        remedy = "Make them plain numbers of one unit"
    raise DataError(
        f"{label} is text, yet looks like numbers, with {len(levels):,} different values"
        f"{cells if odd else ''}. {remedy}, or write factor({label}) to use it as groups."
    )


def as_numbers(label: str, levels: Collection[str]) -> tuple[str, list[str]]:
    """Return the call that reads text such as "$1,000.50" as numbers, and the cells that it loses.

    A sign or unit goes only if it is the only one, so that "5 g" never counts as "5 kg" does.
    """
    cells = list(levels)
    amounts = [cell for cell in _unread(cells, cells) if len(cell) < 50 and _AMOUNT.fullmatch(cell)]
    units = {re.sub(r"[-+\d.,'<>~() ]", "", cell) for cell in amounts} - {""}
    has_decimal_comma = any(_DECIMAL_COMMA.search(cell) for cell in amounts)
    marks = {*(".' " if has_decimal_comma else ",' "), *(units.pop() if len(units) == 1 else "")}
    cleaned = cells
    if extra := "".join(sorted((marks - set('[]\\^"')) & set("".join(amounts)))):
        label = f'gsub("[{extra}]", "", {label})'
        cleaned = [cell.translate(dict.fromkeys(map(ord, extra))) for cell in cleaned]
    if has_decimal_comma:
        label, cleaned = f'gsub(",", ".", {label})', [cell.replace(",", ".") for cell in cleaned]
    return f"as.numeric({label})", _unread(cells, cleaned)


def _unread(cells: list[str], cleaned: list[str]) -> list[str]:
    return list(compress(cells, np.isnan(parse_numbers(cleaned)).tolist()))
