"""Each plot names what it shows."""

import statreg as sr

CARS = sr.datasets.load("mtcars")
RESIDUAL_PANELS = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location"]


def titles(figure):
    return [ax.get_title() for ax in figure.axes]


def x_labels(figure):
    return [ax.get_xlabel() for ax in figure.axes]


def test_a_linear_model():
    model = sr.fit("mpg ~ wt + log(hp) + factor(am)", CARS)
    assert titles(model.plot()) == [*RESIDUAL_PANELS, "Residuals vs Leverage"]
    assert titles(model.plot_fit("wt", by="am")) == [
        "Fitted mean with 95% confidence interval, at hp = 146.7"
    ]
    assert x_labels(model.plot_terms(labels={"hp": "Power"})) == ["wt", "Power", "am"]
    assert x_labels(model.boxcox().plot()) == ["Power of mpg (0 is the log)"]


def test_a_logistic_model():
    model = sr.glm("vs ~ mpg", CARS, family="binomial")
    assert model.plot_effect("mpg", reference=20).axes[0].get_ylabel() == "Odds ratio for vs"
    assert x_labels(model.plot_coef(exponentiate=True)) == ["Odds ratio, with 95% interval"]
    assert titles(sr.evaluate(model).plot()) == ["ROC curve", "Calibration", "Gain"]


def test_a_mixed_model():
    model = sr.lmer("Temp ~ Wind + (1 | Month)", sr.datasets.load("airquality"))
    assert titles(model.plot()) == [*RESIDUAL_PANELS, "Q-Q Random Effects"]
    months = model.plot_random_effects().axes[0].get_yticklabels()
    assert [month.get_text() for month in months] == ["5", "9", "6", "8", "7"]


def test_survival():
    assert titles(sr.coxph("Surv(qsec, am) ~ wt", CARS).plot()) == ["wt"]
    curve = sr.survfit("Surv(qsec, am) ~ 1", CARS).plot(labels={"qsec": "Seconds"})
    assert x_labels(curve)[0] == "Seconds"


def test_a_tree():
    tree = sr.rpart("Species ~ .", sr.datasets.load("iris"))
    assert x_labels(tree.plot_cp())[0] == "Number of leaves"
    assert x_labels(tree.plot_partition("Petal.Length", "Petal.Width"))[0] == "Petal.Length"
    assert len(tree.plot_importance().axes[0].patches) == 4
