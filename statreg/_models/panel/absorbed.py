"""What a model knows of its absorbed factors, and how rows find their effects."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._design import Matrix, ModelFrame, Schema, Training, Unseen, row_label
from statreg._design.checksums import checksums_of
from statreg._design.evaluate import require_columns
from statreg._errors import Caution, DataError, Note, counted, listing, suggestion
from statreg._formula import Term, category_name
from statreg._models.panel.levels import Levels
from statreg._models.panel.numerics.groups import Groups, spans
from statreg._parts import Parts
from statreg._stored import kept, stored

DROPPED, MISSING, UNSEEN = -1, -2, -3  # in place of a level's code
_LINKED = 1e-7  # the most slack that rounding leaves

Found = list[tuple[Ints, Levels]]  # for each factor, the rows' codes and the levels that they name


def levels_in(schema: Schema, frame: ModelFrame) -> Found:
    variables = schema.formula.variables
    return [
        Levels.among(label_of(own), [frame.evaluate(variables[n], schema.learned) for n in own])
        for own in schema.formula.absorbed
    ]


def label_of(factor: Term) -> str:
    return "^".join(factor)


@stored
@dataclass(frozen=True, eq=False)
class AbsorbedFactor:
    label: str
    levels: Levels  # of the complete rows
    is_fitted: Bools  # for each level
    singletons: int = 0  # rows dropped as the only one of their level
    constant: int = 0  # rows dropped because their level's outcome is always 0, or always 1

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.is_fitted))

    def codes(self, codes: Ints, levels: Levels) -> Ints:
        """Recode rows from their own levels to the fitted ones."""
        fitted = np.append(np.where(self.is_fitted, np.cumsum(self.is_fitted) - 1, DROPPED), UNSEEN)
        recoded = np.append(fitted[self.levels.positions_of(levels)], MISSING)
        return recoded.astype(np.int32)[codes]


@stored
@dataclass(frozen=True, eq=False)
class Absorbed:
    """Arrays run over the fitted levels of all factors."""

    factors: tuple[AbsorbedFactor, ...]
    weightless: int  # rows dropped for a weight of zero
    rank: int
    is_rank_exact: bool
    slack: Floats  # adds up to zero for levels that rows link
    effects: Floats  # about the intercept

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(factor.size for factor in self.factors)

    @property
    def redundant(self) -> int:
        """The effects that are lost beyond the usual one for each further factor."""
        return sum(self.sizes) - len(self.sizes) + 1 - self.rank

    def codes(self, found: Found) -> list[Ints]:
        return [factor.codes(*own) for factor, own in zip(self.factors, found, strict=True)]

    def groups(self, codes: list[Ints]) -> Groups:
        """A row without a fitted level gets the first."""
        return Groups.of([np.maximum(own, 0) for own in codes], self.sizes)

    def added_to(self, schema: Schema, frame: ModelFrame, unseen: Unseen) -> ModelFrame:
        """Put new rows' effects into their offset, as NaN where the fit does not tell them."""
        _require_columns(schema, frame)
        found = levels_in(schema, frame)
        codes, notes = self.codes(found), list(frame.notes)
        for factor, own, (row_codes, levels) in zip(self.factors, codes, found, strict=True):
            if (is_new := own == UNSEEN).any():
                new = levels.take(pd.unique(row_codes[is_new])).labels()
                notes.append(_unseen_note(factor, new, frame.index[is_new], unseen))
        groups, worst = self.groups(codes), np.min(codes, axis=0)
        unlinked = (worst >= 0) & (np.abs(groups.spread(self.slack)) > _LINKED)
        for rows, reason in (
            (worst == DROPPED, "a level that was dropped from the fit, and so has no effect"),
            (unlinked, "levels that no rows link, so the sum of their effects is unknown"),
        ):
            if count := int(np.count_nonzero(rows)):
                message = (
                    f"The prediction is NaN in {counted(count, 'row')}, first row "
                    f"{row_label(frame.index, rows)}, for {reason}."
                )
                notes.append(Caution("not_estimable", message))
        effects = np.where((worst < 0) | unlinked, np.nan, groups.spread(self.effects))
        return replace(_with_offset(frame, effects), notes=tuple(notes))

    def table(self, intercept: float) -> pd.DataFrame:
        """List the effects as fixest does: each factor after the first has a level at zero."""
        effects = [self.effects[span].copy() for span in spans(self.sizes)]
        fitted = [factor.levels.take(np.flatnonzero(factor.is_fitted)) for factor in self.factors]
        orders = [levels.order() for levels in fitted]
        effects[0] += intercept
        # The slack of two factors tells their connected sets apart, and each gets its own zero.
        sets = np.abs(self.slack) * (len(self.factors) == 2)
        first, *others = (sets[span] for span in spans(self.sizes))
        for own, order, own_sets in zip(effects[1:], orders[1:], others, strict=True):
            zeros = pd.Series(own[order]).groupby(own_sets[order]).first()
            own -= zeros.loc[own_sets].to_numpy()
            effects[0] += zeros.loc[first].to_numpy()
        tables = (
            pd.DataFrame(
                {"factor": f.label, "level": levels.take(order).labels(), "estimate": own[order]}
            )
            for f, levels, order, own in zip(self.factors, fitted, orders, effects, strict=True)
        )
        return pd.concat(tables, ignore_index=True)


@stored
@dataclass(frozen=True)
class AbsorbedTraining(Training):
    """Its frames lack the dropped rows, and hold the absorbed effects in their offset."""

    absorbed: Absorbed

    @cached_property
    def grouped(self) -> Parts[tuple[ModelFrame, Groups]]:
        """The rows used, with only the formula's own offset."""
        own = self.request, self.needs, self.schema, self.counts, self.notes
        return Training(*own).frames.map(partial(_grouped, self.schema, self.absorbed))

    @cached_property
    def frames(self) -> Parts[ModelFrame]:
        return self.grouped.map(partial(_with_effects, self.absorbed.effects))

    @kept
    def checksums(self) -> dict[str, int]:
        return checksums_of(self.schema, self.grouped.map(_frame))


def used_rows(
    absorbed: Absorbed, frame: ModelFrame, found: Found, has_weight: Bools | None
) -> tuple[ModelFrame, Groups]:
    codes = absorbed.codes(found)
    stays = np.logical_and.reduce([own >= 0 for own in codes])
    stays = stays if has_weight is None else stays & has_weight
    if not stays.all():
        frame, codes = frame.take(np.flatnonzero(stays)), [own[stays] for own in codes]
    return frame, Groups.of(codes, absorbed.sizes)


def rows_with_weight(frame: ModelFrame) -> Bools | None:
    """Those of a cbind() response also need trials. None stands for all."""
    marks = [] if frame.weights is None else [frame.weights > 0]
    if isinstance(frame.response, Matrix) and len(frame.response.names) == 2:
        marks.append(frame.response.values.sum(axis=1) != 0)
    return np.logical_and.reduce(marks) if marks else None


def prose_of(schema: Schema) -> list[str]:
    """Name each absorbed factor in a sentence."""
    variables = schema.formula.variables
    return [" × ".join(category_name(variables[n]) for n in f) for f in schema.formula.absorbed]


def _grouped(schema: Schema, absorbed: Absorbed, frame: ModelFrame) -> tuple[ModelFrame, Groups]:
    return used_rows(absorbed, frame, levels_in(schema, frame), rows_with_weight(frame))


def _frame(grouped: tuple[ModelFrame, Groups]) -> ModelFrame:
    return grouped[0]


def _with_effects(effects: Floats, grouped: tuple[ModelFrame, Groups]) -> ModelFrame:
    return _with_offset(grouped[0], grouped[1].spread(effects))


def _with_offset(frame: ModelFrame, effects: Floats) -> ModelFrame:
    return replace(frame, offset=effects if frame.offset is None else effects + frame.offset)


def _require_columns(schema: Schema, frame: ModelFrame) -> None:
    for label in schema.formula.groupings:
        require_columns(frame.table, schema.learned.row_columns(schema.formula.variables[label]))


def _unseen_note(factor: AbsorbedFactor, new: list[str], rows: pd.Index, unseen: Unseen) -> Note:
    lead = f"{factor.label} has the level {listing(map(repr, new))}, which the model was not"
    if unseen == "error":
        known = factor.levels.take(np.arange(min(1_000, len(factor.levels)))).labels()
        raise DataError(
            f"{lead} fitted on.{suggestion(new[0], known)} Correct or drop those rows, or predict "
            'with unseen="missing" to get NaN for them.'
        )
    where = f"{counted(len(rows), 'row')} ({listing(map(repr, rows.tolist()))})"
    return Caution("unseen_levels", f"{lead} fitted on. It counts as missing in {where}.")
