"""Simulate right and wrong models, to see how often advice appears and whether following it helps.

    python tools/simulate_advice.py [DRAWS]

Prints the figures of docs/reference/accuracy-and-speed.md. Fails if a finding appears on a right
model in more than 2% of the draws, or if a remedy leaves a rate of errors no nearer to 5%.
"""

import re
import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, ndtr
from tabulate import tabulate

import statreg as sr

MOST_FALSE_ALARMS, NOMINAL = 0.02, 0.05
# The findings that are inferred from residuals. Others state a fact, such as few clusters.
INFERRED = {
    "unequal_variance",
    "non_normal",
    "curvature",
    "autocorrelation",
    "overdispersion",
    "influential_rows",
    "time_out_of_order",
}


def rows(rng, count, group_size=5):
    """x, z and e are normal, and u is normal by group g. The true coefficient of x is always 0."""
    data = pd.DataFrame(rng.normal(size=(count, 3)), columns=["x", "z", "e"])
    g = np.arange(count) // group_size
    return data.assign(g=g, u=rng.normal(size=count)[g], w=rng.uniform(0.2, 5, count))


def series(values, memory):
    return lfilter([1], [1, -memory], values)


def linear(data, y, terms="x + z", **options):
    return sr.fit(f"y ~ {terms}", data.assign(y=y), **options)


def general(data, y, family, terms="x + z", **options):
    return sr.glm(f"y ~ {terms}", data.assign(y=y), family=family, **options)


def events(rng, eta):
    return rng.binomial(1, expit(eta))


def sorted_by(data, y):
    data = data.assign(y=y).sort_values("y")
    return data, data.y


def survival(rng, data):
    until = rng.exponential(np.exp(-data.z / 2))
    data = data.assign(years=np.minimum(until, 1))
    return general(data, until < 1, "poisson", "x + z + offset(log(years))")


def tallied(rng, data):
    counts = pd.DataFrame({"x": data.x.round(), "y": rng.poisson(2, len(data))}).value_counts()
    table = counts.reset_index().sample(frac=1, random_state=rng)
    return general(table, table.y, "poisson", "x", weights="count")


def trials(rng, data, eta, **options):
    sizes = rng.integers(1, 12, len(data))
    return general(
        data, rng.binomial(sizes, expit(eta)) / sizes, "binomial", weights=sizes, **options
    )


def by_group(data, values):
    return values.groupby(data.g).transform("first")


FIXED = "x + z + factor(g)"
RIGHT = {  # rows, the size of groups, and the model
    "Linear, 20 rows": (20, 5, lambda r, d: linear(d, d.z + d.e)),
    "Linear, 200 rows": (200, 5, lambda r, d: linear(d, d.z + d.e)),
    "A skewed predictor": (60, 5, lambda r, d: linear(d, np.exp(d.z) + d.e, "x + exp(z)")),
    "Sorted by the response": (200, 5, lambda r, d: linear(*sorted_by(d, d.z + d.e))),
    "Precision weights": (100, 5, lambda r, d: linear(d, d.z + d.e / d.w**0.5, weights="w")),
    "Fixed effects of pairs": (60, 2, lambda r, d: linear(d, d.z + d.u + d.e, FIXED)),
    "Fixed effects, unbalanced": (
        120,
        1,
        lambda r, d: linear(d.assign(g=r.geometric(0.08, len(d))), d.z + d.e, FIXED),
    ),
    "Unequal variance, HC3": (
        200,
        5,
        lambda r, d: linear(d, d.z + d.e * np.exp(d.z / 2), vcov="HC3"),
    ),
    "Groups, clustered": (
        200,
        5,
        lambda r, d: linear(d.assign(x=by_group(d, d.x)), d.z + d.u + d.e, cluster="g"),
    ),
    "A series, Newey-West": (
        200,
        5,
        lambda r, d: linear(d.assign(x=d.index), d.z + series(d.e, 0.5), vcov="HAC"),
    ),
    "Logistic, sorted by the response": (
        200,
        5,
        lambda r, d: general(*sorted_by(d, events(r, d.z)), "binomial"),
    ),
    "Logistic, rare events": (400, 5, lambda r, d: general(d, events(r, d.z - 3.5), "binomial")),
    "Logistic, sampling weights, HC0": (
        300,
        5,
        lambda r, d: general(d, events(r, d.z), "binomial", weights="w", vcov="HC0"),
    ),
    "Binomial, 1 to 11 trials": (80, 5, lambda r, d: trials(r, d, d.z - 2)),
    "Poisson": (60, 5, lambda r, d: general(d, r.poisson(np.exp(1 + d.z / 2)), "poisson")),
    "Poisson, sparse": (300, 5, lambda r, d: general(d, r.poisson(np.exp(d.z - 3)), "poisson")),
    "Poisson, one event or none": (300, 5, survival),
    "Poisson, weights that count rows": (1000, 5, tallied),
    "Poisson, fixed effects": (
        60,
        3,
        lambda r, d: general(d, r.poisson(np.exp(2 + d.u / 2 + d.z / 3)), "poisson", FIXED),
    ),
    "Gamma": (100, 5, lambda r, d: general(d, r.gamma(2, np.exp(d.z / 2)), "gamma", link="log")),
    "Negative binomial": (
        150,
        5,
        lambda r, d: general(d, spread_counts(r, d), "negative_binomial"),
    ),
}


def misses(model):
    """Whether the test of x rejects its true value."""
    return model.tidy().p_value["x"] < NOMINAL


def robust(make, vcov):
    """Fit, and give both the model and its remedy."""

    def case(rng, data):
        model = make(rng, data)
        return model, lambda _: model.with_vcov(**vcov)

    return case


def unequal(_, data):
    return linear(data, data.z + data.e * np.exp(data.x / 2))


def transformed(_, data):
    model = linear(data, np.exp(data.z / 2 + data.e))
    return model, lambda _: model.update("log(y) ~ .")


def falls_short(model):
    """The chance that a new row at z = 0 lies below its 90% prediction interval."""
    low = model.predict_interval({"x": [0], "z": [0]}, kind="prediction", level=0.9).lower[0]
    return ndtr(low if "log" in model.formula else np.log(max(low, 1e-300)))


def curved(family):
    def case(rng, data):
        data = data.assign(x=data.x + data.z**2 / 3)
        eta = data.z**2 / 2 - 0.5
        y = eta + data.e if family == "gaussian" else events(rng, eta)
        model = general(data, y, family)
        return model, lambda note: model.update(". ~ . - z + " + spline_in(note))

    return case


def spline_in(note):
    named = re.search(r"Write (.*\(z.*) in its place", note.message)
    return named[1] if named else "poly(z, 2)"


def crossed(_, data):
    data = data.assign(w=data.w - 2.6, x=data.x + data.z * (data.w - 2.6) / 4)
    model = linear(data, data.z + data.w + data.z * data.w / 3 + data.e, "x + z + w")
    return model, lambda _: model.update(". ~ . + z:w")


def drifting(_, data):
    return linear(data.assign(x=series(data.x, 0.7)), series(data.e, 0.7))


def grouped(_, data):
    return linear(data.assign(x=by_group(data, data.x)), data.u + data.e)


def shuffled(rng, data):
    data = data.assign(x=series(data.x, 0.7), y=series(data.e, 0.7))
    data = data.set_axis(pd.date_range("2020-01-01", periods=len(data)))
    model = sr.fit("y ~ x", data.sample(frac=1, random_state=rng), vcov="HAC")
    return model, lambda _: sr.fit("y ~ x", data, vcov="HAC")


def spread_counts(rng, data, level=1.0):
    return rng.poisson(np.exp(level + data.z / 2) * rng.gamma(0.7, 1 / 0.7, len(data)))


def refitted(family):
    def case(rng, data):
        y = spread_counts(rng, data)
        return general(data, y, "poisson"), lambda _: general(data, y, family)

    return case


def sampled(rng, data):
    return general(data, events(rng, data.z), "binomial", weights="w")


def mistyped(_, data):
    data = data.assign(x=data.x.mask(data.index == 0, 6), y=data.e.mask(data.index == 0, 7))

    def remedy(note):
        return sr.fit("y ~ x + z", data.drop(index=int(re.search(r"\d+", note.message)[0])))

    return sr.fit("y ~ x + z", data), remedy


def between_groups(terms, remedy, **options):
    def case(_, data):
        data = data.assign(x=by_group(data, data.x), y=data.u + data.e)
        return sr.fit(f"y ~ {terms}", data, **options), lambda _: remedy(data)

    return case


def means(data):
    return sr.fit("y ~ x", data.groupby("g").mean())


def mixed(data):
    return sr.lmer("y ~ x + (1 | g)", data)


def clustered(data):
    return sr.fit("y ~ x", data, cluster="g")


HC0, HC3 = {"vcov": "HC0"}, {"vcov": "HC3"}
WRONG = [  # the finding, its remedy, the rows, and the case
    ("unequal_variance", "HC3", 150, robust(unequal, HC3)),
    ("non_normal", "the log", 60, transformed),
    ("curvature", "the spline named", 150, curved("gaussian")),
    ("curvature", "the spline named, logistic", 500, curved("binomial")),
    ("curvature", "an interaction", 150, crossed),
    ("autocorrelation", "Newey-West", 200, robust(drifting, {"vcov": "HAC"})),
    ("autocorrelation", "clusters", 200, robust(grouped, {"cluster": "g"})),
    ("time_out_of_order", "sorting", 200, shuffled),
    ("overdispersion", "quasipoisson", 150, refitted("quasipoisson")),
    ("overdispersion", "negative binomial", 150, refitted("negative_binomial")),
    (
        "overdispersion",
        "HC0, sparse counts",
        400,
        robust(lambda r, d: general(d, spread_counts(r, d, -1.0), "poisson"), HC0),
    ),
    ("overdispersion", "HC0, binomial", 150, robust(lambda r, d: trials(r, d, 1.2 * d.e), HC0)),
    ("not_counts", "HC0, sampling weights", 200, robust(sampled, HC0)),
    ("influential_rows", "without the row", 40, mistyped),
    ("few_clusters", "the clusters' means", 30, between_groups("x", means, cluster="g")),
    ("few_clusters", "`lmer`", 30, between_groups("x", mixed, cluster="g")),
    ("confounded_terms", "`lmer`", 50, between_groups("x + factor(g)", mixed)),
    ("confounded_terms", "clusters", 150, between_groups("x + factor(g)", clustered)),
]


def findings(model):
    return {note.code: note for note in (*model.notes, *model.diagnose().notes)}


def false_alarms(draws):
    for seed, (title, (count, group_size, make)) in enumerate(RIGHT.items()):
        rng, seen = np.random.default_rng(seed), Counter()
        for _ in range(draws):
            seen.update(INFERRED & findings(make(rng, rows(rng, count, group_size))).keys())
        code, times = max(sorted(seen.items()), key=lambda own: own[1], default=("", 0))
        yield title, code and f"`{code}`", times / draws


def remedies(draws):
    for seed, (code, words, count, case) in enumerate(WRONG):
        rng, outcomes = np.random.default_rng(seed), []
        errs = falls_short if code == "non_normal" else misses
        for _ in range(draws):
            model, remedy = case(rng, rows(rng, count))
            own = {note.code: note for note in model.notes}
            note = own.get(code) or findings(model).get(code)
            outcomes.append((bool(note), errs(model), errs(remedy(note) if note else model)))
        yield f"`{code}`", words, *np.mean(outcomes, axis=0)


def main(draws=500):
    warnings.simplefilter("ignore", sr.StatregWarning)
    right, wrong = list(false_alarms(draws)), list(remedies(draws // 2))
    for table, header in (
        (right, ("Right model", "Commonest finding", "Appears")),
        (wrong, ("Finding", "Remedy", "Appears", "Errors before", "After")),
    ):
        print(tabulate(table, header, "github", floatfmt=".1%"), end="\n\n")
    failed = [title for title, _, rate in right if rate > MOST_FALSE_ALARMS]
    failed += [
        f"{c}: {w}" for c, w, _, old, new in wrong if abs(new - NOMINAL) >= abs(old - NOMINAL)
    ]
    return f"Failed: {'; '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
