"""The public classes of models with absorbed effects or instruments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd

from statreg._document.blocks import Block
from statreg._errors import StatregError
from statreg._models.dispatch import linear_model
from statreg._models.glm.model import GeneralizedLinearModel
from statreg._models.linear.model import LinearModel
from statreg._models.panel import diagnosis, r_script, summary
from statreg._models.panel.first_stage import first_stages
from statreg._models.panel.record import InstrumentedFit, Panel, PanelFit, PanelGlmFit
from statreg._models.regression.diagnostics.diagnosis import Diagnosis
from statreg._models.regression.model import IntervalKind, RegressionModel

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion


class _WithSections(RegressionModel):
    _fit: Panel

    def fixed_effects(self) -> pd.DataFrame:
        """Return the absorbed effects, on the scale of the linear predictor.

        As in fixest, the first factor's effects hold the intercept, and each further factor's are
        measured from its first level.

        Returns
        -------
        DataFrame
            A row for each level: factor, level, estimate.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt | cyl + am", sr.datasets.load("mtcars")).fixed_effects().round(2)
          factor level  estimate
        0    cyl     4     33.75
        1    cyl     6     29.50
        2    cyl     8     27.67
        3     am     0      0.00
        4     am     1      0.15
        """
        if self._fit.absorbed is None:
            raise StatregError("This model absorbs no effects. Name them after |, as in y ~ x | g.")
        return self._fit.absorbed.table(self._fit.solution.coef[0])

    def to_r(self) -> str:
        return r_script.to_r(self._fit)

    def diagnose(self) -> Diagnosis:
        """Test the instruments.

        Returns
        -------
        result
            statistic and p_value for weak_instruments, wu_hausman and sargan. The first is the
            first stage's F under the model's errors; with several endogenous columns, the least of
            their conditional F statistics. Its `notes` hold one note for each problem.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt | hp ~ carb + disp", sr.datasets.load("mtcars"))
        >>> model.diagnose().to_frame().statistic.round(2).to_dict()
        {'weak_instruments': 55.72, 'wu_hausman': 0.13, 'sargan': 0.0}
        """
        if not isinstance(self._fit, InstrumentedFit):
            self._fit.refuse("Testing the residuals")
        return diagnosis.diagnose(self._fit)

    def predict_interval(
        self,
        data: Any,
        *,
        kind: IntervalKind = "confidence",
        level: float = 0.95,
        weights: Any = None,
    ) -> pd.DataFrame:
        if self._fit.absorbed:
            self._fit.refuse("The interval of a prediction", with_instruments=True)
        return super().predict_interval(data, kind=kind, level=level, weights=weights)

    def cross_validate(
        self, folds: int = 10, *, seed: int = 0, progress: bool | None = None
    ) -> NoReturn:
        raise StatregError(
            "With absorbed effects or instruments, cross-validate by statreg.evaluate(model)."
        )

    def influence(self) -> NoReturn:
        self._fit.refuse("The leverage of a row")

    def dfbetas(self) -> NoReturn:
        self._fit.refuse("The influence of a row")

    def plot(self, *, labels: Mapping[str, str] | None = None) -> NoReturn:
        self._fit.refuse("The leverage of a row, which these panels show,")

    def to_statsmodels(self) -> NoReturn:
        raise StatregError(
            "statsmodels has no results for absorbed effects or instruments. crosscheck() compares "
            "the figures with its own, and to_r() gives code for fixest."
        )

    def _call(self) -> str:
        return summary.call_text(self._fit)

    def _second_opinion(self) -> Opinion:
        from statreg._models.panel.crosscheck import second_opinion

        return second_opinion(self._fit)


class PanelModel(_WithSections, LinearModel):
    """A linear model with absorbed effects, instruments or both, made by `fit`. It never changes.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.fit("mpg ~ wt | cyl", sr.datasets.load("mtcars"))
    >>> model.glance()[["r_squared", "within_r_squared"]].round(3).tolist()
    [0.837, 0.392]
    """

    _fit: PanelFit

    def first_stage(self) -> dict[str, LinearModel]:
        """Return the regression of each endogenous column on the controls and instruments.

        Each has the model's rows, weights, absorbed effects and kind of standard error.

        Examples
        --------
        >>> import statreg as sr
        >>> model = sr.fit("mpg ~ wt | hp ~ carb", sr.datasets.load("mtcars"))
        >>> model.first_stage()["hp"].formula
        'hp ~ wt + carb'
        """
        if not isinstance(self._fit, InstrumentedFit):
            raise StatregError(
                "This model has no instruments. Name them as in y ~ x | price ~ tax."
            )
        return {name: linear_model(fit) for name, fit in first_stages(self._fit).items()}

    def boxcox(self, *, level: float = 0.95, progress: bool | None = None) -> NoReturn:
        self._fit.refuse("The Box-Cox likelihood")

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.linear_blocks(self._fit)


class GeneralizedPanelModel(_WithSections, GeneralizedLinearModel):
    """A generalized linear model with absorbed effects, made by `glm`. It never changes.

    Its `null_deviance` is that of the effects alone.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.glm("carb ~ hp | cyl", sr.datasets.load("mtcars"), family="poisson")
    >>> model.coef.round(4).to_dict()
    {'hp': 0.0073}
    """

    _fit: PanelGlmFit

    def _summary_blocks(self) -> Iterable[Block]:
        return summary.glm_blocks(self._fit)
