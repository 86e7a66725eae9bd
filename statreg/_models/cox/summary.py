"""R's summary() of Cox's model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statreg._contract import Test
from statreg._document.blocks import Block, Printout
from statreg._document.coefficients import StarredTable, estimate_table
from statreg._document.numbers import format_number, format_numbers, format_p_values
from statreg._models import summary
from statreg._models.cox.record import CoxFit

_ROBUST_NOTE = (
    "  (Note: the likelihood ratio and score tests assume independence of",
    "     observations within a cluster, the Wald and robust score tests do not).",
)


def ties_in_r(fit: CoxFit) -> dict[str, str]:
    return {} if fit.ties == "efron" else {"ties": f'"{fit.ties}"'}


def call_text(fit: CoxFit) -> str:
    return summary.call_text(fit, "coxph", **ties_in_r(fit))


def summary_blocks(fit: CoxFit) -> Iterator[Block]:
    yield summary.call_block(call_text(fit))
    counts = f"  n= {fit.nobs}, number of events= {fit.events} "
    yield summary.lines_block([counts, *(f" {line}" for line in summary.dropped_lines(fit))])
    if not (names := fit.names[fit.shown]):
        yield summary.lines_block(
            ["Null model", f"  log likelihood= {format_number(fit.log_likelihood)} "]
        )
        return
    found = fit.estimates.coefficients()
    coef = found.estimates[fit.shown]
    with np.errstate(over="ignore"):
        ratios = [np.exp(coef), np.exp(-coef), *np.exp(found.limits(0.95)[fit.shown]).T]
    sizes = {"coef": coef, "exp(coef)": ratios[0]}
    sizes["se(coef)"] = np.nan_to_num(fit.classical.coefficient_errors[fit.shown])
    if not fit.estimates.errors.is_classical:
        sizes["robust se"] = np.nan_to_num(found.errors[fit.shown])
    table = estimate_table(
        names, sizes, found.statistics[fit.shown], found.p_values[fit.shown], "z"
    )
    cells = [[cell.replace("NaN", " NA") for cell in column] for column in table.columns]
    table = replace(table, columns=cells)
    yield Printout("\n".join(table.lines()), (table.block("Coefficients"),))
    headings = ("exp(coef)", "exp(-coef)", "lower .95", "upper .95")
    table = StarredTable(names, headings, [format_numbers(own, 4, nan="NA") for own in ratios], ())
    yield Printout("\n".join(table.lines()), (replace(table.block("Hazard ratios"), main=False),))
    yield summary.lines_block(_closing_lines(fit))
    yield from summary.error_blocks(fit)


def _closing_lines(fit: CoxFit) -> Iterator[str]:
    def figure(statistic: float) -> str:
        return format_number(round(statistic, 2), 4)

    def p(statistic: float) -> str:
        return f"p={format_p_values([Test.of(statistic, fit.rank, np.inf).p_value], 1)[0]}"

    value, error = (format_number(round(x, 3)) for x in fit.concordance)
    yield f"Concordance= {value}  (se = {error} )"
    score, robust = fit.score_tests
    is_robust = not fit.estimates.errors.is_classical
    tests = (
        ("Likelihood ratio test", fit.null_deviance - fit.deviance, ""),
        ("Wald test            ", fit.wald(np.eye(fit.rank)), ""),
        ("Score (logrank) test ", score, f",   Robust = {figure(robust)}  {p(robust)}" * is_robust),
    )
    for name, statistic, rest in tests:
        yield f"{name}= {figure(statistic)}  on {fit.rank} df,   {p(statistic)}{rest}"
    if is_robust:
        yield from ("", *_ROBUST_NOTE)
