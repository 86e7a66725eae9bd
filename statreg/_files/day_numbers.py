"""Dates that were saved as numbers, such as a spreadsheet's 45322 or 20240131."""

import re
from collections.abc import Iterator

import pandas as pd

from statreg._files.dates import spelled_out
from statreg._files.header import Layout
from statreg._files.reading import Doubt, as_option

_NAME = re.compile(
    r"(?<![a-z])(?<!to.)(date|datum|fecha)(?![a-z])|^(day|month|dob)$|날짜|일자|日付"
)
_RANGES = (10_959, 58_441), (1930_01_01, 2060_01_01)  # both are the years 1930 to 2059
_RECENT = 40_179, 49_310  # 2010 to 2034
_FEWEST_DAYS = 20


def day_numbers(layout: Layout, table: pd.DataFrame) -> Iterator[Doubt]:
    for at, first in enumerate(table.iloc[0].tolist() if len(table) else ()):
        name = layout.names[at]
        is_named = _NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        is_recent = pd.api.types.is_number(first) and _RECENT[0] <= first <= _RECENT[1]
        if not (name and (is_named or is_recent)) or layout.asked_kind(at):
            continue
        if table[at].dtype.kind not in "if" or (values := table[at].dropna()).empty:
            continue
        if any(values.between(*own).all() for own in _RANGES) and (is_named or _is_daily(values)):
            cell = str(int(values.iloc[0]))
            yield Doubt(
                f"Column {name!r} holds numbers such as {cell}, which may be the date "
                f"{spelled_out(cell)[:10]}. Give {as_option('dates', [name])} if they are dates, "
                f"or {as_option('numbers', [name])} if not.",
                name,
            )


def _is_daily(values: pd.Series) -> bool:
    """Records by day fill their span, as amounts do not, and repeat, as identifiers do not."""
    days = (values // 1).nunique()
    return bool(max(_FEWEST_DAYS, (values.max() - values.min()) / 2) <= days <= len(values) / 2)
