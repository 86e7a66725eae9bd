"""Set models side by side on rows that they were not fitted to."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from statreg._contract import Fitted, fitted_of
from statreg._errors import StatregError, counted
from statreg._inference.classes import check_threshold
from statreg._inference.evaluation.forecasts import Target
from statreg._inference.evaluation.result import Evaluation
from statreg._inference.evaluation.trials import on_folds, on_given_rows

_TAKEN = ("baseline", "observed", "fold", "trials", "event")  # columns of the results


def evaluate(
    *models: Any,
    data: Any = None,
    folds: int = 10,
    seed: int = 0,
    threshold: float | None = None,
    loss: Any = None,
    names: Sequence[str] | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Score models of one response on the same rows, beside a baseline that ignores predictors.

    Parameters
    ----------
    *models : models
        Regressions and trees, in any mix.
    data : frame, optional
        Rows to score, which may be a Dask frame. Without it, the models are cross-validated on
        the training rows that they share: each fold's model learns its transforms, and grows and
        prunes its tree, from the other folds alone.
    folds, seed : int
        How many folds there are, and which rows fall in each.
    threshold : float, optional
        Predict the second of two classes where its probability is above this. By default each
        model chooses: a regression the likeliest class, and a tree the least costly.
    loss : matrix, optional
        The cost of predicting the column's class when the row's class is true, as in `rpart`.
        It adds the score cost. Without `threshold`, every model predicts the least costly class.
    names : list of str, optional
        One for each model; by default their kinds.
    progress : bool, optional
        Force the progress bar on or off.

    Returns
    -------
    result
        A column for each model, then baseline. The rows are nobs, and then rmse, mae and r_squared
        for numbers; auc, brier, log_loss, accuracy, sensitivity and specificity for classes; or
        concordance for times. It has `predictions`, `intervals` and `plot()`.

    Notes
    -----
    With more than two classes, AUC, sensitivity and specificity are averaged over the classes, each
    against the rest, and the Brier score is summed over them. A Poisson tree is scored on its
    expected counts, so it can be compared with a Poisson regression.

    Examples
    --------
    >>> import statreg as sr
    >>> cars = sr.datasets.load("mtcars")
    >>> line, tree = sr.fit("mpg ~ wt + hp", cars), sr.rpart("mpg ~ wt + hp", cars)
    >>> sr.evaluate(line, tree, names=["line", "tree"]).to_frame().round(2)
                line   tree  baseline
    nobs       32.00  32.00     32.00
    rmse        2.76   4.44      6.11
    mae         2.12   3.48      4.88
    r_squared   0.78   0.44     -0.06
    """
    fits = _fits(models)
    headings = _names(fits, names)
    target = Target.of(fits, headings, threshold)
    check_threshold(threshold, target.classes.labels)
    target = target if loss is None else target.priced(loss)
    if data is None:
        return Evaluation(fits, target, on_folds(fits, target, folds, seed, progress))
    return Evaluation(fits, target, on_given_rows(fits, target, data, progress))


def _fits(models: Sequence[Any]) -> list[Fitted]:
    fits = [fit for model in models if (fit := fitted_of(model)) is not None]
    if not fits or len(fits) < len(models):
        raise StatregError(
            "evaluate takes fitted models, one by one, and rows to score by name: "
            "evaluate(model, tree, data=test)."
        )
    return fits


def _names(fits: Sequence[Fitted], names: Sequence[str] | None) -> tuple[str, ...]:
    if names is None:
        uses = Counter(titles := [fit.facts.title for fit in fits])
        return tuple(t if uses[t] == 1 else f"{t} ({at})" for at, t in enumerate(titles, start=1))
    if isinstance(names, str) or not hasattr(names, "__len__") or len(names) != len(fits):
        raise StatregError(f"names must be a list of {counted(len(fits), 'name')}, one a model.")
    given = tuple(map(str, names))
    if taken := [name for name, uses in Counter((*given, *_TAKEN)).items() if uses > 1]:
        raise StatregError(f"The name {taken[0]!r} is taken. Give each model one of its own.")
    return given
