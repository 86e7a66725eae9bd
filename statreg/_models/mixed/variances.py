"""The variances and the groups' effects as tables, and intervals by profile."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract.estimates import critical_value
from statreg._contract.links import IDENTITY
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document import apa
from statreg._document.blocks import Align, Block, Paragraph, Printout, Table
from statreg._document.columns import Column, interval_column, table_of
from statreg._document.console import display_width, pad_right
from statreg._document.numbers import format_numbers
from statreg._document.reader_numbers import figure
from statreg._document.result import TableResult
from statreg._errors import StatregError
from statreg._inference.remarks import flaw_remarks
from statreg._models.mixed.numerics.estimation import Estimation
from statreg._models.mixed.numerics.intervals import Target
from statreg._models.mixed.record import MixedFit


class _Row(NamedTuple):
    group: str
    term: str | None
    other_term: str | None
    variance: float
    std_dev: float
    correlation: float


def variances(fit: MixedFit, intervals: bool, level: float, progress: bool | None) -> TableResult:
    quantile = float(critical_value(level, np.inf))
    rows = dict(_rows(fit))
    frame, remarks = pd.DataFrame(list(rows.values())), list(map(Paragraph, flaw_remarks(fit)))
    if intervals:
        estimation, limits = _to_profile(fit), []
        with fit.pooled.parts.bar("Profiling", len(rows), progress) as bar:
            for target in rows:
                limits.append(estimation.variance_limits(target, quantile))
                bar.advance()
        frame[["conf_low", "conf_high"]] = limits
    printed = _interval_table(fit, frame, level) if intervals else variance_block(fit, 5)
    table = partial(_for_reader, fit, frame, level)
    return TableResult(frame, [printed, *remarks], partial(_phrase, level), for_reader=table)


def _figures(frame: pd.DataFrame) -> Floats:
    """Give each row's standard deviation or correlation, and any limits."""
    limits = frame.reindex(columns=["conf_low", "conf_high"])
    return np.column_stack([frame["std_dev"].fillna(frame["correlation"]), limits])


def _phrase(level: float, row: pd.Series) -> str:
    is_pair = pd.notna(row["other_term"])
    estimate = row["correlation" if is_pair else "std_dev"]
    limits = row.get("conf_low", np.nan), row.get("conf_high", np.nan)
    name = "r =" if is_pair else "SD ="
    return apa.estimate_clause(name, estimate, *limits, level=level, bounded=is_pair)


def on_scale(fit: MixedFit) -> str:
    return "" if fit.link is IDENTITY else f", on the {fit.link.name} scale"


def _for_reader(
    fit: MixedFit, frame: pd.DataFrame, level: float, given: Mapping[str, str]
) -> Table:
    labels, groups, names = Labels.of(fit.schema, given), [], []
    for term in fit.terms:
        groupings, effects = zip(*(own.words(labels) for own in term.spreads()), strict=True)
        own = [f"SD of {effect}" for effect in effects]
        own += [f"Correlation of {one} and {other}" for one, other in combinations(effects, 2)]
        groups += [f"{groupings[0]} ({len(term.groups):,})", *[""] * (len(own) - 1)]
        names += own
    if fit.family.has_dispersion:
        groups, names = [*groups, "Residual"], [*names, "SD"]
    figures, response = _figures(frame), Quantity.of(labels, fit.schema.response.node).name
    notes = [f"Random effects for {response}{on_scale(fit)}.", *flaw_remarks(fit)]
    estimates = Column("Estimate", list(map(figure, figures[:, 0])), numbers={"": figures[:, 0]})
    if "conf_low" in frame:
        estimates = interval_column("Estimate", figures, level)
        notes.append("Confidence intervals (CI) are by the profile likelihood.")
    columns = [Column("Groups (number)", groups, "left"), Column("", names, "left"), estimates]
    return table_of("Random effects", columns, (" ".join(notes), "SD, standard deviation."))


def coefficient_limits(fit: MixedFit, level: float) -> Floats:
    quantile, estimation = float(critical_value(level, np.inf)), _to_profile(fit)
    solution = fit.by_maximum_likelihood().estimates.solution
    combinations = solution.whiten(solution.shifted(np.eye(len(fit.names))).T).T
    limits = np.full((len(fit.names), 2), np.nan)
    with fit.pooled.parts.bar("Profiling", fit.rank, fit.request.progress) as bar:
        for at in solution.kept:
            limits[at] = solution.coef[at] + estimation.coefficient_limits(
                combinations[at], quantile
            )
            bar.advance()
    return limits


def random_effects(fit: MixedFit) -> pd.DataFrame:
    frames = [
        pd.DataFrame(
            {
                "group": term.groups.name,
                "level": term.groups.labels,
                "term": name,
                "estimate": effects + 0.0,
                "std_error": errors,
            }
        )
        for term in fit.terms
        for name, effects, errors in zip(term.names, term.effects, term.errors, strict=True)
    ]
    return pd.concat(frames, ignore_index=True)


def variance_block(fit: MixedFit, digits: int, *, with_variance: bool = True) -> Printout:
    """Lay out lme4's table, in which a grouping's further terms are g.1, g.2 and so on."""
    seen, groups, names, deviations, correlations = Counter[str](), [], [], [], []
    for term in fit.terms:
        name, size = term.groups.name, len(term.kept)
        groups += [f"{name}.{seen[name]}" if seen[name] else name, *[""] * (size - 1)]
        seen[name] += 1
        names += term.names
        deviations += term.deviations.tolist()
        correlations += [row[:at] for at, row in enumerate(term.correlations)]
    if fit.family.has_dispersion:
        groups, names, deviations = [*groups, "Residual"], [*names, ""], [*deviations, fit.sigma]
        correlations.append(np.empty(0))
    columns = [("Groups", groups), ("Name", names)]
    if with_variance:
        columns.append(("Variance", format_numbers((sd * sd for sd in deviations), digits)))
    columns.append(("Std.Dev.", format_numbers(deviations, digits)))
    decimals = digits - 2
    rounded = np.round(np.concatenate(correlations), decimals)
    cells = iter(format_numbers(rounded, min_decimals=decimals))
    rows = [[next(cells) for _ in row] for row in correlations]
    for at in range(max(map(len, rows))):
        columns.append(("" if at else "Corr", [row[at] if at < len(row) else "" for row in rows]))
    padded = [
        [pad_right(cell, max(map(display_width, (heading, *own)))) for cell in (heading, *own)]
        for heading, own in columns
    ]
    text = "\n".join(" " + " ".join(line) for line in zip(*padded, strict=True))
    header, *body = (tuple(map(str.strip, line)) for line in zip(*padded, strict=True))
    return Printout(text, (Table(header, tuple(body), _aligned(len(header)), "Random effects"),))


def _rows(fit: MixedFit) -> Iterator[tuple[Target, _Row]]:
    for at, term in enumerate(fit.terms):
        group, names, sd = term.groups.name, term.names, term.deviations
        for i, name in enumerate(names):
            yield Target(at, (i,)), _Row(group, name, None, sd[i] * sd[i], sd[i], np.nan)
        for i, j in combinations(range(len(names)), 2):
            covariance, correlation = term.root[i] @ term.root[j], term.correlations[i, j]
            yield (
                Target(at, (i, j)),
                _Row(group, names[i], names[j], covariance, np.nan, correlation),
            )
    if fit.family.has_dispersion:
        yield Target(), _Row("Residual", None, None, fit.sigma * fit.sigma, fit.sigma, np.nan)


def _to_profile(fit: MixedFit) -> Estimation:
    for reason in fit.flaws.values():
        raise StatregError(f"This model has no profile intervals, because {reason}. See its notes.")
    return fit.estimation()[0]


def _interval_table(fit: MixedFit, frame: pd.DataFrame, level: float) -> Block:
    rows = []
    for row in frame.fillna({"term": "", "other_term": ""}).itertuples():
        what = f"Correlation of {row.term} and {row.other_term}" if row.other_term else "Std.Dev."
        if row.term and not row.other_term:
            what += f" of {row.term}"
        estimate = row.correlation if row.other_term else row.std_dev
        cells = format_numbers([estimate, row.conf_low, row.conf_high], 3)
        rows.append((row.group, what, *map(str.strip, cells)))
    header = ("Groups", "Parameter", "Estimate", f"{50 - 50 * level:g} %", f"{50 + 50 * level:g} %")
    basis = "Intervals are by the profile likelihood"
    basis += ", which is that of ML although the estimates are REML's." if fit.reml else "."
    return Table(header, tuple(rows), _aligned(5), "Random effects", (basis,))


def _aligned(count: int) -> tuple[Align, ...]:
    return tuple("left" if at < 2 else "decimal" for at in range(count))
