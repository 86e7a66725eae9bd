"""Functions that work on each number alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._design.arguments import Arguments
from statreg._design.operators import elementwise, on_one_clock
from statreg._design.values import TIMES, Numbers, Value, scalar

_ROOT_TWO_PI = np.sqrt(2 * np.pi)


def _special(name: str) -> Any:
    import scipy.special

    return getattr(scipy.special, name)


def apply_to_x(function: np.ufunc, arguments: Arguments) -> Value:
    return elementwise(function, arguments.value("x"))


def log(arguments: Arguments) -> Value:
    if "base" not in arguments:
        return elementwise(np.log, arguments.value("x"))

    def to_base(x: Floats, base: Floats) -> Floats:
        exact = {2.0: np.log2, 10.0: np.log10}.get(base.item() if base.size == 1 else 0.0)
        return np.asarray(exact(x) if exact else np.log(x) / np.log(base))

    return elementwise(to_base, arguments.value("x"), arguments.value("base"))


def atan2(arguments: Arguments) -> Value:
    return elementwise(np.arctan2, arguments.value("y"), arguments.value("x"))


def round_to(arguments: Arguments) -> Value:
    digits = arguments.integer("digits", 0, -300, 300)

    def nearest(x: Floats) -> Floats:
        # Of the two neighbours at that many digits, the nearer as doubles; the even one on a tie.
        unit = 10.0**digits
        floor = np.floor(x * unit)
        below, above = floor / unit, np.ceil(x * unit) / unit
        up = (above - x < x - below) | ((above - x == x - below) & (floor % 2 == 1))
        return np.where(np.abs(x * unit) < 1e15, np.where(up, above, below), x)

    return elementwise(nearest if digits else np.rint, arguments.value("x"))


def signif(arguments: Arguments) -> Value:
    digits = arguments.integer("digits", 6, 1, 22)

    def nearest(x: Floats) -> Floats:
        shift = digits - 1 - np.floor(np.log10(np.abs(x)))
        unit = np.float_power(10, np.abs(shift))
        rounded = np.where(shift > 0, np.rint(x * unit) / unit, np.rint(x / unit) * unit)
        return np.where(np.isfinite(rounded), rounded, x)

    return elementwise(nearest, arguments.value("x"))


def _location_and_scale(arguments: Arguments) -> list[Value]:
    location = next((name for name in ("location", "mean") if name in arguments), None)
    spread = next((name for name in ("scale", "sd") if name in arguments), None)
    return [
        arguments.value(location) if location else scalar(0),
        arguments.value(spread) if spread else scalar(1),
    ]


def density(arguments: Arguments) -> Value:
    def log_density(x: Floats, location: Floats, spread: Floats) -> Floats:
        return np.asarray(-(((x - location) / spread) ** 2) / 2 - np.log(spread * _ROOT_TWO_PI))

    logs = elementwise(log_density, arguments.value("x"), *_location_and_scale(arguments))
    return logs if arguments.flag("log", False) else elementwise(np.exp, logs)


def _tail_sign(arguments: Arguments) -> int:
    """The normal and the logistic distribution are symmetric, so the upper tail is a mirror."""
    return 1 if arguments.flag("lower.tail", True) else -1


def probability(plain: str, logged: str, arguments: Arguments) -> Value:
    function = _special(logged if arguments.flag("log.p", False) else plain)
    sign = _tail_sign(arguments)
    return elementwise(
        lambda q, location, spread: function(sign * (q - location) / _positive(spread)),
        arguments.value("q"),
        *_location_and_scale(arguments),
    )


def quantile_of(plain: str, arguments: Arguments) -> Value:
    function, sign = _special(plain), _tail_sign(arguments)
    if arguments.flag("log.p", False):
        function = _special("ndtri_exp") if plain == "ndtri" else _logit_of_log
    return elementwise(
        lambda p, location, spread: location + sign * _positive(spread) * function(p),
        arguments.value("p"),
        *_location_and_scale(arguments),
    )


def _logit_of_log(log_p: Floats) -> Floats:
    return np.asarray(log_p - np.log(-np.expm1(log_p)))


def gamma(name: str, shift: int, arguments: Arguments) -> Value:
    """R's gamma() and digamma() have no value at zero, where scipy's are infinite."""

    def shifted(x: Floats) -> Floats:
        has_none = (x + shift == 0) & (name != "gammaln")
        return np.where(has_none, np.nan, _special(name)(x + shift))

    return elementwise(shifted, arguments.value("x"))


def _positive(spread: Floats) -> Floats:
    return np.where(spread < 0, np.nan, spread)


def parallel(
    keeping_na: Callable[..., Floats], skipping_na: Callable[..., Floats], arguments: Arguments
) -> Value:
    choose = skipping_na if arguments.flag("na.rm", False) else keeping_na
    values = on_one_clock(*arguments.dots())
    result = elementwise(lambda *arrays: reduce(choose, arrays), *values)
    if (
        isinstance(first := values[0], Numbers)
        and first.kind in TIMES
        and isinstance(result, Numbers)
    ):
        return replace(first, values=result.values)
    return result
