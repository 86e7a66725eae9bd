"""lmerTest's print() and summary() of a mixed model."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from statreg._document.blocks import Align, Block, Printout, Table, labelled_numbers
from statreg._document.console import matrix_lines, named_vector_lines
from statreg._document.numbers import format_number, format_numbers, zap_small
from statreg._models import summary
from statreg._models.mixed.record import MixedFit
from statreg._models.mixed.variances import variance_block

_MOST_CORRELATED = 12  # coefficients, beyond which lme4 leaves their correlations out


def summary_blocks(fit: MixedFit) -> Iterator[Block]:
    tests = ". t-tests use Satterthwaite's method" if fit.family.has_dispersion else ""
    yield summary.lines_block(_opening_lines(fit, tests))
    if fit.reml:
        yield summary.lines_block([_reml_line(fit, 1)])
    else:
        yield _named("", *_criteria(fit, 1))
    quantiles, is_exact = fit.residual_quantiles
    cells = format_numbers(zap_small(quantiles, 5), 4)
    remarks = () if is_exact else ("(The quartiles and the median are approximate.)",)
    yield _named("Scaled residuals", ("Min", "1Q", "Median", "3Q", "Max"), cells, remarks)
    table, counts = variance_block(fit, 4), summary.lines_block([_count_line(fit)])
    yield Printout(f"Random effects:\n{table.text}\n{counts.text}", table.blocks + counts.blocks)
    yield summary.coefficient_block(fit, "Fixed effects")
    if 1 < fit.rank <= _MOST_CORRELATED:
        yield _correlations(fit)


def brief(fit: MixedFit) -> str:
    criteria = [_reml_line(fit, 4)] if fit.reml else named_vector_lines(*_criteria(fit, 4))
    table = variance_block(fit, 4, with_variance=False).text
    cells = format_numbers(fit.estimates.values, 4, nan="NA")
    fixed = ["Fixed Effects:", *named_vector_lines(fit.names, cells, gap=2)] if fit.names else []
    lines = [*_opening_lines(fit), *criteria, "Random effects:", table, _count_line(fit), *fixed]
    return "\n".join(lines)


def abbreviate(names: Sequence[str], length: int) -> list[str]:
    """Shorten names as R's abbreviate() does, keeping them distinct."""
    short = [_shortened(name, length) for name in names]
    while length < max(map(len, names)):
        length, uses = length + 1, Counter(short)
        pairs = zip(names, short, strict=True)
        short = [_shortened(name, length) if uses[own] > 1 else own for name, own in pairs]
    return short


def _shortened(name: str, length: int) -> str:
    """Drop, from the right, small vowels, small letters and then anything, but no word's first."""
    if len(name) <= length:
        return name
    words = [list(word) for word in name.split()]
    tests = ("aeiou".__contains__, str.islower)
    for is_spare, is_last_only in [
        *((t, last) for t in tests for last in (True, False)),
        (bool, False),
    ]:
        for word in reversed(words):
            for at in range(len(word) - 1, max(0, len(word) - 2) if is_last_only else 0, -1):
                if is_spare(word[at]) and sum(map(len, words)) > length:
                    del word[at]
    return "".join(map("".join, words))


def _opening_lines(fit: MixedFit, tests: str = "") -> Iterator[str]:
    if fit.family.has_dispersion:
        yield f"Linear mixed model fit by {'REML' if fit.reml else 'maximum likelihood'}{tests}"
    else:
        yield "Generalized linear mixed model fit by maximum likelihood (Laplace Approximation)"
        yield f" Family: {fit.family.r_name}  ( {fit.link.name} )"
    yield f"Formula: {fit.schema.formula.text}"
    for name, code in fit.request.arguments().items():
        yield f"{name.capitalize():>7}: {code}"


def _reml_line(fit: MixedFit, decimals: int) -> str:
    return f"REML criterion at convergence: {format_number(round(fit.deviance, decimals))}"


def _criteria(fit: MixedFit, decimals: int) -> tuple[tuple[str, ...], list[str]]:
    figures = fit.criterion(2), fit.criterion(math.log(fit.nobs)), fit.log_likelihood, fit.deviance
    cells = format_numbers(round(figure, decimals) for figure in figures)
    return ("AIC", "BIC", "logLik", "-2*log(L)", "df.resid"), [*cells, str(fit.df_residual)]


def _count_line(fit: MixedFit) -> str:
    groups = "; ".join(f"{own.name}, {len(own)}" for own in fit.random_part.groupings)
    return f"Number of obs: {fit.nobs}, groups:  {groups}"


def _named(
    title: str, names: tuple[str, ...], cells: list[str], remarks: tuple[str, ...] = ()
) -> Printout:
    align: tuple[Align, ...] = tuple("right" for _ in names)
    table = Table(names, (tuple(map(str.strip, cells)),), align, title, remarks)
    lines = [*([f"{title}:"] if title else []), *named_vector_lines(names, cells), *remarks]
    return Printout("\n".join(lines), (table,))


def _correlations(fit: MixedFit) -> Printout:
    kept, title = fit.estimates.solution.kept, "Correlation of Fixed Effects"
    names, errors = [fit.names[at] for at in kept], fit.estimates.coefficient_errors[kept]
    with np.errstate(all="ignore"):
        matrix = fit.estimates.covariance()[np.ix_(kept, kept)] / errors / errors[:, None]
    cells = np.reshape(format_numbers(matrix.round(3).ravel(), min_decimals=3), matrix.shape)
    lower = np.where(np.tri(len(kept), k=-1, dtype=bool), cells, "")[1:, :-1].tolist()
    lines = matrix_lines(
        abbreviate(names, 11)[1:], *_left_aligned(abbreviate(names, 6)[:-1], lower)
    )
    rows = tuple((name, *map(str.strip, row)) for name, row in zip(names[1:], lower, strict=True))
    table = Table(("", *names[:-1]), rows, labelled_numbers(len(kept) - 1), title)
    return Printout("\n".join([f"{title}:", *lines]), (table,))


def _left_aligned(headings: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    columns = list(zip(headings, *rows, strict=True))
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return [column[0] for column in padded], [column[1:] for column in padded]
