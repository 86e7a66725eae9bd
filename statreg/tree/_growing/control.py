"""The options that steer growth, checked once."""

import math
from dataclasses import dataclass
from numbers import Real

from statreg._errors import StatregError, check_choice
from statreg._stored import stored

_LARGEST = 2**31 - 1


@stored
@dataclass(frozen=True)
class Control:
    """What R keeps in rpart.control(), and the kind of pruning."""

    cp: float
    minsplit: int
    minbucket: int
    maxdepth: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    pruning: str


def read_control(
    cp: float,
    minsplit: float | None,
    minbucket: float | None,
    maxdepth: int,
    maxcompete: int,
    maxsurrogate: int,
    usesurrogate: int,
    surrogatestyle: int,
    pruning: str,
) -> Control:
    check_choice("usesurrogate", whole_number("usesurrogate", usesurrogate), (0, 1, 2))
    check_choice("surrogatestyle", whole_number("surrogatestyle", surrogatestyle), (0, 1))
    check_choice("pruning", pruning, ("rpart", "optimal"))
    if minsplit is None:
        minsplit = 20 if minbucket is None else 3 * number("minbucket", minbucket, least=0)
    if minbucket is None:
        minbucket = round(number("minsplit", minsplit, least=0) / 3)
    return Control(
        cp=number("cp", cp),
        minsplit=whole_number("minsplit", minsplit),
        minbucket=max(1, whole_number("minbucket", minbucket)),
        maxdepth=whole_number("maxdepth", maxdepth, least=1, most=30),
        maxcompete=whole_number("maxcompete", maxcompete),
        maxsurrogate=whole_number("maxsurrogate", maxsurrogate),
        usesurrogate=int(usesurrogate),
        surrogatestyle=int(surrogatestyle),
        pruning=pruning,
    )


def number(option: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    """Return a finite number in the range, or say what the option takes."""
    if isinstance(value, Real) and not isinstance(value, bool):
        found = float(value)
        if math.isfinite(found) and least <= found <= most:
            return found
    lower = f" of at least {least:g}" if least > -math.inf else ""
    bounds = f" from {least:g} to {most:g}" if most < math.inf else lower
    raise StatregError(f"{option}={value!r} cannot be used. Give a number{bounds}.")


def whole_number(option: str, value: object, least: float = 0, most: float = math.inf) -> int:
    """Drop a fraction, as R does."""
    return min(int(number(option, value, least, most)), _LARGEST)
