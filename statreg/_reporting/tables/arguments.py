"""The arguments that `model_table` and `compare` share."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from statreg._contract import Parameter, Parametric, fitted_of
from statreg._errors import StatregError, counted, listing, suggestion
from statreg._formula import term_label
from statreg._inference.effects import Effects


def named_models(
    caller: str, given: Sequence[Any], names: Sequence[str] | None
) -> tuple[list[str], list[Any]]:
    pairs = [
        pair
        for item in given
        for pair in (item.items() if isinstance(item, Mapping) else [(None, item)])
    ]
    if not pairs:
        raise StatregError(f"{caller} needs at least one model.")
    if names is None:
        names = [f"({i})" if key is None else key for i, (key, _) in enumerate(pairs, start=1)]
    elif isinstance(names, str) or len(names) != len(pairs):
        raise StatregError(f"names must be a list of {counted(len(pairs), 'name')}, one a model.")
    return list(map(str, names)), [model for _, model in pairs]


def parametric_fit(caller: str, model: Any) -> Parametric:
    if isinstance(fit := fitted_of(model), Parametric):
        return fit
    if isinstance(model, Effects):
        raise StatregError(f"{caller} shows coefficients. For a table of effects, use compare.")
    remedy = f" Write {caller}(*models)." if isinstance(model, list | tuple) else ""
    raise StatregError(
        f"{caller} takes models with coefficients, not a {type(model).__name__}.{remedy}"
    )


def powers_of(exponentiate: bool | Sequence[bool], count: int) -> list[bool]:
    powers = np.ravel(exponentiate).tolist() * (count if np.ndim(exponentiate) == 0 else 1)
    if len(powers) != count or not all(isinstance(power, bool) for power in powers):
        raise StatregError(f"exponentiate takes True, False, or a list of {count} of them.")
    return list(map(bool, powers))


def check_digits(digits: int | None) -> None:
    if digits is not None and not (isinstance(digits, Integral) and 0 <= digits <= 15):
        raise StatregError(f"digits={digits!r} is not possible. Give a whole number from 0 to 15.")


def omitted(fits: Sequence[Parametric], omit: str | Sequence[str]) -> list[frozenset[str]]:
    """Return, for each model, the names of the coefficients that `omit` stands for."""
    wanted = {omit} if isinstance(omit, str) else set(omit)
    spellings = [{p.name: _spellings(fit, p) for p in fit.parameters} for fit in fits]
    known = {name for own in spellings for names in own.values() for name in names}
    for name in sorted(wanted - known, key=str):
        shown = {n for fit in fits for p in fit.parameters[fit.shown] for n in _spellings(fit, p)}
        raise StatregError(
            f"omit names {name!r}, which is no coefficient of these models."
            f"{suggestion(str(name), sorted(shown))} They have {listing(sorted(shown), 12)}."
        )
    return [frozenset(name for name in own if own[name] & wanted) for own in spellings]


def _spellings(fit: Parametric, parameter: Parameter) -> set[str]:
    """A coefficient goes by its own name, its term's, and its factor's column."""
    variables = [fit.schema.predictors[label] for label in parameter.term]
    by_column = ":".join(v.prose if v.levels else v.name for v in variables)
    shared = parameter.name.removeprefix(f"{parameter.outcome}:")
    return {parameter.name, shared, term_label(parameter.term), by_column} - {""}
