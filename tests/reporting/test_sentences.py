"""Each sentence is read as a reader would, and each of its numbers is held against predict()."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import statreg as sr
from statreg._document.blocks import Bullets, Table, plain

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")

NUMBER = r"-?\d[\d,]*(?:\.\d+)?"
VALUE = rf"(?:{NUMBER}|[a-f]\b)"
SIZE = rf"(?:(?P<size>{NUMBER})(?P<sign>%| times as)? )?(?P<way>higher|lower|high|more|less)"
UNDO = {"log(y)": np.exp, "log2(y)": np.exp2, "log10(y)": lambda v: 10**v}
KINDS = [
    *((left, {}) for left in ("y", "log(y)", "log2(y)", "log10(y)", "sqrt(y)")),
    *(("event", {"family": "binomial", "link": k}) for k in ("logit", "probit", "cloglog")),
    *(("count", {"family": "poisson", "link": k}) for k in ("log", "sqrt")),
    *(("y", {"family": "gamma", "link": k}) for k in ("log", "inverse")),
]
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
    )


DATA = made_up()


class Judge:
    """Answers from predict() alone."""

    def __init__(self, model, left, weights):
        self.model, self.undo, self.weights = model, UNDO.get(left), weights

    def mean(self, values, odds=False):
        predicted = self.model.predict(DATA.assign(**values))
        mean = np.average(predicted / (1 - predicted) if odds else predicted, weights=self.weights)
        return self.undo(mean) if self.undo else mean

    def ratio(self, before, after, name):
        if self.undo:
            return self.mean(after) / self.mean(before)
        one, other = (self.model.predict(DATA.assign(**own)) for own in (before, after))
        each = other / one * ((1 - one) / (1 - other) if name == "odds ratio" else 1)
        return np.exp(np.average(np.log(each), weights=self.weights))


def value_of(text):
    return text if text.isalpha() else float(text.replace(",", ""))


def assert_rounds_to(truth, text):
    shown, decimals = value_of(text), len(text.partition(".")[2])
    assert abs(truth - shown) <= 0.5001 * 10.0**-decimals, (truth, text)


def check_contrast(judge, text, before, after):
    """Check a size such as "21% higher", with the ratio or the points in its brackets."""
    said, checked = re.search(SIZE, text), 0
    ratio = re.search(rf"\(((?:\w+ )?ratio) ({NUMBER})", text)
    change = judge.ratio(before, after, ratio[1]) - 1 if ratio else 0
    change = change or judge.mean(after) - judge.mean(before)
    if ratio:
        assert_rounds_to(change + 1, ratio[2])
    elif points := re.search(rf"\((by|difference) ({NUMBER})( percentage points)?", text):
        scaled = change * (100 if points[3] else 1)
        assert_rounds_to(abs(scaled) if points[1] == "by" else scaled, points[2])
    checked += bool(ratio or points)
    if "not clearly" not in text:
        assert said["way"] == "high" or (change > 0) == (said["way"] in ("higher", "more")), text
        size = said["size"] or re.search(rf"(?:higher|lower) by ({NUMBER})|$", text)[1]
        if size:
            truth = {"%": 100 * abs(change), " times as": change + 1, None: abs(change)}
            assert_rounds_to(truth[said["sign"]], size)
            checked += 1
    assert checked, text
    return checked


def check_sentence(judge, sentence):
    """Return how many numbers were checked."""
    name = re.search(r"(?:differed by|with higher|with|units? of) ([xzghk]|flag)\b", sentence)[1]
    claim, _, predicted = sentence.partition("the predicted ")
    pairs = re.findall(rf"({NUMBER})(%?) (?:(?:at|for) ({VALUE})|(without|with))", predicted)
    for number, is_share, at, word in pairs:
        mean = judge.mean({name: value_of(at) if at else int(word == "with")})
        assert_rounds_to(mean * (100 if is_share else 1), number)
    changes = []
    if step := re.search(rf"ach further (?:({NUMBER}) )?unit", claim):
        start = DATA[name].median()
        claim = claim.replace("with higher", "with")
        changes = [(claim, start, start + value_of(step[1] or "1"))]
    elif base := re.search(rf"against ({VALUE}), it was (.*)", claim):
        clauses = re.findall(rf"([^()]*? for ({VALUE}) \(.*?\))", base[2])
        changes = [(text, base[1], level) for text, level in clauses]
    elif ends := re.search(rf"(?:for|at) ({VALUE}) than (?:for|at) ({VALUE})", claim):
        changes = [(claim, value_of(ends[2]), value_of(ends[1]))]
    elif "than without" in claim:
        changes = [(claim, 0, 1)]
    assert pairs or changes, sentence
    return len(pairs) + sum(check_contrast(judge, t, {name: a}, {name: b}) for t, a, b in changes)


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
    judge, blocks = Judge(model, left, weights), sr.report(model, sections=["results"])._blocks()
    items = [plain(item) for block in blocks if isinstance(block, Bullets) for item in block.items]
    effects = [item for item in items if not item.startswith(("There w", "The association"))]
    assert sum(check_sentence(judge, sentence) for sentence in effects) >= 2
    for table in blocks:
        if isinstance(table, Table) and table.caption.startswith("Predicted"):
            check_interaction(judge, table)


def results_of(model, **options):
    return str(sr.report(model, sections=["results"], **options))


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
    assert "Each further 1,000 units of Wealth index (WI) goes with" in text


def test_slopes_that_are_alike_are_no_interaction_however_they_are_coded():
    for right in ("h * z", "h / z", "0 + h + h:z"):
        text = results_of(sr.fit(f"log(y) ~ x * flag + g + k + {right}", DATA))
        assert "no clear interaction of h and z" in text and "z depended" not in text


def test_a_u_shape_is_not_called_unclear():
    data = DATA.assign(u=(DATA.x - 3) ** 2 + np.log(DATA.y) / 10)
    assert "varied with x along a fitted curve" in results_of(sr.fit("u ~ poly(x, 2)", data))


def test_what_only_the_order_of_terms_identifies_is_not_interpreted():
    text = results_of(sr.fit("y ~ x + group + k", DATA.assign(group=DATA.k < "c")))
    assert "no separate test of group or k" in text and "with group" not in text
