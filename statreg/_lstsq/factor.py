"""What both ways of factoring the augmented columns deliver, and the rule that drops a column."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from statreg._arrays import Bools, Floats, Ints

_OFFSET_RATIO = 1e-4  # a column that varies by less of its size has a large offset
_ROUNDING_RATIO = 1e-14  # a column that varies by less of its size is constant


@dataclass(frozen=True)
class Factorization:
    """All arrays run over the augmented columns, with the response last."""

    kept: Ints
    upper: Floats  # kept by all: Q.T times each shifted column
    inverse: Floats  # of upper[:, kept]
    residual_norm: float
    norms: Floats  # before the shift
    spreads: Floats  # norms about the mean
    method: Literal["cholesky", "qr"]


def least_left(norms: Floats, spreads: Floats, tol: float) -> Floats:
    """Return how much of each column must be left, after the earlier ones, for it to stay.

    R asks for `tol` of its norm. A column with a large offset may instead keep a thousandth of
    its own variation.
    """
    has_offset: Bools = (spreads < _OFFSET_RATIO * norms) & (spreads > _ROUNDING_RATIO * norms)
    return np.where(has_offset, np.minimum(tol * norms, 1e-3 * spreads), tol * norms)
