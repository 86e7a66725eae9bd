"""What a reader must know before relying on a model, without the remedies in code."""

import re
from collections.abc import Iterable, Iterator

from statreg._document.reader_numbers import percent
from statreg._errors import Caution, Note
from statreg._reporting.chapters.study import Model, Study

_FORMULA = "the formula may not say what its author meant"
_UNSURE = "so the intervals may be too narrow"
_CLAUSES = {  # by the code of a note, the gravest first
    "confounded_terms": "some variables cannot be told apart, so they have no estimate",
    "absorbed_predictor": "some variables do not vary within the groups, so they have no estimate",
    "groups_decide_outcome": "the outcome hardly varies within groups, so estimates mean little",
    "groups_also_fixed": "a grouping is both fixed and random, so its tests mean nothing",
    "offset_not_logged": "the exposure seems to lack its logarithm, so the estimates mean little",
    "weak_instruments": "the instruments may be weak, so the estimates may be biased",
    "instruments_disagree": "the instruments lead to different estimates",
    "short_groups": "the groups are small, which biases the estimates away from zero",
    "at_boundary": "the fit stopped at the edge of what is possible, where its tests fail",
    "errors_undefined": "some intervals cannot be worked out",
    "errors_vanish": "some intervals are far too narrow, since they compare single groups",
    "variances_confounded": "the data cannot tell the groups' variances apart",
    "slope_between_groups": "a slope may differ between groups, though no group can show one",
    "few_clusters": f"there are few clusters, {_UNSURE}",
    "few_groups": "there are too few groups to estimate their variation well",
    "singular_fit": "the data cannot support all the variances between groups",
    "time_out_of_order": "the standard errors take the rows to be in time order, and they are not",
    "overdispersion": f"the counts vary more than the model allows, {_UNSURE}",
    "autocorrelation": f"errors close in time are alike, {_UNSURE}",
    "alphabetical_order": "the classes were put in alphabetical order, which may not be theirs",
    "not_proportional_hazards": "some hazard ratios change over time, so they are only averages",
    "not_proportional_odds": "some effects differ between the classes, so they are only averages",
    "few_events": "there are few events for so many estimates, which tend to be too extreme",
    "curvature": "the model misses a curve or an interaction in the data",
    "unequal_variance": "the errors' spread is uneven, so the intervals may be off",
    "stepwise": "the variables were chosen by a search, so the p-values overstate the evidence",
    "influential_rows": "the estimates depend much on one or a few unusual observations",
    "collinearity": "some variables overlap so much that their separate estimates are imprecise",
    "non_normal": "the errors are far from normal, so the intervals are approximate",
    "outcomes_merged": "all outcomes but the first count as one",
    "identifier": "one of the variables seems only to name the rows",
    "levels_alike": "some categories differ only in their spelling, and were kept apart",
    "missing_produced": "a transformation had no value for some rows, which were left out",
    "operator_without_effect": _FORMULA,
    "nesting_of_numbers": _FORMULA,
    "condition_spans_terms": _FORMULA,
    "offset_misplaced": _FORMULA,
    "response_as_predictor": _FORMULA,
}
MOST_IN_SUMMARY = 3
_MANY_LOST = 0.1
_CODE = re.compile(r"\w\(|=|`")


def caveats(study: Study) -> list[str]:
    """Give clauses, the gravest first. One that holds for only some models names them."""
    found: dict[str, list[str]] = {}
    for model in study.models:
        for clause in dict.fromkeys(_clauses(model)):
            found.setdefault(clause, []).append(model.name)
    return [
        clause if len(names) == len(study.models) else f"{clause} ({', '.join(names)})"
        for clause, names in found.items()
    ]


def _clauses(model: Model) -> Iterator[str]:
    fit = model.fit
    for reason in fit.flaws.values():
        yield f"the estimates cannot be trusted, because {reason}"
    codes = {note.code for note in (*fit.notes, *model.account.doubts)}
    yield from (clause for code, clause in _CLAUSES.items() if code in codes)
    counts = fit.training.counts
    if counts.dropped > _MANY_LOST * counts.selected:
        share = percent(counts.dropped / counts.selected)
        yield f"{share} of the rows were left out for missing values, and may differ from the rest"
    if unworded(model):
        yield "the fit gave a warning, which the methods quote"


def without_remedies(notes: Iterable[Note]) -> Iterator[str]:
    """Give a clause for each note of a result that a reader can follow or must know."""
    for note in notes:
        if note.code in _CLAUSES:
            yield _CLAUSES[note.code]
        elif isinstance(note, Caution) or not _CODE.search(cause_of(note)):
            yield cause_of(note)


def cause_of(note: Note) -> str:
    """The first sentence of a note gives the cause, and the rest a remedy in code."""
    return note.message.partition(". ")[0].rstrip(".")


def unworded(model: Model) -> list[Note]:
    """List the warnings that have no words for a reader."""
    fit = model.fit
    cautions = (note for note in fit.notes if isinstance(note, Caution) and note not in fit.flaws)
    return [note for note in cautions if note.code not in _CLAUSES]
