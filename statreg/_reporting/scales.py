"""What a difference in a model's linear predictor means for its response."""

import math
from operator import add
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._document.rounding import significant
from statreg._formula import Call, Chain, Node, Unary, logarithm, name_in_prose, unwrapped
from statreg._regression.observations import Observations
from statreg._regression.record import Fit

_LINK_WORDS = {
    "probit": "the probit of {}",
    "cloglog": "the complementary log-log of {}",
    "cauchit": "the Cauchy quantile of {}",
    "sqrt": "the square root of {}",
    "inverse": "the reciprocal of {}",
    "1/mu^2": "the squared reciprocal of {}",
}


class Scale(NamedTuple):
    """`quantity` differs by a difference d itself, or by base**d times if it has a `ratio`."""

    quantity: str
    ratio: str = ""
    base: float = math.e
    verb: str = "is"
    remark: str = ""
    typical: float | None = None  # a mean from which to show what a difference amounts to


def ratio_name(fit: Fit) -> str:
    """Say what exp(coefficient) is under a GLM's link, or "" where it is no ratio."""
    if fit.family.link.name != "log":
        return "odds ratio" * (fit.family.link.name == "logit")
    return {"binomial": "risk ratio", "poisson": "rate ratio"}.get(fit.family.base, "mean ratio")


def scale_of(fit: Fit) -> Scale:
    link, response = fit.family.link.name, fit.schema.response
    name = name_in_prose(response.node)
    if link == "identity" and (log := logarithm(response.node)):
        remark = "The response is on a log scale, so differences in it are ratios."
        return Scale(
            f"the geometric mean of {name_in_prose(log.of)}", "ratio", log.base, remark=remark
        )
    is_event = fit.family.base == "binomial" or response.kind == "logical"
    mean = f"the probability {_event(fit)}" if is_event else f"the mean of {name}"
    if link == "identity":
        return Scale(mean)
    if link == "logit":
        remark = "Odds are not probabilities: an odds ratio lies further from 1 than a risk ratio."
        return Scale(f"the odds {_event(fit)}", ratio_name(fit), verb="are", remark=remark)
    if link == "log":
        rate = _rate(fit, name) if fit.family.base == "poisson" else ""
        return Scale(rate or mean, ratio_name(fit))
    moves = "the other way" if link in ("inverse", "1/mu^2") else "the same way"
    remark = (
        f"Differences are on the scale of the {link} link. On its own scale, {mean} differs "
        f"{moves}, by an amount that depends on its level; each example starts from the average."
    )
    total, weight = fit.parts.reduce(_weighted_sums, add)
    typical = float(significant(total / weight))
    return Scale(_LINK_WORDS[link].format(mean), remark=remark, typical=typical)


def _weighted_sums(part: Observations) -> Floats:
    return np.array([part.weights_or_ones @ part.response, part.weights_or_ones.sum()])


def _is_binary(part: Observations) -> bool:
    return not (part.response % 1).any()


def _event(fit: Fit) -> str:
    response = fit.schema.response
    node, levels = unwrapped(response.node), response.levels
    name = category_name(node)
    if len(response.columns) == 2:
        counts = isinstance(node, Call) and node.function == "cbind" and len(node.arguments) == 2
        first = name_in_prose(node.children[0]) if counts else f"the first column of {name}"
        return f"of an outcome counted in {first}"
    if response.kind == "logical":
        return f"of {name}" if isinstance(node, Chain | Unary) else f"of {name} being TRUE"
    if levels:
        return f"of {name} being {levels[1] if len(levels) == 2 else f'other than {levels[0]}'}"
    if fit.parts.reduce(_is_binary, min):
        return f"of {name} being 1"
    return f"of the outcome whose share is {name}"


def category_name(node: Node) -> str:
    """Name a factor by its column where its levels are that column's values."""
    node = unwrapped(node)
    recodes = ("factor", "as.factor", "ordered", "as.ordered", "as.character", "relevel", "C")
    if isinstance(node, Call) and node.function in recodes and node.arguments[0].name is None:
        return category_name(node.arguments[0].value)
    return name_in_prose(node)


def _rate(fit: Fit, name: str) -> str:
    match [offset.node for offset in fit.schema.offsets]:
        case [Call(arguments=(inner,))] if (log := logarithm(inner.value)) and log.base == math.e:
            return f"the rate of {name} per unit of {name_in_prose(log.of)}"
        case []:
            return ""
    return f"the rate of {name}"
