"""What the user asked of a tree, beyond its formula and data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from statreg._stored import PER_ROW, stored
from statreg.tree._growing.control import Control


@stored
class Pruning(NamedTuple):
    """One call of prune() or snip(). Exactly one is given."""

    cp: float | None = None
    rule: str | None = None
    leaves: int | None = None
    nodes: tuple[int, ...] = ()


@stored
@dataclass(frozen=True, eq=False)
class TreeOptions:
    """A grown tree holds `prior`, `loss` and `cost` as they were read: arrays, and a dict."""

    method: str | None  # None follows the response
    control: Control
    split: str
    prior: Any
    loss: Any
    cost: Any
    shrink: float
    seed: int
    folds: int  # 0 for none
    fold_labels: Any = field(metadata=PER_ROW)  # where the user gave them
    has_given_folds: bool
    n_jobs: int | None = field(default=None, compare=False)
