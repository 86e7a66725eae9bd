"""Every kind of model against every question. The grid in the manual says what must happen."""

import inspect
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._document.result import Result
from statreg._models.likelihood.newton import Point
from tests.storage.kinds import DATA
from tools.questions import QUESTIONS, Case, members

pytestmark = pytest.mark.filterwarnings("error", "ignore::statreg.StatregWarning")

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "questions.md"
WORKS, DEPENDS, REFUSES, ABSENT = "✓", "some", "no", ""

# The grid's columns, each with models that between them show what depends on the model.
KINDS = {
    "fit": ['fit("time ~ x + g", d)'],
    "fit, absorbed": ['fit("time ~ x + g | hours", d)'],
    "fit, instruments": ['fit("time ~ g | x ~ count", d)'],
    "glm": [
        'glm("event ~ x + g", d, family="binomial")',
        'glm("count ~ x + g", d, family="negative_binomial")',
    ],
    "glm, absorbed": [
        'glm("event ~ x + g | hours", d, family="binomial")',
        'glm("count ~ x + g | hours", d, family="poisson")',
    ],
    "lmer": ['lmer("y ~ x + g + (1 | firm)", d)'],
    "glmer": [
        'glmer("event ~ x + g + (1 | hours)", d, family="binomial")',
        'glmer("count ~ x + g + (1 | hours)", d, family="poisson")',
    ],
    "polr": ['polr("rating ~ x + g", d)'],
    "multinom": ['multinom("rating ~ x + g", d)'],
    "coxph": ['coxph("Surv(time, event) ~ x + g", d)'],
    "rpart": [
        'rpart("rating ~ x + g", d, xval=2)',
        'rpart("Surv(time, event) ~ x + g", d, xval=2)',
    ],
}
CLASSES = [getattr(sr, name) for name in sr.__all__ if name.endswith(("Model", "Tree"))]
FITTERS = [sr.fit, sr.fit_each, sr.glm, sr.lmer, sr.glmer, sr.polr, sr.multinom, sr.coxph, sr.rpart]


@cache
def cases(kind):
    return [Case(eval(f"sr.{call}", {"sr": sr, "d": DATA}), DATA, "x", "g") for call in KINDS[kind]]


def public(kind):
    """A tree is a result too, whose formats are no questions."""
    return {name for name in dir(kind) if name[0] != "_" and not hasattr(Result, name)}


@cache
def grid():
    """Read the manual's tables as {question: {kind: mark}}."""
    lines = [line for line in PAGE.read_text("utf-8").splitlines() if line.startswith("| ")]
    marks = {}
    for first, *cells in ([own.strip() for own in line.split("|")[1:-1]] for line in lines):
        if first == "Question":
            assert cells == list(KINDS)
        elif len(cells) == len(KINDS):
            for name in re.findall(r"`([\w.]+)`", first):
                assert name not in marks
                marks[name] = dict(zip(KINDS, cells, strict=True))
    return marks


def plainest(name):
    start = name if name.startswith("sr.") else f"model.{name}"
    own = [q for q in QUESTIONS if re.match(rf"{re.escape(start)}\b", q)]
    return (own or [q for q in QUESTIONS if q.endswith(f".{name}")])[0]


def mark(kind, name):
    if not name.startswith("sr.") and not hasattr(type(cases(kind)[0].model), name):
        return ABSENT
    marks = set()
    for case in cases(kind):
        try:
            answer = case.ask(plainest(name))
        except sr.StatregError:
            marks.add(REFUSES)
            continue
        marks.add(WORKS)
        if hasattr(case.model, "coef") and "(Intercept)" not in "".join(case.model.coef.index):
            assert name == "to_r" or "(Intercept)" not in str(answer), name
    return marks.pop() if len(marks) == 1 else DEPENDS


@pytest.mark.parametrize("kind", KINDS)
def test_each_cell_is_as_the_manual_says(kind):
    found = {name: mark(kind, name) for name in grid()}
    assert found == {name: marks[kind] for name, marks in grid().items()}


def test_the_grid_has_every_class_and_every_question():
    assert {type(cases(kind)[0].model) for kind in KINDS} == set(CLASSES)
    every = set().union(*map(public, CLASSES))
    assert {name for name in grid() if not name.startswith("sr.")} == every
    assert {name for question in QUESTIONS for name in members(question)} | {"steps"} == every


@pytest.mark.parametrize("kind", CLASSES)
def test_no_class_has_a_method_only_to_refuse(kind):
    columns = [name for name in KINDS if type(cases(name)[0].model) is kind]
    assert [n for n in public(kind) if all(grid()[n][own] == REFUSES for own in columns)] == []


def differences(functions):
    """Name the options whose default, or way of being passed, is not the same everywhere."""
    forms = defaultdict(set)
    for function in functions:
        for name, own in inspect.signature(function).parameters.items():
            forms[name].add((own.kind, own.default))
    return {name for name, own in forms.items() if len(own) > 1}


def test_an_option_is_the_same_on_every_model():
    found = {
        name: differences(getattr(kind, name) for kind in CLASSES if hasattr(kind, name))
        for name in set().union(*map(public, CLASSES))
        if any(inspect.isfunction(getattr(kind, name, None)) for kind in CLASSES)
    }
    # Each of these follows the R function that it stands for.
    assert {name: own for name, own in found.items() if own} == {"anova": {"type"}}
    assert differences(FITTERS) == {"family", "link", "tol"}


@pytest.mark.parametrize("fitter", FITTERS)
def test_every_fitter_takes_the_common_options(fitter):
    names = list(inspect.signature(fitter).parameters)
    assert names[:2] == ["formula", "data"]
    assert {"weights", "subset", "variables", "n_jobs", "progress"} <= set(names)


@pytest.mark.parametrize("kind", KINDS)
def test_every_prediction_treats_rows_alike(kind):
    """Rows keep their labels, the default is the rows used, and a new level is refused or NaN."""
    model = cases(kind)[0].model
    strange = DATA[:3].assign(g=["a", "new", "b"])
    for name in ("predict", "predict_proba", "predict_terms", "predict_interval", "predict_node"):
        if grid()[name][kind] in (WORKS, DEPENDS):
            ask = getattr(model, name)
            pd.testing.assert_frame_equal(pd.DataFrame(ask()), pd.DataFrame(ask(DATA)))
            assert list(ask(DATA.iloc[4]).index) == ["case 4"]
            with pytest.raises(sr.DataError, match="new"):
                ask(strange)
            with pytest.warns(sr.StatregWarning, match="new"):
                assert ask(strange, unseen="missing").index.equals(strange.index)


@pytest.mark.parametrize("kind", ["glm", "glm, absorbed", "glmer"])
def test_the_second_class_has_the_predicted_probability(kind):
    model = cases(kind)[0].model
    chances = model.predict_proba(DATA)
    assert list(chances) == [0, 1]
    np.testing.assert_allclose(chances, np.c_[1 - model.predict(DATA), model.predict(DATA)])


@pytest.mark.parametrize("kind", ["coxph", "polr", "fit, absorbed"])
@pytest.mark.parametrize("question", ["test", "estimate"])
def test_an_intercept_that_is_not_shown_cannot_be_named(kind, question):
    ask = getattr(cases(kind)[0].model, question)
    with pytest.raises(sr.FormulaError, match="Its coefficients are x, gb"):
        ask("wrong")
    with pytest.raises(sr.FormulaError, match="no coefficient"):
        ask("(Intercept)")


def test_intervals_for_the_rows_used_take_their_weights():
    model = sr.fit("y ~ x + z", DATA, weights="hours")
    given = model.predict_interval(DATA.dropna(), kind="prediction", weights="hours")
    pd.testing.assert_frame_equal(model.predict_interval(kind="prediction"), given)


@pytest.mark.parametrize("kind", ["fit", "glm", "glm, absorbed", "lmer", "polr", "coxph"])
def test_plot_terms_draws_what_predict_terms_gives(kind):
    model = cases(kind)[0].model
    drawn = model.plot_terms().axes[0].lines[0].get_ydata()
    np.testing.assert_allclose(drawn, model.predict_terms()["x"].iloc[DATA.x.argsort()])


@pytest.mark.parametrize("kind", KINDS)
def test_rows_in_place_of_a_formula_are_refused(kind):
    with pytest.raises(sr.FormulaError, match=r"update\(data="):
        cases(kind)[0].model.update(DATA)


def test_one_row_can_be_counted_as_it_can_be_predicted():
    model = cases("glm")[0].model
    assert str(model.confusion(DATA.iloc[0])) == str(model.confusion(DATA[:1]))


def test_a_summary_quotes_a_coefficient():
    """R's summary() and confint() give these figures."""
    cars = sr.datasets.load("mtcars")
    quoted = sr.fit("mpg ~ wt", cars).summary().inline("wt")
    assert quoted == "b = -5.34, 95% CI -6.49 to -4.20, t(30) = -9.56, p < .001"
    quoted = sr.glm("am ~ wt", cars, family="binomial").summary().inline("wt")
    assert quoted.endswith("z = -2.80, p = .005")


@pytest.mark.parametrize(("pruning", "folds"), [({"leaves": 3}, 0), ({"rule": "min"}, 10)])
def test_a_refit_for_predictions_has_folds_only_where_they_choose_the_tree(pruning, folds):
    fit = sr.rpart("y ~ x + z + g", DATA).prune(**pruning)._fit
    request = fit.request.on_rows(DATA[10:], None, None)
    quick, whole = fit.refit_to_predict(request), fit.refit(request)
    assert quick.options.folds == folds
    np.testing.assert_array_equal(*(own.predict(own.frame(DATA)) for own in (quick, whole)))


@pytest.mark.parametrize(
    "call",
    [
        'fit("y ~ x + g", d, weights="hours")',
        'glm("count ~ x + g", d, family="negative_binomial")',
        'lmer("y ~ x + g + (1 | firm)", d, reml=False)',
        'polr("rating ~ x + g", d, weights="hours")',
        'multinom("rating ~ x + g", d, weights="hours")',
        'coxph("Surv(time, event) ~ x + g", d)',
    ],
)
def test_a_criterion_is_the_same_wherever_it_stands(call):
    model = eval(f"sr.{call}", {"sr": sr, "d": DATA})
    for figures in (model.glance(), model.best_subsets().to_frame().iloc[-1]):
        assert [figures["aic"], figures["bic"]] == pytest.approx([model.aic, model.bic])


def test_a_profile_limit_that_is_not_found_warns_on_every_model(monkeypatch):
    monkeypatch.setattr("statreg._models.likelihood.profile._distance", lambda *_: np.nan)
    with pytest.warns(sr.StatregWarning, match="A profile limit of x, gb and gc is NaN"):
        cases("polr")[0].model.confint()


@pytest.mark.parametrize(("fitter", "y"), [(sr.polr, "rating"), (sr.coxph, "Surv(time, event)")])
def test_an_offset_on_the_wrong_scale_is_named(fitter, y):
    with pytest.raises(sr.DataError, match=r"offset\(log"):
        fitter(f"{y} ~ x + offset(1e6 * y)", DATA)


def test_a_step_that_overflows_both_ways_leaks_no_warning():
    assert not Point(0.0, np.zeros(2), np.diag([np.inf, -np.inf])).is_possible


@pytest.mark.parametrize("kind", KINDS)
def test_a_score_that_meets_a_new_level_names_a_way_on(kind):
    model, rows = cases(kind)[0].model, DATA.assign(g=["new", *DATA.g[1:]])
    with pytest.raises(sr.DataError, match=r"'new'.*evaluate\(model, data="):
        model.score(rows)
    assert sr.evaluate(model, data=rows).to_frame().loc["nobs"].min() >= len(DATA) - 1
    with pytest.raises(sr.DataError, match=r"which the model needs\.$"):
        model.score(DATA.drop(columns="x"))


def test_an_estimate_whose_slope_underflows_is_not_called_a_constant():
    assert "no slope" in str(sr.fit("y ~ x", DATA).estimate("exp(-1e4 * x)"))


def test_a_class_that_is_a_negative_number_names_its_coefficients():
    model = sr.multinom("side ~ x", DATA.assign(side=DATA.g.map({"a": -2, "b": -1, "c": 1})))
    found = model.estimate(["-1:x", "-(1:x)"]).to_frame().estimate
    assert found.tolist() == pytest.approx([model.coef["-1:x"], -model.coef["1:x"]])
