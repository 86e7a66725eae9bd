"""The arrays that kernels share, and what holds for them.

`x` holds predictors by rows. NaN is missing, and a factor holds its codes.

Each lane (row) of `order` lists a growing tree's rows, and a node owns the same stretch of every
lane. Within that stretch, lane 0 is in data order, and a numeric predictor's lane is sorted by its
values, ties in data order and missing values last. Stable partition keeps this so.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats

Rows = NDArray[np.uint32]  # unsigned, so that compiled code skips the test for negative positions
Sides = NDArray[np.uint8]
Records = NDArray[Any]
Record = Any

ANOVA, POISSON, GINI, INFORMATION = range(4)
NO_SIDE, LEFT, RIGHT = range(3)

# With three classes or more, a factor of up to this many levels has all its subsets searched.
MOST_LEVELS_SEARCHED = 24

PREDICTOR = np.dtype(
    [
        ("levels", "i8"),  # of an unordered factor; 0 for numbers and ordered factors
        ("first_level", "i8"),  # where its levels start in Candidates.sides
        ("lane", "i8"),  # its row of `order`
        ("cost", "f8"),
        ("incomplete", "?"),  # missing in some row of the whole data
        ("all_subsets", "?"),  # an ordering of its levels is not enough to find the best split
    ],
    align=True,
)

# A split, a competitor or a surrogate.
RULE = np.dtype(
    [
        ("variable", "i4"),
        ("count", "i4"),  # rows judged, or for a surrogate rows placed
        ("first_level", "i8"),  # where its levels start in `sides`; -1 for a cut
        ("cut", "f8"),
        ("below", "f8"),  # the values on either side of the cut: below < cut <= above
        ("above", "f8"),
        ("score", "f8"),  # improvement, or for a surrogate agreement
        ("adjusted", "f8"),  # a surrogate's adjusted agreement
        ("lower_side", "u1"),  # where x < cut goes
    ],
    align=True,
)

# A parent always stands before its children. The root is node 0, so child 0 means none.
NODE = np.dtype(
    [
        ("number", "i8"),  # R's: the children of i are 2i and 2i + 1
        ("parent", "i4"),
        ("left", "i4"),
        ("right", "i4"),
        ("depth", "i4"),
        ("start", "i8"),  # its rows are order[lane, start : start + n]
        ("n", "i8"),
        ("weight", "f8"),
        ("value", "f8"),  # mean, rate, or the position of the class
        ("risk", "f8"),
        ("complexity", "f8"),  # in units of risk
        ("debt", "f8"),  # see Growth._pass_on_debt
        ("largest", "f8"),  # the largest improvement among its ancestors
        ("rule", "i8"),  # its split; the competitors follow it, then the surrogates
        ("competitors", "i4"),
        ("surrogates", "i4"),
        ("majority", "u1"),  # the side with more weight
    ],
    align=True,
)

# What routing needs of a node, packed so that a large tree stays in the cache.
STEP = np.dtype(
    [
        ("cut", "f8"),  # NaN for an unordered factor
        ("variable", "u4"),
        ("children", "u4", 2),  # for values below the cut, and for the rest; 0 at a leaf
    ],
    align=True,
)

# One predictor's rows in one node: order[lane, start : start + size].
SCAN = np.dtype(
    [
        ("variable", "i8"),
        ("lane", "i8"),
        ("start", "i8"),
        ("size", "i8"),
        ("ties", "?"),  # if False, a cut fits between any neighbours, without a look at x
    ],
    align=True,
)


class Response(NamedTuple):
    """What each row adds to a tally.

    A *tally* sums up a group of rows. It has one slot for each class, holding that class's weight,
    or one slot in all, holding the weighted sum of y. A last slot holds the group's mass.
    """

    y: Floats  # the response, or the events; ones for classes
    slot: Rows  # the row's class, or zeros
    weight: Floats
    mass: Floats  # weight, times the exposure or the factor of the row's class


class Criterion(NamedTuple):
    """How two tallies are judged."""

    method: int
    class_mass: Floats  # what priors and losses make of one unit of each class's weight
    minbucket: int
