"""The arrays that kernels share, and what holds for them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats, Ints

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
        ("first_level", "i8"),  # where its levels start in Work.candidate_sides
        ("lane", "i8"),  # its row of Work.order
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
        ("exact", "?"),  # during a search: False while `score` is only a ceiling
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
        ("start", "i8"),  # its rows are Work.order[lane, start : start + n]
        ("n", "i8"),
        ("weight", "f8"),
        ("value", "f8"),  # mean, rate, or the position of the class
        ("risk", "f8"),
        ("complexity", "f8"),  # in units of risk
        ("debt", "f8"),  # see grow.pass_on_debt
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

# Positions in Growth.used and in `signals`.
NODES, RULES, SIDES, PENDING = range(4)
STOP, ROWS_DONE = range(2)


class Data(NamedTuple):
    """The training data, which all threads share and none changes.

    A *tally* sums up a group of rows. It has one slot for each class, holding that class's weight,
    or one slot in all, holding the weighted sum of y. A last slot holds the group's mass.
    """

    x: Floats  # predictors by rows; NaN is missing; a factor holds its codes
    y: Floats  # the response, or the events; ones for classes
    slot: Rows  # the row's class, or zeros
    weight: Floats
    mass: Floats  # weight, times the exposure or the factor of the row's class
    class_mass: Floats  # what priors and losses make of one unit of each class's weight
    class_loss: Floats  # true class by predicted, adjusted for the priors
    predictors: Records


class Settings(NamedTuple):
    """What one tree is grown with."""

    method: int
    alpha: float  # cp in units of risk
    minsplit: int
    minbucket: int
    maxdepth: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    prior_events: float  # Poisson shrinkage
    prior_exposure: float
    unit_mass: bool  # every row weighs 1, and no prior or loss alters that
    zero_weights: bool
    every_surrogate: bool  # False finds them only where a row of the data could need one


class Work(NamedTuple):
    """Scratch space of one growing tree.

    Each lane (row) of `order` lists the tree's rows, and a node owns the same stretch of every
    lane. Within that stretch, lane 0 is in data order, and a numeric predictor's lane is sorted by
    its values, ties in data order and missing values last. Stable partition keeps this so.
    """

    order: Rows
    spare: Rows
    side: Sides  # by row: where the current split sends it
    centred: NDArray[np.float32]  # by row: y less the node's mean, over the root of its risk
    gathered: Floats
    candidates: Records  # the best rule on each predictor
    candidate_sides: Sides
    level_tallies: Floats
    level_rows: Ints
    level_keys: Floats
    present: Ints  # the levels that occur in the node
    pairs: Floats  # tallies of two sides; [0] for scans, and one more for each level of a subset


class Growth(NamedTuple):
    """A growing tree. `used` says how much of `nodes`, `rules`, `sides` and `pending` is filled."""

    nodes: Records
    tallies: Floats  # by node
    rules: Records
    sides: Sides  # for each rule on an unordered factor, the side of every level
    pending: Ints  # a stack of the nodes that wait for their split
    used: Ints
    home: NDArray[np.int32]  # by row: the node where it came to rest
