"""Means, contrasts and tests of terms in a reader's report, and quoted in a sentence."""

import pickle
import re

import openpyxl
import pytest
from scipy import stats

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
LABELS = {"mpg": "Economy (mpg)", "cyl": "Cylinders", "cyl4": "Four", "cyl6": "Six"}
LABELS |= {"cyl8": "Eight", "wt": "Weight (t)", "am": "Gearbox", "am0": "Auto", "am1": "Manual"}
KINDS = {
    "linear": lambda terms, d: sr.fit(f"mpg ~ {terms}", d),
    "robust": lambda terms, d: sr.fit(f"mpg ~ {terms}", d, vcov="HC3"),
    "clustered": lambda terms, d: sr.fit(f"mpg ~ {terms}", d, cluster="plant"),
    "quasi": lambda terms, d: sr.glm(f"carb ~ {terms}", d, family="quasipoisson"),
    "poisson": lambda terms, d: sr.glm(f"carb ~ {terms}", d, family="poisson"),
    "ordered": lambda terms, d: sr.polr(f"factor(gear) ~ {terms}", d),
    "absorbed": lambda terms, d: sr.fit(f"mpg ~ {terms} | am", d),
    "mixed": lambda terms, d: sr.lmer(f"mpg ~ {terms} + (1 | carb)", d),
}


@pytest.fixture
def labelled(cars):
    cars.attrs["labels"] = LABELS
    return cars


def read(*parts, **options):
    return " ".join(str(sr.report(*parts, sections=[], **options)).split())


def test_contrasts_have_labels_intervals_and_one_note_without_their_model(labelled):
    model = sr.fit("mpg ~ factor(cyl) + wt", labelled)
    result = model.contrast("cyl", "control", adjust="holm")
    row = result.to_frame().iloc[1]
    text = read(result)
    assert (
        f"Eight minus Four {row.estimate:.2f} ({row.conf_low:.2f} to {row.conf_high:.2f})" in text
    )
    assert "by Holm's method and the intervals by Bonferroni's" in text
    assert "Held at the mean: weight = 3.217 t." in text
    assert "Eight minus IV" in read(result, labels={"cyl4": "IV"})
    assert "cyl8 - cyl4" in read(result, audience="analyst")


def test_each_comparison_keeps_its_own_levels(labelled):
    model = sr.fit("mpg ~ factor(cyl) * factor(am)", labelled)
    means = labelled.groupby(["am", "cyl"]).mpg.mean()
    text = read(model.contrast("cyl", "consecutive", by="am"), model.pairwise("am", by="cyl"))
    assert f"Manual Six minus Four {means[1, 6] - means[1, 4]:.2f} " in text
    assert f"Eight minus Six {means[1, 8] - means[1, 6]:.2f} " in text
    assert f"Six Auto minus Manual {means[0, 6] - means[1, 6]:.2f} " in text


def test_a_mean_says_what_kind_it_is(labelled):
    logged = sr.fit("log(mpg) ~ factor(cyl)", labelled)
    means = logged.means("cyl", scale="response")
    assert "geometric means of economy (mpg)" in read(means)
    assert means.inline("4").startswith("geometric mean = ")
    assert "marginal means of log of economy" in read(logged.means("cyl"))
    counts = sr.glm("carb ~ factor(cyl)", labelled, family="poisson")
    assert "on the log scale" in read(counts.means("cyl"))
    assert counts.pairwise("cyl", scale="response").inline("cyl4 / cyl6").startswith("IRR ")


def test_a_caption_and_a_pickle_keep_the_table(labelled):
    result = sr.glm("vs ~ factor(am)", labelled, family="binomial").means("am")
    captioned = pickle.loads(pickle.dumps(result.with_caption("Mine")))
    assert read(captioned) == read(result).replace("Marginal means by gearbox", "Mine")


@pytest.mark.parametrize("kind", KINDS)
def test_no_table_has_code_or_a_name_from_r(labelled, kind):
    model = KINDS[kind]("factor(cyl) + wt", labelled)
    text = read(model.anova(2), model.means("cyl"), model.contrast("cyl", "poly"))
    assert not re.search(r"\bcyl(?!i)|factor\(|\bwt\b|\w=|emmean|Pr\(|Signif|\de[-+]\d", text)


@pytest.mark.parametrize("kind", KINDS)
def test_a_quoted_test_has_the_degrees_of_freedom_of_its_p_value(cars, kind):
    fits = [KINDS[kind](terms, cars) for terms in ("wt", "wt + drat", "wt + drat + hp")]
    results = sr.anova(*fits), fits[2].test("drat = 0"), fits[2].anova(2)
    for result, position in zip(results, (1, 0, 1), strict=True):
        row = result.to_frame().iloc[position]
        symbol, df = re.match(r"(F|χ²)\((.*?)\)", result.inline(row.name)).groups()
        reference = (stats.f if symbol == "F" else stats.chi2)(*map(float, df.split(", ")))
        assert reference.sf(row.statistic) == pytest.approx(row.p_value, rel=1e-3)


def test_text_in_apa_style_takes_the_zeros_from_the_tables(labelled, tmp_path):
    tests = sr.fit("mpg ~ wt + factor(cyl)", labelled).anova(2, effect_sizes=True)
    assert "7.29 0.003 0.34" in read(tests)
    quoted = f"Cylinders mattered, {tests.inline('factor(cyl)')}."
    assert "18.08 < .001 .39" in read(quoted, tests)
    sr.report(quoted, sr.t_test("mpg ~ am", labelled), sections=[]).save(tmp_path / "a.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert 0.001 in [cell for sheet in sheets for row in sheet.values for cell in row]


def test_long_lines_of_text_run_on():
    wrapped = "This sentence was wrapped where the line\nof code ended.\nShort\nlines stay."
    assert "line of code ended.\nShort\nlines" in str(sr.report(wrapped, sections=[]))


def test_random_effects_in_words(penguins):
    penguins.attrs["labels"] = {"species": "Species", "bill_dep": "Bill depth"}
    variances = sr.lmer("body_mass ~ bill_dep + (bill_dep | species)", penguins).variances()
    frame = variances.to_frame()
    assert f"Correlation of intercept and Bill depth {frame.correlation[2]:.2f}" in read(variances)
    assert "Species (3) SD of intercept" in read(variances)
    assert variances.inline("Residual") == f"SD = {frame.std_dev[3]:.2f}"


def test_every_diagnostic_test_can_be_quoted(cars):
    linear = sr.fit("mpg ~ wt + hp", cars).diagnose()
    # R: lmtest's bptest, resettest and dwtest, and shapiro.test of the residuals.
    assert linear.inline("breusch_pagan") == "χ²(2) = 0.88, p = .644"
    assert linear.inline("shapiro_wilk") == "W = .93, p = .034"
    assert linear.inline("reset") == "F(2, 27) = 7.24, p = .003"
    assert linear.inline("durbin_watson") == "DW = 1.36, p = .021"
    instrumented = sr.fit("mpg ~ hp | wt ~ drat + qsec", cars).diagnose()
    assert instrumented.inline("weak_instruments").startswith("F(2, 28) = ")
    assert instrumented.inline("sargan").startswith("χ²(1) = ")
    cox = sr.coxph("Surv(mpg, vs) ~ drat + am", cars).diagnose()
    assert cox.inline("proportional_hazards").startswith("χ²(2) = ")


def test_an_interaction_is_quoted_under_either_order(cars):
    tests = sr.fit("mpg ~ wt * hp", cars).anova()
    assert tests.inline("hp:wt") == tests.inline("wt:hp") != tests.inline("hp")
