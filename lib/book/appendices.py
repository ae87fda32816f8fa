"""The parts of the appendices that are written from the ledger.

A comment such as ``<!-- formulas -->`` stands for each part. In a notebook it opens a cell, whose
text a refresh stores, so that the appendix can be read in JupyterLab too.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from os.path import relpath
from pathlib import Path
from statistics import NormalDist

from nbformat import NotebookNode

from lib.book.ledger import Line, count_simulations, ledger
from lib.book.outline import Outline
from lib.book.register import NOTE_KINDS, Claim, Note
from lib.book.theorems import PART, WHOLE, Part, parts
from lib.symbolic.render.prose import listed
from lib.symbolic.render.small_print import stated
from lib.verify.monte_carlo import STANDARD_ERRORS_ALLOWED

RESULTS = ("Theorem", "Lemma", "Corollary")
_PLACEHOLDER = re.compile(r"^<!-- (tally|claims|notes|formulas|data credit) -->$", re.M)


def false_alarm_bound(simulations: int) -> float:
    """Bonferroni's bound on the chance that any of so many true checks fails."""
    return simulations * 2 * NormalDist().cdf(-STANDARD_ERRORS_ALLOWED)


def is_generated(cell: NotebookNode) -> bool:
    """Whether this cell's text is written from the ledger."""
    return cell.cell_type == "markdown" and bool(_PLACEHOLDER.match(cell.source))


class Appendices:
    """The text that follows from these executed notebooks, as MyST or as plain Markdown."""

    def __init__(self, outline: Outline, notebooks: list[NotebookNode], *, myst: bool) -> None:
        self._outline, self._myst = outline, myst
        lines = [line for line in ledger(notebooks) if line.entry.chapter not in outline.dropped]
        claims = [(line.entry, line) for line in lines if isinstance(line.entry, Claim)]
        notes = [(line.entry, line) for line in lines if isinstance(line.entry, Note)]
        self._parts = {
            "tally": f"{self._results(claims)}\n\n{_tally(claims, count_simulations(notebooks))}",
            "claims": "\n\n".join(self._claims(claims)),
            "notes": "\n\n".join(self._notes(notes)),
            "formulas": "\n\n".join(self._formulas([c for c, _ in claims if c.name])),
            "data credit": self._data_credit(),
        }

    def fill_page(self, markdown: str) -> str:
        """Put each part in place of its comment."""
        return _PLACEHOLDER.sub(lambda match: self._parts[match[1]], markdown)

    def fill_cells(self, notebook: NotebookNode) -> None:
        """Rewrite each cell that opens with a comment."""
        for cell in filter(is_generated, notebook.cells):
            comment = cell.source.partition("\n")[0]
            cell.source = f"{comment}\n\n{self.fill_page(comment)}"

    def _data_credit(self) -> str:
        """Each data set's source, under a name that downloads its file."""
        folder = Path(str(files("lib.datasets")))
        credit = (folder / "CREDIT.md").read_text(encoding="utf-8")
        # Sphinx takes a path that starts with a slash to be inside the book.
        place = Path(relpath(folder, self._outline.root)).as_posix()
        return re.sub(r"(?m)^- `(\w+)`", rf"- {{download}}`\1 </{place}/\1.csv>`", credit)

    def _link(self, text: str, entry: Claim | Note) -> str:
        if self._myst:
            return f"[{text}](#claim-{entry.id})"
        place = self._outline.place_of(entry) if isinstance(entry, Claim) else None
        anchor = place.anchor if place else ""
        return f"[{text}](../{self._outline.chapters[entry.chapter].name}#{anchor})"

    def _anchor(self, label: str) -> str:
        return f"({label})=\n" if self._myst else ""

    def _chapter_heading(self, chapter: int) -> str:
        title = self._outline.places[self._outline.chapters[chapter]][0]
        return f"## Chapter {chapter}: {title.heading}"

    def _claims(self, claims: list[tuple[Claim, Line]]) -> Iterator[str]:
        for chapter, members in groupby(claims, lambda pair: pair[0].chapter):
            yield self._chapter_heading(chapter)
            for claim, line in members:
                place = self._outline.place_of(claim)
                where = self._link((place and place.box) or f"Chapter {chapter}", claim)
                printed = [part for part in parts(claim) if not part.is_case]
                checked = "".join(f"\\\n{_in_full(part)}" for part in printed)
                assumes = f" *Assumes* {claim.assumes}." if claim.assumes else ""
                in_words = f"\\\n*Argued in words:* {claim.in_words}." if claim.in_words else ""
                beyond = "" if claim.on_slides else " · beyond the slides"
                yield (
                    f"{self._anchor(f'ledger-{claim.id}')}{claim.statement}{assumes}{checked}"
                    f"{in_words}\\\n"
                    f"{where} · **{line.summary}**{beyond}"
                )

    def _notes(self, notes: list[tuple[Note, Line]]) -> Iterator[str]:
        for kind, heading in NOTE_KINDS.items():
            if members := [(note, line) for note, line in notes if note.kind == kind]:
                yield f"## {heading}"
            for note, line in members:
                yield f"{self._anchor(f'note-{note.id}')}### {note.title}"
                yield f"**On the slide** (*{note.slide}*). {note.on_slide}"
                yield f"**In this book.** {note.correction}"
                if line.found:
                    chapter = self._link(f"Chapter {note.chapter}", note)
                    yield f"**Example.** {note.example} {chapter} runs it."

    def _formulas(self, claims: list[Claim]) -> Iterator[str]:
        for chapter, members in groupby(claims, lambda claim: claim.chapter):
            yield self._chapter_heading(chapter)
            defined: dict[str, str] = {}  # a definition stands until its chapter changes it
            for claim in members:
                printed = [part for part in parts(claim) if not part.is_case]
                printed = [printed[claim.sheet_part - 1]] if claim.sheet_part else printed
                shown = [
                    (x.assumptions(short=True), r", \quad ".join(x.formulas())) for x in printed
                ]
                body = "\\\n  ".join(
                    f"Assumes {assumes}.\\\n  " * bool(assumes) + f"$\\displaystyle {formula}$"
                    for assumes, formula in shown or [(claim.assumes, claim.formula)]
                )
                used = [x for part in printed for x in part.letters()]
                new = [x for x in dict.fromkeys(used) if defined.get(x.lhs.tex) != x.tex]
                notes = [stated(new) and f"here {stated(new)}", claim.letters]
                defined |= {x.lhs.tex: x.tex for x in new}
                notes = [x[:1].upper() + x[1:].removesuffix(".") + "." for x in notes if x]
                letters = "\\\n  " + " ".join(notes) if notes else ""
                gap = " " if body.startswith("Assumes") else "\\\n  "
                yield f"- **{self._link(claim.name, claim)}.**{gap}{body}{letters}"

    def _results(self, claims: list[tuple[Claim, Line]]) -> str:
        """How many of the numbered results the checker proves whole, and which it does not."""
        lines: dict[str, list[Line]] = {
            box: [] for box in self._outline.boxes if box.startswith(RESULTS)
        }
        for claim, line in claims:
            place = self._outline.place_of(claim)
            if place and place.box in lines and claim.needs != "definition":
                lines[place.box].append(line)
        kinds = {box: [line.kinds[:1] for line in own] for box, own in lines.items()}
        whole = [box for box, own in kinds.items() if own and all(x == [WHOLE] for x in own)]
        others = [box for box in kinds if box not in whole]
        part = [box for box in others if [WHOLE] in kinds[box] or [PART] in kinds[box]]
        rest = [box for box in others if box not in part]
        return (
            f"Of the {len(lines)} numbered results, the checker proves {len(whole)} whole."
            + f" It proves a part of {listed(part)}." * bool(part)
            + f" The rest are cited or argued in words: {listed(rest)}." * bool(rest)
        )


def _in_full(part: Part) -> str:
    assumes, letters = part.assumptions(), stated(part.letters())
    return (
        "; ".join(f"${formula}$" for formula in part.formulas())
        + f", where {letters}" * bool(letters)
        + f". *Assumes* {assumes}" * bool(assumes)
        + "."
    )


def _tally(claims: list[tuple[Claim, Line]], simulations: int) -> str:
    on_slides = [line for claim, line in claims if claim.on_slides]
    complete = sum(not line.missing for line in on_slides)
    return (
        f"Of the {len(on_slides)} claims on the slides, {complete} have the evidence they need. "
        f"The book made {simulations} Monte Carlo comparisons, each allowed "
        f"{STANDARD_ERRORS_ALLOWED} standard errors. By the normal approximation, the chance that "
        "any of them would raise a false alarm under fresh seeds is at most "
        f"{false_alarm_bound(simulations):.2%}."
    )
