"""The same Cox model in R and in statsmodels."""

from functools import partial

import numpy as np

from statreg._design import follow_up
from statreg._errors import StatregError
from statreg._formula import quote_name
from statreg._models.cox.record import CoxFit
from statreg._models.cox.rows import strata_of
from statreg._models.cox.summary import ties_in_r
from statreg._models.crosscheck import Opinion
from statreg._models.likelihood import crosscheck
from statreg._models.regression import r_script


def to_r(fit: CoxFit) -> str:
    options, clusters, remarks = ties_in_r(fit), fit.request.clusters, ["library(survival)"]
    if len(clusters) > 1:
        remarks.append(f"# coxph() clusters one way, so these errors leave out {clusters[1]!r}.")
    if clusters:
        options["cluster"] = quote_name(clusters[0])
    elif not fit.usual_errors:
        options["robust"] = str(not fit.estimates.errors.is_classical).upper()
    if fit.estimates.errors.kind == "HC0" and "start" in fit.schema.response.columns:
        options["id"] = "seq_len(nrow(data))"
    return r_script.to_r(fit, "coxph", options, *remarks, own_errors=True)


def second_opinion(fit: CoxFit) -> Opinion:
    return crosscheck.second_opinion(fit, partial(_refit, fit), 1e-6)


def _refit(fit: CoxFit, rows: crosscheck.Rows) -> crosscheck.Answer:
    from statsmodels.duration.hazard_regression import PHReg

    frame, taken = rows.part.frame, rows.taken
    if fit.ties == "efron" and len(np.unique(taken)) < len(taken):
        raise StatregError(
            "statsmodels takes no weights for this model, and Efron's method would see repeated "
            'rows as ties. Fit it with ties="breslow", or check it with to_r().'
        )
    start, stop, event = follow_up(frame)
    model = PHReg(
        stop[taken],
        rows.columns,
        event[taken],
        # statsmodels counts a row as at risk at its start, and R only after it.
        entry=None if start is None else np.nextafter(start[taken], np.inf),
        strata=strata_of(fit.schema, frame).codes[taken],
        offset=None if frame.offset is None else frame.offset[taken],
        ties=fit.ties,
    )
    results = model.fit()
    return crosscheck.Answer(
        results.params, results.cov_params(), model.loglike(results.params), None
    )
