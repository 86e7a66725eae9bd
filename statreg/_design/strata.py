"""Send formulas with groups to the function that fits them."""

from functools import partial

import pandas as pd

from statreg._design.evaluate import require_names
from statreg._design.request import Request
from statreg._design.tables import Table
from statreg._formula import Call, Formula, deparse, error_at, expand, names_in, term_label


def refuse_groups(formula: Formula, request: Request) -> None:
    for label, node in formula.variables.items():
        if isinstance(node, Call) and node.function == "Error" and len(node.arguments) == 1:
            fixed = _without(formula, label, node)
            same = " + ".join([fixed, *_random_terms(node, request)])
            raise error_at(
                node.span,
                "Error strata are fitted as a mixed model, which also allows for missing "
                f"measurements. Give lmer() the formula {same} and call anova() on the result."
                if same != fixed
                else f"Each of these strata is a single row, so give fit() the formula {fixed}",
            )
    for bar in formula.random:
        raise error_at(
            bar.span,
            f"({deparse(bar)}) is a random term. Fit this formula with lmer(), or for events and "
            "counts with glmer(). For a logical 'or', write I(a | b).",
        )


def _without(formula: Formula, label: str, error: Call) -> str:
    """Keep the user's own spelling where the strata come last, as they usually do."""
    before, found, after = formula.text.rpartition(f" + {deparse(error)}")
    if found and not after:
        return before
    return formula.text_with(term for term in formula.terms if label not in term)


def _random_terms(error: Call, request: Request) -> list[str]:
    """A stratum with one row in each cell is the residual, which needs no term."""
    require_names(error.children, request.sample, request.constants)
    strata, terms = expand(f"`(response)` ~ {deparse(error.children[0])}", ()), []
    for term in strata.terms:
        used = {name for label in term for name in names_in(strata.variables[label])}
        columns = [name for name in request.columns if name in used]
        if request.tables(columns).first(partial(_repeats, columns)):
            terms.append(f"(1 | {term_label(term)})")
    return terms


def _repeats(columns: list[str], table: Table) -> bool | None:
    cells = pd.DataFrame({name: table.series(name).array for name in columns})
    return bool(cells.dropna().duplicated().any()) or None
