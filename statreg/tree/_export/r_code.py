"""A tree's options in R's spelling, and R code that grows it again."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from statreg._arrays import Floats
from statreg._design import r_call, r_numbers
from statreg._errors import StatregError
from statreg.tree._fit import FittedTree
from statreg.tree._growing.control import Control, read_control
from statreg.tree._growing.kernels.layout import INFORMATION, POISSON
from statreg.tree._growing.outcome import Outcome

_DEFAULTS = asdict(read_control(0.01, None, None, 30, 4, 5, 2, 0, "rpart"))


def r_options(
    method: str | None,
    control: Control,
    outcome: Outcome,
    cost: Floats,
    given: Mapping[str, bool],
) -> dict[str, str]:
    """Spell the options that differ from R's defaults. `given` tells of prior and loss."""
    options = {} if method is None else {"method": f'"{method}"'}
    parms = ['split = "information"'] * (outcome.method == INFORMATION)
    if given["prior"]:
        # R wants a sum of exactly 1, which the last probability is left to make up.
        prior = r_numbers(outcome.prior)
        exact = np.sum(outcome.prior, dtype=np.longdouble).astype(float) == 1
        rest = r_numbers(outcome.prior[:-1])
        parms.append(f"prior = {prior if exact else f'c({rest}, 1 - sum({rest}))'}")
    if given["loss"]:
        cells = r_numbers(outcome.loss.ravel())
        parms.append(f"loss = matrix({cells}, {len(outcome.loss)}, byrow = TRUE)")
    if outcome.method == POISSON and outcome.shrink != 1:
        parms.append(f"shrink = {r_numbers([outcome.shrink])}")
    if parms:
        options["parms"] = f"list({', '.join(parms)})"
    if (cost != 1).any():
        options["cost"] = r_numbers(cost)
    changed = {name for name, value in asdict(control).items() if value != _DEFAULTS[name]}
    if changed & {"minsplit", "minbucket"}:  # R would derive one from the other
        changed |= {"minsplit", "minbucket"}
    numeric = (name for name in _DEFAULTS if name in changed - {"pruning"})
    return options | {name: r_numbers([getattr(control, name)]) for name in numeric}


def call_line(fit: FittedTree) -> str:
    """Return the call as R's printouts show it."""
    arguments = {"formula": fit.schema.formula.text, **fit.request.arguments(), **fit.r_options}
    if fit.sample.control.pruning != "rpart":
        arguments["pruning"] = f'"{fit.sample.control.pruning}"'
    return f"rpart({', '.join(f'{name} = {code}' for name, code in arguments.items())})"


def write_r(fit: FittedTree) -> str:
    if fit.sample.control.pruning != "rpart":
        raise StatregError(
            'R has no pruning="optimal", so no R code repeats this tree. Grow it without that '
            "option."
        )
    options = dict(fit.r_options)
    if not isinstance(fit.folds, int):
        options["xval"] = r_numbers(fit.folds + 1)
    elif fit.folds != min(10, fit.sample.size):
        options["xval"] = str(fit.folds)
    lines = [
        "library(rpart)",
        f"set.seed({fit.seed})",
        r_call("rpart", fit.request, fit.schema, options),
    ]
    if fit.pruned_at is not None:
        # A hair above, so that rounding cannot keep a split whose complexity is this very number.
        lines.append(
            f"model <- prune(model, cp = {fit.pruned_at + abs(fit.pruned_at) * 1e-10:.13g})"
        )
    return "\n".join(lines)
