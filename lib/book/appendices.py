"""The parts of the appendices that are written from the ledger, as MyST Markdown."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from statistics import NormalDist

from lib.book.ledger import Line
from lib.book.register import NOTE_KINDS, Claim, Note
from lib.verify.monte_carlo import STANDARD_ERRORS_ALLOWED


def generated_text(lines: list[Line], simulations: int) -> dict[str, str]:
    """The text for each ``<!-- placeholder -->`` that an appendix may hold."""
    claims = [(line.entry, line) for line in lines if isinstance(line.entry, Claim)]
    notes = [(line.entry, line) for line in lines if isinstance(line.entry, Note)]
    on_slides = [(claim, line) for claim, line in claims if claim.on_slides]
    beyond = [(claim, line) for claim, line in claims if not claim.on_slides]
    complete = sum(not line.missing for _, line in on_slides)
    return {
        "tally": (
            f"In this build, {complete} of the {len(on_slides)} claims on the slides have the "
            f"evidence they need. The book made {simulations} Monte Carlo comparisons, each "
            f"allowed {STANDARD_ERRORS_ALLOWED} standard errors. By the normal approximation, the "
            "chance that any of them would raise a false alarm under fresh seeds is at most "
            f"{false_alarm_bound(simulations):.2%}."
        ),
        "claims on the slides": _ledger_table(on_slides),
        "claims beyond the slides": _ledger_table(beyond),
        "data credit": files("lib.datasets").joinpath("CREDIT.md").read_text(encoding="utf-8"),
        "notes": "\n\n".join(_notes(notes)),
        "formulas": "\n\n".join(_formulas(claims)),
    }


def false_alarm_bound(simulations: int) -> float:
    """Bonferroni's bound on the chance that any of so many true checks fails."""
    return simulations * 2 * NormalDist().cdf(-STANDARD_ERRORS_ALLOWED)


def _link(text: str, line: Line) -> str:
    return f"[{text}](#claim-{line.entry.id})" if line.found else text


def _table(widths: str, rows: list[tuple[str, ...]]) -> str:
    cells = "\n".join("* - " + "\n  - ".join(row) for row in rows)
    options = f":header-rows: 1\n:widths: {widths}\n:class: longtable compact"
    return f":::{{list-table}}\n{options}\n\n{cells}\n:::"


def _ledger_table(claims: list[tuple[Claim, Line]]) -> str:
    rows = [
        (
            str(claim.chapter),
            _link(claim.id, line),
            claim.statement + (f" *Assumes* {claim.assumes}." if claim.assumes else ""),
            line.summary,
        )
        for claim, line in claims
    ]
    return _table("6 22 52 20", [("Ch.", "Claim", "Statement", "What ran"), *rows])


def _notes(notes: list[tuple[Note, Line]]) -> Iterator[str]:
    for kind, heading in NOTE_KINDS.items():
        yield f"## {heading}"
        for note, line in notes:
            if note.kind == kind:
                yield f"(note-{note.id})=\n### {note.title}"
                yield f"**On the slide** (*{note.slide}*; `{note.id}`). {note.on_slide}"
                yield f"**In this book.** {note.correction}"
                if line.found:
                    chapter = _link(f"Chapter {note.chapter}", line)
                    yield f"**Example.** {note.example} {chapter} runs it."


def _formulas(claims: list[tuple[Claim, Line]]) -> Iterator[str]:
    parts = groupby(claims, lambda pair: "Least squares" if pair[0].chapter <= 10 else "Likelihood")
    for part, members in parts:
        rows = [
            (_link(claim.name, line), str(claim.chapter), f"${claim.formula}$", claim.assumes)
            for claim, line in members
            if claim.formula
        ]
        yield f"## {part}"
        yield _table("19 6 44 31", [("Result", "Ch.", "Formula", "Assumes"), *rows])
