"""The parser of the command line, and its help."""

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from statreg import datasets
from statreg._cli import flags
from statreg._cli.commands_table import COMMANDS, Command
from statreg._cli.flags import Flag, spelled
from statreg._errors import StatregError, listing, suggestion
from statreg._version import __version__

_OPERANDS = {"FORMULA": "an R formula, in quotation marks", "MODEL": "a file that --save wrote"}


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
    by_function = {"lm": "fit"} | {command.function: name for name, command in COMMANDS.items()}
    near = suggestion(by_function.get(argv[0], argv[0]), COMMANDS)
    parser.error(f"{argv[0]!r} is no command.{near} Start with one of {', '.join(COMMANDS)}")


def _command_parser(name: str) -> _Parser:
    command = COMMANDS[name]
    operands = [command.operand] if command.operand else []
    if command.reads_data:
        operands.append("[FILE | --dataset NAME]")
    parser = _Parser(
        prog=f"statreg {name}",
        usage=f"statreg {name} {' '.join(operands)} [options]",
        description=f"{command.purpose[0].upper()}{command.purpose[1:]}.",
        epilog="examples:\n" + "\n".join(f"  statreg {name} {line}" for line in command.examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    # Every command's arguments have every flag, so that no step has to ask which it has.
    offered = (flag for own in COMMANDS.values() for flag in own.actions)
    absent = dict.fromkeys(
        ("model", "file", "dataset", "scheduler", *(flag.option for flag in offered))
    )
    parser.set_defaults(command=name, **absent)
    if command.operand:
        parser.add_argument(
            command.operand.lower(), metavar=command.operand, help=_OPERANDS[command.operand]
        )
    if command.reads_data:
        _add_data(parser, command)
    _add_flags(parser.add_argument_group("options of the function"), command.flags)
    _add_flags(parser.add_argument_group("output"), command.actions)
    if command.reads_data:
        _add_flags(parser.add_argument_group("reading the file"), flags.FILE)
    return parser


def _add_data(parser: _Parser, command: Command) -> None:
    kinds = "a CSV, TSV, Excel, Parquet, Stata, SPSS or .rds file; - or nothing for standard input"
    if command.takes_folder:
        kinds += "; or a folder of Parquet or CSV files, to fit through Dask"
        _add_flags(parser, [flags.SCHEDULER])
    parser.add_argument("file", metavar="FILE", nargs="?", help=kinds)
    names = ", ".join(datasets.names())
    parser.add_argument("--dataset", metavar="NAME", help=f"example data in place of FILE: {names}")


def _add_flags(group: Any, added: Iterable[Flag]) -> None:
    for flag in added:
        value: dict[str, Any] = (
            {"metavar": flag.placeholder, "type": flag.convert} if flag.placeholder else {}
        )
        if flag.choices:
            value = {"choices": flag.choices}
        value["required"] = flag.is_required
        group.add_argument(spelled(flag.option), help=flag.help, action=flag.action, **value)
