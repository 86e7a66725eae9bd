"""Estimates of smooth functions of the coefficients, by the delta method.

An expression is read as a linear form is, but each piece is its gradient followed by its value.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import scipy

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._contract.estimates import check_level
from statreg._document.result import TableResult
from statreg._errors import FormulaError, StatregError, listing
from statreg._inference.averages import Quantities, estimated
from statreg._inference.linear_forms import Reader
from statreg._inference.means_table import estimate_blocks
from statreg._inference.phrases import estimate_phrase
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.tidy import tidy_frame

_CALL = re.compile(r"([A-Za-z][\w.]*)\s*\(")


def _density(x: float) -> float:
    return float(np.exp(-x * x / 2) / math.sqrt(2 * math.pi))


_FUNCTIONS: dict[str, Callable[[float], tuple[float, float]]] = {  # the value and the slope
    "exp": lambda x: (np.exp(x), np.exp(x)),
    "expm1": lambda x: (np.expm1(x), np.exp(x)),
    "log": lambda x: (np.log(x), 1 / x),
    "log1p": lambda x: (np.log1p(x), 1 / (1 + x)),
    "log2": lambda x: (np.log2(x), 1 / x / math.log(2)),
    "log10": lambda x: (np.log10(x), 1 / x / math.log(10)),
    "sqrt": lambda x: (np.sqrt(x), 0.5 / np.sqrt(x)),
    "abs": lambda x: (abs(x), x / abs(x)),
    "sin": lambda x: (np.sin(x), np.cos(x)),
    "cos": lambda x: (np.cos(x), -np.sin(x)),
    "atan": lambda x: (np.arctan(x), 1 / (1 + x * x)),
    "tanh": lambda x: (np.tanh(x), np.cosh(x) ** -2),
    "plogis": lambda x: (scipy.special.expit(x), 0.25 / np.cosh(x / 2) ** 2),
    "qlogis": lambda x: (scipy.special.logit(x), 1 / (x * (1 - x))),
    "pnorm": lambda x: (scipy.special.ndtr(x), _density(x)),
    "qnorm": lambda x: (z := scipy.special.ndtri(x), np.reciprocal(_density(z))),
}


def estimate(
    fit: Parametric, expressions: str | Sequence[str] | Mapping[str, str], level: float
) -> TableResult:
    check_level(level)
    names, texts = _named(expressions)
    readers = [_SmoothReader(unicodedata.normalize("NFC", text), fit) for text in texts]
    forms = np.array([reader.whole() for reader in readers])
    found = estimated(fit, Quantities(forms[:, -1], forms[:, :-1]))
    frame = tidy_frame(found, level, pd.Index(names, name="expression"))
    is_finite, remarks = np.isfinite(forms).all(axis=1), []
    if not all(reader.is_linear for reader in readers):
        remarks.append(
            "Errors are by the delta method, and tests are against zero. Neither can be relied on "
            "for a ratio whose divisor may well be zero."
        )
    if len(blank := frame.index[np.isnan(found.estimates) & is_finite]):
        remarks.append(
            f"The data cannot estimate {listing(blank)}: the answer would depend on which "
            "coefficients are left out as aliased."
        )
    if len(blank := frame.index[~is_finite]):
        remarks.append(f"At the estimates, {listing(blank)} has no value or no slope.")
    remarks += [*error_remarks(fit), *flaw_remarks(fit)]
    labels, closing = frame.index.to_frame(), [f"Confidence level used: {level}"]
    df = fit.estimates.df
    blocks = estimate_blocks("Estimates", labels, "estimate", frame, df, closing, remarks)
    return TableResult(
        frame, blocks, partial(estimate_phrase, "estimate =", level, df), about=[fit]
    )


def _named(given: object) -> tuple[list[str], list[str]]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = list(given.values()) if isinstance(given, Mapping) else names
    if not texts or not all(isinstance(text, str) for text in texts):
        raise StatregError('estimate takes expressions in coefficient names, such as ["a / b"].')
    return list(map(str, names)), list(map(str, texts))


class _SmoothReader(Reader):
    def __init__(self, text: str, fit: Parametric) -> None:
        super().__init__(text, fit.usable_names)
        self._values = np.nan_to_num(fit.estimates.values[: len(fit.names)])
        self._width, self.is_linear = len(fit.estimates.values), True

    def whole(self) -> Floats:
        with np.errstate(all="ignore"):
            form = self.sum()
        if self.rest.startswith("="):
            raise self.error("This is an equation, which test() takes. For a = b, write a - b.")
        if self.rest:
            raise self.error("An operator, such as + or *, is missing here.")
        if not form[:-1].any():
            if self.is_linear:
                raise FormulaError(f"{self._text!r} does not move with any coefficient. Name one.")
            form[:-1] = np.nan  # the slope is too small to hold, as that of exp(-800) is
        return np.concatenate([form[:-1], np.zeros(self._width - len(self._names)), form[-1:]])

    def _product(self, depth: int) -> Floats:
        form = self._power(depth)
        while self.rest.startswith(("*", "/")) or (not form[:-1].any() and self._name()):
            divides = self.take("/")
            self.take("" if divides else "*")
            other = self._power(depth)
            if divides:
                other = self._through(other, 1 / other[-1], -1 / other[-1] ** 2)
            self.is_linear &= not (form[:-1].any() and other[:-1].any())
            gradient = form[:-1] * other[-1] + form[-1] * other[:-1]
            form = np.append(gradient, form[-1] * other[-1])
        return form

    def _power(self, depth: int) -> Floats:
        """As in R, -a^2 is the negative of a square."""
        self._check_depth(depth)
        is_sign = not self._name()  # the name of a class's coefficient may start as -5:x does
        if is_sign and self.take("-"):
            return -self._power(depth + 1)
        if is_sign and self.take("+"):
            return self._power(depth + 1)
        base = self._operand(depth)
        if not (self.take("^") or self.take("**")):
            return base
        power = self._power(depth + 1)
        value = base[-1] ** power[-1]
        form = self._through(base, value, power[-1] * base[-1] ** (power[-1] - 1))
        return form + self._through(power, 0.0, value * np.log(base[-1]))

    def _operand(self, depth: int) -> Floats:
        if name := self._name():
            form = super()._operand(depth)
            form[-1] = self._values[self._names.index(name)]
            return form
        call = _CALL.match(self.rest)
        if not (call and call[1] in _FUNCTIONS):
            return super()._operand(depth)
        self.take(call[1])
        inner = super()._operand(depth)
        return self._through(inner, *_FUNCTIONS[call[1]](inner[-1]))

    def _through(self, inner: Floats, value: float, slope: float) -> Floats:
        """Apply the chain rule."""
        self.is_linear &= not inner[:-1].any()
        return np.append(np.where(inner[:-1], inner[:-1] * slope, 0.0), value)

    def _unknown(self) -> FormulaError:
        call = _CALL.match(self.rest)
        if not call or any(name.startswith(call[0]) for name in self._names):
            return super()._unknown()
        known = listing(_FUNCTIONS, 20)
        return self.error(
            f"{call[1]}() is not known here. The functions are {known}.", len(call[1])
        )
