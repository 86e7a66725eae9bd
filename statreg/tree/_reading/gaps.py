"""What decides for a row that lacks a split's variable, in words."""

from collections.abc import Iterator

import numpy as np

from statreg._errors import listing
from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import NO_SIDE

_LAST_RESORTS = {
    frozenset([True]): "takes the larger branch",
    frozenset([False]): "stops in the node that splits",
    frozenset([True, False]): "takes the larger branch, or stops where both are as large",
}


def gap_sentences(fit: FittedTree) -> Iterator[str]:
    """Yield one for each variable that the tree splits on."""
    nodes, usesurrogate = fit.tree.nodes, fit.options.control.usesurrogate
    splits, goes_on = (
        np.flatnonzero(~fit.tree.is_leaf),
        fit.tree.larger_sides(usesurrogate) != NO_SIDE,
    )
    variables = fit.tree.rules["variable"][nodes["rule"][splits]]
    for variable in dict.fromkeys(variables.tolist()):
        own = splits[variables == variable]
        orders = dict.fromkeys(tuple(fit.routing_rules(at)["variable"][1:].tolist()) for at in own)
        names = [fit.features[i].name for i in dict.fromkeys(i for order in orders for i in order)]
        last_resort = _LAST_RESORTS[frozenset(goes_on[own].tolist())]
        start = f"Without {fit.features[variable].name}, a row"
        if not names:
            yield f"{start} {last_resort}."
        elif len(orders) == 1:
            yield f"{start} goes by {', else by '.join(names)}, and else {last_resort}."
        else:
            among = listing(names, len(names))
            yield f"{start} goes by that node's surrogates among {among}, and else {last_resort}."
