"""The same model of ordered classes in R and in statsmodels."""

from functools import partial

import numpy as np
import scipy

from statreg._models.crosscheck import Opinion
from statreg._models.likelihood import crosscheck
from statreg._models.ordered.record import OrderedFit
from statreg._models.ordered.summary import method_in_r
from statreg._models.regression import r_script


def to_r(fit: OrderedFit) -> str:
    options = {
        "method": method_in_r(fit),
        "Hess": "TRUE",
        "control": "list(reltol = 1e-15, maxit = 1000)",
    }
    remarks = []
    if not fit.estimates.errors.is_classical and (fit.schema.offsets or fit.request.weights):
        remarks = ["# For this model, sandwich ignores offsets and does not count rows by weights."]
    code, label = r_script.to_r(fit, "MASS::polr", options, *remarks), fit.schema.response.label
    if fit.schema.response.kind == "factor":
        return code
    # R takes no numbers for classes.
    return code.replace(f"<- MASS::polr({label} ~", f"<- MASS::polr(ordered({label}) ~", 1)


def second_opinion(fit: OrderedFit) -> Opinion:
    opinion = crosscheck.second_opinion(fit, partial(_refit, fit), 1e-4)
    opinion.conventions.append(
        "statsmodels takes numerical derivatives, so differences up to 1e-04 count as rounding."
    )
    return opinion


def _refit(fit: OrderedFit, rows: crosscheck.Rows) -> crosscheck.Answer:
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    part, taken, columns = rows
    distribution = scipy.stats.gumbel_l if fit.link_name == "cloglog" else fit.link_name
    offset = None if part.frame.offset is None else part.frame.offset[taken]
    model = OrderedModel(part.response[taken], columns, offset, distribution, hasconst=False)
    rough = model.fit(method="bfgs", maxiter=1000, disp=False, skip_hessian=True)
    results = model.fit(rough.params, method="newton", maxiter=5, disp=False)
    scores = partial(model.score_obs, results.params)
    return crosscheck.Answer(results.params, np.asarray(results.cov_params()), results.llf, scores)
