"""One description of a result, shown as text, as Markdown, as HTML and as LaTeX for the PDF."""

from __future__ import annotations

import html
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lib.symbolic.render.latex import Latex
from lib.symbolic.render.plain import Plain
from lib.symbolic.render.printer import Printer
from lib.symbolic.render.prose import prose_tex, prose_text, stretches, unicode_math, words
from lib.symbolic.syntax import tree as t

_PAGE = 72  # characters to a line of the PDF
_MARKS = {"proved": "✓", "refuted": "✗", "undecided": "?"}
# JupyterLab reads no stylesheet of ours. An inline block drops to the next line if it does not fit.
_STYLES = {
    "chain": "margin:0.5em 0;overflow-x:auto;overflow-y:hidden",
    "chain-line": "padding:0.25em 0 0.25em 1em",
    "chain-math": "display:inline-block;min-width:45%;margin-right:1em",
    "chain-reason": "display:inline-block;margin-left:1em;font-size:0.9em",
    "chain-mark": "margin-right:0.5em",
    "chain-value": "display:inline-block;margin:0.25em 1em",
}


class Markup(NamedTuple):
    """How text and mathematics are put inside HTML."""

    text: Callable[[str], str]
    math: Callable[[str], str]

    def prose(self, sentence: str) -> str:
        return "".join(self.math(s) if m else self.text(s) for s, m in stretches(sentence))


def _inert(text: str) -> str:
    """Text in which neither Markdown nor a typesetter finds anything to act on."""
    special = r"[&<>`*_\[\]{}~|@#$\\]|:(?=\S)|(?<=\w)\.(?=[^\W\d]{2})|^[-+=]"
    escaped = re.sub(special, lambda match: f"&#{ord(match[0])};", text)
    return re.sub("&#(36|92);", r"<span>\g<0></span>", escaped)


# JupyterLab escapes mathematics itself, so here a space is what keeps < from opening a tag.
MARKDOWN = Markup(_inert, lambda tex: "$" + re.sub(r"([<&])(?! )", r"\1 {}", tex) + "$")
HTML = Markup(_inert, lambda tex: rf'<span class="math">\({html.escape(tex)}\)</span>')


class Passage(ABC):
    """A paragraph or a display."""

    @abstractmethod
    def as_text(self) -> str: ...

    @abstractmethod
    def as_html(self, markup: Markup) -> str: ...

    @abstractmethod
    def as_latex(self) -> list[str]:
        """The lines, each of which fits the page."""


class Report(ABC):
    """A result that displays itself."""

    @abstractmethod
    def passages(self) -> Sequence[Passage]:
        """What to show, in order."""

    def html(self) -> str:
        r"""The result as HTML, with its mathematics in ``\( \)`` in elements of class "math"."""
        return "\n".join(passage.as_html(HTML) for passage in self.passages())

    def __repr__(self) -> str:
        return as_text(self.passages())

    def _repr_markdown_(self) -> str:
        return "\n\n".join(passage.as_html(MARKDOWN) for passage in self.passages())

    def _repr_latex_(self) -> str:
        lines = " \\\\\n".join(f"&{line}" for each in self.passages() for line in each.as_latex())
        return f"$$\n\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n$$"


def as_text(passages: Iterable[Passage]) -> str:
    """Passages for a terminal or an error message."""
    return "\n".join(passage.as_text() for passage in passages)


@dataclass(frozen=True)
class Paragraph(Passage):
    """Text with ``$math$``, after a few words in bold.

    A quiet paragraph is in small print, and the PDF has the mark of the evidence in its place.
    """

    text: str
    heading: str = ""
    quiet: bool = False

    def as_text(self) -> str:
        text = prose_text(f"{self.heading} {self.text}")
        return textwrap.fill(text, 96, break_long_words=False, break_on_hyphens=False)

    def as_html(self, markup: Markup) -> str:
        bold = "**{}** " if markup is MARKDOWN else "<strong>{}</strong> "
        text = (self.heading and bold.format(markup.prose(self.heading))) + markup.prose(self.text)
        text = f"<small>{text.strip()}</small>" if self.quiet else text.strip()
        return text if markup is MARKDOWN else f"<p>{text}</p>"

    def as_latex(self) -> list[str]:
        return [] if self.quiet else _sentence_lines(f"{self.heading} {self.text}", _PAGE)


class Row(NamedTuple):
    """A line of a chain. One that `continues` shows only the sign and right side of its relation.

    A formula that continues is said to equal the line above. The mark is "", "proved",
    "refuted" or "undecided".
    """

    tree: t.Written
    reason: str = ""
    mark: str = ""
    continues: bool = False

    def terms(self, printer: Printer) -> list[str]:
        """The formula in the parts between which it may break."""
        terms = printer.terms(self.tree)
        if self.continues and isinstance(self.tree, t.Relation):
            return terms[len(printer.terms(self.tree.lhs)) :]
        return [f"= {terms[0]}", *terms[1:]] if self.continues else terms


@dataclass(frozen=True)
class Chain(Passage):
    """Lines of working, each with its reason beside it or, where there is no room, beneath it."""

    rows: Sequence[Row]

    def as_text(self) -> str:
        printer, is_marked = Plain(), any(row.mark for row in self.rows)
        formulas = [
            f"{_MARKS.get(row.mark, ' ')} " * is_marked
            + "  " * row.continues
            + " ".join(row.terms(printer))
            for row in self.rows
        ]
        explained = [len(x) for x, row in zip(formulas, self.rows, strict=True) if row.reason]
        column = max((length for length in explained if length <= 50), default=0)
        lines = []
        for formula, row in zip(formulas, self.rows, strict=True):
            lead = formula.ljust(column) if len(formula) <= column else f"{formula}\n{'':{column}}"
            lines.append(f"{lead}    [{prose_text(row.reason)}]" if row.reason else formula)
        return "\n".join(lines)

    def as_html(self, markup: Markup) -> str:
        printer, lines = Latex(*(row.tree for row in self.rows)), []
        for row in self.rows:
            # An empty group keeps the space round a sign that opens a part.
            terms = (
                markup.math(r"\displaystyle " + "{}" * bool(count or row.continues) + term)
                for count, term in enumerate(row.terms(printer))
            )
            mark = row.mark and _element("chain-mark", _MARKS[row.mark], f' title="{row.mark}"')
            line = _element("chain-math", mark + "<wbr>".join(terms))
            line += row.reason and _element("chain-reason", markup.prose(row.reason))
            status = row.mark and f' data-mark="{row.mark}"'
            status += " data-continues" * row.continues
            lines.append(_element("chain-line", line, status, "div"))
        return _element("chain", "\n".join(["", *lines, ""]), tag="div")

    def as_latex(self) -> list[str]:
        printer, lines = Latex(*(row.tree for row in self.rows)), []
        for row in self.rows:
            first, *rest = _packed(row.terms(printer), _PAGE, unicode_math)
            lines += [r"\quad {}" * row.continues + first, *(rf"\qquad {{}}{x}" for x in rest)]
            remark = " ".join(filter(None, [row.reason, row.mark and f"({row.mark})"]))
            remark = remark and f"[{remark}]"
            if remark and len(unicode_math(lines[-1]) + prose_text(remark)) < _PAGE - 8:
                lines[-1] += rf" \qquad {prose_tex(remark)}"
            else:
                lines += [rf"\qquad\qquad {line}" for line in _sentence_lines(remark, _PAGE - 10)]
        return lines


@dataclass(frozen=True)
class Formulas(Passage):
    """Short formulas side by side. A string is LaTeX of our own making, and never a user's."""

    formulas: Sequence[t.Written | str]

    def _tex(self) -> list[str]:
        return [each if isinstance(each, str) else each.tex for each in self.formulas]

    def as_text(self) -> str:
        return "\n".join(f"  {unicode_math(x) if isinstance(x, str) else x}" for x in self.formulas)

    def as_html(self, markup: Markup) -> str:
        values = (_element("chain-value", markup.math(rf"\displaystyle {x}")) for x in self._tex())
        return _element("chain", "\n".join(["", *values, ""]), tag="div")

    def as_latex(self) -> list[str]:
        return _packed([rf"\quad {tex}" for tex in self._tex()], _PAGE - 12, unicode_math)


def _element(name: str, content: str, attributes: str = "", tag: str = "span") -> str:
    return f'<{tag} class="{name}"{attributes} style="{_STYLES[name]}">{content}</{tag}>'


def _sentence_lines(sentence: str, room: int) -> list[str]:
    return list(map(prose_tex, _packed(words(sentence), room, prose_text)))


def _packed(parts: Iterable[str], room: int, looks: Callable[[str], str]) -> list[str]:
    """Parts joined into as few lines as fit, measured by how they look as text."""
    lines: list[str] = []
    used = room
    for part in parts:
        width = len(looks(part)) + 1
        if used + width > room:
            lines.append(part)
            used = width
        else:
            lines[-1] += " " + part
            used += width
    return lines
