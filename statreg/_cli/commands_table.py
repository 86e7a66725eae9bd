"""The commands. A new kind of model is one entry."""

from typing import NamedTuple

from statreg._cli import flags
from statreg._cli.flags import WITH_COEFFICIENTS, Flag


class Command(NamedTuple):
    purpose: str
    function: str  # the public one that it calls on the data; none for a saved model
    flags: tuple[Flag, ...]  # that function's options
    examples: tuple[str, ...]
    actions: tuple[Flag, ...] = WITH_COEFFICIENTS  # what can be done with the result
    operand: str = "FORMULA"  # what stands before the file
    takes_folder: bool = True
    reads_data: bool = True
    is_pictured: bool = False  # a report adds the result's plot


COMMANDS = {
    "fit": Command(
        "fit a linear regression, as R's lm does",
        "fit",
        flags.FIT,
        (
            '"mpg ~ wt + factor(cyl)" --dataset mtcars',
            '"log(price) ~ area" homes.xlsx --vcov HC3 --report homes.html',
            '"price ~ area" homes.csv --predict new.csv --format csv',
            '"price ~ area" homes.csv --save homes.statreg',
            '"y ~ ." folder-of-parquet-files --progress',
        ),
    ),
    "glm": Command(
        "fit a generalized linear model, as R's glm does",
        "glm",
        flags.GLM,
        (
            '"am ~ wt" --dataset mtcars --family binomial',
            '"claims ~ age + offset(log(years))" claims.csv --family poisson',
        ),
    ),
    "lmer": Command(
        "fit a linear mixed model, as lme4's lmer does",
        "lmer",
        flags.LMER,
        (
            '"Temp ~ Wind + (1 | Month)" --dataset airquality',
            '"reaction ~ day + (day | person)" sleep.csv --no-reml --report sleep.html',
        ),
    ),
    "glmer": Command(
        "fit a mixed model for events or counts, as lme4's glmer does",
        "glmer",
        flags.GLMER,
        ('"Temp > 80 ~ Wind + (1 | Month)" --dataset airquality --family binomial',),
        actions=flags.WITH_MODEL,
    ),
    "polr": Command(
        "fit a model of ordered classes, as R's polr does",
        "polr",
        flags.POLR,
        ('"gear ~ wt" --dataset mtcars',),
    ),
    "multinom": Command(
        "fit a model of unordered classes, as R's multinom does",
        "multinom",
        flags.FIT,
        ('"Species ~ Sepal.Width" --dataset iris',),
    ),
    "coxph": Command(
        "fit Cox's model of times to an event, as R's coxph does",
        "coxph",
        flags.COX,
        ('"Surv(days, died) ~ arm + strata(site)" trial.csv --report trial.docx',),
        takes_folder=False,
    ),
    "survfit": Command(
        "estimate Kaplan-Meier curves, as R's survfit does",
        "survfit",
        flags.CURVES,
        ('"Surv(days, died) ~ arm" trial.csv --report curves.html',),
        is_pictured=True,
        actions=flags.WITH_TABLE,
        takes_folder=False,
    ),
    "tree": Command(
        "grow a regression or classification tree, as R's rpart does",
        "rpart",
        flags.TREE,
        (
            '"Species ~ ." --dataset iris',
            '"price ~ ." homes.csv --cp 0.001 --prune 1se --report tree.html',
        ),
        actions=flags.WITH_TREE,
    ),
    "describe": Command(
        "tabulate descriptive statistics",
        "describe",
        flags.DESCRIBE,
        (
            "--dataset penguins --by species",
            "survey.sav --format markdown",
            "trial.csv --by arm --labels labels.csv --summary median --tests --report table1.docx",
        ),
        actions=flags.WITH_TABLE,
        operand="",
        takes_folder=False,
    ),
    "predict": Command(
        "score the rows of a file with a saved model",
        "",
        (),
        (
            "homes.statreg new.csv --keep id --output scored.xlsx",
            "churn.statreg march.xlsx --keep customer --probabilities --unseen missing",
        ),
        actions=(flags.FORMAT, *flags.SCORING),
        operand="MODEL",
        takes_folder=False,
    ),
    "show": Command(
        "print a saved model, its report or its SQL",
        "",
        (),
        ("homes.statreg", "homes.statreg --report homes.docx", "churn.statreg --sql"),
        actions=(*flags.WITH_TABLE, flags.SQL),
        operand="MODEL",
        reads_data=False,
    ),
}
