"""A tree's options in R's spelling, and R code that grows it again."""

from dataclasses import asdict

import numpy as np

from statreg._design import r_call, r_numbers
from statreg._errors import StatregError
from statreg.tree._fit import FittedTree
from statreg.tree._growing.control import read_control
from statreg.tree._growing.kernels.layout import INFORMATION, POISSON

_DEFAULTS = asdict(read_control(0.01, None, None, 30, 4, 5, 2, 0, "rpart"))


def r_options(fit: FittedTree) -> dict[str, str]:
    """Spell the options that differ from R's defaults."""
    asked, control, outcome = fit.options, fit.options.control, fit.units
    options = {} if asked.method is None else {"method": f'"{asked.method}"'}
    parms = ['split = "information"'] if outcome.method == INFORMATION else []
    if asked.prior is not None:
        # R wants a sum of exactly 1, which the last probability is left to make up.
        prior = r_numbers(outcome.prior)
        exact = np.sum(outcome.prior, dtype=np.longdouble).astype(float) == 1
        rest = r_numbers(outcome.prior[:-1])
        parms.append(f"prior = {prior if exact else f'c({rest}, 1 - sum({rest}))'}")
    if asked.loss is not None:
        cells = r_numbers(outcome.loss.ravel())
        parms.append(f"loss = matrix({cells}, {len(outcome.loss)}, byrow = TRUE)")
    if outcome.method == POISSON and outcome.shrink != 1:
        parms.append(f"shrink = {r_numbers([outcome.shrink])}")
    if parms:
        options["parms"] = f"list({', '.join(parms)})"
    if asked.cost:
        options["cost"] = r_numbers(asked.cost.get(f.name, 1) for f in fit.features)
    changed = {name for name, value in asdict(control).items() if value != _DEFAULTS[name]}
    if changed & {"minsplit", "minbucket"}:  # R would derive one from the other
        changed |= {"minsplit", "minbucket"}
    numeric = (name for name in _DEFAULTS if name in changed - {"pruning"})
    return options | {name: r_numbers([getattr(control, name)]) for name in numeric}


def call_line(fit: FittedTree) -> str:
    """Return the call as R's printouts show it."""
    arguments = {"formula": fit.schema.formula.text, **fit.request.arguments(), **r_options(fit)}
    if fit.options.control.pruning != "rpart":
        arguments["pruning"] = f'"{fit.options.control.pruning}"'
    return f"rpart({', '.join(f'{name} = {code}' for name, code in arguments.items())})"


def write_r(fit: FittedTree) -> str:
    if fit.options.control.pruning != "rpart":
        raise StatregError(
            'R has no pruning="optimal", so no R code repeats this tree. Grow it without that '
            "option."
        )
    if fit.method == "exp" and len(fit.schema.response.columns) > 2:
        raise StatregError(
            "R's rpart fails on Surv(start, stop, event), so no R code repeats this tree. It "
            "takes Surv(time, event)."
        )
    options = r_options(fit)
    if fit.options.has_given_folds:
        fit.homes("Writing out the folds")
        options["xval"] = r_numbers(fit.options.fold_labels + 1)
    elif fit.options.folds != min(10, fit.nobs):
        options["xval"] = str(fit.options.folds)
    lines = [
        "library(rpart)",
        *(["library(survival)"] if fit.method == "exp" else []),
        f"set.seed({fit.options.seed})",
        r_call("rpart", fit.request, fit.schema, options),
    ]
    if fit.pruned_at is not None:
        # A hair above, so that rounding cannot keep a split whose complexity is this very number.
        lines.append(
            f"model <- prune(model, cp = {fit.pruned_at + abs(fit.pruned_at) * 1e-10:.13g})"
        )
    if len(snipped := np.intersect1d(fit.snipped, fit.tree.nodes["number"])):
        lines.append(f"model <- snip.rpart(model, {r_numbers(snipped)})")
    return "\n".join(lines)
