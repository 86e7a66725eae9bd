"""How well the models predict rows that they were not fitted to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Fitted
from statreg._document.blocks import Block, Paragraph, Picture, Reference
from statreg._document.marks import some_rows
from statreg._document.reader_numbers import figure, percent
from statreg._document.rounding import decimals_for
from statreg._errors import StatregError, listing
from statreg._formula import Name
from statreg._inference.evaluation.forecasts import Target
from statreg._inference.evaluation.result import Evaluation, setting_of
from statreg._inference.evaluation.trials import on_folds
from statreg._inference.words import capitalized
from statreg._reporting.chapters.study import Model, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOLDS = 10
_MOST_ROWS = 20_000  # beyond which a sample is refitted, so that a report stays quick
_MOST_PICTURED = 8  # classes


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
        has_folds = setting_of(found).is_cross_validated
        where = "In cross-validation" if has_folds else "On the rows held out"
        return f"{where}, {self._verdict(found)}."

    def blocks(self) -> Iterator[Block]:
        if not self.evaluations:
            yield Paragraph(f"Predictions for new rows were not tested. {self.sentence}".strip())
        for number, found in enumerate(self.evaluations, start=1):
            yield from self._blocks_of(found, f"-{number}" * (number > 1))

    def _blocks_of(self, found: Evaluation, key: str) -> Iterator[Block]:
        study, scores, setting = self.study, found.to_frame(), setting_of(found)
        how = "on rows that were held out of the fit"
        if setting.is_cross_validated:
            how = "with each row predicted by a fit that did not see it"
            sizes = [own.fit.nobs for own in study.models if own.name in scores.columns]
            if study.evaluation is None and max(sizes) > _MOST_ROWS:
                how += ", in a random sample of the rows"
        label = study.label("tab", f"performance{key}")
        text = f" scores the predictions, {how}. {capitalized(self._verdict(found))}."
        caption = f"Predictions of {study.response.name} for new rows"
        table = replace(setting.table, caption=caption, label=label)
        if not 0 < setting.class_count <= _MOST_PICTURED:
            yield from (Paragraph((Reference(label), text)), table)
            return
        name = study.label("fig", f"performance{key}")
        shows = " shows how well the classes are told apart, and if the probabilities come true."
        yield Paragraph((Reference(label), f"{text} ", Reference(name), shows))
        yield table

        def plot() -> Figure:
            drawn = found.plot(labels=study.first.labels.words)
            drawn.suptitle("")  # the caption and the text say it
            return drawn

        yield Picture.of(plot, "ROC, calibration and gain curves", label=name)

    def _verdict(self, found: Evaluation) -> str:
        scores, response = self._chief_scores(found), self.study.response
        nouns = {model.name: model.noun for model in self.study.models}
        names = [nouns.get(name, name) for name in scores.index[:-1]]

        def each(texts: Sequence[str]) -> str:
            pairs = zip(texts, names, strict=False)
            return listing(f"{x} for {name}" for x, name in pairs) if len(names) > 1 else texts[0]

        merits = -scores.to_numpy() if scores.name in ("rmse", "cost") else scores.to_numpy()
        against = "against" if merits[:-1].max() > merits[-1] else "no better than the"
        if scores.name == "r_squared":
            has_absorbed = any(model.fit.facts.absorbed for model in self.study.models)
            shares = each([percent(max(0, x)) for x in scores])
            text = f"the share of variation explained in {response.name} was {shares}"
            text += ", fixed effects included" * has_absorbed
        elif scores.name == "rmse":
            decimals = response.decimals(decimals_for(scores.min()))
            errors = [response.gap(figure(x, decimals)) for x in scores]
            text = f"the typical error of a prediction was {each(errors)}"
            text += f", {against} {errors[-1]} for always guessing the mean"
            text += ", whatever the exposure" * self._has_exposure
        elif scores.name == "cost":
            costs = [figure(x, decimals_for(scores.min())) for x in scores]
            text = f"the mean cost of the errors was {each(costs)}"
            text += f", {against} {costs[-1]} for deciding every case alike"
        elif scores.name == "accuracy":
            text = f"the share of right predictions was {each(list(map(percent, scores)))}"
            text += (
                f", {against} {percent(scores.iloc[-1])} for always choosing the commonest class"
            )
        else:
            what = "area under the ROC curve" if scores.name == "auc" else "concordance"
            text = f"the {what} was {each([figure(x, 2) for x in scores])}"
            text += ", where 0.5 is chance and 1 is perfect"
            if (found.intervals["conf_low"] <= 0.5).all():
                return f"{text}; that is not clearly better than chance"
        return text + _winner(merits[:-1], names)

    @property
    def _has_exposure(self) -> bool:
        fit = self.study.first.fit
        return bool(fit.schema.offsets) and fit.facts.outcome == "count"

    def _chief_scores(self, found: Evaluation) -> pd.Series:
        """Choose the one score that a sentence gives, for each model and then the baseline."""
        scores = found.to_frame()
        if "rmse" in scores.index:  # the errors of a transformed response have no unit to speak of
            is_plain = isinstance(self.study.first.fit.schema.response.node, Name)
            name = "rmse" if is_plain else "r_squared"
        elif "cost" in scores.index:
            name = "cost"
        elif "concordance" in scores.index:
            name = "concordance"
        else:
            has_area = setting_of(found).class_count == 2 and scores.loc["auc"].notna().all()
            name = "auc" if has_area else "accuracy"
        return scores.iloc[scores.index.get_loc(name)]

    def _on_own_rows(self) -> Iterator[str]:
        for model, fit in self.study.regressions[-1:]:
            has_mean = fit.layout.intercept or fit.facts.absorbed
            share = fit.statistics().get("r_squared", 0) if has_mean and not fit.flaws else 0
            if share > 0:
                name = model.noun if len(self.study.models) > 1 else "the model"
                yield f"In its own rows, {name} accounts for {percent(share)} of the variation."


def _winner(merits: Floats, names: Sequence[str]) -> str:
    """Name a model that leads the next by more than a hundredth of its score."""
    first, *others = np.argsort(-merits)
    if not (others and merits[first] - merits[others[0]] > 0.01 * abs(merits[first])):
        return ""
    return f"; {names[first]} did {'best' if others[1:] else 'better'}"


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
