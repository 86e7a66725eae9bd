"""The public class of a negative binomial regression, and R's summary of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from statreg._design import r_numbers
from statreg._document.blocks import Block
from statreg._document.rounding import decimals_for, fixed
from statreg._models import summary
from statreg._models.glm.model import GeneralizedLinearModel
from statreg._models.glm.summary import closing_lines
from statreg._models.negative_binomial.record import NegativeBinomialFit

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion


class NegativeBinomialModel(GeneralizedLinearModel):
    """A GLM whose variance is the mean plus its square over theta, which `glance` gives.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.glm("hp ~ wt", sr.datasets.load("mtcars"), family="negative_binomial")
    >>> float(model.glance()["theta"].round(2))
    9.56
    """

    _fit: NegativeBinomialFit

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        fit = self._fit
        options = {"link": fit.link.name, "control": "glm.control(1e-12, 100)"}
        if (start := fit.iterations.start) is not None:
            options["start"] = r_numbers(start.coef)
        return to_r(fit, "MASS::glm.nb", options)

    def _call(self) -> str:
        return summary.call_text(self._fit, "glm.nb", link=self._fit.link.name)

    def _second_opinion(self) -> Opinion:
        from statreg._models.negative_binomial.crosscheck import with_theta

        return with_theta(self._fit, super()._second_opinion())

    def _summary_blocks(self) -> Iterator[Block]:
        fit = self._fit
        yield summary.call_block(self._call())
        yield summary.coefficient_block(fit)
        yield summary.lines_block([*closing_lines(fit), "", "", *_theta_lines(fit)])
        yield from summary.error_blocks(fit)


def _theta_lines(fit: NegativeBinomialFit) -> Iterator[str]:
    decimals = decimals_for(fit.theta_error)
    yield f"              Theta:  {fixed(fit.family.theta, decimals)} "
    yield f"          Std. Err.:  {fixed(fit.theta_error, decimals) or 'NA'} "
    yield ""
    yield f" 2 x log-likelihood:  {round(2 * fit.log_likelihood, 3):.{max(3, decimals)}f} "
