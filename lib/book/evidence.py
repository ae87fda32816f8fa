"""Show a check and file it under a claim. The kind of evidence is read from the check itself."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from IPython import get_ipython
from IPython.core.formatters import DisplayFormatter
from IPython.display import display

from lib.book.marks import EvidenceMark, split_fine_print
from lib.book.register import Claim, Note, register
from lib.book.theorems import PART, STEPS, WHOLE, Proof, concluded, extent, proof_of
from lib.practice.derivations import as_task
from lib.symbolic import Derivation, Mark, Verdict
from lib.symbolic.worksheet import Report
from lib.verify import Comparison, MonteCarlo

Check = Derivation | Report | Verdict | Mark | Comparison


class _Record(NamedTuple):
    evidence: dict[str, Any]  # for the ledger
    labels: list[str]
    findings: str


_UNMARKED: list[_Record] = []  # those of the cell that is running
_CONCLUDED: defaultdict[str, set[int]] = defaultdict(set)
EXERCISE_ID = re.compile(r"exercise-\d+\.\d+|midterm\d?-\d+[a-z]?")


def record(claim: str, *checks: Check, quiet: bool = False) -> None:
    """File checks for a claim, under the cell's mark. A symbolic one must have been proved.

    Algebra stays in view unless ``quiet``, and numeric checks fold into the mark. A claim is marked
    "proved" only by algebra that concludes its theorem.
    """
    kinds = [_kind(check, "proved") for check in checks]
    entry, found = register().get(claim), list[int]()
    if isinstance(entry, Claim):
        proofs = [check for check in checks if isinstance(check, Proof)]
        found = sorted({goal for proof in proofs for goal in concluded(entry, proof)})
        if (name := extent(entry, found)) == PART:  # the cell that finishes a proof says "proved"
            name = extent(entry, {*found, *_CONCLUDED[claim]})
        _CONCLUDED[claim].update(found)
        kinds = [name if kind == "proved" else kind for kind in kinds]
    labels = ["example" if isinstance(entry, Note) and x == "computed" else x for x in kinds]
    _file(claim, checks, {"kinds": kinds, "goals": found}, labels, quiet)


def prove(claim: str, working: str, *checks: Check, part: int = 1, quiet: bool = False) -> None:
    """Check a worksheet in the setting of a claim's theorem, and record it with any more checks."""
    record(claim, proof_of(claim, working, part), *checks, quiet=quiet)


def counterexample(claim: str, *checks: Check, quiet: bool = False) -> None:
    """File checks that find a statement failing. A symbolic one must have been refuted."""
    kinds = [_kind(check, "refuted") for check in checks]
    # Filed under a true claim, it shows where that claim stops and is no evidence for it.
    role = "limit shown" if isinstance(register().get(claim), Claim) else "counterexample"
    _file(claim, checks, {"kinds": [f"{role}, {x}" for x in kinds]}, ["counterexample"], quiet)


def _kind(check: Check, status: str) -> str:
    if isinstance(check, Comparison):
        return "simulated" if isinstance(check, MonteCarlo) else "computed"
    if isinstance(check, Mark):
        if not check.correct:
            raise AssertionError(f"This should have been marked right:\n{check!r}")
        return "marked"
    if not isinstance(check, Derivation | Report | Verdict):
        raise TypeError(f"Expected the result of a check, not {type(check).__name__}.")
    if check.status != status:
        raise AssertionError(f"This should have been {status}:\n{check!r}")
    if status == "refuted":
        return "exact"
    return "proved" if check.general else "instance"


def _file(
    claim: str, checks: tuple[Check, ...], evidence: dict[str, Any], labels: list[str], quiet: bool
) -> None:
    if claim not in register() and not EXERCISE_ID.fullmatch(claim):
        raise ValueError(f"{claim!r} is not in the register of claims, lib/book/claims.")
    if not checks:
        raise ValueError(f"No check was given for {claim!r}.")
    folded = []
    for check in map(_as_solution, checks):
        bundle, _ = DisplayFormatter().format(check)
        if quiet or isinstance(check, Comparison):
            folded.append(bundle["text/markdown"])
        else:
            bundle["text/markdown"], fine_print = split_fine_print(bundle["text/markdown"])
            folded.append(fine_print)
            if bundle["text/markdown"]:
                display(bundle, raw=True, metadata=_to_try(claim, check))
    if PART in labels and (rest := _in_words(claim)):
        folded.append(f"*Argued in words:* {rest}.")
    findings = "\n\n".join(dict.fromkeys(filter(None, folded)))
    _UNMARKED.append(_Record({"id": claim, **evidence}, labels, findings))
    if get_ipython() is None:
        _show_mark()


def _show_mark() -> None:
    """End a cell with one mark for all that it recorded."""
    records = _UNMARKED.copy()
    _UNMARKED.clear()
    finished = {each.evidence["id"] for each in records if WHOLE in each.labels}
    labels = [
        _as_marked(label, each.evidence["id"])
        for each in records
        for label in each.labels
        if label != PART or each.evidence["id"] not in finished
    ]
    if records:
        mark = EvidenceMark(labels, [each.findings for each in records])
        display(mark, metadata={"evidence": [each.evidence for each in records]})


def _as_marked(label: str, claim: str) -> str:
    """A mark says "proved in part" only if the ledger will, and not on the way to a whole proof."""
    return STEPS if label == PART and not _in_words(claim) else label


def _in_words(claim: str) -> str:
    """The part of a claim that no cell proves."""
    return entry.in_words if isinstance(entry := register().get(claim), Claim) else ""


def _to_try(claim: str, check: Check) -> dict[str, object]:
    """A proof in text, from which the site makes "Try it yourself", or None if it cannot."""
    if not (isinstance(check, Derivation | Report) and check.status == "proved"):
        return {}
    task = as_task(check)
    return {"derivation": task and {"claim": claim, **task}}


def _as_solution(check: Check) -> Check:
    """Show a mark's working alone, since the book's own answer needs no congratulation."""
    return replace(check, feedback=()) if isinstance(check, Mark) else check


if shell := get_ipython():
    shell.events.register("post_execute", _show_mark)
