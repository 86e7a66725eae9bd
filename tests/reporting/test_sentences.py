"""Each sentence is read as a reader would, and each of its numbers is held against predict()."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from scipy.special import expit, ndtr

import statreg as sr
from statreg._design import design_of
from statreg._document.blocks import Bullets, Table, plain

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

NUMBER = r"-?\d[\d,]*(?:\.\d+)?"
VALUE = rf"(?:{NUMBER}|“[a-f]”)"
NAME = "[xzghk]|flag"
LIMITS = rf"95% CI ({NUMBER}) to ({NUMBER})"
SIZE = rf"(?:(?P<size>{NUMBER})(?P<sign>%| times as)? )?(?P<way>higher|lower|high|more|less)"
UNDO = {"log(y)": np.exp, "log2(y)": np.exp2, "log10(y)": lambda v: 10**v}
KINDS = [
    *((left, {}) for left in ("y", "log(y)", "log2(y)", "log10(y)", "sqrt(y)")),
    *(("event", {"family": "binomial", "link": k}) for k in ("logit", "probit", "cloglog")),
    *(("count", {"family": "poisson", "link": k}) for k in ("log", "sqrt")),
    *(("y", {"family": "gamma", "link": k}) for k in ("log", "inverse")),
]
OTHER_KINDS = {
    "cox": (sr.coxph, "Surv(1 / y, w > 1) ~ {}"),
    "ordered": (sr.polr, "rating ~ {}"),
    "classes": (sr.multinom, "rating ~ {}"),
    "absorbed": (sr.fit, "y ~ {} | w"),
}
INVERSES = {
    **{"identity": lambda eta: eta, "log": np.exp, "sqrt": np.square, "inverse": np.reciprocal},
    **{"logit": expit, "probit": ndtr, "cloglog": lambda eta: -np.expm1(-np.exp(eta))},
}
NUMBERS = ["x", "log(x)", "I(x / 10)", "scale(x)", "x + I(x^2)", "ns(x, 3)", "poly(x, 2)"]
FACTORS = ["g", "ordered(g)", "C(factor(g), sum)", "relevel(factor(g), 'b')", "h", "flag", "k"]


def made_up(size=500):
    random = np.random.default_rng(5)
    x, z = random.uniform(1, 5, size), random.uniform(2000, 9000, size)
    g, h, k = (random.choice(list(levels), size) for levels in ("abc", "de", "abcdef"))
    flag = random.integers(0, 2, size)
    signal = 0.2 * x * (1 + (g == "b") - 0.8 * flag) + z / 9000 - 0.6 * (h == "e") + 0.5 * (k < "c")
    return pd.DataFrame({"x": x, "z": z, "g": g, "h": h, "k": k, "flag": flag}).assign(
        y=np.exp(1 + signal / 2 + random.normal(0, 0.2, size)),
        count=random.poisson(np.exp(1 + signal / 2)),
        event=random.random(size) < 1 / (1 + np.exp(2.4 - 2 * signal)),
        w=random.integers(1, 4, size),
        rating=lambda data: pd.qcut(data.y, 3, ["low", "mid", "high"]),
    )


DATA = made_up()


class Judge:
    """Answers from predict(); an interval is the delta method on the model's matrix and vcov()."""

    def __init__(self, model, left="", weights=None, link="identity"):
        self.model, self.undo, self.weights = model, UNDO.get(left), weights
        self.inverse = INVERSES[link]

    def mean(self, values, outcome=None):
        rows = DATA.assign(**values)
        predicted = self.model.predict_proba(rows)[outcome] if outcome else self.model.predict(rows)
        mean = np.average(predicted, weights=self.weights)
        return self.undo(mean) if self.undo else mean

    def ratio(self, before, after, name):
        if self.undo:
            return self.mean(after) / self.mean(before)
        one, other = (self.model.predict(DATA.assign(**own)) for own in (before, after))
        each = other / one * ((1 - one) / (1 - other) if name == "odds ratio" else 1)
        return np.exp(np.average(np.log(each), weights=self.weights))

    def matrix(self, values):
        fit = self.model._fit
        design = design_of(fit.layout, fit.frame(DATA.assign(**values)), 1)
        return pd.DataFrame(design.block(slice(None)).T, columns=list(fit.layout.names))

    def limits(self, before, after, is_ratio):
        model, coef = self.model, self.model.coef
        one, other = (self.matrix(own)[coef.index] for own in (before, after))
        inverse = INVERSES["identity"] if is_ratio else self.inverse

        def change(b):
            return np.average(inverse(other @ b) - inverse(one @ b), weights=self.weights)

        steps = np.diag(1e-4 * model.tidy().std_error)
        slopes = np.array([(change(coef + h) - change(coef - h)) / (2 * h.sum()) for h in steps])
        row = model.tidy().iloc[0]
        quantile = (row.conf_high - row.estimate) / row.std_error
        margin = quantile * np.sqrt(slopes @ model.vcov() @ slopes)
        limits = change(coef) + np.array([-margin, margin])
        return (self.undo or np.exp)(limits) if is_ratio else limits


def value_of(text):
    text = text.strip("“”")
    return text if text.isalpha() else float(text.replace(",", ""))


def assert_rounds_to(truth, text):
    shown, decimals = value_of(text), len(text.partition(".")[2])
    assert abs(truth - shown) <= 0.5001 * 10.0**-decimals, (truth, text)


def check_contrast(judge, text, before, after):
    """Check a size such as "21% higher", with the ratio or the points, and the limits."""
    ratio = re.search(rf"\(((?:\w+ )?ratio) ({NUMBER})", text)
    change = judge.ratio(before, after, ratio[1]) - 1 if ratio else 0
    change = change or judge.mean(after) - judge.mean(before)
    limits, is_clear = judge.limits(before, after, bool(ratio)), "not clearly" not in text
    scale = 100 if "percentage points" in text else 1
    if ratio:
        assert_rounds_to(change + 1, ratio[2])
    elif points := re.search(rf"\((by|difference) ({NUMBER})", text):
        assert_rounds_to(scale * (abs(change) if is_clear else change), points[2])
    if is_clear:
        said = re.search(SIZE, text)
        assert said["way"] == "high" or (change > 0) == (said["way"] in ("higher", "more")), text
        if said["size"]:
            truth = {"%": 100 * abs(change), " times as": change + 1, None: abs(change)}
            assert_rounds_to(truth[said["sign"]], said["size"])
        if change < 0 and not ratio:  # "2 lower (95% CI 1 to 3)"
            limits = -limits[::-1]
    else:
        assert limits[0] < bool(ratio) < limits[1]
    for limit, shown in zip(limits, re.search(LIMITS, text).groups(), strict=True):
        assert_rounds_to(scale * limit, shown)


def check_sentence(judge, sentence):
    """Return how many claims were checked."""
    name = re.search(rf"(?:differed by|with higher|with|of|rise in) “?({NAME})\b", sentence)[1]
    claim, _, predicted = sentence.partition("the predicted ")
    outcome = re.match(r"probability of “(\w+)”|", predicted)[1]
    pairs = re.findall(rf"({NUMBER})(%?) (?:(?:at|for) ({VALUE})|(without|with))", predicted)
    for number, is_share, at, word in pairs:
        mean = judge.mean({name: value_of(at) if at else int(word == "with")}, outcome)
        assert_rounds_to(mean * (100 if is_share else 1), number)
    changes, start = [], DATA[name].iloc[0]
    claim = claim.replace("with higher", "with")
    if step := re.search(rf"each further (?:({NUMBER}) )?unit", claim):
        changes = [(claim, start, start + value_of(step[1] or "1"))]
    elif step := re.search("each (doubling|10% rise)", claim):
        changes = [(claim, start, start * (2 if step[1] == "doubling" else 1.1))]
    elif base := re.search(rf"compared with (?:the value at )?({VALUE}), it was (.*)", claim):
        clauses = re.findall(rf"([^()]*? (?:for|at) ({VALUE}) \(.*?\))", base[2])
        changes = [(text, value_of(base[1]), value_of(level)) for text, level in clauses]
    elif ends := re.search(rf"(?:for|at) ({VALUE}) than (?:for|at) ({VALUE})", claim):
        changes = [(claim, value_of(ends[2]), value_of(ends[1]))]
    elif "than without" in claim:
        changes = [(claim, 0, 1)]
    elif ends := re.search(
        rf"highest for ({VALUE}) and lowest for ({VALUE}) \(.* ({NUMBER})", claim
    ):
        means = {level: judge.mean({name: level}) for level in set(DATA[name])}
        assert means[value_of(ends[1])] == max(means.values())
        assert means[value_of(ends[2])] == min(means.values())
        assert_rounds_to(max(means.values()) / min(means.values()), ends[3])
        return 1
    assert pairs or changes, sentence
    for text, before, after in changes:
        check_contrast(judge, text, {name: before}, {name: after})
    return len(pairs) + len(changes)


def check_dependence(judge, sentence):
    """Check "for x 4 against x 2, the difference ran from 1 for “a” to 3 for “b”"."""
    across, down = re.match(r"The association with (\w+) depended on (\w+)", sentence).groups()
    sides = re.search(
        rf"for (?:\w )?({VALUE}) against (?:\w )?({VALUE}), the (.*?) (?:was|ran)", sentence
    )
    sizes = re.findall(
        rf"({NUMBER})( percentage points)? (?:for ({VALUE})|(without|with))", sentence
    )
    assert len(sizes) == 2, sentence
    for size, is_points, level, word in sizes:
        fixed = {down: value_of(level) if level else int(word == "with")}
        after, before = (fixed | {across: value_of(own)} for own in sides.groups()[:2])
        difference = (judge.mean(after) - judge.mean(before)) * (100 if is_points else 1)
        is_ratio = "ratio" in sides[3]
        assert_rounds_to(judge.ratio(before, after, sides[3]) if is_ratio else difference, size)


def check_results(judge):
    blocks = sr.report(judge.model, sections=["results"])._blocks()
    items = [plain(item) for block in blocks if isinstance(block, Bullets) for item in block.items]
    unclear = ("There w", "The association")
    effects = [own for own in items if not own.startswith(unclear) and "on average." not in own]
    assert sum(check_sentence(judge, sentence) for sentence in effects) >= 2
    for sentence in items:
        if sentence.startswith("The association") and "): " in sentence:
            check_dependence(judge, sentence)
    for table in blocks:
        if isinstance(table, Table) and table.caption.startswith("Predicted"):
            check_interaction(judge, table)


def check_interaction(judge, table):
    across, down = re.search(r"by (\w+) and (\w+)$", table.caption).groups()

    def setting(name, words):
        return {name: int(words == "Yes") if name == "flag" else value_of(words)}

    for first, *cells in table.rows:
        for words, cell in zip(table.header[1:], cells, strict=True):
            if "CI" not in words:
                mean = judge.mean(setting(down, first) | setting(across, words))
                assert_rounds_to(mean * (100 if "%" in cell else 1), cell.removesuffix("%"))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.sampled_from(KINDS),
    st.sampled_from(NUMBERS),
    st.sampled_from(FACTORS),
    st.sampled_from(["({}) + {} + z", "({}) * {} + z", "0 + {1} + ({0}) + z"]),
    st.booleans(),
)
@example(KINDS[6], "x + I(x^2)", "flag", "({}) + {} + z", False)
@example(KINDS[5], "x", "g", "({}) * {} + z", True)
@example(KINDS[1], "x", "flag", "({}) * {} + z", False)
def test_every_number_in_a_sentence_follows_from_predict(kind, number, factor, shape, is_weighted):
    left, options = kind
    fit = sr.glm if options else sr.fit
    weights = DATA.w if is_weighted else None
    try:
        model = fit(f"{left} ~ {shape.format(number, factor)}", DATA, weights=weights, **options)
    except sr.DataError:  # no possible start for this link
        assume(False)
    assume(not model._fit.flaws)
    check_results(Judge(model, left, weights, options.get("link", "identity")))


@pytest.mark.parametrize("right", ["x + g + log(z)", "ns(x, 3) + k + flag", "x * flag + h"])
@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_so_does_every_number_for_times_classes_and_groups(kind, right):
    fit, left = OTHER_KINDS[kind]
    check_results(Judge(fit(left.format(right), DATA)))


def rows_where(conditions):
    """Follow "x: at least 2 but under 3; k: a or b", or the same in a sentence."""
    kept = pd.Series(True, DATA.index)
    signs = {"at least": ">=", "at most": "<=", "under": "<", "over": ">"}
    for name, values in re.findall(
        r"(\w+)(?::| is) (.*?)(?=(?:;|,? and|,) \w+(?::| is) |$)", conditions
    ):
        values = re.sub(r"^(\d+) to ", r"at least \1 but at most ", values)
        bounds = re.findall(rf"({'|'.join(signs)}) ({NUMBER})", values)
        for words, cut in bounds:
            kept &= DATA.eval(f"{name} {signs[words]} {value_of(cut)}")
        if not bounds:
            kept &= DATA[name].astype(str).isin(re.split(", | or ", values))
    return DATA[kept]


@pytest.mark.parametrize("left", ["y", "factor(event)", "rating"])
def test_a_trees_rules_pick_the_rows_that_get_their_predictions(left):
    tree = sr.rpart(f"{left} ~ x + z + k + h + count", DATA, cp=0.004, maxdepth=4, xval=0)
    document = sr.report(tree, sr.evaluate(tree, data=DATA), sections=["summary", "results"])
    (table,) = (block for block in document._blocks() if isinstance(block, Table))

    def predicted(rows):
        if left == "y":
            return tree.predict(rows)
        chances = tree.predict_proba(rows)
        return 100 * (chances.max(axis=1) if left == "rating" else chances.iloc[:, 1])

    assert len(table.rows) > 4
    for rule, value, count, _ in table.rows:
        rows = rows_where(rule)
        assert len(rows) == int(count) and tree.predict_node(rows).nunique() == 1
        assert_rounds_to(predicted(rows).iloc[0], re.search(NUMBER, value)[0])
        assert left != "rating" or value.startswith(tree.predict(rows).iloc[0])
    if left != "rating":
        summary, everywhere = document._blocks()[2].text, predicted(DATA)
        said = re.search(
            rf"from ({NUMBER})%? to ({NUMBER}).* where (.*); it .* where (.*)\.", summary
        )
        assert_rounds_to(everywhere.min(), said[1])
        assert_rounds_to(everywhere.max(), said[2])
        assert set(predicted(rows_where(said[3]))) == {everywhere.max()}
        assert set(predicted(rows_where(said[4]))) == {everywhere.min()}


def results_of(model, **options):
    return " ".join(str(sr.report(model, sections=["results"], **options)).split())


def test_a_probit_of_one_yes_or_no_gives_the_observed_shares():
    counts = [(0, 0, 86), (0, 1, 29), (1, 0, 44), (1, 1, 30)]
    rows = pd.DataFrame([row[:2] for row in counts for _ in range(row[2])], columns=["s", "low"])
    model = sr.glm("low ~ s", rows, family="binomial", link="probit")
    assert "40.5% with and 25.2% without" in results_of(model)


def test_units_come_from_labels_and_other_brackets_are_no_units():
    model = sr.fit("y ~ x + z", DATA)
    labels = {"y": "Body mass (g)", "x": "Flipper length (mm)", "z": "Wealth index (WI)"}
    text, slope = results_of(model, labels=labels), model.coef["x"]
    assert f"Each further millimetre of flipper length goes with {slope:.3f} g higher body" in text
    assert "Each further 1,000 units of wealth index (WI) goes with" in text


def test_slopes_that_are_alike_are_no_interaction_however_they_are_coded():
    for right in ("h * z", "h / z", "0 + h + h:z"):
        text = results_of(sr.fit(f"log(y) ~ x * flag + g + k + {right}", DATA))
        assert "no clear interaction of h and z" in text and "z depended" not in text


def test_a_u_shape_is_not_called_unclear():
    data = DATA.assign(u=(DATA.x - 3) ** 2 + np.log(DATA.y) / 10)
    assert "varied with x along a curve" in results_of(sr.fit("u ~ poly(x, 2)", data))
    straight = sr.fit("u ~ x", data.assign(u=sr.fit("u ~ x", data).residuals()))
    assert "with x, though a curve that the model misses could hide one" in results_of(straight)


def test_what_only_the_order_of_terms_identifies_is_not_interpreted():
    text = results_of(sr.fit("y ~ x + group + k", DATA.assign(group=DATA.k < "c")))
    assert "no separate test of group or k" in text and "with group" not in text


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({"y": "Doctor visits"}, "Doctor visits were"),
        ({"y": "Diabetes"}, "Diabetes was"),
        ({"y": "Number of visits"}, "The number of visits was"),
        ({"w": "Number of chronic conditions"}, "for each further chronic condition ("),
        ({"w": "Years of schooling"}, "for each further year of schooling ("),
        ({"z": "Savings"}, "for each further 1,000 units of savings ("),
        ({"z": "Budget ($1000s)"}, "for each further $1 million of budget ("),
        ({"x": "Apgar score"}, "unit of Apgar score"),
        ({"x": "Rating of Hague"}, "unit of rating of Hague"),
        ({"x": "Mount Kenya index"}, "unit of Mount Kenya index"),
        ({"x": "Okun gap", "w": "size"}, "unit of Okun gap"),
        ({"flag": "Postmenopausal"}, "with “postmenopausal” than without"),
        ({"flag": "Smoking"}, "with smoking than without"),
    ],
)
def test_a_label_fits_into_its_sentence(labels, words):
    model = sr.fit("y ~ x + z + w + flag", DATA.assign(y=DATA.y + DATA.w))
    assert words in results_of(model, labels=labels)


def test_logarithms_on_both_sides_give_an_elasticity():
    model = sr.fit("log(y) ~ log(x)", DATA)
    assert f" {model.coef['log(x)']:.3f} (" in results_of(model)


def test_a_rate_is_not_given_as_a_predicted_count():
    model = sr.glm("count ~ k + offset(log(w))", DATA, family="poisson")
    text = results_of(model)
    assert "it was highest for" in text and "predicted mean" not in text
    assert "Rates are relative to w." in text


def test_money_is_rounded_to_cents_and_not_padded():
    model = sr.fit("y ~ h", DATA.assign(y=DATA.y * 10))
    text = results_of(model, labels={"y": "Price ($)"})
    assert f"${-model.coef['he']:.2f} lower" in text


def test_a_clear_average_is_not_called_unclear():
    half = DATA.assign(sign=np.resize([-1, 1], len(DATA)))
    noise = sr.fit("y ~ flag * sign", half).residuals()
    error = sr.fit("y ~ flag + sign", half.assign(y=noise)).tidy().std_error["flag"]
    model = sr.fit("y ~ flag * sign", half.assign(y=noise + 2.2 * error * half.flag))
    text = results_of(model)
    assert "The evidence on flag was mixed" in text and "no clear association with sign." in text


def test_only_a_column_of_years_loses_its_commas():
    data = DATA.assign(year=1990 + (5 * DATA.x).round(), pay=DATA.z / 4)
    text = results_of(sr.glm("event ~ year + pay", data, family="binomial"))
    assert re.search(r"at \d{4} and .* at 20\d\d\.", text) and re.search(r"at 1,[5-9]\d0\.", text)
