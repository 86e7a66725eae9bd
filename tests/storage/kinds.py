"""One small model of each kind, and what it must answer.

Run as a script, this saves them in the folder of the current format, beside their answers and the
list of the format's records. Once a format is released, its folder never changes.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import statreg as sr
from statreg._storage.archive import FORMAT
from statreg._storage.records import field_names, kept_names
from statreg._stored import RECORDS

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


def fitted(kind, data=DATA):
    with warnings.catch_warnings(action="ignore", category=sr.StatregWarning):
        return KINDS[kind](data)


def figures(model):
    """The main table and some predictions, which no later release may change."""
    predicted = model.predict(DATA[:6])
    return {
        "table": model.summary().to_frame().select_dtypes("number").to_dict("list"),
        "predicted": predicted.tolist(),
    }


def record_lines():
    for name in sr.__all__:
        getattr(sr, name)  # loads its records
    return [
        f"{name}: {' '.join([*field_names(record), *kept_names(record)])}"
        for name, record in sorted(RECORDS.items())
    ]


if __name__ == "__main__":
    folder = HERE / f"format-{FORMAT}"
    folder.mkdir(exist_ok=True)
    for kind in KINDS:
        model = fitted(kind)
        sr.save_model(model, folder / f"{kind}.statreg")
        (folder / f"{kind}.json").write_text(json.dumps(figures(model)) + "\n", "utf-8")
    sr.save_model(fitted("linear"), folder / "linear.rows.statreg", rows=True)
    sr.save_model(fitted("tree-class"), folder / "tree-class.rows.statreg", rows=True)
    (folder / "records.txt").write_text("\n".join(record_lines()) + "\n", "utf-8")
