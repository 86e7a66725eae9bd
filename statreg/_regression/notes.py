"""Notes on a fit that hold for linear and generalized models."""

from collections.abc import Iterator

import numpy as np

from statreg._arrays import Floats
from statreg._errors import Caution, Note, counted, listing
from statreg._regression.record import Fit

_FEW_CLUSTERS = 20
_MOST_ALIASES_EXPLAINED = 5
_ROUNDING = 1e-14


def fit_notes(fit: Fit) -> Iterator[Note]:
    if weightless := fit.row_counts.kept - fit.nobs:
        yield Note(
            "zero_weights",
            f"{counted(weightless, 'row')} with a weight of zero "
            f"{'counts' if weightless == 1 else 'count'} neither in the fit nor in its degrees of "
            "freedom.",
        )
    yield from _column_notes(fit)
    yield from _exact_fit_notes(fit)
    yield from _uncentred_notes(fit)
    yield from _error_notes(fit)


def _column_notes(fit: Fit) -> Iterator[Note]:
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


def _alias_cause(fit: Fit, column: int, mix: Floats) -> str:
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


def _exact_fit_notes(fit: Fit) -> Iterator[Note]:
    solution, response = fit.solution, fit.schema.response.label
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
    elif fit.is_glm:
        return
    elif solution.response_spread <= _ROUNDING * solution.response_norm:
        less_offset = ", less the offset," if fit.schema.offsets else ""
        yield Caution(
            "constant_response",
            f"The response {response}{less_offset} is constant, so there is nothing to explain and "
            "the tests mean nothing. Check the column and the subset.",
        )
    elif solution.residual_norm <= max(
        1e-10 * solution.response_spread, 2e-16 * solution.response_norm
    ):
        yield Caution(
            "perfect_fit",
            f"The fit is essentially perfect, so standard errors and p-values show only rounding. "
            f"Check whether {response} was computed from the predictors.",
        )


def _uncentred_notes(fit: Fit) -> Iterator[Note]:
    solution = fit.solution
    if not (fit.is_glm or fit.layout.intercept) and solution.response_spread and solution.rank:
        centred = 1 - (solution.residual_norm / solution.response_spread) ** 2
        yield Note(
            "uncentred_r_squared",
            "Without an intercept, R-squared measures variation about zero, as in R, and cannot be "
            f"compared with that of other models. About the mean it is {centred:.4g}.",
        )


def _error_notes(fit: Fit) -> Iterator[Note]:
    covariance = fit.covariance
    if covariance.group_counts and (fewest := min(covariance.group_counts)) < _FEW_CLUSTERS:
        name = fit.request.clusters[covariance.group_counts.index(fewest)].strip("()")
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
            f"{covariance.name} errors are undefined, because a row decides its own fit, as the "
            'only row of a level does. Merge such levels, or use vcov="HC1".',
        )
    elif (lost := np.isnan(covariance.coefficient_errors) & ~np.isnan(fit.solution.coef)).any():
        yield Caution(
            "errors_undefined",
            f"The variance of {listing(np.array(fit.layout.names)[lost])} comes out negative, as "
            "it can with two clusterings and few groups. Cluster one way.",
        )
