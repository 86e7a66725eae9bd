"""The way back from a model's linear predictor to the units of its response."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreg._contract import Fitted, Parametric
from statreg._contract.links import EXACT_LOG, IDENTITY, Link
from statreg._design.functions import resolve
from statreg._formula import Call, Chain, Node, Number, logarithm, name_in_prose, unwrapped

# Unlike a GLM's links, this does not turn over at zero.
_ROOT = Link("sqrt", np.sqrt, lambda eta: eta.clip(0) ** 2, lambda eta: 2 * eta.clip(0))


@dataclass(frozen=True)
class Transformation:
    """The model is linear in `(link(of + shift) - centre) / unit`."""

    name: str
    link: Link
    of: Node
    heading: str = "response"
    unit: float = 1.0
    centre: float = 0.0
    shift: float = 0.0
    kind_of_mean: str = "mean"
    logged: Node | None = None  # what the response is the logarithm of

    @property
    def ratio_heading(self) -> str:
        """Say what ratio a difference becomes, or "" where it becomes none."""
        return "" if self.shift else {"log": "ratio", "logit": "odds.ratio"}.get(self.link.name, "")

    @property
    def remark(self) -> str:
        if self.kind_of_mean == "mean":
            return ""
        return f"These are {self.kind_of_mean}s of {name_in_prose(self.of)}, not arithmetic ones."

    def means(self, frame: pd.DataFrame) -> pd.DataFrame:
        return _carried_back(frame, self.link, self.unit, self.centre, self.shift)

    def differences(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Give ratios, or for scale(y) differences in the units of y."""
        return _carried_back(frame, EXACT_LOG if self.ratio_heading else IDENTITY, self.unit)


def transformations(fit: Parametric) -> list[Transformation]:
    """List what to undo, in turn: a GLM's link, then the function around the response."""
    found = list(filter(None, [response_transformation(fit)]))
    if fit.link is IDENTITY:
        return found
    heading = {"event": "prob", "count": "rate"}.get(fit.facts.outcome, "response")
    link = Transformation(fit.link.name, fit.link, fit.schema.response.node, heading)
    return [link, *found]


def response_transformation(fit: Fitted) -> Transformation | None:
    """Find a logarithm, a square root or scale() around the response."""
    response = unwrapped(fit.schema.response.node)
    if not (isinstance(response, Call) and response.function == "scale"):
        return _curve(response)
    centre, divisor = (float(own[0]) for own in fit.schema.learned.states[response])
    inner = resolve(response)[1].named["x"]
    name = f"scale({centre:.3g}, {divisor:.3g})"
    curve = _curve(unwrapped(inner)) or Transformation(name, IDENTITY, inner)
    return replace(curve, unit=divisor * curve.unit, centre=centre * curve.unit)


def _curve(response: Node) -> Transformation | None:
    if not isinstance(response, Call):
        return None
    if log := logarithm(response):
        link, inner, unit = EXACT_LOG, log.of, math.log(log.base)
    elif response.function == "sqrt":
        link, inner, unit = _ROOT, response.arguments[0].value, 1.0
    else:
        return None
    quantity, shift = _shifted(inner)
    name = response.function
    if shift and name != "log1p":
        name = f"{name}(mu {'+-'[shift < 0]} {abs(shift):g})"
    kind = "geometric mean" if link.name == "log" and not shift else "back-transformed mean"
    logged = log.of if log else None
    return Transformation(
        name, link, quantity, unit=unit, shift=shift, kind_of_mean=kind, logged=logged
    )


def _shifted(node: Node) -> tuple[Node, float]:
    match unwrapped(node):
        case Chain((quantity, Number(shift)), ("+",)) | Chain((Number(shift), quantity), ("+",)):
            return quantity, shift
        case Chain((quantity, Number(shift)), ("-",)):
            return quantity, -shift
    return node, 0.0


def as_ratios(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn tidy's columns for the logarithms of ratios into those for the ratios."""
    return _carried_back(frame, EXACT_LOG)


def _carried_back(
    frame: pd.DataFrame, link: Link, unit: float = 1.0, centre: float = 0.0, shift: float = 0.0
) -> pd.DataFrame:
    """Errors follow by the delta method. The tests stay those of the link's scale."""
    eta, low, high = frame[["estimate", "conf_low", "conf_high"]].to_numpy().T * unit + centre
    with np.errstate(all="ignore"):
        means, slopes = link.inverse(eta), np.abs(link.slope(eta))
        if link in (EXACT_LOG, _ROOT, IDENTITY):  # these rise, and may get limits that are uneven
            low, high = link.inverse(low), link.inverse(high)
        else:
            low, high = link.interval(eta, high - eta)
    return frame.assign(
        estimate=means - shift,
        std_error=frame["std_error"] * unit * slopes,
        conf_low=low - shift,
        conf_high=high - shift,
    )
