"""Means, their differences and effects, laid out as emmeans prints its tables."""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from statreg._document.blocks import Align, Block, Paragraph, Printout, Table
from statreg._document.console import display_width, pad_left, pad_right
from statreg._document.numbers import format_number, format_numbers

Columns = list[tuple[str, list[str]]]

_SPREAD = ["estimate", "std_error", "conf_low", "conf_high"]


def mean_blocks(
    heading: str,
    frame: pd.DataFrame,
    by_count: int,
    numeric: Collection[str],
    df: float,
    closing: list[str],
    remarks: Iterable[str],
) -> Iterator[Block]:
    """The first `by_count` levels of the index form groups, and the `numeric` ones align right."""
    columns = [*_estimates(heading, frame, df), *_limits(frame, df)]
    if "letters" in frame:
        columns.append((".group", _spread(frame["letters"])))
    index = frame.index.to_frame(index=False)
    for name in set(index.columns[by_count:]) & set(numeric):
        index[name] = format_numbers(index[name].astype(float), 15)
    yield _printout(
        "Marginal means", pd.MultiIndex.from_frame(index), by_count, columns, closing, numeric
    )
    yield from map(Paragraph, remarks)


def difference_blocks(
    caption: str,
    ratio: str,
    frame: pd.DataFrame,
    by_count: int,
    df: float,
    closing: list[str],
    remarks: Iterable[str],
) -> Iterator[Block]:
    """`ratio` is the heading of ratios, and empty for differences."""
    columns = [
        *_estimates(ratio or "estimate", frame, df),
        *([("null", ["1"] * len(frame))] if ratio else []),
        *_tests(frame, df),
    ]
    yield _printout(caption, frame.index, by_count, columns, closing)
    yield from map(Paragraph, remarks)


def estimate_blocks(
    caption: str,
    labels: pd.DataFrame,
    heading: str,
    frame: pd.DataFrame,
    df: float,
    closing: list[str],
    remarks: Iterable[str],
) -> Iterator[Block]:
    """Lay out quantities that each have their own unit, and so each their own decimals."""
    rows = [_own_decimals(*row) for row in frame[_SPREAD].to_numpy().tolist()]
    estimates, errors, low, high = map(list, zip(*rows, strict=True))
    columns = [(heading, estimates), ("SE", errors), _df(frame, df)]
    columns += [*zip(_limit_headings(df), (low, high), strict=True), *_tests(frame, df)]
    index = pd.MultiIndex.from_frame(labels.map(setting_text))
    yield _printout(caption, index, 0, columns, closing, list(labels.select_dtypes("number")))
    yield from map(Paragraph, remarks)


def setting_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return (
        format_number(value) if isinstance(value, float) else "NA" if value is None else str(value)
    )


def _own_decimals(estimate: float, error: float, low: float, high: float) -> list[str]:
    """Show three digits of the error, and the others as far."""
    if math.isnan(estimate):
        return ["nonEst", "NA", "NA", "NA"]
    size = error if error > 1e-12 * abs(estimate) else abs(estimate)
    if size and not 1e-6 < size < 1e12:
        return format_numbers([estimate, error, low, high], 3, nan="NA")
    places = max(0, 2 - math.floor(math.log10(size))) if size else 0
    return [
        f"{round(x, places) + 0:.{places}f}"
        if abs(x) < 1e15
        else format_numbers([x], 3, nan="NA")[0]
        for x in (estimate, error, low, high)
    ]


def _spread(letters: Iterable[str]) -> list[str]:
    """Give each letter a column of its own."""
    known = sorted(set("".join(letters)), key=str.swapcase)
    return ["".join(x if x in own else " " for x in known) for own in letters]


def _limit_headings(df: float) -> tuple[str, str]:
    return ("lower.CL", "upper.CL") if df < math.inf else ("asymp.LCL", "asymp.UCL")


def _limits(frame: pd.DataFrame, df: float) -> Columns:
    return [
        (heading, format_numbers(frame[name], _digits(frame), nan="NA"))
        for heading, name in zip(_limit_headings(df), ("conf_low", "conf_high"), strict=True)
    ]


def _tests(frame: pd.DataFrame, df: float) -> Columns:
    statistics = ["NA" if math.isnan(x) else f"{round(x, 3) + 0:.3f}" for x in frame["statistic"]]
    p_values = [
        "NA" if math.isnan(p) else "<0.0001" if p < 1e-4 else f"{p:.4f}" for p in frame["p_value"]
    ]
    return [("t.ratio" if df < math.inf else "z.ratio", statistics), ("p.value", p_values)]


def _digits(frame: pd.DataFrame) -> int:
    """Three digits, and one more as an estimate passes 400, 4,000, ... standard errors."""
    ratios = (frame["estimate"].abs() / frame["std_error"]).to_numpy()
    largest = ratios[np.isfinite(ratios)].max(initial=40)
    return min(15, math.floor(math.log10(largest / 40)) + 3)


def _estimates(heading: str, frame: pd.DataFrame, df: float) -> Columns:
    largest = np.nan_to_num(frame["std_error"].to_numpy()).max()
    estimates = [0.0 if abs(x) < 1e-10 * largest else x for x in frame["estimate"]]
    errors = [float(f"{x:.2e}") for x in frame["std_error"]]
    return [
        (heading, format_numbers(estimates, _digits(frame), nan="nonEst")),
        ("SE", format_numbers(errors, 3, nan="NA")),
        _df(frame, df),
    ]


def _df(frame: pd.DataFrame, df: float) -> tuple[str, list[str]]:
    dfs = [f"{df:.0f}".title()] * len(frame)
    if "df" in frame:
        dfs = format_numbers(frame["df"], 3, nan="NA")
    pairs = zip(frame["estimate"], dfs, strict=True)
    return "df", ["NA" if math.isnan(x) else own for x, own in pairs]


def _printout(
    caption: str,
    index: pd.Index,
    by_count: int,
    numbers: Columns,
    closing: list[str],
    numeric: Collection[str] = (),
) -> Printout:
    labels = [(name, list(index.get_level_values(at))) for at, name in enumerate(index.names)]
    by, aligned = labels[:by_count], []
    for position, (heading, cells) in enumerate([*labels[by_count:], *numbers]):
        is_text = position < len(labels) - by_count and heading not in numeric
        pad = pad_right if is_text else pad_left
        width = max(map(display_width, (heading, *cells)))
        aligned.append([" " + pad(cell, width) for cell in (heading, *cells)])
    header, *lines = map("".join, zip(*aligned, strict=True))
    titles = [
        ", ".join(f"{name} = {cells[row]}" for name, cells in by) for row in range(len(index))
    ]
    groups = [
        "\n".join([*([f"{title}:"] if by else []), header, *(lines[row] for row in rows)])
        for title, rows in groupby(range(len(index)), titles.__getitem__)
    ]
    headings, columns = zip(*labels, *numbers, strict=True)
    align: list[Align] = ["left" if at < len(labels) else "decimal" for at in range(len(columns))]
    rows = tuple(tuple(map(str.strip, row)) for row in zip(*columns, strict=True))
    table = Table(headings, rows, tuple(align), caption, tuple(closing))
    return Printout("\n\n".join(filter(None, [*groups, "\n".join(closing)])), (table,))
