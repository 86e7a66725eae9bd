"""From a request to the rows that a model with absorbed effects or instruments is fitted to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import cast

import numpy as np

from statreg._arrays import Bools, Floats
from statreg._design import (
    Factor,
    Layout,
    ModelFrame,
    Needs,
    Request,
    Schema,
    Training,
    Value,
    Variable,
    design_of,
    lay_out,
    learn,
)
from statreg._errors import DataError, listing
from statreg._lstsq import Solution
from statreg._models.panel.absorbed import (
    Absorbed,
    AbsorbedFactor,
    AbsorbedTraining,
    Found,
    label_of,
    levels_in,
    rows_with_weight,
    used_rows,
)
from statreg._models.panel.levels import Levels
from statreg._models.panel.numerics.dropping import drop_perfect_fits, tally
from statreg._models.panel.numerics.groups import Groups, spans
from statreg._models.panel.numerics.redundancy import redundancy
from statreg._models.panel.numerics.solution import PanelDesign
from statreg._models.panel.numerics.within import solve_within
from statreg._models.regression.families import Family
from statreg._models.regression.observations import Observations, check_response, observe
from statreg._parts import Parts
from statreg._stored import primed

_Located = tuple[ModelFrame, Found]
_Grouped = tuple[ModelFrame, Groups | None]


@dataclass(frozen=True)
class PanelObservations(Observations):
    design: PanelDesign

    def solver(self, earlier: Solution | None) -> Callable[..., Solution]:
        return partial(solve_within, start=earlier)


def learn_panel(request: Request, family: Family) -> Training:
    training = learn(request, Needs(sections=True))
    schema = training.schema
    check_response(schema.response, family)
    if not schema.formula.absorbed:
        return training
    if len(schema.formula.absorbed) > 1 and not request.is_in_memory:
        first, *others = map(label_of, schema.formula.absorbed)
        raise DataError(
            f"With a Dask frame, only one factor can be absorbed, and this formula has "
            f"{listing([first, *others])}. Absorb the one with most levels and enter the others "
            "as factor(g) before the |, or use a frame in memory."
        )
    located = training.frames.map(partial(_located, schema))
    absorbed = _find_effects(training, family, located)
    grouped = located.map(partial(_used, absorbed))
    found = redundancy(grouped.sample[1])
    absorbed = replace(absorbed, rank=found.rank, is_rank_exact=found.is_exact, slack=found.slack)
    lost = absorbed.weightless + sum(f.singletons + f.constant for f in absorbed.factors)
    counts, left = training.counts, training.counts.kept - lost
    counts = replace(counts, kept=left, weighted=left, uninformative=lost)
    fewer = _without_emptied_levels(schema, grouped) if lost else schema
    own = AbsorbedTraining(request, training.needs, fewer, counts, training.notes, absorbed)
    return primed(own, grouped=grouped) if fewer is schema else own


def layouts(training: Training, contrasts: Mapping[str, str] | None) -> tuple[Layout, Layout]:
    """Lay out the model's own columns, and the wide design that adds those of the instruments."""
    schema, formula = training.schema, training.schema.formula
    all_terms = replace(formula, terms=formula.terms + formula.instruments)
    both = replace(
        schema, formula=all_terms, predictors={**schema.predictors, **schema.instruments}
    )
    wide = lay_out(both, contrasts, training.counts.kept)
    terms = wide.terms[: len(formula.terms)]
    width = terms[-1].columns.stop if terms else int(wide.intercept)
    own = {label: own for label, own in wide.contrasts.items() if label in schema.predictors}
    return Layout(wide.names[:width], wide.intercept, terms, own), wide


def panel_observations(
    training: Training, layout: Layout, wide: Layout, family: Family, threads: int
) -> Parts[Observations]:
    grouped: Parts[_Grouped]
    if isinstance(training, AbsorbedTraining):
        grouped = cast(Parts[_Grouped], training.grouped)
    else:
        grouped = training.frames.map(_without_groups)
    threads = grouped.threads(threads)
    return grouped.map(partial(_observe, training.schema, layout, wide, family, threads))


def _without_groups(frame: ModelFrame) -> _Grouped:
    return frame, None


def _observe(
    schema: Schema, layout: Layout, wide: Layout, family: Family, threads: int, grouped: _Grouped
) -> Observations:
    frame, groups = grouped
    part = observe(layout, schema.response.label, family, threads, frame)
    columns = part.design
    if schema.formula.instruments:
        both = replace(frame, predictors={**frame.predictors, **_instruments(schema, frame)})
        columns = design_of(wide, both, threads)
    design = PanelDesign.of(part.design, groups, columns)
    return PanelObservations(frame, design, part.response, part.weights, part.trials)


def _instruments(schema: Schema, frame: ModelFrame) -> dict[str, Value]:
    return {
        label: variable.settle(frame.evaluate(variable.node, schema.learned))
        for label, variable in schema.instruments.items()
    }


def _located(schema: Schema, frame: ModelFrame) -> _Located:
    found = levels_in(schema, frame)
    frame.table.release(set(schema.learned.columns) - set(schema.predictor_columns))
    return frame, found


def _used(absorbed: Absorbed, located: _Located) -> tuple[ModelFrame, Groups]:
    return used_rows(absorbed, *located, rows_with_weight(located[0]))


def _find_effects(training: Training, family: Family, located: Parts[_Located]) -> Absorbed:
    """Find the levels, and those of them that can be fitted."""
    labels = map(label_of, training.schema.formula.absorbed)
    levels = located.reduce(_levels, _unions)
    factors = [
        AbsorbedFactor(label, own, np.ones(len(own), dtype=bool))
        for label, own in zip(labels, levels, strict=True)
    ]
    nothing = np.empty(0)
    every = Absorbed(tuple(factors), 0, 0, True, nothing, nothing)
    marked = located.map(partial(_marked, every, training.schema.response.label, family))
    tallies = marked.reduce(_tally, add)
    dropped = drop_perfect_fits(every.sizes, tallies, marked.sample if len(factors) > 1 else None)
    factors = [
        replace(factor, is_fitted=~dropped.levels[span], singletons=single, constant=constant)
        for factor, span, single, constant in zip(
            factors, spans(every.sizes), dropped.singletons, dropped.constant, strict=True
        )
    ]
    if dropped.levels.all():
        raise _nothing_left(training.schema, factors)
    weightless = training.counts.kept - int(tallies[0, : every.sizes[0]].sum())
    return replace(every, factors=tuple(factors), weightless=weightless)


def _levels(located: _Located) -> list[Levels]:
    return [levels for _, levels in located[1]]


def _unions(one: list[Levels], other: list[Levels]) -> list[Levels]:
    return [first.union(second) for first, second in zip(one, other, strict=True)]


def _marked(
    every: Absorbed, label: str, family: Family, located: _Located
) -> tuple[Groups, list[Bools | None]]:
    """Mark all rows, then those above 0 where the response ends there, and likewise below 1."""
    frame, groups = _used(every, located)
    if family.outcome == "measurement":
        return groups, [None]
    y = observe(Layout((), False, (), {}), label, family, 1, frame).response
    return groups, [None, y > 0, y < 1] if family.outcome == "event" else [None, y > 0]


def _tally(marked: tuple[Groups, list[Bools | None]]) -> Floats:
    return tally(*marked)


def _nothing_left(schema: Schema, factors: list[AbsorbedFactor]) -> DataError:
    worst = max(factors, key=lambda factor: factor.singletons + factor.constant)
    if worst.constant > worst.singletons:
        return DataError(
            f"{schema.response.label} never varies within a level of {worst.label}, so no row is "
            "left to fit. Absorb a coarser factor."
        )
    return DataError(
        f"Each row is left alone in its level of {worst.label}, so none is left to fit. Absorb "
        f"only factors whose levels repeat. If {worst.label} is an instrument, write "
        f"{schema.response.label} ~ controls | endogenous ~ {worst.label}."
    )


def _without_emptied_levels(schema: Schema, grouped: Parts[tuple[ModelFrame, Groups]]) -> Schema:
    """Forget the predictors' levels that only dropped rows had, which could be a reference."""
    variables = {**schema.predictors, **schema.instruments}
    if not any(variable.kind == "factor" for variable in variables.values()):
        return schema
    counts = grouped.reduce(partial(_level_counts, schema), add)

    def without(variable: Variable) -> Variable:
        levels = tuple(level for level in variable.levels if counts[variable.label, level])
        # One level cannot be coded. Its dummies are then aliased, with the usual note.
        if variable.kind != "factor" or len(levels) in (1, len(variable.levels)):
            return variable
        return replace(variable, levels=levels, contrast=None)

    left = {label: without(variable) for label, variable in variables.items()}
    if all(left[label] is variable for label, variable in variables.items()):
        return schema
    instruments = {label: left.pop(label) for label in schema.instruments}
    return replace(schema, predictors=left, instruments=instruments)


def _level_counts(schema: Schema, grouped: tuple[ModelFrame, Groups]) -> Counter[tuple[str, str]]:
    values = {**grouped[0].predictors, **_instruments(schema, grouped[0])}
    return Counter(
        {
            (label, level): count
            for label, value in values.items()
            if isinstance(value, Factor)
            for level, count in zip(value.levels, value.counts().tolist(), strict=True)
        }
    )
