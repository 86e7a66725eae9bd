"""Notes that hold for every model that is fitted by Newton's method."""

from collections.abc import Callable, Iterator

from statreg._errors import Caution, Note, listing
from statreg._models.likelihood.record import LikelihoodFit


def convergence_notes(fit: LikelihoodFit, cause: Callable[[list[str]], str]) -> Iterator[Note]:
    """`cause` words why the estimates of some terms are infinite."""
    if fit.maximum.endless:
        yield Caution(
            "separation",
            f"{cause(moving_terms(fit))}, so some estimates are infinite and their standard errors "
            "and p-values mean nothing. Leave out a term, merge levels, or add rows.",
        )
    elif not fit.maximum.converged:
        yield Caution(
            "not_converged",
            f"The fit did not converge; {listing(moving_terms(fit), 5)} still changed most. Do not "
            "rely on it: simplify the model, and check for extreme values.",
        )


def moving_terms(fit: LikelihoodFit) -> list[str]:
    """Name the terms whose coefficients moved a linear predictor most in the last step."""
    basis = fit.basis
    steps = fit.maximum.last_step[: basis.size - basis.extras].reshape(basis.equations, -1)
    change = abs(basis.coefficients() @ steps.T).max(axis=1) * basis.solution.spreads
    sizes = {term.label: change[term.columns].max() for term in fit.layout.terms}
    moving = [label for label, size in sizes.items() if size >= 0.1 * max(sizes.values())]
    return moving or ["the intercept"]
