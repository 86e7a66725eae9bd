"""What a model loses without some of its design columns.

A fit's `effects` are the response in an orthonormal basis of the design. Leaving columns out loses
some directions of that basis, and the effects along them give sums of squares and Wald tests, so
least squares needs no further pass over the rows. A GLM's deviance needs a refit.
"""

from collections.abc import Collection

import numpy as np
import scipy

from statreg._arrays import Floats, norm
from statreg._lstsq import Solution
from statreg._lstsq.factor import least_left

LEAST_TOL = 1e-7  # a GLM's own tolerance is too near to the rounding of its aliases


def lost_directions(solution: Solution, without: Collection[int]) -> Floats:
    """Return, in orthonormal columns, the directions that only the columns in `without` reach.

    The intercept must stay, because the other columns are measured from their shift.
    """
    rows = np.flatnonzero(np.isin(solution.kept, list(without)))
    if not len(rows):
        return np.empty((solution.rank, 0))
    lengths = norm(solution.inverse[rows])
    basis, triangle = np.linalg.qr(solution.inverse[rows].T / lengths)
    # An aliased column that stays may take the place of one that goes.
    stays = ~np.isin(solution.aliased, list(without)) & (solution.norms[solution.aliased] > 0)
    if not stays.any():
        return basis
    least = least_left(solution.norms, solution.spreads, LEAST_TOL)[solution.aliased[stays]]
    shares = solution.aliases[np.ix_(rows, stays)] / lengths[:, None] / least
    axes, sizes, _ = np.linalg.svd(scipy.linalg.solve_triangular(triangle, shares, trans="T"))
    return np.asarray(basis @ axes[:, np.count_nonzero(sizes > 1) :])
