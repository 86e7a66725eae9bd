"""Compare the models of counts, classes and times with a live R, on seeded random problems.

    python tools/compare_outcomes_with_r.py [--count 100] [--first 0] [--kinds coxph polr]

R runs each model's to_r(). Needs Rscript on PATH, with MASS, nnet, survival, car, sandwich, lmtest
and jsonlite. Exits 1 on any difference. A problem with infinite estimates is counted apart.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import statreg as sr

# Relative to each figure, or to 1 where it is smaller; estimates in their standard errors. MASS
# and nnet stop short of the maximum, and MASS's errors come from numerical derivatives.
TOLERANCES = {
    "negative_binomial": 1e-4,
    "polr": 2e-3,
    "multinom": 1e-4,
    "coxph": 1e-6,
    "survfit": 1e-9,
}
TERMS = ("x", "x + g", "x * g", "g + ns(z, 2)", "x + z + h", "g * h + x", "log(u) + poly(z, 2) + h")


def random_frame(rng):
    n = int(rng.choice([80, 150, 400, 1500]))
    d = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(3, 2, n), "u": rng.gamma(4, size=n)})
    d["g"], d["h"] = rng.choice(list("abc"), n), rng.choice(["no", "yes"], n)
    d["site"], d["block"] = rng.integers(25, size=n), rng.integers(3, size=n)
    d["count"], d["share"] = rng.integers(1, 4, n), rng.uniform(0.3, 2, n)
    eta = rng.normal(0, 0.5) * d.x + rng.normal(0, 0.5) * (d.g == "b") + 0.1 * (d.z - 3)
    theta = rng.choice([0.4, 1, 4])
    d["visits"] = rng.negative_binomial(theta, theta / (theta + rng.choice([1, 8]) * np.exp(eta)))
    classes = int(rng.integers(3, 6))
    d["rating"] = pd.qcut(eta + rng.logistic(size=n), classes, labels=False) + 1
    utility = np.outer(eta, rng.normal(size=classes)) + rng.gumbel(size=(n, classes))
    d["choice"] = np.array(list("pqrst"))[utility.argmax(axis=1)]
    death, loss = rng.exponential(np.exp(-eta)), rng.exponential(rng.choice([1, 5]), n)
    unit = rng.choice([4, 30, 10_000])
    d["time"], d["event"] = (
        np.ceil(unit * np.minimum(death, loss)),
        (death < loss) + rng.integers(2),
    )
    d["entry"] = np.floor(d.time * rng.random(n) * (rng.random(n) < 0.4))
    if rng.random() < 0.3:
        d["x"] = d.x.mask(rng.random(n) < 0.05)
    return d.round(8)


def random_call(kind, rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    terms, offset = pick(*TERMS), pick("", "", " + offset(log(u) / 3)")
    options = pick({}, {}, {"weights": "count"}, {"cluster": "site"}, {"vcov": "HC0"})
    times = pick("Surv(time, event)", "Surv(time, event)", "Surv(entry, time, event)")
    if kind == "negative_binomial":
        return "glm", f"visits ~ {terms}{offset}", options | {"family": kind}
    if kind == "polr":
        link = pick("logit", "probit", "cloglog")
        offset *= not {"cluster", "vcov"} & set(options)  # sandwich would ignore it
        return kind, f"rating ~ {terms}{offset}", options | {"link": link}
    if kind == "multinom":
        return kind, f"choice ~ {terms}", options
    if kind == "survfit":
        options = pick(
            {}, {}, {"weights": "count"}, {"weights": "share"} if "y" not in times else {}
        )
        return kind, f"{times} ~ {pick('g', 'h', 'h + strata(block > 0)')}", options
    options |= pick({}, {}, {"weights": "share"}) | {"ties": pick("efron", "breslow")}
    return kind, f"{times} ~ {terms}{offset}{pick('', ' + strata(block)')}", options


def r_code(kind, model, formula, options):
    if kind != "survfit":
        return model.to_r()
    weights = f", weights = {options['weights']}" if options else ""
    return f"model <- survfit({formula}, data{weights})"


def figures(kind, model, d):
    """Give what the R script gives, under the same names."""
    times = np.quantile(d.time, [0.1, 0.3], method="inverted_cdf") if "time" in d else None
    if kind == "survfit":
        return {
            "medians": lambda: model.to_frame().iloc[:, 1:],
            "at": lambda: model.at(times).iloc[:, 1:],
            "log_rank": lambda: model.test().to_frame()["statistic"],
        }
    found = {name: (lambda x=x: x) for name, x in (*model.tidy().items(), *model.glance().items())}
    return found | {
        "deviances": lambda: [model.deviance, model.null_deviance],
        "predicted": lambda: (
            model.predict_proba if kind in ("polr", "multinom") else model.predict
        )().head(6),
        "terms": lambda: model.anova(2).to_frame()["statistic"].dropna(),
        "cutpoints": lambda: model.cutpoints()["estimate"],
        "hazards": lambda: np.roll(model.diagnose().to_frame()["statistic"], -1),
        "survival": lambda: model.predict_survival(d.dropna().head(3), times),
    }


def differences(kind, model, d, theirs):
    """Yield the name and size of each figure's largest difference."""
    ours = figures(kind, model, d)
    for name, values in theirs.items():
        if name == "printed":
            words = " ".join(values).split()
            if "offset" in model.formula and "Robust" in words:  # R's variance omits the offset
                words = words[: words.index("Robust")]
            words = " ".join(words[words.index("n=") :])
            yield name, float(words not in " ".join(str(model.summary()).split()))
            continue
        own, values = np.ravel(ours[name]()).astype(float), np.array(values, dtype=float)
        sizes = np.maximum(abs(values), 1)
        if name in ("estimate", "std_error"):
            sizes = np.array(theirs["std_error"], dtype=float)
        if own.shape != values.shape or (np.isnan(own) != np.isnan(values)).any():
            yield name, np.inf
        else:
            yield name, np.nan_to_num(abs(own - values) / sizes).max()


def ask_r(problems):
    """Each problem is a kind, a frame and R code."""
    with tempfile.TemporaryDirectory() as folder:
        listed = []
        for number, (kind, d, code) in enumerate(problems):
            d.to_csv(Path(folder, f"{number}.csv"), index=False)
            listed.append({"kind": kind, "file": f"{number}.csv", "code": code})
        Path(folder, "problems.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return json.loads(Path(folder, "answers.json").read_text("utf-8"))


def problem(kind, seed):
    rng = np.random.default_rng([seed, list(TOLERANCES).index(kind)])
    d = random_frame(rng)
    function, formula, options = random_call(kind, rng)
    model = getattr(sr, function)(formula, d, **options)
    return model, d, r_code(kind, model, formula, options), f"{formula} {options}"


def compare(kind, seeds):
    problems = [problem(kind, seed) for seed in seeds]
    answers = ask_r([(kind, d, code) for _, d, code, _ in problems])
    counts, worst = Counter(), Counter()
    for seed, (model, d, _, call), answer in zip(seeds, problems, answers, strict=True):
        if {"separation", "not_overdispersed"} & {note.code for note in model.notes}:
            counts["infinite"] += 1
        elif answer["figures"] is None:
            counts["R failed"] += 1
            print(f"R fails on {kind} {seed}, {call}: {answer['doubts']}")
        else:
            found = dict(differences(kind, model, d, answer["figures"]))
            wrong = {name: f"{x:.1g}" for name, x in found.items() if not x <= TOLERANCES[kind]}
            counts["differ" if wrong else "agree"] += 1
            worst |= Counter(found)
            if wrong:
                print(f"{kind} {seed}, n = {len(d)}, {call}: {wrong} {answer['doubts']}")
    print(f"{kind}: {dict(counts)}; at most {', '.join(f'{n} {x:.0e}' for n, x in worst.items())}")
    return counts["differ"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=TOLERANCES, default=list(TOLERANCES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    seeds = range(arguments.first, arguments.first + arguments.count)
    sys.exit(int(sum(compare(kind, seeds) for kind in arguments.kinds) > 0))


if __name__ == "__main__":
    main()
