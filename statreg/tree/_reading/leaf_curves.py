"""A Kaplan-Meier curve for each leaf of a survival tree."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract.estimates import check_level
from statreg._design import Labels, Needs, Request, follow_up, learn, time_words
from statreg._document.result import TableResult
from statreg._errors import Note, StatregError
from statreg._inference.prediction import new_rows
from statreg._models.survival.kaplan_meier import SurvivalCurves
from statreg.tree._fit import FittedTree

_CHOSEN = Note(
    "chosen_groups",
    "The leaves were chosen to differ in these rows. Expect their curves to lie closer together in "
    "new ones; the intervals do not allow for that.",
)


class TrainingCurves(SurvivalCurves):
    """The curves of the rows that the tree was grown on."""

    def test(self) -> TableResult:
        """Refuse the log-rank test, which would find a difference even in pure noise."""
        raise StatregError(
            "The leaves were chosen to differ in these very rows, so a log-rank test would find a "
            "difference even in pure noise. Test them on other rows: survfit(new_data).test()."
        )


def leaf_curves(
    fit: FittedTree, data: Any, level: float, labels: Mapping[str, str] | None
) -> SurvivalCurves:
    if fit.method != "exp":
        raise StatregError(
            f'Survival curves need a survival tree, and this one has method="{fit.method}". Grow '
            "it with a response such as Surv(time, event)."
        )
    check_level(level)
    if data is None:
        frame, nodes = fit.homes("Without data, a survival curve")
    else:
        frame = new_rows(fit, data, response=True)
        nodes = fit.reach(frame)
    start, time, event = follow_up(frame)
    numbers = fit.tree.nodes["number"][nodes]
    columns = {"time": time, "event": event, "node": pd.Categorical(numbers, np.unique(numbers))}
    formula = f"Surv({'' if start is None else 'start, '}time, event) ~ node"
    request = Request.of(
        formula, columns | ({} if start is None else {"start": start}), frame.weights
    )
    training = learn(request, Needs(coefficients=False, times=True))
    notes = fit.training.notes if data is None else frame.notes
    training = replace(training, notes=(*notes, *[_CHOSEN] * (data is None)))
    words = {"time": time_words(fit.schema, Labels.of(fit.schema, labels)), "node": "Node"}
    return (TrainingCurves if data is None else SurvivalCurves)(training, level, words)
