"""What a tree's rules test, in SQL."""

from dataclasses import dataclass
from datetime import tzinfo

import pandas as pd

from statreg._design import Learned
from statreg._errors import StatregError
from statreg._formula import Call, Chain, Group, Name, Node
from statreg._inference.sql.categories import Categories, categories_of
from statreg._inference.sql.expressions import Expressions
from statreg._inference.sql.syntax import identifier, literal, naming
from statreg.tree._growing.features import Feature
from statreg.tree._reading.labels import date_of_cut

# SQL has no infinity. These lie beyond every cut, which will do for the last step of a predictor.
_HIGHEST, _LOWEST = "1E308", "-1E308"


@dataclass(frozen=True)
class Ordered:
    """A predictor that is split at a cut."""

    feature: Feature
    sql: str
    zone: tzinfo | None = None

    def beside(self, cut: float, below: bool) -> str:
        variable = self.feature.variable
        if variable.kind == "logical" and isinstance(variable.node, Name):
            return f"{self.sql} = {literal(not below)}"
        stamp = date_of_cut(self.feature, cut) if isinstance(variable.node, Name) else None
        if stamp and self.zone:
            stamp = self._on_the_clock(pd.Timestamp(stamp, tz="UTC").tz_convert(self.zone))
        return f"{self.sql} {'<' if below else '>='} {literal(stamp or cut)}"

    def _on_the_clock(self, time: pd.Timestamp) -> str:
        """SQLite compares times as text, which must then be in the column's own zone."""
        if pd.isna(time.tz_localize(None).tz_localize(self.zone, ambiguous="NaT")):
            raise StatregError(
                f"The tree splits {self.feature.name} at {time}, an hour that the clock shows "
                "twice, which not every database can compare. Convert the column to UTC, and "
                "grow the tree again."
            )
        return str(time)


def operand_for(feature: Feature, learned: Learned) -> Ordered | Categories:
    variable, expressions = feature.variable, Expressions(learned, exact=True)
    with naming(feature.name):
        if variable.kind == "factor":
            return categories_of(variable, expressions)
        if isinstance(variable.node, Name) and variable.kind != "duration":
            name = variable.node.name
            return Ordered(feature, identifier(name), learned.columns[name].zone)
        return Ordered(feature, _last_step(variable.node, expressions))


def _last_step(node: Node, expressions: Expressions) -> str:
    """Translate a whole predictor, which unlike its parts may be infinite."""
    match node:
        case Group() | Call(function="I"):
            return _last_step(node.children[0], expressions)
        case Call(function="log" | "log1p" | "log2" | "log10"):
            x, logarithm = expressions.logarithm(node)
            return f"CASE WHEN {x} > 0 THEN {logarithm} WHEN {x} = 0 THEN {_LOWEST} END"
        case Chain(operators=[*before, "/"]) if expressions.learned.row_columns(node.operands[-1]):
            top = expressions.arithmetic(Chain(node.operands[:-1], tuple(before)))
            bottom = expressions.number(node.operands[-1])
            return (
                f"CASE WHEN {bottom} <> 0 THEN {top} / {bottom} "
                f"WHEN {bottom} = 0 AND {top} > 0 THEN {_HIGHEST} "
                f"WHEN {bottom} = 0 AND {top} < 0 THEN {_LOWEST} END"
            )
    return expressions.number(node)
