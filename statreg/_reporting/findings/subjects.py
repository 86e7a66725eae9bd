"""What a sentence can be about, and the values of it that are compared."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from statreg._contract import Parametric
from statreg._design import Distribution, Factor, Labels, Numbers, Variable
from statreg._design.contrasts import Dummies
from statreg._design.english import is_adjective, singular
from statreg._design.profile import SHARES
from statreg._design.quantities import Quantity, are_years
from statreg._design.values import TIMES
from statreg._document.reader_numbers import figure
from statreg._document.rounding import decimals_for, trimmed
from statreg._formula import Name, Term, logarithm
from statreg._inference.grid import Settings, values_at
from statreg._inference.settings import in_words
from statreg._inference.words import says_yes

_NUMBER = re.compile(r"-?[\d.]+")

Form = Literal["yes", "levels", "line", "slope", "curve"]


class Point(NamedTuple):
    words: str  # "Black", "110 lb"
    setting: Settings


class Step(NamedTuple):
    """A move along a line, which changes the prediction alike wherever it starts."""

    words: str  # what follows "each": "further year of age"
    short: str  # "further year"
    ends: tuple[Settings, Settings]


@dataclass(frozen=True, eq=False)
class Subject:
    """A column with all the variables made from it, or a variable that shares no column."""

    quantity: Quantity
    variables: tuple[Variable, ...]
    column: str  # that a picture can go along, or ""
    form: Form  # a slope is not straight; a curve has several coefficients
    points: tuple[Point, ...]  # the reference level first; of a number, its quartiles
    spread: tuple[Point, ...] = ()  # of a number: a low, a middle and a high value
    step: Step | None = None

    @property
    def name(self) -> str:
        name = self.quantity.name
        return f"“{name}”" if self.form == "yes" and is_adjective(name) else name

    @property
    def is_number(self) -> bool:
        return self.form not in ("yes", "levels")

    @property
    def conditions(self) -> tuple[Point, ...]:
        """Where another subject's association is looked at."""
        return self.spread or self.points

    @property
    def is_pair(self) -> bool:
        return len(self.points) == 2 and self.form != "curve"

    def place(self, point: Point) -> str:
        """Give "at 30 years", "for “gas”", "for grade 2" or "with diabetes"."""
        if self.form == "yes":
            return f"{'with' if point is self.points[1] else 'without'} {self.condition}"
        return f"at {point.words}" if self.is_number else f"for {self.level(point)}"

    def level(self, point: Point) -> str:
        """Keep a level from reading as part of the sentence."""
        if _NUMBER.fullmatch(point.words):
            if not self.quantity.is_plural:
                return f"{self.name} {point.words}"
            return f"{point.words} {(point.words == '1' and singular(self.name)) or self.name}"
        stands_out = all(
            re.match(r"[\d$€£]", own.words) or own.words[:1].isupper() for own in self.points
        )
        return point.words if stands_out or self.is_number else f"“{point.words}”"

    @property
    def condition(self) -> str:
        """A column's own name, such as "employed", is seldom a noun."""
        is_as_typed = self.name == self.quantity.label and not self.name.startswith("“")
        return f"“{self.name}”" if is_as_typed else self.name

    def is_in(self, term: Term) -> bool:
        return any(variable.label in term for variable in self.variables)


def subjects_of(fit: Parametric, labels: Labels) -> Iterator[Subject]:
    predictors = fit.term_variables
    uses = Counter(name for own in (*predictors, *fit.schema.offsets) for name in own.sources)
    done: set[str] = set()
    for variable in predictors:
        is_alone = all(uses[name] == 1 for name in variable.sources) and len(variable.columns) < 2
        is_coded = bool(variable.levels) or fit.profile[variable.name].labels == ("0", "1")
        if (is_alone and (is_coded or len(variable.sources) != 1)) or not variable.sources:
            quantity = Quantity.of(labels, variable.node)
            yield _subject(fit, labels, variable.name, quantity, [variable])
            continue
        for name in (name for name in variable.sources if name not in done):
            done.add(name)
            own = [other for other in predictors if name in other.sources]
            yield _subject(fit, labels, name, Quantity.of(labels, Name(name)), own)


def _subject(
    fit: Parametric, labels: Labels, name: str, quantity: Quantity, variables: Sequence[Variable]
) -> Subject:
    distribution = fit.profile[name]
    columns = (name,) if name in fit.schema.predictor_columns else variables[0].sources
    column = columns[0] if len(columns) == 1 else ""
    bare = Subject(quantity, tuple(variables), column, "slope", ())
    if any(name in offset.sources for offset in fit.schema.offsets):
        return bare  # the offset would move with it, and no ratio of rates would be left
    if distribution.labels:
        return _with_levels(fit, labels, name, bare)
    if distribution.quantiles is None:
        return bare
    quartiles = _points(name, quantity, distribution, (0.25, 0.75), (0.1, 0.9), (0.0, 1.0))
    spread = _points(name, quantity, distribution, (0.1, 0.5, 0.9), (0.0, 0.5, 1.0), (0.0, 1.0))
    bare = replace(bare, points=quartiles, spread=spread)
    if len(variables) > 1 or len(variables[0].columns) > 1:
        is_curved = all(variable.sources == (name,) for variable in variables)
        return replace(bare, form="curve") if is_curved else bare
    log = logarithm(variables[0].node)
    if quartiles and log and log.of == Name(name) and distribution.at(0.0).values[0] > 0:
        return replace(bare, form="line", step=_factor_step(name, quantity, quartiles))
    if not (quartiles and _is_straight(fit, name, variables[0])):
        return bare
    thing = _counted_thing(quantity, distribution)
    return replace(bare, form="line", step=_step(name, quantity, quartiles, thing))


def _with_levels(fit: Parametric, labels: Labels, name: str, subject: Subject) -> Subject:
    distribution, variable = fit.profile[name], subject.variables[0]
    owner = variable if variable.name == name else name
    order = list(range(len(distribution.labels)))
    if set(variable.levels) == set(distribution.labels):
        order = [distribution.labels.index(level) for level in variable.levels]
        order.insert(0, order.pop(_reference(fit, variable)))
    levels = [distribution.labels[at] for at in order]
    words = [labels.level(owner, level) for level in levels]
    is_yes = says_yes(labels, owner, levels)
    words = [subject.quantity.exactly(own) if _NUMBER.fullmatch(own) else own for own in words]
    points = (
        Point(own, {name: distribution.points.take(np.array([at]))})
        for own, at in zip(("No", "Yes") if is_yes else words, order, strict=True)
    )
    return replace(subject, form="yes" if is_yes else "levels", points=tuple(points))


def _reference(fit: Parametric, variable: Variable) -> int:
    for own in fit.layout.terms:
        for label, coding in zip(own.term, own.codings, strict=True):
            if label == variable.label and isinstance(coding, Dummies):
                return int(coding.column_of_level.argmin())
    return 0


def _points(
    name: str, quantity: Quantity, distribution: Distribution, *choices: tuple[float, ...]
) -> tuple[Point, ...]:
    """Take the first quantiles that differ. They are rounded before the model is asked."""
    for shares in choices:
        found = distribution.at(*shares)
        gaps = np.diff(found.values)
        if (gaps > 0).all() and np.isfinite(gaps).all():
            each = (found.take(np.array([at])) for at in range(len(shares)))
            is_year = are_years(distribution) and not quantity.unit
            return tuple(_point(name, quantity, own, float(gaps.min()), is_year) for own in each)
    return ()


def _point(name: str, quantity: Quantity, value: Numbers, gap: float, is_year: bool) -> Point:
    if value.kind in ("date", "datetime"):
        return Point(in_words(value), {name: replace(value, values=value.values.round())})
    number = float(value.values[0])
    if gap >= 100:  # 2,140 for 2,137
        number = round(number, 1 - math.floor(math.log10(min(gap, abs(number) / 10 or gap))))
    decimals = max(decimals_for(gap, 2), decimals_for(number, 3))
    text = trimmed(figure(number, decimals))
    text = text.replace(",", "") if is_year else text
    words = f"{text} days" if value.kind == "duration" else quantity.exactly(text)
    return Point(words, {name: replace(value, values=np.array([round(number, decimals)]))})


def _is_straight(fit: Parametric, name: str, variable: Variable) -> bool:
    """Tell whether a step of the column moves its variable equally far everywhere."""
    x = fit.profile[name].at(*SHARES)
    if x.kind in TIMES or variable.name == name:
        return x.kind not in TIMES
    if len(variable.sources) > 1:
        return False
    along = np.linspace(x.values[0], x.values[-1], 14)
    with np.errstate(all="ignore"):
        y = values_at(fit, {name: replace(x, values=along)}, [variable])[variable.label]
        steps = np.empty(0) if isinstance(y, Factor) else np.diff(np.ravel(y.values))
        return bool(len(steps)) and bool(np.allclose(steps, steps[0], rtol=1e-9, atol=0))


def _counted_thing(quantity: Quantity, distribution: Distribution) -> str:
    """Give "bedroom" for a column of small counts that is labelled "Bedrooms"."""
    things = quantity.name.removeprefix("number of ")
    values = distribution.at(*SHARES).values
    is_small_count = (values % 0.5 == 0).all() and 0 <= values[0] <= 2 and np.median(values) <= 20
    is_count = things != quantity.name or is_small_count
    return singular(things) if is_count and not quantity.unit and "_" not in things else ""


def _factor_step(name: str, quantity: Quantity, quartiles: Sequence[Point]) -> Step:
    """Along a logarithm: a doubling, unless the column varies much less than that."""
    low, high = (point.setting[name] for point in quartiles)
    assert isinstance(low, Numbers) and isinstance(high, Numbers)
    is_wide = high.values[0] >= 1.5 * low.values[0]
    factor, words, joint = (2, "doubling", "of") if is_wide else (1.1, "10% rise", "in")
    after = replace(low, values=low.values * factor)
    return Step(f"{words} {joint} {quantity.name}", words, ({name: low}, {name: after}))


def _step(name: str, quantity: Quantity, quartiles: Sequence[Point], thing: str) -> Step:
    """One unit, unless that is far from the column's spread; then a power of ten."""
    low, high = (point.setting[name] for point in quartiles)
    assert isinstance(low, Numbers) and isinstance(high, Numbers)
    gap = float(high.values[0] - low.values[0])
    size = 1.0 if 0.5 <= gap < 100 else 10.0 ** math.floor(math.log10(gap) + 1e-9)
    after = replace(low, values=low.values + size)
    ends = {name: low}, {name: after}
    if thing and size == 1:
        return Step(f"further {thing}", f"further {thing}", ends)
    short = f"further {quantity.step(trimmed(figure(size)))}"
    return Step(f"{short} of {quantity.name}", short, ends)
