"""A cohort paper's Table 1, Table 2 and figure, in Word. The data is made up."""

import numpy as np
import pandas as pd

import statreg as sr

random, size = np.random.default_rng(11), 1_850
stages = ["Never", "Former", "Current"]
cohort = pd.DataFrame({"age": random.normal(61, 9, size).round()})
cohort["sex"] = random.choice(["Female", "Male"], size)
cohort["smoking"] = pd.Categorical(random.choice(stages, size, p=[0.5, 0.3, 0.2]), stages)
cohort["bmi"] = random.lognormal(3.3, 0.15, size).round(1)
cohort["diabetes"] = random.random(size) < (cohort.bmi - 15) / 110 + (cohort.age - 40) / 400
risk = 0.06 * (cohort.age - 61) + 0.35 * cohort.smoking.cat.codes + 0.55 * cohort.diabetes
risk += 0.012 * (cohort.bmi - 27) ** 2
cohort["death"] = random.random(size) < 1 / (1 + np.exp(2.3 - risk))

cohort.attrs["labels"] = {"death": "Death within five years", "age": "Age, years", "sex": "Sex"}
cohort.attrs["labels"] |= {"smoking": "Smoking", "bmi": "BMI (kg/m²)", "diabetes": "Diabetes"}
model = sr.glm("death ~ diabetes + age + sex + smoking + ns(bmi, 3)", cohort, family="binomial")
curve = model.plot_effect("bmi", reference=25, labels={"death": "Death"})
curve.set_size_inches(6.4, 2.5)
exhibits = {
    "The cohort, by diabetes": sr.describe(cohort, "diabetes", summary="mean", smd=True),
    "Odds of death within five years": sr.model_table(model, crude=True),
    "Odds ratio for death, by body mass index (BMI)": curve,
}
sr.report(exhibits, title="Diabetes and mortality", sections=[]).save("cohort.docx")
print(sr.model_table(model).inline("diabetesTRUE"))
