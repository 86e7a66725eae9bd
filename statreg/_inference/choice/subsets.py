"""The best terms for each size of model, by branch and bound."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
import pandas as pd

from statreg._contract import Parametric
from statreg._document.blocks import Align, Numbers, Table
from statreg._document.result import TableResult
from statreg._document.rounding import decimals_for, fixed
from statreg._errors import StatregError
from statreg._inference.choice.scope import Key, Refitter, changed, columns_by_term
from statreg._inference.choice.submodels import Refitted, Submodel, Swept, require_likelihood
from statreg._progress import Progress

# How many models a search may try: about a minute's work on a small data set.
_MOST_SWEPT, _MOST_REFITTED = 5_000_000, 100_000
_TIE = 1e-9
_HEADINGS = {
    "r_squared": "R²",
    "adj_r_squared": "Adj. R²",
    "cp": "Cp",
    "deviance": "Deviance",
    "aic": "AIC",
    "bic": "BIC",
}


def best_subsets(fit: Parametric, max_terms: int | None, progress: bool | None) -> TableResult:
    formula, terms = fit.schema.formula, list(columns_by_term(fit))
    _check(fit, max_terms)
    refit = Refitter.of(fit).plain()
    full, columns = fit.by_maximum_likelihood(), columns_by_term(fit)
    every = [at for own in columns.values() for at in own]
    pool = Swept.of(full, ()) or Refitted.of(full, (), full)
    empty = (isinstance(pool, Swept) and Swept.of(full, every)) or Refitted.of(full, every, full)
    budget = _MOST_SWEPT if isinstance(pool, Swept) else _MOST_REFITTED
    with Progress("Searching subsets", None, progress) as bar:
        search = _Search(columns, min(len(terms), max_terms or len(terms)), budget, bar)
        search.extend(frozenset(), empty, terms, pool)
        rows, flaws = {}, []
        for size, (_, chosen) in sorted(search.best.items()):
            dropped = (
                ("-", term) for term in formula.terms if frozenset(term) in columns.keys() - chosen
            )
            best = refit(changed(formula, dropped))
            rows[size] = _figures(best, full)
            flaws += [(size, reason) for reason in best.flaws.values()]
            bar.advance()
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis("terms")
    return TableResult(frame, [_table(fit, frame, flaws)], about=[fit])


def _check(fit: Parametric, max_terms: int | None) -> None:
    if not (max_terms is None or (isinstance(max_terms, Integral) and max_terms >= 1)):
        raise StatregError(f"max_terms={max_terms!r} is not possible. Give a whole number from 1.")
    require_likelihood(fit, "best_subsets()")
    if not fit.layout.terms:
        raise StatregError('The model has no terms to choose among. Fit them all, as in "y ~ .".')
    if not fit.schema.formula.intercept and len(fit.layout.contrasts) > 1:
        raise StatregError(
            "Without an intercept, a factor's columns depend on which other factors are in the "
            'model. Search with one: update("~ . + 1").'
        )


@dataclass
class _Search:
    columns: dict[Key, range]
    most: int
    budget: int
    bar: Progress
    best: dict[int, tuple[float, frozenset[Key]]] = field(default_factory=dict)  # by size

    def __post_init__(self) -> None:
        self.parts = {t: {part for part in self.columns if part < t} for t in self.columns}

    def extend(
        self, chosen: frozenset[Key], model: Submodel, free: list[Key], pool: Submodel
    ) -> None:
        """Try the chosen terms with each set of free ones. `pool` has all, and bounds them."""
        size = len(chosen) + 1
        self._spend(len(free))
        for term, change in zip(free, model.additions(self._ranges(free)), strict=True):
            misfit, subset = model.misfit + change.misfit, chosen | {term}
            if misfit < self._record(size) - _TIE and all(self.parts[t] <= subset for t in subset):
                self.best[size] = misfit, subset
        if size == self.most or len(free) < 2:
            return
        # With the most needed terms first, good subsets come early and the pool worsens soon.
        losses = [-change.misfit for change in pool.removals(self._ranges(free))]
        free = [free[at] for at in np.argsort(losses, kind="stable")]
        while len(free) > 1:
            term, *free = free
            sizes = range(size + 1, min(self.most, size + len(free)) + 1)
            if pool.misfit >= max(map(self._record, sizes)) - _TIE:
                return
            self.extend(chosen | {term}, model.plus(self.columns[term]), free, pool)
            if any(term < other for other in chosen):
                return
            for gone in (term, *(other for other in free if term < other)):
                pool = pool.minus(self.columns[gone])
            free = [other for other in free if not term < other]

    def _ranges(self, terms: list[Key]) -> list[range]:
        return [self.columns[term] for term in terms]

    def _record(self, size: int) -> float:
        return self.best[size][0] if size in self.best else math.inf

    def _spend(self, models: int) -> None:
        self.bar.advance(models)
        self.budget -= models
        if self.budget < 0:
            raise StatregError(
                f"The {len(self.columns):,} terms have too many subsets of up to {self.most} to "
                "search. Give a smaller max_terms, or use step()."
            )


def _figures(fit: Parametric, full: Parametric) -> dict[str, object]:
    statistics = fit.statistics()
    figures: dict[str, object] = {
        "formula": fit.schema.formula.text,
        "df_residual": fit.df_residual,
        "deviance": statistics.get("deviance", -2 * fit.log_likelihood),
        "aic": fit.criterion(2),
        "bic": fit.bic,
    }
    own, whole = fit.least_squares(), full.least_squares()
    if own is None or whole is None:
        return figures
    ratio = own.residual_norm / (whole.residual_norm or math.nan)
    cp = ratio**2 * (full.df_residual or math.nan) + fit.nobs - 2 * fit.df_residual
    return (
        figures | {name: statistics[name] for name in ("r_squared", "adj_r_squared")} | {"cp": cp}
    )


def _table(fit: Parametric, frame: pd.DataFrame, flaws: list[tuple[int, str]]) -> Table:
    shown = [
        name for name in _HEADINGS if name in frame and (name != "deviance" or "cp" not in frame)
    ]
    decimals = {"cp": 1, "aic": 1, "bic": 1, "deviance": decimals_for(frame["deviance"].min(), 4)}
    cells = ([fixed(x, decimals.get(name, 3)) for x in frame[name]] for name in shown)
    terms = frame["formula"].str.removeprefix(f"{fit.schema.formula.response} ~ ")
    numbers: tuple[Align, ...] = ("decimal",)
    return Table(
        ("Size", *map(_HEADINGS.__getitem__, shown), "Terms"),
        tuple(zip(map(str, frame.index), *cells, terms, strict=True)),
        ("left", *numbers * len(shown), "left"),
        f"The best terms of each size for {fit.schema.response.label}",
        tuple(_footnotes(fit, frame, flaws)),
        numbers=tuple(Numbers(at, tuple(frame[name])) for at, name in enumerate(shown, start=1)),
    )


def _footnotes(fit: Parametric, frame: pd.DataFrame, flaws: list[tuple[int, str]]) -> Iterator[str]:
    by_aic, by_bic = (frame[name].fillna(np.inf).idxmin() for name in ("aic", "bic"))
    yield f"Of these, AIC is least at size {by_aic}, and BIC at size {by_bic}."
    yield "A model chosen here has p-values and intervals that overstate the evidence."
    if not fit.estimates.errors.is_classical:
        yield "The criteria are classical, and do not use the model's standard errors."
    for size, reason in flaws[:1]:
        yield f"From size {size} on, the figures cannot be relied on, because {reason}."
