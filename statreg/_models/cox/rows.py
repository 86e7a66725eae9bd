"""From the training rows to the partial likelihood."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Options
from statreg._design import (
    Factor,
    Layout,
    ModelFrame,
    Schema,
    Training,
    design_of,
    follow_up,
    is_strata,
    lay_out,
)
from statreg._design.functions.factors import cross
from statreg._formula import Term
from statreg._lstsq import Dense, Design
from statreg._models.cox.likelihood import Partial
from statreg._models.likelihood.basis import Basis, with_intercept
from statreg._models.regression.observations import Observations
from statreg._models.survival.risk_sets import RiskSets
from statreg._parts import InMemory


def strata_labels(schema: Schema) -> list[str]:
    return [label for label, variable in schema.predictors.items() if is_strata(variable.node)]


def strata_of(schema: Schema, frame: ModelFrame) -> Factor:
    factors = [frame.predictors[label] for label in strata_labels(schema)]
    if not factors:
        return Factor(np.zeros(len(frame), dtype=np.intp), ("",))
    return cross([own for own in factors if isinstance(own, Factor)], ", ", first_slowest=True)


def cox_layout(schema: Schema, contrasts: Mapping[str, str] | None, rows: int) -> Layout:
    """Strata get no columns. Within an interaction, they are a factor like any other."""
    strata, formula = set(strata_labels(schema)), schema.formula
    own = [term for term in formula.terms if not strata.issuperset(term)]
    unused = strata.difference(*own)
    terms: tuple[Term, ...] = tuple(term for term in formula.terms if unused.isdisjoint(term))
    predictors = {label: v for label, v in schema.predictors.items() if label not in unused}
    narrow = replace(schema, formula=replace(formula, terms=terms), predictors=predictors)
    layout = lay_out(with_intercept(narrow), contrasts, rows)
    names, kept = [layout.names[0]], []
    for term in (term for term in layout.terms if term.term in own):
        kept.append(replace(term, columns=range(len(names), len(names) + len(term.columns))))
        names += layout.names[term.columns.start : term.columns.stop]
    return replace(layout, names=tuple(names), terms=tuple(kept))


def partial_likelihood(
    training: Training, layout: Layout, options: Options, efron: bool, basis: Basis | None = None
) -> Partial:
    frame = training.frames.whole("Cox's model")
    times, weights, strata = (
        follow_up(frame),
        frame.weights_or_ones,
        strata_of(training.schema, frame),
    )
    times = times._replace(event=times.event * (weights > 0))
    sets = RiskSets.of(times, strata.codes if len(strata.levels) > 1 else None, len(strata.levels))
    columns = design_of(layout, frame, options.threads).block(slice(None))
    is_indicator = [_is_indicator(column[:99]) and _is_indicator(column) for column in columns]
    reference = np.where(is_indicator, 0, columns @ weights / weights.sum())
    # Only differences within a stratum, between rows that face an event, tell about a column.
    faces_event = sets.while_at_risk(np.isfinite(sets.times) * 1.0) > 0
    counted = weights * faces_event
    if len(strata.levels) > 1:
        columns -= columns[:, _first_rows(strata.codes, counted)]
    dense = (Dense(range(1, len(columns)), (columns[1:],)),) if len(columns) > 1 else ()
    design = Design(len(frame), len(columns), True, dense, (), options.threads)
    parts = InMemory(Observations(frame, design, times.event, counted, None))
    basis = basis or Basis.of(parts, int(np.count_nonzero(counted)), options.tol, constant=False)
    return Partial(parts, basis, sets, counted, efron, reference)


def _is_indicator(column: Floats) -> bool:
    """As in R, such a column's reference is 0, and not its mean."""
    return bool(np.isin(column, (-1, 0, 1)).all())


def _first_rows(codes: Ints, weights: Floats) -> Ints:
    """Find, for each row, one of its stratum that has weight."""
    firsts = np.zeros(codes.max() + 1, dtype=np.intp)
    firsts[codes] = np.arange(len(codes))
    firsts[codes[weights > 0]] = np.flatnonzero(weights)
    return firsts[codes]
