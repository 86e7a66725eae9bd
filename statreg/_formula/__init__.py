"""Text to terms: the parser, the term algebra and R's way of printing. Sees no data."""

from statreg._formula.expansion import expand, updated_text
from statreg._formula.formula import Formula, Term, joined, term_label
from statreg._formula.meaning import LOG_BASES, category_name, logarithm, name_in_prose, unwrapped
from statreg._formula.nodes import (
    Argument,
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    String,
    Unary,
    error_at,
    names_in,
    walk,
)
from statreg._formula.parser import parse_expression, parse_formula
from statreg._formula.printing import deparse, quote_name, quote_string
from statreg._formula.random_terms import without_random_terms

__all__ = [
    "LOG_BASES",
    "Argument",
    "Call",
    "Chain",
    "Constant",
    "Formula",
    "Group",
    "Name",
    "Node",
    "Number",
    "String",
    "Term",
    "Unary",
    "category_name",
    "deparse",
    "error_at",
    "expand",
    "joined",
    "logarithm",
    "name_in_prose",
    "names_in",
    "parse_expression",
    "parse_formula",
    "quote_name",
    "quote_string",
    "term_label",
    "unwrapped",
    "updated_text",
    "walk",
    "without_random_terms",
]
