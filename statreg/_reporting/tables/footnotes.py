"""What a reader needs in order to read a journal's table."""

from collections.abc import Iterable, Iterator, Sequence

from statreg._design import INTERCEPT, is_strata
from statreg._design.contrasts import Scores
from statreg._document.apa import ABBREVIATIONS
from statreg._document.blocks import Table
from statreg._errors import listing
from statreg._inference.remarks import flaw_remarks
from statreg._inference.words import error_words, parameter_parts, response_words
from statreg._reporting.tables.columns import Column, Shown
from statreg._reporting.tables.footer import same_rows
from statreg._reporting.tables.joint_tests import coded_in_full
from statreg._reporting.tables.journal import UNKNOWN

_SCALES = {"logit": "log odds", "cloglog": "complementary log-log", "1/mu^2": "inverse square"}


def footnotes_of(columns: Sequence[Column], table: Table) -> tuple[str, ...]:
    models = list({id(column.model): column.model for column in columns}.values())
    sentences = [_key(columns), *_each(models, map(_scale, models)), *_tests(columns)]
    sentences += [*instrument_notes(models), *_each(models, map(_errors, models))]
    sentences += strata_notes(models)
    if any(column.alone for column in columns):
        sentences.append(f"Crude: each variable {_company(models)}, on the same rows.")
    sentences += dict.fromkeys(own for model in models for own in _interactions(model))
    if any(UNKNOWN in row for row in table.rows):
        sentences.append(f"{UNKNOWN}: the data cannot tell this apart from the other terms.")
    if any("Yes" in row[1:] for row in table.rows[: max(table.rules_above, default=0)]):
        sentences.append("Yes: the model adjusts for this, and its levels are not shown.")
    sentences += left_out(models)
    if len({response_words(model.fit, model.labels) for model in models}) > 1:
        named = (f"{model.name}, {response_words(model.fit, model.labels)}" for model in models)
        sentences.append(f"Outcomes: {'; '.join(named)}.")
    elif not all(same_rows(models[0].fit, model.fit) for model in models):
        sentences.append("The models use different rows.")
    doubts = list(flaw_remarks(*(model.fit for model in models)))
    crude_doubts = flaw_remarks(*(fit for column in columns for fit in column.alone))
    doubts = doubts or [own.replace("These figures", "Some crude figures") for own in crude_doubts]
    return (" ".join(sentences), *doubts)


def _each(models: Sequence[Shown], sentences: Iterable[str]) -> list[str]:
    """Say once what holds for all models, and otherwise name the model."""
    own = list(sentences)
    if len(set(own)) == 1:
        return list(filter(None, own[:1]))
    return [f"{model.name}: {text}" for model, text in zip(models, own, strict=True) if text]


def _key(columns: Sequence[Column]) -> str:
    used = {column.heading for column in columns}
    entries = [
        f"{short}, {'incidence ' * (short == 'IRR')}{name}"
        for name, short in ABBREVIATIONS.items()
        if short in used
    ]
    if any(column.model.fit.spreads for column in columns):
        entries += ["SD, standard deviation", "ICC, intraclass correlation"]
    is_exact = all(column.model.fit.facts.has_exact_intervals for column in columns)
    return "; ".join([*entries, f"CI, {'' if is_exact else 'Wald '}confidence interval."])


def _scale(model: Shown) -> str:
    link = model.fit.link.name
    if model.as_ratios and model.fit.outcomes and not model.fit.parameters[0].outcome:
        return "A ratio above 1 goes with higher classes."
    if model.as_ratios or link == "identity":
        return ""
    return f"Coefficients are on the {_SCALES.get(link, link)} scale."


def _errors(model: Shown) -> str:
    if model.fit.estimates.errors.is_classical:
        return ""
    return f"Standard errors are {error_words(model.fit, model.labels)}."


def strata_notes(models: Sequence[Shown]) -> list[str]:
    def note(model: Shown) -> str:
        variables = model.fit.schema.predictors.values()
        strata = listing(model.labels.variable(own) for own in variables if is_strata(own.node))
        return strata and f"Stratified by {strata}."

    return _each(models, map(note, models))


def instrument_notes(models: Sequence[Shown]) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    for model in (model for model in models if model.fit.schema.formula.instruments):
        formula = model.fit.schema.formula
        endogenous, instruments = (
            [
                " × ".join(model.labels.expression(formula.variables[n]) for n in term)
                for term in own
            ]
            for own in (formula.endogenous, formula.instruments)
        )
        verb = "are" if endogenous[1:] else "is"
        text = f"{listing(endogenous, 12)} {verb} instrumented by {listing(instruments, 12)}"
        found.setdefault(text, []).append(model.name)
    for text, names in found.items():
        quoted = listing((name if name.startswith("(") else f"“{name}”" for name in names), 20)
        where = f" in column{'s' * (len(names) > 1)} {quoted}"
        yield f"{text}{where * (len(names) < len(models))}."


def _tests(columns: Sequence[Column]) -> Iterator[str]:
    names = dict.fromkeys(test.name for column in columns for test in column.tests.values())
    is_contained = any(
        set(term) < set(other)
        for column in columns
        for term in column.tests
        for other in column.model.fit.schema.formula.terms
        if len(other) > 1
    )
    if names:
        without = ", without the interactions that contain it" * is_contained
        yield f"A variable's p-value is its {' or '.join(names)}{without}."
    yield from dict.fromkeys(
        f"With no intercept, the test of {model.labels.variable(variable)} is that all its "
        "coefficients are 0, not that they are equal."
        for model, tests in ((column.model, column.tests) for column in columns)
        for label, variable in model.fit.schema.predictors.items()
        if (label,) in tests and (label,) in coded_in_full(model.fit)
    )
    groups = [group for column in columns if column.has_estimates for group in column.groups]
    if any(not (group.lines or group.is_folded) for group in groups):
        yield "A spline or polynomial has no single estimate."


def _company(models: Sequence[Shown]) -> str:
    has_groups = any(m.fit.facts.absorbed or m.fit.schema.formula.random for m in models)
    alone = "alone and without strata" if strata_notes(models) else "alone"
    return "with only the effects of the groups" if has_groups else alone


def _interactions(model: Shown) -> Iterator[str]:
    fit, places = model.fit, {}
    for own in (own for own in fit.layout.terms if len(own.term) > 1):
        for label, coding in zip(own.term, own.codings, strict=True):
            variable = fit.schema.predictors[label]
            words = model.labels.variable(variable)
            if isinstance(coding, Scores):
                places[words] = f"{words} {_centre(coding)}"
            elif coding is None:
                zero = "with all its terms at 0" if variable.columns[1:] else "at 0"
                places[words] = f"{words} {zero}"
            elif len(coding.names) < len(variable.levels):
                base = variable.levels[int(coding.column_of_level.argmin())]
                places[words] = f"{words} at {model.labels.level(variable, base)}"
    if places:
        yield (
            "Where variables interact, the row of one applies at the baseline of the others "
            f"({listing(places.values(), 6)})."
        )


def _centre(coding: Scores) -> str:
    is_balanced = abs(coding.matrix.sum(axis=0)).max() < 1e-9
    return "averaged over its levels" if is_balanced else "at the zero of its contrasts"


def left_out(models: Sequence[Shown]) -> Iterator[str]:
    if names := dict.fromkeys(words for model in models for words in _hidden_words(model)):
        yield f"Not shown: {listing(names)}."


def _hidden_words(model: Shown) -> Iterator[str]:
    """Word the coefficients that are left out, but for the intercept and folded factors."""
    fit = model.fit
    partly_shown = {p.term for p in fit.parameters if p.name not in model.hidden}
    for parameter in fit.parameters:
        if parameter.name not in model.hidden or parameter.name.endswith(INTERCEPT):
            continue
        variables = [fit.schema.predictors[label] for label in parameter.term]
        if parameter.term in partly_shown or not variables:
            yield " × ".join(parameter_parts(fit, model.labels, parameter))
        elif not any(variable.levels for variable in variables):
            yield " × ".join(map(model.labels.variable, variables))
