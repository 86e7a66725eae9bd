"""CSV and its relatives."""

import io
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from statreg._errors import DataError
from statreg._files import dates, grid, numbers
from statreg._files.bulk import IrregularError, read_in_bulk
from statreg._files.cells import is_gap, is_value
from statreg._files.header import HEAD_ROWS, survey
from statreg._files.reading import Options, Reading
from statreg._files.records import split
from statreg._files.source import Source

_SEPARATORS = "\t;|,"  # the earlier wins a tie, because names and numbers often hold commas
_QUOTED = re.compile(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"(?![^\s,;|])')
_CELL = "\1"  # stands for a quoted cell while separators are counted


def read_delimited(source: Source, options: Options) -> Reading:
    source, data = _as_standard_csv(source, options)
    head = _head(data, options)
    sep, *rivals = [options.sep] if options.sep else _best_separators(head, options)
    layout = survey(source.name, split(head, sep)[0], replace(options, sep=sep))
    if rivals and layout.mark != ",":
        choices = f"sep={json.dumps(sep)} or sep={json.dumps(rivals[0])}"
        doubt = f"its lines fit {rivals[0]!r} too" if rivals[0] in head else "may be one column"
        layout.say(f"was split at {sep!r}, but {doubt}. Give {choices}.")
    with suppress(IrregularError):
        return read_in_bulk(source, data, layout)
    records, is_closed = split(data.decode("utf-8-sig"), sep)
    if not is_closed:
        raise DataError(
            f"A cell on line {len(records)} of {source.name} does not end. Close or remove the "
            "quotation mark that opens it."
        )
    return grid.read_records(layout, records)


def _as_standard_csv(source: Source, options: Options) -> tuple[Source, bytes]:
    """Turn the text into UTF-8, and the \\" of R's write.table into the usual doubled mark."""
    data = saved = source.read()
    if options.encoding != "utf-8":
        data = data.decode(options.encoding).encode()
    if re.match(rb"[^\0\r\n]*+\0+[^\0\r\n]", data):
        raise UnicodeError  # UTF-16, or no text
    if b"\\" in data and b'\\"' in data:
        spellings = [text := data.decode("utf-8-sig"), text.replace('\\"', '""')]
        fitting = [each for each in spellings if '"' not in _QUOTED.sub("", each)]
        if not fitting and text.startswith('"'):
            raise DataError(
                f'{source.name} has \\" both inside cells and at their end, so it is unclear where '
                "they end. In R, save it with write.csv()."
            )
        data = [*fitting, text][0].encode()
    return source if data is saved else replace(source, content=data), data


def _head(data: bytes, options: Options) -> str:
    lines, wanted = [], float(HEAD_ROWS)
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=""), 1):
        lines.append(line)
        if options.keeps(number) and line.strip(_SEPARATORS + " \r\n"):
            wanted -= min(max(1, len(line) / 200), 16)  # of long lines, fewer will do
        if wanted <= 0:
            break
    return "".join(lines)


def _best_separators(head: str, options: Options) -> list[str]:
    """List the separators that most lines have equally often, outside quotation marks."""
    masked = io.StringIO(_QUOTED.sub(_CELL, head) if '"' in head else head, newline=None)
    lines = [line for at, line in enumerate(masked, 1) if options.keeps(at) and line.strip()]
    first, *rows = [line.strip() for line in lines] or [""]
    if all(is_gap(row) or numbers.is_number(row) for row in rows):
        splitting = "," if rows else _SEPARATORS
        if not re.search(f"[{splitting}]|{_CELL} ", lines[0] if lines else ""):
            return ["\t"]  # one column, whose commas are inside numbers
        if ", " in first and "," in "".join(rows):
            return [",", ";"]  # "weight, kg" over 61,5 may be one column too
    scores = {sep: _evenness([line.strip(" \n") for line in lines], sep) for sep in _SEPARATORS}
    # Spaces also stand between words, so they need quotation marks or numbers beside them.
    has_numbers = " " in first and any(map(is_value, rows[-1].split() if rows else ()))
    if _CELL in first or (has_numbers and max(scores.values()) < 1 and not dates.match(rows[-1])):
        spaced = _evenness([" ".join(line.split()) for line in lines], " ")
        scores[" "] = spaced if spaced == 2 else 0
    best = max(scores, key=scores.__getitem__)
    return [sep for sep in scores if scores[sep] == 2 and sep != " "] or [best]


def _evenness(lines: list[str], sep: str) -> float:
    """Score from 0 to 2 how many lines a separator splits, and into equal numbers of cells."""
    gap = "" if sep == " " else " *"
    inside_cell = re.compile(
        f"[^ {sep}]{gap}{_CELL}|{_CELL}{gap}[^ {sep}]"
    )  # a quoted cell stands alone
    counts = [
        0 if _CELL in line and inside_cell.search(line) else line.count(sep) for line in lines
    ]
    if len(counts) > 1 and counts[0] == counts[1] - 1 and (counts[0] or lines[0] == _CELL):
        counts[0] += 1  # R's header, one short
    splitting = Counter(filter(None, counts))
    even = max(splitting.values(), default=0)
    return (splitting.total() + even) / len(lines) if splitting.total() > (len(lines) > 1) else 0
