"""Growing a sample's tree beside the trees of its folds."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import ModelFrame
from statreg._errors import StatregError
from statreg._progress import Progress
from statreg.tree._growing.control import whole_number
from statreg.tree._growing.folds import draw_folds
from statreg.tree._growing.grower import Grower, Sample
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.threads import Workers
from statreg.tree._growing.validation import CpTable, FoldErrors, build_table, hold_out, validated


def read_folds(xval: Any, frame: ModelFrame, total_rows: int) -> int | Ints:
    """Return the number of folds to draw, 0 for none, or each kept row's fold from 0."""
    if isinstance(xval, str):
        return number_labels(frame.table.series(xval).to_numpy()[frame.positions])
    if np.ndim(xval) == 0:
        count = min(whole_number("xval", xval), len(frame))
        return count if count > 1 else 0
    labels = np.asarray(xval)
    if labels.shape == (total_rows,) and frame.rows is not None:
        labels = labels[frame.rows]
    if labels.shape != (len(frame),):
        refuse_label_count(labels.size, total_rows)
    return number_labels(labels)


def refuse_label_count(labels: int, rows: int) -> NoReturn:
    raise StatregError(
        f"xval has {labels:,} fold labels, and the data has {rows:,} rows. Give one label for each "
        "row, or a number of folds."
    )


def number_labels(labels: Any) -> Ints:
    folds: Ints = pd.factorize(labels, sort=True)[0]
    if folds.min() < 0 or folds.max() == 0:
        raise StatregError("xval needs at least two different fold labels, and none missing.")
    return folds


def count_folds(folds: int | Ints) -> int:
    return folds if isinstance(folds, int) else int(folds.max()) + 1


def can_validate(sample: Sample, labels: Ints) -> bool:
    """Every fold's tree needs some weight, so the weight must lie in two folds or more."""
    return bool(np.count_nonzero(np.bincount(labels, sample.outcome.weight)) > 1)


def grow_and_validate(
    sample: Sample, folds: int | Ints, seed: int, n_jobs: int | None, progress: bool | None
) -> tuple[Structure, CpTable]:
    count = count_folds(folds)
    with Progress("Growing trees", max(1, count) * sample.size, progress) as bar:
        workers = Workers((1 + count) * sample.steps_per_tree(), n_jobs, bar)
        grower = Grower(sample, workers)
        if isinstance(folds, int):
            folds = draw_folds(sample.size if count else 0, max(1, count), seed)
        labels = folds
        count = count if count and can_validate(sample, labels) else 0

        def task(i: int) -> Structure | FoldErrors:
            if i == 0:
                return finished(grower.grow(None, 1.0), sample.control.cp, grower.root_risk)
            return hold_out(grower, labels == i - 1)

        tree, *errors = workers.map(task, 1 + count)
    assert isinstance(tree, Structure)
    table = build_table(tree, sample.control.cp)
    held_out = [fold for fold in errors if isinstance(fold, FoldErrors)]
    return tree, validated(table, held_out, grower.root_risk, grower.weight) if held_out else table


def finished(grown: Structure, cp: float, root_risk: float) -> Structure:
    """List the nodes, and make their complexities relative to the root's risk."""
    tree = grown.listed()
    complexity = tree.nodes["complexity"]
    complexity[:] = np.where(complexity == cp * root_risk, cp, complexity / (root_risk or 1.0))
    return tree
