"""Notes on absorbed effects and instruments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import add

import numpy as np

from statreg._design import Numbers
from statreg._document.rounding import p_clause, significant
from statreg._errors import Caution, Note, counted, listing
from statreg._models.panel.absorbed import Absorbed
from statreg._models.panel.errors import one_per_level
from statreg._models.panel.numerics.solution import groups_of
from statreg._models.panel.record import InstrumentedFit, InstrumentTests, Panel
from statreg._models.regression.observations import Observations

WEAK = 10  # Staiger and Stock's rule for a first stage's F
_SHORT = 20  # trials for each effect, below which a logit's bias exceeds about 5%
_NEARLY_EVERY_ROW, _MANY_FRACTIONS = 0.7, 0.25  # levels for each row
_ON_COLUMNS = ("aliased", "confounded_terms")  # these know nothing of absorbed effects


def panel_notes(fit: Panel, usual: Iterable[Note]) -> Iterator[Note]:
    if fit.absorbed:
        yield from _dropping_notes(fit, fit.absorbed)
        yield from _measurement_notes(fit, fit.absorbed)
        yield from _column_notes(fit, fit.absorbed)
        yield from _linkage_notes(fit.absorbed)
        yield from _bias_notes(fit, fit.absorbed)
    yield from (note for note in usual if not (fit.absorbed and note.code in _ON_COLUMNS))
    if fit.is_repaired:
        yield Note(
            "errors_repaired",
            "Clustering both ways gave some combination of the coefficients a negative variance, "
            "as it can with few groups. As in fixest, that was set to zero. Compare the errors "
            "from clustering one way.",
        )
    if isinstance(fit, InstrumentedFit) and fit.tests:
        if fit.tests.idle:
            message = (
                f"The instrument {listing(fit.tests.idle)} adds nothing to the other instruments, "
                "controls and absorbed effects, and was left out."
            )
            yield Caution("idle_instruments", message)
        yield from weakness_notes(fit.tests) if fit.df_residual else ()


def _were(count: int) -> str:
    return f"{counted(count, 'row')} {'was' if count == 1 else 'were'} dropped"


def _dropping_notes(fit: Panel, absorbed: Absorbed) -> Iterator[Note]:
    if absorbed.weightless:
        yield Note("zero_weights", f"{_were(absorbed.weightless)} for a weight of zero.")
    if own := {factor.label: factor.singletons for factor in absorbed.factors if factor.singletons}:
        yield Note(
            "singletons",
            f"{_were(sum(own.values()))} for being alone in a level of {' or '.join(own)}. Its own "
            "effect fits such a row exactly, so it tells nothing about the coefficients.",
        )
    if own := {factor.label: factor.constant for factor in absorbed.factors if factor.constant}:
        always = "never varies" if fit.family.outcome == "event" else "is always 0"
        yield Note(
            "constant_groups",
            f"{_were(sum(own.values()))} from levels of {' or '.join(own)} in which "
            f"{fit.schema.response.label} {always}. The effect of such a level is infinite, and "
            "its rows tell nothing about the coefficients.",
        )


def _measurement_notes(fit: Panel, absorbed: Absorbed) -> Iterator[Note]:
    rows = fit.nobs + fit.training.counts.uninformative
    for factor in absorbed.factors:
        numbers = [own.values for own in factor.levels.values if isinstance(own, Numbers)]
        has_fractions = any((values != np.rint(values)).any() for values in numbers)
        if len(factor.levels) > rows * (_MANY_FRACTIONS if has_fractions else _NEARLY_EVERY_ROW):
            yield Caution(
                "absorbed_measurement",
                f"{factor.label} has {len(factor.levels):,} levels in {rows:,} rows, so it looks "
                "like a measurement or a row's name, and absorbing it leaves little to fit. A "
                "control goes before the |, and an instrument after a second ~, as in "
                f"{fit.schema.response.label} ~ controls | endogenous ~ {factor.label}.",
            )


def _column_notes(fit: Panel, absorbed: Absorbed) -> Iterator[Note]:
    solution, names = fit.solution, fit.names
    by_culprit: dict[str, list[str]] = {}
    for column in solution.absorbed[solution.norms[solution.absorbed] > 0].tolist():
        by_culprit.setdefault(_culprit(fit, absorbed, column), []).append(names[column])
    for culprit, own in by_culprit.items():
        its = "its coefficient is" if len(own) == 1 else "their coefficients are"
        yield Caution(
            "absorbed_predictor",
            f"The effects of {culprit} absorb {listing(own, 5)}, so {its} NA. Only what varies "
            "within the absorbed levels can be estimated: leave it out, or absorb less.",
        )
    told = {name for own in by_culprit.values() for name in own}
    others = [at for at in solution.aliased.tolist() if names[at] not in told]
    if empty := [names[at] for at in others if not solution.norms[at]]:
        yield Note("aliased", f"{listing(empty, 5)} is zero in every row used, and so NA.")
    if follow := [at for at in others if solution.norms[at]]:
        is_source = solution.aliases[1:, np.searchsorted(solution.aliased, follow)].any(axis=1)
        sources = [names[at] for at in solution.kept[1:][is_source]]
        labels = listing(factor.label for factor in absorbed.factors)
        yield Caution(
            "absorbed_predictor",
            f"Within the effects of {labels}, {listing((names[at] for at in follow), 5)} follows "
            f"from {listing(sources, 5)}, and so is NA. The coefficient of {listing(sources, 5)} "
            "holds its effect too; leave out what is redundant.",
        )


def _culprit(fit: Panel, absorbed: Absorbed, column: int) -> str:
    """Name the coarsest factor within whose levels a column is constant, or else all."""
    labels = [factor.label for factor in absorbed.factors]
    if len(labels) == 1:
        return labels[0]
    design = fit.parts.sample.design
    groups, chosen = groups_of(design), np.arange(design.width) == column
    assert groups is not None
    _, varies = one_per_level(groups, design.times(chosen * 1.0, np.zeros(design.width)))
    alone = [at for at, span in enumerate(groups.spans) if not varies[span].any()]
    return labels[min(alone, key=groups.sizes.__getitem__)] if alone else listing(labels)


def _linkage_notes(absorbed: Absorbed) -> Iterator[Note]:
    labels = listing(factor.label for factor in absorbed.factors)
    if absorbed.redundant:
        yield Note(
            "effects_not_unique",
            f"The rows do not link all levels of {labels}, which makes "
            f"{counted(absorbed.redundant, 'further effect')} redundant. The coefficients do not "
            "suffer, but fixed effects compare only between levels that are linked.",
        )
    if not absorbed.is_rank_exact:
        yield Note(
            "effects_counted_roughly",
            f"{labels} have too many levels to find every redundant effect. The residual degrees "
            "of freedom may be slightly too few, and a prediction for a new combination of levels "
            "may be arbitrary.",
        )


def _bias_notes(fit: Panel, absorbed: Absorbed) -> Iterator[Note]:
    if fit.family.outcome != "event" or fit.link.name in ("identity", "log") or not fit.model_df:
        return
    trials = fit.parts.reduce(_trials, add) / absorbed.rank
    if trials < _SHORT:
        largest = max(absorbed.factors, key=lambda factor: factor.size).label
        yield Caution(
            "short_groups",
            f"Each absorbed effect rests on only {trials:.1f} outcomes on average. That biases "
            f"the coefficients away from zero, by roughly {min(1, 1.3 / (trials - 0.7)):.0%}, "
            f"however many levels {largest} has (the incidental parameter problem). Compare a "
            "linear probability model from fit(), which has no such bias.",
        )


def _trials(part: Observations) -> float:
    """Weights count as trials only where the response is a share of them."""
    if part.trials is not None:
        return float(part.trials.sum())
    is_share = ((part.response > 0) & (part.response < 1)).any()
    return float(np.maximum(part.weights_or_ones, 1).sum() if is_share else len(part.response))


def weakness_notes(tests: InstrumentTests) -> Iterator[Note]:
    name, test = tests.weakest
    if np.isnan(test.statistic):
        yield Caution(
            "weak_instruments",
            f"The strength of the instruments for {name} cannot be tested under these errors, as "
            "with fewer clusters than instruments. Use fewer instruments.",
        )
    elif test.statistic < WEAK:
        net = ", net of the other endogenous variables," * (len(tests.first_stages) > 1)
        yield Caution(
            "weak_instruments",
            f"The instruments are weak: the first-stage F for {name}{net} is "
            f"{significant(test.statistic)}, below {WEAK}. The estimates lean towards those of "
            "least squares, and their tests and intervals cannot be trusted. Find stronger "
            "instruments, or leave out the weakest.",
        )


def validity_notes(tests: InstrumentTests) -> Iterator[Note]:
    if (p_value := tests.sargan.p_value) < 0.05:
        yield Note(
            "instruments_disagree",
            f"The instruments lead to different estimates (Sargan's {p_clause(p_value)}"
            ", under classical errors). One may act on the response by another path, or the effect "
            "may differ between the rows that each moves. Fit with each by itself, and compare.",
        )
