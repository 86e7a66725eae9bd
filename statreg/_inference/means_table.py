"""Marginal means and their differences, laid out as emmeans prints them."""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from statreg._document.blocks import Align, Block, Paragraph, Printout, Table
from statreg._document.console import display_width, pad_left, pad_right
from statreg._document.numbers import format_numbers

Columns = list[tuple[str, list[str]]]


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
    digits = _digits(frame)
    low, high = ("lower.CL", "upper.CL") if df < math.inf else ("asymp.LCL", "asymp.UCL")
    columns = [
        *_estimates(heading, frame, df),
        (low, format_numbers(frame["conf_low"], digits, nan="NA")),
        (high, format_numbers(frame["conf_high"], digits, nan="NA")),
    ]
    yield _printout("Marginal means", frame.index, by_count, columns, closing, numeric)
    yield from map(Paragraph, remarks)


def difference_blocks(
    ratio: str,
    frame: pd.DataFrame,
    by_count: int,
    df: float,
    closing: list[str],
    remarks: Iterable[str],
) -> Iterator[Block]:
    """`ratio` is the heading of ratios, and empty for differences."""
    statistics = ["NA" if math.isnan(x) else f"{round(x, 3) + 0:.3f}" for x in frame["statistic"]]
    p_values = [
        "NA" if math.isnan(p) else "<0.0001" if p < 1e-4 else f"{p:.4f}" for p in frame["p_value"]
    ]
    columns = [
        *_estimates(ratio or "estimate", frame, df),
        *([("null", ["1"] * len(frame))] if ratio else []),
        ("t.ratio" if df < math.inf else "z.ratio", statistics),
        ("p.value", p_values),
    ]
    yield _printout(
        f"Pairwise {'ratios' if ratio else 'differences'}", frame.index, by_count, columns, closing
    )
    yield from map(Paragraph, remarks)


def _digits(frame: pd.DataFrame) -> int:
    """Three digits, and one more as an estimate passes 400, 4,000, ... standard errors."""
    ratios = (frame["estimate"].abs() / frame["std_error"]).to_numpy()
    largest = ratios[np.isfinite(ratios)].max(initial=40)
    return min(15, math.floor(math.log10(largest / 40)) + 3)


def _estimates(heading: str, frame: pd.DataFrame, df: float) -> Columns:
    largest = np.nan_to_num(frame["std_error"].to_numpy()).max()
    estimates = [0.0 if abs(x) < 1e-10 * largest else x for x in frame["estimate"]]
    errors = [float(f"{x:.2e}") for x in frame["std_error"]]
    dfs = [f"{df:.0f}".title()] * len(frame)
    if "df" in frame:
        dfs = format_numbers(frame["df"], 3, nan="NA")
    return [
        (heading, format_numbers(estimates, _digits(frame), nan="nonEst")),
        ("SE", format_numbers(errors, 3, nan="NA")),
        ("df", ["NA" if math.isnan(x) else own for x, own in zip(estimates, dfs, strict=True)]),
    ]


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
