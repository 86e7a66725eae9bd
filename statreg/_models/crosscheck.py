"""Set statreg's figures beside those of statsmodels, and judge the differences."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats
from statreg._contract import Parametric
from statreg._document.blocks import Align, Block, Bullets, Paragraph, Table
from statreg._document.result import TableResult
from statreg._errors import counted, listing
from statreg._inference.tidy import tidy

_TITLES = {
    "estimate": "Coefficients",
    "std_error": "Standard errors",
    "p_value": "p-values",
    "conf_low": "Lower 95% limits",
    "conf_high": "Upper 95% limits",
    "sigma": "Residual standard error",
    "std_dev": "Standard deviations of the groups",
    "r_squared": "R²",
    "adj_r_squared": "Adjusted R²",
    "f_statistic": "F",
    "dispersion": "Dispersion",
    "theta": "Theta",
    "deviance": "Deviance",
    "converged_deviance": "Deviance at convergence",
    "null_deviance": "Null deviance",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
}
_IN_GLANCE = {"f_statistic": "statistic", "converged_deviance": "deviance"}
_MOST_TERMS_SHOWN = 30
_STOPPED_EARLY = (
    "The two programs stop at different deviances. R's stopping rule, which statreg follows, ends "
    "too soon where the deviance is tiny or the steps are slow: rescale the response, or try "
    "another link."
)
TOLERANCE = 1e-8  # where the columns are well conditioned


@dataclass(frozen=True)
class Reading:
    """A difference counts relative to the larger of the two values and `floor`."""

    values: Floats | float  # an array has one for each column that is not aliased
    tolerance: Floats | float
    floor: Floats | float = 0.0
    ours: pd.Series | None = None  # by term, of a figure that neither tidy nor glance has


@dataclass
class Opinion:
    """statsmodels' figures, by the names of tidy's columns or of glance."""

    shared: str  # a sentence on what both programs were given
    conventions: list[str]  # a sentence for each that was reconciled, or figure left out
    readings: dict[str, Reading] = field(default_factory=dict)
    vanishing: Bools | None = None  # coefficients whose robust error is zero
    tolerance: float = TOLERANCE


class Crosscheck(TableResult):
    """A model's figures beside those of statsmodels, made by `crosscheck`."""

    @property
    def agrees(self) -> bool:
        """Whether every figure is the same, up to rounding, once conventions are reconciled."""
        return bool(self._frame["agrees"].all())


def crosscheck(fit: Parametric, opinion: Opinion) -> Crosscheck:
    frame = pd.concat(_comparisons(fit, opinion)).set_index(["figure", "term"])
    blocks: list[Block] = [Paragraph(_verdict(frame))]
    if "estimate" in opinion.readings:
        blocks.append(_term_table(frame))
    blocks += (_figure_table(frame), Paragraph(opinion.shared))
    if "converged_deviance" in frame.index[~frame["agrees"]].unique("figure"):
        blocks.append(Paragraph(_STOPPED_EARLY))
    if sentences := (*opinion.conventions, *_limits(opinion)):
        blocks += (Paragraph("Conventions:"), Bullets(sentences))
    return Crosscheck(frame, blocks, about=[fit])


def _limits(opinion: Opinion) -> Iterator[str]:
    if opinion.vanishing is not None and (count := int(opinion.vanishing.sum())):
        yield (
            f"The robust variance is zero or negative for {counted(count, 'coefficient')}, whose "
            "p-values and intervals are not compared."
        )
    if opinion.tolerance > 100 * TOLERANCE and "estimate" in opinion.readings:
        yield (
            "Nearly collinear columns or a nearly exact fit cost statsmodels digits, so "
            f"differences up to {opinion.tolerance:.0e} count as rounding."
        )


def _comparisons(fit: Parametric, opinion: Opinion) -> Iterator[pd.DataFrame]:
    by_term = tidy(fit).dropna(subset="estimate")
    overall = fit.statistics()
    for figure in (name for name in _TITLES if name in opinion.readings):
        reading = opinion.readings[figure]
        if reading.ours is not None:
            yield _compared(figure, list(reading.ours.index), reading.ours.to_numpy(), reading)
            continue
        if figure not in by_term:
            yield _compared(
                figure, [""], np.array([overall[_IN_GLANCE.get(figure, figure)]]), reading
            )
            continue
        rows = _compared(figure, list(by_term.index), by_term[figure].to_numpy(), reading)
        if figure == "estimate" or opinion.vanishing is None:
            yield rows
        else:
            yield rows[~opinion.vanishing]


def _compared(figure: str, terms: list[str], ours: Floats, reading: Reading) -> pd.DataFrame:
    theirs = np.atleast_1d(reading.values)
    with np.errstate(all="ignore"):
        sizes = np.fmax(np.maximum(np.abs(ours), np.abs(theirs)), reading.floor)
        differences = np.where(ours == theirs, 0.0, np.abs(ours - theirs) / sizes)
    columns = {"figure": figure, "term": terms, "statreg": ours, "statsmodels": theirs}
    return pd.DataFrame(
        {**columns, "difference": differences, "agrees": differences <= reading.tolerance}
    )


def _verdict(frame: pd.DataFrame) -> str:
    other = f"statsmodels {version('statsmodels')}"
    if frame["agrees"].all():
        return f"statreg and {other} agree on all {len(frame):,} figures compared."
    figures = frame.index[~frame["agrees"]].unique("figure")
    return f"statreg and {other} DIFFER in: {listing(_TITLES[name] for name in figures)}."


def _by_figure(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {name: rows.droplevel(0) for name, rows in frame.groupby(level=0, sort=False)}


def _term_table(frame: pd.DataFrame) -> Table:
    figures = _by_figure(frame)
    estimates, errors = figures["estimate"], figures.get("std_error")
    header = ["", "Estimate", "statsmodels"]
    columns = [list(map(_cell, estimates[side])) for side in ("statreg", "statsmodels")]
    if errors is not None and len(errors) == len(estimates):
        header += ["Std. Error", "statsmodels"]
        columns += [list(map(_cell, errors[side])) for side in ("statreg", "statsmodels")]
    rows = tuple(zip(estimates.index, *columns, strict=True))
    align: tuple[Align, ...] = tuple("decimal" for _ in columns)
    rest = len(rows) - _MOST_TERMS_SHOWN
    return Table(
        tuple(header),
        rows[:_MOST_TERMS_SHOWN],
        ("left", *align),
        footnotes=(f"to_frame() has the other {rest:,} terms.",) if rest > 0 else (),
    )


def _figure_table(frame: pd.DataFrame) -> Table:
    lines = []
    for figure, rows in _by_figure(frame).items():
        worst = rows.sort_values(["agrees", "difference"], ascending=[True, False]).iloc[0]
        cells = (_cell(worst["statreg"]), _cell(worst["statsmodels"]), f"{worst['difference']:.1g}")
        lines.append((_TITLES[figure], worst.name, *cells, "yes" if worst["agrees"] else "NO"))
    return Table(
        ("Figure", "Term", "statreg", "statsmodels", "Difference", "Agrees"),
        tuple(lines),
        ("left", "left", "decimal", "decimal", "right", "left"),
        footnotes=("Each line shows the term with the largest relative difference.",),
    )


def _cell(number: float) -> str:
    return f"{number:.7g}".replace("nan", "NaN").replace("inf", "Inf")
