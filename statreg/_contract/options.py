"""The options of a fit that do not concern its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral, Real
from typing import Literal, get_args

from statreg._errors import StatregError, check_choice, counted, listing
from statreg._stored import stored
from statreg._threads import thread_count

Vcov = Literal["classical", "HC0", "HC1", "HC2", "HC3", "HC4", "HAC"]


@stored
@dataclass(frozen=True)
class Errors:
    """The kind of standard error."""

    kind: Vcov | Literal["cluster"] = "classical"
    lags: int | None = None
    clusters: tuple[tuple[str, int], ...] = ()  # once fitted: each grouping's name and size

    @property
    def is_classical(self) -> bool:
        return self.kind == "classical"

    def name(self, *, sizes: bool = True) -> str:
        """Say it for people: "HC3", or "clustered by firm (40 groups)"."""
        if self.kind == "cluster":
            names = (f"{n} ({counted(size, 'group')})" if sizes else n for n, size in self.clusters)
            return f"clustered by {listing(names)}"
        return self.kind if self.lags is None else f"Newey-West with {counted(self.lags, 'lag')}"

    @staticmethod
    def of(vcov: Vcov | None, has_cluster: bool, lags: int | None) -> "Errors":
        if vcov is not None:
            check_choice("vcov", vcov, get_args(Vcov))
        if vcov is not None and has_cluster:
            raise StatregError(
                "Give vcov or cluster, not both. Clustered errors allow for unequal variance too."
            )
        if lags is not None and vcov != "HAC":
            raise StatregError('lags goes with vcov="HAC" alone. Add that, or leave lags out.')
        if lags is not None and not (isinstance(lags, Integral) and int(lags) >= 0):
            raise StatregError(f"lags={lags!r} is not possible. Give a whole number from 0 up.")
        return Errors("cluster" if has_cluster else vcov or "classical", lags)


@stored
@dataclass(frozen=True)
class Options:
    errors: Errors
    contrasts: Mapping[str, str] | None
    tol: float
    threads: int = field(default_factory=partial(thread_count, None), compare=False)

    @staticmethod
    def of(
        contrasts: Mapping[str, str] | None,
        vcov: Vcov | None,
        cluster: object,
        lags: int | None,
        tol: float,
        n_jobs: int | None,
    ) -> "Options":
        errors = Errors.of(vcov, cluster is not None, lags)
        own = dict(contrasts) if isinstance(contrasts, Mapping) else contrasts
        return Options(errors, own, tol, thread_count(n_jobs))

    def __post_init__(self) -> None:
        if not (isinstance(self.tol, Real) and 0 <= self.tol < 1):
            raise StatregError(f"tol={self.tol!r} is not possible. Give a number such as 1e-7.")
