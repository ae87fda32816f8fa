"""The next line of a model proof, after what a student has written."""

from __future__ import annotations

from lib.practice import leaps, working
from lib.practice.question import Question
from lib.symbolic.render.report import Chain, Paragraph, Passage, Row
from lib.symbolic.syntax import tree as t


def next_line(asked: Question, text: str) -> tuple[list[Passage], str]:
    """The hint, and its line as she could type it."""
    hers = working.read(asked, text).steps
    stated = {leaps.gist(step.tree) for step in hers}
    reached = {leaps.gist(x.tree.rhs) for x in hers if isinstance(x.tree, t.Relation)}
    for chain in working.chains(leaps.model(asked.problem)):
        done = [
            leaps.gist(x.tree.rhs) in reached if chain[1:] else leaps.gist(x.tree) in stated  # type: ignore[attr-defined]
            for x in chain
        ]
        if all(done):
            continue
        # After the last line that she has, unless she has jumped to the end.
        at = max((k + 1 for k, x in enumerate(done[:-1]) if x and not done[k + 1]), default=0)
        step = chain[at]
        row = Row(step.tree, step.reason, continues=bool(at))
        typed = repr(step.tree)
        if at and isinstance(step.tree, t.Relation):
            typed = typed.removeprefix(repr(step.tree.lhs)).lstrip()
        return [Paragraph("The book's next line is", "Hint."), Chain([row])], typed
    return [Paragraph("You have every line of the book's proof. Press Check.")], ""
