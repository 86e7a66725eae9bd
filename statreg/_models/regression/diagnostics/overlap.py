"""Terms that the other terms nearly determine."""

from collections.abc import Iterator, Sequence

import numpy as np

from statreg._design import TermColumns
from statreg._errors import Note, listing
from statreg._models.regression.diagnostics.vif import inflation, kept_positions
from statreg._models.regression.record import Regression

_LARGE_INFLATION = 10.0


def overlap_notes(fit: Regression) -> Iterator[Note]:
    """Pass over terms that share a column, as x and x:g do, and those that are precise anyway."""
    schema, terms = fit.schema, fit.layout.terms
    factors = [term for term in terms if all(term.codings)]
    sources = [{n for v in term.term for n in schema.predictors[v].sources} for term in terms]
    blurred, p_values = {}, fit.estimates.coefficients().p_values
    for term, own in zip(terms, sources, strict=True) if fit.layout.intercept else ():
        columns = fit.solution.kept[kept_positions(fit, term)]
        if not len(columns) or sum(bool(own & other) for other in sources) > 1:
            continue
        if (factor := inflation(fit, term) ** (1 / len(columns))) <= _LARGE_INFLATION:
            continue
        groups = [other for other in factors if len(other.columns) > len(term.columns)]
        if groups and factor * (share := _share_within(fit, term, groups)) <= _LARGE_INFLATION:
            group = _main_group(fit, term, groups)
            yield Note(
                "within_groups",
                f"The effect of {term.label} rests on its variation within each {group}, which is "
                f"{100 * share:.2g}% of its variance.",
            )
        elif p_values[columns].min() > 0.05:
            blurred[term.label] = factor
    if blurred:
        yield Note(
            "collinearity",
            f"{listing(blurred, 5)} can hardly be told from the other predictors, which widen the "
            f"standard errors up to {max(blurred.values()) ** 0.5:,.1f} times; see vif(). "
            "Predictions do not suffer. Judge such terms together, with test(): dropping one "
            "passes its effect to the others.",
        )


def _share_within(fit: Regression, term: TermColumns, groups: Sequence[TermColumns]) -> float:
    """Return the share of a term's variance that some factors leave."""
    centred = fit.solution.triangle[1:]
    own = centred[:, kept_positions(fit, term)]
    own = own / np.abs(own).max(axis=0)
    basis = np.linalg.qr(np.hstack([centred[:, kept_positions(fit, g)] for g in groups])).Q
    return float(np.square(own - basis @ (basis.T @ own)).sum() / np.square(own).sum())


def _main_group(fit: Regression, term: TermColumns, groups: Sequence[TermColumns]) -> str:
    """Name the factor that takes most of a term's variance."""
    main = min(groups, key=lambda group: _share_within(fit, term, [group]))
    name = " by ".join(fit.schema.predictors[label].prose for label in main.term)
    return name if len(groups) == 1 else f"{name}, net of the other factors"
