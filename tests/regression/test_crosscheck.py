from dataclasses import replace

import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

ERRORS = [{"vcov": kind} for kind in ("classical", "HC0", "HC1", "HC2", "HC3", "HC4", "HAC")]
ERRORS += [{"cluster": "plant"}, {"cluster": ["plant", "carb"]}]
MODELS = [
    ("mpg ~ wt + twice + factor(am) + offset(qsec)", {"weights": "w"}),
    ("mpg ~ 0 + wt + hp", {}),
    ("vs ~ mpg", {"family": "binomial", "link": "probit"}),
    ("cbind(gear, carb) ~ wt", {"family": "quasibinomial"}),
    ("carb ~ hp + offset(log(gear))", {"family": "poisson", "weights": "w"}),
    ("carb ~ hp", {"family": "quasipoisson"}),
    ("mpg ~ wt", {"family": "gamma", "weights": "carb"}),
    ("mpg ~ wt", {"family": "inverse_gaussian"}),
    ("mpg ~ wt", {"family": "gaussian", "link": "log"}),
]


def fitted(formula, data, **options):
    return (sr.glm if "family" in options else sr.fit)(formula, data, **options)


@pytest.mark.parametrize("errors", ERRORS, ids=str)
@pytest.mark.parametrize(("formula", "options"), MODELS, ids=str)
def test_agrees(cars, formula, options, errors):
    check = fitted(formula, cars, **options, **errors).crosscheck()
    assert check.agrees
    assert {"estimate", "std_error", "p_value", "conf_low"} <= set(check.to_frame().index.levels[0])


@pytest.mark.parametrize(("formula", "options"), MODELS, ids=str)
def test_a_wrong_coefficient_is_found(cars, formula, options):
    model = fitted(formula, cars, **options)
    model._fit.solution.coef[1] *= 1 + 1e-4
    check = model.crosscheck()
    assert not check.agrees and "DIFFER in: Coefficients" in str(check)


@pytest.mark.parametrize("errors", ERRORS[1:], ids=str)
def test_wrong_standard_errors_are_found(cars, errors):
    fit = sr.fit("mpg ~ wt", cars, **errors)._fit
    wrong = replace(fit.estimates, middle=fit.estimates.middle * 1.0001)
    table = sr.LinearModel(replace(fit, estimates=wrong)).crosscheck().to_frame()
    assert table.agrees["estimate"].all() and not table.agrees["std_error"].any()


@pytest.mark.parametrize(
    ("formula", "options", "sentence"),
    [
        ("mpg ~ wt", {}, "2 is added"),
        ("mpg ~ wt + twice", {}, "without twice"),
        ("mpg ~ wt", {"weights": "w"}, "weight zero"),
        ("mpg ~ wt", {"vcov": "HC3"}, "would use z"),
        ("mpg ~ 0 + wt", {}, "about zero"),
        ("mpg ~ wt", {"cluster": "plant"}, "7 degrees of freedom"),
        ("am ~ wt", {"family": "binomial"}, "stops iterating"),
    ],
)
def test_each_convention_is_explained(cars, formula, options, sentence):
    assert sentence in str(fitted(formula, cars, **options).crosscheck())


def test_to_statsmodels_keeps_names_and_errors(cars):
    model = sr.fit("mpg ~ wt + twice + factor(cyl)", cars, weights="w", vcov="HC1")
    results, tidy = model.to_statsmodels(), model.tidy().dropna()
    assert list(results.params.index) == list(tidy.index)
    assert_allclose([results.params, results.bse, results.pvalues], tidy.iloc[:, [0, 1, 3]].T)
