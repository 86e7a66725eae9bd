"""Every kind of result, as a reader's report shows it."""

import pickle
import re

import pandas as pd
import pytest

import statreg as sr
from statreg._design import Labels, ReaderLabels
from statreg._formula import parse_expression

CODE = re.compile(
    r"[a-z]{2}\(|[_`~]|\de[-+]\d|\w:\w|sexmale|speciesG|Signif|Pr\(|\bDf\b|<none>|xerror|Call:"
)
pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


@pytest.fixture(scope="module")
def penguins():
    data = sr.datasets.load("penguins").dropna()
    return data.assign(is_deep=1 * (data.bill_dep > 17))


def linear(d):
    return sr.fit("body_mass ~ log(flipper_len) + species * sex", d)


def logistic(d):
    return sr.glm("is_deep ~ log(flipper_len) + sex", d, family="binomial")


def mixed(d):
    return sr.lmer("body_mass ~ log(flipper_len) + sex + (1 | factor(year))", d)


def cox(d):
    return sr.coxph("Surv(body_mass, is_deep) ~ log(flipper_len) + sex", d)


def instrumented(d):
    return sr.fit("body_mass ~ sex | year | log(bill_len) ~ log(flipper_len)", d)


def tree(d):
    return sr.rpart("species ~ bill_len + log(flipper_len) + sex", d)


RESULTS = {
    **{
        f"{fit.__name__} {question}": lambda d, fit=fit, question=question: getattr(
            fit(d), question
        )()
        for fit, questions in {
            linear: "summary drop1 anova best_subsets boxcox diagnose vif cross_validate effects "
            "crosscheck",
            logistic: "summary drop1 anova confusion diagnose",
            mixed: "summary drop1 variances",
            cox: "summary drop1 diagnose",
            instrumented: "summary diagnose",
            tree: "summary cp_table rules stability confusion",
        }.items()
        for question in questions.split()
    },
    "classes": lambda d: sr.multinom("island ~ sex + bill_dep", d).summary(),
    "a power": lambda d: sr.fit("I(bill_len^5) ~ species", d).boxcox(),
    "add1": lambda d: linear(d).add1("~ . + I(bill_dep^2) + sex:bill_len"),
    "steps": lambda d: linear(d).update(". ~ . + sex:log(year)").step().steps,
    "estimate": lambda d: linear(d).estimate("sexmale / `speciesGentoo:sexmale`"),
    "test": lambda d: linear(d).test("sexmale = `log(flipper_len)`"),
    "nested": lambda d: sr.anova(mixed(d), mixed(d).update(". ~ . + sex:bill_len")),
    "means": lambda d: linear(d).means("species", by="sex"),
    "contrast": lambda d: linear(d).contrast("species", "control"),
    "evaluate": lambda d: sr.evaluate(logistic(d), folds=2),
    "compare": lambda d: sr.compare(linear(d), instrumented(d)),
    "model_table": lambda d: sr.model_table(linear(d), crude=True),
    "describe": lambda d: sr.describe(d, "is_deep", tests=True),
    "overview": lambda d: sr.describe(d),
    "survfit": lambda d: sr.survfit("Surv(body_mass, is_deep) ~ sex", d),
    "log-rank": lambda d: sr.survfit("Surv(body_mass, is_deep) ~ sex", d).test(),
    "t_test": lambda d: sr.t_test("log(bill_len) ~ is_deep", d),
    "crosstab": lambda d: sr.crosstab("~ is_deep + sex", d, percent="row"),
    "correlations": lambda d: sr.correlations(d[["bill_len", "bill_dep"]]),
}


@pytest.mark.parametrize("name", RESULTS)
def test_no_result_shows_a_reader_code_or_a_name_that_has_a_label(penguins, name):
    result = RESULTS[name](penguins)
    text = str(sr.report({"Mine": result}, labels={"sex": "Gender"}, sections=[]))
    assert not CODE.findall(text) and "sex" not in text
    assert "Table 1. Mine" in text


@pytest.mark.parametrize("name", ["linear summary", "model_table", "t_test", "linear effects"])
def test_a_results_own_caption_and_label_stay(penguins, name):
    result = RESULTS[name](penguins).with_caption("Mine", label="tab:mine")
    page = sr.report(result, labels={"sex": "Gender"}, sections=[]).to_html()
    assert '"tab:mine"' in page and "Table 1. Mine" in page


@pytest.mark.parametrize("name", ["model_table", "compare", "linear effects", "linear drop1"])
def test_a_pickled_result_holds_no_model(penguins, name):
    result = RESULTS[name](penguins)
    pickled = pickle.dumps(result)
    assert b"Training" not in pickled and str(pickle.loads(pickled)) == str(result)
    assert "Gentoo" in str(sr.report(pickle.loads(pickled))) or name == "linear drop1"


def test_an_analysts_caption_goes_on_the_coefficients(penguins):
    text = str(sr.report({"Mine": linear(penguins).summary()}, audience="analyst"))
    assert "Estimate" in text.partition("Table 2. Mine\n")[2].splitlines()[0]


def test_a_tables_own_labels_overrule_the_reports(penguins):
    table = sr.compare(linear(penguins), labels={"sex": "Own"})
    text = str(sr.report(table, labels={"sex": "Gender", "species": "Kind"}))
    assert "Adelie for Kind and female for Own" in " ".join(text.split())


def test_a_named_series_keeps_the_names_of_its_values():
    text = str(sr.report({"Sales": pd.Series({"North": 3, "South": 4})}))
    assert re.search(r"Table 1. Sales\n.*North +3", text, re.DOTALL)


def test_a_readers_zero_and_one_are_no_and_yes(penguins):
    assert re.search(r"Characteristic +No +Yes", str(sr.report(RESULTS["describe"](penguins))))


def test_html_has_minus_signs_in_numbers_and_hyphens_in_names():
    page = sr.report(pd.DataFrame({"code": ["-1a"], "change": [-1.5]})).to_html()
    assert ">−1.5<" in page and ">-1a<" in page


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("log(body_mass)", "log of body mass"),
        ("Sepal.Length", "Sepal Length"),
        ("`U.S. net_sales`", "U.S. net sales"),
        ("PM2.5", "PM2.5"),
        ("a_b", "a_b"),  # since another column is called "a b"
        ("scale(wt)", "wt, standardized"),
        ("scale(wt, scale = FALSE)", "wt, centred"),
        ("scale(wt, center = FALSE)", "wt, rescaled"),
        ("Surv(event = died, time = t)", "died"),
        ("Surv(start, stop, died)", "died"),
        ("poly(wt, 2)", "wt (polynomial)"),
        ("poly(wt, hp, degree = 2)", "wt and hp (polynomial)"),
    ],
)
def test_an_expression_without_labels_is_in_plain_words(code, words):
    assert Labels(ReaderLabels(), ["a b"]).expression(parse_expression(code)) == words


def test_a_users_name_is_not_taken_for_a_heading_of_statregs(penguins):
    data = penguins.assign(s=penguins.sex.astype(str).str[0].str.upper())
    model = linear(data)
    for result in (
        sr.crosstab("~ species + s", data),
        sr.describe(data[["year", "s"]], "s", tests=True),
        sr.describe(data[["year"]]),
        sr.compare(model, model, names=["F", "p"]),
    ):
        text = str(sr.report(result, labels={"N": "Nitrogen", "p": "Price"}, sections=[]))
        assert "Nitrogen" not in text and "Price" not in text
        assert set(re.findall(r"\d[\d.,]*\d", str(result))) <= set(re.findall(r"\d[\d.,]*\d", text))


def test_reports_can_be_parts_of_a_report():
    cars = sr.datasets.load("mtcars")
    each = (sr.report(sr.fit(f"{y} ~ wt", cars), sections=["data"]) for y in ("mpg", "hp"))
    text = str(sr.report(*each))
    assert "Table 1 describes" in text and "Table 2 describes" in text


def test_labels_reach_the_variables_that_a_remark_lists():
    cars = sr.datasets.load("mtcars").assign(twice=lambda d: 2 * d.wt)
    model = sr.fit("mpg ~ wt + hp + twice", cars)
    parts = model.diagnose(), model.drop1(), model.vif(), sr.rpart("mpg ~ wt", cars).cp_table()
    text = str(sr.report(*parts, labels={"wt": "Weight", "twice": "Double"}, sections=[]))
    assert "wt" not in text and "twice" not in text


def test_the_name_of_an_estimate_stays_as_it_was_typed(penguins):
    found = linear(penguins).estimate({"R&D": "sexmale", "Gap: log(g)": "sexmale"})
    text = str(sr.report(found))
    assert "R&D" in text and "Gap: log(g)" in text
