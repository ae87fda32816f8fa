"""The one result table, as text, HTML and LaTeX. Every name in it stays plain text."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

_HEADINGS = {"lower": "2.5%", "upper": "97.5%"}
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}", "`": r"\textasciigrave{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
)
_FIGURES = _LATEX | {ord("-"): r"\ensuremath{-}"}


class Displayed(ABC):
    """A result that shows itself as a `Table` wherever it is printed."""

    @abstractmethod
    def display(self) -> "Table":
        """The table to show."""

    def __repr__(self) -> str:
        return self.display().text()

    def _repr_html_(self) -> str:
        return self.display().html()

    def _repr_latex_(self) -> str:
        return self.display().latex()


@dataclass(frozen=True, repr=False)
class Table(Displayed):
    """Cells that are ready to print. The first cell of each row names it.

    A rule sets off the rows from `foot` on, if it is given.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]
    foot: int | None = None

    def display(self) -> "Table":
        return self

    def text(self) -> str:
        """For a terminal."""
        grid = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in grid
        ]
        rule = "-" * max(map(len, lines))
        return "\n".join(
            [self.title, lines[0], rule, *self._ruled(lines[1:], rule), rule, *self.notes]
        )

    def html(self) -> str:
        """For a notebook or a web page, where MathJax must leave a ``$`` alone."""
        left, right = 'style="text-align:left"', 'style="text-align:right;white-space:nowrap"'
        header = "".join(
            f'<th scope="col" {right if j else left}>{html.escape(cell)}</th>'
            for j, cell in enumerate(self.header)
        )
        rows = [
            f'<tr><th scope="row" {left}>{html.escape(name)}</th>'
            + "".join(f"<td {right}>{html.escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for name, *cells in self.rows
        ]
        body = "\n".join(self._ruled(rows, '</tbody><tbody style="border-top:1px solid">'))
        title = html.escape(self.title)
        notes = f"<p>{'<br>'.join(map(html.escape, self.notes))}</p>" if self.notes else ""
        return (
            '<div class="estimates tex2jax_ignore mathjax_ignore" style="overflow-x:auto" '
            f'tabindex="0" role="group" aria-label="{title}">\n'
            '<table class="dataframe">'
            f'<caption style="caption-side:top;text-align:left">{title}</caption>\n'
            f"<thead><tr>{header}</tr></thead>\n<tbody>\n{body}\n</tbody></table>{notes}</div>"
        )

    def latex(self) -> str:
        """For a PDF. It needs no package, and is one box, as Jupyter Book sets it as math."""
        grid = [self.header, *self.rows]
        header, *rows = (
            r"\raggedright "
            + " & ".join([name.translate(_LATEX), *(cell.translate(_FIGURES) for cell in cells)])
            + r" \\"
            for name, *cells in grid
        )
        is_long = max(len(row[0]) for row in grid) > 28
        columns = (r"p{0.28\linewidth}" if is_long else "l") + "r" * (len(self.header) - 1)
        return "\n".join(
            [
                r"\mbox{\begin{minipage}{0.98\linewidth}\small\raggedright",
                self.title.translate(_LATEX) + r"\endgraf\smallskip",
                rf"\begin{{tabular}}{{{columns}}}",
                *[r"\hline", header, r"\hline", *self._ruled(rows, r"\hline"), r"\hline"],
                r"\end{tabular}\endgraf\smallskip",
                *(note.translate(_LATEX) + r"\endgraf" for note in self.notes),
                r"\end{minipage}}",
            ]
        )

    def _ruled(self, rows: list[str], rule: str) -> list[str]:
        return rows if self.foot is None else [*rows[: self.foot], rule, *rows[self.foot :]]


def shown_rows(total: int) -> np.ndarray:
    """The positions of the rows that a table prints: all, or the two ends of a long one."""
    return np.arange(total) if total <= 60 else np.r_[:10, total - 10 : total]


def estimates_table(
    title: str, frame: pd.DataFrame, notes: Sequence[str], total: int | None = None
) -> Table:
    """Round a frame with a ``coef`` column. With `total`, it holds only the `shown_rows`."""
    total = total or len(frame)
    shown = frame.take(shown_rows(len(frame)))
    rows = [
        [str(name), *format_row(row)]
        for name, row in zip(shown.index, shown.to_dict("records"), strict=True)
    ]
    is_prediction = "lower" in frame and "p" not in frame
    headings = (_HEADINGS | {"coef": "prediction"}) if is_prediction else _HEADINGS
    header = ["row" if is_prediction else "term", *(headings.get(c, c) for c in frame.columns)]
    if total > len(rows):
        rows.insert(len(rows) // 2, ["..."] * len(header))
        notes = [*notes, f"{len(shown)} of {total:,} rows are shown."]
    return Table(title, header, rows, notes)


def format_row(row: dict) -> list[str]:
    """An estimate, its standard error and its interval all end at the same decimal place.

    That place shows four digits of the larger of the first two and three of the standard error.
    Rounding noise, which differs between machines, lies far below it.
    """
    se = row.get("se", 0.0)
    se = se if 0 < se < math.inf else 0.0
    size = max(abs(row["coef"]), se)
    place = None
    if 1e-4 <= size < 1e9 and se > 1e-7 * size:
        place = max(3 - _power(size), 2 - _power(se), 0)
    formats = {"t": format_statistic, "z": format_statistic, "df": format_df, "p": format_pvalue}

    def format_cell(column: str, value: float) -> str:
        if column in formats:
            return formats[column](value)
        if place is None or not math.isfinite(value):
            return format_number(0.0 if abs(value) < 1e-13 * size else value)
        return _fixed(value, place)

    return [format_cell(column, value) for column, value in row.items()]


def format_number(value: float) -> str:
    """Four significant digits, or every digit before the point.

    Examples
    --------
    >>> format_number(0.48517842), format_number(-31987.65), format_number(3.2e-9)
    ('0.4852', '-31988', '3.200e-09')
    """
    if value == 0 or not math.isfinite(value):
        return _fixed(value, 0)
    if -4 <= (power := _power(value)) < 9:
        return _fixed(value, max(3 - power, 0))
    return f"{_settled(value):.3e}"


def _power(value: float) -> int:
    return math.floor(math.log10(abs(_settled(value))))


def format_statistic(value: float) -> str:
    """A test statistic, to two decimals."""
    return f"{value:.2e}" if abs(value) >= 1e6 else _fixed(value, 2)


def format_pvalue(value: float) -> str:
    """A p-value, to four decimals."""
    return "<0.0001" if value < 1e-4 else _fixed(value, 4)


def format_df(value: float) -> str:
    """Degrees of freedom, with one decimal unless they are whole."""
    return "" if math.isnan(value) else f"{_settled(value):,.1f}".removesuffix(".0")


def format_fit_statistic(name: str, value: float) -> str:
    """A measure of fit, in the way that its name calls for."""
    if name.endswith("p-value"):
        return format_pvalue(value)
    if name.endswith("df"):
        return format_df(value)
    if name.endswith("R-squared"):
        return _fixed(value, 4)
    return format_number(value) if name.endswith("error") else format_statistic(value)


def _fixed(value: float, places: int) -> str:
    return "" if math.isnan(value) else f"{_settled(value):z.{places}f}"


def _settled(value: float) -> float:
    """Drop the last digits, so that 0.12345 rounds one way whichever side of it BLAS lands."""
    return float(f"{value:.10g}")
