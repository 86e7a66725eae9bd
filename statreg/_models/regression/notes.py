"""Notes on a fit that hold for linear and generalized models."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from statreg._arrays import Bools, norm
from statreg._contract.links import IDENTITY
from statreg._design import TermColumns
from statreg._errors import Caution, Note, counted, listing
from statreg._formula import quote_name
from statreg._models.regression.order import Times
from statreg._models.regression.record import Regression

if TYPE_CHECKING:
    from statreg._models.regression.record import Designed

_FEW_CLUSTERS = 20
_MOST_ALIASES_EXPLAINED = 5
VANISHING = 1e-5  # a robust error below this share of the classical one is a rounded zero


def fit_notes(fit: Regression, own: Iterable[Note] = ()) -> Iterator[Note]:
    return design_notes(fit, (*_size_notes(fit), *own))


def design_notes(fit: Designed, own: Iterable[Note] = (), void: str = "") -> Iterator[Note]:
    """`void` says why a column is all zeros, where the design is not the data's own."""
    if weightless := fit.training.counts.kept - fit.nobs:
        yield Note(
            "zero_weights",
            f"{counted(weightless, 'row')} with a weight of zero "
            f"{'counts' if weightless == 1 else 'count'} neither in the fit nor in its degrees of "
            "freedom.",
        )
    yield from _column_notes(fit, void)
    yield from own
    yield from _error_notes(fit)


def _column_notes(fit: Designed, void: str) -> Iterator[Note]:
    solution, names = fit.solution, fit.layout.names
    if len(aliased := solution.aliased):
        sources = replace(fit.estimates, solution=solution).alias_sources()
        shown = zip(aliased[:_MOST_ALIASES_EXPLAINED], sources.T, strict=False)
        causes = [
            f"{names[column]} {_alias_cause(fit, column, own, void)}" for column, own in shown
        ]
        if rest := len(aliased) - len(causes):
            causes.append(f"{rest:,} more cannot be told from earlier columns")
        its = "Its coefficient is" if len(aliased) == 1 else "Their coefficients are"
        yield Note(
            "aliased",
            f"{'; '.join(causes)}. {its} NA; leave out what is redundant.",
        )
        yield from _confounding_notes(fit, sources)
    if solution.rescued.any():
        yield Note(
            "large_offset",
            f"{listing(names[i] for i in np.flatnonzero(solution.rescued))} varies so little "
            "beside its size that R drops it as a constant; here it is fitted. Subtract a starting "
            "value to give the intercept a meaning.",
        )


def _alias_cause(fit: Designed, column: int, is_source: Bools, void: str) -> str:
    solution = fit.solution
    if not solution.norms[column]:
        term = next(term for term in fit.layout.terms if column in term.columns)
        is_cell = all(coding is not None for coding in term.codings)
        return void or ("has no rows" if is_cell else "is zero in every row")
    sources = solution.kept[is_source]
    if fit.layout.intercept and not sources.any():
        return "is constant"
    others = (fit.layout.names[i] for i in sources if i or not fit.layout.intercept)
    return f"follows from {listing(others, 5)}"


def _confounding_notes(fit: Designed, sources: Bools) -> Iterator[Note]:
    """Warn of terms that are constant within a factor's levels, and yet have coefficients."""
    kept, aliased = fit.solution.kept, fit.solution.aliased
    for finer in fit.layout.terms:
        lost = np.isin(aliased, finer.columns)
        if not all(finer.codings) or not 0 < lost.sum() < len(finer.columns):
            continue
        feeding = set(kept[sources[:, lost].any(axis=1)].tolist())
        coarser = [
            term
            for term in fit.layout.terms
            if term is not finer
            and feeding.intersection(term.columns)
            # An empty cell ties an interaction to its own factors too; nesting empties most cells.
            and (not set(term.term) < set(finer.term) or lost.sum() >= len(finer.columns) / 2)
            and _lies_within(fit, term, finer)
        ]
        if coarser:
            names, group = listing((term.label for term in coarser), 5), finer.label
            yield Caution(
                "confounded_terms",
                f"{names} cannot be told apart from {group}: the coefficients follow from the "
                f"order of the terms, and the tests set differences between the levels of {group} "
                f"against variation within them, so they mean nothing. To test {names}, leave "
                f"{group} out, and {_allow_for(fit, finer, coarser)}.",
            )


def _lies_within(fit: Designed, term: TermColumns, finer: TermColumns) -> bool:
    """Whether a term follows from a factor alone, and does not merely share the constant."""
    upper = fit.solution.upper()
    own, basis = upper[:, term.columns], upper[:, finer.columns]
    cells = math.prod(len(fit.schema.predictors[label].levels) for label in term.term)
    if fit.layout.intercept or len(term.columns) == cells:
        constant = upper[:, 0] if fit.layout.intercept else own.sum(axis=1)
        basis = np.column_stack([constant, basis])
    left = own - basis @ np.linalg.lstsq(basis, own, rcond=1e-9)[0]
    return bool((norm(left.T) <= 1e-6 * norm(own.T)).all())


def _allow_for(fit: Designed, finer: TermColumns, coarser: list[TermColumns]) -> str:
    own = [label for label in finer.term if all(label not in term.term for term in coarser)]
    columns = [name for label in own for name in fit.schema.predictors[label].sources]
    group = ":".join(map(quote_name, columns))
    clustered, is_mixed = f"cluster by {group or 'its levels'}", group and _is_linear(fit)
    return f"use lmer() with (1 | {group}), or {clustered}" if is_mixed else clustered


def _is_linear(fit: Designed) -> bool:
    return isinstance(fit, Regression) and fit.family.is_normal and fit.link is IDENTITY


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


def _error_notes(fit: Designed) -> Iterator[Note]:
    covariance = fit.estimates
    name, fewest = min(
        covariance.errors.clusters, key=lambda own: own[1], default=("", _FEW_CLUSTERS)
    )
    if fewest < _FEW_CLUSTERS:
        mixed = ", or a mixed model with lmer()" if _is_linear(fit) else ""
        yield Caution(
            "few_clusters",
            f"{fewest} clusters of {name} are too few for clustered standard errors, which tend "
            f"to be too small below about {_FEW_CLUSTERS}. To test what differs only between the "
            f"clusters, fit their means, one row for each{mixed}.",
        )
    if covariance.errors.kind == "HAC" and (time := Times.of(fit).out_of_order(fit)):
        yield Caution(
            "time_out_of_order",
            f"Newey-West errors take the rows as one series in time order, and {time} is out of "
            f"order. Sort the rows by {time}; if they hold several series, cluster by the series.",
        )
    if covariance.middle is None or not fit.df_residual:
        return
    if np.isnan(covariance.middle).any():
        yield Caution(
            "errors_undefined",
            f"{covariance.errors.name()} errors are undefined, because a row decides its own "
            'fit, as the only row of a level does. Merge such levels, or use vcov="HC1".',
        )
    elif (lost := np.isnan(covariance.coefficient_errors) & ~np.isnan(covariance.values)).any():
        yield Caution(
            "errors_undefined",
            f"The variance of {listing(np.array(fit.names)[lost])} comes out negative, as "
            "it can with two clusterings and few groups. Cluster one way.",
        )
    elif (
        gone := covariance.coefficient_errors < VANISHING * fit.classical.coefficient_errors
    ).any():
        yield Note(
            "errors_vanish",
            f"The standard error of {listing(np.array(fit.names)[gone], 3)} is zero but for "
            "rounding, as when it compares single clusters or rows, so its test means nothing.",
        )
