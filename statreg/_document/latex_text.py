"""Text as LaTeX, and the small pieces that prose and tables share."""

import re
import unicodedata
from collections.abc import Iterable

from statreg._document.blocks import Picture, Table, printable

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_MATHS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)) | {
    "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "√": "surd", "∈": "in",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: rf"\ensuremath{{\{name}}}" for sign, name in _MATHS.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": r"\ensuremath{-}",
        "\ufffd": "?",
        "\n": " ",
    }
)


def escape(text: str) -> str:
    escaped = unicodedata.normalize("NFC", printable(text)).translate(_ESCAPES)
    escaped = re.sub(r"(?<!\w)'|'(?!\w)", r"\\textquotesingle{}", escaped)  # or all would close
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or TeX joins the pair into another sign


def environment(name: str, lines: Iterable[str], arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *lines, rf"\end{{{name}}}"])


def caption_lines(block: Table | Picture) -> list[str]:
    label = [rf"\label{{{block.label}}}"] if block.label else []
    return [rf"\caption{{{escape(block.caption)}}}", *label]


def is_captioned(block: Table | Picture) -> bool:
    return bool(block.full_caption or block.label)
