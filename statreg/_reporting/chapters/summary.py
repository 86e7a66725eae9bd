"""A few sentences that a reader can stop after."""

from collections.abc import Iterator
from itertools import islice

from statreg._contract import Parametric
from statreg._design.quantities import Quantity
from statreg._document.blocks import Paragraph
from statreg._errors import counted, listing
from statreg._formula import Name
from statreg._inference.words import kind_words
from statreg._reporting.chapters.caveats import MOST_IN_SUMMARY, caveats
from statreg._reporting.chapters.performance import Performance
from statreg._reporting.chapters.study import Study
from statreg._reporting.findings.evidence import Findings, clearest
from statreg._reporting.findings.sentences import (
    effect_sentence,
    interaction_clauses,
    unclear_sentence,
)
from statreg._reporting.tables.footer import counts_of

_MOST_SENTENCES = 6


def summary(study: Study, performance: Performance, has_appendix: bool) -> Iterator[Paragraph]:
    """Give what was modelled, what was found, and how far to trust it."""
    doubts = caveats(study)
    shown = doubts[:MOST_IN_SUMMARY] if has_appendix else doubts
    more = "; the appendix has more" * (len(shown) < len(doubts))
    warning = f"Before relying on this, note that {'; '.join(shown)}{more}."
    closing = list(filter(None, (performance.sentence, warning if doubts else "")))
    first, *others = _findings(study, _MOST_SENTENCES - 1 - len(closing)) or [[]]
    paragraphs = [_scope(study), *first], *others, closing
    return (Paragraph(" ".join(own)) for own in paragraphs if own)


def _scope(study: Study) -> str:
    names = dict.fromkeys(
        Quantity.of(model.labels, Name(name)).name
        for model in study.models
        for variable in model.fit.schema.predictors.values()
        for name in variable.sources
    )
    variables = listing(names) if len(names) <= 6 else counted(len(names), "variable")
    kinds = list(dict.fromkeys(kind_words(model.fit) for model in study.models))
    means = listing(f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}" for kind in kinds)
    if len(kinds) < len(study.models):
        count = len(study.models)
        means = f"{count} {kinds[0]}s" if len(kinds) == 1 else f"{count} models ({listing(kinds)})"
    fit, sizes = study.first.fit, sorted(model.fit.cases for model in study.models)
    rows = counted(sizes[-1], "observation")
    if sizes[0] < sizes[-1]:
        rows = f"{sizes[0]:,} to {rows}"
    elif study.shares_rows and "Events" in (counts := counts_of(fit)):
        rows += f" with {counted(counts['Events'], 'event')}"
        rows += f" in {counted(counts['Trials'], 'trial')}" if "Trials" in counts else ""
    response = study.topic.name
    aim = f"relate {response} to {variables}" if names else f"describe {response}"
    return f"This analysis uses {means} to {aim}, in {rows}."


def _findings(study: Study, room: int) -> list[list[str]]:
    """Each model that speaks gets its share of the room, and a paragraph."""
    speakers = [(own, _sentences(found)) for own, found in study.findings if not own.fit.flaws]
    speakers += [(own, iter(own.account.findings)) for own in study.models if own.account.findings]
    if len(speakers) > room:
        return [["The results give each model's findings."]]
    said: dict[str, list[str]] = {}
    for at, (model, lines) in enumerate(speakers):
        own = list(islice(lines, -(-room // (len(speakers) - at))))
        room -= len(own)
        is_first = not said.setdefault(model.name, [])
        if own and is_first and len(study.models) > 1 and isinstance(model.fit, Parametric):
            own[0] = f"{model.name}: {own[0]}"
        said[model.name] += own
    return [[], *said.values()] if len(said) > 1 else list(said.values())


def _sentences(found: Findings) -> Iterator[str]:
    """Yield them in the order of their worth: an interaction qualifies what stands before it."""
    effects, interactions = list(clearest(found.effects)), list(clearest(found.interactions))
    lines = (effect_sentence(found, evidence, in_full=False) for evidence in effects[:3])
    yield from islice(lines, 1)
    for evidence in interactions[:1]:
        yield "".join(interaction_clauses(found, evidence)) + "."
    yield from lines
    if len(effects) <= 3 and (unclear := unclear_sentence(found)):
        yield unclear
