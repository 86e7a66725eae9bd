"""The first stages of two-stage least squares, as models of their own."""

from dataclasses import replace

import numpy as np

from statreg._design import Table, design_of
from statreg._formula import joined, quote_name
from statreg._models.linear.record import LinearFit
from statreg._models.panel.errors import panel_covariance
from statreg._models.panel.record import InstrumentedFit


def first_stages(fit: InstrumentedFit) -> dict[str, LinearFit]:
    assert fit.tests is not None
    schema, request = fit.schema, fit.request
    formula = replace(schema.formula, offsets=(), endogenous=(), instruments=())
    terms = (*schema.formula.exogenous, *schema.formula.instruments)
    used = {label for term in terms for label in term}
    variables = {**schema.predictors, **schema.instruments}
    names = {name for label in used for name in (label, *variables[label].sources)}
    asked = {name: own for name, own in (fit.options.contrasts or {}).items() if name in names}
    options = replace(fit.options, contrasts=asked or None)
    request = replace(request, complete=(*request.complete, *formula.variables.values()))
    stages = {}
    for name in fit.tests.first_stages:
        own, response = request, name
        if name not in schema.predictors:  # a dummy or a product, which no formula spells
            own, response = replace(request, data=_with_column(fit, name)), quote_name(name)
        text = joined(response, *formula.sections_with(terms))
        stage = fit.refit(replace(own, formula=text), options)
        if len(request.clusters) == 2 and not fit.absorbed:  # a plain fit has other conventions
            stage = replace(stage, estimates=panel_covariance(stage, stage.df_residual, 0)[0])
        stages[name] = stage
    return stages


def _with_column(fit: InstrumentedFit, name: str) -> Table:
    frame = fit.training.frames.whole(f"The first stage of {name}")
    design, values = design_of(fit.layout, frame, 1), np.zeros(len(frame.table))
    chosen = np.array(fit.names) == name
    values[frame.positions] = design.times(chosen * 1.0, np.zeros(design.width))
    return frame.table.with_attached({name: values})
