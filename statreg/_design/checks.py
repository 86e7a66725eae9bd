"""Errors and notes about the training data."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from statreg._design.functions.survival import is_strata
from statreg._design.rows import Needs, RowCounts
from statreg._design.schema import Variable
from statreg._design.values import Factor
from statreg._errors import Caution, DataError, Note, counted, listing

NO_ROWS = "The data has no rows. Check the file or the filter that produced it."

_UNITS = {"date": "days since 1970", "datetime": "seconds since 1970", "duration": "days"}


def require_rows(counts: RowCounts) -> None:
    if not counts.total:
        raise DataError(NO_ROWS)
    if not counts.selected:
        raise DataError("subset is true for no row. Check its spelling and the values it names.")
    if not counts.kept:
        raise DataError(
            f"No row is complete: {_costs(counts)}. Leave out the columns that are mostly "
            "missing, or fill them in."
        )
    if not counts.weighted:
        raise DataError("All weights are zero, which leaves no row to fit. Check the weights.")


def row_notes(counts: RowCounts) -> Iterator[Note]:
    if counts.dropped:
        verb = "was" if counts.dropped == 1 else "were"
        yield Note(
            "rows_dropped",
            f"{counts.dropped:,} of {counts.selected:,} rows {verb} dropped for missing values: "
            f"{_costs(counts)}. Fill them in, or leave a column out, to keep its rows.",
        )
    for label, count in counts.produced.items():
        yield Caution(
            "missing_produced",
            f"{label} has no value in {counted(count, 'row')} whose data is complete, so "
            f"{'it was' if count == 1 else 'they were'} dropped. Check that this term suits the "
            "whole range of its values.",
        )


def _costs(counts: RowCounts) -> str:
    costs = (counts.missing + counts.produced).most_common()
    return listing(
        f"{name.strip('()') if name.startswith(('(weights', '(cluster')) else name} is missing in "
        f"{count:,}"
        for name, count in costs
    )


def unit_notes(label: str, kind: str) -> Iterator[Note]:
    if kind in _UNITS:
        yield Note("date_unit", f"{label} is counted in {_UNITS[kind]}.")


def factor_notes(
    variable: Variable, value: Factor, counts: RowCounts, is_predictor: bool, needs: Needs
) -> Iterator[Note]:
    label, used = variable.label, counts.levels[variable.label]
    if (
        is_predictor
        and needs.coefficients
        and len(used) < 2
        and not (needs.times and is_strata(variable.node))
    ):
        raise DataError(
            f"{label} has only the level {variable.levels[0]!r} in the rows used, so there is "
            "nothing to compare. Leave it out of the formula."
        )
    if is_predictor and len(used) >= max(5, 0.9 * counts.kept):
        yield Caution(
            "identifier",
            f"{label} has {len(used):,} levels in {counted(counts.kept, 'row')}, so it names rows "
            "and explains nothing. Leave it out of the formula.",
        )
    spellings = defaultdict(list)
    for level in used:
        spellings[unicodedata.normalize("NFKC", level).strip().casefold()].append(level)
    if alike := [" and ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]:
        yield Caution(
            "levels_alike",
            f"{label} has levels that differ only in case or outer spaces: {'; '.join(alike[:5])}. "
            f"They were kept apart; tolower(trimws({label})) merges them.",
        )
    if value.contrast is not None and variable.contrast is None:
        yield Caution(
            "contrast_lost",
            f"{label} has levels without rows, so its contrast was replaced by the default, as "
            "in R. Apply droplevels() inside C().",
        )
