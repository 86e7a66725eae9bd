"""A trial, from Table 1 to survival curves and hazard ratios. The data is made up."""

import numpy as np
import pandas as pd

import statreg as sr

# 400 patients get a drug or a placebo, and are followed for two to five years.
rng, n = np.random.RandomState(8), 400
trial = pd.DataFrame(
    {
        "arm": pd.Categorical(rng.choice(["Placebo", "Drug"], n), ["Placebo", "Drug"]),
        "age": rng.normal(62, 9, n).round(),
        "stage": rng.choice(["I", "II", "III"], n),
    }
)
risk = 0.03 * (trial.age - 62) - 0.5 * (trial.arm == "Drug") + 0.6 * (trial.stage == "III")
death, end = rng.exponential(30 / np.exp(risk)), rng.uniform(24, 60, n)
trial["months"], trial["died"] = np.minimum(death, end).round(1), death < end
trial.attrs["labels"] = {
    "arm": "Treatment",
    "age": "Age (years)",
    "stage": "Stage",
    "months": "Months since randomization",
    "died": "Death",
}

baseline = sr.describe(trial[["arm", "age", "stage"]], by="arm")
print(baseline)

curves = sr.survfit("Surv(months, died) ~ arm", trial)
print(curves, curves.at([12, 36]).round(2), sep="\n\n")
print("\nLog-rank test:", curves.test().inline())

model = sr.coxph("Surv(months, died) ~ arm + age + stage", trial)
ratios = sr.model_table(model, crude=True)
print("", ratios, model.diagnose(), sep="\n")

sr.report(baseline, curves, curves.plot(), model, title="A trial of a drug").save("trial.html")
print("\nWrote trial.html")
