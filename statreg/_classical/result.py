"""A test's figures as R prints them, as a table for a reader, and as words for a sentence."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import pandas as pd

from statreg._classical.columns import Subject
from statreg._classical.figures import TWO_SIDED, Estimate, Figures
from statreg._document import apa
from statreg._document.blocks import Align, Printout, Table
from statreg._document.console import named_vector_lines
from statreg._document.numbers import format_number, format_numbers, format_p_values
from statreg._document.result import TableResult, note_blocks
from statreg._document.rounding import fixed, interval_texts, p_cell, trimmed
from statreg._errors import Note, listing, warn
from statreg._inference.words import capitalized

_R_WIDTH = 71
_RELATIONS = {TWO_SIDED: "not equal to", "less": "less than", "greater": "greater than"}
_SYMBOLS = {"X-squared": "χ²", "Kruskal-Wallis chi-squared": "H"}
_SUMS_OF_RANKS = ("W", "V", "S", "T")


class HypothesisTest(TableResult):
    """The result of a test. `notes` holds what is worth knowing about it."""

    def __init__(
        self, figures: Figures, name: str, subject: Subject, notes: Iterable[Note]
    ) -> None:
        self._figures = figures
        self.notes = (*notes, *figures.notes)
        text = "\n".join(_r_lines(figures, name))
        if (effect := figures.effect) and not figures.is_correlation:
            text += f"\n\nEffect size: {effect.name} = {format_number(effect.value, 4)}"
        table = partial(_table, figures, subject)
        printout = Printout(text, (table({}),))
        phrase = partial(_only_phrase, in_apa_style(figures))
        blocks = [printout, *note_blocks(self.notes)]
        super().__init__(_frame(figures, name), blocks, phrase, for_reader=table)
        warn(self.notes)


def _only_phrase(words: str, row: pd.Series) -> str:
    return words


def in_apa_style(figures: Figures) -> str:
    side = "" if figures.alternative in (None, TWO_SIDED) else "one-sided "
    p = f"{side}{apa.p_clause(figures.p_value)}"
    estimate, effect = figures.estimate, figures.effect
    if estimate and estimate.is_ratio:
        ends = (estimate.value, estimate.low, estimate.high)
        return apa.phrase(apa.estimate_clause("OR", *ends, level=estimate.level, ratio=True), p)
    assert effect is not None
    size = apa.number(effect.value, bounded=effect.at_most_one)
    df = _df_text(figures)
    if figures.is_correlation:
        return f"{effect.symbol}{f'({df})' if df else ''} = {size}, {p}"
    if figures.statistic is None:
        return f"{p}, {effect.symbol} = {size}"
    symbol, statistic = _statistic_texts(figures)
    if symbol == "χ²":
        df += f", N = {_count(figures.n)}"
    return f"{symbol}{f'({df})' if df else ''} = {statistic}, {p}, {effect.symbol} = {size}"


def _count(number: float) -> str:
    return trimmed(f"{number:,.1f}")


def _df_text(figures: Figures) -> str:
    return ", ".join(trimmed(fixed(df, 2)) for df in figures.df)


def _statistic_texts(figures: Figures) -> tuple[str, str]:
    assert figures.statistic is not None
    name, value = figures.statistic
    return _SYMBOLS.get(name, name), _count(value) if name in _SUMS_OF_RANKS else fixed(value, 2)


def _estimate_texts(estimate: Estimate) -> tuple[str, str]:
    figures = (estimate.value, estimate.low, estimate.high)
    finite = [x for x in figures if math.isfinite(x)]
    stand_ins = [x if math.isfinite(x) else finite[0] for x in figures]
    texts = interval_texts(*stand_ins, ratio=estimate.is_ratio)
    value, low, high = (
        text if math.isfinite(x) else "∞" if x > 0 else "-∞"
        for x, text in zip(figures, texts, strict=True)
    )
    return value, f"{low} to {high}"


def _interval_heading(estimate: Estimate) -> str:
    return f"{format_number(100 * estimate.level)}% CI"


def frame_row(figures: Figures) -> dict[str, float]:
    row = {
        "statistic": figures.statistic.value if figures.statistic else math.nan,
        "df": math.nan,
        **dict(zip(("df", "df_denominator"), map(float, figures.df), strict=False)),
        "p_value": figures.p_value,
    }
    if estimate := figures.estimate:
        row["estimate"] = estimate.value
        if estimate.has_interval:
            row |= {"conf_low": estimate.low, "conf_high": estimate.high}
    if figures.effect:
        row["effect_size"] = figures.effect.value
    return row | {"nobs": figures.n}


def _frame(figures: Figures, name: str) -> pd.DataFrame:
    return pd.DataFrame([frame_row(figures)], index=[name])


def _r_lines(figures: Figures, name: str) -> Iterator[str]:
    yield from (f"\t{line}" for line in textwrap.wrap(figures.title, _R_WIDTH))
    yield from ("", f"data:  {name}")
    yield from textwrap.wrap(", ".join(_r_figures(figures)), _R_WIDTH, break_on_hyphens=False)
    if figures.null and figures.alternative:
        what, value = figures.null
        relation = _RELATIONS[figures.alternative]
        yield f"alternative hypothesis: true {what} is {relation} {format_number(value)}"
    elif figures.alternative:
        yield "alternative hypothesis: two.sided"
    if (estimate := figures.estimate) and estimate.has_interval:
        yield f"{format_number(100 * estimate.level)} percent confidence interval:"
        yield " " + " ".join(format_numbers([estimate.low, estimate.high]))
    if found := figures.sample_estimates:
        yield "sample estimates:"
        yield from named_vector_lines(list(found), format_numbers(found.values()))


def _r_figures(figures: Figures) -> Iterator[str]:
    if figures.statistic:
        yield f"{figures.statistic.name} = {format_number(figures.statistic.value, 5)}"
    names = ("num df", "denom df") if len(figures.df) == 2 else ("df",)
    for name, df in zip(names, format_numbers(figures.df, 5), strict=False):
        yield f"{name} = {df.strip()}"
    (p,) = format_p_values([figures.p_value], 4)
    yield f"p-value {p}" if p.startswith("<") else f"p-value = {p}"


def _table(figures: Figures, subject: Subject, labels: Mapping[str, str]) -> Table:
    subject = subject.relabelled(labels)
    cells = {"N": _count(figures.n)}
    if (estimate := figures.estimate) and estimate.has_interval:
        cells[estimate.name], cells[_interval_heading(estimate)] = _estimate_texts(estimate)
    elif estimate:
        cells[estimate.name] = fixed(estimate.value, 3)
    if figures.statistic:
        symbol, cells[symbol] = _statistic_texts(figures)
    if figures.df:
        cells["df"] = _df_text(figures)
    cells["p"] = p_cell(figures.p_value)
    if figures.effect:
        cells.setdefault(figures.effect.name, fixed(figures.effect.value, 2))
    align: list[Align] = ["center"] * len(cells)
    caption = f"{capitalized(figures.method)}: {subject}"
    shares = [figures.effect.name] if figures.effect and figures.effect.at_most_one else []
    if figures.is_correlation and estimate:
        shares.append(_interval_heading(estimate))
    return Table(
        tuple(cells),
        (tuple(cells.values()),),
        tuple(align),
        caption,
        tuple(_footnotes(figures, subject.group_names())),
        bounded=tuple(at for at, heading in enumerate(cells) if heading in shares),
    )


def _footnotes(figures: Figures, groups: list[str]) -> Iterator[str]:
    if len(figures.sample_estimates) > 1 and (estimate := figures.estimate):
        decimals = len(_estimate_texts(estimate)[0].partition(".")[2])
        means = zip(groups, figures.sample_estimates.values(), strict=True)
        yield f"The mean is {listing(f'{fixed(x, decimals)} for {name}' for name, x in means)}."
    if figures.null and figures.alternative:
        what, value = figures.null
        side = "Two-sided" if figures.alternative == TWO_SIDED else "One-sided"
        relation = _RELATIONS[figures.alternative].replace("not equal to", "different from")
        what = "correlation" if figures.is_correlation else what.partition(" between group ")[0]
        yield f"{side} test of whether the {what} is {relation} {value:,.15g}."
