"""Show a check and file it under a claim. The kind of evidence is read from the check itself."""

import re
from dataclasses import replace

from IPython.display import Markdown, display

from lib.book.register import FAMILIES, Claim, register
from lib.symbolic import Derivation, Mark, Verdict
from lib.verify import Comparison, MonteCarlo

Check = Derivation | Verdict | Mark | Comparison

EXERCISE_ID = re.compile(r"exercise-\d+\.\d+|midterm-\d+[a-z]?")


def record(claim: str, *checks: Check, family: str | None = None) -> None:
    """Show checks that support a claim. A symbolic one must have been proved.

    ``family`` names the distribution that a proof is limited to.
    """
    if family not in (None, *FAMILIES):
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}.")
    kinds = [_kind(check, "proved") for check in checks]
    if family:
        kinds = [f"proved for {family}" if kind == "proved" else kind for kind in kinds]
    _file(claim, checks, kinds, f"✓ `{claim}` · {', '.join(dict.fromkeys(kinds))}")


def counterexample(claim: str, *checks: Check) -> None:
    """Show checks that find a statement failing. A symbolic one must have been refuted."""
    kinds = [_kind(check, "refuted") for check in checks]
    # Filed under a true claim, it shows where that claim stops and is no evidence for it.
    role = "limit shown" if isinstance(register().get(claim), Claim) else "counterexample"
    _file(claim, checks, [f"{role}, {kind}" for kind in kinds], f"`{claim}` · {role}")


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


def _file(claim: str, checks: tuple[Check, ...], kinds: list[str], label: str) -> None:
    if claim not in register() and not EXERCISE_ID.fullmatch(claim):
        raise ValueError(f"{claim!r} is not in the register of claims, lib/book/claims.")
    if not checks:
        raise ValueError(f"No check was given for {claim!r}.")
    display(*map(_as_solution, checks))
    display(Markdown(label), metadata={"evidence": {"id": claim, "kinds": kinds}})


def _as_solution(check: Check) -> Check:
    """Show a mark's working alone, since the book's own answer needs no congratulation."""
    return replace(check, feedback=()) if isinstance(check, Mark) else check
