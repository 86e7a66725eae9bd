"""Cox's partial likelihood.

Of d events at one time, Efron's method lets the i-th face the risk set less the share i/d of the
risks of all d. Breslow's takes nothing off.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreg._arrays import Floats
from statreg._models.likelihood.newton import Point
from statreg._models.likelihood.record import Likelihood
from statreg._models.regression.observations import Observations
from statreg._models.survival.risk_sets import RiskSets
from statreg._parts import InMemory, Parts


@dataclass(frozen=True)
class Partial(Likelihood):
    sets: RiskSets
    weights: Floats
    efron: bool
    reference: Floats  # the design row whose relative hazard is 1

    @cached_property
    def columns(self) -> Floats:
        return self.basis.block(self.parts.sample.design, slice(None))

    @cached_property
    def event_columns(self) -> Floats:
        return self.columns.take(self.sets.events, axis=1)

    @cached_property
    def event_weights(self) -> Floats:
        return self.weights[self.sets.events]

    @cached_property
    def ties(self) -> tuple[Floats, Floats]:
        """For each event, the share that is taken off, and the mean weight of its set's events."""
        sets = self.sets.event_sets
        counts = self.sets.ended(None)
        places = np.empty(len(sets))
        places[np.argsort(sets)] = np.arange(len(sets))
        shares = (places - (counts.cumsum() - counts)[sets]) / counts[sets]
        return shares * self.efron, self.sets.ended(self.event_weights)[sets] / counts[sets]

    def start(self) -> Floats:
        return np.zeros(self.basis.size)

    def risks(self, parameters: Floats) -> "Risks":
        return Risks(self, parameters @ self.columns + self.parts.sample.offset)

    def at(self, parameters: Floats) -> Point:
        with np.errstate(all="ignore"):
            return self.risks(parameters).point()

    def scores(self, parameters: Floats) -> Parts[tuple[Observations, Floats]]:
        with np.errstate(all="ignore"):
            return InMemory((self.parts.sample, self.risks(parameters).scores()))

    def to_coefficients(self) -> Floats:
        matrix = self.basis.coefficients()
        matrix[0] = -self.reference[1:] @ matrix[1:]
        return matrix


@dataclass(frozen=True)
class Risks:
    """The sums over the risk sets, for one linear predictor."""

    model: Partial
    linear: Floats

    @cached_property
    def level(self) -> float:
        """Only ratios of risks matter, so this is taken off to keep them finite."""
        return max(float(self.linear.mean()), float(self.linear.max()) - 300)

    @cached_property
    def relative(self) -> Floats:
        return np.exp(self.linear - self.level)

    @cached_property
    def weighted(self) -> Floats:
        return self.relative * self.model.weights

    @cached_property
    def totals(self) -> Floats:
        """The risk that each event faces."""
        sets, shares = self.model.sets, self.model.ties[0]
        ended = sets.ended(self.weighted[sets.events])[sets.event_sets]
        return np.asarray(sets.at_risk(self.weighted)[sets.event_sets] - shares * ended)

    @property
    def value(self) -> float:
        """The log-likelihood."""
        own = self.model.event_weights @ (self.linear[self.model.sets.events] - self.level)
        return float(own - self.model.ties[1] @ np.log(self.totals))

    def by_set(self, power: int, count: int) -> list[Floats]:
        """Add up weight / total**power over each set's events, times 1, the share, its square."""
        shares, weights = self.model.ties
        terms = weights / self.totals**power
        return [self.model.sets.ended(terms * shares**at if at else terms) for at in range(count)]

    @cached_property
    def hazards(self) -> list[Floats]:
        """Each set's step of the baseline hazard, and the part of it that its events are spared."""
        return self.by_set(1, 2)

    @cached_property
    def squares(self) -> list[Floats]:
        return self.by_set(2, 3)

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """The columns times the risks, over those at risk and over the events of each set."""
        model, sets = self.model, self.model.sets
        at_risk = [sets.at_risk(column * self.weighted) for column in model.columns]
        ended = [sets.ended(own) for own in model.event_columns * self.weighted[sets.events]]
        shape = len(model.columns), len(sets.times)
        return np.reshape(at_risk, shape), np.reshape(ended, shape)

    def exposed(self, steps: Floats, spared: Floats) -> Floats:
        """Add up, for each row, the steps while it is at risk."""
        sets = self.model.sets
        totals = sets.while_at_risk(steps)
        totals[sets.events] -= spared[sets.event_sets]
        return totals

    def point(self, scale: Floats | None = None) -> Point:
        """`scale` multiplies each set's part in the derivatives."""
        model, sets = self.model, self.model.sets
        scale = np.ones(len(sets.times)) if scale is None else scale
        expected = self.weighted * self.exposed(*(own * scale for own in self.hazards))
        (at_risk, ended), (plain, once, twice) = self.sums, (own * scale for own in self.squares)
        score = model.event_columns @ (model.event_weights * scale[sets.event_sets])
        information = (model.columns * expected) @ model.columns.T
        information -= (at_risk * plain - ended * once) @ at_risk.T
        information += (at_risk * once - ended * twice) @ ended.T
        return Point(self.value, score - model.columns @ expected, information)

    def schoenfeld(self) -> Floats:
        """Give each event's columns, less their mean over those who might have had it."""
        (at_risk, ended), (steps, spared), sets = self.sums, self.hazards, self.model.sets
        means = (at_risk * steps - ended * spared)[:, sets.event_sets]
        weights = sets.ended(self.model.event_weights)[sets.event_sets]
        return np.asarray(self.model.event_columns - means / weights)

    def scores(self) -> Floats:
        (at_risk, ended), (plain, once, twice) = self.sums, self.squares
        scores = -self.model.columns * self.exposed(*self.hazards)
        for own, total, lost in zip(scores, at_risk, ended, strict=True):
            own += self.exposed(total * plain - lost * once, total * once - lost * twice)
        scores *= self.relative
        scores[:, self.model.sets.events] += self.schoenfeld()
        return scores
