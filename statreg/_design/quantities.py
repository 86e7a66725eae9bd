"""A variable as a sentence names it, with the unit that its label gives."""

import re
from dataclasses import dataclass

from statreg._design.english import is_plural, mid_sentence
from statreg._design.labels import Labels
from statreg._design.profile import Distribution
from statreg._design.schema import Variable
from statreg._formula import Name, Node, names_in

_WITH_UNIT = re.compile(r"(.*\S)\s*(?:\(([^()]+)\)|\[([^\[\]]+)\]|, ([^,()]+))")
_SINGULARS = {
    **{"mm": "millimetre", "cm": "centimetre", "m": "metre", "km": "kilometre", "in": "inch"},
    **{"g": "gram", "kg": "kilogram", "mg": "milligram", "lb": "pound", "lbs": "pound"},
    **{"h": "hour", "min": "minute", "s": "second", "%": "percentage point", "hp": "horsepower"},
    **{"inches": "inch", "feet": "foot", "ft": "foot", "$": "dollar", "€": "euro", "£": "pound"},
}
_COUNTED = (
    "year month week day hour minute second dollar euro pound point mile metre meter gram litre "
    "liter kilogram tonne acre degree cigarette"
)
_SINGULARS |= {f"{noun}s": noun for noun in _COUNTED.split()}
# A bracket may also hold an abbreviation or a remark, so only what is listed counts as a unit.
_SYMBOLS = (
    "µg μg ug ng pg t oz l ml dl mmol µmol μmol mol mmhg kpa pa psi bpm mph mpg kph kcal kj kw kwh "
    "mw ms ppm ppb iu u °c °f ha usd eur gbp chf jpy cad aud yen m² m2 km² cm² cm³ m³ cu sq cc "
    "nmol pmol fmol meq miu yr yrs wk mo"
)
_KNOWN = {*_SINGULARS, *_SINGULARS.values(), *_SYMBOLS.split()}
_MULTIPLES = re.compile(r"[\d,]+s?|per|of|thousands?|millions?|billions?")
# A label that is no noun, such as "Smoked in pregnancy", is quoted.
_CONDITION = re.compile(r"[?=<>≤≥≠]| is missing| among ")
_VERB = re.compile(
    r"(?i)(\w+[^e]ed($| (in|at|on|for|with|to|by|during|before|after|the|an?)\b)"
    r"|(has|had|is|was|does|did|can|ever|never) )"
)
_GERMAN = re.compile(r"[äöüßÄÖÜ]")
_CURRENCIES = ("$", "€", "£")
_SCALED = re.compile(r"([$€£]?) ?(?:(1,?000s|000s|thousands?)|millions?)|([$€£])(?:1,?000|k)")


@dataclass(frozen=True)
class Quantity:
    label: str  # as a table has it: "Body mass (g)"
    title: str  # "Body mass"
    name: str  # within a sentence: "body mass"
    unit: str = ""

    @staticmethod
    def of(labels: Labels, node: Node) -> "Quantity":
        label = labels.expression(node)
        if label not in labels.words.values():  # a column's own name, or words such as "log of x"
            if _CONDITION.search(label):
                return Quantity(label, label, f"“{label}”")
            inner = (own for own in names_in(node) if own in labels.words)
            names = {own: Quantity.of(labels, Name(own)).name for own in inner}
            return Quantity(label, label, labels.overruled(names).expression(node))
        title, unit = label, ""
        parts = _WITH_UNIT.fullmatch(label)
        if parts and _is_unit(last := parts[2] or parts[3] or parts[4]):
            title, unit = parts[1], last
        if _CONDITION.search(title) or _VERB.match(title):
            return Quantity(label, title, f"“{title}”", unit)
        name = title if _keeps_capital(labels, title) else mid_sentence(title)
        return Quantity(label, title, name, unit)

    @staticmethod
    def of_response(labels: Labels, response: Variable, is_rate: bool) -> "Quantity":
        """A rate's response gives the exposure first, and then what is counted."""
        is_pair = is_rate and len(response.columns) > 1 and bool(response.sources)
        return Quantity.of(labels, Name(response.sources[-1]) if is_pair else response.node)

    @property
    def is_plural(self) -> bool:
        return is_plural(self.name)

    def decimals(self, wanted: int) -> int:
        """Money is not rounded to tenths."""
        return 2 if wanted == 1 and self.unit in _CURRENCIES else wanted

    def exactly(self, number: str) -> str:
        """Word an amount that was not rounded, so that zeros may be added."""
        given = len(number.partition(".")[2])
        return self.amount(number + "0" * (self.decimals(given) - given))

    def limit(self, number: str) -> str:
        """Word the end of an interval, which repeats no unit but a currency's sign."""
        return self.amount(number) if self.unit in _CURRENCIES else number

    def amount(self, number: str) -> str:
        """Give "20.5 g", "$20" or "3%"."""
        sign, digits = "-" * number.startswith("-"), number.removeprefix("-")
        if self.unit in _CURRENCIES:
            return f"{sign}{self.unit}{digits}"
        if scaled := _SCALED.fullmatch(self.unit):
            scale = "million" if "million" in self.unit else "thousand"
            if scale == "thousand" and digits.endswith(",000"):
                digits, scale = digits.removesuffix(",000"), "million"
            return f"{sign}{scaled[1] or scaled[3] or ''}{digits} {scale}"
        if self.unit[:1].isdigit():
            return f"{number} × {self.unit}"
        unit = _SINGULARS[self.unit] if number == "1" and self.unit[:-1] in _COUNTED.split() else ""
        return number + ("%" if self.unit == "%" else f" {unit or self.unit}".rstrip())

    def gap(self, number: str) -> str:
        """Word a difference of two amounts."""
        return f"{number} percentage points" if self.unit == "%" else self.amount(number)

    def step(self, number: str) -> str:
        """Word what follows "each further"."""
        if number != "1":
            return self.gap(number) if self.unit else f"{number} units"
        if self.unit[:1].isdigit() and not _SCALED.fullmatch(self.unit):
            return self.unit
        return _SINGULARS.get(self.unit, self.amount("1") if self.unit else "unit")


def are_years(distribution: Distribution) -> bool:
    """Such a column is written without commas."""
    if distribution.quantiles is None:
        return False
    least, most = distribution.at(0.0, 1.0).values
    return bool(least >= 1500 and most <= 2200)


def _keeps_capital(labels: Labels, title: str) -> bool:
    """Take the user's own spelling as a sign that a label starts with a name."""
    if any(map(_GERMAN.search, labels.words.values())):  # where every noun has a capital
        return True
    in_lower_case = [name for name in labels.columns if name[:1].islower()]
    if title.partition(" ")[0] in labels.columns and 2 * len(in_lower_case) >= len(labels.columns):
        return True
    return any(labels.words.get(name, "").partition(" ")[0].islower() for name in labels.columns)


def _is_unit(text: str) -> bool:
    if _SCALED.fullmatch(text):
        return True
    words = [word for word in re.split(r"[ /.]+", text.lower()) if not _MULTIPLES.fullmatch(word)]
    return bool(words) and all(word in _KNOWN for word in filter(None, words))
