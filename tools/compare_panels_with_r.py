"""Compare absorbed effects and instruments with a live fixest, and with statreg's own dummies.

    python tools/compare_panels_with_r.py [--count 300] [--first 0]

Needs Rscript on PATH, with jsonlite and fixest. Exits 1 on any unexplained difference.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import statreg as sr

RTOL = 1e-6
# statreg stops by glm()'s rule, and fixest is run to the end. That rule leaves most to do where the
# link is not the family's canonical one.
GLM_RTOL, OTHER_LINK_RTOL = 2e-4, 5e-3
FAMILIES = {
    "poisson": ("count", None, "poisson()"),
    "quasipoisson": ("count", None, "quasipoisson()"),
    "binomial": ("event", None, "binomial()"),
    "probit": ("event", "probit", "binomial('probit')"),
    "gamma": ("amount", "log", "Gamma('log')"),
}
CONTROLS = ["x", "x + w", "x * w", "x + kind", "x + I(x^2)", "x + w:kind", "x + steady", "1"]
ABSORBED = [
    ["unit"],
    ["unit", "year"],
    ["unit", "firm"],
    ["unit", "firm", "year"],
    ["unit", "region^year"],
    ["region", "unit", "year"],
    ["firm^half", "region", "year", "unit"],
]
INSTRUMENTED = ["p ~ z1", "p ~ z1 + z2", "p + q ~ z1 + z2", "p + q ~ z1 + z2 + lot"]
ERRORS = [{}, {}, {"vcov": "HC1"}, {"cluster": "unit"}, {"cluster": "firm"}]
ERRORS += [{"cluster": "region"}, {"cluster": ["unit", "year"]}]


@dataclass
class Problem:
    data: pd.DataFrame
    start: str  # the formula before any |
    absorbed: list
    instrumented: str
    family: str | None
    options: dict

    def formula(self, absorbed=None):
        factors = " + ".join(self.absorbed if absorbed is None else absorbed)
        return " | ".join(filter(None, [self.start, factors, self.instrumented]))

    def fit(self, formula, data):
        if self.family is None:
            return sr.fit(formula, data, **self.options)
        family = "binomial" if self.family == "probit" else self.family
        return sr.glm(formula, data, family=family, link=FAMILIES[self.family][1], **self.options)

    @property
    def r_call(self):
        formula = self.formula()
        if self.instrumented and "offset" in formula:  # which fixest mishandles
            formula = formula.replace(" + offset(shift)", "").replace("y ~", "I(y - shift) ~")
        arguments = [formula, "d", "fixef.tol = 1e-10"]
        if self.family is not None:
            arguments += [f"family = {FAMILIES[self.family][2]}", "glm.tol = 1e-12, glm.iter = 99"]
        if "weights" in self.options:
            arguments.append("weights = ~ weight")
        if "cluster" in self.options:
            # Given an absorbed factor by name, fixest can miss that another is nested in it.
            copies = (f"by_{name}" for name in np.atleast_1d(self.options["cluster"]))
            arguments.append(f"cluster = ~ {' + '.join(copies)}")
        elif "vcov" in self.options:
            arguments.append("vcov = 'hetero'")
        elif self.family is not None:
            arguments.append("ssc = ssc(K.adj = FALSE)")  # as in glm()
        return f"{'feols' if self.family is None else 'feglm'}({', '.join(arguments)})"


def random_panel(random):
    units, years, firms = random.integers([25, 4, 5], [90, 12, 25])
    moves = random.random((units, years)) < random.choice([0.05, 0.3, 1])
    firm = (moves * random.integers(firms, size=moves.shape)).cumsum(axis=1)
    firm = (firm + random.integers(firms, size=(units, 1))).ravel() % firms
    unit, year = np.indices((units, years)).reshape(2, -1)
    effect = sum(random.normal(size=g.max() + 1)[g] for g in (unit, year, firm)) / 2
    x, w, z1, z2, noise, *shocks = random.normal(size=(7, len(unit))) + effect / 3
    kind, lot = random.integers(3, size=(2, len(unit)))
    p, q = z1 + z2 / 2 + noise + shocks[0], z2 - z1 / 2 + lot + shocks[1]
    eta = x / 2 - w / 4 + effect
    data = pd.DataFrame(
        {
            "unit": [f"u{number}" for number in unit],
            **{"year": 2000 + year, "half": year % 2, "firm": firm, "region": unit % 7},
            **{"x": x, "w": 100 + 10 * w, "z1": z1, "z2": z2, "p": p, "q": q},
            **{"kind": np.array(list("abc"))[kind], "lot": np.array(list("def"))[lot]},
            "steady": random.normal(size=units)[unit],
            "shift": random.normal(size=len(unit)) / 4,
            "weight": random.integers(5, size=len(unit)) + (random.random(len(unit)) < 0.9),
            "y": eta + p - q + noise * np.exp(x / 3),
            "count": random.poisson(np.exp(eta + random.choice([-0.5, 2]))),
            "event": (eta / 2 + random.logistic(size=len(unit)) > 0) * 1,
            "amount": random.gamma(3, np.exp(eta) / 3),
        }
    )
    for name in ("x", "unit", "firm", "z1"):
        data[name] = data[name].mask(random.random(len(data)) < random.choice([0, 0, 0.03]))
    return data[random.random(len(data)) < random.choice([1, 0.8, 0.55])].reset_index(drop=True)


def random_problem(seed):
    random = np.random.default_rng(seed)

    def pick(choices):
        return choices[random.integers(len(choices))]

    family = pick(list(FAMILIES)) if seed % 3 == 1 else None
    instrumented = pick(INSTRUMENTED) if seed % 3 == 2 else ""
    controls = pick(CONTROLS if instrumented else CONTROLS[:-1])
    start = f"{FAMILIES[family][0] if family else 'y'} ~ {controls}"
    start += pick(["", "", " + offset(shift)"])
    absorbed = pick(ABSORBED + [[]] * 3 * bool(instrumented))
    options = pick(ERRORS) | pick([{}, {}, {"weights": "weight"}])
    return Problem(random_panel(random), start, absorbed, instrumented, family, options)


def ask_r(problems):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, problem in problems.items():
            problem.data.to_csv(folder / f"{seed}.csv", index=False)
        listed = [{"id": seed, "call": problem.r_call} for seed, problem in problems.items()]
        (folder / "problems.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return json.loads((folder / "answers.json").read_text("utf-8"))


def differences(pairs, rtol):
    def gap(ours, theirs):
        ours, theirs = (np.ravel(np.array(side, dtype=float)) for side in (ours, theirs))
        if ours.shape != theirs.shape or (np.isnan(ours) != np.isnan(theirs)).any():
            return np.inf
        scale = np.abs(theirs) + np.nanmax(np.abs(theirs), initial=1e-300) / 100
        return np.nanmax(np.abs(ours - theirs) / scale, initial=0)

    gaps = {name: gap(*pair) for name, pair in pairs.items()}
    return [f"{name} by {size:.1g}" for name, size in gaps.items() if size > rtol]


def against_fixest(problem, model, answer):
    tidy, options = model.tidy().dropna(subset="estimate"), problem.options
    names = [name for name in answer["names"] if name in tidy.index]
    if len(names) != len(answer["names"]) or len(names) != len(tidy):
        return [f"names: {list(tidy.index)}, fixest has {answer['names']}"]
    tidy, is_clustered = tidy.loc[names], "cluster" in options
    # Where levels are not all linked, fixest subtracts more degrees of freedom than dummies do.
    exact = answer["df"][0] / model.df_residual
    follows_df = "vcov" in options or problem.family not in ("poisson", "binomial", "probit")
    errors = np.array(answer["errors"], dtype=float)
    if follows_df and not is_clustered:
        errors *= np.sqrt(exact)
    rows = problem.data.loc[model.fitted.index]
    rows = rows[rows.weight > 0] if "weights" in options else rows
    response = rows[problem.start.split()[0]]
    pairs = {
        "rows": (rows.index, answer["rows"]),
        "coefficients": (tidy.estimate, answer["coef"]),
        "errors": (tidy.std_error, errors),
        "predictions": (model.predict(rows), response - np.resize(answer["residuals"], len(rows))),
    }
    if is_clustered and problem.family is None:
        pairs["p-values"] = tidy.p_value, answer["p_values"]
    if problem.family is not None:
        pairs["deviance"] = model.deviance, answer["deviance"]
    elif not problem.instrumented:
        pairs["R-squared"] = model.glance()[["r_squared", "within_r_squared"]], answer["r_squared"]
    else:
        pairs |= instrument_tests(problem, model, answer, exact)
    if problem.family is None:
        return differences(pairs, RTOL)
    return differences(pairs, OTHER_LINK_RTOL if FAMILIES[problem.family][1] else GLM_RTOL)


def instrument_tests(problem, model, answer, exact):
    tests, pairs = model.diagnose().to_frame().statistic, {}
    instruments = problem.instrumented.split(" ~ ")[1].replace("lot", "lote + lotf").split(" + ")
    ours = [
        stage.test(instruments).to_frame().statistic.item()
        for stage in model.first_stage().values()
    ]
    if exact == 1 or "cluster" in problem.options:
        pairs["first stages"] = ours, answer["first_stages"]
    if len(ours) == 1:
        pairs["weak instruments"] = tests["weak_instruments"], ours
    if exact == 1 and answer["wu_hausman"] != [None]:  # fixest gives none beside an aliased column
        pairs["Wu-Hausman"] = tests["wu_hausman"], answer["wu_hausman"]
    # With weights, fixest's Sargan statistic is wrong: it can be negative.
    if "weights" not in problem.options:
        pairs["Sargan"] = tests.get("sargan", np.nan), answer["sargan"]
    return pairs


def against_dummies(problem, model):
    rows = problem.data.loc[model.fitted.index]
    dummies = " + ".join(f"factor(paste({name.replace('^', ', ')}))" for name in problem.absorbed)
    formula = problem.formula([]).replace("~", f"~ {dummies} +", 1)
    other = problem.fit(formula, rows)
    if "not_converged" in {note.code for note in other.notes}:
        return []  # glm() gives up after 25 steps, which leaves fixest as the only judge
    ours = model.tidy().dropna(subset="estimate")
    theirs = other.tidy().loc[ours.index]
    pairs = {
        "coefficients": (ours.estimate, theirs.estimate),
        "fitted values": (model.fitted, other.fitted),
        "degrees of freedom": (model.df_residual, other.df_residual),
    }
    if "cluster" not in problem.options:
        pairs["errors"] = ours.std_error, theirs.std_error
        pairs["p-values"] = ours.p_value, theirs.p_value
    return [f"from dummies: {difference}" for difference in differences(pairs, RTOL)]


def verdict(problem, answer):
    try:
        model = problem.fit(problem.formula(), problem.data)
    except sr.StatregError as error:
        if "error" in answer or not answer["converged"][0]:
            return "both refuse"
        return f"only statreg refuses: {error}"
    if "separation" in {note.code for note in model.notes}:
        return "explained: statreg warns of separation"
    wrong = against_dummies(problem, model) if problem.absorbed else []
    if "error" in answer:
        return f"only fixest refuses: {answer['error']}"
    wrong += against_fixest(problem, model, answer)
    return f"differ: {'; '.join(wrong)}" if wrong else "agrees"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    problems = {seed: random_problem(seed) for seed in range(args.first, args.first + args.count)}
    tally = Counter()
    for (seed, problem), answer in zip(problems.items(), ask_r(problems), strict=True):
        result = verdict(problem, answer)
        if not result.startswith(("agrees", "both refuse", "explained")):
            print(f"seed {seed}, {len(problem.data)} rows: {problem.r_call}\n  {result}")
            result = "unexplained"
        tally[result] += 1
    for result, count in tally.most_common():
        print(f"{count:5} {result}")
    return int("unexplained" in tally)


if __name__ == "__main__":
    sys.exit(main())
