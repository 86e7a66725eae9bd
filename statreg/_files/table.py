"""`read_table`, and the choice of a reader by the file's ending."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from statreg._errors import DataError, StatregError, suggestion
from statreg._files.cells import tidy
from statreg._files.delimited import read_delimited
from statreg._files.r_objects import read_r
from statreg._files.reading import Options, Reading, as_option
from statreg._files.source import Source, locate
from statreg._files.spreadsheet import read_spreadsheet
from statreg._files.typed import read_arrow, read_labelled

_READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_spreadsheet),
    **dict.fromkeys([".parquet", ".pq", ".feather", ".arrow"], read_arrow),
    **dict.fromkeys([".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"], read_labelled),
    **dict.fromkeys([".rds", ".rda", ".rdata"], read_r),
}
_TYPES = ("text", "numbers", "dates")  # the options that list columns


def read_table(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    skip: int | Sequence[int] | None = None,
    thousands: str | None = None,
    dayfirst: bool | None = None,
    text: Sequence[str] = (),
    numbers: Sequence[str] = (),
    dates: Sequence[str] = (),
    na: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read a table from a file, as people really save them.

    The file's ending gives the format: Excel or OpenDocument, Parquet, Feather, Stata, SPSS, SAS,
    R's .rds and .RData, or else text such as CSV. It may be compressed (.gz, .bz2, .xz, .zip).
    In text and spreadsheets, a title, empty rows and spaces around cells are passed over, and
    numbers, booleans, dates and missing values are recognised in their usual spellings.

    Parameters
    ----------
    path : str or path
        A local file.
    sep : str, optional
        The character between cells. By default comma, semicolon, tab, bar or space, whichever fits.
    decimal : {".", ","}, optional
        The decimal mark, where the file does not show it.
    encoding : str, default "utf-8"
        The encoding of the text, such as "cp1252" or "cp949". It is never guessed.
    sheet : str or int, optional
        A sheet's name, or its position from 0 as in pandas. By default the first that holds cells.
    skip : int or list of int, optional
        The number of lines above the column names; or the lines to leave out, counted from 1.
    thousands : {",", ".", " ", "'"}, optional
        The mark between thousands, where the file does not show it.
    dayfirst : bool, optional
        Whether 03/04/2024 is 3 April, where no other date in its column settles that.
    text : list of str, optional
        The columns that stay text, so that 007 keeps its zeros.
    numbers : list of str, optional
        The columns to read as numbers, though their cells hold a currency or a unit. As in a
        spreadsheet, 15% is 0.15.
    dates : list of str, optional
        The columns to read as dates, though they hold numbers: a spreadsheet's 45322, or 20240131.
    na : list of str, optional
        The cells that count as missing, in place of the usual list ("", "NA", "N/A" and others).

    Returns
    -------
    pandas.DataFrame
        A first column without a name, as R and pandas write row labels, becomes the index.
        `attrs["labels"]` has the columns' labels, where a Stata, SPSS, SAS or R file has any.

    Raises
    ------
    DataError
        If the file is damaged or ambiguous. The message names the option that settles it.

    Warns
    -----
    StatregWarning
        If a line was left out, or a column that looks like numbers or dates had to stay text.

    Notes
    -----
    Lines are numbered from 1, as a spreadsheet numbers its rows, so a line break inside a quoted
    cell does not count.

    Giving one of `decimal` and `thousands` implies the other. Among numbers, dates and booleans, an
    empty cell is missing whatever `na` lists.

    A file is read fastest if every line below the names is a full row. Empty lines, short rows,
    remarks and totals make it a few times slower. It is much slower if some cells also hold line
    breaks, or if the first row is short, because every cell must then be read as text first.

    Where two separators fit equally well, tab is preferred to semicolon, bar and comma. Remarks
    below the table are left out if they follow an empty line, have no separators, or are a phrase
    under numbers. Subtotals are kept if only some add up, if they stand above their rows, or if
    they are full rows under one recurring label. Levels are compared for their spelling in columns
    of up to 200 levels.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import statreg as sr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "doses.csv")
    ...     _ = path.write_text("Trial 7\\n\\ndose; day\\n1,5; 31.01.2024\\nn/a; 01.02.2024\\n")
    ...     sr.read_table(path)
       dose        day
    0   1.5 2024-01-31
    1   NaN 2024-02-01
    """
    if not isinstance(path, str | os.PathLike):
        raise StatregError(f"read_table takes the path of a file, not a {type(path).__name__}.")
    above, dropped = (None, skip) if isinstance(skip, Iterable) else (skip, ())
    options = Options(sep, decimal, thousands, dayfirst, encoding, sheet, above, frozenset(dropped))
    options = replace(
        options,
        text=_as_cells(text),
        numbers=_as_cells(numbers),
        dates=_as_cells(dates),
        na=None if na is None else _as_cells(na),
    )
    source = locate(Path(path))
    refuse_idle_options(source, options)
    return read(source, options).checked()


def _as_cells(given: object) -> list[str]:
    cells = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [tidy(str(cell)) for cell in cells]


def read(source: Source, options: Options) -> Reading:
    reading = _read_format(source, options)
    frame = reading.frame
    typed = () if options.every_row else (*options.text, *options.numbers, *options.dates)
    for name in (*typed, *options.keep):
        if name not in frame.columns:
            near = suggestion(name, map(str, frame.columns))
            raise DataError(f"{source.name} has no column {name!r}.{near}")
    return reading if reading.kept is not None else replace(reading, kept=frame[list(options.keep)])


def _read_format(source: Source, options: Options) -> Reading:
    try:
        return _READERS.get(source.suffix, read_delimited)(source, options)
    except (StatregError, ImportError, MemoryError, PermissionError):
        raise
    except UnicodeError as error:
        raise DataError(
            f"{source.name} is not {options.encoding} text. Save it as UTF-8, or give its "
            'encoding: encoding="cp1252" for Western Windows, encoding="cp949" for Korean Windows, '
            'or encoding="utf-16" for Excel\'s Unicode text. If it is no text at all, give the '
            "file the ending of its format, such as .xlsx or .parquet."
        ) from error
    except Exception as error:  # each library has its own errors for a damaged file
        if source.suffix not in _READERS:
            raise
        raise DataError(
            f"{source.name} cannot be read as a {source.suffix} file ({error}). Check that it is "
            "complete, and that its ending matches its format."
        ) from error


def refuse_idle_options(source: Source, options: Options) -> None:
    reader = _READERS.get(source.suffix, read_delimited)
    if reader is read_delimited:
        idle = ["sheet"]
    elif reader is read_spreadsheet:
        idle = ["sep"]
    else:
        idle = ["sheet", "sep", "skip", "decimal", "thousands", "dayfirst", *_TYPES, "na"]
    given = vars(options) | {option: vars(options)[option] or None for option in _TYPES}
    given |= {"skip": sorted(options.dropped)} if options.dropped else {}
    for option in idle:
        if (value := given[option]) is not None:
            spelled = as_option(option, value) if isinstance(value, list) else f"{option}={value!r}"
            raise StatregError(f"{spelled} has no meaning for {source.name}. Leave it out.")
