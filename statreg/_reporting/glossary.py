"""A reader's words for the names, terms and formulas in what was written for an analyst."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from statreg._contract import Fitted, Parametric
from statreg._design import Labels, merged
from statreg._errors import StatregError, listing
from statreg._formula import Chain, Formula, Term, deparse, names_in, parse_expression, quote_name
from statreg._inference.words import parameter_parts

_WORDS_AND_BRACKET = re.compile(r"^[\w ]*\w \(")
_STEP = re.compile(r"([-+] )(.*)")


@dataclass(frozen=True, eq=False)
class Glossary:
    """`given` are a report's labels, and the fits are those whose names may turn up."""

    fits: Sequence[Fitted]
    given: Mapping[str, str]
    is_about_models: bool = False  # the fits are those of the one result that is to be reworded

    def knowing(self, fits: Sequence[Fitted]) -> "Glossary":
        """Return the glossary for a result of these fits, whose labels may not be the others'."""
        return Glossary(fits, self.given, is_about_models=True) if fits else self

    @cached_property
    def labels(self) -> Labels:
        return Labels(merged(*(fit.schema.labels for fit in self.fits), self.given))

    @cached_property
    def _known(self) -> dict[str, str]:
        return dict(pair for fit in self.fits for pair in _entries(fit, self.given))

    def known(self, name: str) -> str:
        return self._known.get(name) or self.labels.words.get(name, name)

    def words(self, text: str) -> str:
        """Reword the code within a sentence or an equation."""
        is_equation = " = " in text and not text.endswith(".")
        # A name that is a plain word, such as "time", may be meant as one within a sentence.
        return self._replaced(text, (x for x in self._known if is_equation or not x.isalpha()))

    def names(self, text: str) -> str:
        """Reword text in which every word that could be a name is one."""
        return self._replaced(text, self._known)

    def estimated(self, name: str) -> str:
        """Reword an expression in coefficients, but not a name that the user gave it."""
        rest = re.sub(r"[a-z]\w*\(", "", _any_of(self._known, name).sub("", name))
        return name if any(map(str.isalpha, rest)) else self.term(name)

    def term(self, name: str) -> str:
        """Reword a cell that holds a term, a sum of terms or an expression in coefficients."""
        if name in self._known:
            return self._known[name]
        if name in self.labels.words.values() or _WORDS_AND_BRACKET.search(name):
            return name  # a label already, though "Age (years)" would parse as a call
        if step := _STEP.fullmatch(name):
            return step[1] + self.term(step[2])
        try:
            node = parse_expression(name)
        except StatregError:
            return self.names(name)
        if isinstance(node, Chain) and set(node.operators) == {":"}:
            return " × ".join(map(self.labels.expression, node.operands))
        if isinstance(node, Chain) and set(node.operators) == {"+"}:
            return " + ".join(self.term(deparse(own)) for own in node.operands)
        return self.labels.overruled(self._known).expression(node)

    def _replaced(self, text: str, codes: Iterable[str]) -> str:
        return _any_of(codes, text).sub(lambda code: self._known[code[0]], text)


def _any_of(codes: Iterable[str], text: str) -> re.Pattern[str]:
    """Match each whole code that the text may hold, the longest first."""
    found = sorted((code for code in codes if code and code in text), key=len, reverse=True)
    return re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, found)) or '(?!)'})(?!\w|\.\w)")


def _entries(fit: Fitted, given: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    labels, formula = Labels.of(fit.schema, given), fit.schema.formula
    yield formula.text, _formula_words(formula, labels)
    yield from ((name, labels.column(name)) for name in labels.columns)
    yield from ((code, labels.expression(node)) for code, node in formula.variables.items())
    yield from ((":".join(term), _term_words(formula, labels, term)) for term in formula.terms)
    if isinstance(fit, Parametric):
        for parameter in fit.parameters:
            words = " × ".join(parameter_parts(fit, labels, parameter))
            outcome = parameter.outcome and labels.level(fit.schema.response, parameter.outcome)
            for code in (parameter.name, quote_name(parameter.name)):
                yield code, f"{words} ({outcome})" if outcome else words


def _term_words(formula: Formula, labels: Labels, term: Term) -> str:
    return " × ".join(labels.expression(formula.variables[code]) for code in term)


def _formula_words(formula: Formula, labels: Labels) -> str:
    """Give "Mass on Sex, Age and Sex × Age, with random intercepts by Island"."""
    terms = [_term_words(formula, labels, term) for term in formula.terms]
    offsets = tuple((code,) for code in formula.offsets)
    parts = {"fixed effects of": formula.absorbed, "instruments": formula.instruments}
    further = [
        f"{lead} {listing(_term_words(formula, labels, term) for term in own)}"
        for lead, own in (*parts.items(), ("an offset of", offsets))
        if own
    ]
    for bar in formula.random:
        effects, groups = (
            listing(map(labels.column, dict.fromkeys(names_in(side)))) for side in bar.operands
        )
        further.append(f"random {f'slopes of {effects}' if effects else 'intercepts'} by {groups}")
    further += ["no intercept"] * (not formula.intercept)
    response = labels.expression(formula.variables[formula.response])
    text = f"{response} on {listing(terms, len(terms)) or 'no variables'}"
    return f"{text}, with {listing(further, len(further))}" if further else text
