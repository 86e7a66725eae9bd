"""How well a tree predicts."""

from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import Factor, Numbers, Scope, as_table, as_text, evaluate_rows
from statreg._design.evaluate import require_columns
from statreg._document.blocks import Align, Paragraph, Table
from statreg._document.result import TableResult
from statreg._errors import DataError, StatregError
from statreg.tree._fit import FittedTree
from statreg.tree._growing.outcome import rate_deviances
from statreg.tree._growing.response import exposures, less_offset, response_numbers


def require_classes(fit: FittedTree, member: str) -> None:
    if fit.method != "class":
        raise StatregError(
            f'{member} needs a classification tree, and this one has method="{fit.method}". '
            'Grow it with method="class".'
        )


def score(fit: FittedTree, data: Any) -> float:
    if fit.method == "class":
        _, true, predicted = _true_and_predicted(fit, data)
        return float(np.mean(true == predicted))
    frame = evaluate_rows(fit.schema, data, response=True)
    predicted_values = fit.values[fit.reach(frame)]
    if fit.method == "anova":
        y = less_offset(frame)
        known = _require_some(~np.isnan(y))
        y, unit = y[known], fit.sample.outcome.unit
        errors, baseline = (
            np.square((y - guess) / unit) for guess in (predicted_values[known], y.mean())
        )
    else:
        events, exposure = response_numbers(frame), exposures(frame)
        known = _require_some(~np.isnan(events + exposure))
        events, exposure = events[known], exposure[known]
        errors = rate_deviances(events, exposure * predicted_values[known])
        baseline = rate_deviances(events, exposure * events.sum() / exposure.sum())
    return float(1 - errors.sum() / baseline.sum()) if baseline.sum() > 0 else float("nan")


def _require_some(known: Any) -> Any:
    if not known.any():
        raise DataError("No row of the data has a response, so there is nothing to compare with.")
    return known


def _true_and_predicted(fit: FittedTree, data: Any) -> tuple[tuple[str, ...], Ints, Ints]:
    """A class that the tree never saw joins the labels, and counts as an error."""
    classes = fit.values.astype(np.intp)
    if data is None:
        return fit.classes.labels, fit.sample.outcome.slot.astype(np.intp), classes[fit.tree.home]
    table, response = as_table(data), fit.schema.response.node
    require_columns(table, fit.schema.learned.row_columns(response))
    value = Scope(table, fit.schema.learned).evaluate(response)
    single = value if isinstance(value, Numbers | Factor) else Numbers(value.values[:, 0])
    true = as_text(single).on_levels(fit.classes.labels)
    known = _require_some(~true.missing())
    return (
        true.levels,
        true.codes[known],
        classes[fit.reach(evaluate_rows(fit.schema, table))][known],
    )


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
        f"rows misclassified{', whatever their weight' * (fit.frame.weights is not None)})."
    )
    return TableResult(frame, (table, Paragraph(accuracy)))


def _ratios(parts: Ints, wholes: Ints) -> list[str]:
    return [
        f"{part / whole:.3f}" if whole else "" for part, whole in zip(parts, wholes, strict=True)
    ]
