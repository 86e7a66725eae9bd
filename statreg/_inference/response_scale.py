"""The way back from a model's linear predictor to the units of its response."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statreg._contract import Parametric
from statreg._contract.links import IDENTITY, Link
from statreg._formula import Call, Chain, Node, Number, logarithm, name_in_prose, unwrapped

# Unlike a GLM's links, these leave the smallest values as they are, and do not turn over at zero.
_LOG = Link("log", np.log, np.exp, np.exp)
_ROOT = Link("sqrt", np.sqrt, lambda eta: eta.clip(0) ** 2, lambda eta: 2 * eta.clip(0))


@dataclass(frozen=True)
class Transformation:
    """The model is linear in `link(response + shift) / unit`."""

    name: str
    link: Link
    heading: str = "response"
    unit: float = 1.0
    shift: float = 0.0
    remark: str = ""
    logged: Node | None = None  # what the response is the logarithm of

    @property
    def ratio_heading(self) -> str:
        """Say what a difference becomes, or "" where it has no meaning in the response's units."""
        return "" if self.shift else {"log": "ratio", "logit": "odds.ratio"}.get(self.link.name, "")

    def means(self, frame: pd.DataFrame) -> pd.DataFrame:
        return _carried_back(frame, self.link, self.unit, self.shift)

    def ratios(self, frame: pd.DataFrame) -> pd.DataFrame:
        return _carried_back(frame, _LOG, self.unit, 0.0)


def transformation_of(fit: Parametric) -> Transformation | None:
    """Find a GLM's link or, failing that, a logarithm or square root around the response."""
    link, response = fit.link, unwrapped(fit.schema.response.node)
    if link is not IDENTITY:
        heading = {"event": "prob", "count": "rate"}.get(fit.facts.outcome, "response")
        return Transformation(link.name, link, heading)
    if not isinstance(response, Call):
        return None
    if log := logarithm(response):
        link, inner, unit = _LOG, log.of, math.log(log.base)
    elif response.function == "sqrt":
        link, inner, unit = _ROOT, response.arguments[0].value, 1.0
    else:
        return None
    quantity, shift = _shifted(inner)
    name = response.function
    if shift and name != "log1p":
        name = f"{name}(mu {'+-'[shift < 0]} {abs(shift):g})"
    kind = "geometric means" if link.name == "log" and not shift else "back-transformed means"
    remark = f"These are {kind} of {name_in_prose(quantity)}, not arithmetic ones."
    return Transformation(
        name, link, unit=unit, shift=shift, remark=remark, logged=log.of if log else None
    )


def _shifted(node: Node) -> tuple[Node, float]:
    match unwrapped(node):
        case Chain((quantity, Number(shift)), ("+",)) | Chain((Number(shift), quantity), ("+",)):
            return quantity, shift
        case Chain((quantity, Number(shift)), ("-",)):
            return quantity, -shift
    return node, 0.0


def _carried_back(frame: pd.DataFrame, link: Link, unit: float, shift: float) -> pd.DataFrame:
    """Errors follow by the delta method. The tests stay those of the link's scale."""
    eta = frame["estimate"].to_numpy() * unit
    low, high = link.interval(eta, frame["conf_high"].to_numpy() * unit - eta)
    with np.errstate(all="ignore"):
        means, slopes = link.inverse(eta), np.abs(link.slope(eta))
    return frame.assign(
        estimate=means - shift,
        std_error=frame["std_error"] * unit * slopes,
        conf_low=low - shift,
        conf_high=high - shift,
    )
