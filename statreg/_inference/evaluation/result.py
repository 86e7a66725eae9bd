"""The table of an evaluation, and what it holds besides."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._contract import Combinations, Fitted
from statreg._design import Labels, Schema
from statreg._document import apa
from statreg._document.blocks import Align, Numbers, Table
from statreg._document.reader_numbers import figure
from statreg._document.result import TableResult
from statreg._document.rounding import decimals_for, fixed
from statreg._inference.evaluation.forecasts import Forecast, Target
from statreg._inference.evaluation.measures import measure
from statreg._inference.evaluation.remarks import ANOTHER_THRESHOLD, remarks
from statreg._inference.evaluation.trials import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADINGS = {
    "nobs": "Rows",
    "rmse": "RMSE",
    "mae": "MAE",
    "r_squared": "R²",
    "auc": "AUC",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "cost": "Mean cost",
    "concordance": "Concordance",
}
_KEYS = {
    "number": "RMSE, root mean squared error; MAE, mean absolute error; R², the share of the "
    "variation that is accounted for.",
    "class": "AUC, the area under the ROC curve, is 0.5 by chance and 1 at best. The Brier score "
    "and the log loss are errors of the probabilities: lower is better.",
    "time": "Concordance, the share of pairs put in the right order, is 0.5 by chance.",
}
_WITH_INTERVAL = ("auc", "concordance")
_IN_UNITS = {"rmse": 4, "mae": 4, "cost": 3}  # their significant digits


class Evaluation(TableResult):
    """The scores of several models on the same rows, made by `evaluate`."""

    def __init__(self, fits: Sequence[Fitted], target: Target, trial: Trial) -> None:
        self._target, self._trial = target, trial
        self._schema = fits[0].schema
        found = {
            name: measure(target, forecast, _is_guess(forecast, trial.forecasts[-1]))
            for name, forecast in zip((*target.names, "baseline"), trial.forecasts, strict=True)
        }
        rows = {"nobs": len(trial.index)}
        self._frame = pd.DataFrame({n: rows | own.scores for n, own in found.items()}, dtype=float)
        self._errors = np.array([own.std_error for own in found.values()])[:-1]
        footnotes = tuple(remarks(fits, target, trial, self._frame))
        table = self._table(footnotes)
        super().__init__(self._frame, (table,), for_reader=partial(self._without_advice, table))

    @property
    def intervals(self) -> pd.DataFrame:
        """By model, the AUC or concordance: estimate, std_error, conf_low and conf_high, at 95%.

        The AUC has DeLong's error, for two classes. For numbers, the frame has no rows.
        """
        columns = ["estimate", "std_error", "conf_low", "conf_high"]
        if self._target.kind == "number":
            return pd.DataFrame(columns=columns, dtype=float)
        estimates = self._frame.iloc[1, :-1].to_numpy()
        limits = Combinations(estimates, self._errors, np.inf).limits(0.95).clip(0, 1)
        figures = np.column_stack([estimates, self._errors, limits])
        return pd.DataFrame(figures, pd.Index(self._target.names, name="model"), columns)

    @property
    def predictions(self) -> pd.DataFrame:
        """The rows scored, by the data's index: observed, a column for each model, baseline, fold.

        For two classes, observed is 1 for the second and the models give its probability. For
        more, each model has its class and then columns such as "tree: setosa". Times come with
        event, and shares with trials.
        """
        target, trial, first = self._target, self._trial, self._trial.forecasts[0]
        columns: dict[str, Any] = {"observed": first.values}
        if len(target.classes.labels) > 2:
            unseen = first.values >= len(target.classes.labels)
            columns["observed"] = target.classes.of(np.where(unseen, -1, first.values).astype(int))
        if target.kind == "time" or (first.sizes != 1).any():
            columns["event" if target.kind == "time" else "trials"] = first.sizes
        for name, forecast in zip(self._frame.columns, trial.forecasts, strict=True):
            columns |= self._columns(name, forecast)
        if trial.folds is not None:
            columns["fold"] = trial.folds + 1
        return pd.DataFrame(columns, trial.index.copy())

    def plot(self, *, labels: Mapping[str, str] | None = None) -> Figure:
        """Draw ROC, calibration and gain curves for classes, or observed against predicted.

        For times, it draws the survival of each third of the rows by predicted risk.

        Parameters
        ----------
        labels : dict, optional
            Words for the response and its classes; by default those of the data.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.glm("vs ~ mpg", sr.datasets.load("mtcars"), family="binomial")
        >>> sr.evaluate(model).plot().savefig("evaluation.png")
        """
        from statreg._inference.evaluation.pictures import draw

        response = self._response(labels)
        words, variable = Labels.of(self._schema, labels), self._schema.response
        classes = tuple(words.level(variable, own) for own in self._target.classes.labels)
        return draw(
            self._target, self._trial, self._frame, response, classes, self._caption(response)
        )

    def _without_advice(self, table: Table, labels: Mapping[str, str]) -> Table:
        """A reader gets the scores explained instead."""
        notes = (note.removesuffix(ANOTHER_THRESHOLD) for note in table.footnotes)
        footnotes = (" ".join((_KEYS[self._target.kind], *notes)),)
        return replace(table, caption=self._caption(self._response(labels)), footnotes=footnotes)

    def _response(self, labels: Mapping[str, str] | None) -> str:
        return Labels.of(self._schema, labels).variable(self._schema.response)

    def _columns(self, name: str, forecast: Forecast) -> dict[str, Any]:
        classes = self._target.classes
        if len(classes.labels) <= 2:
            return {name: forecast.probabilities[:, -1] if classes.labels else forecast.predicted}
        each = zip(classes.labels, forecast.probabilities.T, strict=True)
        chosen = {name: classes.of(forecast.predicted.astype(int))}
        return chosen | {f"{name}: {label}": chances for label, chances in each}

    def _caption(self, response: str) -> str:
        if self._trial.folds is None:
            return f"Predictions of {response} on the given rows"
        return f"Predictions of {response} in {self._trial.fold_count:,}-fold cross-validation"

    def _table(self, footnotes: tuple[str, ...]) -> Table:
        labels, cells, figures = zip(*self._rows(), strict=True)
        columns = np.array(figures).T.tolist()
        right: tuple[Align, ...] = ("right",)
        return Table(
            ("", *self._target.names, "Baseline"),
            tuple((label, *own) for label, own in zip(labels, cells, strict=True)),
            ("left", *right * len(columns)),
            self._caption(self._response(None)),
            footnotes,
            indented=tuple(at for at, label in enumerate(labels) if label.startswith("95%")),
            numbers=tuple(Numbers(at, tuple(own)) for at, own in enumerate(columns, start=1)),
        )

    def _rows(self) -> Iterator[tuple[str, list[str], list[float]]]:
        for score, row in self._frame.iterrows():
            decimals = decimals_for(row.min(), _IN_UNITS[score]) if score in _IN_UNITS else 3
            cells = [figure(x, 0 if score == "nobs" else decimals) or "NA" for x in row]
            yield _HEADINGS[str(score)], cells, row.tolist()
            if score in _WITH_INTERVAL and not np.isnan(self._errors).all():
                for end, column in (("from", "conf_low"), ("to", "conf_high")):
                    limits = [*self.intervals[column], np.nan]
                    yield f"95% CI {end}", [fixed(x, 3) for x in limits], limits

    def _phrase(self, row: pd.Series) -> str:
        """Give "AUC .85, 95% CI .77 to .93", for each model if there are several."""
        score, names = str(row.name), self._target.names
        if score == "nobs":
            return ""
        heading = _HEADINGS[score]
        word = heading if score in ("rmse", "mae", "auc", "r_squared", "brier") else heading.lower()
        bounded, clauses = score not in (*_IN_UNITS, "log_loss", "brier"), []
        for name in names:
            ends = self.intervals.loc[name].iloc[2:] if score in _WITH_INTERVAL else ()
            clause = apa.estimate_clause(word, row[name], *ends, bounded=bounded)
            clauses.append(f"{name}: {clause}" if len(names) > 1 else clause)
        return "; ".join(clauses)


def _is_guess(forecast: Forecast, baseline: Forecast) -> bool:
    """A tree without a split gives the baseline's probabilities, and must get its AUC."""
    return np.allclose(forecast.probabilities, baseline.probabilities, rtol=1e-6, atol=0)


class Setting(NamedTuple):
    """What a report must know of an evaluation, beside its scores."""

    schema: Schema  # of the first model
    class_count: int
    is_cross_validated: bool
    table: Table  # for a reader


def setting_of(found: Evaluation) -> Setting:
    assert found._for_reader
    classes, folds = found._target.classes.labels, found._trial.folds
    return Setting(found._schema, len(classes), folds is not None, found._for_reader({}))
