"""Notes on a mixed model: its groups, its variances and the fit."""

from collections.abc import Iterator
from functools import partial
from operator import add

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._errors import Caution, Note, counted, listing
from statreg._formula import category_name, deparse
from statreg._models.mixed.groups import RandomGroups
from statreg._models.mixed.notation import RandomTerm, fixed_part, operand
from statreg._models.mixed.random_part import FittedTerm
from statreg._models.mixed.record import MixedFit, MixedRows
from statreg._models.regression.observations import Observations

_FEW_GROUPS = 5
_OVERDISPERSED = 1.25
_NO_RESIDUAL = 1e-9  # of the pooled variance; below it, cross-products have too few digits left
_DECISIVE = 100.0  # a variance on the link's scale
# The pooled model's other notes are about its own residuals and errors.
_INHERITED = {"zero_weights", "aliased", "confounded_terms", "large_offset"}
_INHERITED |= {"outcome", "outcomes_merged", "separation"}


def mixed_notes(fit: MixedFit) -> Iterator[Note]:
    inherited = [note for note in fit.pooled.notes if note.code in _INHERITED]
    yield from inherited
    design = [note for groups in fit.random_part.groupings for note in _group_notes(fit, groups)]
    design += [note for term in fit.terms for note in _column_notes(fit, term)]
    yield from design
    causes = {note.code for note in inherited + design if isinstance(note, Caution)}
    if "separation" in causes:
        return
    if fit.family.has_dispersion and (exact := _exact_fit_note(fit)):
        yield exact
    elif not fit.converged:
        yield Caution(
            "not_converged",
            "The fit stopped short of an optimum. Do not rely on it: leave out the random slopes "
            "that matter least, or try another link.",
        )
    elif causes.isdisjoint({"groups_also_fixed", "group_per_row", "slope_between_groups"}):
        yield from _variance_notes(fit)
    if not fit.family.has_dispersion:
        yield from _dispersion_notes(fit)


def _variance_notes(fit: MixedFit) -> Iterator[Note]:
    if fit.family.outcome == "event" and fit.shares.by_term.sum() > _DECISIVE:
        yield Caution(
            "groups_decide_outcome",
            f"{fit.schema.response.label} hardly varies within the groups, so Laplace's "
            "approximation fails, and the estimates and tests mean little. If it was observed once "
            "for each group, keep one row for each and use glm().",
        )
    elif not fit.is_identified:
        yield Caution(
            "variances_confounded",
            "The data cannot determine some variances or correlations: other values would fit "
            "as well, and the fixed effects would stay the same. This happens where two terms "
            "describe the same thing, where a group has one row for each of its effects, or where "
            "no group has both effects of a correlation. Leave out a random term or slope.",
        )
    else:
        yield from _singular_notes(fit)


def _group_notes(fit: MixedFit, groups: RandomGroups) -> Iterator[Note]:
    name, predictors = groups.name, fit.schema.predictors
    own = set(map(category_name, groups.variables))
    has_intercept = any(t.belongs_to(groups) and t.term.layout.intercept for t in fit.terms)
    for term in fit.layout.terms:
        factors = {predictors[label].prose for label in term.term}
        if has_intercept and factors == own and all(predictors[v].levels for v in term.term):
            yield Caution(
                "groups_also_fixed",
                f"{name} is both a fixed and a random effect. The coefficients take all the "
                "differences between its groups, so its variance and their tests mean nothing. "
                "Keep one of the two.",
            )
            return
    if len(groups) < _FEW_GROUPS:
        factor = ":".join(f"factor({deparse(node)})" for node in groups.variables)
        yield Caution(
            "few_groups",
            f"{name} has only {len(groups)} groups, too few to estimate a variance well. If these "
            f"are all the groups of interest, use {factor} as a fixed effect instead.",
        )
    if len(groups) >= fit.nobs and fit.request.weights is None:
        yield from _row_group_notes(fit, name)


def _row_group_notes(fit: MixedFit, name: str) -> Iterator[Note]:
    lead = f"{name} has a group for every row, so its variance"
    if fit.family.has_dispersion:
        yield Caution(
            "group_per_row",
            f"{lead} cannot be told from the residual one, and the split between them is "
            "arbitrary. Leave its term out; the fixed effects stay the same.",
        )
    elif fit.family.outcome == "event" and not fit.fitted_parts().reduce(_pearson, add)[1]:
        yield Caution(
            "group_per_row",
            f"{lead} means nothing: one yes or no cannot vary more than its chance implies. Leave "
            "its term out.",
        )
    else:
        yield Note("group_per_row", f"{lead} measures overdispersion.")


def _column_notes(fit: MixedFit, fitted: FittedTerm) -> Iterator[Note]:
    term, names = fitted.term, fitted.term.layout.names
    if aliased := [name for at, name in enumerate(names) if at not in fitted.kept]:
        yield Note(
            "aliased",
            f"In {term.spelling}, {listing(aliased)} cannot be told from the earlier columns, and "
            "was left out.",
        )
    if not term.layout.terms:
        return
    anchor = fit.pooled.parts.first(partial(_first_row, fitted))
    assert anchor is not None
    counts, sums, squares = fit.pooled.parts.reduce(partial(_group_sums, fitted, anchor), add)
    within = (squares - sums**2 / np.maximum(counts, 1)).sum(axis=1)
    is_constant = within <= 1e-12 * squares.sum(axis=1)
    for own in term.layout.terms:
        # (0 + f | g) is the way to give the groups of each level of f a variance of their own.
        if is_constant[own.columns].all() and (term.layout.intercept or not any(own.codings)):
            yield Caution(
                "slope_between_groups",
                f"{own.label} does not vary within any group of {fitted.groups.name}, so no group "
                f"has a slope of its own for it. Leave it out of {term.spelling}, and keep it as "
                "a fixed effect.",
            )


def _first_row(fitted: FittedTerm, part: Observations) -> Floats | None:
    return fitted.term.design(part.frame).block(slice(1)) if len(part.frame) else None


def _group_sums(fitted: FittedTerm, anchor: Floats, part: Observations) -> Floats:
    """Sum 1, each column and its square within the groups."""
    columns = (fitted.term.design(part.frame).block(slice(None)) - anchor)[:, part.counted]
    codes = fitted.groups.codes(part.frame, fitted.term.schema.learned)[part.counted]
    powers = np.ones_like(columns), columns, columns**2
    return np.array([[np.bincount(codes, c, len(fitted.groups)) for c in own] for own in powers])


def _exact_fit_note(fit: MixedFit) -> Note | None:
    pooled = fit.pooled.scale
    if (fit.sigma / pooled) ** 2 > _NO_RESIDUAL:
        return None
    return Caution(
        "perfect_fit",
        f"The groups' effects leave less than a billionth of the variance of "
        f"{fit.schema.response.label} unexplained, so the tests show only rounding."
        " If it was measured once for each group, keep one row for each and "
        "use fit().",
    )


def _singular_notes(fit: MixedFit) -> Iterator[Note]:
    singular = [term for term in fit.terms if term.rank < len(term.kept)]
    if not singular:
        return
    simpler = [
        str(spelling)
        for term in fit.terms
        for spelling in (
            _simpler(fit, term) if term.rank < len(term.kept) else [term.term.spelling]
        )
    ]
    formula = " + ".join([fixed_part(fit.schema.formula), *dict.fromkeys(simpler)])
    function = fit.in_r if simpler else fit.in_r.replace("glmer", "glm").replace("lmer", "fit")
    outcome = "is simpler" if any(term.rank for term in singular) else "gives the same estimates"
    yield Note(
        "singular_fit",
        f"The fit is singular: {'; '.join(map(_at_bound, singular))}. The data cannot support so "
        f"many variances. With {function}(), the formula {formula} {outcome}.",
    )


def _at_bound(fitted: FittedTerm) -> str:
    names, group = fitted.names, fitted.groups.name
    if not fitted.rank:
        return f"the variance of {listing(names)} between the groups of {group} is zero"
    if fitted.rank == 1 and len(names) == 2:
        return (
            f"the correlation of {listing(names)} between the groups of {group} is "
            f"{fitted.correlations[0, 1]:+.0f}"
        )
    return (
        f"{listing(names)} are so correlated between the groups of {group} that they vary in only "
        f"{counted(fitted.rank, 'direction')}"
    )


def _simpler(fit: MixedFit, fitted: FittedTerm) -> list[RandomTerm]:
    """Keep the slopes, whose tests depend on them, and give up the correlations."""
    if not fitted.rank:
        return []
    term, grouping = fitted.term, fitted.term.spelling.grouping
    has_constant, pieces = term.layout.intercept, []
    for own in term.layout.terms:
        nodes = tuple(term.schema.predictors[label].node for label in own.term)
        if all(own.codings):
            has_constant = True
            cells = np.prod([len(term.schema.predictors[label].levels) for label in own.term])
            if len(own.columns) > 1 and cells * len(fitted.groups) < fit.nobs:
                pieces.append(RandomTerm("1", (*grouping, *nodes)))
        elif len(own.columns) < len(fitted.kept) and not any(own.codings):
            pieces.append(RandomTerm(f"0 + {':'.join(map(operand, nodes))}", grouping))
    return [RandomTerm("1", grouping), *pieces] if has_constant or not pieces else pieces


def _pearson(fitted: MixedRows) -> Floats:
    """Sum the squared residuals, and count the rows that hold both successes and failures."""
    y = fitted.part.response
    return np.array([(fitted.pearson_residuals**2).sum(), np.count_nonzero((y > 0) & (y < 1))])


def _dispersion_notes(fit: MixedFit) -> Iterator[Note]:
    (pearson, grouped), df = fit.fitted_parts().reduce(_pearson, add), fit.df_residual
    can_tell = df > 0 and (fit.family.outcome == "count" or grouped)
    if can_tell and pearson > _OVERDISPERSED * df and scipy.special.chdtrc(df, pearson) < 0.01:
        yield Caution(
            "overdispersion",
            f"Within groups, {fit.schema.response.label} varies {pearson / df:.3g} times as much "
            f"as the {fit.family.name} family allows, so the standard errors are too small. Add a "
            "column that numbers the rows, and a term (1 | row) for it.",
        )
