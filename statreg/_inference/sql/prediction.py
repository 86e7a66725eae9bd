"""A regression's prediction as one SQL expression."""

import math
from collections.abc import Sequence

import numpy as np
import scipy
from numpy.polynomial import Chebyshev, Polynomial

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._design import Variable
from statreg._design.contrasts import Coding
from statreg._errors import StatregError, listing
from statreg._inference.sql.bases import combination
from statreg._inference.sql.categories import categories_of
from statreg._inference.sql.expressions import Expressions
from statreg._inference.sql.syntax import literal, naming, number, polynomial, total

_INVERSE_LINKS = {
    "identity": "{0}",
    "log": "EXP(\n{0}\n)",
    "logit": "1E0 / (1E0 + EXP(-(\n{0}\n)))",
    "cauchit": "5E-1 + ATAN(\n{0}\n) / PI()",
    # PostgreSQL stops at a number too small to hold.
    "cloglog": "CASE WHEN (\n{0}\n) > 4 THEN 1E0 ELSE 1E0 - EXP(-EXP(\n{0}\n)) END",
    "inverse": "1E0 / NULLIF(\n{0}\n, 0)",
    "sqrt": "POWER(\n{0}\n, 2)",
    "1/mu^2": "CASE WHEN (\n{0}\n) > 0 THEN 1E0 / SQRT(\n{0}\n) END",
}
_FAR = 9  # standard deviations, where the normal distribution's tail is below a double's step

Coded = tuple[Variable, Coding | None]


def write_sql(fit: Parametric) -> str:
    if absorbed := fit.facts.absorbed:
        raise StatregError(
            f"SQL needs a coefficient for each level of {listing(absorbed)}. Write the fixed "
            "effects before the |, as factors, or score the rows with predict()."
        )
    expressions, coefficients = Expressions(fit.schema.learned), fit.column_coefficients()
    parts = [literal(float(coefficients[0]))] if fit.layout.intercept else []
    for own in fit.layout.terms:
        coded = [(fit.schema.predictors[x], c) for x, c in zip(own.term, own.codings, strict=True)]
        table = coefficients[own.columns].reshape(list(map(len, own.suffixes)), order="F")
        factors_first = sorted(range(len(coded)), key=lambda at: coded[at][1] is None)
        coded, table = [coded[at] for at in factors_first], table.transpose(factors_first)
        parts.append(_term(coded, table, expressions))
    for offset in fit.schema.offsets:
        with naming(offset.label):
            parts.append(expressions.number(offset.node))
    eta = total(parts or ["0E0"], "\n+ ")
    return _normal(eta) if fit.link.name == "probit" else _INVERSE_LINKS[fit.link.name].format(eta)


def _term(coded: Sequence[Coded], table: Floats, expressions: Expressions) -> str:
    """`table` holds the term's coefficients, with an axis for each variable."""
    if not coded:
        return number(float(table))
    (variable, coding), rest = coded[0], coded[1:]
    with naming(variable.label):
        if coding is not None:
            by_level = np.tensordot(coding.dense(), table, 1)
            categories = categories_of(variable, expressions)
            return categories.choose(_term(rest, own, expressions) for own in by_level)
        if not rest:
            return combination(variable, expressions, table)
        if not variable.columns:
            return f"{_term(rest, table[0], expressions)} * {expressions.number(variable.node)}"
        products = [
            f"{_term(rest, own, expressions)} * {combination(variable, expressions, unit)}"
            for own, unit in zip(table, np.eye(len(table)), strict=True)
        ]
        return f"({total(products)})"


def _normal(eta: str) -> str:
    """Few databases have the normal distribution. Its tail over the density is smooth in t."""

    def ratio(t: Floats) -> Floats:
        return np.asarray(scipy.special.erfcx(4 * (1 + t) / (1 - t) / math.sqrt(2)) / 2)

    fitted = Chebyshev.interpolate(ratio, 18, (-1, (_FAR - 4) / (_FAR + 4)))
    series = polynomial("t", list(fitted.convert(kind=Polynomial).coef))
    z = "probit_score"  # not likely to be the name of a column
    return (
        f"(SELECT CASE WHEN {z} > {_FAR} THEN 1E0 WHEN {z} < -{_FAR} THEN 0E0\n"
        f"ELSE ABS(CASE WHEN {z} > 0 THEN 1E0 ELSE 0E0 END - EXP(-{z} * {z} / 2)\n"
        f"* {series}) END\n"
        f"FROM (SELECT {z}, (ABS({z}) - 4E0) / (ABS({z}) + 4E0) AS t FROM (SELECT\n{eta}\n"
        f"AS {z}) AS probit_1) AS probit_2)"
    )
