"""Numbers that tell, without the rows, whether two models were fitted to the same ones.

Each is a sum over the rows of a hash of the row's label times a hash of its value, so it does not
depend on the order of the rows or on their partitions. Where labels repeat, positions stand in.
"""

from collections import Counter
from functools import partial
from operator import add

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object

from statreg._design.schema import ModelFrame, Schema
from statreg._design.values import Factor, Numbers, Value
from statreg._parts import Parts

ROWS, WEIGHTS, OFFSET = "(rows)", "(weights)", "(offset)"


def checksums_of(schema: Schema, frames: Parts[ModelFrame]) -> dict[str, int]:
    """Return one for the rows, the weights, the offset, and each variable by its label."""
    sums: Counter[str] = frames.reduce(partial(_sums, schema.response.label), add)
    return {name: total % 2**64 for name, total in sums.items()}


def _sums(response: str, frame: ModelFrame) -> Counter[str]:
    ones = np.ones(len(frame))
    values = {
        ROWS: Numbers(ones),
        WEIGHTS: Numbers(frame.weights_or_ones),
        OFFSET: Numbers(0 * ones if frame.offset is None else frame.offset),
        response: frame.response or Numbers(ones),
        **frame.predictors,
    }
    index = frame.index if frame.table.index.is_unique else pd.Index(frame.positions)
    labels = hash_pandas_object(index).to_numpy()[frame.counted] | 1
    return Counter({n: int(labels @ _hashes(v)[frame.counted]) for n, v in values.items()})


def _hashes(value: Value) -> np.ndarray:
    if isinstance(value, Factor):
        return np.asarray(hash_array(np.array([*value.levels, ""], dtype=object))[value.codes])
    columns = pd.DataFrame(value.values, copy=False)
    return np.asarray(hash_pandas_object(columns, index=False))
