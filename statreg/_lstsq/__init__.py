"""Arrays to a least-squares solution, in mergeable pieces. Knows no names."""

from statreg._lstsq.blocks import blas_threads, fold_blocks, join_blocks, self_products
from statreg._lstsq.design import Dense, Design, Indicator, Lookup, Problem
from statreg._lstsq.factor import least_left
from statreg._lstsq.solution import Solution
from statreg._lstsq.solve import solve, typical_row

__all__ = [
    "Dense",
    "Design",
    "Indicator",
    "Lookup",
    "Problem",
    "Solution",
    "blas_threads",
    "fold_blocks",
    "join_blocks",
    "least_left",
    "self_products",
    "solve",
    "typical_row",
]
