"""Messages on standard error. The library words each once, for Python; here they get flags."""

import json
import re
import shlex
import sys

from statreg._cli.commands_table import COMMANDS
from statreg._cli.flags import FILE, LABELS, spelled

_FLAGS = {flag.option: flag for own in COMMANDS.values() for flag in (*own.flags, *FILE, LABELS)}
_RENAMED = {"rule": "prune", "unseen": "unseen"}  # options of methods
_COMMAND_OF = {own.function: name for name, own in COMMANDS.items() if own.operand == "FORMULA"}
_LIST = r'\[(?:(?:\d+|"(?:[^"\\]|\\.)*")(?:, )?)+\]'
_VALUE = rf""""[^"]*"|'[^']*'|{_LIST}|{{[^{{}}]*}}|-?\w+(?:[-.]\w+)*|(?= )"""
_OPTIONS = "|".join([*_FLAGS, *_RENAMED, "rows(?==True)"])
_FITTER = rf'(?<= )(?P<function>{"|".join(_COMMAND_OF)})\((?:family="(?P<family>\w+)")?\)'
# Calls, quotations and paths hold R code or the user's own text, and are passed over whole.
_UNTOUCHED = r"""\w\([^()]*\)|(?<!\w)'[^']*'|“[^”]*”|[^\s"']*[/\\][^\s"']*"""
_TOKEN = re.compile(rf"{_FITTER}|{_UNTOUCHED}|\b(?P<option>{_OPTIONS})=(?P<value>{_VALUE})")


def say(kind: str, message: object) -> None:
    print(f"statreg: {kind}: {with_flags(str(message))}", file=sys.stderr)


def with_flags(message: str) -> str:
    """Respell the options and calls that a message names, as in `skip=2`, for the command line."""
    first, *quoted_formula = message.split("\n")
    return "\n".join([_TOKEN.sub(_respelled, first), *quoted_formula])


def _respelled(token: re.Match[str]) -> str:
    if token["function"]:
        family = f" --family {token['family']}" if token["family"] else ""
        return f"statreg {_COMMAND_OF[token['function']]}{family}"
    return _as_flag(token["option"], token["value"]) if token["option"] else token[0]


def _as_flag(option: str, value: str) -> str:
    if value in ("True", "False"):
        return spelled(option if value == "True" else f"no_{option}")
    if value.startswith("["):
        flag = spelled("drop_line" if option == "skip" else option)
        # Without a space in front, a value such as -- would be taken for a flag.
        items = (re.sub(r"^(?=-\D)", " ", str(item)) for item in json.loads(value))
        return " ".join(f"{flag} {shlex.quote(item)}" for item in items)
    if value.startswith("{"):
        value = _FLAGS[option].placeholder
    if re.fullmatch(r"""["'][\w-]+["']""", value):
        value = value[1:-1]
    return f"{spelled(_RENAMED.get(option, option))} {value}".rstrip()
