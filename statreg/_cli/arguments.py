"""The parser of the command line, and its help."""

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

from statreg import datasets
from statreg._cli import flags
from statreg._cli.flags import Flag, spelled
from statreg._errors import StatregError, listing, suggestion
from statreg._version import __version__


class Command(NamedTuple):
    purpose: str
    flags: tuple[Flag, ...]
    examples: tuple[str, ...]


COMMANDS = {
    "fit": Command(
        "fit a linear regression, as R's lm does",
        flags.FIT,
        (
            '"mpg ~ wt + factor(cyl)" --dataset mtcars',
            '"log(price) ~ area" homes.xlsx --vcov HC3 --report homes.html',
            '"price ~ area" homes.csv --predict new.csv --format csv',
            '"y ~ ." folder-of-parquet-files --progress',
        ),
    ),
    "glm": Command(
        "fit a generalized linear model, as R's glm does",
        flags.GLM,
        (
            '"am ~ wt" --dataset mtcars --family binomial',
            '"claims ~ age + offset(log(years))" claims.csv --family poisson',
        ),
    ),
    "tree": Command(
        "grow a regression or classification tree, as R's rpart does",
        flags.TREE,
        (
            '"Species ~ ." --dataset iris',
            '"price ~ ." homes.csv --cp 0.001 --prune 1se --report tree.html',
        ),
    ),
    "describe": Command(
        "tabulate descriptive statistics",
        flags.DESCRIBE,
        (
            "--dataset penguins --by species",
            "survey.sav --format markdown",
            "trial.csv --by arm --labels labels.csv --summary median --tests --report table1.docx",
        ),
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        raise StatregError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    # argparse's own subcommands cannot take a flag between the formula and the file.
    if not argv or argv[0] not in COMMANDS:
        _answer_without_command(argv)
    parser = _command_parser(argv[0])
    arguments, unknown = parser.parse_known_intermixed_args(argv[1:])
    if unknown and unknown[0].startswith("-"):
        flag = unknown[0].partition("=")[0]
        owners = [f"statreg {name}" for name in COMMANDS if flag in flags_of(name)]
        remedy = f" It goes with {listing(owners)}." if owners else ""
        remedy = remedy or suggestion(flag, flags_of(argv[0])) or f" See '{parser.prog} --help'."
        raise StatregError(f"{flag} is no option of {parser.prog}.{remedy}")
    if unknown:
        parser.error(f"{unknown[0]!r} is one argument too many. Put the formula in quotation marks")
    return arguments


def flags_of(command: str) -> list[str]:
    """List a command's flags, as its help shows them."""
    return re.findall(r"(?:^  |, )(--[\w-]+)", _command_parser(command).format_help(), re.MULTILINE)


def given(arguments: argparse.Namespace, among: Iterable[Flag]) -> dict[str, Any]:
    """Return the flags that were given, as keyword arguments."""
    values = {flag.option: getattr(arguments, flag.option) for flag in among}
    return {option: value for option, value in values.items() if value is not None}


def _answer_without_command(argv: Sequence[str]) -> NoReturn:
    commands = "\n".join(f"  {name:10}{command.purpose}" for name, command in COMMANDS.items())
    examples = "\n".join(f"  statreg {name} {c.examples[0]}" for name, c in COMMANDS.items())
    parser = _Parser(
        prog="statreg",
        usage="statreg COMMAND [FORMULA] [FILE] [options]",
        description=f"R-style regression, trees and reports.\n\ncommands:\n{commands}",
        epilog=f"examples:\n{examples}\n\n'statreg COMMAND --help' lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"statreg {__version__}")
    parser.parse_known_args(argv[:1] or ["--help"])
    near = suggestion({"lm": "fit", "rpart": "tree"}.get(argv[0], argv[0]), COMMANDS)
    parser.error(f"{argv[0]!r} is no command.{near} Start with one of {', '.join(COMMANDS)}")


def _command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    is_model = name != "describe"
    parser = _Parser(
        prog=f"statreg {name}",
        usage=f"statreg {name} {'FORMULA ' * is_model}[FILE | --dataset NAME] [options]",
        description=f"{command.purpose[0].upper()}{command.purpose[1:]}.",
        epilog="examples:\n" + "\n".join(f"  statreg {name} {line}" for line in command.examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=name, predict=None, labels=None, crosscheck=False, scheduler=None)
    if is_model:
        parser.add_argument("formula", metavar="FORMULA", help="an R formula, in quotation marks")
    _add_data(parser, takes_folder=name in ("fit", "glm"))
    model = parser.add_argument_group("model" if is_model else "table")
    _add_flags(model, command.flags)
    if name == "tree":
        model.add_argument("--prune", choices=["1se", "min"], help="prune by cross-validated error")
    _add_output(parser.add_argument_group("output"), name)
    _add_flags(parser.add_argument_group("reading the file"), flags.FILE)
    return parser


def _add_data(parser: _Parser, takes_folder: bool) -> None:
    kinds = "a CSV, TSV, Excel, Parquet, Stata, SPSS or .rds file; - or nothing for standard input"
    folder = "; or a folder of Parquet or CSV files, to fit through Dask" * takes_folder
    parser.add_argument("file", metavar="FILE", nargs="?", help=kinds + folder)
    names = ", ".join(datasets.names())
    parser.add_argument("--dataset", metavar="NAME", help=f"example data in place of FILE: {names}")
    if takes_folder:
        parser.add_argument(
            "--scheduler",
            metavar="WHERE",
            help="where to fit a folder: threads (default), processes, synchronous, or the "
            "address of a Dask scheduler",
        )


def _add_flags(group: Any, added: Iterable[Flag]) -> None:
    for flag in added:
        value = {"metavar": flag.placeholder, "type": flag.convert} if flag.placeholder else {}
        group.add_argument(spelled(flag.option), help=flag.help, action=flag.action, **value)


def _add_output(group: Any, name: str) -> None:
    add = group.add_argument
    add(
        "--format",
        choices=["text", "markdown", "csv", "json"],
        default="text",
        help="of standard output (default: text)",
    )
    add("--report", metavar="FILE", help="also save a report: .html .docx .pdf .md .tex .txt .xlsx")
    if name == "describe":
        return
    add("--predict", metavar="FILE", help="print predictions for this file's rows, not the model")
    if name == "tree":
        add(
            "--unseen",
            choices=["error", "missing"],
            default="error",
            help="how --predict treats a level that the tree has not seen (default: error)",
        )
    else:
        add(
            "--crosscheck",
            action="store_true",
            help="refit in statsmodels and compare; exit status 1 if they differ",
        )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a progress bar (default: for long work on a terminal)",
    )
