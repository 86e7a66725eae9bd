"""Results that were laid out for an analyst, in a reader's words and numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from statreg._design import INTERCEPT
from statreg._document.blocks import Align, Block, Paragraph, Printout, Table, typeset
from statreg._document.reader_numbers import figure
from statreg._document.rounding import decimals_for, p_cell
from statreg._inference.words import capitalized
from statreg._reporting.glossary import Glossary

_HEADINGS = {
    **{"expression": "Expression", "estimate": "Estimate", "Std. Error": "SE"},
    **dict.fromkeys(("lower.CL", "asymp.LCL", "conf_low"), "CI, from"),
    **dict.fromkeys(("upper.CL", "asymp.UCL", "conf_high"), "CI, to"),
    **{"t.ratio": "t", "z.ratio": "z", "t value": "t", "z value": "z", "F value": "F"},
    **{"Chisq": "χ²", "LR Chisq": "χ²", "LRT": "χ²", "p.value": "p", "p_value": "p"},
    **{"Df": "df", "Res.Df": "Residual df", "std_error": "SE"},
    **{"Resid. Df": "Residual df", "NumDF": "df", "DenDF": "Denominator df"},
    **{"Sum Sq": "Sum of squares", "Sum of Sq": "Sum of squares", "Mean Sq": "Mean square"},
    **{"RSS": "Residual sum of squares", "Resid. Dev": "Residual deviance"},
    **{"npar": "Parameters", "logLik": "Log-likelihood", "-2*log(L)": "Deviance"},
    **{"CP": "Complexity", "nsplit": "Splits", "rel error": "Relative error", "xstd": "SE"},
    **{"xerror": "Cross-validated error", "Mean xerror": "Mean cross-validated error"},
    "GVIF^(1/(2*Df))": "Factor for the SE",
}
_CELLS = {"nonEst": "Not estimable", INTERCEPT: "Intercept", "NULL": "None", "<none>": "None"}
_NAMING = ("Term", "Terms", "Response", "Step")  # columns that hold code
_EXPONENT = re.compile(r"(?<![\w.])-?\d+(?:\.(\d+))?e[-+]\d+(?!\w)")
_P_CLAUSE = re.compile(r"p-value(?::| =)? ?(<?) ?(\d[\d.]*(?:e-\d+)?)")
_ADVICE = re.compile(r" (Use|Give) \w+=[^.]*\.")
_PRUNE = re.compile(r"prune\(leaves=(\d+)\)")
_RESPONSE = re.compile(r"(?<=the response )\S*[(^/].*?(?=\.(?: |$))")  # as Box-Cox advises it
_LISTED = re.compile(
    r"(?:(?<=Variables used: )|(?<=a curve in )|(?<=possible of )|(?<=aliased columns of ))"
    r"(.*?)(?=, which|, on a| are left|;|\.(?: |$))"
)
_LONG_NUMBER = re.compile(r"-?\d{4,}(\.\d+)?")


def restyled(blocks: Sequence[Block], glossary: Glossary) -> list[Block]:
    done: list[Block] = []
    for block, own in ((whole, part) for whole in blocks for part in typeset([whole])):
        match own:
            case Table() if glossary.is_about_models or isinstance(block, Printout):
                done.append(restyled_table(_reworded(own, glossary)))
            case Table():
                done.append(without_exponents(_relabelled(own, glossary)))
            case Paragraph(str(text)) if glossary.is_about_models:
                done = with_note(done, _in_prose(_remark(text, glossary)))
            case _:
                done.append(own)
    return done


def with_note(blocks: Sequence[Block], note: str) -> list[Block]:
    """Tie a remark to the table above it, which may move to another page."""
    if blocks and isinstance(table := blocks[-1], Table):
        return [*blocks[:-1], replace(table, footnotes=(*table.footnotes, note))]
    return [*blocks, Paragraph(note)]


def restyled_frame(table: Table, glossary: Glossary) -> Table:
    """A frame's cells are the user's data, unless they name a model's columns or coefficients."""
    if "std_error" in table.header:  # one of statreg's own
        header = tuple(_HEADINGS.get(name, capitalized(name)) for name in table.header)
        table = _with_p_values(replace(table, header=header))
    rows = tuple((glossary.known(first), *rest) for first, *rest in table.rows)
    return replace(table, header=tuple(map(glossary.labels.column, table.header)), rows=rows)


def _with_p_values(table: Table) -> Table:
    at = table.header.index("p") if "p" in table.header else -1
    exact = next((own.values for own in table.numbers if own.column == at), None)
    if exact is None:
        return table
    pairs = zip(table.rows, exact, strict=True)
    return replace(table, rows=tuple((*row[:at], p_cell(p), *row[at + 1 :]) for row, p in pairs))


def _relabelled(table: Table, glossary: Glossary) -> Table:
    """Give a report's labels to the variables that name a table's rows."""
    words = glossary.labels.column if table.header[0] == "Variable" else glossary.known
    rows = tuple(
        row if at in table.indented else (words(row[0]), *row[1:])
        for at, row in enumerate(table.rows)
    )
    return replace(table, rows=rows, caption=glossary.words(table.caption))


def _remark(text: str, glossary: Glossary) -> str:
    lead, _, rest = text.partition(": ")
    if lead == "Confidence level used":
        return f"CI, {100 * float(rest):g}% confidence interval."
    text = _PRUNE.sub(r"a tree of \1 leaves", _ADVICE.sub("", text))
    text = _RESPONSE.sub(lambda code: glossary.term(code[0]), text)
    each = enumerate(_LISTED.split(text))  # in which the lists are at the odd places
    return "".join((glossary.names if at % 2 else glossary.words)(piece) for at, piece in each)


def restyled_table(table: Table) -> Table:
    """Give p-values three decimals and thousands their commas. No heading may be the user's."""
    columns = [list(column) for column in zip(*table.rows, strict=True)]
    for at, cells in enumerate(columns):
        if table.header[at] in ("p", "p-value"):
            columns[at] = list(map(_p_value, cells))
        elif table.header[at] in ("F", "t", "z", "χ²"):
            columns[at] = list(map(_statistic, cells))
        elif table.align[at] == "decimal":
            columns[at] = list(map(_number, cells))
    rows = tuple(zip(*columns, strict=True))
    header = tuple("p" if words == "p-value" else words for words in table.header)
    footnotes = tuple(map(_in_prose, table.footnotes))
    return without_exponents(replace(table, header=header, rows=rows, footnotes=footnotes))


def without_exponents(table: Table) -> Table:
    def plain(cell: str, side: Align) -> str:
        return cell if side == "left" else _EXPONENT.sub(_in_full, cell)

    return replace(table, rows=tuple(tuple(map(plain, row, table.align)) for row in table.rows))


def _reworded(table: Table, glossary: Glossary) -> Table:
    """Take R's headings, names and significance codes out of one of its tables."""
    has_stars = any(note.startswith("Signif. codes") for note in table.footnotes)
    columns = list(zip(table.header, table.align, zip(*table.rows, strict=True), strict=False))
    if table.spans or not columns or (table.numbers and has_stars):
        return replace(table, caption=glossary.words(table.caption))
    header, cells, align = [], [], []
    for at, (heading, side, own) in enumerate(columns[: -1 if has_stars else None]):
        if heading == "df" and set(own) <= {"Inf", "NA"}:
            continue
        names_terms = side == "left" and (heading in _NAMING or (not heading and not at))
        words = glossary.term if names_terms else glossary.words if side == "left" else str
        words = glossary.estimated if heading == "expression" else words
        cells.append([_CELLS.get(x) or words(x) for x in own])
        header.append("p" if heading.startswith("Pr(") else _HEADINGS.get(heading, heading))
        align.append(side)
    said = "\n".join(own for own in table.footnotes if not own.startswith("Signif. codes"))
    notes = said.replace("Model:\n", "Model: ").splitlines()
    return replace(
        table,
        header=tuple(header),
        rows=tuple(zip(*cells, strict=True)),
        align=tuple(align),
        caption=glossary.words(table.caption),
        footnotes=tuple(_remark(note, glossary) for note in notes),
    )


def _p_value(cell: str) -> str:
    try:
        value = float(cell.removeprefix("<"))
    except ValueError:
        return cell
    return (cell if value > 0.001 else "< 0.001") if cell.startswith("<") else p_cell(value)


def _statistic(cell: str) -> str:
    try:
        return figure(float(cell), 2)
    except ValueError:
        return cell


def _number(cell: str) -> str:
    whole = _LONG_NUMBER.fullmatch(cell)
    return figure(float(cell), len(whole[1] or ".") - 1) if whole else cell


def _in_full(match: re.Match[str]) -> str:
    value = float(match[0])
    return figure(value, decimals_for(value, 1 + len(match[1] or "")))


def _in_prose(text: str) -> str:
    def p_value(match: re.Match[str]) -> str:
        cell = _p_value(match[1] + match[2].rstrip("."))
        return f"p {cell if cell[0] == '<' else f'= {cell}'}{'.' * match[2].endswith('.')}"

    return _EXPONENT.sub(_in_full, _P_CLAUSE.sub(p_value, text))
