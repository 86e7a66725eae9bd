"""The theta at which statsmodels' likelihood is highest."""

import math

import numpy as np
import scipy

from statreg._models.crosscheck import Opinion, Reading
from statreg._models.negative_binomial.record import NegativeBinomialFit


def with_theta(fit: NegativeBinomialFit, opinion: Opinion) -> Opinion:
    from statsmodels.genmod.families import NegativeBinomial

    opinion.conventions.append(
        "statsmodels' GLM takes theta as known, and is given this one. AIC counts it, as in R."
    )
    if math.isinf(theta := fit.family.theta):
        return opinion
    rows = fit.fitted_rows("A cross-check")

    def misfit(log_theta: float) -> float:
        family = NegativeBinomial(alpha=np.exp(-log_theta))
        weights = rows.part.weights_or_ones
        return float(-family.loglike(rows.part.response, rows.mu, freq_weights=weights))

    bounds = math.log(theta) - 3, math.log(theta) + 3
    best = scipy.optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-9})
    opinion.readings["theta"] = Reading(math.exp(best.x), 1e-4, 10 * fit.theta_error)
    opinion.conventions.append("Theta is compared with the peak of statsmodels' likelihood.")
    return opinion
