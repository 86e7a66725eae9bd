"""Fit a model's design matrix in statsmodels, with the model's kind of standard error."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._errors import Caution, DataError, warn
from statreg._models.regression.families import GAUSSIAN
from statreg._models.regression.record import Regression

_MANY_GIGABYTES = 2


@dataclass(frozen=True)
class Inputs:
    """What the two programs share: the rows that have weight, and the columns not aliased."""

    design: pd.DataFrame
    response: pd.Series
    weights: Floats | None
    trials: Floats | None
    offset: Floats | None
    clusters: Ints  # rows by groupings

    @staticmethod
    def of(fit: Regression, purpose: str) -> "Inputs":
        part, kept = fit.parts.whole(purpose), fit.solution.kept
        if not len(kept):
            raise DataError("statsmodels cannot fit a model without coefficients. Add a term.")
        _announce_size(fit, purpose)
        rows, frame = part.counted, part.frame
        index, names = frame.index[rows], [fit.layout.names[column] for column in kept]
        design = part.design.block(slice(None))[kept][:, rows].T
        weights, trials, offset = (
            None if values is None else values[rows].copy()
            for values in (part.weights, part.trials, frame.offset)
        )
        return Inputs(
            pd.DataFrame(design, index, names, copy=False),
            pd.Series(part.response[rows], index, name=fit.schema.response.label, copy=True),
            weights,
            trials,
            offset,
            np.array([pd.factorize(grouping.codes[rows])[0] for grouping in frame.clusters]).T,
        )

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.response)) if self.weights is None else self.weights


def _announce_size(fit: Regression, purpose: str) -> None:
    copies = 7 if fit.family is GAUSSIAN else 14  # of the design at the peak; iterating keeps more
    if (gigabytes := copies * 8 * fit.nobs * fit.rank / 1e9) >= _MANY_GIGABYTES:
        message = (
            f"{purpose} takes about {gigabytes:,.0f} GB of memory, because statsmodels needs all "
            f"{fit.nobs:,} rows by {fit.rank:,} columns as a dense matrix, several times over. To "
            "spare that, fit the model to a sample of the rows."
        )
        warn([Caution("large_design", message)])


@contextmanager
def quietly() -> Iterator[None]:
    """statsmodels warns of what the model's own notes have said already."""
    import statsmodels.api  # noqa: F401  (it changes the warning filters as it loads)

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def checked(fit: Regression, results: Any) -> Any:
    """Warn where statsmodels' results have other coefficients."""
    kept = fit.solution.kept
    ours = fit.solution.coef[kept]
    with np.errstate(all="ignore"):
        allowed = 1e-4 * np.abs(ours) + 1e-2 * np.nan_to_num(fit.estimates.coefficient_errors[kept])
        allowed += 1e-9 * fit.solution.response_norm / fit.solution.norms[kept]
        differs = not (np.abs(results.params.to_numpy() - ours) <= allowed).all()
    if differs:
        message = (
            "statsmodels gets other coefficients, as it does for columns of very different sizes "
            "or far from zero, and for estimates that are infinite. See crosscheck(), which "
            "centres and scales the columns for it."
        )
        warn([Caution("statsmodels_differs", message)])
    return results


def sandwich_matrix(
    fit: Regression, inputs: Inputs, results: Any, design: Floats, residuals: Any
) -> Floats:
    """Hand statsmodels' sandwich functions the scores. `design` and `residuals` are weighted."""
    from statsmodels.stats import sandwich_covariance as sandwich

    errors, bread = fit.options.errors, np.asarray(results.normalized_cov_params)
    (count, width), scores = design.shape, design * np.asarray(residuals)[:, None]
    if errors.kind == "HAC":
        matrix = sandwich.cov_hac_simple((scores, bread), errors.lags, use_correction=False)
    elif errors.kind == "cluster":
        if inputs.clusters.shape[1] == 1:
            matrix = sandwich.cov_cluster((scores, bread), inputs.clusters[:, 0])
        else:
            matrix = sandwich.cov_cluster_2groups((scores, bread), *inputs.clusters.T)[0]
        matrix = matrix * (count - width) / (count - 1)  # a factor for least squares alone
    else:
        hat = ((design @ bread) * design).sum(axis=1)
        powers = {"HC2": 1, "HC3": 2, "HC4": np.minimum(4, hat * count / width)}
        scores /= ((1 - hat) ** (powers.get(errors.kind, 0) / 2))[:, None]
        matrix = sandwich.cov_white_simple((scores, bread), use_correction=errors.kind == "HC1")
    return np.asarray(matrix)


def set_covariance(results: Any, kind: str, matrix: Floats) -> None:
    inner = results._results
    inner.cov_type, inner.cov_params_default = kind, matrix
    inner.cov_kwds = {"description": f"Standard errors are {kind}, as R's sandwich defines them."}
