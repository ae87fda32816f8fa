"""The one result table, as text, HTML and LaTeX. Every name in it stays plain text."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

_MOST_ROWS = 60
_ROWS_AT_EACH_END = 10
_HEADINGS = {"lower": "2.5%", "upper": "97.5%"}
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}", "`": r"\textasciigrave{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
)


@dataclass(frozen=True)
class Table:
    """Cells that are ready to print. The first cell of each row names it."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]

    def text(self) -> str:
        """For a terminal."""
        grid = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in grid
        ]
        rule = "-" * len(lines[0])
        return "\n".join([self.title, lines[0], rule, *lines[1:], rule, *self.notes])

    def html(self) -> str:
        """For a notebook or a web page, where MathJax must leave a ``$`` alone."""
        left, right = 'style="text-align:left"', 'style="text-align:right;white-space:nowrap"'
        header = "".join(
            f'<th scope="col" {right if j else left}>{html.escape(cell)}</th>'
            for j, cell in enumerate(self.header)
        )
        body = "\n".join(
            f'<tr><th scope="row" {left}>{_html(name)}</th>'
            + "".join(f"<td {right}>{_html(cell)}</td>" for cell in cells)
            + "</tr>"
            for name, *cells in self.rows
        )
        notes = f"<p>{'<br>'.join(map(_html, self.notes))}</p>" if self.notes else ""
        return (
            '<div class="estimates tex2jax_ignore mathjax_ignore" style="overflow-x:auto" '
            f'tabindex="0" role="group" aria-label="{html.escape(self.title)}">\n'
            '<table class="dataframe">'
            f'<caption style="caption-side:top;text-align:left">{_html(self.title)}</caption>\n'
            f"<thead><tr>{header}</tr></thead>\n<tbody>\n{body}\n</tbody></table>{notes}</div>"
        )

    def latex(self) -> str:
        """For a PDF. It needs no package."""
        header, *rows = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in [self.header, *self.rows]
        )
        is_long = max(len(row[0]) for row in [self.header, *self.rows]) > 32
        names = r"p{0.33\linewidth}" if is_long else "l"
        return "\n".join(
            [
                r"\begin{flushleft}\small",
                self.title.translate(_LATEX) + r"\par\nopagebreak\smallskip",
                rf"\begin{{tabular}}{{{names}{'r' * (len(self.header) - 1)}}}",
                *[r"\hline", header, r"\hline", *rows, r"\hline"],
                r"\end{tabular}\par\nopagebreak\smallskip",
                *(note.translate(_LATEX) + r"\par" for note in self.notes),
                r"\end{flushleft}",
            ]
        )


def _html(text: str) -> str:
    # JupyterLab's MathJax ignores no class, but it cannot pair dollar signs across elements.
    return html.escape(text).replace("$", "<span>$</span>")


class Displayed(ABC):
    """A result that shows itself as a `Table` wherever it is printed."""

    @abstractmethod
    def display(self) -> Table:
        """The table to show."""

    def __repr__(self) -> str:
        return self.display().text()

    def _repr_html_(self) -> str:
        return self.display().html()

    def _repr_latex_(self) -> str:
        return self.display().latex()


def estimates_table(title: str, frame: pd.DataFrame, notes: Sequence[str]) -> Table:
    """Round a frame with a ``coef`` column for display, leaving out the middle of a long one."""
    total = len(frame)
    if total > _MOST_ROWS:
        frame = frame.iloc[np.r_[:_ROWS_AT_EACH_END, total - _ROWS_AT_EACH_END : total]]
    rows = [
        [str(name), *_format_row(row)]
        for name, row in zip(frame.index, frame.to_dict("records"), strict=True)
    ]
    header = ["term", *(_HEADINGS.get(column, column) for column in frame.columns)]
    if total > _MOST_ROWS:
        rows.insert(_ROWS_AT_EACH_END, ["..."] * len(header))
        notes = [*notes, f"{len(frame)} of {total:,} rows are shown."]
    return Table(title, header, rows, notes)


def _format_row(row: dict) -> list[str]:
    """Digits far below the standard error are rounding noise, which differs between machines."""
    noise = 1e-9 * row.get("se", 0)
    formats = {"t": format_statistic, "z": format_statistic, "df": format_df, "p": format_pvalue}
    return [
        formats[column](value)
        if column in formats
        else format_number(0.0 if abs(value) < noise else value, row.get("se", 0))
        for column, value in row.items()
    ]


def format_number(value: float, se: float = 0.0) -> str:
    """Four significant digits, or up to eight where the standard error makes them matter.

    Examples
    --------
    >>> format_number(0.48517842), format_number(1987.6543, se=0.02), format_number(3.2e-9)
    ('0.4852', '1987.654', '3.200e-09')
    """
    if math.isnan(value):
        return ""
    if value == 0 or math.isinf(value):
        return f"{abs(value) if value == 0 else value:g}"
    value = _settled(value)
    power = math.floor(math.log10(abs(value)))
    digits = 4
    if 0 < se < math.inf:
        digits = min(max(power - math.floor(math.log10(_settled(se))) + 2, 4), 8)
    if -4 <= power < 9:
        return f"{value:.{max(digits - 1 - power, 0)}f}"
    return f"{value:.{digits - 1}e}"


def format_statistic(value: float) -> str:
    """A test statistic, to two decimals."""
    if math.isnan(value):
        return ""
    return f"{round(_settled(value), 2) + 0.0:.2f}" if abs(value) < 1e6 else f"{value:.2e}"


def format_pvalue(value: float) -> str:
    """A p-value, to four decimals."""
    if math.isnan(value):
        return ""
    return "<0.0001" if value < 1e-4 else f"{_settled(value):.4f}"


def format_df(value: float) -> str:
    """Degrees of freedom, with one decimal unless they are whole."""
    return "" if math.isnan(value) else f"{_settled(value):,.1f}".removesuffix(".0")


def _settled(value: float) -> float:
    """Drop the last digits, so that 0.12345 rounds one way whichever side of it BLAS lands."""
    return float(f"{value:.10g}")
