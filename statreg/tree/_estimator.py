"""From a request and options to a grown tree. Refits call this too, so it raises no warnings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Classes
from statreg._design import ModelFrame, Needs, Request, learn
from statreg._design.training import Training
from statreg._errors import Note, StatregError, listing, suggestion
from statreg._inference.by_name import by_name
from statreg._models.survival.risk_sets import refuse_partitions
from statreg._stored import primed
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import Feature, feature_matrix, list_features
from statreg.tree._growing.fitting import count_folds, grow_and_validate, read_folds
from statreg.tree._growing.grower import Sample, describe_predictors
from statreg.tree._growing.kernels.engine import Engine, worth_compiling
from statreg.tree._growing.kernels.layout import Criterion, Records
from statreg.tree._growing.outcome import Units
from statreg.tree._growing.partitioned.folds import with_folds
from statreg.tree._growing.partitioned.forest import Forest
from statreg.tree._growing.partitioned.passes import Setting
from statreg.tree._growing.partitioned.survey import survey
from statreg.tree._growing.response import (
    choose_method,
    outcome_in,
    read_classes,
    read_units,
)
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.survival import as_rates
from statreg.tree._growing.validation import CpTable
from statreg.tree._options import TreeOptions
from statreg.tree._reading.notes import (
    identifier_notes,
    infinite_notes,
    quantile_notes,
    response_notes,
)

_STEPS_PER_VALUE = 50  # in partitions, where every pass bins the values and routes the rows anew


class _Grown(NamedTuple):
    tree: Structure
    table: CpTable
    predictors: Records
    folds: int
    fold_labels: Any
    notes: tuple[Note, ...]
    known: dict[str, Any]  # what the fit need not work out again


def grow_tree(request: Request, options: TreeOptions) -> FittedTree:
    xval = options.fold_labels if options.has_given_folds else options.folds
    if isinstance(xval, str) and xval not in request.columns:
        raise StatregError(
            f"xval={xval!r} names no column.{suggestion(xval, request.columns)} Give a number of "
            "folds, or a column of fold labels."
        )
    training = learn(request, Needs(complete_rows=False, coefficients=False, times=True))
    schema, frames = training.schema, training.frames
    features, method = list_features(schema), choose_method(options.method, schema)
    if method == "exp":
        refuse_partitions(request)
    classes = read_classes(schema, frames) if method == "class" else Classes()
    units = read_units(
        method, frames, classes, options.split, options.prior, options.loss, options.shrink
    )
    grow = _grow_in_memory if request.is_in_memory else _grow_in_partitions
    grown = grow(training, features, classes, units, options, xval)
    costs = grown.predictors["cost"].tolist()
    settled = replace(
        options,
        prior=None if options.prior is None else units.prior,
        loss=None if options.loss is None else units.loss,
        cost={
            feature.name: cost for feature, cost in zip(features, costs, strict=True) if cost != 1
        },
        shrink=float(options.shrink),
        folds=grown.folds,
        fold_labels=grown.fold_labels if options.has_given_folds else None,
    )
    of_response = response_notes(schema, frames, method, options.method is not None)
    fit = FittedTree(
        training=training,
        nobs=training.counts.kept,
        options=settled,
        method=method,
        features=features,
        classes=classes,
        units=units,
        incomplete=grown.predictors["incomplete"].copy(),
        all_subsets=grown.predictors["all_subsets"] | (grown.predictors["levels"] == 0),
        tree=_with_cuts_between_levels(grown.tree, features),
        table=grown.table,
        data_notes=(*grown.notes, *of_response),
    )
    return primed(fit, **grown.known)


def _grow_in_memory(
    training: Training,
    features: Sequence[Feature],
    classes: Classes,
    units: Units,
    options: TreeOptions,
    xval: Any,
) -> _Grown:
    method = choose_method(options.method, training.schema)
    frame = as_rates(method, training.schema, training.frames.whole("A tree"))
    x = feature_matrix(features, frame)
    infinite = [int(np.count_nonzero(np.isinf(column))) for column in x]
    sample = sample_of(x, frame, features, classes, units, options)
    notes = *infinite_notes(features, infinite), *identifier_notes(training.schema, features, x)
    folds, progress = read_folds(xval, frame, training.counts.total), training.request.progress
    tree, table = grow_and_validate(sample, folds, options.seed, options.n_jobs, progress)
    known = {"sample": sample}
    return _Grown(tree, table, sample.predictors, count_folds(folds), folds, notes, known)


def sample_of(
    x: Floats,
    frame: ModelFrame,
    features: Sequence[Feature],
    classes: Classes,
    units: Units,
    options: TreeOptions,
) -> Sample:
    """`x` holds the frame's features, of which the infinite ones are made missing."""
    incomplete, occurring = [], []
    for feature, column in zip(features, x, strict=True):
        is_missing = ~np.isfinite(column)
        column[is_missing] = np.nan
        incomplete.append(is_missing.any())
        codes = column[~is_missing].astype(np.intp) if feature.levels else np.zeros(0, np.intp)
        occurring.append(np.count_nonzero(np.bincount(codes)))
    predictors = _predictors(features, units, options, incomplete, occurring)
    return Sample(x, predictors, outcome_in(units, classes, frame), options.control)


def _grow_in_partitions(
    training: Training,
    features: Sequence[Feature],
    classes: Classes,
    units: Units,
    options: TreeOptions,
    xval: Any,
) -> _Grown:
    rows, (parts, folds) = training.counts.kept, with_folds(training, xval, options.seed)
    values = survey(parts, features, rows)
    incomplete, occurring = [v.missing > 0 for v in values], [len(v.distinct) for v in values]
    predictors = _predictors(features, units, options, incomplete, occurring)
    bins = [own.bins(len(f.levels)) for f, own in zip(features, values, strict=True)]
    criterion = Criterion(units.method, units.class_mass, options.control.minbucket)
    engine = Engine(worth_compiling((1 + folds) * rows * len(features) * _STEPS_PER_VALUE))
    setting = Setting(features, classes, units, predictors, bins, criterion, engine)
    tree, table = Forest(parts, setting, options.control).grow(folds)
    notes = (
        *infinite_notes(features, [own.infinite for own in values]),
        *identifier_notes(training.schema, features, np.array([own.sample for own in values])),
        *quantile_notes([f for f, own in zip(features, bins, strict=True) if own.values is None]),
    )
    return _Grown(tree, table, predictors, folds, xval, notes, {})


def _predictors(
    features: Sequence[Feature],
    units: Units,
    options: TreeOptions,
    incomplete: Sequence[Any],
    occurring: Sequence[Any],
) -> Records:
    levels = np.array([0 if f.variable.ordered else len(f.levels) for f in features])
    costs, classes = _read_costs(options.cost, features), len(units.class_mass)
    return describe_predictors(levels, costs, np.array(incomplete), np.array(occurring), classes)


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
