"""Pairwise differences and planned contrasts of marginal means, as emmeans gives them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Combinations, Parametric
from statreg._contract.estimates import check_level
from statreg._contract.links import IDENTITY
from statreg._document import apa
from statreg._document.result import TableResult
from statreg._errors import StatregError, check_choice, counted, listing
from statreg._inference.contrast_weights import Contrasts, contrast_weights, spacing_remarks
from statreg._inference.interactions import control_of, crossed_weights
from statreg._inference.marginal import (
    NUMBER,
    Asked,
    Means,
    closing_lines,
    index_of,
    marginal_means,
    remarks,
    to_undo,
)
from statreg._inference.means_for_reader import Compared, contrast_kind, contrasts_table
from statreg._inference.means_table import difference_blocks
from statreg._inference.multiplicity import Adjustment, adjusted, family_size
from statreg._inference.phrases import estimate_phrase
from statreg._inference.prediction import Scale
from statreg._inference.response_scale import Transformation
from statreg._inference.tidy import tidy_frame
from statreg._lstsq import fold_blocks

_MOST_PAIRS = 200_000
_MOST_CORRELATED = 100
_CROSSED = (
    "Each row is an interaction contrast: its weights are the products of its parts' weights."
)


class _Differences(NamedTuple):
    compared: Compared
    families: list[Ints]
    rows: Callable[[slice | Ints], tuple[Floats, Floats]]  # their combinations and offsets


def pairwise(
    fit: Parametric, asked: Asked, adjust: Adjustment, level: float, scale: Scale
) -> TableResult:
    undone = _checked(fit, adjust, level, scale)
    means, ratio = marginal_means(fit, asked), bool(undone and undone.ratio_heading)
    caption = f"Pairwise {'ratios' if ratio else 'differences'}"
    differences = _pair_differences(means, *_pairs(means), " / " if ratio else " - ")
    return _result(caption, means, differences, adjust, level, undone, [])


def contrast(
    fit: Parametric,
    asked: Asked,
    contrasts: Any,
    adjust: Adjustment,
    level: float,
    scale: Scale,
) -> TableResult:
    undone = _checked(fit, adjust, level, scale)
    if adjust == "tukey":
        raise StatregError(
            "Tukey's method is for all pairs, which pairwise() compares. For chosen contrasts, "
            'adjust="dunnett" is its counterpart.'
        )
    means = marginal_means(fit, asked)
    schemes, sign = _schemes(means, contrasts), " / " if undone and undone.ratio_heading else " - "
    levels = np.array(list(map(" ".join, zip(*map(means.labels, means.compared), strict=True))))
    names, cells, against, given, combinations, offsets = [], [], [], [], [], []
    are_pairs = contrasts in ("control", "consecutive")
    crossed = partial(crossed_weights, means, schemes) if schemes else None
    found = (
        crossed({name: _cell_names(means, [name]) for name in means.compared}, sign)
        if crossed
        else _plain_weights(means, contrasts, levels, sign)
    )
    for group, (own, weights) in zip(means.groups(), found, strict=True):
        names.append(own)
        cells += list(group[weights.argmax(axis=1)])
        against += list(group[weights.argmin(axis=1)]) if are_pairs else [-1] * len(own)
        given.append(weights)
        combinations.append(weights @ means.cells.combinations[group])
        offsets.append(np.where(weights, weights * means.cells.offsets[group], 0).sum(axis=1))
    if not cells:
        raise StatregError(f"{listing(means.compared)} has one level, so nothing can be compared.")
    rows, constants = np.vstack(combinations), np.hstack(offsets)
    families = np.split(np.arange(len(cells)), np.cumsum(list(map(len, names)))[:-1])
    is_shared = len({tuple(levels[group]) for group in means.groups()}) == 1
    compared = Compared(
        np.array([name for own in names for name in own], dtype=object),
        np.array(cells),
        np.array(against),
        given[0] if is_shared and not are_pairs else None,
        crossed,
    )
    differences = _Differences(compared, families, lambda at: (rows[at], constants[at]))
    is_uneven = [abs(row.sum()) > 1e-8 * np.abs(row).sum() for own in given for row in own]
    first = means.groups()[0]
    sentences = [
        remark
        for name, scheme in zip(means.compared, schemes or [contrasts], strict=False)
        for remark in spacing_remarks(scheme, list(dict.fromkeys(means.labels(name)[first])))
    ]
    if len(schemes) > 1:
        sentences.append(_CROSSED)
    if uneven := listing(dict.fromkeys(compared.names[is_uneven])):
        if undone:
            raise StatregError(
                f"The weights of {uneven} do not sum to zero, so it cannot be carried back to the "
                'response. Correct them, or leave out scale="response".'
            )
        sentences.append(f"The weights of {uneven} do not sum to zero: it is no difference.")
    return _result("Contrasts", means, differences, adjust, level, undone, sentences)


def pair_p_values(means: Means) -> tuple[Ints, Ints, Floats]:
    """Return the two cells of each pair, and its p-value by Tukey's method."""
    first, second, families = _pairs(means)
    frame, _ = _tested(means, _pair_differences(means, first, second, families), "tukey", 0.95)
    return first, second, frame["p_value"].to_numpy()


def _checked(
    fit: Parametric, adjust: Adjustment, level: float, scale: Scale
) -> Transformation | None:
    """Return what is to be undone. Under a link, that is the link alone."""
    check_choice("adjust", adjust, get_args(Adjustment))
    check_level(level)
    undone = next(iter(to_undo(fit, scale)), None)
    if undone and not undone.ratio_heading and undone.link is not IDENTITY:
        raise StatregError(
            f"Differences on the {undone.name} scale cannot be carried back to the response: only "
            'those of a log or a logit are ratios. Leave out scale="response".'
        )
    return undone


def _schemes(means: Means, contrasts: Any) -> list[Contrasts]:
    """Return the contrasts of each factor, where a list asks for interaction contrasts."""
    if isinstance(contrasts, list | tuple) and all(isinstance(c, str | Mapping) for c in contrasts):
        return list(contrasts)
    if contrasts == "poly" and len(means.compared) > 1:
        raise StatregError(
            f"The combinations of {listing(means.compared)} have no order for a trend. Give all "
            'but one as by, or a list with contrasts for each factor, such as ["control", "poly"].'
        )
    return []


def _plain_weights(
    means: Means, contrasts: Contrasts, levels: np.ndarray, sign: str
) -> Iterator[tuple[list[str], Floats]]:
    """For each level of `by`, name the contrasts and give their weights on its cells."""
    (name, *others), names = means.compared, _cell_names(means)
    for group in means.groups():
        control = 0 if others else control_of(means, name, group)
        yield contrast_weights(contrasts, list(levels[group]), list(names[group]), sign, control)


def _pairs(means: Means) -> tuple[Ints, Ints, list[Ints]]:
    """Return the two cells of each difference, and the differences in each family."""
    groups = means.groups()
    counts = [len(group) * (len(group) - 1) // 2 for group in groups]
    if not 0 < sum(counts) <= _MOST_PAIRS:
        raise StatregError(
            f"{listing(means.compared)} gives {sum(counts):,} pairs to compare, and pairwise() "
            f"takes from 1 to {_MOST_PAIRS:,}. Choose another factor, or change by."
        )
    first, second = np.hstack([group[np.array(np.triu_indices(len(group), 1))] for group in groups])
    return first, second, np.split(np.arange(len(first)), np.cumsum(counts)[:-1])


def _pair_differences(
    means: Means, first: Ints, second: Ints, families: list[Ints], sign: str = " - "
) -> _Differences:
    combinations, offsets, names = means.cells.combinations, means.cells.offsets, _cell_names(means)

    def rows(at: slice | Ints) -> tuple[Floats, Floats]:
        one, other = first[at], second[at]
        return combinations[one] - combinations[other], offsets[one] - offsets[other]

    compared = Compared(names[first] + sign + names[second], first, second)
    return _Differences(compared, families, rows)


def _cell_names(means: Means, factors: Sequence[str] = ()) -> np.ndarray:
    """As in emmeans, numbers get their factor's name, and a name with an operator parentheses."""
    pieces = []
    for name in factors or means.compared:
        is_numeric = all(map(NUMBER.fullmatch, means.axes.by_name[name].labels))
        pieces.append((name if is_numeric else "") + means.labels(name))
    names = map(" ".join, zip(*pieces, strict=True))
    return np.array([f"({n})" if re.search("[-+*/]", n) else n for n in names], dtype=object)


def _result(
    caption: str,
    means: Means,
    differences: _Differences,
    adjust: Adjustment,
    level: float,
    undone: Transformation | None,
    sentences: list[str],
) -> TableResult:
    fit, ratio = means.fit, undone.ratio_heading if undone else ""
    frame, counts = _tested(means, differences, adjust, level)
    compared = differences.compared
    labels = {name: means.labels(name)[compared.cells] for name in means.by}
    frame = frame.set_axis(index_of(labels, contrast=compared.names))
    link, steps = (
        (undone or fit.link).name.replace("logit", "log odds ratio"),
        [undone] if undone else [],
    )
    adjust = adjust if max(counts) > 1 else "none"
    closing = [*closing_lines(means, link, steps), *_adjustment_lines(adjust, counts - {0})]
    if undone:
        frame = undone.differences(frame)
    if ratio:
        closing.append(f"Tests are performed on the {link} scale")
    df, said = fit.estimates.df, [*sentences, *remarks(means, frame)]
    blocks = difference_blocks(caption, ratio, frame, len(means.by), df, closing, said)
    table = partial(contrasts_table, means, frame, steps, level, compared, adjust, sentences)
    kind = contrast_kind(fit, steps, compared)
    name = apa.ABBREVIATIONS.get(kind, kind) if ratio else f"{kind} ="
    return TableResult(frame, blocks, partial(estimate_phrase, name, level, df), for_reader=table)


def _tested(
    means: Means, differences: _Differences, adjust: Adjustment, level: float
) -> tuple[pd.DataFrame, set[int]]:
    """Allow for the number of estimable differences in each family, and return those numbers."""
    count, width = len(differences.compared.names), means.cells.combinations.shape[1]
    blocks = fold_blocks(
        count, width, 1, lambda at: [means.estimate(*differences.rows(at))], list.__add__
    )
    frame = pd.concat(tidy_frame(block, level) for block in blocks)
    estimates, errors = frame["estimate"].to_numpy(), frame["std_error"].to_numpy()
    dfs = np.broadcast_to(frame.get("df", means.fit.estimates.df), count)
    (p_values, margins), counts = np.full((2, count), np.nan), set()
    for family in differences.families:
        rows = family[~np.isnan(estimates[family])]
        own = Combinations(estimates[rows], errors[rows], dfs[rows])
        correlations = (
            _correlations(means.fit, differences.rows(rows)[0], own.errors)
            if adjust == "dunnett"
            else None
        )
        p_values[rows], critical = adjusted(own, adjust, level, correlations)
        margins[rows] = critical * own.errors
        counts.add(len(rows))
    limits = {"conf_low": estimates - margins, "conf_high": estimates + margins}
    return frame.assign(p_value=p_values, **limits), counts


def _correlations(fit: Parametric, rows: Floats, errors: Floats) -> Floats:
    """Two estimates with errors of 1 have a difference whose variance is 2 - 2 * correlation."""
    if len(rows) > _MOST_CORRELATED:
        raise StatregError(
            f'adjust="dunnett" takes up to {_MOST_CORRELATED} comparisons at once, and these are '
            f'{len(rows):,}. Use "sidak" or "holm".'
        )
    units = rows / np.where(errors > 0, errors, 1)[:, None]
    gaps = np.array([fit.estimates.combine(units - own).errors for own in units])
    return 1 - gaps**2 / 2


def _adjustment_lines(adjust: Adjustment, counts: set[int]) -> list[str]:
    if adjust == "none":
        return []
    count = max(counts)
    family = counted(count, "test")
    if adjust == "tukey":
        family = f"comparing a family of {family_size(count):.4g} estimates"
    if len(counts) > 1:
        family = "varying family sizes"
    return [f"P value adjustment: {adjust} method for {family}"]
