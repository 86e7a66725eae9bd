"""Stepwise choice of terms by AIC, with the moves that R's step() makes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Literal, NamedTuple, get_args

import numpy as np

from statreg._contract import Parametric
from statreg._contract.options import Errors
from statreg._errors import Caution, Note, StatregError, check_choice, counted, listing, warn
from statreg._formula import Formula, Term, expand, term_label, updated_text
from statreg._inference.refit import refit
from statreg._progress import Progress

Direction = Literal["both", "backward", "forward"]
Scope = str | Mapping[str, str]

_TIE = 1e-7  # criteria that differ by less are equal, and the first move wins
_MOST_STEPS = 1_000


class _Move(NamedTuple):
    sign: str
    term: Term
    df: int  # by which the rank changes
    misfit: float  # the change in minus twice the log-likelihood


def step(fit: Parametric, direction: Direction | None, scope: Scope | None, k: float) -> Parametric:
    check_choice("direction", direction, (*get_args(Direction), None))
    _check(fit, k)
    direction = direction or ("backward" if scope is None else "both")
    lower, upper = _bounds(fit.schema.formula, scope)
    if direction == "forward" and not _addable(fit, upper):
        message = (
            'A forward search has nothing to add. List the candidates, as in scope="~ . + a + b", '
            "where the dot stands for the model's own terms."
        )
        warn([Caution("nothing_to_add", message)])
    variables = fit.schema.formula.variables | ({} if direction == "backward" else upper.variables)
    complete = tuple(dict.fromkeys((*fit.request.complete, *variables.values())))
    # Robust errors play no part in the criterion, so only the chosen model pays for them.
    comparable = fit.by_maximum_likelihood()
    plain = replace(comparable, options=replace(fit.options, errors=Errors()))
    current = start = refit(plain, fit.request.formula, complete)
    if not math.isfinite(criterion := current.criterion(k)):
        raise StatregError(
            f"The model's AIC is {criterion}, as after an exact fit or with counts that are not "
            "whole, so step() cannot compare others with it. See the model's notes."
        )
    made: list[_Move] = []
    with Progress("Choosing terms", None, fit.request.progress) as bar:
        while len(made) < _MOST_STEPS:
            moves = [] if direction == "forward" else list(_removals(current, lower))
            move = next((move for move in reversed(moves) if not move.df), None)
            if move is None and direction != "backward" and (terms := _addable(current, upper)):
                widest = refit(plain, _changed(current, "+", terms), complete)
                moves += _additions(current, widest, terms)
            if (move := move or _best(moves, k)) is None:
                break
            made.append(move)
            current = refit(plain, _changed(current, move.sign, [move.term]), complete)
            earlier, criterion = criterion, current.criterion(k)
            bar.advance()
            if not -math.inf < criterion < earlier + _TIE:
                break
    if comparable is not fit or not fit.estimates.errors.is_classical:
        current = refit(fit, current.schema.formula.text, complete)
    return replace(current, remarks=tuple(_notes(fit, start, made, k)))


def _check(fit: Parametric, k: float) -> None:
    if not (isinstance(k, Real) and 0 <= k < math.inf):
        raise StatregError(f"k={k!r} is not possible. Give 2 for AIC, or log(nobs) for BIC.")
    if math.isnan(fit.log_likelihood):
        raise StatregError(
            f"This model ({fit.facts.kind}) has no likelihood, and so no AIC for step() to "
            "compare. Test its terms with anova(type=2)."
        )


def _bounds(formula: Formula, scope: Scope | None) -> tuple[set[frozenset[str]], Formula]:
    """Return the terms that must stay, and the formula of those that may enter."""
    given = {} if scope is None else scope if isinstance(scope, Mapping) else {"upper": scope}
    for name, text in given.items():
        check_choice("A key of scope", name, ("lower", "upper"))
        if not isinstance(text, str):
            raise StatregError('scope takes a formula, or {"lower": "~ a", "upper": "~ a * b"}.')
    lower = expand(updated_text(formula, given.get("lower", "~ 1")), ()).terms
    present = set(map(frozenset, formula.terms))
    if absent := [term_label(term) for term in lower if frozenset(term) not in present]:
        raise StatregError(
            f"The lower scope has {listing(absent)}, which the model lacks. Add that to the model "
            "with update() first."
        )
    return set(map(frozenset, lower)), expand(updated_text(formula, given.get("upper", "~ .")), ())


def _changed(fit: Parametric, sign: str, terms: list[Term]) -> str:
    spelt = (":".join(f"({label})" for label in term) for term in terms)
    return updated_text(fit.schema.formula, f" {sign} ".join(["~ .", *spelt]))


def _removals(fit: Parametric, lower: set[frozenset[str]]) -> Iterator[_Move]:
    terms = list(map(frozenset, fit.schema.formula.terms))
    rank, misfit = fit.misfit(frozenset(), fit)
    for own, term in zip(fit.layout.terms, terms, strict=True):
        if term not in lower and not any(term < other for other in terms):
            new_rank, new_misfit = fit.misfit(frozenset(own.columns), fit)
            yield _Move("-", own.term, new_rank - rank, new_misfit - misfit)


def _addable(fit: Parametric, upper: Formula) -> list[Term]:
    present = set(map(frozenset, fit.schema.formula.terms))
    absent = {frozenset(term): term for term in upper.terms if frozenset(term) not in present}
    return [term for own, term in absent.items() if not any(other < own for other in absent)]


def _additions(fit: Parametric, widest: Parametric, terms: list[Term]) -> Iterator[_Move]:
    """`widest` has all the candidates, so that each is one of its submodels."""
    spelling = {frozenset(term): term for term in widest.schema.formula.terms}
    columns = {term: widest.layout.columns_of([spelling[frozenset(term)]]) for term in terms}
    absent = frozenset().union(*columns.values())
    rank, misfit = widest.misfit(absent, fit)
    for term, own in columns.items():
        new_rank, new_misfit = widest.misfit(absent - own, fit)
        if new_rank > rank:
            yield _Move("+", term, new_rank - rank, new_misfit - misfit)


def _best(moves: list[_Move], k: float) -> _Move | None:
    changes = np.array([0, *(move.misfit + k * move.df for move in moves)])
    return [None, *moves][int(np.argmax(changes <= np.nanmin(changes) + _TIE))]


def _notes(fit: Parametric, start: Parametric, made: list[_Move], k: float) -> Iterator[Note]:
    if lost := fit.nobs - start.nobs:
        yield Caution(
            "stepwise_rows",
            f"All models of the search share one set of rows, which leaves out "
            f"{counted(lost, 'row')} of the first model for missing values in the scope.",
        )
    name = "AIC" if k == 2 else f"AIC with k = {k:.4g}"
    if not fit.estimates.errors.is_classical:
        name += ", which is classical and does not use the standard errors,"
    path = ", ".join(f"{move.sign} {term_label(move.term)}" for move in made) or "no change"
    yield Note(
        "stepwise",
        f"A stepwise search by {name} chose these terms ({path}). P-values and intervals do not "
        "allow for the search, and overstate the evidence.",
    )
