"""Compare effects, means, contrasts and estimates with a live R on seeded random models.

    python tools/compare_effects_with_r.py [--count 300] [--first 0]

Needs Rscript on PATH, with jsonlite, car, emmeans, marginaleffects and sandwich. Exits 1 on any
unexplained difference.
"""

import argparse
import json
import re
import sys
import warnings
from collections import Counter
from dataclasses import replace

import compare_inference_with_r as inference
import numpy as np
from compare_inference_with_r import FACTORS, Question, degrees, r_vector
from compare_regression_with_r import UNSTABLE

import statreg as sr

NUMBERS = {"x": [-1, 0.5], "z": [0.3, 1], "u": [1.5, 3.5], "big": [4, 6], "k": [1, 3]}
SPREAD = ["estimate", "std_error"]
R_CONTRASTS = {"control": "trt.vs.ctrl", "consecutive": "consec", "poly": "poly"}


def r_value(value):
    if isinstance(value, dict):
        return f"list({', '.join(f'{name} = {r_vector(own)}' for name, own in value.items())})"
    return (
        "NULL"
        if value is None
        else json.dumps(value).replace("true", "TRUE").replace("false", "FALSE")
    )


def r_call(function, *arguments, **named):
    return (
        f"{function}({', '.join([*arguments, *(f'{n} = {r_value(v)}' for n, v in named.items())])})"
    )


def columns_of(model):
    """Return the factors, and the numbers that enter smoothly."""
    right = model.formula.partition("~")[2]
    words = set(re.findall(r"\w+", re.sub(r"offset\(.*?\)", "", right)))
    factors = [name for name in FACTORS if name in words] + ["k"] * ("factor(k)" in right)
    stepped = {"x": "x > 0", "z": "z > 0", "u": "cut(", "k": "factor(k)"}
    return factors, [n for n in NUMBERS if n in words and stepped.get(n, "~") not in right]


def effect_questions(model, errors, rng):
    factors, numbers = columns_of(model)
    for kind, names in (("slope", numbers), ("difference", factors)):
        if not names:
            continue
        name = str(rng.choice(names))
        by = rng.choice([None, None, "flag", "o"])
        others = [other for other in numbers if other != name and rng.random() < 0.3]
        at = {other: NUMBERS[other][:1] for other in others[:1]}
        scale = str(rng.choice(["response", "response", "response", "link"]))
        ratio = scale == "response" and "log(size)" not in model.formula and rng.random() < 0.25
        options = {"by": by, "at": at, "ratio": bool(ratio)}
        code = r_call("average", "m", errors, name=name, type=scale, **options)

        def ask(name=name, scale=scale, options=options):
            return model.effects(name, scale=scale, **options).to_frame()[SPREAD], ""

        # marginaleffects takes its errors from differences of differences.
        why = "no ratio of averages below zero" * bool(ratio)
        yield "ratio" if ratio else kind, Question(code, ask, [1e-5, 1e-4], 1e-9, why_blank=why)


def mean_questions(model, errors, rng):
    factors, numbers = columns_of(model)
    # emmeans averages cut() over every distinct value, and statreg over its levels.
    if "cut" in model.formula or not factors + numbers:
        return
    name, *others = rng.permutation(factors or numbers).tolist()
    by = others[0] if others and factors and rng.random() < 0.4 else None
    at = {n: NUMBERS[n] for n in numbers if n == name or rng.random() < 0.3}
    if "o" in factors and rng.random() < 0.3:
        at["o"] = ["S", "L", "XL"]
    grid = {"by": by, "at": at, "weights": str(rng.choice(["equal", "proportional"]))}
    if "offset" in model.formula and rng.random() < 0.7:
        grid["offset"] = 0.25
    given = "m", errors, str(degrees(model)).title(), r_value(name)
    why = "emmeans passes over the empty cells of interaction()" * ("interaction" in model.formula)

    def means():
        return model.means(name, **grid).to_frame()[[*SPREAD, "conf_low", "conf_high"]], ""

    yield (
        f"means, {grid['weights']}",
        Question(r_call("means", *given, **grid), means, why_blank=why),
    )
    scheme = str(rng.choice(list(R_CONTRASTS)))
    adjust = str(rng.choice(["dunnett", "sidak", "fdr", "none"]))

    def contrasts():
        frame = model.contrast(name, scheme, adjust=adjust, **grid).to_frame()
        frame["margin"] = frame.conf_high - frame.estimate
        return frame[[*SPREAD, "p_value", "margin"]], ""

    methods = r_value(R_CONTRASTS[scheme]), r_value(adjust.replace("dunnett", "mvt"))
    # R simulates the multivariate t to about a thousandth.
    rtol, atol = (
        ([1e-6, 1e-6, 0, 0.01], np.array([0, 0, 2e-3, 0])) if adjust == "dunnett" else (1e-6, 0)
    )
    code = r_call("contrasts_of", *methods, *given, **grid)
    yield f"contrasts, {adjust}", Question(code, contrasts, rtol, atol, why)


def estimate_questions(model, errors, rng):
    if model.coef.isna().any() or len(model.coef) < 2:
        return
    at = rng.permutation(len(model.coef))[:2]
    text = str(
        rng.choice(
            ["{0} / {1}", "-{0}^2 * atan({1})", "sqrt(1 + {0}^2) - 2*{1}", "pnorm({0}) + {1}"]
        )
    )
    code = r_call("delta", "m", errors, r_value(text.format("p", "q")), r_vector((at + 1).tolist()))
    own = text.format(*model.coef.index[at])
    yield "estimate", Question(code, lambda: (model.estimate(own).to_frame()[SPREAD], ""))


def questions_of(seed, problem):
    """Return no questions for a model that statreg refuses, or warns has no stable figures."""
    function = sr.glm if "family" in problem.options else sr.fit
    try:
        model = function(problem.formula, problem.data, **problem.options)
        # A row of full leverage leaves only rounding in a robust covariance.
        is_robust = problem.errors and model.influence().hat.max() < 1 - 1e-9
        model = model.with_vcov(**problem.errors) if is_robust else model
    except sr.StatregError:
        return {}
    if UNSTABLE & {note.code for note in model.notes} or not model.df_residual:
        return {}
    rng = np.random.default_rng([seed, 2])
    errors = f"function(m) {problem.r_vcov}" if is_robust else "NULL"
    kinds = effect_questions, mean_questions, estimate_questions
    return {name: own for kind in kinds for name, own in kind(model, errors, rng)}


def problem_of(seed):
    """marginaleffects is slow, and takes steps of one size in all coefficients."""
    problem = inference.problem_of(seed)
    return replace(problem, data=problem.data[:300].assign(big=lambda d: d.big / 1000))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, nargs="+", help="only these")
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    seeds = args.seeds or range(args.first, args.first + args.count)
    problems = {seed: problem_of(seed) for seed in seeds}
    questions = {seed: own for seed, p in problems.items() if (own := questions_of(seed, p))}
    answers, tally = inference.ask_r(problems, questions, __file__), Counter()
    for (seed, own), theirs in zip(questions.items(), answers, strict=True):
        for name, question in own.items():
            result = inference.verdict(question, {"lines": [], **theirs[name]})
            if not result.startswith(("agrees", "both refuse", "explained", "R gives no answer")):
                print(f"seed {seed}, {name}: {problems[seed].r_call}; {question.r_code}\n{result}")
                result = "unexplained"
            tally[name, result] += 1
    print(f"{len(questions)} models, {tally.total()} questions")
    for (name, result), count in sorted(tally.items()):
        print(f"{count:5} {name}: {result}")
    return int(any(result == "unexplained" for _, result in tally))


if __name__ == "__main__":
    sys.exit(main())
