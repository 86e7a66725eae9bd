"""with_caption and inline, which every result has."""

import pickle
from math import inf, nan

import docx
import pandas as pd
import pytest

import statreg as sr
from statreg._document import apa
from statreg._document.result import TableResult

CARS = sr.datasets.load("mtcars")
RESULTS = {
    "summary": lambda: sr.fit("mpg ~ wt", CARS).summary(),
    "anova": lambda: sr.fit("mpg ~ wt", CARS).anova(),
    "diagnosis": lambda: sr.fit("mpg ~ wt", CARS).diagnose(),
    "description": lambda: sr.describe(CARS),
    "tree": lambda: sr.rpart("mpg ~ wt", CARS),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_caption_reaches_every_format_of_a_new_result(kind):
    plain = RESULTS[kind]()
    before = str(plain)
    captioned = plain.with_caption("Old", label="tab:cars").with_caption("Road tests")
    assert type(captioned) is type(plain) and str(plain) == before
    again = pickle.loads(pickle.dumps(captioned))
    for text in (str(again), again.to_markdown(), again.to_html()):
        assert text.count("Road tests") == 1 and "Old" not in text
    assert "\\caption{Road tests}\n\\label{tab:cars}" in captioned.to_latex()


def test_a_caption_goes_with_its_table_into_a_report():
    assert "Road tests" in str(sr.report(sr.describe(CARS).with_caption("Road tests")))


def test_a_summarys_caption_goes_on_its_coefficients():
    latex = RESULTS["summary"]().with_caption("Road tests").to_latex()
    assert "Estimate" in latex.split("Road tests")[1].split(r"\midrule")[0]


def test_a_captions_own_number_is_the_tables_number(tmp_path):
    table = sr.describe(CARS).with_caption("Table 3. Cars")
    assert str(table).startswith("Table 3. Cars\n")
    table.save(tmp_path / "a.tex")
    table.save(tmp_path / "a.docx")
    latex, word = (tmp_path / "a.tex").read_text("utf-8"), docx.Document(tmp_path / "a.docx")
    assert r"\setcounter{table}{2}" in latex and r"\caption{Cars}" in latex
    assert word.paragraphs[0].text == "Table 3. Cars"


def test_a_reports_caption_is_its_title():
    document = sr.report(CARS[:2], title="Old")
    assert str(document.with_caption("New")) == str(document).replace("Old", "New")
    with pytest.raises(sr.StatregError, match="Leave label out"):
        document.with_caption("New", label="a")


@pytest.mark.parametrize(("text", "label"), [(None, None), ("a", "a}\\input{x"), ("a", 1)])
def test_bad_captions_are_refused(text, label):
    with pytest.raises(sr.StatregError, match=r"caption is text|cannot name a table"):
        sr.describe(CARS).with_caption(text, label=label)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (apa.p_clause(0.0094), "p = .009"),
        (apa.p_clause(0.00099), "p < .001"),
        (apa.p_clause(1), "p > .999"),
        (apa.phrase(apa.statistic_clause("z", -0.001), apa.p_clause(nan)), "z = 0.00"),
        (apa.statistic_clause("F", 7.287, 2, 28.0), "F(2, 28) = 7.29"),
        (apa.statistic_clause("t", -1.861, 17.776), "t(17.78) = -1.86"),
        (apa.statistic_clause("r", -0.868, 30, bounded=True), "r(30) = -.87"),
        (apa.number(0.999, bounded=True), "1.00"),
        (apa.estimate_clause("OR", 2.791, 1.288, 6.05, ratio=True), "OR 2.79, 95% CI 1.29 to 6.05"),
        (apa.estimate_clause("OR", 0.02, 0.0011, 4, ratio=True), "OR 0.020, 95% CI 0.0011 to 4.00"),
        (apa.estimate_clause("b =", 0.003, 0.002, 0.004), "b = 0.0030, 95% CI 0.0020 to 0.0040"),
        (apa.estimate_clause("M =", 2, 1, inf, level=0.9), "M = 2.00, 90% CI 1.00 to Inf"),
        (apa.estimate_clause("d =", 0.5), "d = 0.50"),
    ],
)
def test_apa_formats(text, expected):
    assert text == expected


def p_of(row):
    return apa.p_clause(row["p"])


KEYS = {"term": ["age", "age", "sex", "rest"], "model": ["a", "b", "a", "a"]}
FRAME = pd.DataFrame(KEYS | {"p": [0.1, 0.2, 0.3, nan]})


@pytest.mark.parametrize("frame", [FRAME, FRAME.set_index(list(KEYS))])
def test_inline_finds_a_row_or_says_which_there_are(frame):
    result = pickle.loads(pickle.dumps(TableResult(frame, [], p_of)))
    assert result.inline("sex") == "p = .300"
    assert result.with_caption("A").inline(("age", "b")) == "p = .200"
    for row, message in [
        (None, r"several rows.*\('age', 'b'\) and \('sex', 'a'\)\."),
        ("age", r"Several rows match 'age'.*\('age', 'a'\) and \('age', 'b'\)\."),
        ("sexe", "no row 'sexe'. Did you mean 'sex'"),
        ("rest", "'rest' has no test or estimate"),
    ]:
        with pytest.raises(sr.StatregError, match=message):
            result.inline(row)


def test_inline_needs_no_row_where_one_has_a_phrase():
    assert TableResult(FRAME[2:], [], p_of).inline() == "p = .300"


def test_phrases_are_made_only_when_asked_for():
    asked = []
    result = TableResult(FRAME, [], lambda row: asked.append(row["term"]) or "text")
    assert (result.inline("sex"), asked) == ("text", ["sex"])


def test_inline_says_where_there_is_nothing_to_quote():
    for result in (TableResult(FRAME, []), sr.report("Words.")):
        with pytest.raises(sr.StatregError, match="no test or estimate to quote"):
            result.inline()
