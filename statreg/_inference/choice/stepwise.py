"""Stepwise choice of terms by AIC, with the moves that R's step() makes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from statreg._contract import Parametric, Step
from statreg._document.blocks import Numbers, Printout, Table, labelled_numbers
from statreg._document.numbers import format_numbers
from statreg._document.result import TableResult
from statreg._errors import Caution, Note, StatregError, check_choice, counted, warn
from statreg._formula import Formula, Term, expand, term_label
from statreg._inference.choice import scope as scopes
from statreg._inference.choice.scope import Key, Refitter, addable, changed, droppable, keys_of
from statreg._inference.choice.submodels import (
    NO_CHANGE,
    Change,
    Refitted,
    Submodel,
    Swept,
    require_likelihood,
    standings,
)
from statreg._progress import Progress

Direction = Literal["both", "backward", "forward"]

_TIE = 1e-7  # criteria that differ by less are equal, and the first move wins
_MOST_STEPS = 1_000
_MOST_NAMED = 20
_HEADINGS = ("Step", "Df", "Deviance", "Resid. Df", "Resid. Dev", "AIC")


class _Move(NamedTuple):
    sign: str
    term: Key
    change: Change


def step(
    fit: Parametric, direction: Direction | None, scope: Any, k: float, progress: bool | None
) -> Parametric:
    check_choice("direction", direction, (*get_args(Direction), None))
    if not (isinstance(k, Real) and 0 <= k < math.inf):
        raise StatregError(f"k={k!r} is not possible. Give 2 for AIC, or log(nobs) for BIC.")
    require_likelihood(fit, "step()")
    direction = direction or ("backward" if scope is None else "both")
    lower, upper = scopes.bounds(fit.schema.formula, scope)
    if direction == "forward" and not addable(keys_of(fit.schema.formula), upper):
        message = (
            'A forward search has nothing to add. List the candidates, as in scope="~ . + a + b", '
            "where the dot stands for the model's own terms."
        )
        warn([Caution("nothing_to_add", message)])
    own = Refitter.of(fit, () if direction == "backward" else upper.variables.values())
    plain = own.plain()
    start = plain(fit.request.formula)
    if not math.isfinite(criterion := start.criterion(k)):
        raise StatregError(
            f"The model's AIC is {criterion}, as after an exact fit or with counts that are not "
            "whole, so step() cannot compare others with it. See the model's notes."
        )
    shown = fit.request.progress if progress is None else progress
    with Progress("Choosing terms", None, shown) as bar:
        chosen, path = _Search(plain, lower, upper, direction, k, bar).run(start)
    if fit.by_maximum_likelihood() is not fit or not fit.estimates.errors.is_classical:
        chosen = own(chosen.schema.formula.text)
    return replace(chosen, remarks=tuple(_notes(fit, start, path, k)), path=tuple(path))


@dataclass(frozen=True)
class _Search:
    refit: Refitter
    lower: set[Key]
    upper: Formula
    direction: Direction
    k: float
    bar: Progress

    def run(self, current: Parametric) -> tuple[Parametric, list[Step]]:
        path = [self._step_to("", current)]
        while len(path) <= _MOST_STEPS and (moves := list(self._moves(current, len(path)))):
            formula, changes = self._replay(current.schema.formula, moves)
            totals = accumulate((move.change for move in moves[:-1]), _sum)
            passed = zip(changes, standings(current, totals, self.k), strict=False)
            path += [Step(change, *figures) for change, figures in passed]
            current = self.refit(formula)
            path.append(self._step_to(changes[-1], current))
            if not -math.inf < path[-1].aic < path[-2].aic + _TIE:
                break
        return current, path

    def _step_to(self, change: str, fit: Parametric) -> Step:
        return Step(change, *next(standings(fit, [NO_CHANGE], self.k)))

    def _moves(self, fit: Parametric, done: int) -> Iterator[_Move]:
        """Make as many moves as can be judged before the next refit."""
        terms, widest = keys_of(fit.schema.formula), fit
        if candidates := self._candidates(terms):
            widest = self.refit(
                changed(fit.schema.formula, (("+", t) for t in candidates.values()))
            )
        columns = scopes.columns_by_term(widest)
        absent = [at for term in candidates for at in columns.get(term, ())]
        swept = Swept.of(widest, absent) if self._keeps_codings(widest, terms) else None
        if swept is None:
            if move := self._refitted_move(fit, Refitted.of(widest, absent, fit), columns):
                self.bar.advance()
                yield move
            return
        for _ in range(done, _MOST_STEPS + 1):
            if not (swept.is_sound and self._candidates(terms).keys() <= columns.keys()):
                return
            moves = self._removals(swept, terms, columns) + self._additions(swept, terms, columns)
            if (move := self._best(moves)) is None:
                return
            self.bar.advance()
            yield move
            if move.sign == "+":
                swept, terms = swept.plus(columns[move.term]), sorted([*terms, move.term], key=len)
            else:
                swept, terms = swept.minus(columns[move.term]), [t for t in terms if t != move.term]

    def _refitted_move(
        self, fit: Parametric, within: Refitted, columns: dict[Key, range]
    ) -> _Move | None:
        """As in R, a term that is wholly aliased goes first."""
        terms, own = keys_of(fit.schema.formula), scopes.columns_by_term(fit)
        moves = self._removals(Refitted.of(fit, (), fit), terms, own)
        idle = next((move for move in reversed(moves) if not move.change.df), None)
        return idle or self._best(moves + self._additions(within, terms, columns))

    def _candidates(self, terms: list[Key]) -> dict[Key, Term]:
        return {} if self.direction == "backward" else addable(terms, self.upper)

    def _removals(
        self, model: Submodel, terms: list[Key], columns: dict[Key, range]
    ) -> list[_Move]:
        free = [] if self.direction == "forward" else droppable(terms, self.lower)
        free = [term for term in free if term in columns]  # strata have none, and stay
        changes = model.removals([columns[term] for term in free])
        return [_Move("-", *pair) for pair in zip(free, changes, strict=True)]

    def _additions(
        self, model: Submodel, terms: list[Key], columns: dict[Key, range]
    ) -> list[_Move]:
        free = [term for term in self._candidates(terms) if term in columns]
        changes = model.additions([columns[term] for term in free])
        return [_Move("+", t, own) for t, own in zip(free, changes, strict=True) if own.df > 0]

    def _best(self, moves: list[_Move]) -> _Move | None:
        changes = np.array([0, *(move.change.misfit + self.k * move.change.df for move in moves)])
        return [None, *moves][int(np.argmax(changes <= np.nanmin(changes) + _TIE))]

    def _keeps_codings(self, widest: Parametric, terms: list[Key]) -> bool:
        """Tell that no move changes the columns of another term, as it can where margins lack."""
        factors = widest.layout.contrasts.keys()
        margin: set[Key] = {frozenset()} if widest.layout.intercept else set()
        return all(
            term - {factor} in known
            for own in (terms, keys_of(self.upper))
            for known in [margin.union(own)]
            for term in own
            for factor in term & factors
        )

    def _replay(self, formula: Formula, moves: list[_Move]) -> tuple[str, list[str]]:
        """Return the formula after the moves, and each move as R spells it."""
        offered = dict(zip(keys_of(self.upper), self.upper.terms, strict=True))
        # An interaction's spelling follows the order of the variables, which each move may change.
        is_crossed = any(len(term) > 1 for term in (*formula.terms, *self.upper.terms))
        made: list[tuple[str, Term]] = []
        for batch in [[move] for move in moves] if is_crossed else [moves]:
            present = offered | dict(zip(keys_of(formula), formula.terms, strict=True))
            changes = [(move.sign, present[move.term]) for move in batch]
            formula = expand(text := changed(formula, changes), ())
            made += changes
        return text, [f"{sign} {term_label(term)}" for sign, term in made]


def _sum(one: Change, other: Change) -> Change:
    return Change(one.df + other.df, one.misfit + other.misfit)


def _notes(fit: Parametric, start: Parametric, path: list[Step], k: float) -> Iterator[Note]:
    if lost := fit.nobs - start.nobs:
        yield Caution(
            "stepwise_rows",
            f"All models of the search share one set of rows, which leaves out "
            f"{counted(lost, 'row')} of the first model for missing values in the scope.",
        )
    name = "AIC" if k == 2 else f"AIC with k = {k:.4g}"
    if not fit.estimates.errors.is_classical:
        name += ", which is classical and does not use the standard errors,"
    changes = [own.change for own in path[1:]] or ["no change"]
    made = ", ".join(changes) if len(changes) <= _MOST_NAMED else f"in {len(changes):,} steps"
    yield Note(
        "stepwise",
        f"A stepwise search by {name} chose these terms ({made}). P-values and intervals do not "
        "allow for the search, and overstate the evidence.",
    )


def path_result(fit: Parametric) -> TableResult:
    if not fit.path:
        raise StatregError("This model did not come from a search. Use model.step().steps.")
    frame = pd.DataFrame(map(vars, fit.path)).rename_axis("step")
    frame.insert(1, "df", frame["df_residual"].diff())
    frame.insert(2, "deviance_change", frame["deviance"].diff().abs() * (frame["df"] != 0))
    figures = frame.iloc[:, 1:].to_numpy(dtype=float).T
    columns = [list(frame["change"]), *(format_numbers(own, 7, nan="NA") for own in figures)]
    numbered = [("", *map(str, range(1, len(frame) + 1)))]
    numbered += [(heading, *own) for heading, own in zip(_HEADINGS, columns, strict=True)]
    padded = (
        [(cell.rjust if at else cell.ljust)(max(map(len, own))) for cell in own]
        for at, own in enumerate(numbered)
    )
    cells = zip(*columns, strict=True)
    table = Table(
        _HEADINGS,
        tuple(
            (change or "Start", *(c.strip().replace("NA", "") for c in own))
            for change, *own in cells
        ),
        labelled_numbers(len(figures)),
        "Path of the stepwise search",
        numbers=tuple(Numbers(at, tuple(own)) for at, own in enumerate(figures.tolist(), start=1)),
    )
    lines = "\n".join(map(" ".join, zip(*padded, strict=True)))
    return TableResult(frame, [Printout(lines, (table,))], about=[fit])
