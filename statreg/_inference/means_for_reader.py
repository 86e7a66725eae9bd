"""Marginal means and their contrasts as a paper's tables, in the words of the labels."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Parametric
from statreg._contract.links import IDENTITY
from statreg._design import Labels, Variable
from statreg._design.quantities import Quantity
from statreg._document.blocks import Table
from statreg._document.columns import Column, interval_column, table_of
from statreg._document.reader_numbers import (
    degrees_of_freedom,
    figure,
    shared_decimals,
)
from statreg._document.rounding import decimals_for, p_cell
from statreg._errors import listing
from statreg._formula import Name
from statreg._inference.interactions import Spelling
from statreg._inference.marginal import NUMBER, Means, setting_remarks
from statreg._inference.multiplicity import Adjustment
from statreg._inference.remarks import reader_remarks
from statreg._inference.response_scale import Transformation
from statreg._inference.words import capitalized, event_words

_MOST_WEIGHTS = 30  # which a note still lists
_METHODS = {
    "tukey": "Tukey's method",
    "dunnett": "Dunnett's method",
    "sidak": "Šidák's method",
    "bonferroni": "Bonferroni's method",
    "holm": "Holm's method",
    "fdr": "Benjamini and Hochberg's method",
}


class Compared(NamedTuple):
    """What each row of a table of contrasts sets against what."""

    names: np.ndarray  # as emmeans has them
    cells: Ints  # one of each row's, which tells its levels of `by`; of a pair, the first
    against: Ints  # the second cell of a pair, or -1
    weights: Floats | None = None  # of rows that are no pairs, if all levels of `by` share them
    # Names interaction contrasts anew, from other words for the levels and for the sign.
    crossed: Callable[[Spelling, str], Iterator[tuple[list[str], Floats]]] | None = None

    @property
    def are_pairs(self) -> bool:
        return bool((self.against >= 0).all())


@dataclass(frozen=True)
class _Wording:
    means: Means
    labels: Labels
    undone: Sequence[Transformation]

    def quantity(self, axis: str) -> Quantity:
        variable = self._variable(axis)
        return Quantity.of(self.labels, variable.node if variable else Name(axis))

    def name(self, axis: str) -> str:
        return self.quantity(axis).name

    def level(self, axis: str, level: str) -> str:
        return self.labels.level(self._variable(axis) or axis, level)

    def value(self, axis: str, text: str) -> str:
        words = self.level(axis, text)
        return self.quantity(axis).amount(words) if NUMBER.fullmatch(words) else words

    def levels(self, axis: str) -> np.ndarray:
        """Word each cell's level."""
        words = [self.level(axis, level) for level in self.means.axes.by_name[axis].labels]
        return np.array(words, dtype=object)[self.means.cells.codes[axis]]

    def cell_names(self, axes: Sequence[str] = ()) -> np.ndarray:
        """A bare number gets its unit, since "60 minus 0" reads as a sum."""
        pieces = []
        for axis in axes or self.means.compared:
            quantity, levels = self.quantity(axis), self.levels(axis)
            if all(map(NUMBER.fullmatch, levels)):
                levels = np.array([_amount(quantity, level) for level in levels], dtype=object)
            pieces.append(levels)
        return np.array(list(map(", ".join, zip(*pieces, strict=True))), dtype=object)

    def by_columns(self, cells: Ints) -> Iterator[Column]:
        """Name a level where it starts, with the slowest factor first."""
        starts = np.arange(len(cells)) == 0
        for axis in reversed(self.means.by):
            starts[1:] |= np.diff(self.means.cells.codes[axis][cells]) != 0
            shown = np.where(starts, self.levels(axis)[cells], "")
            yield Column(self.quantity(axis).label, list(shown), "left")

    def measure(self) -> tuple[str, str]:
        """Say what one figure is, and what several are: "mean", and "means of body mass (g)"."""
        fit, undone = self.means.fit, self.undone
        response = Quantity.of(self.labels, undone[-1].of if undone else fit.schema.response.node)
        subject = response.name + f" ({response.unit})" * bool(response.unit)
        if fit.outcomes:
            return "probability", f"probabilities of {subject}"
        if fit.facts.outcome == "event":
            subject = event_words(fit, self.labels)
        if fit.link is not IDENTITY and not undone:
            return "estimate", f"means of {subject} on the {fit.link.name} scale"
        if fit.facts.outcome == "event":
            return "probability", f"probabilities of {subject}"
        if fit.facts.outcome == "time":
            return "relative hazard", f"relative hazards of {subject}"
        if fit.facts.outcome == "count" and self.means.axes.offset is not None:
            return "rate", f"rates of {subject}"
        kind = undone[-1].kind_of_mean if undone else "mean"
        return kind, f"{kind}s of {subject}"

    def notes(
        self, lead: str, frame: pd.DataFrame, *sentences: str, has_errors: bool = True
    ) -> tuple[str, ...]:
        if averaged := self.means.averaged:
            lead += f", averaged over {listing(map(self.name, averaged))}"
        blank = "Where a combination of levels has no rows, a figure may not be estimable."
        everything = [
            f"{lead}.",
            *sentences,
            *setting_remarks(self.means, self.name, self.value, advice=False),
            blank * bool(frame["estimate"].isna().any()),
            self.means.fit.facts.means_remark,
            *reader_remarks(self.means.fit, self.labels),
        ]
        abbreviations = f"CI, confidence interval{'; SE, standard error' * has_errors}."
        return " ".join(filter(None, everything)), abbreviations

    def _variable(self, axis: str) -> Variable | None:
        """A level's label may stand under "race2" or under "factor(race)2"."""
        schema = self.means.fit.schema
        if self.means.fit.outcomes and axis == self.means.by[-1]:
            return schema.response
        coded = (own for own in schema.predictors.values() if own.levels)
        return next((own for own in coded if axis in (own.prose, own.name)), None)


def _amount(quantity: Quantity, number: str) -> str:
    return quantity.amount(number) if quantity.unit else f"{quantity.title} {number}"


def means_table(
    means: Means,
    frame: pd.DataFrame,
    undone: Sequence[Transformation],
    level: float,
    sentences: Sequence[str],
    labels: Mapping[str, str],
) -> Table:
    words = _Wording(means, Labels.of(means.fit.schema, labels), undone)
    one, several = words.measure()
    columns = [
        *words.by_columns(np.arange(len(frame))),
        *(
            Column(words.quantity(axis).label, list(words.levels(axis)), "left")
            for axis in means.compared
        ),
        *_estimates(capitalized(one), frame, level),
    ]
    if "letters" in frame:
        columns.append(Column("Letters", list(frame["letters"]), "left"))
    notes = words.notes(f"Estimated marginal {several}", frame, *sentences)
    return table_of(f"Marginal means by {_factors(words)}", columns, notes)


def contrast_kind(fit: Parametric, undone: Sequence[Transformation], compared: Compared) -> str:
    """Say what each figure is, such as "difference" or "odds ratio"."""
    if undone and undone[0].ratio_heading:
        return fit.facts.ratio or undone[0].ratio_heading.replace(".", " ")
    return "difference" if compared.are_pairs else "estimate"


def contrasts_table(
    means: Means,
    frame: pd.DataFrame,
    undone: Sequence[Transformation],
    level: float,
    compared: Compared,
    adjust: Adjustment,
    sentences: Sequence[str],
    labels: Mapping[str, str],
) -> Table:
    words = _Wording(means, Labels.of(means.fit.schema, labels), undone)
    ratio, are_pairs = bool(undone and undone[0].ratio_heading), compared.are_pairs
    heading = contrast_kind(means.fit, undone, compared)
    cells, names = words.cell_names(), compared.names
    sign = " versus " if ratio else " minus "
    if are_pairs:
        names = cells[compared.cells] + sign + cells[compared.against]
    elif compared.crossed:
        spelling = {axis: words.cell_names([axis]) for axis in means.compared}
        names = np.hstack([own for own, _ in compared.crossed(spelling, sign)]).astype(object)
    columns = [
        *words.by_columns(compared.cells),
        Column("Comparison" if are_pairs else "Contrast", list(names), "left"),
        *_estimates(capitalized(heading), frame, level, ratio=ratio),
        *_tests(frame, means.fit.estimates.df),
    ]
    kind = "Comparisons" if are_pairs else "Contrasts"
    notes = words.notes(
        f"{kind} of the estimated marginal {words.measure()[1]}",
        frame,
        _weights_sentence(compared, cells[means.groups()[0]], undone[0].link.name if ratio else ""),
        _adjustment_sentence(words, adjust),
        *sentences,
        has_errors=not ratio,
    )
    return table_of(f"{kind} of {_factors(words)}", columns, notes)


def _factors(words: _Wording) -> str:
    compared, by = (listing(map(words.name, own)) for own in (words.means.compared, words.means.by))
    return f"{compared}, for each level of {by}" if by else compared


def _estimates(
    heading: str, frame: pd.DataFrame, level: float, *, ratio: bool = False
) -> Iterator[Column]:
    figures = frame[["estimate", "conf_low", "conf_high"]].to_numpy()
    yield interval_column(heading, figures, level, ratio=ratio)
    if ratio:  # whose test and interval do not follow from its own error
        return
    errors = frame["std_error"].to_numpy()
    decimals = shared_decimals(map(tuple, figures.tolist()))
    decimals = max(
        decimals, decimals_for(errors[errors > 1e-9 * abs(figures[:, 0])].min(initial=math.inf), 1)
    )
    yield Column("SE", [figure(own, decimals) for own in errors], numbers={"": errors})


def _tests(frame: pd.DataFrame, df: float) -> Iterator[Column]:
    statistics, p_values = frame["statistic"].to_numpy(), frame["p_value"].to_numpy()
    cells = [figure(own, 2) for own in statistics]
    yield Column("t" if df < math.inf else "z", cells, numbers={"": statistics})
    if df < math.inf:
        each = np.where(np.isnan(statistics), np.nan, frame.get("df", df))
        yield Column("df", list(map(degrees_of_freedom, each)), numbers={"": each})
    yield Column("p", list(map(p_cell, p_values)), numbers={"": p_values})


def _weights_sentence(compared: Compared, levels: np.ndarray, scale: str) -> str:
    if compared.weights is None or compared.weights.size > _MOST_WEIGHTS:
        return ""
    each = (
        f"({', '.join(f'{weight + 0:.3g}' for weight in row)}) for “{name}”"
        for name, row in zip(compared.names, compared.weights, strict=False)
    )
    gap = "; " if any("," in level for level in levels) else ", "
    lead = f"On the {scale} scale, the" if scale else "The"
    return f"{lead} weights of ({gap.join(levels)}) are {listing(each, _MOST_WEIGHTS)}."


def _adjustment_sentence(words: _Wording, adjust: Adjustment) -> str:
    if adjust == "none":
        return ""
    by = listing(map(words.name, words.means.by))
    within = f", within each level of {by}" if by else ""
    if adjust in ("holm", "fdr"):
        return (
            f"The p-values are adjusted by {_METHODS[adjust]} and the intervals by "
            f"Bonferroni's{within}."
        )
    return f"The p-values and intervals are adjusted by {_METHODS[adjust]}{within}."
