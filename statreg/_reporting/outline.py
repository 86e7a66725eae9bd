"""The order of a report: where the user's parts go among the models' chapters."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from statreg._contract import fitted_of
from statreg._design import Labels, Schema
from statreg._document.blocks import Block, Bullets, Divider, Heading, Paragraph, Table
from statreg._document.result import Result
from statreg._errors import listing
from statreg._inference.evaluation.result import Evaluation, setting_of
from statreg._inference.words import capitalized
from statreg._reporting.chapters.data import data
from statreg._reporting.chapters.methods import checks, for_analyst, methods
from statreg._reporting.chapters.performance import Performance
from statreg._reporting.chapters.results import results
from statreg._reporting.chapters.study import Study
from statreg._reporting.chapters.summary import summary
from statreg._reporting.description import Description
from statreg._reporting.glossary import Glossary
from statreg._reporting.parts import part_blocks

SECTIONS = ("summary", "data", "results", "performance", "methods", "appendix")


@dataclass
class _Stretch:
    """The models of one response, and the parts that follow them."""

    models: list[tuple[str, Any]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    description: list[Block] = field(default_factory=list)
    evaluation: Evaluation | None = None


@dataclass(frozen=True)
class Outline:
    opening: list[Block]  # the parts before the first model
    stretches: list[_Stretch]
    studies: list[Study]
    sections: Collection[str]
    is_for_reader: bool

    @staticmethod
    def of(
        parts: Sequence[tuple[str, Any]],
        labels: Mapping[str, str],
        sections: Collection[str],
        is_for_reader: bool,
    ) -> "Outline":
        fits = [fit for _, part in parts if (fit := fitted_of(part))]
        glossary = Glossary(fits, labels) if is_for_reader else None
        by_response = {_response(fit.schema): _Stretch() for fit in fits}
        opening = current = _Stretch()
        for name, part in parts:
            if fit := fitted_of(part):
                current = by_response[_response(fit.schema)]
                current.models.append((name or _caption_of(part), part))
            elif scored := _scored(part, by_response):
                scored.evaluation = part
            elif isinstance(part, Description) and len(by_response) == 1 and "data" in sections:
                (only,) = by_response.values()
                _add(only.description, part_blocks(part, name, glossary))
                if current is opening:  # what follows it, up to the model, stays with it
                    current = _Stretch(blocks=only.description)
            else:
                _add(current.blocks, part_blocks(part, name, glossary))
        with_checks = is_for_reader and "appendix" in sections
        studies = [
            Study(
                Study.models_of(own.models, labels, with_checks),
                f"-{number}" * (number > 1),
                tuple(own.description),
                own.evaluation,
            )
            for number, own in enumerate(by_response.values(), start=1)
        ]
        return Outline(opening.blocks, list(by_response.values()), studies, sections, is_for_reader)

    @property
    def title(self) -> str:
        names = dict.fromkeys(study.topic.name for study in self.studies)
        return f"An analysis of {listing(names, 3)}" if names else ""

    def blocks(self) -> Iterator[Block]:
        performances = list(map(Performance, self.studies))
        if self.studies:
            yield from self._body(performances)
        else:
            yield from self.opening
        if "methods" in self.sections:
            yield Heading("Methods" if self.studies else "Software")
            yield from methods(self.studies, not {"summary", "results"}.isdisjoint(self.sections))
        if "appendix" in self.sections:
            yield from self._checks() if self.is_for_reader else self._printouts()

    def _body(self, performances: Sequence[Performance]) -> Iterator[Block]:
        # Words that come first are a preface; all else waits for the findings.
        preface, before = _split(self.opening, _first_section(self.opening))
        if not all(isinstance(block, Paragraph | Bullets) for block in preface):
            preface, before = [], self.opening
        yield from preface
        if "summary" in self.sections:
            yield Heading("Summary")
            for study, performance in zip(self.studies, performances, strict=True):
                yield from summary(study, performance, "appendix" in self.sections)
            if before and not _opens_section(before[0]):
                yield Heading("Background")
        yield from before
        is_single = len(self.studies) == 1
        for study, own, performance in zip(self.studies, self.stretches, performances, strict=True):
            beside, after = _split(own.blocks, _first_section(own.blocks))
            chapters = list(self._chapters(study, performance, beside, 1 if is_single else 2))
            if chapters and not is_single and not (before and _opens_section(before[-1])):
                yield Heading(self._heading(study))
            yield from (*chapters, *after)
            before = after

    def _heading(self, study: Study) -> str:
        """Tell the models of a column from those of its logarithm."""
        is_shared = sum(own.topic == study.topic for own in self.studies) > 1
        words = study.response.title if is_shared else study.topic.title
        return capitalized(words) if self.is_for_reader else words

    def _chapters(
        self, study: Study, performance: Performance, beside: list[Block], level: int
    ) -> Iterator[Block]:
        if "data" in self.sections:
            yield from (Heading("Data", level), *data(study))
        if "results" in self.sections:
            yield from (Heading("Results", level), *results(study))
        yield from beside
        if "performance" in self.sections:
            models = "the model predicts" if len(study.models) == 1 else "the models predict"
            yield from (Heading(f"How well {models}", level), *performance.blocks())

    def _checks(self) -> Iterator[Block]:
        each = ((study, list(checks(study, "summary" in self.sections))) for study in self.studies)
        found = [(study, own) for study, own in each if own]
        if found:
            yield Heading("Appendix: checks")
        for study, own in found:
            if len(self.studies) > 1:
                yield Heading(self._heading(study), 2)
            yield from own

    def _printouts(self) -> Iterator[Block]:
        for study in self.studies:
            for model in study.models:
                yield Heading(f"Appendix: {model.name} of {study.response.name}")
                yield from for_analyst(model)


def _response(schema: Schema) -> str:
    """Models of am and of factor(am) have one response."""
    return Labels({}).variable(schema.response)


def _scored(part: Any, by_response: Mapping[str, _Stretch]) -> _Stretch | None:
    if not isinstance(part, Evaluation):
        return None
    stretch = by_response.get(_response(setting_of(part).schema))
    return stretch if stretch and stretch.evaluation is None else None


def _caption_of(model: Any) -> str:
    """A tree is a result too, so `with_caption` may have named it."""
    given = model._given_caption if isinstance(model, Result) else None
    return given[0] if given else ""


def _add(blocks: list[Block], more: Iterable[Block]) -> None:
    """Part a table without a caption from the table above, to which it would seem to belong."""
    own = list(more)
    follows_table = bool(blocks) and isinstance(blocks[-1], Table)
    if follows_table and own and isinstance(own[0], Table) and not own[0].caption:
        blocks.append(Divider())
    blocks += own


def _opens_section(block: Block) -> bool:
    return isinstance(block, Heading) and block.level == 1


def _first_section(blocks: Sequence[Block]) -> int:
    return next((at for at, block in enumerate(blocks) if _opens_section(block)), len(blocks))


def _split(blocks: list[Block], count: int) -> tuple[list[Block], list[Block]]:
    return blocks[:count], blocks[count:]
