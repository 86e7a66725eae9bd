"""What every result can do: print, show in a notebook, and convert to each format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from os import PathLike
from typing import Any, Self

import pandas as pd

from statreg._document.blocks import Block, Bullets, Paragraph, Table, typeset
from statreg._document.captions import with_caption
from statreg._document.inline import NO_PHRASE, Phrase, row_phrase
from statreg._document.text import write_text
from statreg._errors import Note, StatregError

ReaderTable = Callable[[Mapping[str, str]], Table]  # lays a result out, given a report's labels


class Result(ABC):
    """Something that prints as text, shows as HTML in a notebook and saves in every format."""

    _about: tuple[Any, ...] = ()  # the fits whose names it shows, for a report to word them
    _repeats_model = False  # so that a reader gets the model's table in its place
    _for_reader: ReaderTable | None = None  # one table in place of all but its notes
    _given_caption: tuple[str, str | None] | None = None  # with its label

    @abstractmethod
    def _blocks(self) -> tuple[Block, ...]: ...

    def _phrase(self, row: pd.Series) -> str:
        """Word a row of `to_frame()` for `inline`, with the formats of `apa`; "" is no phrase."""
        return ""

    def _main_frame(self) -> pd.DataFrame | None:
        return self.to_frame() if hasattr(self, "to_frame") else None

    def __repr__(self) -> str:
        return write_text(self._blocks())

    def _repr_html_(self) -> str:
        return self.to_html()

    def with_caption(self, text: str, *, label: str | None = None) -> Self:
        r"""Return a copy whose main table has this caption. For a report, it is the title.

        Parameters
        ----------
        text : str
            The caption. If it starts with "Table 2. ", the table gets that number.
        label : str, optional
            The name to refer to the table by: its ``\label`` in LaTeX, and its id in HTML.

        Examples
        --------
        >>> import statreg as sr
        >>> table = sr.describe({"dose": ["low", "high"]}).with_caption("Doses", label="tab:dose")
        >>> print(table.to_latex())
        \begin{table}[htbp]
        \centering
        \caption{Doses}
        \label{tab:dose}
        ...
        """
        captioned = object.__new__(type(self))
        vars(captioned).update(vars(self), _given_caption=(text, label))
        # The copy's own attribute hides the method, whichever subclass wrote that.
        vars(captioned)["_blocks"] = partial(tuple, with_caption(self._blocks(), text, label))
        return captioned

    def inline(self, row: Hashable = None) -> str:
        """Return the figures of a test or an estimate for a sentence, in APA style.

        Such as "OR 2.79, 95% CI 1.29 to 6.05, p = .009" or "F(2, 28) = 7.29, p = .003".

        Parameters
        ----------
        row : str or tuple, optional
            The row's name in `to_frame()`. A result with one test or estimate needs none.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.fit("mpg ~ wt", sr.datasets.load("mtcars")).anova().inline("wt")
        'F(1, 30) = 91.38, p < .001'
        """
        frame = self._main_frame()
        if frame is None:
            raise StatregError(NO_PHRASE)
        return row_phrase(frame, self._phrase, row)

    def to_markdown(self) -> str:
        """Return the result as Markdown, with pipe tables and any figures embedded.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.describe({"dose": ["low", "high", "low"]}).to_markdown())
        | Variable   | Level   |   N |    % |
        |:-----------|:--------|----:|-----:|
        | dose       | high    |   1 | 33.3 |
        |            | low     |   2 | 66.7 |
        """
        from statreg._document.html import data_address
        from statreg._document.markdown import write_markdown

        return write_markdown(typeset(self._blocks()), data_address)

    def to_html(self) -> str:
        """Return the result as a piece of HTML, with its style and figures, for a page of yours.

        Examples
        --------
        >>> import statreg as sr
        >>> "x &lt; 3" in sr.describe({"x < 3": [1.5, 2.5]}).to_html()
        True
        """
        from statreg._document.html import write_html

        return write_html(typeset(self._blocks()))

    def to_latex(self, *, aligned: bool = False) -> str:
        r"""Return the result as a piece of LaTeX, for a document of yours.

        Tables need the package booktabs, and longtable beyond 40 rows. A figure is only named:
        `save` writes a whole document with its figure files.

        Parameters
        ----------
        aligned : bool
            Line numbers up on the decimal point, and set notes to the table's width, as `save`
            does. Your document then needs the packages dcolumn and threeparttable too.

        Examples
        --------
        >>> import statreg as sr
        >>> print(sr.describe({"dose": ["5%", "10%"]}).to_latex())
        \begin{center}
        ...
        \toprule
        Variable & Level & N & \% \\
        \midrule
        dose & 10\% & 1 & 50.0 \\
        ...
        """
        from statreg._document.latex import write_latex

        return write_latex(typeset(self._blocks()), aligned)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the result as a whole document. A save that fails leaves an old file as it was.

        Parameters
        ----------
        path : str or path
            Its ending chooses the format: .txt, .md, .html, .tex, .docx, .pdf, .xlsx or .csv.
            PDF needs the extra ``pdf``. The figures of ``name.md`` or ``name.tex`` go in
            ``name-figures/``. In .xlsx and .csv, numbers are numbers.

        Notes
        -----
        In Word and PDF, a figure or table that would leave a gap at the foot of a page may shrink,
        or let later text go first. Figures, Word and PDF show Korean and other scripts through an
        installed font, or warn that none has them. A .csv file is UTF-8, with the byte order mark
        that Excel needs if the text is not ASCII.

        Examples
        --------
        >>> import statreg as sr
        >>> sr.describe(sr.datasets.load("iris")).save("iris.html")
        """
        from statreg._document.saving import save

        save(self._blocks(), path, self._main_frame)


class TableResult(Result):
    """A result that holds one main table.

    `phrase` words a row of the frame, once `inline` asks. A function of a module, or a partial of
    one, lets the result be pickled.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        blocks: Iterable[Block],
        phrase: Phrase | None = None,
        *,
        about: Iterable[Any] = (),
        for_reader: ReaderTable | None = None,
    ) -> None:
        self._about, self._for_reader = tuple(about), for_reader
        self._wording = phrase
        self._frame = frame
        self._layout = tuple(blocks)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the reader's table as it stands, and not the models behind it."""
        laid_out = self._for_reader and partial(_same_table, self._for_reader({}))
        return vars(self) | {"_about": (), "_for_reader": laid_out}

    def _blocks(self) -> tuple[Block, ...]:
        return self._layout

    def _phrase(self, row: pd.Series) -> str:
        return self._wording(row) if self._wording else ""

    def to_frame(self) -> pd.DataFrame:
        """Return the main table at full precision.

        Examples
        --------
        >>> import statreg as sr
        >>> table = sr.describe(sr.datasets.load("mtcars")).to_frame()
        >>> print(round(table.loc["mpg", "mean"], 6))
        20.090625
        """
        return self._frame.copy()


def _same_table(table: Table, labels: Mapping[str, str]) -> Table:
    return table


def note_blocks(notes: Iterable[Note]) -> tuple[Block, ...]:
    """Lay out a model's notes, to stand under R's lines."""
    messages = tuple(note.message for note in notes)
    return (Paragraph("Notes:"), Bullets(messages)) if messages else ()
