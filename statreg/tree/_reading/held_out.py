"""What the trees of the folds predict for the rows that they did not see."""

import numpy as np
import pandas as pd

from statreg._errors import DataError
from statreg._progress import Progress
from statreg.tree._fit import FittedTree
from statreg.tree._growing.fitting import can_validate
from statreg.tree._growing.folds import draw_folds
from statreg.tree._growing.grower import Grower
from statreg.tree._growing.kernels.layout import LEFT, RIGHT
from statreg.tree._growing.threads import Workers


def xpred(fit: FittedTree, n_jobs: int | None, progress: bool | None) -> pd.DataFrame:
    fit.refuse_snipped("xpred()")
    frame, _ = fit.homes("Predicting the held-out rows")
    sample, options = fit.sample, fit.options
    folds = options.folds or min(10, fit.nobs)
    labels = (
        options.fold_labels
        if options.has_given_folds
        else draw_folds(sample.size, folds, options.seed)
    )
    if not can_validate(sample, labels):
        raise DataError("Too few rows have weight to be cross-validated. Add rows.")
    cps = np.append((1 + fit.table.cp[0]) / 2, fit.table.typical_cp()[1:])
    values = np.empty((len(cps), sample.size))
    with Progress("Cross-validating", (folds - 1) * sample.size, progress) as bar:
        workers = Workers(folds * sample.steps_per_tree(), n_jobs, bar)
        grower, usesurrogate = Grower(sample, workers), options.control.usesurrogate

        def predict(fold: int) -> None:
            rows = np.flatnonzero(labels == fold).astype(np.uint32)
            share = float((grower.weight - sample.outcome.weight[rows].sum()) / grower.weight)
            tree = grower.grow(labels != fold, share)
            nodes = tree.nodes
            majority = np.where(nodes["majority"] == LEFT, LEFT, RIGHT) * (usesurrogate == 2)
            at = tree.reach(
                sample.x, rows, usesurrogate, majority.astype(np.uint8), grower.compiled
            )
            for size in reversed(range(len(cps))):
                is_pruned = (
                    nodes["complexity"][nodes["parent"]] <= cps[size] * grower.root_risk * share
                )
                is_pruned[0] = False
                while (climbs := is_pruned[at]).any():
                    at = np.where(climbs, nodes["parent"][at], at)
                values[size, rows] = nodes["value"][at]

        workers.map(predict, folds)
    columns = [
        fit.classes.of(own.astype(np.intp))
        if fit.method == "class"
        else fit.units.in_response_units(own)
        for own in values
    ]
    return pd.DataFrame(dict(enumerate(columns)), frame.row_labels()).set_axis(
        pd.Index(cps, name="cp"), axis=1
    )
