"""Fill the pages of a PDF: shrink, float or break what would leave a gap, and end on a full page.

typst lays out a draft and says where everything came to stand. Each change moves what follows it,
so the draft is laid out again before the next.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

Entry = dict[str, Any]  # a block as pdf.typ reads it

# Lengths are shares of a page's height.
_LARGEST_GAP = 0.12  # at the foot of a page
_LARGEST_WAIT = 0.25  # the gap that is worth it to keep a float in its section
_LEAST_TO_BREAK = 0.22  # the room into which a table may start, to go on on the next page
_LEAST_LAST_PAGE = 0.5  # below which a tighter setting is tried
_SPACE, _HEADING = 0.04, 0.06  # what a picture needs above it, and a heading
_GOOD_SCALE, _LEAST_SCALE = 0.85, 0.7  # of a picture's usual size
_SETTINGS = ((2.2, 1.0), (2.0, 0.9), (1.8, 0.8))  # top and bottom margin in cm, and pictures' scale


class Draft(NamedTuple):
    blocks: list[Entry]
    margin: float


class Start(NamedTuple):
    """Of a table or picture."""

    position: int
    page: int
    height: float


class End(NamedTuple):
    """Of a block in the running text."""

    position: int
    page: int
    depth: float


class Pages(NamedTuple):
    starts: list[Start]
    ends: list[End]
    length: int
    filled: float  # of the last page

    @staticmethod
    def of(marks: dict[str, list[dict[str, Any]]]) -> "Pages":
        last = max(((own["page"], own["depth"]) for own in marks["feet"]), default=(1, 0.0))
        starts = sorted(Start(**own) for own in marks["starts"])
        return Pages(starts, [End(**own) for own in marks["ends"]], *last)


Measure = Callable[[Draft], Pages]


def best_draft(entries: list[Entry], measure: Measure) -> Draft:
    """Take the usual setting, unless a tighter one saves a last page that is mostly empty."""
    usual, *tighter = _SETTINGS
    draft, pages = _without_gaps(entries, *usual, measure)
    if pages.length > 1 and pages.filled < _LEAST_LAST_PAGE:
        for setting in tighter:
            other, fewer = _without_gaps(entries, *setting, measure)
            if fewer.length < pages.length:
                return other
    return draft


def _without_gaps(
    entries: list[Entry], margin: float, scale: float, measure: Measure
) -> tuple[Draft, Pages]:
    draft = Draft([dict(entry, size=scale) for entry in entries], margin)
    while True:
        pages = measure(draft)
        changes = (
            _keep_order(draft.blocks, pages, start) or _close_gap(draft.blocks, pages, start)
            for start in pages.starts
        )
        if not (any(changes) or _let_heading_go(draft.blocks, pages)):
            return draft, pages


def _keep_order(entries: list[Entry], pages: Pages, start: Start) -> bool:
    """Keep Table 3 behind a Table 2 that floats, and tell whether that changed anything."""
    entry = entries[start.position]
    overtakes = any(
        other.position < start.position
        and other.page > start.page
        and entries[other.position]["kind"] == entry["kind"]
        for other in pages.starts
    )
    if not overtakes or entry["fit"] == "float" or entry.get("waits"):
        return False
    if entry["fit"] != "broken" and _may_float(entries, start.position):
        _float(entries, start.position)
    else:
        entries[start.position - _is_led_in(entries, start.position)]["waits"] = True
        entry["waits"] = True
    return True


def _close_gap(entries: list[Entry], pages: Pages, start: Start) -> bool:
    """Fill the page that a table or picture left for the next, and tell whether it was done."""
    entry, position = entries[start.position], start.position
    before = [end for end in pages.ends if end.position < position]
    if entry["fit"] != "whole" or entry.get("waits") or not before:
        return False
    room = 1 - before[-1].depth
    if before[-1].page == start.page or room < _LARGEST_GAP:
        return False
    spare = room - _SPACE - _HEADING * _is_led_in(entries, position)
    size = entry["size"] * min(0.97, spare / start.height)
    floats = _may_float(entries, position) and position < len(entries) - 1 and start.height < 1
    if entry["kind"] == "picture" and size >= (_GOOD_SCALE if floats else _LEAST_SCALE):
        entry["size"] = size
    elif floats:
        _float(entries, position)
    elif entry["kind"] == "table" and room >= _LEAST_TO_BREAK:
        entry["fit"] = "broken"
    else:
        return False
    return True


def _is_led_in(entries: list[Entry], position: int) -> bool:
    earlier = entries[position - 1] if position else {}
    return bool(earlier.get("kind") == "heading" or earlier.get("leads"))


def _may_float(entries: list[Entry], position: int) -> bool:
    return bool(entries[position]["caption"]) and not _is_led_in(entries, position)


def _float(entries: list[Entry], position: int) -> None:
    """It stays in its section, which alone tells it apart where another has the same caption."""
    entry = entries[position]
    entry["fit"] = "float"
    heading = next((other for other in entries[position:] if other["kind"] == "heading"), {})
    if sum(other.get("topic") == entry["topic"] for other in entries) > 1:
        heading.update(waits=True, may_go=False)
    elif "waits" not in heading:
        heading.update(waits=True, may_go=True)


def _let_heading_go(entries: list[Entry], pages: Pages) -> bool:
    """Let a section start before the last one's floats, where waiting leaves a large gap."""
    for position, entry in enumerate(entries):
        before = [end for end in pages.ends if end.position < position]
        if not (entry.get("may_go") and before) or 1 - before[-1].depth <= _LARGEST_WAIT:
            continue
        if any(own.position < position and own.page > before[-1].page for own in pages.starts):
            entry.update(waits=False, may_go=False)
            return True
    return False
