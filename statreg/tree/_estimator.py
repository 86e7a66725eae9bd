"""From a request and options to a grown tree. Refits call this too, so it raises no warnings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Classes
from statreg._design import ModelFrame, Needs, Request, learn
from statreg._errors import StatregError, listing
from statreg._stored import primed
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature, feature_matrix, list_features
from statreg.tree._growing.fitting import count_folds, grow_and_validate, read_folds
from statreg.tree._growing.grower import Sample, describe_predictors
from statreg.tree._growing.response import (
    by_name,
    choose_method,
    read_classes,
    read_outcome,
)
from statreg.tree._growing.structure import Structure
from statreg.tree._options import TreeOptions
from statreg.tree._reading.notes import identifier_notes, infinite_notes, response_notes


def grow_tree(request: Request, options: TreeOptions) -> FittedTree:
    request.tables(()).whole("A tree")
    training = learn(request, Needs(complete_rows=False, coefficients=False))
    schema, frame = training.schema, training.frames.whole("A tree")
    features, method = list_features(schema), choose_method(options.method, schema)
    classes = read_classes(schema, frame, request.data) if method == "class" else Classes()
    x = feature_matrix(features, frame)
    notes = tuple(infinite_notes(features, x))
    sample = sample_of(x, frame, features, method, classes, options)
    notes += (
        *identifier_notes(schema, features, x),
        *response_notes(schema, frame, method, options.method is not None),
    )
    xval = options.fold_labels if options.has_given_folds else options.folds
    folds = read_folds(xval, frame, training.counts.total)
    tree, table = grow_and_validate(sample, folds, options.seed, options.n_jobs, request.progress)
    units, costs = sample.outcome.units, sample.predictors["cost"].tolist()
    settled = replace(
        options,
        prior=None if options.prior is None else units.prior,
        loss=None if options.loss is None else units.loss,
        cost={
            feature.name: cost for feature, cost in zip(features, costs, strict=True) if cost != 1
        },
        shrink=float(options.shrink),
        folds=count_folds(folds),
        fold_labels=folds if options.has_given_folds else None,
    )
    fit = FittedTree(
        training=training,
        nobs=sample.size,
        options=settled,
        method=method,
        features=features,
        classes=classes,
        units=units,
        incomplete=sample.predictors["incomplete"].copy(),
        all_subsets=sample.predictors["all_subsets"] | (sample.predictors["levels"] == 0),
        tree=_with_cuts_between_levels(tree, features),
        table=table,
        data_notes=notes,
    )
    return primed(fit, sample=sample)


def sample_of(
    x: Floats,
    frame: ModelFrame,
    features: Sequence[Feature],
    method: str,
    classes: Classes,
    options: TreeOptions,
) -> Sample:
    """`x` holds the frame's features, of which the infinite ones are made missing."""
    for column in x:
        column[np.isinf(column)] = np.nan
    outcome = read_outcome(
        method, frame, classes, options.split, options.prior, options.loss, options.shrink
    )
    levels = np.array([0 if f.variable.ordered else len(f.levels) for f in features])
    predictors = describe_predictors(
        x, levels, _read_costs(options.cost, features), len(outcome.class_mass)
    )
    return Sample(x, predictors, outcome, options.control)


def _read_costs(cost: Any, features: Sequence[Feature]) -> Floats:
    names = [feature.name for feature in features]
    costs = np.ones(len(names)) if cost is None else by_name("cost", cost, names, default=1.0)
    if costs.shape != (len(names),) or not ((costs > 0) & np.isfinite(costs)).all():
        raise StatregError(f"cost needs one positive number for each of {listing(names)}.")
    return costs


def _with_cuts_between_levels(tree: Structure, features: Sequence[Feature]) -> Structure:
    """A cut can fall on an ordered level that no row has. R prints and predicts it as lower."""
    ordered = np.array([feature.variable.ordered for feature in features])
    if not ordered.any():
        return tree
    rules = tree.rules.copy()
    on_levels = ordered[rules["variable"]]
    rules["cut"][on_levels] = np.floor(rules["cut"][on_levels]) + 0.5
    return replace(tree, rules=rules)
