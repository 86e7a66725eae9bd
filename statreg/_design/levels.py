"""Refuse as a factor what has too many levels, or holds measurements."""

import re
from collections.abc import Collection
from itertools import islice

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
            "merge them or use it as cluster."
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
    label, parsed = deparse(node), parse_numbers(list(levels))
    odd = [level for level, is_odd in zip(levels, np.isnan(parsed).tolist(), strict=True) if is_odd]
    cells = remedy = ""
    if odd:
        cells = f", among them cells that are no plain number: {listing(map(repr, odd), 5)}"
        remedy = ", with those cells as missing"
    raise DataError(
        f"{label} is text, yet looks like numbers, with {len(levels):,} different values{cells}. "
        f"Write as.numeric({label}) to use it as a number{remedy}, or factor({label}) to use it as "
        "groups."
    )
