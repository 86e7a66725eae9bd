import dask.dataframe as dd
import pandas as pd
import pytest
from matplotlib.figure import Figure

import statreg as sr


@pytest.fixture(scope="module")
def penguins():
    return sr.datasets.load("penguins")


def in_order(text, *phrases):
    rest = " ".join(text.split())
    for phrase in phrases:
        _, found, rest = rest.partition(phrase)
        assert found, phrase


def test_a_regression_has_every_section_and_its_own_figures(penguins):
    model = sr.fit("body_mass ~ flipper_len + sex", penguins, vcov="HC3")
    text = str(sr.report(model))
    in_order(
        text, "333 of the 344 rows", "sex 11", "Coefficients", "46.98", "1.35", "HC3", "Effects"
    )
    in_order(
        text, "Effects", "R² = 0.806", "Analysis of variance", "Diagnostics", "Methods", "statreg"
    )
    assert text == str(sr.report(model.with_vcov("HC3")))


def test_a_tree_has_every_section_and_three_pictures(penguins):
    report = sr.report(sr.rpart("species ~ bill_len + flipper_len + island", penguins))
    in_order(str(report), "flipper_len < 206.5", "xerror", "importance", "12 of 344", "Methods")
    assert report.to_html().count("<img") == 3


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


def test_the_coefficients_of_a_spline_are_not_plotted(penguins):
    plain, curved = (
        sr.report(sr.fit(f"body_mass ~ {term} + species", penguins)).to_html()
        for term in ("flipper_len", "ns(flipper_len, 3)")
    )
    assert (plain.count("<img"), curved.count("<img")) == (2, 1)


def test_a_dask_model_reports_the_same_but_for_the_plots(penguins):
    formula = "body_mass ~ flipper_len + species"
    whole, parted = (
        str(sr.report(sr.fit(formula, data))) for data in (penguins, dd.from_pandas(penguins, 3))
    )
    assert whole.partition("Diagnostics")[0] == parted.partition("Diagnostics")[0]
    assert "left out. Plotting the residuals needs all rows" in " ".join(parted.split())


@pytest.mark.parametrize(
    ("parts", "remedy"), [((), "at least one"), (([1],), r"report\(\*parts\)"), ((len,), "Call it")]
)
def test_what_is_no_part_names_the_remedy(parts, remedy):
    with pytest.raises(sr.StatregError, match=remedy):
        sr.report(*parts)
