"""The record of one fit, which every question about a model is answered from."""

from dataclasses import dataclass

from statreg._design import Layout, Request, RowCounts, Schema
from statreg._errors import Note
from statreg._lstsq import Solution
from statreg._parts import Parts
from statreg._regression.covariance import Covariance
from statreg._regression.estimates import Estimates, Fitted
from statreg._regression.families import Family
from statreg._regression.observations import Observations
from statreg._regression.options import Options


@dataclass(frozen=True)
class Fit:
    request: Request
    options: Options
    schema: Schema
    layout: Layout
    row_counts: RowCounts
    parts: Parts[Observations]
    nobs: int  # rows with a weight above zero
    estimates: Estimates
    scale: float  # sigma, or the root of a GLM's dispersion
    covariance: Covariance  # of the kind that the user chose
    notes: tuple[Note, ...]

    @property
    def solution(self) -> Solution:
        return self.estimates.solution

    @property
    def family(self) -> Family:
        """Gaussian for least squares."""
        return self.estimates.family

    @property
    def is_glm(self) -> bool:
        return self.estimates.iterations is not None

    @property
    def df_residual(self) -> int:
        return self.nobs - self.solution.rank

    @property
    def deviance(self) -> float:
        if (iterations := self.estimates.iterations) is not None:
            return iterations.deviance
        return self.solution.residual_norm * self.solution.residual_norm

    def fitted_parts(self) -> Parts[Fitted]:
        return self.parts.map(self.estimates.on)

    def fitted_rows(self, purpose: str) -> Fitted:
        """Return all rows at once, or refuse `purpose` for a Dask frame."""
        return self.estimates.on(self.parts.whole(purpose))
