"""Text as LaTeX, and the small pieces that prose and tables share."""

import re
import unicodedata
from collections.abc import Iterable

from statreg._document.blocks import Picture, Table, printable
from statreg._document.console import display_width

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_MATHS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)) | {
    "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "√": "surd", "∈": "in",
    "×": "times",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: rf"$\{name}$" for sign, name in _MATHS.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
        "\ufffd": "?",
        "\n": " ",
    }
)
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_SPACED_SIGNS = {
    r"\textless{} ": "$<$ ",
    r"\textgreater{} ": "$>$ ",
    r" \textasciitilde{} ": r" $\sim$ ",
}
# The widths in LaTeX's own font, in ems, of the signs that differ much from a digit.
_EMS = {
    sign: width
    for signs, width in {
        ".,:;'il[]": 0.28, " fj": 0.33, "()rst": 0.39, "*†ce": 0.45,
        "w": 0.72, "-+=×": 0.78, "m%": 0.84, "<>MW": 1,
    }.items()
    for sign in signs
}  # fmt: skip


def ems(text: str) -> float:
    """Estimate the width of text."""
    return sum(
        _EMS.get(sign, 0.74 if sign.isupper() else 0.5 * display_width(sign)) for sign in text
    )


def escape(text: str) -> str:
    escaped = unicodedata.normalize("NFC", printable(text)).translate(_ESCAPES)
    escaped = re.sub(r"(?<!\w)'|'(?!\w)", r"\\textquotesingle{}", escaped)  # or all would close
    escaped = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda up: f"$^{{{up[0].translate(_LOWERED)}}}$", escaped)
    escaped = re.sub(r"(?<= )-(?=\.?\d)", "$-$", escaped)
    for text, maths in _SPACED_SIGNS.items():
        escaped = escaped.replace(text, maths)
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or TeX joins the pair into another sign


def guarded(line: str) -> str:
    """Keep the line break, rule or item before a line from taking its [ or * as an option."""
    return "{}" + line if line.startswith(("[", "*")) else line


def environment(name: str, lines: Iterable[str], arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *lines, rf"\end{{{name}}}"])


def caption_lines(block: Table | Picture) -> list[str]:
    label = [rf"\label{{{block.label}}}"] if block.label else []
    return [rf"\caption{{{escape(block.caption)}}}", *label]


def is_captioned(block: Table | Picture) -> bool:
    return bool(block.full_caption or block.label)
