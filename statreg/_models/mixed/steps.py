"""The steps of a fit that linear and generalized mixed models share.

Both start from the pooled model, which lacks the random terms. It settles the rows, the design and
its aliased columns, and gives the basis on which the mixed model is estimated.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from statreg._design import Request, Training
from statreg._design.evaluate import require_names
from statreg._design.strata import refuse_groups
from statreg._design.training import refuse_positional_groups
from statreg._errors import DataError, listing
from statreg._formula import Chain, Formula, error_at, expand, parse_formula
from statreg._lstsq import Problem, Solution
from statreg._models.mixed.notation import RandomTerm, fixed_part, random_terms
from statreg._models.mixed.numerics.elimination import MOST_ENTRIES
from statreg._models.mixed.numerics.rows import Bases, Rows
from statreg._models.mixed.numerics.system import Modes, Roots
from statreg._models.mixed.random_part import FittedTerm, RandomPart
from statreg._models.regression.observations import Observations
from statreg._models.regression.record import Regression
from statreg._parts import Parts

_ALIASED = 1e-7  # for a term's own columns


def read_request(request: Request) -> tuple[Formula, list[RandomTerm]]:
    right = parse_formula(request.formula)[1]
    if isinstance(right, Chain) and right.operators[0] in ("|", "~"):
        raise error_at(right.span, "Put each random term in parentheses, as in y ~ x + (1 | g).")
    formula = expand(request.formula, request.columns)
    if not formula.random:
        refuse_groups(formula, request)
    spellings = random_terms(formula)
    require_names(formula.variables.values(), request.sample, request.constants)
    return formula, spellings


def pooled_request(request: Request, formula: Formula) -> Request:
    complete = (*request.complete, *formula.variables.values())
    return replace(request, formula=fixed_part(formula), complete=complete)


def whole_training(pooled: Regression, request: Request, formula: Formula) -> Training:
    """Restate what the pooled model learned for the formula with its random terms."""
    refuse_positional_groups(formula, pooled.schema.learned, request.sample)
    notes = tuple(dict.fromkeys((*formula.notes, *pooled.training.notes)))
    schema = replace(pooled.schema, formula=formula)
    return replace(pooled.training, request=request, schema=schema, notes=notes)


def rows_of(random: RandomPart, problem: Problem, part: Observations) -> Rows:
    learned = random.terms[0].schema.learned
    designs = tuple(term.design(part.frame) for term in random.terms)
    return Rows(problem, designs, tuple(g.codes(part.frame, learned) for g in random.groupings))


def bases_of(random: RandomPart, rows: Parts[Rows], fixed: Solution, count: int) -> Bases:
    levels, groupings = list(map(len, random.groupings)), [t.grouping for t in random.terms]
    bases = Bases.of(rows, fixed, count, levels, groupings, _ALIASED)
    for term, basis in zip(random.terms, bases.random, strict=True):
        if not basis.rank:
            raise DataError(f"{term.spelling} is zero in every row. Leave it out of the formula.")
    variances = sum(basis.rank * (basis.rank + 1) // 2 for basis in bases.random)
    if fixed.rank + 2 * variances > count:  # with fewer than two rows each, a fit only wanders
        raise DataError(
            f"The random terms have {variances:,} variances and correlations, which {count:,} rows "
            "cannot determine beside the coefficients. Leave out slopes or groupings; for a factor "
            "f, write (1 | g/f) in place of (f | g)."
        )
    return bases


def fitted_terms(
    random: RandomPart, bases: Bases, roots: Roots, modes: list[Modes], unit: float, sigma: float
) -> tuple[FittedTerm, ...]:
    """Return to the data's units. `unit` is that of the modes."""
    fitted = []
    for at, (term, root, own) in enumerate(zip(random.terms, roots, modes, strict=True)):
        matrix, columns = bases.to_data_units(at), bases.random[at].kept
        variances = np.einsum("ia,abn,ib->in", matrix, own.covariances, matrix)
        errors = sigma * np.sqrt(np.maximum(variances, 0))
        root, effects = sigma * matrix @ root, unit * matrix @ own.values
        groups = random.groupings[term.grouping]
        fitted.append(FittedTerm(term, groups, columns, root, effects, errors))
    return tuple(fitted)


def too_large(random: RandomPart) -> DataError:
    sizes = listing(f"{groups.name} ({len(groups):,} groups)" for groups in random.groupings)
    return DataError(
        f"{sizes} cross so much that the fit would hold more than {MOST_ENTRIES:,} numbers, which "
        "is the limit: beside the largest grouping, about 7,000 crossed effects fit. If one "
        "grouping lies within another and its labels repeat, write (1 | outer/inner). Otherwise "
        "leave out a slope or a grouping, or fit a sample of the groups."
    )
