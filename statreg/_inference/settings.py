"""The names and the values that a user gives as `by` and `at`."""

import itertools
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract import Fitted, Parametric
from statreg._design import Distribution, Factor, Numbers, as_table, as_text
from statreg._design.column_types import conform
from statreg._document.numbers import format_number
from statreg._errors import DataError, StatregError, listing, suggestion
from statreg._inference.grid import Settings

Names = str | Sequence[str]
At = Mapping[str, Any]

_MOST_SETTINGS = 10_000


def names_of(option: str, given: Names | None, what: str = "a factor") -> list[str]:
    names = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if not (names or option == "by") or not all(isinstance(name, str) for name in names):
        raise StatregError(f'{option} takes the name of {what}, or a list such as ["a", "b"].')
    return [unicodedata.normalize("NFC", str(name)) for name in names]


def spelt(fit: Fitted, name: str) -> str:
    """A label may be typed without the spaces that R puts in it."""
    labels = {label.replace(" ", ""): label for label in fit.schema.predictors}
    return name if name in fit.schema.learned.columns else labels.get(name.replace(" ", ""), name)


def column_of(fit: Fitted, name: str) -> str:
    """Take a column's name, or that of a variable made from one, such as factor(cyl)."""
    if not isinstance(name, str):
        raise StatregError(f"Give the name of a column, not a {type(name).__name__}.")
    variable = fit.schema.predictors.get(spelt(fit, name))
    is_alias = variable and len(variable.sources) == 1 and name not in fit.schema.learned.columns
    return variable.sources[0] if variable and is_alias else name


def no_predictor(fit: Fitted, name: str) -> StatregError:
    columns = fit.schema.predictor_columns
    return StatregError(
        f"The model has no predictor {name!r}.{suggestion(name, columns)} It is made from "
        f"{listing(columns) or 'no column'}."
    )


def chosen_values(fit: Fitted, at: At | None) -> dict[str, Distribution]:
    """Read each column's values, which stand in for the distribution that it had."""
    if at is None:
        return {}
    if not isinstance(at, Mapping) or not all(isinstance(name, str) for name in at):
        raise StatregError('at takes a dict of columns and values, such as at={"age": [30, 50]}.')
    chosen = {}
    for name, given in zip(names_of("by", list(at)), at.values(), strict=True):
        column = column_of(fit, name)
        if column not in fit.schema.predictor_columns:
            raise no_predictor(fit, name)
        if column != name and set(fit.schema.predictors[spelt(fit, name)].levels) != set(
            fit.profile[column].labels or [None]
        ):
            raise StatregError(f"at takes values of the column {column}, and not of {name}.")
        values = column_values(fit, column, given)
        chosen[column] = replace(
            fit.profile[column], distinct=values, counts=np.ones(len(values), int)
        )
    return chosen


def column_values(fit: Fitted, name: str, given: Any, option: str = "at") -> Numbers | Factor:
    """Read one value or several as the model reads that column, without repeats."""
    if isinstance(given, Numbers | Factor):
        return given
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    is_lone_array = isinstance(given, np.ndarray) and not given.ndim
    items = pd.Series([given.item()] if is_lone_array else list(given) if is_many else [given])
    advice = f"Give {option} one value of {name} or a list of them, and no missing or infinite one."
    if items.empty or not all(map(pd.api.types.is_scalar, items)):
        raise DataError(advice)
    table = as_table({name: items.drop_duplicates()})
    values = conform(table.value(name), fit.schema.learned.columns[name], name)
    if values.missing().any() or (isinstance(values, Numbers) and np.isinf(values.values).any()):
        raise DataError(advice)
    known = fit.profile[name]
    if known.is_categorical and known.distinct is not None and _needs_level(fit, name, values):
        text = as_text(values)
        if (codes := text.codes_in(known.labels)).min() < 0:
            label = text.levels[text.codes[codes.argmin()]]
            raise DataError(
                f"{name} has no level {label!r} in the rows used.{suggestion(label, known.labels)} "
                f"Its levels are {listing(map(repr, known.labels), 12)}."
            )
        return known.distinct.take(codes)
    return values


def _needs_level(fit: Fitted, name: str, values: Numbers | Factor) -> bool:
    """factor(x) knows only the values that it met, whereas x > 3 takes any."""
    labels = set(fit.profile[name].labels)
    variables = fit.schema.predictors.values()
    is_coded = any(name in v.sources and set(v.levels) == labels for v in variables)
    return is_coded or isinstance(values, Factor)


def level_order(fit: Parametric, name: str) -> list[int]:
    """Order the values as the model does, with its reference level first."""
    labels = fit.profile[name].labels
    for variable in fit.schema.predictors.values():
        if name in (variable.name, *variable.sources) and set(variable.levels) == set(labels):
            position = {label: at for at, label in enumerate(labels)}
            order = [position[level] for level in variable.levels]
            if contrast := fit.layout.contrasts.get(variable.label):
                order.insert(0, order.pop(-1 if contrast.scheme == "SAS" else contrast.base))
            return order
    return list(range(len(labels)))


def crossed(chosen: Mapping[str, Distribution]) -> list[Settings]:
    """Give each combination of the values, with the first column varying slowest."""
    sizes = [len(own.points) for own in chosen.values()]
    if (count := math.prod(sizes)) > _MOST_SETTINGS:
        raise StatregError(f"at has {count:,} combinations; the limit is {_MOST_SETTINGS:,}.")
    return [
        {
            name: chosen[name].points.take(np.array([at]))
            for name, at in zip(chosen, cell, strict=True)
        }
        for cell in itertools.product(*map(range, sizes))
    ]


def in_words(value: Numbers | Factor) -> str:
    """Say the first value, with a number rounded."""
    if isinstance(value, Numbers) and value.kind not in ("date", "datetime", "logical"):
        return format_number(value.values[0], 4)
    text = as_text(
        replace(value, values=value.values.round()) if isinstance(value, Numbers) else value
    )
    return text.levels[int(text.codes[0])]
