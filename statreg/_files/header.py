"""Which of a file's first records names the columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from statistics import median_high
from typing import NamedTuple

from statreg._errors import DataError
from statreg._files import numbers
from statreg._files.cells import is_gap, is_value, is_word, tidy_all
from statreg._files.reading import Doubt, Options, as_option

HEAD_ROWS = 200  # the records that show a file's layout
_HEAD_COLUMNS = 100
_DASHES = "-–—"  # what a row of units has for a column without one
_NEAR = 10  # rows under the header among which a second header is looked for


class Record(NamedTuple):
    line: int  # from 1, as a spreadsheet numbers its rows
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells up to the last filled one."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def has_values(self) -> bool:
        """Whether it holds numbers or dates. Years do not count, since they are common as names."""
        return any(is_value(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in self.cells)

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class Layout:
    """What the first records of a file show."""

    name: str
    options: Options
    header: Record
    rows: list[Record]
    value_columns: list[int]
    mark: str | None  # the decimal mark that was given, or that the rows show
    doubts: list[Doubt]

    @cached_property
    def names(self) -> list[str]:
        """With "" in front where the header is one short, as from R's write.table."""
        longer = {len(row.cells) - len(self.header.cells) for row in self.rows}
        has_row_labels = longer == {1} and any(row.cells[-1] for row in self.rows)
        return ["", *self.header.cells] if has_row_labels else self.header.cells

    @cached_property
    def shown_names(self) -> list[str]:
        return [name or f"V{at}" for at, name in enumerate(self.names, 1)]

    @cached_property
    def has_dotted_labels(self) -> bool:
        """R labels rows that it repeats 1, 1.1 and so on to 1.10, which are no numbers."""
        is_one_short = len(self.names) > len(self.header.cells)
        return is_one_short and any(re.fullmatch(r"\d+\.\d+", row.cells[0]) for row in self.rows)

    def is_text(self, position: int) -> bool:
        name = self.shown_names[position]
        is_asked = name in self.options.text or name in self.options.text_columns
        is_label = position == 0 and self.has_dotted_labels
        return is_label or (is_asked and not self.asked_kind(position))

    def asked_kind(self, position: int) -> str | None:
        """Return "numbers" or "dates" where the option of that name lists the column."""
        name, options = self.shown_names[position], self.options
        return "numbers" if name in options.numbers else "dates" if name in options.dates else None

    @property
    def likely_mark(self) -> str | None:
        """Between commas or tabs, 1.200 has a decimal point unless the file shows otherwise."""
        return self.mark or (None if self.options.sep == ";" else ".")

    def say(self, message: str, unless_data: Sequence[int] = ()) -> None:
        if unless_data:
            skip = as_option("skip", sorted([*self.options.dropped, *unless_data]))
            message += f" If that is not data, give {skip}."
        self.doubts.append(Doubt(f"{self.name} {message}"))


def survey(name: str, records: Iterable[list[str]], options: Options) -> Layout:
    wanted = ((line, cells) for line, cells in enumerate(records, 1) if options.keeps(line))
    tidied = (Record(line, tidy_all(cells)) for line, cells in wanted)
    head = list(islice((record for record in tidied if record.filled), HEAD_ROWS))
    if not head:
        where = " below the skipped lines" if options.skip or options.dropped else ""
        raise DataError(f"{name} is empty{where}. Check the export or the command that made it.")
    position, other = _find_header(name, head) if options.skip is None else (0, None)
    header = head[position]
    rows = [row for row in head[position + 1 :] if row.cells != header.cells]
    if options.skip is None:
        _refuse_second_header(name, header, rows, options)
    mark = options.decimal_mark or numbers.shown_mark(filled_columns(rows))
    layout = Layout(name, options, header, rows, _value_columns(rows), mark, [])
    over_values = [header.cell(at) for at in layout.value_columns]
    if other:
        layout.say(
            f"may have its names on line {other.line}, but those on line {header.line} were taken. "
            f"Give skip={other.line - 1} for the first, or skip={header.line - 1} for the second."
        )
    elif layout.has_dotted_labels:
        layout.say(
            f"has one name too few on line {header.line}, so its first column labels the rows. "
            "If that holds data, add a name."
        )
    elif all(map(is_value, over_values)) and re.search(r"\d[.,]\d", " ".join(over_values)):
        layout.say(f"has its names on line {header.line}, which looks like data. If so, add names.")
    is_table = options.skip is None and len(header.cells) > 1
    if is_table and rows and not "".join(rows[0].cells).strip(_DASHES):
        layout.say(f"has only dashes on line {rows[0].line}.", unless_data=[rows[0].line])
    return layout


def filled_columns(rows: Sequence[Record]) -> list[list[str]]:
    width = min(_HEAD_COLUMNS, max((row.extent for row in rows), default=0))
    return [[cell for row in rows if not is_gap(cell := row.cell(at))] for at in range(width)]


def _value_columns(rows: Sequence[Record]) -> list[int]:
    """Return the positions of the columns that hold more numbers or dates than words."""
    columns = enumerate(filled_columns(rows[:50]))
    return [at for at, cells in columns if 2 * sum(map(is_value, cells)) > len(cells)]


def _words_over_values(record: Record, below: Sequence[Record]) -> set[str]:
    return {cell for at in _value_columns(below) if is_word(cell := record.cell(at))}


def _find_header(name: str, head: list[Record]) -> tuple[int, Record | None]:
    """Choose the first record as wide as the table, or one above. Give the other too, if unsure."""
    extents = [record.extent for record in head]
    width = max(median_high(extents), median_high(extents[len(extents) // 2 :]))
    comments = len(list(takewhile(lambda r: r.cells[0].startswith("#"), head))) % len(head)
    wide = next((at for at in range(comments, len(head)) if extents[at] >= width), comments)
    if wide == 0:
        return 0, None
    above, lower, below = head[wide - 1], head[wide], head[wide + 1 :]
    is_next, has_holes = above.line == lower.line - 1, "" in lower.cells[1:width]
    if not lower.has_values and _words_over_values(lower, below):
        is_title = wide == comments or above.filled == 1 or above.has_values or not is_next
        if not is_title and (has_holes or not lower.cell(0) or above.filled < above.extent):
            raise _two_headers(name, above, [lower])
        return wide, None
    is_title = above.filled == 1 and width > 2 and not has_holes and not is_value(lower.cell(0))
    if is_title or (wide == comments and len(above.cells) < width - lower.has_values):
        return wide, None
    # Names over a column of notes that has none, or over row labels, are narrower than the table.
    top, highest = (
        wide - 1,
        min([comments, *(at for at in range(comments) if extents[at] >= width)]),
    )
    while top > highest and extents[top - 1] > 1 and head[top - 1].line == head[top].line - 1:
        top -= 1
    upper = head[top]
    is_padded = len(upper.cells) >= width and upper.filled > 1
    if upper.has_values or not (is_padded or (is_next and lower.has_values)):
        return wide, upper
    recurs = any(
        a == b != "" for row in below for a, b in zip(row.cells, lower.cells, strict=False)
    )
    return top, None if lower.has_values or recurs else lower


def _refuse_second_header(name: str, header: Record, rows: list[Record], options: Options) -> None:
    """Look for words over columns of numbers, right under the header or after an empty line."""
    found: list[Record] = []
    for at, row in enumerate(rows[:_NEAR]):
        opens_block = at == 0 or rows[at - 1] in found or row.line > rows[at - 1].line + 1
        if opens_block and not any(map(is_value, row.cells)):
            # One word, such as "absent", is a result; so is a limit, such as "<0.5".
            words = {
                word for word in _words_over_values(row, rows[at + 1 :]) if word[0] not in "<>"
            }
            if len(words.difference(options.missing)) > bool(row.cell(0).strip(_DASHES)):
                found.append(row)
    if found:
        raise _two_headers(name, header, found, options.dropped)


def _two_headers(
    name: str, upper: Record, others: list[Record], dropped: Iterable[int] = ()
) -> DataError:
    lower, last = others[0], others[-1]
    at = max(range(lower.extent), key=lambda at: bool(upper.cell(at) and lower.cell(at)))
    lines = sorted([*dropped, *(row.line for row in others)])
    return DataError(
        f"{name} seems to have {'two' if lower is last else 'several'} header rows: column "
        f"{at + 1} has {upper.cell(at)[:40]!r} on line {upper.line} and {lower.cell(at)[:40]!r} on "
        f"line {lower.line}. Give {as_option('skip', lines)} if the names are on line "
        f"{upper.line}, skip={last.line - 1} if they are on line {last.line}, or "
        f"skip={upper.line - 1} if all below line {upper.line} is data."
    )
