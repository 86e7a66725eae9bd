"""How the results were reached, and the checks of the models' assumptions."""

import math
import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from statreg._contract import Parametric
from statreg._document.blocks import Block, Bullets, Heading, Paragraph
from statreg._document.captions import numbered
from statreg._document.result import Result
from statreg._errors import Caution, counted, listing
from statreg._inference.words import capitalized, error_words
from statreg._reporting.chapters.caveats import caveats, unworded
from statreg._reporting.chapters.study import Model, Study
from statreg._reporting.findings.evidence import CLEAR
from statreg._reporting.restyle import Glossary, restyled
from statreg._version import __version__

_LONGEST_FORMULA = 300


def methods(studies: Sequence[Study]) -> Iterator[Block]:
    models = [model for study in studies for model in study.models]
    for study in studies:
        for model in study.models:
            name = f"{model.name}: " * (len(study.models) > 1)
            # The first sentence of a warning gives the cause, and the rest a remedy in code.
            warnings = (
                f" Warning: {n.message.partition('. ')[0].rstrip('.')}." for n in unworded(model)
            )
            yield Paragraph(name + _fitting(model) + "".join(warnings))
    if any(isinstance(model.fit, Parametric) for model in models):
        yield Paragraph(
            f"An association is called clear where its p-value is below {CLEAR}; one that is not "
            "clear may still exist. Tests are two-sided, and not adjusted for their number. A "
            "predicted mean or probability is the average of the model's predictions, with every "
            "row given the stated value. A number's low and high values are its quartiles, or "
            "quantiles further out where those tie or a curve is fitted."
        )
    cause = "Whether an association is a cause depends on how the data were gathered. "
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas"))
    yield Paragraph(
        f"{cause * bool(models)}This report was made with statreg {__version__} on Python "
        f"{platform.python_version()}, with {listing(libraries)}."
    )


def _fitting(model: Model) -> str:
    fit = model.fit
    if not isinstance(fit, Parametric):
        return fit.facts.method
    df, reference = fit.estimates.coefficients().df, "the normal distribution"
    if not isinstance(df, float | int):
        reference = "t distributions"
    elif df < math.inf:
        reference = f"the t distribution with {counted(int(df), 'degree')} of freedom"
    formula = fit.schema.formula.text
    if len(formula) > _LONGEST_FORMULA:
        formula = f"{formula[:_LONGEST_FORMULA].rpartition(' + ')[0]} + …"
    return (
        f"The model {formula} was fitted to {counted(fit.nobs, 'row')} by {fit.facts.method}. "
        f"Standard errors are {error_words(fit, model.labels)}, and 95% confidence intervals come "
        f"from {reference}."
    )


def checks(study: Study) -> Iterator[Block]:
    if doubts := caveats(study):
        yield Paragraph("These points limit the results:")
        yield Bullets(tuple(f"{capitalized(clause)}." for clause in doubts))
    for model in study.models:
        if model.account.checks and len(study.models) > 1:
            yield Heading(model.name, 2)
        yield from numbered(restyled(model.account.checks, Glossary([], None)))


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
