"""Every question that a model can be asked, and a form in which two answers can be compared.

A question is code, so that a failure prints its own reproduction. It may use `model`, its `data`,
and the names of a `number` and a `factor` among its predictors.
"""

import hashlib
import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import statreg as sr

PROPERTIES = """
formula nobs notes coef fitted df_residual log_likelihood aic bic deviance null_deviance dispersion
sigma r_squared adj_r_squared method nodes importance
"""

# A member's first question is its plainest.
QUICK = [f"model.{name}" for name in PROPERTIES.split()]
QUICK += """
model
model.summary()
model.tidy()
model.tidy(0.9, exponentiate=True)
model.tidy(standardize=True)
model.glance()
model.vcov()
model.model_matrix()
model.confint(method="wald")
model.test(f"{model.coef.dropna().index[-1]} = 0")
model.estimate(f"exp({model.coef.dropna().index[-1]})")
model.predict(data)
model.predict()
model.predict(data[:1])
model.predict(data[:0])
model.predict_proba(data)
model.predict_interval(data)
model.predict_interval(data, kind="prediction")
model.predict_terms(data)
model.predict_survival(data, [1, 10])
model.predict_node(data)
model.paths(data[:5])
model.residuals()
model.residuals("pearson")
model.score(data)
model.confusion()
model.confusion(data, threshold=0.3)
model.cutpoints()
model.fixed_effects()
model.first_stage()
model.variances()
model.random_effects()
model.influence()
model.dfbetas()
model.vif()
model.cp_table()
model.rules()
model.prune(leaves=2)
model.prune(rule="1se")
model.snip([2])
model.to_sql()
model.to_r()
""".strip().splitlines()

SLOWER = """
model.anova(2)
model.anova()
model.anova(3, effect_sizes=True)
model.effects()
model.effects(number, by=factor, ratio=True)
model.means(factor)
model.means(factor, weights="proportional", letters=True, scale="response")
model.pairwise(factor)
model.contrast(factor, "consecutive")
model.update(f". ~ . - {factor}")
model.update(data=data[5:])
model.with_vcov("HC0").tidy()
model.with_vcov(cluster=factor).summary()
model.drop1()
model.add1(f"~ . + {number}:{factor} + abs({number} - 1)")
model.diagnose()
model.survfit()
model.xpred()
sr.anova(model.update("~ . - " + factor), model)
sr.compare(model, model)
sr.model_table(model)
sr.evaluate(model, data=data)
""".strip().splitlines()

COSTLY = """
model.confint()
model.confint(method="profile")
model.contrast(factor, "control", adjust="dunnett")
model.step()
model.step().steps
model.best_subsets(max_terms=2)
model.boxcox()
model.boxcox().plot()
model.cross_validate(3)
model.stability(2)
model.variances(intervals=True)
model.crosscheck()
model.to_statsmodels().params
model.plot()
model.plot_coef()
model.plot_effect(number)
model.plot_effect(factor)
model.plot_effect(number, factor)
model.plot_effect(number, reference=data[number].median())
model.plot_fit(number)
model.plot_fit(number, factor)
model.plot_terms()
model.plot_random_effects()
model.plot_partition()
model.plot_survival()
model.plot_cp()
model.plot_importance()
sr.model_table(model, crude=True)
sr.evaluate(model, folds=3)
sr.evaluate(model, data=data).plot()
sr.report(model)
sr.report(model, audience="analyst")
""".strip().splitlines()

QUESTIONS = QUICK + SLOWER + COSTLY


class Case(NamedTuple):
    model: object
    data: pd.DataFrame
    number: str
    factor: str

    def applies(self, question: str) -> bool:
        return all(hasattr(type(self.model), name) for name in members(question))

    def ask(self, question: str) -> object:
        return eval(question, {"sr": sr, **self._asdict()})


def members(question: str) -> list[str]:
    return re.findall(r"\bmodel\.(\w+)", question)


def comparable(answer: object) -> str:
    """Spell an answer with all its digits. A picture is drawn, since that may fail too."""
    if isinstance(answer, Figure):
        answer.set_dpi(40)
        (canvas := FigureCanvasAgg(answer)).draw()
        return hashlib.sha1(canvas.buffer_rgba()).hexdigest()
    if isinstance(answer, pd.Series | pd.DataFrame):
        return answer.to_csv()
    if isinstance(answer, np.ndarray):
        return repr(answer.tolist())
    return repr(answer) + (answer.to_frame().to_csv() if hasattr(answer, "to_frame") else "")
