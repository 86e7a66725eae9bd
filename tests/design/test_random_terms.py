"""lme4's notation, as far as every kind of model meets it."""

import pandas as pd
import pytest

import statreg as sr
from statreg._formula import expand, updated_text

TRIALS = pd.DataFrame({"id": [1, 1, 2, 2, 3, 3], "phase": list("ababab"), "y": [1, 2, 4, 3, 7, 5]})


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (". ~ . + z", "y ~ a + b + z + (x || g) + (1 | h)"),
        ("~ .^2", "y ~ a + b + a:b + (x || g) + (1 | h)"),
        (". ~ . - (x || g) + (x | g)", "y ~ a + b + (1 | h) + (x | g)"),
        ("log(.) ~ z + (1 | k)", "log(y) ~ z + (1 | k)"),
    ],
)
def test_an_update_carries_the_random_terms(change, expected):
    assert updated_text(expand("y ~ a + (x || g) + b + (1 | h)", ()), change) == expected


def test_their_variables_belong_to_the_formula_but_are_no_predictors():
    formula = expand("y ~ (log(x) | a/b) - 1 + z", ())
    assert list(formula.variables) == ["y", "z", "log(x)", "a", "b"]
    assert (formula.predictors, formula.intercept) == (("z",), False)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ phase + (1 | id)", r"lmer\(\)"),
        ("y ~ phase + (phase || id)", r"lmer\(\)"),
        ("y ~ phase * (1 | id)", "stands alone"),
        ("y ~ phase - (1 | id)", "not among the random terms"),
        ("y ~ (. | id)", "Name columns"),
        ("y ~ I((id > 1 || y > 2))", r"Write \|"),
        ("y ~ phase + Error(id/phase)", r"formula y ~ phase \+ \(1 \| id\) and"),
        ("y ~ id + Error(id:phase)", r"give fit\(\) the formula y ~ id\n"),
    ],
)
def test_fit_names_the_remedy(formula, words):
    with pytest.raises(sr.FormulaError, match=words):
        sr.fit(formula, TRIALS)


def test_a_stratum_with_repeated_rows_gets_a_term():
    with pytest.raises(sr.FormulaError, match=r"\(1 \| id\) \+ \(1 \| id:phase\)"):
        sr.fit("y ~ phase + Error(id/phase)", pd.concat([TRIALS, TRIALS]))
