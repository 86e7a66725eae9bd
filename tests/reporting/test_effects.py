"""Each sentence is read as a reader would, and its claim is checked with predict()."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statreg as sr
from statreg._document.text import write_text
from statreg._reporting.effects import effect_blocks

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

SENTENCE = re.compile(
    r"- (?:When (?P<held>.+?), t|T)he (?P<quantity>.+?) (?:is|are) "
    r"(?:(?P<size>[\d.e+-]+)(?P<percent>%?) (?P<way>higher|lower)"
    r"|(?P<far>higher|lower) by a factor of (?P<factor>\S+)) "
    r"where (?P<name>\w+) is (?P<change>.+?)(?:, the reference level)? \((?P<evidence>.+?)\)"
)
QUANTITIES = {
    "mean of": lambda mu: mu,
    "probability of": lambda mu: mu,
    "rate of": lambda mu: mu,
    "odds of": lambda mu: mu / (1 - mu),
    "probit of": stats.norm.ppf,
    "Cauchy quantile of": stats.cauchy.ppf,
    "complementary log-log of": lambda mu: np.log(-np.log1p(-mu)),
    "square root of": np.sqrt,
    "reciprocal of": lambda mu: 1 / mu,
    "squared reciprocal of": lambda mu: 1 / mu**2,
}
UNDO_LOG = {"log(y)": np.exp, "log1p(y)": np.exp, "log2(y)": np.exp2, "log10(y)": lambda v: 10**v}
UNDO_LOG["log(y, 3)"] = lambda v: 3**v


def made_up(size=400):
    random = np.random.default_rng(5)
    x, z = random.uniform(1, 5, size), random.uniform(2, 9, size)
    g, h = random.choice(list("abc"), size), random.choice(["no", "yes"], size)
    flag = random.integers(0, 2, size)
    signal = 0.1 * x * (1 + (g == "b")) + 0.04 * z + 0.2 * (h == "yes") - 0.15 * flag
    data = {"x": x, "z": z, "g": g, "h": h, "flag": flag, "hours": random.uniform(1, 3, size)}
    return pd.DataFrame(data).assign(
        y=np.exp(1 + signal + random.normal(0, 0.2, size)),
        count=random.poisson(np.exp(1 + signal)),
        event=(random.random(size) < 0.1 + 0.25 * signal).astype(float),
        tiny=lambda d: d.x / 300,
        income=lambda d: d.z * 9000,
        day=lambda d: pd.Timestamp("2020-01-01") + pd.to_timedelta((d.x * 20).round(), unit="D"),
    )


DATA = made_up()


def text_of(model):
    return write_text(effect_blocks(model._fit))


def as_value(name, word):
    kind = DATA[name].dtype.kind
    return float(word) if kind in "fi" else pd.Timestamp(word) if kind == "M" else word


def two_cases(claim):
    """Start from any row: a claim must hold whatever it leaves unsaid."""
    case, name, change = DATA.iloc[7].to_dict(), claim["name"], claim["change"]
    for other, word in re.findall(r"(\w+) is (?:at its mean of )?([^\s,]+)", claim["held"] or ""):
        case[other] = as_value(other, word)
    start = case[name]
    if pair := re.fullmatch(r"(\S+) than where it is (\S+)", change):
        end, start = (as_value(name, word) for word in pair.groups())
    elif factor := {"1% higher": 1.01, "twice as high": 2, "ten times as high": 10}.get(change):
        end = start * factor
    elif change == "one standard deviation higher":
        end = start + DATA[name].std()
    elif change == "one day later":
        end = start + pd.Timedelta(days=1)
    else:
        step = change.removesuffix(" higher").replace("one unit", "1").replace(",", "")
        end = start + float(step)
    return pd.DataFrame([case | {name: start}, case | {name: end}])


def assert_true_of(model, line):
    claim = SENTENCE.match(line)
    predicted = model.predict(two_cases(claim)).to_numpy()
    if claim["quantity"].startswith("geometric mean of"):
        before, after = UNDO_LOG[model.formula.split(" ~")[0]](predicted)
    else:
        before, after = QUANTITIES[re.match(".+? of", claim["quantity"])[0]](predicted)
    sign = 1 if (claim["way"] or claim["far"]) == "higher" else -1
    if claim["factor"]:
        assert (after / before) ** sign == pytest.approx(float(claim["factor"]), rel=0.005)
        return
    found = 100 * (after / before - 1) if claim["percent"] else after - before
    half_of_last_digit = 0.5001 * 10.0 ** -len(claim["size"].partition(".")[2])
    assert sign * found == pytest.approx(float(claim["size"]), abs=half_of_last_digit), line
    if claim["percent"]:
        ratio = float(re.search(r"ratio ([\d.]+)", claim["evidence"])[1])
        assert after / before == pytest.approx(ratio, rel=0.005)


def assert_all_true(model, count):
    lines = [line for line in text_of(model).split("\n") if line.startswith("- ")]
    assert len(lines) == count
    for line in lines:
        assert_true_of(model, line)


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        ("y ~ x + g + flag", 4),
        ('y ~ relevel(factor(g), "c") + factor(flag)', 3),
        ("y ~ C(factor(g), contr.treatment, base = 2)", 2),
        ("y ~ C(factor(g), contr.SAS)", 2),
        ("y ~ ordered(g) * x", 7),
        ("y ~ 0 + g + h", 3),
        ("y ~ tiny + income", 2),
        ("y ~ day * h", 4),
        ("y ~ log(x) + log2(z) + log10(hours)", 3),
        ("y ~ log(x, 5) + scale(z)", 2),
        ("log(y) ~ log(x) + g", 3),
        ("log1p(y) ~ x", 1),
        ("log2(y) ~ x * h", 4),
        ("log10(y) ~ g", 2),
        ("log(y, 3) ~ x", 1),
        ("y ~ x + I(x^2) + z", 3),
        ("y ~ poly(x, 3) + poly(z, 1)", 4),
        ("y ~ ns(x, 3) * h", 6),
        ("log(y) ~ bs(x, df = 5) + ns(day, 2)", 4),
        ("y ~ poly(x, z, degree = 2)", 8),
        ("y ~ x + I(z / x)", 8),
        ('y ~ I(g == "a") + I(g == "b")', 2),
        ("y ~ x * z", 4),
        ("y ~ log(x) * scale(z)", 4),
        ("y ~ x * flag", 4),
        ("y ~ g * h", 7),
        ("y ~ g / x", 7),
        ("y ~ x:z", 4),
        ("y ~ x * g * h", 20),
        ("y ~ x * z + z * h", 8),
    ],
)
def test_sentences_of_linear_models_agree_with_predictions(formula, count):
    assert_all_true(sr.fit(formula, DATA), count)


@pytest.mark.parametrize("scheme", ["sum", "helmert", "poly"])
def test_contrasts_change_the_table_and_not_the_differences(scheme):
    model = sr.fit("y ~ g * x", DATA, contrasts={"g": scheme})
    assert_all_true(model, 7)
    assert "reference level" not in text_of(model)
    assert "contrasts, so its coefficients" in text_of(model)


@pytest.mark.parametrize(
    ("response", "family", "link"),
    [
        *(("event", "binomial", link) for link in ("logit", "probit", "cloglog", "cauchit")),
        *(("event", "quasibinomial", link) for link in ("log", "identity")),
        *(("count", "poisson", link) for link in ("log", "sqrt", "identity")),
        *(("y", "gamma", link) for link in ("inverse", "log")),
        ("y", "inverse_gaussian", "1/mu^2"),
        ("y", "gaussian", "log"),
        ("cbind(count, flag + 3)", "binomial", "logit"),
    ],
)
def test_sentences_agree_with_predictions_under_every_link(response, family, link):
    assert_all_true(sr.glm(f"{response} ~ x * h + log(z)", DATA, family=family, link=link), 5)


def test_large_ratios_become_factors():
    model = sr.glm("am ~ wt + hp", sr.datasets.load("mtcars"), family="binomial")
    assert "odds of am being 1 are lower by a factor of 3240 where wt is one" in text_of(model)
    assert 1 / np.exp(model.coef["wt"]) == pytest.approx(3240, abs=0.5)


def test_interval_of_a_slope_within_a_level_is_that_of_the_nested_model():
    options = {"vcov": "HC3", "weights": "hours"}
    row = sr.fit("y ~ g / x", DATA, **options).tidy().loc["gb:x"]
    assert (
        f"When g is b, the mean of y is {row.estimate:.2f} higher where x is one unit higher "
        f"(95% CI {row.conf_low:.2f} to {row.conf_high:.2f} higher; p < 0.001)."
    ) in text_of(sr.fit("y ~ g * x", DATA, **options))


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        ("y ~ g", "gaussian", "where g is c than where it is a, the reference level"),
        ("y ~ 1", "gaussian", "The model has no predictors."),
        ("h ~ x", "binomial", "The odds of h being yes are"),
        ("g ~ x", "binomial", "The odds of g being other than a are"),
        ("count > 5 ~ x", "binomial", "The odds of (count > 5) are"),
        ("count ~ x + offset(log(hours))", "poisson", "The rate of count per unit of hours is"),
        ("y ~ x + offset(x)", "gaussian", "The offset changes with x too"),
        ("y ~ x + tiny", "gaussian", "by an amount that cannot be estimated"),
        ("y ~ flag:g", "gaussian", "no higher or lower where g is b than where it is a"),
        ("x > 3 ~ x", "binomial", "not put into words, because the outcomes are separated"),
        ("y ~ hours", "gaussian", "the data leave the direction open"),
        ("y ~ poly(1:400, 2) * h", "gaussian", "No one slope describes poly(1:400, 2)"),
        ("y ~ cut(x, 20)", "gaussian", "the first 12 of 19 comparisons"),
    ],
)
def test_wording(formula, family, words):
    assert words in text_of(sr.glm(formula, DATA, family=family))


def test_points_come_from_the_rows_used():
    text = text_of(sr.fit("y ~ poly(x, 2)", DATA, subset="x > 3", weights="as.numeric(x < 4)"))
    points = re.findall(r"where (?:x|it) is ([\d.]+\d)", text)
    assert len(points) == 4
    assert all(3 < float(point) < 4 for point in points)


def test_no_sentence_claims_a_cause():
    text = text_of(sr.glm("count ~ x * g + poly(z, 2)", DATA, family="poisson"))
    assert not re.search(r"increase|decrease|raise|reduce|lead|effect|result|impact", text)


def test_dask_frame_gives_the_same_sentences():
    frame = pytest.importorskip("dask.dataframe").from_pandas(DATA, npartitions=3)
    for formula in ("log(y) ~ tiny + g * flag", "y ~ poly(z, 2) + x * h"):
        assert text_of(sr.fit(formula, frame)) == text_of(sr.fit(formula, DATA))
