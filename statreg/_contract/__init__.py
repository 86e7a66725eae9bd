"""What every fitted model offers. Inference and reports see a model through these types alone."""

from statreg._contract.estimates import Combinations, Estimates, Test
from statreg._contract.fitted import Account, Classes, Facts, Fitted, Observed, RiskSets, fitted_of
from statreg._contract.links import Link
from statreg._contract.options import Errors, Options
from statreg._contract.parametric import (
    Comparison,
    LeastSquares,
    Parameter,
    Parametric,
    Step,
    Tests,
)

__all__ = [
    "Account",
    "Classes",
    "Combinations",
    "Comparison",
    "Errors",
    "Estimates",
    "Facts",
    "Fitted",
    "LeastSquares",
    "Link",
    "Observed",
    "Options",
    "Parameter",
    "Parametric",
    "RiskSets",
    "Step",
    "Test",
    "Tests",
    "fitted_of",
]
