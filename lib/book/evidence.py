"""Show a check and file it under a claim. The kind of evidence is read from the check itself."""

import re
from dataclasses import replace

from IPython.core.formatters import DisplayFormatter
from IPython.display import display

from lib.book.marks import EvidenceMark, split_fine_print
from lib.book.register import FAMILIES, Claim, Note, register
from lib.symbolic import Derivation, Mark, Verdict
from lib.verify import Comparison, MonteCarlo

Check = Derivation | Verdict | Mark | Comparison

EXERCISE_ID = re.compile(r"exercise-\d+\.\d+|midterm\d?-\d+[a-z]?")


def record(claim: str, *checks: Check, family: str | None = None, quiet: bool = False) -> None:
    """File checks that support a claim, under one mark. A symbolic one must have been proved.

    Algebra stays in view unless ``quiet``, and numeric checks fold into the mark.
    ``family`` names the distribution that a proof is limited to.
    """
    if family not in (None, *FAMILIES):
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}.")
    kinds = [_kind(check, "proved") for check in checks]
    if family:
        kinds = [f"proved for {family}" if kind == "proved" else kind for kind in kinds]
    is_note = isinstance(register().get(claim), Note)
    labels = ["example" if is_note and kind == "computed" else kind for kind in kinds]
    _file(claim, checks, kinds, labels, quiet)


def counterexample(claim: str, *checks: Check, quiet: bool = False) -> None:
    """File checks that find a statement failing. A symbolic one must have been refuted."""
    kinds = [_kind(check, "refuted") for check in checks]
    # Filed under a true claim, it shows where that claim stops and is no evidence for it.
    role = "limit shown" if isinstance(register().get(claim), Claim) else "counterexample"
    _file(claim, checks, [f"{role}, {kind}" for kind in kinds], ["counterexample"], quiet)


def _kind(check: Check, status: str) -> str:
    if isinstance(check, Comparison):
        return "simulated" if isinstance(check, MonteCarlo) else "computed"
    if isinstance(check, Mark):
        if not check.correct:
            raise AssertionError(f"This should have been marked right:\n{check!r}")
        return "marked"
    if not isinstance(check, Derivation | Verdict):
        raise TypeError(f"Expected the result of a check, not {type(check).__name__}.")
    if check.status != status:
        raise AssertionError(f"This should have been {status}:\n{check!r}")
    if status == "refuted":
        return "exact"
    return "proved" if check.general else "instance"


def _file(
    claim: str, checks: tuple[Check, ...], kinds: list[str], labels: list[str], quiet: bool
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
            display(bundle, raw=True)
    mark = EvidenceMark(labels, "\n\n".join(dict.fromkeys(filter(None, folded))))
    display(mark, metadata={"evidence": {"id": claim, "kinds": kinds}})


def _as_solution(check: Check) -> Check:
    """Show a mark's working alone, since the book's own answer needs no congratulation."""
    return replace(check, feedback=()) if isinstance(check, Mark) else check
