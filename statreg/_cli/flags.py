"""The functions' options as flags. A flag that is not given leaves the function's own default."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple


class Flag(NamedTuple):
    option: str
    placeholder: str
    help: str
    convert: Callable[[str], Any] = str
    action: str | type[argparse.Action] = "store"
    choices: tuple[str, ...] = ()
    is_required: bool = False


def spelled(option: str) -> str:
    return "--" + option.replace("_", "-")


def _reader(convert: Callable[[str], Any], example: str) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return convert(text)
        except ValueError:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not valid. Give a value such as {example}"
            ) from None

    return read


def _floats(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _pair(text: str) -> tuple[str, str]:
    name, value = text.rsplit("=", 1)
    return name.strip(), value.strip()


def _variable(text: str) -> tuple[str, float | list[float]]:
    name, value = _pair(text)
    values = _floats(value)
    return name, values if len(values) > 1 else values[0]


def _for_column(convert: Callable[[str], Any], text: str) -> Any:
    name, equals, value = text.rpartition("=")
    return {name.strip(): convert(value.strip())} if equals else convert(text)


class _ByColumn(argparse.Action):
    """Keep one value for all columns, or gather a dict of values by column."""

    def __call__(self, parser: Any, found: Any, value: Any, flag: str | None = None) -> None:
        earlier = getattr(found, self.dest)
        if earlier is not None and not (isinstance(earlier, dict) and isinstance(value, dict)):
            parser.error(f"Give {flag} once for all columns, or each time with a column")
        setattr(found, self.dest, value if earlier is None else earlier | value)


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


_WHOLE = _reader(int, "10")
_NUMBER = _reader(float, "0.01")
_NUMBERS = _reader(_floats, "0.3,0.7")
_MATRIX = _reader(lambda text: [_floats(row) for row in text.split(";")], "0,1;4,0")
_VARIABLE = _reader(_variable, "k=3")
_CONTRAST = _reader(_pair, "group=sum")

FILE = (
    Flag("sep", "CHAR", "the character between cells, or tab (default: as found)", _separator),
    Flag("decimal", "MARK", "the decimal mark, . or , (default: as found)"),
    Flag("thousands", "MARK", "the mark between thousands, for numbers such as 1,200"),
    Flag("dayfirst", "", "whether 03/04/2024 is 3 April", action=argparse.BooleanOptionalAction),
    Flag("encoding", "NAME", "the text's encoding, such as cp1252 or cp949 (default: utf-8)"),
    Flag("sheet", "NAME", "the sheet of a workbook (default: the first)"),
    Flag("text", "COLUMN", "keep a column as text, such as 007; repeatable", action="append"),
    Flag("numbers", "COLUMN", "read $950 or 15%% as a number; repeatable", action="append"),
    Flag("dates", "COLUMN", "read 45322 or 20240131 as a date; repeatable", action="append"),
    Flag(
        "na", "CELL", "a missing value, in place of the usual ones; repeatable", str.strip, "append"
    ),
    Flag("skip", "N", "the number of lines above the column names (default: as found)", _WHOLE),
    Flag(
        "drop_line", "N", "leave out line N, such as a row of units; repeatable", _WHOLE, "append"
    ),
)
_ROWS = (
    Flag("weights", "EXPR", "a column, or an R expression such as 1/wt"),
    Flag("subset", "EXPR", 'the rows to use, such as "cyl > 4"'),
    Flag("variables", "NAME=X", "a number that is no column; repeatable", _VARIABLE, "append"),
    Flag("n_jobs", "N", "the number of threads (default: all cores)", _WHOLE),
)
FIT = (
    *_ROWS,
    Flag(
        "contrasts", "TERM=KIND", "treatment, sum, helmert or poly; repeatable", _CONTRAST, "append"
    ),
    Flag("vcov", "KIND", "classical errors (default) or HC0; fit and glm: HC1 to HC4, HAC too"),
    Flag("cluster", "COLUMN", "cluster the errors; twice for two groupings", action="append"),
    Flag("lags", "N", "the lags of HAC errors", _WHOLE),
    Flag("tol", "X", "the tolerance for collinear columns (default: 1e-7)", _NUMBER),
)
GLM = (
    Flag(
        "family",
        "NAME",
        "gaussian (default), binomial, poisson, gamma, inverse_gaussian, quasibinomial, "
        "quasipoisson or negative_binomial",
    ),
    Flag("link", "NAME", "such as logit, probit, log or identity (default: as in R)"),
    Flag("start", "X,X", "a first guess for each coefficient", _NUMBERS),
    *FIT,
)
_MIXED = tuple(flag for flag in FIT if flag.option not in ("vcov", "cluster", "lags"))
LMER = (
    Flag(
        "reml",
        "",
        "estimate by REML (default), or by maximum likelihood",
        action=argparse.BooleanOptionalAction,
    ),
    *_MIXED,
)
GLMER = (
    Flag("family", "NAME", "binomial or poisson", is_required=True),
    Flag("link", "NAME", "such as logit, probit or log (default: as in R)"),
    *_MIXED,
)
POLR = (Flag("link", "NAME", "logit (default), probit or cloglog"), *FIT)
COX = (
    Flag("ties", "NAME", "efron (default) or breslow"),
    *(flag for flag in FIT if flag.option != "lags"),
)
CURVES = (*_ROWS[:3], Flag("level", "X", "of the confidence intervals (default: 0.95)", _NUMBER))
TREE = (
    Flag("method", "NAME", "anova, class, poisson or exp (default: by the response)"),
    *_ROWS,
    Flag("cp", "X", "the least gain that a split must bring (default: 0.01)", _NUMBER),
    Flag("minsplit", "N", "the fewest rows in a node that may split (default: 20)", _WHOLE),
    Flag("minbucket", "N", "the fewest rows in a leaf (default: minsplit / 3)", _WHOLE),
    Flag("maxdepth", "N", "the greatest depth (default: 30)", _WHOLE),
    Flag("maxcompete", "N", "the competing splits to keep (default: 4)", _WHOLE),
    Flag("maxsurrogate", "N", "the surrogate splits to keep (default: 5)", _WHOLE),
    Flag("usesurrogate", "0|1|2", "how surrogates route missing values (default: 2)", _WHOLE),
    Flag("surrogatestyle", "0|1", "how surrogates are ranked (default: 0)", _WHOLE),
    Flag("xval", "N", "the folds of cross-validation (default: 10)", _WHOLE),
    Flag("seed", "N", "draws the folds that R draws after set.seed(N) (default: 0)", _WHOLE),
    Flag("split", "NAME", "gini (default) or information"),
    Flag("prior", "P,P", "the classes' prior probabilities, in level order", _NUMBERS),
    Flag("loss", "ROWS", 'the loss matrix by true class, such as "0,1;4,0"', _MATRIX),
    Flag("cost", "X,X", "a cost for each predictor, in formula order", _NUMBERS),
    Flag("shrink", "X", "the shrinkage of rates in a poisson or exp tree (default: 1)", _NUMBER),
    Flag("pruning", "NAME", "rpart (default), or optimal for true weakest-link pruning"),
)
DESCRIBE = (
    Flag("by", "COLUMN", "describe each group of this column"),
    Flag("tests", "", "add a p-value for each variable", action="store_true"),
    Flag("smd", "", "add standardized mean differences", action="store_true"),
    Flag(
        "summary",
        "[COLUMN=]KIND",
        "mean, median or both; for one column also counts, and repeatable",
        _reader(partial(_for_column, str), "median or age=mean"),
        _ByColumn,
    ),
    Flag(
        "digits",
        "[COLUMN=]N",
        "the decimals of numbers' summaries; for one column repeatable",
        _reader(partial(_for_column, int), "1 or age=1"),
        _ByColumn,
    ),
)

# What is done with a result.
LABELS = Flag("labels", "FILE", "a table of two columns: names, and the words to show for them")
FORMAT = Flag(
    "format", "", "of standard output (default: text)", choices=("text", "markdown", "csv", "json")
)
REPORT = Flag("report", "FILE", "also save a report: .html .docx .pdf .md .tex .txt .xlsx .csv")
OF_REPORT = (
    Flag("title", "TEXT", "the report's title"),
    Flag("author", "TEXT", "the report's author"),
    Flag("date", "TEXT", "the report's date"),
    Flag("audience", "", "analyst adds R's printouts to the report", choices=("reader", "analyst")),
)
SQL = Flag("sql", "", "print one SQL expression that predicts", action="store_true")
SCHEDULER = Flag(
    "scheduler",
    "WHERE",
    "where to fit a folder: threads (default), processes, synchronous, or the address of a Dask "
    "scheduler",
)
SCORING = (
    Flag(
        "keep",
        "COLUMN",
        "print this column, as typed, beside the predictions; repeatable",
        action="append",
    ),
    Flag(
        "probabilities", "", "add each class's probability to the predictions", action="store_true"
    ),
    Flag("output", "FILE", "write the predictions to this .xlsx or .csv file, and print nothing"),
    Flag(
        "unseen",
        "",
        "refuse a level that the model has not seen (default), or take it as missing; "
        "population takes a mixed model's new group as typical",
        choices=("error", "missing", "population"),
    ),
)
WITH_TABLE = (FORMAT, REPORT, *OF_REPORT, LABELS)
WITH_MODEL = (
    *WITH_TABLE,
    Flag("save", "FILE", "also save the model, in a file that ends in .statreg"),
    Flag("rows", "", "save the used columns of the data with the model", action="store_true"),
    Flag("predict", "FILE", "print predictions for this file's rows, not the model"),
    *SCORING,
    Flag(
        "progress",
        "",
        "show a progress bar (default: for long work on a terminal)",
        action=argparse.BooleanOptionalAction,
    ),
)
WITH_COEFFICIENTS = (
    *WITH_MODEL,
    Flag(
        "crosscheck",
        "",
        "refit in statsmodels and compare; exit status 1 if they differ",
        action="store_true",
    ),
)
WITH_TREE = (
    *WITH_MODEL,
    Flag("prune", "", "prune by cross-validated error", choices=("1se", "min")),
)
