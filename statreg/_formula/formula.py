"""A formula whose terms are worked out, and its spelling as text."""

from collections.abc import Iterable
from dataclasses import dataclass

from statreg._errors import Note
from statreg._formula.nodes import (
    Chain,
    Node,
    Unary,
    walk,
)
from statreg._formula.printing import deparse
from statreg._stored import stored

Term = tuple[str, ...]  # the labels of its variables


@stored
@dataclass(frozen=True)
class Formula:
    """A formula with `.` and all model operators worked out."""

    text: str
    variables: dict[str, Node]  # by label, response first; also those that were subtracted
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[str, ...]
    nestings: tuple[tuple[str, str], ...]  # each `a/b`, which may have been meant as a ratio
    notes: tuple[Note, ...]
    has_dot: bool
    random: tuple[Chain, ...] = ()  # what stands within each (x | g)
    absorbed: tuple[Term, ...] = ()  # each factor, as the variables that ^ combines
    endogenous: tuple[Term, ...] = ()  # these are also among the terms
    instruments: tuple[Term, ...] = ()

    @property
    def has_sections(self) -> bool:
        """Whether anything stands after a |."""
        return bool(self.absorbed or self.instruments)

    @property
    def exogenous(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term not in self.endogenous)

    @property
    def response(self) -> str:
        return next(iter(self.variables))

    @property
    def predictors(self) -> tuple[str, ...]:
        """The variables that some term uses."""
        used = {label for term in self.terms for label in term}
        return tuple(label for label in self.variables if label in used)

    @property
    def regressors(self) -> tuple[str, ...]:
        """The predictors, and the variables that only instruments use."""
        own = (label for term in self.instruments for label in term)
        return tuple(dict.fromkeys((*self.predictors, *own)))

    @property
    def used(self) -> tuple[str, ...]:
        """The variables whose values bear on the fit."""
        in_bars = {node for bar in self.random for node in walk(bar)}
        random = (label for label, node in self.variables.items() if node in in_bars)
        labels = self.response, *self.regressors, *self.offsets, *self.groupings, *random
        return tuple(dict.fromkeys(labels))

    @property
    def groupings(self) -> tuple[str, ...]:
        """The variables that make absorbed factors, or the groups of random terms."""
        after_bars = {node for bar in self.random for node in walk(bar.operands[1])}
        random = (label for label, node in self.variables.items() if node in after_bars)
        return (*(label for factor in self.absorbed for label in factor), *random)

    def text_with(self, terms: Iterable[Term]) -> str:
        """Spell out the formula with other terms, keeping all else."""
        return joined(self.response, *self.sections_with(terms))

    def sections_with(self, terms: Iterable[Term]) -> tuple[str, str, str, str]:
        """Spell out the terms, absorbed factors, endogenous terms and instruments."""

        def spelt(own: Iterable[Term], joint: str = ":") -> str:
            return " + ".join(joint.join(map(self._operand, term)) for term in own)

        terms = list(terms)
        exogenous = spelt(term for term in terms if term not in self.endogenous)
        if set(terms) & set(self.absorbed):  # or it would read as the notation of AER's ivreg
            exogenous = f"({exogenous or 1})"
        random = (f"({deparse(bar)})" for bar in self.random)
        first = " + ".join(filter(None, [exogenous, *self.offsets, *random])) or "1"
        return (
            first if self.intercept else f"{first} - 1",
            spelt(self.absorbed, "^"),
            spelt(term for term in terms if term in self.endogenous),
            spelt(self.instruments),
        )

    def _operand(self, label: str) -> str:
        return f"({label})" if isinstance(self.variables[label], Chain | Unary) else label


def term_label(term: Term) -> str:
    return ":".join(term)


def joined(response: str, *sections: str) -> str:
    """Put together what `Formula.sections_with` spells out."""
    terms, absorbed, endogenous, instruments = sections
    instrumented = f"{endogenous} ~ {instruments}" if endogenous else ""
    return f"{response} ~ {' | '.join(filter(None, [terms, absorbed, instrumented]))}"
