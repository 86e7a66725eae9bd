"""What is timed. A contender takes the frame and returns the work to time; an R one is code."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field

import data
import pandas as pd

import statreg as sr


@dataclass
class Case:
    title: str
    make: Callable
    rows: int
    contenders: dict  # statreg first
    targets: dict = field(default_factory=dict)  # the least ratio to each peer
    memory_target: float | None = None  # the most extra memory, over the data's size


def terms(frame):
    return "y ~ " + " + ".join(name for name in frame if name.startswith("x"))


def ours(extra="", **options):
    function = sr.glm if "family" in options else sr.fit
    return lambda d: lambda: function(terms(d) + extra, d, **options).tidy()


def scikit(d):
    from sklearn.linear_model import LinearRegression

    return lambda: LinearRegression().fit(d.drop(columns="y"), d.y)


def statsmodels(extra="", cov_type="nonrobust", logistic=False):
    def prepare(d):
        import statsmodels.api as sm
        import statsmodels.formula.api as smf

        def work():
            formula = terms(d) + extra
            model = (
                smf.glm(formula, d, family=sm.families.Binomial())
                if logistic
                else smf.ols(formula, d)
            )
            groups = {"groups": d.g} if cov_type == "cluster" else None
            result = model.fit(cov_type=cov_type, cov_kwds=groups)
            return result.bse, result.pvalues, result.conf_int()

        return work

    return prepare


def statsmodels_on_arrays(d):
    import statsmodels.api as sm

    return lambda: sm.OLS(d.y, sm.add_constant(d.drop(columns="y"))).fit().bse


def pyfixest(extra="", vcov="iid", logistic=False):
    def prepare(d):
        import pyfixest as pf

        if logistic:
            return lambda: pf.feglm(terms(d), d, family="logit", vcov=vcov).tidy()
        return lambda: pf.feols(terms(d) + extra, d, vcov=vcov).tidy()

    return prepare


def our_effects(d):
    return lambda: sr.glm("y ~ x1 * x2 + x3 + x4 + x5", d, family="binomial").effects()


def our_summary(d):
    return lambda: str(sr.fit("mpg ~ wt + hp + factor(cyl)", d).summary())


def their_summary(d):
    import statsmodels.formula.api as smf

    return lambda: str(smf.ols("mpg ~ wt + hp + C(cyl)", d).fit().summary())


def our_loop(d):
    return lambda: [sr.fit("y ~ x1 + x2 + x3", part).coef for part in _slices(d)]


def statsmodels_loop(d):
    import statsmodels.formula.api as smf

    return lambda: [smf.ols("y ~ x1 + x2 + x3", part).fit().params for part in _slices(d)]


def scikit_loop(d):
    from sklearn.linear_model import LinearRegression

    return lambda: [LinearRegression().fit(p[["x1", "x2", "x3"]], p.y).coef_ for p in _slices(d)]


def _slices(d):
    return (d.iloc[start : start + 100] for start in range(0, len(d), 100))


def our_prediction(d):
    model = sr.fit("y ~ .", d)
    return lambda: model.predict(d)


def scikit_prediction(d):
    model = scikit(d)()
    return lambda: model.predict(d.drop(columns="y"))


def our_report(function):
    def prepare(d):
        folder = tempfile.TemporaryDirectory()  # lives as long as the work
        return lambda: sr.report(function("y ~ .", d)).save(f"{folder.name}/report.html")

    return prepare


GROWN_OUT = {"cp": 0, "xval": 0, "maxsurrogate": 0, "maxcompete": 0}
R_GROWN_OUT = "rpart::rpart(y ~ ., d, cp = 0, xval = 0, maxsurrogate = 0, maxcompete = 0)"


def our_tree(**options):
    return lambda d: lambda: sr.rpart("y ~ .", d, **options)


def scikit_tree(d):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeRegressor if d.y.dtype == float else DecisionTreeClassifier
    model = kind(min_samples_split=20, min_samples_leaf=7, max_depth=30)
    return lambda: model.fit(pd.get_dummies(d.drop(columns="y")), d.y)


def our_tree_prediction(d):
    tree = sr.rpart("y ~ .", d, **GROWN_OUT)
    return lambda: tree.predict(d)


def scikit_tree_prediction(d):
    model = scikit_tree(d)()
    return lambda: model.predict(d.drop(columns="y"))


def _against_scikit_tree(title, make, least=1, **options):
    contenders = {"statreg": our_tree(**GROWN_OUT | options), "scikit-learn": scikit_tree}
    return Case(title, make, 200_000, contenders, {"scikit-learn": least})


def _against_fixest(title, make, least, family=None):
    absorbed = " | worker + firm + year"
    arguments = "f, d, fixef = c('worker', 'firm', 'year'), cluster = ~firm, notes = FALSE"
    fixest = f"feglm({arguments}, family = '{family}')" if family else f"feols({arguments})"
    contenders = {
        "statreg": ours(absorbed, cluster="firm", **{"family": family} if family else {}),
        "fixest": f"coeftable({fixest})",
    }
    return Case(title, make, 1_000_000, contenders, {"fixest": least}, 2)


def reader(read):
    def prepare(d):
        folder = tempfile.TemporaryDirectory()  # lives as long as the work
        d.to_csv(f"{folder.name}/data.csv", index=False)
        return lambda: read(f"{folder.name}/data.csv")

    return prepare


READERS = {"statreg": reader(sr.read_table), "pandas": reader(pd.read_csv)}
ROBUST_TARGETS = {"pyfixest": 1, "fixest": 1, "statsmodels": 5}
NO_SLOWER = {"scikit-learn": 1, "statsmodels": 1}
LINEAR = {"statreg": ours(), "scikit-learn": scikit, "statsmodels": statsmodels()}
WIDE = LINEAR | {"statsmodels": statsmodels_on_arrays}  # its parser cannot take so many terms
CASES = {
    "linear": Case(
        "fit().tidy(), 20 columns",
        data.linear,
        1_000_000,
        LINEAR | {"fixest": "coeftable(feols(f, d))", "lm": "coef(summary(lm(f, d)))"},
        {"scikit-learn": 3},
        0.5,
    ),
    "hc3": Case(
        "HC3 errors",
        data.linear,
        1_000_000,
        {
            "statreg": ours(vcov="HC3"),
            "pyfixest": pyfixest(vcov="HC3"),
            "statsmodels": statsmodels(cov_type="HC3"),
            "fixest": "coeftable(feols(f, d, vcov = 'hc3'))",
        },
        ROBUST_TARGETS,
    ),
    "cluster": Case(
        "Errors clustered in 1,000 groups",
        data.clustered,
        1_000_000,
        {
            "statreg": ours(cluster="g"),
            "pyfixest": pyfixest(vcov={"CRV1": "g"}),
            "statsmodels": statsmodels(cov_type="cluster"),
            "fixest": "coeftable(feols(f, d, cluster = ~g))",
        },
        ROBUST_TARGETS,
    ),
    "logistic": Case(
        "Logistic regression",
        data.logistic,
        1_000_000,
        {
            "statreg": ours(family="binomial"),
            "pyfixest": pyfixest(logistic=True),
            "statsmodels": statsmodels(logistic=True),
            "fixest": "coeftable(feglm(f, d, 'logit'))",
        },
        ROBUST_TARGETS,
    ),
    "effects": Case(
        "Logistic fit and all its effects, 5 numbers and an interaction",
        data.five_numbers,
        200_000,
        {
            "statreg": our_effects,
            "marginaleffects": "marginaleffects::avg_slopes("
            "glm(y ~ x1 * x2 + x3 + x4 + x5, binomial, d), newdata = d)",
        },
        {"marginaleffects": 50},
    ),
    "factor": Case(
        "10 numbers and a 200-level factor",
        data.with_factor,
        200_000,
        {
            "statreg": ours(" + g"),
            "pyfixest": pyfixest(" | g"),
            "statsmodels": statsmodels(" + g"),
            "fixest": "coeftable(feols(f, d, fixef = 'g'))",
        },
        {"pyfixest": 3},
    ),
    "panel": _against_fixest("Worker, firm and year absorbed", data.linked_panel, 2),
    "panel-weak": _against_fixest("The same, weakly linked", data.weakly_linked_panel, 10),
    "panel-poisson": _against_fixest(
        "The same, well linked, Poisson", data.count_panel, 3, "poisson"
    ),
    "mtcars": Case(
        "mtcars, fit and printed summary",
        lambda rows: sr.datasets.load("mtcars"),
        32,
        {
            "statreg": our_summary,
            "statsmodels": their_summary,
            "lm": "capture.output(summary(lm(mpg ~ wt + hp + factor(cyl), d)))",
        },
        {"statsmodels": 5},
    ),
    "collinear": Case("Ill-conditioned, 20 columns", data.collinear, 1_000_000, LINEAR, NO_SLOWER),
    "wide": Case("Wide, 2,000 columns", data.wide, 10_000, WIDE, NO_SLOWER),
    "loop": Case(
        "200 fits of 100 rows",
        data.linear,
        20_000,
        {"statreg": our_loop, "scikit-learn": scikit_loop, "statsmodels": statsmodels_loop},
        NO_SLOWER,
    ),
    "predict": Case(
        "Prediction, 20 columns",
        data.linear,
        1_000_000,
        {"statreg": our_prediction, "scikit-learn": scikit_prediction},
        {"scikit-learn": 1},
    ),
    "report": Case(
        "A linear fit and its report in HTML, 20 columns",
        data.linear,
        1_000_000,
        {"statreg": our_report(sr.fit)},
    ),
    "report-tree": Case(
        "The default tree and its report in HTML",
        data.friedman,
        1_000_000,
        {"statreg": our_report(sr.rpart)},
    ),
    "read-long": Case("A CSV file, 14 columns", data.survey, 1_000_000, READERS, {"pandas": 0.5}),
    "read-wide": Case("A CSV file, 2,000 columns", data.assay, 20, READERS, {"pandas": 0.33}),
    "tree": Case(
        "Default rpart, ten folds",
        data.friedman,
        200_000,
        {"statreg": our_tree(), "rpart": "rpart::rpart(y ~ ., d)"},
        {"rpart": 10},
        4,
    ),
    "tree-grown": _against_scikit_tree("Tree grown out", data.friedman, 8),
    "tree-classes": _against_scikit_tree("Grown out, three classes", data.friedman_classes),
    "tree-factors": _against_scikit_tree("Grown out, 20-level factors", data.friedman_factors),
    "tree-missing": _against_scikit_tree(
        "Grown out, 10% missing, surrogates", data.friedman_missing, maxsurrogate=5
    ),
    "tree-predict": Case(
        "Prediction by a grown-out tree",
        data.friedman,
        200_000,
        {"statreg": our_tree_prediction, "scikit-learn": scikit_tree_prediction},
        {"scikit-learn": 1},
    ),
}
CASES["tree-grown"].contenders["rpart"] = R_GROWN_OUT


def _mixed(title, make, rows, random, least, family=None):
    """statreg is timed to tidy() with its degrees of freedom, and each peer to its fit alone."""
    formula = f"y ~ x1 + x2 + x3 + x4 + x5 + {random}"

    def statreg(d):
        if family:
            return lambda: sr.glmer(formula, d, family=family).tidy()
        return lambda: sr.lmer(formula, d).tidy()

    def mixedlm(d):
        import mixedlm

        if family:
            return lambda: mixedlm.glmer(formula, d, family=mixedlm.families.Binomial())
        return lambda: mixedlm.lmer(formula, d)

    lme4 = f"glmer({formula}, d, {family})" if family else f"lmer({formula}, d)"
    contenders = {"statreg": statreg, "mixedlm": mixedlm, "lme4": lme4}
    return Case(title, make, rows, contenders, {"lme4": least, "mixedlm": 1, "mixedlm-rs": 1})


def mixedlm_rs(d):
    """It has one grouping and no other families, so it joins one case."""
    import mixedlm_rs

    return lambda: mixedlm_rs.mixedlm(terms(d), d, groups=d.g, re_formula="~x1").fit()


CASES |= {
    "slopes": _mixed("lmer, (x | g), 10,000 groups", data.random_slopes, 200_000, "(x1 | g)", 30),
    "crossed": _mixed(
        "lmer, crossed, 3,000 by 1,100", data.crossed_groups, 75_000, "(1 | g) + (1 | h)", 8
    ),
    "glmer": _mixed(
        "Logistic glmer, 1,500 groups", data.logistic_groups, 30_000, "(1 | g)", 20, "binomial"
    ),
}
CASES["slopes"].contenders["mixedlm-rs"] = mixedlm_rs


def our_step(d):
    return lambda: sr.fit("y ~ .", d).step()


CASES["step"] = Case(
    "Backward step() from 200 columns",
    data.mostly_noise,
    2_000,
    {"statreg": our_step, "step": "step(lm(f, d), trace = 0)"},
)


def our_cox(d):
    return lambda: sr.coxph(terms(d).replace("y", "Surv(y, event)"), d).glance()


def their_cox(d):
    from statsmodels.duration.hazard_regression import PHReg

    return lambda: PHReg(d.y, d.filter(like="x"), d.event, ties="efron").fit().bse


def their_ordered(d):
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    model = OrderedModel(d.y, d.filter(like="x"), distr="logit")
    return lambda: model.fit(method="bfgs", disp=False).bse


def _by_newton(function, in_statsmodels, **options):
    def statreg(d):
        return lambda: getattr(sr, function)(terms(d), d, **options).tidy()

    def statsmodels(d):
        import statsmodels.api as sm

        model = getattr(sm, in_statsmodels)
        return lambda: model(d.y, sm.add_constant(d.filter(like="x"))).fit(disp=False).bse

    return {"statreg": statreg, "statsmodels": statsmodels if in_statsmodels else their_ordered}


CASES |= {
    "cox": Case(
        "Cox, tied times, with concordance",
        data.tied_times,
        500_000,
        {
            "statreg": our_cox,
            "survival": "coxph(update(f, Surv(y, event) ~ .), d)",
            "statsmodels": their_cox,
        },
        {"survival": 5, "statsmodels": 1},
    ),
    "polr": Case(
        "Four ordered classes",
        data.ratings,
        200_000,
        _by_newton("polr", "") | {"MASS": "MASS::polr(update(f, factor(y) ~ .), d, Hess = TRUE)"},
        {"MASS": 15, "statsmodels": 1},
    ),
    "multinom": Case(
        "Four unordered classes",
        data.ratings,
        200_000,
        _by_newton("multinom", "MNLogit"),
        {"statsmodels": 1},
    ),
    "negative_binomial": Case(
        "Negative binomial",
        data.overdispersed,
        200_000,
        _by_newton("glm", "NegativeBinomial", family="negative_binomial"),
        {"statsmodels": 1},
    ),
}
