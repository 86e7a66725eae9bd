"""Which terms may leave a model or enter it, and the formulas that result."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from statreg._contract import Errors, Parametric, fitted_of
from statreg._errors import StatregError, check_choice, listing
from statreg._formula import Formula, Node, Term, expand, term_label, updated_text
from statreg._inference.refit import refit

Key = frozenset[str]  # a term, whatever the order of its variables


class Bounds(NamedTuple):
    lower: set[Key]  # the terms that must stay
    upper: Formula  # has those that may enter


def bounds(formula: Formula, scope: Any) -> Bounds:
    given = {} if scope is None else scope if isinstance(scope, Mapping) else {"upper": scope}
    for name in given:
        check_choice("A key of scope", name, ("lower", "upper"))
    lower, upper = (
        expand(updated_text(formula, _text(given.get(name, default))), ())
        for name, default in (("lower", "~ 1"), ("upper", "~ ."))
    )
    present = set(map(frozenset, formula.terms))
    if absent := [term_label(term) for term in lower.terms if frozenset(term) not in present]:
        raise StatregError(
            f"The lower scope has {listing(absent)}, which the model lacks. Add that to the model "
            "with update() first."
        )
    return Bounds(set(map(frozenset, lower.terms)), upper)


def _text(scope: Any) -> str:
    if (fit := fitted_of(scope)) is not None:
        return " + ".join(["~ 1", *map(spelt, fit.schema.formula.terms)])
    if not isinstance(scope, str):
        raise StatregError(
            'scope takes a formula, a model, or {"lower": "~ a", "upper": "~ a * b"}.'
        )
    return scope


def spelt(term: Term) -> str:
    return ":".join(f"({label})" for label in term)


def changed(formula: Formula, changes: Iterable[tuple[str, Term]]) -> str:
    """Apply each sign and term in turn."""
    return updated_text(formula, "".join(["~ .", *(f" {s} {spelt(t)}" for s, t in changes)]))


def droppable(terms: Sequence[Key], lower: Collection[Key] = ()) -> list[Key]:
    """A term stays while an interaction contains it."""
    crossed = [term for term in terms if len(term) > 1]
    return [t for t in terms if t not in lower and not any(map(t.__lt__, crossed))]


def addable(terms: Iterable[Key], upper: Formula) -> dict[Key, Term]:
    """An interaction waits for those of its parts that are in the scope."""
    present = set(terms)
    absent = {key: term for term in upper.terms if (key := frozenset(term)) not in present}
    return {k: t for k, t in absent.items() if len(k) == 1 or not any(map(k.__gt__, absent))}


def keys_of(formula: Formula) -> list[Key]:
    return list(map(frozenset, formula.terms))


def columns_by_term(fit: Parametric) -> dict[Key, range]:
    return {frozenset(own.term): own.columns for own in fit.layout.terms}


class Refitter(NamedTuple):
    """Fits other formulas to one set of rows."""

    fit: Parametric
    complete: tuple[Node, ...]

    @staticmethod
    def of(fit: Parametric, variables: Iterable[Node] = ()) -> "Refitter":
        """The rows are those of the fit that also have these variables."""
        own = (*fit.request.complete, *fit.schema.formula.variables.values(), *variables)
        return Refitter(fit, tuple(dict.fromkeys(own)))

    def __call__(self, formula: str) -> Parametric:
        return refit(self.fit, formula, self.complete)

    def plain(self) -> "Refitter":
        """Fit for the likelihood alone, in which robust errors play no part."""
        fit = self.fit.by_maximum_likelihood()
        return self._replace(fit=replace(fit, options=replace(fit.options, errors=Errors())))
