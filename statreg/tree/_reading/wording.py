"""A tree whose variables, levels and classes have a reader's names."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property

from statreg._design import Labels
from statreg._formula import Name
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature
from statreg.tree._growing.grower import Sample


@dataclass(frozen=True)
class _WordedFeature(Feature):
    no_and_yes: tuple[str, ...] = ()

    @property
    def truths(self) -> tuple[str, ...]:
        return self.no_and_yes


@dataclass(frozen=True, eq=False, kw_only=True)
class _WordedTree(FittedTree):
    original: FittedTree

    @cached_property
    def sample(self) -> Sample:
        """The rows hold the data's own levels, which only the original can read."""
        return self.original.sample


def in_words(fit: FittedTree, labels: Labels) -> FittedTree:
    """Return a copy that is only to be shown: it no longer knows the data's columns."""
    features = [_worded(feature, labels) for feature in fit.features]
    # Two columns may have one label, and a rule must still say which it means.
    uses, response = Counter(feature.name for feature in features), fit.schema.response
    features = [
        replace(new, name=f"{new.name} ({old.name})") if uses[new.name] > 1 else new
        for old, new in zip(fit.features, features, strict=True)
    ]
    classes = tuple(labels.level(response, level) for level in fit.classes.labels)
    schema = replace(fit.schema, response=replace(response, node=Name(labels.variable(response))))
    own = {item.name: getattr(fit, item.name) for item in fields(FittedTree)}
    return replace(
        _WordedTree(**own, original=fit),
        features=tuple(features),
        classes=replace(fit.classes, labels=classes),
        training=replace(fit.training, schema=schema),
    )


def _worded(feature: Feature, labels: Labels) -> Feature:
    variable = feature.variable
    name = labels.variable(variable)
    name += f", part {feature.column + 1}" * (len(variable.columns) > 1)
    levels, truths = (
        tuple(labels.level(variable, level) for level in own)
        for own in (variable.levels, feature.truths)
    )
    return _WordedFeature(name, replace(variable, levels=levels), feature.column, truths)
