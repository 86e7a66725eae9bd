"""Notes on a fit that hold for linear and generalized models."""

from collections.abc import Iterable, Iterator

import numpy as np

from statreg._arrays import Floats
from statreg._errors import Caution, Note, counted, listing
from statreg._models.regression.record import Regression

_FEW_CLUSTERS = 20
_MOST_ALIASES_EXPLAINED = 5


def fit_notes(fit: Regression, own: Iterable[Note] = ()) -> Iterator[Note]:
    if weightless := fit.training.counts.kept - fit.nobs:
        yield Note(
            "zero_weights",
            f"{counted(weightless, 'row')} with a weight of zero "
            f"{'counts' if weightless == 1 else 'count'} neither in the fit nor in its degrees of "
            "freedom.",
        )
    yield from _column_notes(fit)
    yield from _size_notes(fit)
    yield from own
    yield from _error_notes(fit)


def _column_notes(fit: Regression) -> Iterator[Note]:
    solution, names = fit.solution, fit.layout.names
    if len(aliased := solution.aliased):
        shown = zip(aliased[:_MOST_ALIASES_EXPLAINED], solution.unshifted_aliases().T, strict=False)
        causes = [f"{names[column]} {_alias_cause(fit, column, mix)}" for column, mix in shown]
        if rest := len(aliased) - len(causes):
            causes.append(f"{rest:,} more cannot be told from earlier columns")
        its = "Its coefficient is" if len(aliased) == 1 else "Their coefficients are"
        yield Note(
            "aliased",
            f"{'; '.join(causes)}. {its} NA; leave out what is redundant.",
        )
    if solution.rescued.any():
        yield Note(
            "large_offset",
            f"{listing(names[i] for i in np.flatnonzero(solution.rescued))} varies so little "
            "beside its size that R drops it as a constant; here it is fitted. Subtract a starting "
            "value to give the intercept a meaning.",
        )


def _alias_cause(fit: Regression, column: int, mix: Floats) -> str:
    solution = fit.solution
    if not solution.norms[column]:
        term = next(term for term in fit.layout.terms if column in term.columns)
        is_cell = all(coding is not None for coding in term.codings)
        return "has no rows" if is_cell else "is zero in every row"
    shares = np.abs(mix) * (solution.norms[solution.kept] / solution.norms[column])
    sources = solution.kept[shares > 1e-6]
    if fit.layout.intercept and not sources.any():
        return "is constant"
    others = (fit.layout.names[i] for i in sources if i or not fit.layout.intercept)
    return f"follows from {listing(others, 5)}"


def _size_notes(fit: Regression) -> Iterator[Note]:
    rows, columns = counted(fit.nobs, "row"), counted(len(fit.layout.names), "coefficient")
    if not fit.df_residual and len(fit.layout.names) > fit.nobs:
        yield Caution(
            "more_columns_than_rows",
            f"The model has {columns} and only {rows}, so it fits any response exactly and has no "
            "residual degrees of freedom. Leave out terms, or add rows.",
        )
    elif not fit.df_residual:
        yield Caution(
            "no_residual_df",
            f"With {columns} for {rows}, no residual degrees of freedom are left to test anything. "
            "Leave out terms, or add rows.",
        )


def _error_notes(fit: Regression) -> Iterator[Note]:
    covariance = fit.estimates
    name, fewest = min(
        covariance.errors.clusters, key=lambda own: own[1], default=("", _FEW_CLUSTERS)
    )
    if fewest < _FEW_CLUSTERS:
        yield Caution(
            "few_clusters",
            f"{fewest} clusters of {name} are too few for clustered standard errors, which tend "
            f"to be too small below about {_FEW_CLUSTERS}. Use a finer grouping, or add it as a "
            "factor.",
        )
    if covariance.middle is None or not fit.df_residual:
        return
    if np.isnan(covariance.middle).any():
        yield Caution(
            "errors_undefined",
            f"{covariance.errors.name()} errors are undefined, because a row decides its own "
            'fit, as the only row of a level does. Merge such levels, or use vcov="HC1".',
        )
    elif (lost := np.isnan(covariance.coefficient_errors) & ~np.isnan(fit.solution.coef)).any():
        yield Caution(
            "errors_undefined",
            f"The variance of {listing(np.array(fit.layout.names)[lost])} comes out negative, as "
            "it can with two clusterings and few groups. Cluster one way.",
        )
