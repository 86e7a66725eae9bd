"""The sentences under an evaluation."""

from collections.abc import Iterator, Sequence

import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Fitted
from statreg._errors import counted, listing
from statreg._inference.classes import are_events, class_words
from statreg._inference.evaluation.forecasts import Target
from statreg._inference.evaluation.measures import given_to_truth
from statreg._inference.evaluation.trials import Trial

ANOTHER_THRESHOLD = " Try another threshold."  # advice, which a report leaves out


def remarks(
    fits: Sequence[Fitted], target: Target, trial: Trial, scores: pd.DataFrame
) -> Iterator[str]:
    yield _baseline(target, trial)
    if any(fit.schema.offsets or fit.facts.outcome == "rate" for fit in fits):
        yield "It ignores the exposure or offset too, and so is easily beaten."
    if target.kind == "class":
        yield from _on_classes(fits, target, trial, scores)
    if target.kind == "time" and any(own.strata.any() for own in trial.forecasts):
        yield "A model with strata is judged on the pairs within them."
    yield from _on_rows(target, trial)
    yield from _on_fits(fits, target, trial)


def _baseline(target: Target, trial: Trial) -> str:
    source = "the training rows" if trial.folds is None else "the other folds"
    guess = {
        "number": f"the mean of {source}",
        "class": f"the classes' shares in {source}",
        "time": "the same risk",
    }
    return f"The baseline ignores the predictors, and gives every row {guess[target.kind]}."


def _on_classes(
    fits: Sequence[Fitted], target: Target, trial: Trial, scores: pd.DataFrame
) -> Iterator[str]:
    labels, names = class_words(fits[0], target.classes.labels), target.names
    if len(labels) != 2:
        yield "AUC, sensitivity and specificity are means over the classes, each against the rest."
    else:
        limit = 0.5 if target.threshold is None else target.threshold
        is_event = are_events(labels)
        found = "the events; an event" if is_event else f"the class “{labels[1]}”, which"
        by_cost = target.threshold is None and any(fit.loss is not None for fit in fits)
        yield (
            f"Sensitivity is the share found of {found} is predicted where "
            f"its probability is above {limit:g}"
            f"{', or by a tree with a loss matrix where that costs least' * by_cost}."
        )
    if target.loss is not None:
        yield _costs(target.loss, labels)
    if scores.loc["auc"].isna().all():
        yield "The rows are all of one class, so there is no AUC."
    for name, forecast in zip(names, trial.forecasts, strict=False):
        cases, chances = given_to_truth(forecast)
        if len(said := set(forecast.predicted.tolist())) == 1 and len(labels) > 1:
            yield (
                f"{name} predicts “{labels[int(said.pop())]}” for every row, so its accuracy is "
                f"only that class's share.{ANOTHER_THRESHOLD * (len(labels) == 2)}"
            )
        if ruled_out := int(((cases > 0) & (chances <= 0)).any(axis=1).sum()):
            yield (
                f"{name} gave no chance to what happened in {counted(ruled_out, 'row')}. Its log "
                "loss would be infinite, and takes that chance as nearly zero."
            )
    if numeric := [
        n for n, fit in zip(names, fits, strict=True) if not fit.response_classes.labels
    ]:
        yield f"The predictions of {listing(numeric)} count as probabilities, cut at 0 and 1."


def _costs(loss: Floats, labels: tuple[str, ...]) -> str:
    if len(labels) != 2:
        return "Each model predicts the class that costs least, by the given costs of the errors."
    missed = "event" if are_events(labels) else f"“{labels[1]}”"
    return f"A missed {missed} costs {loss[1, 0]:,.10g}, and a false alarm {loss[0, 1]:,.10g}."


def _on_rows(target: Target, trial: Trial) -> Iterator[str]:
    if trial.unshared:
        yield f"Left out: {counted(trial.unshared, 'row')} that not every model was fitted to."
    if trial.without_response:
        what = "of a known class" if target.kind == "class" else "that is known"
        yield f"Left out: {counted(trial.without_response, 'row')} without a response {what}."
    if trial.unscored:
        lost = {n: k for n, k in zip(target.names, trial.unscored_by, strict=True) if k}
        who = next(iter(lost)) if len(target.names) > 1 else "the model"
        if len(lost) > 1:
            who = f"some model ({', '.join(f'{name}: {k:,}' for name, k in lost.items())})"
        yield (
            f"Left out: {counted(trial.unscored, 'row')} that {who} could not score, for a "
            "missing predictor or a level that it was not fitted on."
        )
    if trial.is_grouped:
        yield "Each group's rows share a fold, so the scores are those for new groups."


def _on_fits(fits: Sequence[Fitted], target: Target, trial: Trial) -> Iterator[str]:
    named = dict(zip(target.names, fits, strict=True))
    if any(fit.cases != fit.nobs for fit in fits) and (trial.forecasts[0].sizes != 1).any():
        yield f"The rows count by their weights, as {trial.forecasts[0].sizes.sum():,.0f} cases."
    elif any(fit.request.weights is not None for fit in fits):
        yield "The weights count in the fits, and not in the scores."
    if trial.folds is not None and not trial.is_grouped and any(f.request.clusters for f in fits):
        yield "Folds cut across the clusters, so rows of new clusters may be predicted less well."
    for name, flaws in zip(target.names, trial.flaws, strict=False):
        for reason, count in flaws.items():
            yield f"For {name}, {reason} in {count:,} of the {trial.fold_count:,} fits."
    searched = [n for n, fit in named.items() if any(r.code == "stepwise" for r in fit.remarks)]
    if searched and trial.folds is not None:
        yield (
            f"The terms of {listing(searched)} came from a search that saw all these rows, so the "
            "result flatters them. For a fair one, search on some rows and give others as data."
        )
    elif searched:
        yield (
            f"The terms of {listing(searched)} came from a search. The result flatters them if "
            "the search saw any of these rows."
        )
