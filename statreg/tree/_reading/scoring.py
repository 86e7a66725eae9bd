"""How well a tree predicts."""

from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._document.blocks import Align, Paragraph, Table
from statreg._document.result import TableResult
from statreg._errors import DataError, StatregError
from statreg._inference.prediction import new_rows
from statreg.tree._fit import FittedTree
from statreg.tree._growing.response import true_classes


def require_classes(fit: FittedTree, member: str) -> None:
    if fit.method != "class":
        raise StatregError(
            f'{member} needs a classification tree, and this one has method="{fit.method}". '
            'Grow it with method="class".'
        )


def _true_and_predicted(fit: FittedTree, data: Any) -> tuple[tuple[str, ...], Ints, Ints]:
    """A class that the tree never saw joins the labels, and counts as an error."""
    classes = fit.values.astype(np.intp)
    if data is None:
        frame, homes = fit.homes("Without data, a confusion matrix")
        return fit.classes.labels, true_classes(frame, fit.classes).codes, classes[homes]
    frame = new_rows(fit, data, response=True)
    true = true_classes(frame, fit.classes)
    if not (known := ~true.missing()).any():
        raise DataError("No row of the data has a response, so there is nothing to compare with.")
    return true.levels, true.codes[known], classes[fit.reach(frame)][known]


def confusion_result(fit: FittedTree, data: Any) -> TableResult:
    require_classes(fit, "confusion()")
    labels, true, predicted = _true_and_predicted(fit, data)
    size = len(labels)
    counts = np.bincount(true * size + predicted, minlength=size * size).reshape(size, size)
    names = [*fit.classes.values, *labels[len(fit.classes.values) :]]
    frame = pd.DataFrame(counts, pd.Index(names, name="true"), pd.Index(names, name="predicted"))
    right = counts.diagonal()
    recall, precision = (_ratios(right, counts.sum(axis=axis)) for axis in (1, 0))
    rows = [
        (label, *map(str, row), share)
        for label, row, share in zip(labels, counts, recall, strict=True)
    ]
    counts_align: tuple[Align, ...] = ("right",)
    source = "the training" if data is None else "new"
    table = Table(
        ("True class", *labels, "Recall"),
        (*rows, ("Precision", *precision, "")),
        ("left", *counts_align * (size + 1)),
        caption=f"True class by predicted class, on {source} data",
        rules_above=(size,),
    )
    accuracy = (
        f"Accuracy: {right.sum() / len(true):.3f} ({len(true) - right.sum():,} of {len(true):,} "
        f"rows misclassified{'' if fit.request.weights is None else ', whatever their weight'})."
    )
    return TableResult(frame, (table, Paragraph(accuracy)))


def _ratios(parts: Ints, wholes: Ints) -> list[str]:
    return [
        f"{part / whole:.3f}" if whole else "" for part, whole in zip(parts, wholes, strict=True)
    ]
