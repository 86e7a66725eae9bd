"""The distributions of a regression's response."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract.fitted import Outcome
from statreg._contract.links import LINKS, Link
from statreg._document.numbers import format_number
from statreg._errors import StatregError, check_choice, listing
from statreg._stored import stored

FamilyName = Literal[
    "gaussian",
    "binomial",
    "poisson",
    "gamma",
    "inverse_gaussian",
    "quasibinomial",
    "quasipoisson",
    "negative_binomial",
]
LinkName = Literal[
    "identity", "log", "logit", "probit", "cauchit", "cloglog", "inverse", "sqrt", "1/mu^2"
]


@stored
@dataclass(frozen=True)
class Family:
    """The Gaussian family, which the others override."""

    link_name: str
    quasi: bool = False  # has the family's variance, times a dispersion, and no likelihood
    has_start: bool = False  # from the user, so a Gaussian response need not suit the link

    base: ClassVar[str] = "gaussian"
    title: ClassVar[str] = "Gaussian"
    in_r: ClassVar[str] = "gaussian"
    in_statsmodels: ClassVar[str] = "Gaussian"
    links: ClassVar[tuple[str, ...]] = ("identity", "log", "inverse", "sqrt")  # the default first
    outcome: ClassVar[Outcome] = "measurement"
    bounds: ClassVar[tuple[float, float]] = (-np.inf, np.inf)  # which the mean lies between
    is_normal: ClassVar[bool] = True

    @property
    def link(self) -> Link:
        return LINKS[self.link_name]

    @property
    def name(self) -> str:
        return f"quasi{self.base}" if self.quasi else self.base

    @property
    def r_name(self) -> str:
        return self.name if self.quasi else self.in_r

    @property
    def has_dispersion(self) -> bool:
        """Whether the dispersion is estimated; otherwise it is 1."""
        return self.quasi or self.outcome == "measurement"

    def for_statsmodels(self) -> tuple[str, dict[str, float]]:
        """Give the family's name there, and its arguments."""
        return self.in_statsmodels, {}

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return (y - mu) ** 2

    def start(self, y: Floats, trials: Floats | float) -> Floats:
        """Return R's starting means."""
        if not self.has_start or self.link_name == "identity":
            return y
        is_possible = y != 0 if self.link.ends_at_zero else y > 0
        return np.where(is_possible, y, np.abs(y).max(initial=0) / 10 or 1.0)

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        return np.asarray(-(np.log(2 * np.pi * dispersion) + (y - mu) ** 2 / dispersion) / 2)

    def allows(self, eta: Floats, mu: Floats) -> bool:
        lowest, highest = self.bounds
        in_range = lowest < mu.min(initial=0.5) and mu.max(initial=0.5) < highest
        is_possible = np.isfinite(eta.sum()) and not (self.link.needs_positive and (eta <= 0).any())
        return bool(in_range and is_possible)


@stored
class Binomial(Family):
    base, title, in_r, in_statsmodels = "binomial", "binomial", "binomial", "Binomial"
    links = ("logit", "probit", "cloglog", "cauchit", "log", "identity")
    outcome, bounds, is_normal = "event", (0, 1), False

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (_log_ratio(y, mu) + _log_ratio(1 - y, 1 - mu))

    def start(self, y: Floats, trials: Floats | float) -> Floats:
        return (trials * y + 0.5) / (trials + 1)

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        special, size, hits = scipy.special, np.rint(trials), np.rint(trials * y)
        ways = special.gammaln([size + 1, hits + 1, size - hits + 1])
        chance = special.xlogy(hits, mu) + special.xlog1py(size - hits, -mu)
        return np.asarray((ways[0] - ways[1] - ways[2] + chance) / trials)


@stored
class Poisson(Family):
    base, title, in_r, in_statsmodels = "poisson", "Poisson", "poisson", "Poisson"
    links: ClassVar[tuple[str, ...]] = ("log", "identity", "sqrt")
    outcome, bounds, is_normal = "count", (0, np.inf), False

    def variance(self, mu: Floats) -> Floats:
        return mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (_log_ratio(y, mu) - (y - mu))

    def start(self, y: Floats, trials: Floats | float) -> Floats:
        return y + 0.1

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        is_count = np.abs(y - np.rint(y)) <= 1e-7 * np.maximum(1, y)
        density = scipy.special.xlogy(y, mu) - mu - scipy.special.gammaln(y + 1)
        return np.where(is_count, density, -np.inf)


@stored
@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """With an infinite theta, this is the Poisson family."""

    theta: float = np.inf

    base, title = "negative_binomial", "negative binomial"

    @property
    def r_name(self) -> str:
        return f"Negative Binomial({format_number(round(self.theta, 4))})"

    def for_statsmodels(self) -> tuple[str, dict[str, float]]:
        is_poisson = np.isinf(self.theta)
        return ("Poisson", {}) if is_poisson else ("NegativeBinomial", {"alpha": 1 / self.theta})

    def variance(self, mu: Floats) -> Floats:
        return mu + mu**2 / self.theta

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        if np.isinf(theta := self.theta):
            return super().unit_deviance(y, mu)
        # In this order no two terms of the size of y cancel, so huge counts keep their digits.
        own = scipy.special.xlog1py(y, np.maximum(-1, theta * (y - mu) / (mu * (y + theta))))
        return np.asarray(2 * (own - theta * np.log1p((y - mu) / (mu + theta))))

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        if np.isinf(theta := self.theta):
            return np.asarray(scipy.special.xlogy(y, mu) - mu - scipy.special.gammaln(y + 1))
        chance = scipy.special.xlogy(y, mu / (mu + theta)) - theta * np.log1p(mu / theta)
        return np.asarray(self.log_ways(y, theta) + chance)

    @staticmethod
    def log_ways(y: Floats, theta: float) -> Floats:
        return np.asarray(-scipy.special.betaln(theta, y + 1) - np.log(theta + y))


@stored
class Gamma(Family):
    base, title, in_r, in_statsmodels = "gamma", "gamma", "Gamma", "Gamma"
    links = ("inverse", "log", "identity", "sqrt")
    bounds, is_normal = (0, np.inf), False

    def variance(self, mu: Floats) -> Floats:
        return mu**2

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * ((y - mu) / mu - np.log(y / mu))

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        shape = 1 / dispersion
        if shape > 1e4:  # by Stirling's series, since the difference would lose its digits
            constant = np.log(shape / (2 * np.pi)) / 2 - 1 / (12 * shape)
        else:
            constant = shape * (np.log(shape) - 1) - scipy.special.gammaln(shape)
        return np.asarray(constant - np.log(y) - shape * self.unit_deviance(y, mu) / 2)


@stored
class InverseGaussian(Family):
    base, title = "inverse_gaussian", "inverse Gaussian"
    in_r, in_statsmodels = "inverse.gaussian", "InverseGaussian"
    links = ("1/mu^2", "inverse", "log", "identity", "sqrt")
    bounds, is_normal = (0, np.inf), False

    def variance(self, mu: Floats) -> Floats:
        return mu**3

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return (y - mu) ** 2 / (y * mu**2)

    def log_density(self, y: Floats, mu: Floats, trials: Floats, dispersion: float) -> Floats:
        return -(np.log(2 * np.pi * dispersion * y**3) + self.unit_deviance(y, mu) / dispersion) / 2


def _log_ratio(y: Floats, mu: Floats) -> Floats:
    """Return y log(y/mu), which is 0 where y is."""
    return np.asarray(y * np.log(y / mu + (y == 0)))


GAUSSIAN = Family("identity")
_FAMILIES = {
    kind.base: kind
    for kind in (Family, Binomial, Poisson, NegativeBinomial, Gamma, InverseGaussian)
}
_R_SPELLINGS = {"Gamma": "gamma", "inverse.gaussian": "inverse_gaussian"}
_MEANT = {  # by a name's first letters, where the nearest spelling would mislead
    ("logis", "logit", "bernoulli", "binary"): 'Use family="binomial".',
    ("probit",): 'Use family="binomial", link="probit".',
    ("normal", "linear", "ols"): 'Use family="gaussian".',
    ("lognormal",): "Use fit() with the log of the response.",
    ("neg", "nb"): 'Use family="negative_binomial".',
    ("exponential",): 'Use family="gamma", link="log".',
    ("beta",): 'For shares, use family="quasibinomial".',
    ("tweedie", "zero", "zip", "hurdle"): 'For amounts with zeros, use family="quasipoisson".',
    ("multinom", "categorical"): "For more than two classes, use multinom().",
    ("ord", "cumulative"): "For ordered classes, use polr().",
    ("cox", "surv"): "For times to an event, use coxph().",
}


def family_of(name: Any, link: LinkName | None, *, has_start: bool = False) -> Family:
    name = _R_SPELLINGS.get(str(name), name)
    if str(name) not in get_args(FamilyName):
        for starts, remedy in _MEANT.items():
            if re.sub(r"[\W_]", "", str(name)).lower().startswith(starts):
                raise StatregError(f"family={name!r} is not known. {remedy}")
    check_choice("family", name, get_args(FamilyName))
    kind = _FAMILIES[name.removeprefix("quasi")]
    if link is not None:
        check_choice("link", link, LINKS)
        if link not in kind.links:
            raise StatregError(
                f"The {name} family has no link {link!r}. Its links are {listing(kind.links)}."
            )
    return kind(link or kind.links[0], quasi=name != kind.base, has_start=has_start)
