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
