"""Find the row of a result that `inline` is asked for."""

from collections.abc import Callable, Hashable

import pandas as pd

from statreg._errors import StatregError, listing, suggestion

# Words a row of the frame, which is named by its label. "" says that the row has nothing to quote.
Phrase = Callable[[pd.Series], str]

NO_PHRASE = "This result has no test or estimate to quote in a sentence."


def row_phrase(frame: pd.DataFrame, phrase: Phrase, row: Hashable) -> str:
    """Word the row that has this label, or that alone has these among its levels and text cells."""
    names = _row_names(frame)
    positions = range(len(frame)) if row is None else _matches(frame, names, row)
    phrases = {i: text for i in positions if (text := phrase(frame.iloc[i]))}
    if len(phrases) == 1:
        return phrases.popitem()[1]

    def choices(among: dict[int, str] | list[int]) -> str:
        return listing(repr(names[i] if len(names[i]) > 1 else names[i][0]) for i in among)

    if phrases:
        problem = "This result has several rows" if row is None else f"Several rows match {row!r}"
        raise StatregError(f"{problem}. Give inline one of {choices(phrases)}.")
    quotable = [i for i in range(len(frame)) if phrase(frame.iloc[i])]
    if not quotable:
        raise StatregError(f"{NO_PHRASE} Its numbers are in to_frame().")
    if positions:
        problem = f"The row {row!r} has no test or estimate to quote."
    else:
        near = suggestion(str(row), (str(part) for i in quotable for part in names[i]))
        problem = f"This result has no row {row!r}.{near}"
    raise StatregError(f"{problem} The rows to choose from are {choices(quotable)}.")


def _row_names(frame: pd.DataFrame) -> list[tuple[Hashable, ...]]:
    """Name each row by its label or, where labels only count the rows, by its cells of text."""
    text = frame.select_dtypes(exclude=["number", "bool"])
    if frame.index.dtype.kind in "iu" and frame.index.name is None and len(text.columns):
        return list(text.itertuples(index=False, name=None))
    return [label if isinstance(label, tuple) else (label,) for label in frame.index.tolist()]


def _matches(frame: pd.DataFrame, names: list[tuple[Hashable, ...]], row: Hashable) -> list[int]:
    wanted = tuple(map(str, row if isinstance(row, tuple | list) else (row,)))
    spelt = [tuple(map(str, name)) for name in names]
    return (
        [i for i, name in enumerate(spelt) if name == wanted]
        or [i for i, label in enumerate(frame.index.tolist()) if label == row]
        or [i for i, name in enumerate(spelt) if _holds_in_order(name, wanted)]
        or [i for i, name in enumerate(spelt) if _factors(name) == _factors(wanted)]
    )


def _factors(name: tuple[str, ...]) -> list[list[str]]:
    """The term a:b is also b:a."""
    return [sorted(part.split(":")) for part in name]


def _holds_in_order(name: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    rest = iter(name)
    return all(part in rest for part in wanted)
