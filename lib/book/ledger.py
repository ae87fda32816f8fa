"""Set the evidence found in executed notebooks against what each claim needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from lib.book.register import EVIDENCE_NEEDED, Claim, Note, register
from lib.book.theorems import EXTENTS, extent, goals


@dataclass(frozen=True)
class Line:
    """A claim or a note on the slides, with the kind of each check that ran for it."""

    entry: Claim | Note
    found: list[str]
    goals: set[int]  # those of its theorem that were concluded

    @property
    def kinds(self) -> list[str]:
        """What ran, with all the algebra under the one name that it earns."""
        kinds = dict.fromkeys(kind.split(",")[0] for kind in self.found)
        if not isinstance(self.entry, Claim) or kinds.keys().isdisjoint(EXTENTS):
            return list(kinds)
        return [extent(self.entry, self.goals), *(kind for kind in kinds if kind not in EXTENTS)]

    @property
    def missing(self) -> list[str]:
        """The evidence that is needed and did not run."""
        if isinstance(self.entry, Note):
            return [] if self.found or self.entry.kind == "wording" else ["a worked example"]
        needed = EVIDENCE_NEEDED[self.entry.needs]
        if not self.found:
            return sorted(needed) or ["a check that uses it"]
        stated = goals(self.entry)
        unproved = [f"a proof of {x.tree}" for k, x in enumerate(stated) if k not in self.goals]
        if "proved" in needed and not stated:
            unproved = ["a theorem"]
        return unproved + sorted(needed - {"proved", *self.found})

    @property
    def summary(self) -> str:
        """What ran and what is missing, in words."""
        ran = ", ".join(self.kinds) or "nothing ran"
        if isinstance(self.entry, Claim) and self.entry.needs == "definition" and self.found:
            ran = "definition, used"  # a definition is neither proved nor simulated
        return f"{ran}; MISSING {', '.join(self.missing)}" if self.missing else ran


def _filed(notebook: NotebookNode) -> Iterator[dict[str, Any]]:
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            yield from output.get("metadata", {}).get("evidence", ())


def evidence_in(notebook: NotebookNode) -> Iterator[tuple[str, str]]:
    """The claim id and the kind of each check in a notebook's outputs."""
    return ((each["id"], kind) for each in _filed(notebook) for kind in each["kinds"])


def count_simulations(notebooks: Iterable[NotebookNode]) -> int:
    """How many Monte Carlo comparisons ran, those in exercises and counterexamples included."""
    return sum(kind.endswith("simulated") for each in notebooks for _, kind in evidence_in(each))


def ledger(notebooks: Iterable[NotebookNode]) -> list[Line]:
    """A line for everything in the register."""
    lines = {name: Line(entry, [], set()) for name, entry in register().items()}
    for evidence in (each for notebook in notebooks for each in _filed(notebook)):
        if line := lines.get(evidence["id"]):
            line.found.extend(evidence["kinds"])
            line.goals.update(evidence.get("goals", ()))
    return list(lines.values())
