"""True against predicted classes, for any model of classes or events."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Fitted, Observed
from statreg._design import ModelFrame, as_text
from statreg._design.operators import vector
from statreg._document import apa
from statreg._document.blocks import Align, Paragraph, Span, Table
from statreg._document.result import TableResult
from statreg._document.rounding import significant, trimmed
from statreg._errors import DataError, counted
from statreg._formula import Node
from statreg._inference.classes import (
    check_threshold,
    class_counts,
    class_words,
    count_weights,
    cross_counts,
    occurring_classes,
    row_counts,
)
from statreg._inference.prediction import given_tables, rows_to_score
from statreg._stored import without_rows


class _Tally(NamedTuple):
    counts: dict[str, Floats]  # by true label, with a count for each class of the model
    unscored: int  # rows with a response and no prediction
    is_weighted: bool  # the weights count rows


class _Cut(NamedTuple):
    """Predict the second class where its probability is above the threshold."""

    threshold: float
    first: int  # positions among the model's classes
    second: int


def confusion(fit: Fitted, data: Any, threshold: float | None) -> TableResult:
    """A class that the model never saw joins the labels, and counts as an error."""
    classes = fit.response_classes
    cut = _cut(fit, threshold)
    if data is None:
        frames = fit.training.frames
        own = fit if fit.request.is_in_memory else without_rows(fit)
    else:
        own = without_rows(fit)
        frames = given_tables(data, [fit]).map(partial(rows_to_score, own))
    tally = frames.reduce(partial(_tally, own, count_weights(fit), cut, data is None), _merge)
    labels, known = tuple(tally.counts), len(classes.labels)
    cases = np.pad(np.array(list(tally.counts.values())), ((0, 0), (0, len(labels) - known)))
    if not cases.any():
        lacking = "a response and all predictors" if tally.unscored else "a response"
        raise DataError(f"No row of the data has {lacking}, so there is nothing to compare with.")
    counts = cases.round().astype(int)
    names = [*classes.values, *labels[known:]]
    frame = pd.DataFrame(counts, pd.Index(names, name="true"), pd.Index(names, name="predicted"))
    worded = partial(_with_note, fit, counts, cut, tally, "the training" if data is None else "new")
    table = worded({})
    printed = replace(table, footnotes=()), Paragraph(table.footnotes[0])
    return TableResult(frame, printed, partial(_phrase, frame), for_reader=worded)


def _with_note(
    fit: Fitted,
    counts: Ints,
    cut: _Cut | None,
    tally: _Tally,
    source: str,
    labels: Mapping[str, str],
) -> Table:
    words = class_words(fit, tally.counts, labels)
    note = " ".join(_sentences(fit, words, counts, cut, tally))
    return replace(_table(words, counts, source), footnotes=(note,))


def _cut(fit: Fitted, threshold: float | None) -> _Cut | None:
    if threshold is None:
        return _Cut(0.5, 0, 1) if fit.facts.outcome == "event" else None
    check_threshold(threshold, labels := occurring_classes(fit).labels)
    return _Cut(threshold, *map(fit.response_classes.labels.index, labels))


def _tally(
    fit: Fitted, weights: Node | None, cut: _Cut | None, is_training: bool, frame: ModelFrame
) -> _Tally:
    labels, is_event = fit.response_classes.labels, fit.facts.outcome == "event"
    predicted, chances = (
        fit.as_trained(frame) if is_training else (fit.predict(frame), fit.probabilities(frame))
    )
    values, sizes = fit.observed(frame)
    sizes = np.ones(len(values)) if sizes is None else sizes
    if (each := row_counts(fit, weights, frame)) is not None:
        sizes = sizes * each
    has_response = ~np.isnan(values + sizes)
    scored = has_response & ~np.isnan(predicted)
    if cut is not None:
        predicted = np.where(chances[:, cut.second] > cut.threshold, cut.second, cut.first)
    count = len(labels)
    if not is_event and (values >= count).any():
        assert frame.response is not None
        labels = as_text(vector(frame.response)).on_levels(labels).levels
    cases = class_counts(Observed(values[scored], sizes[scored]), len(labels))
    if is_event and (cases.min(initial=0) < 0 or not np.allclose(cases, cases.round(), 0, 1e-6)):
        raise DataError(
            f"{fit.schema.response.label} holds other values than 0 and 1, which are no classes "
            "to count. For shares, write the response as cbind(successes, failures)."
        )
    counts = cross_counts(cases, predicted[scored].astype(int))[:, :count]
    unscored = int((has_response & ~scored).sum())
    return _Tally(dict(zip(labels, counts, strict=True)), unscored, each is not None)


def _merge(one: _Tally, other: _Tally) -> _Tally:
    added = {label: own + one.counts.get(label, 0) for label, own in other.counts.items()}
    return _Tally(one.counts | added, one.unscored + other.unscored, one.is_weighted)


def _table(labels: tuple[str, ...], counts: Ints, source: str) -> Table:
    recall, precision = (_ratios(counts.diagonal(), counts.sum(axis=axis)) for axis in (1, 0))
    rows = [
        (label, *map("{:,}".format, row), share)
        for label, row, share in zip(labels, counts, recall, strict=True)
    ]
    counts_align: tuple[Align, ...] = ("right",)
    return Table(
        ("True class", *labels, "Recall"),
        (*rows, ("Precision", *precision, "")),
        ("left", *counts_align * (len(labels) + 1)),
        caption=f"True class by predicted class, on {source} data",
        rules_above=(len(labels),),
        spans=(Span("Predicted", 1, len(labels)),),
    )


def _ratios(parts: Ints, wholes: Ints) -> list[str]:
    return [
        f"{part / whole:.3f}" if whole else "" for part, whole in zip(parts, wholes, strict=True)
    ]


def _sentences(
    fit: Fitted, words: tuple[str, ...], counts: Ints, cut: _Cut | None, tally: _Tally
) -> Iterator[str]:
    right, total = counts.trace(), counts.sum()
    unit = "trial" if len(fit.schema.response.columns) == 2 else "row"
    unit = "case" if tally.is_weighted else unit
    is_unweighted = fit.request.weights is not None and not tally.is_weighted
    yield (
        f"Accuracy: {right / total:.3f} ({total - right:,} of {total:,} {unit}s "
        f"misclassified{', whatever their weight' * is_unweighted})."
    )
    if (loss := fit.loss) is not None:
        priced = counts[: len(loss), : len(loss)]
        cost, others = float((priced * loss).sum()), int(total - priced.sum())
        without = f", without {counted(others, 'row')} of classes that it lacks" if others else ""
        each = significant(cost / max(1, priced.sum()))
        yield f"Cost by the loss matrix: {trimmed(significant(cost, 6))}, or {each} a row{without}."
    if cut is not None:
        label = words[cut.second]
        yield f"“{label}” is predicted where its probability is above {cut.threshold:g}."
    if tally.unscored:
        yield f"Left out: {counted(tally.unscored, 'row')} with a missing predictor."


def _phrase(counts: pd.DataFrame, row: pd.Series) -> str:
    right, true, predicted = row[row.name], row.sum(), counts.sum()[row.name]
    return apa.phrase(
        *(
            f"{name} {apa.number(right / whole, bounded=True)} ({right:,} of {whole:,})"
            for name, whole in (("recall", true), ("precision", predicted))
            if whole
        )
    )
