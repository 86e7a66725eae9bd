"""The weights that named or given contrasts put on the levels of a factor."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design.values import parse_numbers
from statreg._errors import StatregError, check_choice, counted, listing, suggestion

Scheme = Literal["control", "consecutive", "poly"]
Contrasts = Scheme | Mapping[str, Sequence[float] | Mapping[Any, float]]

_TRENDS = ("linear", "quadratic", "cubic", "quartic", "degree 5", "degree 6")


def contrast_weights(
    contrasts: Contrasts, levels: list[str], names: list[str], sign: str, control: int
) -> tuple[list[str], Floats]:
    """Return names, and a row of weights for each. `names` spell the levels in a difference."""
    count = len(levels)
    if isinstance(contrasts, Mapping) and contrasts:
        rows = [_given(str(name), given, levels) for name, given in contrasts.items()]
        return list(map(str, contrasts)), np.array(rows)
    if not isinstance(contrasts, str):
        raise StatregError(
            'contrasts takes "control", "consecutive", "poly", or a dict of names and weights, '
            'such as {"first against the rest": [1, -0.5, -0.5]}; or a list of these, one for each '
            "factor."
        )
    check_choice("contrasts", contrasts, get_args(Scheme))
    if contrasts == "poly":
        trends = list(_TRENDS[: count - 1])
        return trends, np.array(_polynomials(count, len(trends)), float).reshape(-1, count)
    pairs = [(at, at - 1) for at in range(1, count)]
    if contrasts == "control":
        pairs = [(at, control) for at in range(count) if at != control]
    weights = np.zeros((len(pairs), count))
    for row, pair in zip(weights, pairs, strict=True):
        row[list(pair)] = 1, -1
    return [names[one] + sign + names[other] for one, other in pairs], weights


def spacing_remarks(contrasts: Contrasts, levels: list[str]) -> Iterator[str]:
    gaps = np.diff(parse_numbers(levels))
    if contrasts == "poly" and np.isfinite(gaps).all() and not np.allclose(gaps, gaps[0], atol=0):
        yield f"The trends take the levels as evenly spaced, which {listing(levels)} are not."


def _given(name: str, given: Any, levels: list[str]) -> Floats:
    if isinstance(given, Mapping | pd.Series):
        by_level = {_level(name, level, levels): weight for level, weight in given.items()}
        given = [by_level.get(level, 0) for level in levels]
    weights = list(given) if isinstance(given, list | tuple | np.ndarray) else []
    if len(weights) != len(levels) or not all(
        isinstance(weight, Real) and math.isfinite(weight) for weight in weights
    ):
        raise StatregError(
            f"The contrast {name!r} needs {counted(len(levels), 'number')}, one each for "
            f"{listing(levels, 12)}; or a dict of some levels and their weights."
        )
    if not any(weights):
        raise StatregError(f"The weights of {name!r} are all zero. Give at least two others.")
    return np.array(weights, float)


def _level(name: str, level: object, levels: list[str]) -> str:
    label = " ".join(map(_label, level)) if isinstance(level, tuple) else _label(level)
    if label not in levels:
        raise StatregError(
            f"The contrast {name!r} names {label!r}, which is no level here."
            f"{suggestion(label, levels)} The levels are {listing(map(repr, levels), 12)}."
        )
    return label


def _label(level: object) -> str:
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def _polynomials(count: int, degree: int) -> list[list[int]]:
    """Give the orthogonal polynomials in the least whole numbers, as the printed tables do."""
    x = [2 * at - count + 1 for at in range(count)]
    rows = [[0] * count, [1] * count]
    for _ in range(degree):
        before, last = rows[-2:]
        raised = [a * b for a, b in zip(x, last, strict=True)]
        overlap = sum(a * b for a, b in zip(raised, before, strict=True))
        share = Fraction(overlap, sum(a * a for a in before) or 1)
        row = [
            a * share.denominator - b * share.numerator for a, b in zip(raised, before, strict=True)
        ]
        divisor = math.gcd(*row)
        rows.append([a // divisor for a in row])
    return rows[2:]
