"""Made-up rows: a model's predictors at chosen values, with the others at typical ones.

A setting names a column of the data, from which variables such as log(x) are then computed, or a
variable itself.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from statreg._contract import Fitted
from statreg._design import Distribution, ModelFrame, Scope, Value, Variable, blank_table
from statreg._design.operators import common_length, stretched
from statreg._design.schema import total_offset

Settings = Mapping[str, Value]  # one value, or one for each row


def typical(distribution: Distribution) -> Value:
    """Return the commonest level, or the mean of numbers that the model takes as such."""
    if distribution.distinct is not None and distribution.is_categorical:
        return distribution.distinct.take(distribution.counts.argmax(axis=0, keepdims=True))
    assert distribution.mean is not None
    return distribution.mean


def frame_at(fit: Fitted, settings: Settings) -> ModelFrame:
    """A level that the model does not know is missing."""
    predictors = values_at(fit, settings, fit.schema.predictors.values())
    offsets = values_at(fit, settings, fit.schema.offsets)
    table = blank_table(common_length(list(settings.values())))
    return ModelFrame(table, table.index, predictors, offset=total_offset(list(offsets.values())))


def values_at(fit: Fitted, settings: Settings, variables: Iterable[Variable]) -> dict[str, Value]:
    count = common_length(list(settings.values()))

    def setting(name: str) -> Any:
        return stretched(settings[name] if name in settings else typical(fit.profile[name]), count)

    def evaluate(variable: Variable) -> Value:
        if variable.name in settings or not fit.profile.has_sources(variable):
            return variable.settle(setting(variable.name))
        table = blank_table(count).with_values({name: setting(name) for name in variable.sources})
        return variable.settle(Scope(table, fit.schema.learned).evaluate(variable.node))

    return {variable.label: evaluate(variable) for variable in variables}
