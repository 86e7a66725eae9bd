"""A reader's words for the names, terms and formulas in what was written for an analyst."""

import re
from collections.abc import Iterator, Mapping, Sequence

from statreg._contract import Fitted, Parametric
from statreg._design import Labels, merged
from statreg._errors import StatregError, listing
from statreg._formula import Chain, Formula, Term, deparse, names_in, parse_expression, quote_name
from statreg._inference.words import parameter_parts

_WORD = re.compile(r"[^\W\d_]+")
_WORDS_AND_BRACKET = re.compile(r"^[\w ]*\w \(")
_STEP = re.compile(r"([-+] )(.*)")


class Glossary:
    """`given` are a report's labels, and the fits are those whose names may turn up."""

    def __init__(self, fits: Sequence[Fitted], given: Mapping[str, str]) -> None:
        self.given, self.is_about_models = given, False
        self.labels = Labels(merged(*(fit.schema.labels for fit in fits), given))
        self._known = dict(pair for fit in fits for pair in _entries(fit, given))
        # A name that is a plain word, such as "time", may be meant as one within a sentence.
        self._in_prose = _any_of([code for code in self._known if not _WORD.fullmatch(code)])
        self._in_code = _any_of(list(self._known))

    def knowing(self, fits: Sequence[Fitted]) -> "Glossary":
        """Return the glossary for a result of these fits, whose labels may not be the others'."""
        if not fits:
            return self
        own = Glossary(fits, self.given)
        own.is_about_models = True
        return own

    def known(self, name: str) -> str:
        return self._known.get(name) or self.labels.words.get(name, name)

    def words(self, text: str) -> str:
        """Reword the code within a sentence or an equation."""
        is_equation = " = " in text and not text.endswith(".")
        pattern = self._in_code if is_equation else self._in_prose
        return pattern.sub(lambda code: self._known[code[0]], text)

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
            return self._in_code.sub(lambda code: self._known[code[0]], name)
        if isinstance(node, Chain) and set(node.operators) == {":"}:
            return " × ".join(map(self.labels.expression, node.operands))
        if isinstance(node, Chain) and set(node.operators) == {"+"}:
            return " + ".join(self.term(deparse(own)) for own in node.operands)
        return self.labels.overruled(self._known).expression(node)


def _any_of(codes: list[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
    return re.compile(rf"(?<![\w.])(?:{longest_first or '(?!)'})(?!\w|\.\w)")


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
    further = [f"fixed effects of {_term_words(formula, labels, own)}" for own in formula.absorbed]
    further += [
        f"the instrument {_term_words(formula, labels, own)}" for own in formula.instruments
    ]
    further += [f"an offset of {_term_words(formula, labels, (own,))}" for own in formula.offsets]
    for bar in formula.random:
        effects, groups = (
            listing(map(labels.column, dict.fromkeys(names_in(side)))) for side in bar.operands
        )
        further.append(f"random {f'slopes of {effects}' if effects else 'intercepts'} by {groups}")
    further += ["no intercept"] * (not formula.intercept)
    response = labels.expression(formula.variables[formula.response])
    text = f"{response} on {listing(terms, len(terms)) or 'no variables'}"
    return f"{text}, with {listing(further, len(further))}" if further else text
