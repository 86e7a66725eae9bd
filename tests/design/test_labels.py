"""Expressions and levels in a reader's words."""

import pytest

import statreg as sr
from statreg._design import Labels
from statreg._formula import parse_expression


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("`Promo?`", "Promo?"),
        ("relevel(factor(x), ref = 'b')", "Dose"),
        ("cut(breaks = 3, x = x)", "Dose"),
        ("log(x + 1)", "log of (Dose + 1)"),
        ("log(x, base = 2)", "base-2 log of Dose"),
        ("I(x^2)", "Dose squared"),
        ("I((x - 100000) * z)", "(Dose - 100000) × z"),
        ("ns(x, df = 3)", "Dose (spline)"),
        ("I(z == 'a' & x >= 3)", "z = a and Dose ≥ 3"),
        ("sin(x)", "sin of Dose"),
        ("log(z)", "Size"),
    ],
)
def test_expressions_hold_no_code(code, words):
    assert Labels({"x": "Dose", "log(z)": "Size"}).expression(parse_expression(code)) == words


def test_levels_are_worded_and_a_column_names_no_level():
    cars = sr.datasets.load("mtcars").assign(cyl6=lambda d: d.qsec)
    cars.attrs["labels"] = {"cyl8": "Eight", "cyl6": "Quarter mile", "drat": "Unused"}
    cut = "cut(disp * 10, c(-Inf, 1000, 2000, Inf))"
    schema = sr.fit(f"mpg ~ factor(cyl) + cyl6 + {cut}", cars)._fit.schema
    labels = Labels.of(schema, {"factor(cyl)4": "Four"})
    cylinders, _, size = schema.predictors.values()
    assert [labels.level(cylinders, level) for level in cylinders.levels] == ["Four", "6", "Eight"]
    ranges = ["up to 1000", "over 1000 to 2000", "over 2000"]
    assert [labels.level(size, level) for level in size.levels] == ranges
    assert "drat" not in schema.labels
