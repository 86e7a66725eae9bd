"""R-style statistical reporting for analysts who write Python."""

import importlib
import typing

from statreg._errors import DataError, FormulaError, Note, StatregError, StatregWarning
from statreg._version import __version__

if typing.TYPE_CHECKING:
    from statreg import datasets
    from statreg._classical import (
        cor_test,
        correlations,
        crosstab,
        kruskal_test,
        oneway_test,
        t_test,
        wilcox_test,
    )
    from statreg._files.table import read_table
    from statreg._inference.evaluation import evaluate
    from statreg._inference.nested import anova
    from statreg._models.cox.model import CoxModel, coxph
    from statreg._models.fitting import fit, fit_each, glm, lm
    from statreg._models.glm.model import GeneralizedLinearModel
    from statreg._models.linear.model import LinearModel
    from statreg._models.mixed.fitting import glmer, lmer
    from statreg._models.mixed.model import GeneralizedMixedModel, LinearMixedModel
    from statreg._models.multinomial.model import MultinomialModel, multinom
    from statreg._models.ordered.model import OrderedModel, polr
    from statreg._models.survival.kaplan_meier import survfit
    from statreg._reporting import compare, describe, model_table, report, structure
    from statreg._storage import load_model, save_model
    from statreg.tree import Tree, rpart
else:
    # Each name loads on first use, so that a regression does not wait for the code of trees.
    _HOMES = {
        "_classical": (
            "cor_test",
            "correlations",
            "crosstab",
            "kruskal_test",
            "oneway_test",
            "t_test",
            "wilcox_test",
        ),
        "_files.table": ("read_table",),
        "_models.fitting": ("fit", "fit_each", "glm", "lm"),
        "_models.glm.model": ("GeneralizedLinearModel",),
        "_models.linear.model": ("LinearModel",),
        "_models.cox.model": ("CoxModel", "coxph"),
        "_models.multinomial.model": ("MultinomialModel", "multinom"),
        "_models.ordered.model": ("OrderedModel", "polr"),
        "_models.survival.kaplan_meier": ("survfit",),
        "_inference.evaluation": ("evaluate",),
        "_models.mixed.fitting": ("glmer", "lmer"),
        "_models.mixed.model": ("GeneralizedMixedModel", "LinearMixedModel"),
        "_inference.nested": ("anova",),
        "_reporting": ("compare", "describe", "model_table", "report", "structure"),
        "_storage": ("load_model", "save_model"),
        "tree": ("Tree", "rpart"),
    }

    def __getattr__(name: str) -> object:
        if name in ("datasets", "tree"):
            return importlib.import_module(f"statreg.{name}")
        for home, names in _HOMES.items():
            if name in names:
                module = importlib.import_module(f"statreg.{home}")
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'statreg' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)


__all__ = [
    "CoxModel",
    "DataError",
    "FormulaError",
    "GeneralizedLinearModel",
    "GeneralizedMixedModel",
    "LinearMixedModel",
    "LinearModel",
    "MultinomialModel",
    "Note",
    "OrderedModel",
    "StatregError",
    "StatregWarning",
    "Tree",
    "__version__",
    "anova",
    "compare",
    "cor_test",
    "correlations",
    "coxph",
    "crosstab",
    "datasets",
    "describe",
    "evaluate",
    "fit",
    "fit_each",
    "glm",
    "glmer",
    "kruskal_test",
    "lm",
    "lmer",
    "load_model",
    "model_table",
    "multinom",
    "oneway_test",
    "polr",
    "read_table",
    "report",
    "rpart",
    "save_model",
    "structure",
    "survfit",
    "t_test",
    "wilcox_test",
]
