"""The next line of a model proof, after what a student has written."""

from __future__ import annotations

from lib.practice import leaps, working
from lib.practice.question import Question
from lib.symbolic.render.report import Chain, Paragraph, Passage, Row
from lib.symbolic.syntax import tree as t
from lib.symbolic.worksheet import Line


def next_line(asked: Question, text: str) -> tuple[list[Passage], str]:
    """The hint, and its line as she could type it."""
    hers = working.read(asked, text).steps
    for chain in working.chains(leaps.model(asked.problem)):
        done = _written(chain, hers)
        if all(done):
            continue
        # The first gap that follows a line of hers, so a jump to the end is filled in.
        at = next((k + 1 for k, x in enumerate(done[:-1]) if x and not done[k + 1]), 0)
        step = chain[at]
        typed = repr(step.tree)
        if at and isinstance(step.tree, t.Relation):
            typed = typed.removeprefix(repr(step.tree.lhs)).lstrip()
        row = Row(step.tree, step.reason, continues=bool(at))
        return [Paragraph("The book's next line is", "Hint."), Chain([row])], typed
    return [Paragraph("You have every line of the book's proof. Press Check.")], ""


def _written(chain: list[Line], hers: list[Line]) -> list[bool]:
    """Which links of a chain she has. Each of her lines counts once, as X - X and 0 look alike."""

    def gist(step: Line) -> object:
        return leaps.gist(getattr(step.tree, "rhs", step.tree) if chain[1:] else step.tree)

    unused, done = list(map(gist, hers)), []
    for line in map(gist, chain):
        done.append(line in unused)
        if line in unused:
            unused.remove(line)
    return done
