"""What a difference in a model's linear predictor means for its response."""

import math
from typing import NamedTuple

from statreg._contract import Parametric
from statreg._formula import Call, Chain, Unary, logarithm, name_in_prose, unwrapped
from statreg._inference.response_scale import transformation_of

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


def scale_of(fit: Parametric) -> Scale:
    link, facts, response = fit.link.name, fit.facts, fit.schema.response
    undone, name = transformation_of(fit), name_in_prose(response.node)
    if undone and undone.logged:
        remark = "The response is on a log scale, so differences in it are ratios."
        quantity = f"the geometric mean of {name_in_prose(undone.logged)}"
        return Scale(quantity, "ratio", math.exp(undone.unit), remark=remark)
    is_event = facts.outcome == "event" or response.kind == "logical"
    mean = f"the probability {_event(fit)}" if is_event else f"the mean of {name}"
    if facts.ratio == "odds ratio":
        remark = "Odds are not probabilities: an odds ratio lies further from 1 than a risk ratio."
        return Scale(f"the odds {_event(fit)}", facts.ratio, verb="are", remark=remark)
    if facts.ratio or link not in _LINK_WORDS:
        is_rate = facts.ratio and facts.outcome == "count" and fit.schema.offsets
        return Scale(_rate(fit, name) if is_rate else mean, facts.ratio)
    moves = "the other way" if link in ("inverse", "1/mu^2") else "the same way"
    remark = (
        f"Differences are on the scale of the {link} link. On its own scale, {mean} differs "
        f"{moves}, by an amount that depends on its level."
    )
    return Scale(_LINK_WORDS[link].format(mean), remark=remark)


def _event(fit: Parametric) -> str:
    response = fit.schema.response
    node, levels = unwrapped(response.node), response.levels
    name = response.prose
    if len(response.columns) == 2:
        counts = isinstance(node, Call) and node.function == "cbind" and len(node.arguments) == 2
        first = name_in_prose(node.children[0]) if counts else f"the first column of {name}"
        return f"of an outcome counted in {first}"
    if response.kind == "logical":
        return f"of {name}" if isinstance(node, Chain | Unary) else f"of {name} being TRUE"
    if levels:
        return f"of {name} being {levels[1] if len(levels) == 2 else f'other than {levels[0]}'}"
    if fit.profile[response.name].labels == ("0", "1"):
        return f"of {name} being 1"
    return f"of the outcome whose share is {name}"


def _rate(fit: Parametric, name: str) -> str:
    match [offset.node for offset in fit.schema.offsets]:
        case [Call(arguments=(inner,))] if (log := logarithm(inner.value)) and log.base == math.e:
            return f"the rate of {name} per unit of {name_in_prose(log.of)}"
    return f"the rate of {name}"
