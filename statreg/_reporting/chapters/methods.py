"""How the results were reached, and the checks of the models' assumptions."""

import math
import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from statreg._contract import Parametric
from statreg._document.blocks import Block, Bullets, Heading, Paragraph, Table
from statreg._document.captions import numbered
from statreg._document.result import Result
from statreg._errors import Caution, counted, listing
from statreg._inference.words import capitalized, error_words
from statreg._reporting.chapters.caveats import MOST_IN_SUMMARY, cause_of, caveats, unworded
from statreg._reporting.chapters.study import Model, Study
from statreg._reporting.findings.evidence import CLEAR
from statreg._reporting.glossary import Glossary
from statreg._reporting.restyle import restyled_table
from statreg._version import __version__

_LONGEST_FORMULA = 300


def methods(studies: Sequence[Study], has_findings: bool) -> Iterator[Block]:
    for study in studies:
        for model in study.models:
            name = f"{model.name}: " * (len(study.models) > 1)
            warnings = (f" Warning: {cause_of(note)}." for note in unworded(model))
            yield Paragraph(name + _fitting(model) + "".join(warnings))
    conventions = dict.fromkeys(_conventions(studies)) if has_findings and studies else {}
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas"))
    software = (
        f"This report was made with statreg {__version__} on Python {platform.python_version()}, "
        f"with {listing(libraries)}."
    )
    yield Paragraph(" ".join([*conventions, software]))


def _conventions(studies: Sequence[Study]) -> Iterator[str]:
    """Explain the words that the findings use."""
    for model, found in (pair for study in studies for pair in study.findings):
        yield (
            f"An association is called clear where its p-value is below {CLEAR}; one that is not "
            "clear may still exist. Tests are two-sided and, unless a table's note says so, not "
            "adjusted for their number."
        )
        is_averaged = found.fit.link.name != "identity" or not all(
            own.is_pair and not found.interacts(own) for own in found.subjects
        )
        if found.measure.has_level and is_averaged:
            yield (
                "A predicted value is the average of the model's predictions, with every row "
                "given the stated value."
            )
            if remark := model.fit.facts.effects_remark:
                yield Glossary([model.fit], model.labels.words).words(remark)
        if any(subject.is_number for subject in found.subjects):
            yield (
                "A variable's low and high values are its quartiles, rounded, or lie further out "
                "where those tie or a curve is fitted."
            )
    yield "Whether an association is a cause depends on how the data were gathered."


def _fitting(model: Model) -> str:
    fit = model.fit
    if not isinstance(fit, Parametric):
        return fit.facts.method
    df, reference = fit.estimates.coefficients().df, "the normal distribution"
    if not isinstance(df, float | int):
        reference = "t distributions"
    elif df < math.inf:
        reference = f"the t distribution with {counted(int(df), 'degree')} of freedom"
    typed = fit.schema.formula
    formula = typed.text_with(typed.terms) if typed.has_dot else typed.text
    if len(formula) > _LONGEST_FORMULA:
        formula = f"{formula[:_LONGEST_FORMULA].rpartition(' + ')[0]} + …"
    return (
        f"The model {formula} was fitted to {counted(fit.nobs, 'row')} by {fit.facts.method}. "
        f"Standard errors are {error_words(fit, model.labels)}, and 95% confidence intervals come "
        f"from {reference}."
    )


def checks(study: Study, has_summary: bool) -> Iterator[Block]:
    doubts = caveats(study)
    if len(doubts) > MOST_IN_SUMMARY * has_summary:
        yield Paragraph("These points limit the results:")
        yield Bullets(tuple(f"{capitalized(clause)}." for clause in doubts))
    for model in study.models:
        if model.account.checks and len(study.models) > 1:
            yield Heading(model.name, 2)
        own = model.account.checks
        yield from numbered(restyled_table(one) if isinstance(one, Table) else one for one in own)


def for_analyst(model: Model) -> Iterator[Block]:
    """Give R's printouts, every diagnostic, and the notes with their remedies."""
    fit = model.fit
    yield Paragraph(f"Formula: {fit.schema.formula.text}")
    if isinstance(fit, Parametric):
        summary: Result = model.public.summary()
        yield from summary._blocks()  # which ends with the notes
    elif notes := sorted(fit.notes, key=lambda note: not isinstance(note, Caution)):
        yield Bullets(tuple(note.message for note in notes))
    yield from fit.sections(model.labels)
