"""How well the models predict rows that they were not fitted to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statreg._contract import Fitted
from statreg._document.blocks import Block, Paragraph, Picture, Reference
from statreg._document.captions import main_table
from statreg._document.marks import some_rows
from statreg._document.reader_numbers import figure, percent
from statreg._document.rounding import decimals_for
from statreg._errors import StatregError, listing
from statreg._formula import Name
from statreg._inference.evaluation.forecasts import Target
from statreg._inference.evaluation.remarks import ANOTHER_THRESHOLD
from statreg._inference.evaluation.result import Evaluation
from statreg._inference.evaluation.trials import on_folds
from statreg._inference.words import capitalized
from statreg._reporting.chapters.study import Model, Study
from statreg._reporting.restyle import restyled_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOLDS = 10
_MOST_ROWS = 20_000  # beyond which a sample is refitted, so that a report stays quick
_MOST_PICTURED = 8  # classes
_KEYS = {
    "rmse": "RMSE, root mean squared error; MAE, mean absolute error; R², the share of the "
    "variation that is accounted for.",
    "auc": "AUC, the area under the ROC curve, is 0.5 by chance and 1 at best. The Brier score and "
    "the log loss are errors of the probabilities: lower is better.",
    "concordance": "Concordance, the share of pairs put in the right order, is 0.5 by chance.",
}


@dataclass(frozen=True, eq=False)
class Performance:
    study: Study

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """One for all the models where they can be scored together, and else one for each."""
        study = self.study
        if study.evaluation is not None:
            return [study.evaluation]
        models = [model for model in study.models if not model.fit.flaws]
        together = _cross_validated(models) if study.shares_rows or _overlap(models) else []
        if together or len(models) < 2:
            return together
        return [found for model in models for found in _cross_validated([model])]

    @cached_property
    def sentence(self) -> str:
        if len(self.evaluations) != 1:
            return "" if self.evaluations else " ".join(self._on_own_rows())
        (found,) = self.evaluations
        where = "On the rows held out" if found._trial.folds is None else "In cross-validation"
        return f"{where}, {self._verdict(found)}{self._best(found)}."

    def _best(self, found: Evaluation) -> str:
        """Name the model that the verdict's figures put ahead by more than a hundredth."""
        scores = found.to_frame().iloc[:, :-1]
        has_many = len(found._target.classes.labels) > 2
        own = scores.loc["accuracy"] if has_many else scores.iloc[1]
        ranked = own.dropna().sort_values(ascending=own.name == "rmse")
        if len(ranked) < 2 or abs(ranked.iloc[0] - ranked.iloc[1]) <= 0.01 * ranked.iloc[:2].max():
            return ""
        nouns = {model.name: model.noun for model in self.study.models}
        best = str(ranked.index[0])
        return f"; {nouns.get(best, best)} did {'better' if len(ranked) == 2 else 'best'}"

    def blocks(self) -> Iterator[Block]:
        if not self.evaluations:
            yield Paragraph(f"Predictions for new rows were not tested. {self.sentence}".strip())
        for number, found in enumerate(self.evaluations, start=1):
            yield from self._blocks_of(found, f"-{number}" * (number > 1))

    def _blocks_of(self, found: Evaluation, key: str) -> Iterator[Block]:
        study, scores = self.study, found.to_frame()
        table, score = main_table(found._blocks()), str(scores.index[1])
        assert table is not None
        how = "on rows that were held out of the fit"
        if found._trial.folds is not None:
            how = "with each row predicted by a fit that did not see it"
            sizes = [own.fit.nobs for own in study.models if own.name in scores.columns]
            if study.evaluation is None and max(sizes) > _MOST_ROWS:
                how += ", in a random sample of the rows"
        label = study.label("tab", f"performance{key}")
        text = f" scores the predictions, {how}. {capitalized(self._verdict(found))}."
        notes = (note.removesuffix(ANOTHER_THRESHOLD) for note in table.footnotes)
        table = replace(
            table,
            caption=f"Predictions of {study.response.name} for new rows",
            footnotes=(" ".join((_KEYS[score], *notes)),),
            label=label,
        )
        if score != "auc" or len(found._target.classes.labels) > _MOST_PICTURED:
            yield from (Paragraph((Reference(label), text)), restyled_table(table))
            return
        name = study.label("fig", f"performance{key}")
        shows = " shows how well the classes are told apart, and if the probabilities come true."
        yield Paragraph((Reference(label), f"{text} ", Reference(name), shows))
        yield restyled_table(table)

        def plot() -> Figure:
            drawn = found.plot(labels=study.first.labels.words)
            drawn.suptitle("")  # the caption and the text say it
            return drawn

        yield Picture.of(plot, "ROC, calibration and gain curves", label=name)

    def _verdict(self, found: Evaluation) -> str:
        scores = found.to_frame()
        nouns = {model.name: model.noun for model in self.study.models}
        names = [nouns.get(name, name) for name in scores.columns[:-1]]

        def each(texts: Sequence[str]) -> str:
            pairs = zip(texts, names, strict=False)
            return listing(f"{x} for {name}" for x, name in pairs) if len(names) > 1 else texts[0]

        is_transformed = not isinstance(self.study.first.fit.schema.response.node, Name)
        if "rmse" in scores.index and is_transformed:  # whose errors have no unit to speak of
            shares = [percent(max(0, x)) for x in scores.loc["r_squared"]]
            has_absorbed = any(model.fit.facts.absorbed for model in self.study.models)
            return (
                f"the share of variation explained in {self.study.response.name} was "
                f"{each(shares)}{', fixed effects included' * has_absorbed}"
            )
        if "rmse" in scores.index:
            response = self.study.response
            decimals = response.decimals(decimals_for(scores.loc["rmse"].min()))
            errors = [response.gap(figure(x, decimals)) for x in scores.loc["rmse"]]
            return (
                f"the typical error of a prediction was {each(errors)}, "
                f"{_against(-scores.loc['rmse'])} {errors[-1]} "
                "for always guessing the mean"
            )
        if "concordance" in scores.index:
            shares = [figure(x, 2) for x in scores.loc["concordance"]]
            return f"the concordance was {each(shares)}, where 0.5 is chance and 1 is perfect"
        if len(found._target.classes.labels) == 2 and not pd.isna(scores.loc["auc"]).any():
            areas = [figure(x, 2) for x in scores.loc["auc"]]
            return (
                f"the area under the ROC curve was {each(areas)}, where 0.5 is chance and 1 is "
                "perfect"
            )
        shares = list(map(percent, scores.loc["accuracy"]))
        return (
            f"the share of right predictions was {each(shares)}, "
            f"{_against(scores.loc['accuracy'])} {shares[-1]} for always choosing the "
            "commonest class"
        )

    def _on_own_rows(self) -> Iterator[str]:
        for model, fit in self.study.regressions[-1:]:
            has_mean = fit.layout.intercept or fit.facts.absorbed
            share = fit.statistics().get("r_squared", 0) if has_mean and not fit.flaws else 0
            if share > 0:
                name = model.noun if len(self.study.models) > 1 else "the model"
                yield f"In its own rows, {name} accounts for {percent(share)} of the variation."


def _against(scores: pd.Series) -> str:
    """The last score is the baseline's, and higher is better."""
    return "against" if scores.iloc[:-1].max() > scores.iloc[-1] else "no better than the"


def _overlap(models: Sequence[Model]) -> bool:
    """Tell models that differ only by missing values from those of different groups."""
    sizes = {(own.fit.training.counts.total, own.fit.training.counts.selected) for own in models}
    return len(sizes) == 1


def _cross_validated(models: Sequence[Model]) -> list[Evaluation]:
    """Give nothing for models that lack rows in memory, or that a fold leaves unfit."""
    if not models or not all(model.fit.request.is_in_memory for model in models):
        return []
    if any(model.fit.cases != model.fit.nobs for model in models):
        return []  # a fold would hold out all the cases of a row at once
    try:
        most = max(model.fit.nobs for model in models)
        fits = [_sampled(model.fit, most) for model in models]
        target = Target.of(fits, tuple(model.name for model in models), None)
        folds = min(FOLDS, *(fit.nobs for fit in fits))
        return [Evaluation(fits, target, on_folds(fits, target, folds, 0, False))]
    except StatregError:
        return []


def _sampled(fit: Fitted, most: int) -> Fitted:
    """Draw the same rows for every model of one frame."""
    if most <= _MOST_ROWS:
        return fit
    frame = fit.training.frames.sample
    drawn = some_rows(len(frame.table), _MOST_ROWS * len(frame.table) // most)
    rows = drawn[np.isin(drawn, frame.positions, kind="table")]
    request = replace(fit.request, data=frame.table.take(rows), subset=None, progress=False)
    return fit.refit_to_predict(request)
