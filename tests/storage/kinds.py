"""One small model of each kind, and what it must answer.

Run as a script, this saves those that the folder of the current format lacks, beside their answers.
It rewrites none: a released file never changes. Delete one that was not released to have it anew.
"""

import contextlib
import datetime as dt
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import statreg as sr
from statreg._storage.migrations import current_format

HERE = Path(__file__).parent


def made_up(size=90):
    at = np.arange(size)
    x, z = 3 + np.sin(at * 1.3) * 2, np.cos(at * 0.7) + (at % 7) / 5
    noise, firm = np.sin(at * at * 0.37), at % 15
    return pd.DataFrame(
        {
            "y": x + z * (at % 3) + noise + np.cos(firm * 2.0),
            "event": (x + 3 * noise > 3).astype(int),
            "count": np.floor(np.exp(x / 3 + 1.5 * noise)),
            "rating": pd.cut(x + 2 * noise, 3, labels=["low", "mid", "high"]),
            "time": np.ceil(20 * np.exp(np.cos(at * at * 0.11) - z / 2)),
            "x": x,
            "z": np.where(at % 29 == 5, np.nan, z),
            "g": np.array(["a", "b", "c"])[at % 3],
            "firm": [f"f{number}" for number in firm],
            "hours": 1 + at % 4,
            "day": pd.Timestamp("2024-01-01", tz="Europe/Paris") + pd.to_timedelta(at * 31, "h"),
            "whole": pd.array(at * at % 11, "Int64"),
            "flag": pd.array(at % 5 < 2, "boolean"),
            "date": [dt.date(2024, 1, 1) + dt.timedelta(int(days)) for days in at**3 % 41],
            "span": pd.to_timedelta(at * at % 13, "h"),
        },
        index=[f"case {number}" for number in at],
    )


DATA = made_up()
KINDS = {
    "linear": lambda d: sr.fit(
        "y ~ ns(x, 3) + g * scale(z) + cut(hours, 2) + poly(as.numeric(day), 2)", d, cluster="firm"
    ),
    "glm": lambda d: sr.glm("count ~ x + C(g, sum) + offset(log(hours))", d, family="quasipoisson"),
    "lmer": lambda d: sr.lmer(
        "y ~ x + g + (scale(z) || firm) + (1 | firm:hours)", d, weights="hours"
    ),
    "glmer": lambda d: sr.glmer("event ~ x + g + (1 | firm)", d, family="binomial"),
    "panel": lambda d: sr.fit("y ~ z + g | hours^event | x ~ count + rating", d, cluster="firm"),
    "panel-glm": lambda d: sr.glm("count ~ x + g | rating + hours", d, family="poisson"),
    "negative-binomial": lambda d: sr.glm("count ~ x + g", d, family="negative_binomial"),
    "polr": lambda d: sr.polr("rating ~ x + g", d, link="probit", weights="hours"),
    "multinom": lambda d: sr.multinom("rating ~ x + z + g", d, cluster="firm"),
    "cox": lambda d: sr.coxph("Surv(time, event) ~ x + z + g + strata(hours)", d, vcov="HC0"),
    "tree-class": lambda d: sr.rpart("rating ~ x + z + g", d, prior=[0.2, 0.3, 0.5]).prune(
        leaves=3
    ),
    "tree-anova": lambda d: sr.rpart("y ~ x + z + g", d, weights="hours"),
    "tree-poisson": lambda d: sr.rpart("cbind(hours, count) ~ x + g", d),
    "tree-exp": lambda d: sr.rpart("Surv(time, event) ~ x + z + g", d).snip([2]),
}

_SUMMARIES = ("mean", "sd", "var", "sum", "min", "max", "length", "median", "IQR", "mad")
_RECODES = ("as.factor", "as.ordered", "ordered", "droplevels", "addNA", "factor")
_LEARNING = [
    *(f"{name}(x)" for name in _SUMMARIES),
    *(f"as.numeric({name}(g))" for name in _RECODES),
    "weighted.mean(x, hours) + range(x)[2] + quantile(x, 0.3) + nlevels(rating)",
    "match(g, unique(g)) + match(g, levels(factor(g))) + seq(2, 8, 3)[2] + seq_along(1:3)[2]",
    'as.numeric(relevel(factor(g), "b")) + as.numeric(reorder(g, x))',
    "as.numeric(interaction(g, hours)) + rank(x) + ave(x, g)",
]
# With these, some saved file holds each stored record and what each formula function learns.
RARITIES = {
    "functions": lambda d: sr.fit(
        f"y ~ I({' + '.join(_LEARNING)}) + bs(x, 4) + polym(x, hours, degree = 1, raw = FALSE):g",
        d,
    ),
    "stepped": lambda d: sr.fit(
        'y ~ x + I(-(x > k) * TRUE + (g == "a")) + g', d, variables={"k": 3}, subset="hours < 4"
    ).step(),
    "nested": lambda d: sr.glm("time ~ x + g / firm", d, family="gamma", link="log"),
    "inverse-gaussian": lambda d: sr.glm("time ~ x + g", d, family="inverse_gaussian", link="log"),
    "absorbed": lambda d: sr.fit("y ~ x + g | hours", d),
    "columns": lambda d: sr.fit("y ~ x + g + day + whole + flag + date + span + rating", d),
}
SAVED_WITH_ROWS = ("linear", "columns", "glmer", "panel", "cox", "tree-class")

NEW = DATA[:6]
QUESTIONS = {
    "summary": lambda m: m.summary().to_frame(),
    "predict": lambda m: m.predict(NEW).rename("value"),
    "predict_proba": lambda m: m.predict_proba(NEW),
    "predict_interval": lambda m: m.predict_interval(NEW),
    "predict_survival": lambda m: m.predict_survival(NEW, [10, 30]),
    "score": lambda m: m.score(DATA),
    "glance": lambda m: m.glance().to_frame().T.astype(float),
    "anova": lambda m: m.anova(2).to_frame(),
    "means": lambda m: m.means("g").to_frame(),
    "steps": lambda m: m.steps.to_frame(),
    "cutpoints": lambda m: m.cutpoints(),
    "variances": lambda m: m.variances().to_frame(),
    "random_effects": lambda m: m.random_effects()[:6],
    "fixed_effects": lambda m: m.fixed_effects()[:6],
    "importance": lambda m: m.importance,
    "cp_table": lambda m: m.cp_table,
    "residuals": lambda m: m.residuals()[:6],
}


def fitted(kind, data=DATA):
    with warnings.catch_warnings(action="ignore", category=sr.StatregWarning):
        return (KINDS | RARITIES)[kind](data)


def figures(model):
    """The columns of each answer that the model gives, which no later release may change."""
    found = {}
    for name, ask in QUESTIONS.items():
        if hasattr(type(model), name):
            with contextlib.suppress(sr.StatregError):
                table = pd.DataFrame(answer if np.ndim(answer := ask(model)) else [answer])
                table = table if name == "predict" else table.select_dtypes("number")
                found |= {f"{name}: {column}": own.tolist() for column, own in table.items()}
    return found


def save_if_missing(kind, path, rows):
    if not path.exists():
        sr.save_model(fitted(kind), path, rows=rows)
        answers = json.dumps(figures(sr.load_model(path))).replace("], ", "],\n ")
        path.with_suffix(".json").write_text(answers + "\n", "utf-8")
        print(f"Saved {path.name}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", sr.StatregWarning)
    folder = HERE / f"format-{current_format()}"
    folder.mkdir(exist_ok=True)
    for kind in KINDS | RARITIES:
        save_if_missing(kind, folder / f"{kind}.statreg", rows=False)
    for kind in SAVED_WITH_ROWS:
        save_if_missing(kind, folder / f"{kind}.rows.statreg", rows=True)
    print("Other files were kept. To change a released record, see statreg/_storage/migrations.py.")
