import datetime
import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import statreg as sr
from statreg._design import Labels
from statreg._document.blocks import Picture, Table
from statreg._reporting.findings.evidence import Findings


@pytest.fixture(scope="module")
def penguins():
    return sr.datasets.load("penguins")


def in_order(text, *phrases):
    rest = " ".join(text.split())
    for phrase in phrases:
        _, found, rest = rest.partition(phrase)
        assert found, phrase


def test_own_parts_keep_their_order_and_stay_text():
    figure = Figure()
    figure.subplots().plot([1, 2])
    frame = pd.DataFrame({"<i>": [1.5]})
    html = sr.report("# Aim\n\nIs <b> *bold*?", {"Costs": frame, "Trend": figure}).to_html()
    in_order(html, "Aim</h", "Is &lt;b&gt; *bold*?", "Costs", "&lt;i&gt;", "<img", "Trend")


def test_a_table_without_a_caption_is_parted_from_the_table_above():
    frame = pd.DataFrame({"x": [1.5]})
    assert sr.report(frame, frame).to_html().count("<hr") == 1
    assert sr.report(frame, {"Costs": frame}, "Text.", frame).to_html().count("<hr") == 0


@pytest.mark.parametrize(
    ("parts", "remedy"), [((), "at least one"), (([1],), r"report\(\*parts\)"), ((len,), "Call it")]
)
def test_what_is_no_part_names_the_remedy(parts, remedy):
    with pytest.raises(sr.StatregError, match=remedy):
        sr.report(*parts)


CODE = re.compile(r"\w\(|`|\de[-+]\d|Intercept|Signif|emmean|lower\.CL|Pr\(|TRUE|\^|~|\w:\w")
LABELS = {"body_mass": "Body mass (g)", "flipper_len": "Flipper length (mm)"}
LABELS |= {"bill_len": "Bill length (mm)", "bill_dep": "Bill depth (mm)", "Heavy?": "Heavy"}
FITS = {
    "linear": lambda d: sr.fit("I(body_mass * 1e6) ~ species * sex + ns(flipper_len, 3)", d),
    "logged": lambda d: sr.fit("log(body_mass) ~ ordered(year) + I(bill_len / 1e9) + `Heavy?`", d),
    "cut": lambda d: sr.fit("bill_len ~ cut(body_mass, 3) + I(bill_dep > 17)", d, vcov="HC3"),
    "logistic": lambda d: sr.glm("`Heavy?` ~ log(bill_len) + sex", d, family="binomial"),
    "tree": lambda d: sr.rpart("factor(sex) ~ I(body_mass * 1e3) + factor(year) + bill_dep", d),
    "mixed": lambda d: sr.lmer("bill_len ~ sex + scale(bill_dep) + (1 | factor(year))", d),
    "absorbed": lambda d: sr.fit("bill_len ~ sex + log(bill_dep) | species^year", d),
    "counts": lambda d: sr.glm("body_mass ~ sex + island", d, family="negative_binomial"),
    "ordered": lambda d: sr.polr("cut(body_mass, 3, ordered_result = TRUE) ~ sex + bill_len", d),
    "mixed events": lambda d: sr.glmer(
        "`Heavy?` ~ scale(bill_len) + (1 | species)", d, family="binomial"
    ),
    "instruments": lambda d: sr.fit("log(body_mass) ~ sex | log(bill_len) ~ log(flipper_len)", d),
    "absorbed counts": lambda d: sr.glm("body_mass ~ log(bill_dep) | species", d, family="poisson"),
    "rates": lambda d: sr.glm("body_mass ~ sex + offset(log(bill_len))", d, family="quasipoisson"),
    "tree of means": lambda d: sr.rpart("log(body_mass) ~ I(bill_len / 1e9) + sex", d, maxdepth=2),
    "tree of rates": lambda d: sr.rpart(
        "cbind(bill_len, body_mass) ~ factor(sex) + bill_dep", d, maxdepth=2
    ),
    "tree of times": lambda d: sr.rpart("Surv(bill_len, `Heavy?`) ~ sex + bill_dep", d, maxdepth=2),
    "classes": lambda d: sr.multinom("island ~ sex + bill_dep", d),
    "times": lambda d: sr.coxph("Surv(bill_len, `Heavy?`) ~ sex + log(bill_dep)", d),
}


@pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
@pytest.mark.parametrize("kind", FITS)
def test_a_reader_meets_no_code_before_the_methods(penguins, kind):
    model = FITS[kind](penguins.assign(**{"Heavy?": penguins.body_mass > 4000}))
    own = [model.anova(), model.means("species"), model.pairwise("sex")] if kind == "linear" else []
    sections = ["summary", "data", "results", "performance", "methods"]
    document = sr.report(model, *own, labels=LABELS, sections=sections)
    text, methods = str(document).split("\nMethods\n")
    pictures = [block.figure for block in document._blocks() if isinstance(block, Picture)]
    drawn = " ".join(own.get_text() for figure in pictures for own in figure.findobj(Text))
    assert not CODE.findall(text) and not CODE.findall(drawn.replace("Intercept", ""))
    assert "_" not in drawn
    names = getattr(model, "coef", pd.Series()).index
    assert not [name for name in (*names, *LABELS) if name in text and name not in penguins]
    assert "_" not in text and "~" in methods
    summary = " ".join(text.partition("\nSummary\n")[2].partition("\nData\n")[0].split())
    assert 3 <= len(re.findall(r"\.(?: |$)", summary)) <= 6
    for number in range(1, text.count("[Figure") + 1):
        assert text.count(f"Figure {number}") >= 2


def test_the_sections_come_in_order_with_the_users_parts_among_them(penguins):
    model = sr.fit("body_mass ~ flipper_len + sex", penguins)
    parts = "Preface.", sr.describe(penguins[["year"]]), model, "Aside.", "# Discussion\n\nEnd."
    text = str(sr.report(*parts, title="Mass", author="Team", date=datetime.date(2020, 5, 1)))
    in_order(text, "Mass", "Team", "1 May 2020", "Preface.", "Summary", "Data", "333 of the 344")
    in_order(text, "sex (11)", "year", "Results", "Aside.", "How well", "Discussion", "Methods")
    assert "The variables" not in text and "Call:" not in text


def test_models_of_one_response_share_their_tables(penguins):
    small, large = (sr.fit(f"body_mass ~ {right}", penguins) for right in ("sex", "sex + island"))
    tree = sr.rpart("body_mass ~ species", penguins).with_caption("By species")
    blocks = sr.report(small, large, tree, sections=["results", "performance"])._blocks()
    estimates, _, scores = (block for block in blocks if isinstance(block, Table))
    assert [span.text for span in estimates.spans] == ["Model 1", "Model 2"]
    assert scores.header == ("", "Model 1", "Model 2", "By species", "Baseline")


def test_an_evaluation_replaces_the_reports_own(penguins):
    model = sr.fit("body_mass ~ flipper_len", penguins[::2])
    scores = sr.evaluate(model, data=penguins[1::2])
    text = str(sr.report(model, scores, sections=["summary"]))
    error = scores.to_frame().loc["rmse"].iloc[0]
    assert f"On the rows held out, the typical error of a prediction was {error:.0f}," in text


def test_two_hundred_dummies_stay_short():
    random = np.random.default_rng(1)
    data = pd.DataFrame(random.integers(0, 2, (1000, 200))).add_prefix("d")
    data = data.assign(y=data.d7 + random.normal(size=1000), firm=np.arange(1000) % 200)
    for right in ("d7 + factor(firm)", ". - firm"):
        text = str(sr.report(sr.fit(f"y ~ {right}", data), sections=["data", "results"]))
        assert len(text.splitlines()) < 130 and "with “d7” than without" in text


def test_an_analyst_gets_printouts_and_remedies_and_a_reader_the_doubt(penguins):
    model = sr.fit("body_mass ~ bill_dep", penguins.assign(body_mass=(penguins.bill_dep - 17) ** 4))
    reader, analyst = (str(sr.report(model, audience=who)) for who in ("reader", "analyst"))
    assert "note that the model misses a curve" in reader and "Not checked" in reader
    assert "a missed curve in bill dep" in " ".join(reader.split())
    for words in ("Call:", "Durbin-Watson", "with_vcov"):
        assert words in analyst and words not in reader


def test_a_dask_model_has_the_same_results(penguins):
    whole, parted = (
        str(sr.report(sr.fit("body_mass ~ flipper_len + species", data), sections=["results"]))
        for data in (penguins, dd.from_pandas(penguins, 3))
    )
    assert whole == parted


@pytest.mark.parametrize(
    "options", [{"sections": ["result"]}, {"audience": "me"}, {"labels": ["a"]}, {"date": 2020}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(sr.StatregError, match=next(iter(options))):
        sr.report("Words.", **options)


def test_the_checks_name_variables_by_their_labels():
    model = sr.fit("mpg ~ wt + hp", sr.datasets.load("mtcars"))
    text = " ".join(str(sr.report(model, labels={"wt": "Weight", "hp": "Power"})).split())
    assert "a curve in each of weight and power" in text


def test_an_analysts_rules_have_the_labels_and_the_printouts_have_rs_names():
    cars, labels = sr.datasets.load("mtcars"), {"wt": "Weight"}
    models = sr.rpart("mpg ~ wt", cars), sr.fit("mpg ~ wt", cars)
    text = str(sr.report(*models, labels=labels, audience="analyst", sections=["appendix"]))
    in_order(text, "leaves by Weight", "Weight >=", "Call:", "wt")


def test_a_label_with_a_bracket_is_not_taken_for_a_call():
    cars, labels = sr.datasets.load("mtcars"), {"wt": "Weight (tons)"}
    cars.attrs["labels"] = labels
    model = sr.coxph("Surv(qsec, am) ~ wt", cars)
    text = str(sr.report(model, model.anova(), sections=["appendix"]))
    assert text.count("Weight (tons)") >= 2 and "of tons" not in text


def test_a_results_advice_reaches_a_reader_without_its_code(penguins):
    model = sr.fit("body_mass ~ bill_dep", penguins.assign(body_mass=(penguins.bill_dep - 17) ** 4))
    text = " ".join(str(sr.report(model.diagnose(), sections=[])).split())
    assert "the model misses a curve" in text
    assert "What to do" not in text and not CODE.findall(text)


def test_what_follows_a_description_stays_with_it(penguins):
    parts = sr.describe(penguins[["year"]]), "Aside.", sr.fit("body_mass ~ sex", penguins)
    in_order(str(sr.report(*parts, sections=["data", "results"])), "year", "Aside.", "Results")


def test_a_reports_labels_reach_the_tables_that_it_is_given():
    cars = sr.datasets.load("mtcars")
    small, large = sr.fit("mpg ~ wt", cars), sr.fit("mpg ~ wt + factor(cyl)", cars)
    parts = sr.describe(cars[["wt"]]), sr.compare(small, large), sr.anova(small, large)
    text = str(sr.report(*parts, labels={"wt": "Weight", "cyl": "Cylinders"}, sections=[]))
    in_order(text, "Weight", "Weight", "Cylinders: 6", "Model 2: mpg on Weight and Cylinders")
    assert "wt" not in text


def test_a_trees_priors_and_costs_are_in_words(penguins):
    tree = sr.rpart("sex ~ body_mass", penguins, prior=[0.3, 0.7], loss=[[0, 1], [4, 0]], xval=0)
    text = str(sr.report(tree, sections=["methods"]))
    in_order(text, "0.3 for “female”", "4 for predicting “female” where the truth is “male”")


def test_the_summary_names_the_model_that_predicts_better(penguins):
    models = {name: sr.fit(f"body_mass ~ {name}", penguins) for name in ("year", "species")}
    in_order(str(sr.report(models, sections=["summary"])), "species did better.")


def test_a_tree_of_rates_is_about_what_it_counts(penguins):
    tree = sr.rpart("cbind(bill_len, body_mass) ~ sex", penguins, xval=0)
    text = str(sr.report(tree, labels=LABELS, sections=["results"]))
    in_order(text, "An analysis of body mass", "The tree for body mass", "rate of body mass")


def test_the_summary_owns_up_to_predictions_that_are_no_use(penguins):
    events = sr.glm("sex ~ year", penguins.assign(sex=penguins.sex == "male"), family="binomial")
    in_order(str(sr.report(events, sections=["summary"])), "not clearly better than chance.")
    numbers = sr.fit("bill_len ~ noise", penguins.assign(noise=np.resize([0, 1, 1, 0], 344)))
    in_order(str(sr.report(numbers, sections=["summary"])), "no better than the")


def said(*parts, **options):
    return " ".join(str(sr.report(*parts, sections=["results"], **options)).split())


@pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
@pytest.mark.parametrize("terms", ["factor(cyl) * factor(gear)", "factor(cyl):factor(vs)"])
def test_an_empty_cell_or_a_spare_column_leaves_a_variable_its_test(terms):
    cars = sr.datasets.load("mtcars").assign(vs=lambda d: d.index.str.len() % 2)
    model = sr.fit(f"qsec ~ {terms}", cars)
    smaller = sr.fit(f"qsec ~ {terms.partition(')')[2][1:].lstrip('* ')}", cars)
    p_value = sr.anova(smaller, model).to_frame()["p_value"].iloc[-1]
    fit = model._fit
    cyl = Findings(fit, Labels.of(fit.schema), {}, misses_curve=False).effects[0]
    assert cyl.p_value == pytest.approx(p_value, rel=1e-8)
    assert "no separate test" not in said(model)


def test_two_factors_with_the_same_levels_are_told_apart():
    at = np.arange(80)
    data = {"first": np.where(at % 2, "boy", "girl"), "second": np.where(at % 4 < 2, "boy", "girl")}
    data["y"] = (data["first"] == data["second"]) + np.sin(at) / 10
    assert "where second was “boy”" in said(sr.fit("y ~ first * second", data))


def test_labels_keep_capitals_that_carry_a_meaning():
    model = sr.fit("mpg ~ wt", sr.datasets.load("mtcars"))
    assert "EGFR" not in said(model, labels={"mpg": "eGFR"})
    assert "unit of Gewicht" in said(model, labels={"mpg": "Größe", "wt": "Gewicht"})


def test_a_difference_of_risks_names_its_step():
    x = np.arange(1000)
    data = {"x": x, "y": 1 * (x * 37 % 100 < 25 + x / 20)}
    model = sr.glm("y ~ x", data, family="binomial", link="identity")
    change = 100 * model.predict({"x": [0, 100]}).diff().iloc[1]
    assert f"by {change:.1f} percentage points for each further 100 units" in said(model)


def test_a_shifted_logarithm_has_no_ratios_and_its_own_heading():
    cars = sr.datasets.load("mtcars")
    assert "eometric" not in said(sr.fit("log(carb + 1) ~ wt", cars))
    text = said(sr.fit("log(mpg) ~ wt", cars), sr.fit("mpg ~ wt", cars))
    assert text.startswith("An analysis of mpg =") and "Log of mpg -" in text


def test_a_tree_without_a_split_ranks_like_the_baseline(penguins):
    stump = sr.rpart("sex ~ year", penguins, cp=0.9)
    assert sr.evaluate(stump).to_frame().loc["auc"].tolist() == [0.5, 0.5]


def test_a_column_that_is_mostly_zero_gets_its_mean():
    data = {"claims": [0] * 17 + [1, 2, 5], "cost": np.sin(np.arange(20))}
    text = str(sr.report(sr.fit("cost ~ claims", data), sections=["data"]))
    assert re.search(r"claims.* 0\.4\d? \(1\.\d+\)", text)
