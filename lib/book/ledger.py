"""Set the evidence found in executed notebooks against what each claim needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from lib.book.register import EVIDENCE_NEEDED, Claim, Note, register


@dataclass(frozen=True)
class Line:
    """A claim or a note on the slides, with the kind of each check that ran for it."""

    entry: Claim | Note
    found: list[str]

    @property
    def missing(self) -> list[str]:
        """The evidence that is needed and did not run."""
        if isinstance(self.entry, Note):
            return [] if self.found or self.entry.kind == "wording" else ["a worked example"]
        if not self.found:
            return sorted(EVIDENCE_NEEDED[self.entry.needs]) or ["a check that uses it"]
        return sorted(EVIDENCE_NEEDED[self.entry.needs] - set(self.found))

    @property
    def summary(self) -> str:
        """What ran and what is missing, in words."""
        kinds = dict.fromkeys(kind.split(",")[0] for kind in self.found)
        ran = ", ".join(kinds) or "nothing ran"
        if isinstance(self.entry, Claim) and self.entry.needs == "definition" and self.found:
            ran = "definition, used"  # a definition is neither proved nor simulated
        return f"{ran}; MISSING {', '.join(self.missing)}" if self.missing else ran


def evidence_in(notebook: NotebookNode) -> Iterator[tuple[str, str]]:
    """The claim id and the kind of each check in a notebook's outputs."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if evidence := output.get("metadata", {}).get("evidence"):
                yield from ((evidence["id"], kind) for kind in evidence["kinds"])


def count_simulations(notebooks: Iterable[NotebookNode]) -> int:
    """How many Monte Carlo comparisons ran, those in exercises and counterexamples included."""
    return sum(kind.endswith("simulated") for each in notebooks for _, kind in evidence_in(each))


def ledger(notebooks: Iterable[NotebookNode]) -> list[Line]:
    """A line for everything in the register."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    for notebook in notebooks:
        for name, kind in evidence_in(notebook):
            found[name].append(kind)
    return [Line(entry, found[name]) for name, entry in register().items()]
