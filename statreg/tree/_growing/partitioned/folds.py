"""Each row's fold, whatever the partitions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import ModelFrame
from statreg._design.training import Training
from statreg._parts import Parts, numbered
from statreg.tree._growing.control import whole_number
from statreg.tree._growing.fitting import count_folds, number_labels, refuse_label_count
from statreg.tree._growing.folds import draw_folds

_RUN = 1 << 18  # rows that are dealt together, so that no worker deals them all


@dataclass(frozen=True, eq=False)
class Labelled:
    frame: ModelFrame
    start: int  # the number of rows in the partitions before it
    folds: Ints


def with_folds(training: Training, xval: Any, seed: int) -> tuple[Parts[Labelled], int]:
    """`xval` is a number of folds, the name of a column of labels, or the labels. Count them."""
    rows = training.counts.kept
    if isinstance(xval, str):
        frames = replace(training, request=training.request.with_clusters(xval)).frames
        found, with_label = frames.reduce(_column_labels, _join_labels)
        labels = pd.Index(found)
        folds = number_labels(np.array([*found, *[None] * (with_label < rows)], dtype=object))
        return numbered(frames, len).map(partial(_by_column, labels, folds)), count_folds(folds)
    if np.ndim(xval) == 0:
        count = min(whole_number("xval", xval), rows)
        count = count if count > 1 else 0
        return numbered(training.frames, len).map(partial(_drawn, rows, count, seed)), count
    given, parts = np.asarray(xval), numbered(training.frames, len)
    if given.shape == (training.counts.total,) != (rows,):
        positions = numbered(training.frames, _table_size).reduce(_positions, np.append)
        given = given[positions]
    if given.shape != (rows,):
        refuse_label_count(given.size, training.counts.total)
    folds = number_labels(given)
    compact = folds.astype(np.min_scalar_type(folds.max()))
    return parts.map(partial(_given, compact)), count_folds(folds)


def _column_labels(frame: ModelFrame) -> tuple[list[Any], int]:
    codes, labels = frame.clusters[-1].codes, frame.clusters[-1].labels
    return list(labels[np.unique(codes[codes >= 0])]), int(np.count_nonzero(codes >= 0))


def _join_labels(one: tuple[list[Any], int], other: tuple[list[Any], int]) -> tuple[list[Any], int]:
    return list(dict.fromkeys(one[0] + other[0])), one[1] + other[1]


def _by_column(labels: pd.Index, folds: Ints, part: tuple[ModelFrame, int]) -> Labelled:
    grouping = part[0].clusters[-1]
    return Labelled(*part, folds[labels.get_indexer(list(grouping.labels))][grouping.codes])


def _table_size(frame: ModelFrame) -> int:
    return len(frame.table)


def _positions(part: tuple[ModelFrame, int]) -> Ints:
    return part[0].positions + part[1]


def _given(folds: Ints, part: tuple[ModelFrame, int]) -> Labelled:
    frame, start = part
    return Labelled(frame, start, folds[start : start + len(frame)])


def _drawn(rows: int, count: int, seed: int, part: tuple[ModelFrame, int]) -> Labelled:
    """The first run is dealt as R would deal it, so that little data has the folds in memory."""
    frame, start = part
    if not (count and len(frame)):
        return Labelled(frame, start, np.zeros(len(frame), int))
    first, stop = start - start % _RUN, start + len(frame)
    runs = [_deal(min(_RUN, rows - at), count, seed + at) for at in range(first, stop, _RUN)]
    return Labelled(frame, start, np.concatenate(runs)[start - first : stop - first])


_deal = lru_cache(maxsize=2)(draw_folds)  # small partitions share a run
