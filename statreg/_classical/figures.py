"""What a test finds, before it is printed, and the options that the tests share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import NamedTuple

import scipy

from statreg._errors import Note, StatregError, check_choice

TWO_SIDED = "two-sided"


class Named(NamedTuple):
    name: str
    value: float


class Estimate(NamedTuple):
    name: str  # for a reader
    value: float
    low: float = math.nan
    high: float = math.nan
    level: float = 0.95
    is_ratio: bool = False

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)


class EffectSize(NamedTuple):
    name: str
    symbol: str
    value: float
    at_most_one: bool = True  # APA style then leaves out the zero before the point


@dataclass(frozen=True)
class Figures:
    title: str  # R's
    method: str  # for a reader, as it stands inside a sentence
    p_value: float
    n: float
    statistic: Named | None = None  # under R's name
    df: tuple[float, ...] = ()
    null: Named | None = None  # what is tested, in R's words, and against which value
    alternative: str | None = None
    estimate: Estimate | None = None
    sample_estimates: Mapping[str, float] = field(default_factory=dict)  # R's
    effect: EffectSize | None = None
    notes: tuple[Note, ...] = ()

    @property
    def is_correlation(self) -> bool:
        """A correlation is its own effect size, and a sentence quotes it for the statistic."""
        return bool(self.estimate and self.effect and self.estimate.name == self.effect.name)


def checked_alternative(alternative: str) -> str:
    spelt = TWO_SIDED if alternative == "two.sided" else alternative  # as R has it
    check_choice("alternative", spelt, (TWO_SIDED, "less", "greater"))
    return spelt


def check_mu(mu: float) -> None:
    if not (isinstance(mu, Real) and math.isfinite(mu)):
        raise StatregError(f"mu={mu!r} is not possible. Give one finite number.")


def sided(below: float, above: float, alternative: str) -> float:
    """Turn the chances of a statistic at most, and at least, as large into a p-value."""
    both = min(1.0, 2 * min(below, above))
    return float({"less": below, "greater": above}.get(alternative, both))


def t_p_value(t: float, df: float, alternative: str) -> float:
    return sided(scipy.special.stdtr(df, t), scipy.special.stdtr(df, -t), alternative)


def z_p_value(distance: float, sd: float, alternative: str, continuity: float = 0.0) -> float:
    """`distance` is from the statistic's mean under the null hypothesis."""
    below = scipy.special.ndtr((distance + continuity) / sd)
    above = scipy.special.ndtr((continuity - distance) / sd)
    return sided(below, above, alternative)


def interval(
    centre: float, error: float, df: float, level: float, alternative: str
) -> tuple[float, float]:
    """Return a t interval, or with infinite `df` a normal one. A one-sided one has an open end."""
    tail = (1 - level) / 2 if alternative == TWO_SIDED else 1 - level
    margin = -error * float(scipy.special.stdtrit(df, tail))
    low = -math.inf if alternative == "less" else centre - margin
    return low, math.inf if alternative == "greater" else centre + margin
