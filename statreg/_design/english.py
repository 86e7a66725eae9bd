"""Guesses at the grammar of a label. Where one is unsure, the label stays as it was typed."""

import re

_PREPOSITION = re.compile(r" (?:of|per|in|at|on|for|with|to|by|from|since|during|before|after) ")
_NOT_PLURAL = re.compile(r".*(?:ss|us|is|as|ics)|diabetes|news|series|species|aids|lens|.{,3}")
_IRREGULAR = {"children": "child", "people": "person", "men": "man", "women": "woman"}
_ENDINGS = ((r"(nc|it|er)ies$", r"\1y"), (r"(ss|sh|tch|x)es$", r"\1"))
_UNSURE_SINGULAR = ("ies", "ves", "oes", "ses", "ches", "ings")
_ADJECTIVE = re.compile(r"[\w-]*(?:\w{3}(?:al|ant|ive|ous|ic)|male|obese|urban|white|black)")
_NAMES = """
    african american arab asian australian brazilian british canadian caucasian chinese danish dutch
    english european french german greek hispanic indian irish italian japanese korean latina latino
    mexican norwegian polish portuguese russian scottish spanish swedish swiss turkish welsh
    africa america asia australia brazil britain canada china england europe france germany india
    italy japan london mexico russia spain atlantic pacific arctic
    buddhist catholic christian hindu islamic jewish muslim protestant democrat republican
    monday tuesday wednesday thursday friday saturday sunday christmas easter ramadan
    january february march april may june july august september october november december
    alzheimer apgar barthel beck breslow charlson cox crohn elixhauser framingham gini glasgow
    gleason hamilton hodgkin karnofsky likert parkinson pearson poisson rankin richter shannon
    spearman townsend celsius fahrenheit medicaid medicare covid
    amazon android facebook google instagram netflix twitter
"""
_PROPER = frozenset(_NAMES.split())


def is_plural(phrase: str) -> bool:
    head = _parts(phrase)[1]
    is_regular = head.endswith("s") and not _NOT_PLURAL.fullmatch(head.lower())
    return is_regular or head.lower() in _IRREGULAR


def singular(phrase: str) -> str:
    """Give "year of school" for "years of school"; "" for what is no plain plural."""
    before, head, after = _parts(phrase)
    if not is_plural(phrase):
        return ""
    if head in _IRREGULAR:
        return before + _IRREGULAR[head] + after
    for ending, instead in _ENDINGS:
        if re.search(ending, head):
            return before + re.sub(ending, instead, head) + after
    return "" if head.endswith(_UNSURE_SINGULAR) else before + head[:-1] + after


def is_adjective(phrase: str) -> bool:
    return bool(_ADJECTIVE.fullmatch(phrase))


def mid_sentence(phrase: str) -> str:
    """Take the capital off, unless it seems to belong to a name or an abbreviation."""
    first, _, rest = phrase.partition(" ")
    word = re.split(r"['\u2019-]", first)[0]
    is_plain = len(word) > 1 and word.isalpha() and first[1:] == first[1:].lower()
    goes_on_as_name = rest[:1].isupper() and rest[1:2].islower()
    if not is_plain or goes_on_as_name or word.lower() in _PROPER:
        return phrase
    return phrase[0].lower() + phrase[1:]


def _parts(phrase: str) -> tuple[str, str, str]:
    """Split around the noun that decides the number: "visits" in "doctor visits per year"."""
    end = found.start() if (found := _PREPOSITION.search(phrase)) else len(phrase)
    start = max(phrase.rfind(" ", 0, end), phrase.rfind("_", 0, end)) + 1
    return phrase[:start], phrase[start:end], phrase[end:]
