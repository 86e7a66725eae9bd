"""Results that were laid out for an analyst, in a reader's words and numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from statreg._contract import Fitted, Parametric
from statreg._design import INTERCEPT, Labels
from statreg._document.blocks import Block, Paragraph, Printout, Table, typeset
from statreg._document.captions import main_table
from statreg._document.reader_numbers import figure
from statreg._document.rounding import decimals_for, p_cell
from statreg._errors import StatregError
from statreg._formula import Chain, parse_expression
from statreg._inference.words import parameter_parts

_HEADINGS = {
    **{"expression": "Expression", "estimate": "Estimate", "Std. Error": "SE"},
    **dict.fromkeys(("lower.CL", "asymp.LCL"), "CI, from"),
    **dict.fromkeys(("upper.CL", "asymp.UCL"), "CI, to"),
    **{"t.ratio": "t", "z.ratio": "z", "t value": "t", "z value": "z", "F value": "F"},
    **{"Chisq": "χ²", "LR Chisq": "χ²", "p.value": "p", "Df": "df", "Res.Df": "Residual df"},
    **{"Resid. Df": "Residual df", "NumDF": "df", "DenDF": "Denominator df"},
    **{"Sum Sq": "Sum of squares", "Sum of Sq": "Sum of squares", "Mean Sq": "Mean square"},
    **{"RSS": "Residual sum of squares", "Resid. Dev": "Residual deviance"},
    **{"npar": "Parameters", "logLik": "Log-likelihood", "-2*log(L)": "Deviance"},
}
_CELLS = {"nonEst": "Not estimable", INTERCEPT: "Intercept", "NULL": "None", "<none>": "None"}
_EXPONENT = re.compile(r"(?<![\w.])-?\d+(?:\.(\d+))?e[-+]\d+(?!\w)")
_P_CLAUSE = re.compile(r"p-value(?::| =)? ?(<?) ?(\d[\d.]*(?:e-\d+)?)")
_ADVICE = re.compile(r" (Use|Give) \w+=[^.]*\.")
_COMPOUND_NAME = re.compile(r"\w+(?:[_.]\w+)+")
_LONG_NUMBER = re.compile(r"-?\d{4,}(\.\d+)?")
_WORDS_AND_BRACKET = re.compile(r"^[\w ]*\w \(")
_CALL_AND_LEVEL = re.compile(r"(.*[)`])([^)`]+)")


class Glossary:
    """Words for the names that R's tables show."""

    def __init__(self, fits: Sequence[Fitted], given: Mapping[str, str] | None) -> None:
        own = {name: words for fit in fits for name, words in fit.schema.labels.items()}
        self.labels, self._coefficients = Labels({**own, **(given or {})}), dict[str, str]()
        self._expressions = dict[str, str]()
        for fit in fits:
            labels = Labels.of(fit.schema, given)
            for code, node in fit.schema.formula.variables.items():
                if not code.replace(".", "_").isidentifier():
                    self._expressions[code] = labels.expression(node)
            for parameter in fit.parameters if isinstance(fit, Parametric) else ():
                assert isinstance(fit, Parametric)
                parts = parameter_parts(fit, labels, parameter)
                self._coefficients[parameter.name] = " × ".join(parts)

    def note(self, text: str) -> str:
        lead, _, names = text.partition(": ")
        if lead == "Response":
            return f"{lead}: {', '.join(map(self.term, names.split(', ')))}"
        if lead == "Confidence level used":
            return f"CI, {100 * float(names):g}% confidence interval."
        if lead.startswith("Model ") and " ~ " in names and (terms := self._terms(names)):
            return f"{lead}: {terms}"
        for code in sorted(self._expressions, key=len, reverse=True):
            text = text.replace(code, self._expressions[code])
        return _COMPOUND_NAME.sub(lambda name: self.labels.column(name[0]), text)

    def _terms(self, formula: str) -> str:
        """List the terms of a formula that only adds them; "" for any other."""
        terms = formula.partition(" ~ ")[2].split(" + ")
        if any(
            re.search(r"[|*/^]| - |^[0.]$", own) or own.count("(") != own.count(")")
            for own in terms
        ):
            return ""
        return "no variables" if terms == ["1"] else "; ".join(map(self.term, terms))

    def relabelled(self, table: Table) -> Table:
        """Give a report's labels to the rows and columns of a table that was made without them."""

        def words(cell: str) -> str:
            name, colon, level = cell.partition(": ")
            return self._expressions.get(name, self.labels.column(name)) + colon + level

        rows = tuple(
            row if at in table.indented else (words(row[0]), *row[1:])
            for at, row in enumerate(table.rows)
        )
        spans = tuple(replace(span, text=words(span.text)) for span in table.spans)
        header = tuple(map(words, table.header))
        return replace(table, header=header, rows=rows, spans=spans, caption=words(table.caption))

    def term(self, name: str) -> str:
        if name in self._coefficients:
            return self._coefficients[name]
        if name in self.labels.words.values() or _WORDS_AND_BRACKET.search(name):
            return name  # a label already, though "Age (years)" would parse as a call
        try:
            node = parse_expression(name)
        except StatregError:
            parts = _CALL_AND_LEVEL.fullmatch(name)
            return f"{self.term(parts[1])}: {parts[2]}" if parts else name
        if isinstance(node, Chain):
            is_term = set(node.operators) == {":"}
            return " × ".join(map(self.labels.expression, node.operands)) if is_term else name
        return self.labels.expression(node)


def restyled(blocks: Sequence[Block], glossary: Glossary) -> Iterator[Block]:
    has_printout = any(isinstance(block, Printout) for block in blocks)
    for block in blocks:
        if isinstance(block, Printout) and block.for_reader:
            yield restyled_table(_captioned_as(block, block.for_reader(glossary.labels.words)))
            continue
        for own in typeset([block]):
            if isinstance(own, Table):
                is_from_r = isinstance(block, Printout) or own.header[:1] == ("Term",)
                yield restyled_table(
                    _reworded(own, glossary) if is_from_r else glossary.relabelled(own)
                )
            elif isinstance(own, Paragraph) and isinstance(own.text, str):
                is_remark = has_printout and own is block
                text = glossary.note(_ADVICE.sub("", own.text)) if is_remark else own.text
                yield Paragraph(_in_prose(text))
            else:
                yield own


def _captioned_as(printout: Printout, table: Table) -> Table:
    """Keep what `with_caption` gave the printout."""
    given = main_table([printout]) if printout.caption else None
    return replace(table, caption=given.caption, label=given.label) if given else table


def restyled_table(table: Table) -> Table:
    """Give p-values three decimals, thousands their commas, and no number an exponent."""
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
    return replace(
        table, header=header, rows=rows, footnotes=tuple(map(_in_prose, table.footnotes))
    )


def _reworded(table: Table, glossary: Glossary) -> Table:
    """Take R's headings, names and significance codes out of one of its tables."""
    has_stars = any(note.startswith("Signif. codes") for note in table.footnotes)
    columns = list(zip(table.header, table.align, zip(*table.rows, strict=True), strict=False))
    if table.spans or not columns or (table.numbers and has_stars):
        return table
    header, cells, align = [], [], []
    for at, (heading, side, own) in enumerate(columns[: -1 if has_stars else None]):
        if heading == "df" and set(own) <= {"Inf", "NA"}:
            continue
        if side == "left" and (heading == "Term" or (not heading and not at)):
            own = tuple(_CELLS.get(cell) or glossary.term(cell) for cell in own)
        elif side == "left":
            own = tuple(glossary.labels.level(heading, cell) if cell else "" for cell in own)
        else:
            own = tuple(_CELLS.get(cell, cell) for cell in own)
        words = "p" if heading.startswith("Pr(") else _HEADINGS.get(heading)
        header.append(words or (glossary.term(heading) if side == "left" and heading else heading))
        cells.append(own)
        align.append(side)
    notes = [glossary.note(own) for own in table.footnotes if not own.startswith("Signif. codes")]
    rows = tuple(zip(*cells, strict=True))
    return replace(
        table, header=tuple(header), rows=rows, align=tuple(align), footnotes=tuple(notes)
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
    if whole := _LONG_NUMBER.fullmatch(cell):
        return figure(float(cell), len(whole[1] or ".") - 1)
    return _EXPONENT.sub(_in_full, cell)


def _in_full(match: re.Match[str]) -> str:
    value = float(match[0])
    return figure(value, decimals_for(value, 1 + len(match[1] or "")))


def _in_prose(text: str) -> str:
    def p_value(match: re.Match[str]) -> str:
        cell = _p_value(match[1] + match[2].rstrip("."))
        return f"p {cell if cell[0] == '<' else f'= {cell}'}{'.' * match[2].endswith('.')}"

    return _EXPONENT.sub(_in_full, _P_CLAUSE.sub(p_value, text))
