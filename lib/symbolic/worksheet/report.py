"""What `check_work` answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

from lib.symbolic.render import report as display
from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Chain, Paragraph, Passage, Row
from lib.symbolic.render.small_print import small_print
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import Scope, TextError
from lib.symbolic.verdict import Verdict
from lib.symbolic.worksheet.slips import slip


@dataclass(frozen=True)
class Line:
    """A declaration, an assumption or one step, as it was read."""

    number: int
    kind: Literal["let", "assume", "step"]
    tree: t.Written
    reason: str = ""
    continues: bool = False  # whether it is a later link of the chain above
    given: tuple[t.Statement, ...] = ()
    verdict: Verdict | None = None
    back: tuple[tuple[t.Statement, ...], ...] = ()  # the right and left of an "if and only if"
    full_rank: tuple[t.Letter, ...] = ()  # the letters above that were declared so


@dataclass(frozen=True, repr=False)
class Report(display.Report):
    """Each line as it was read, and its verdict. It is true only when every step was proved.

    Attributes
    ----------
    lines : tuple of Line
        The lines that could be read. Those after the first failure have no verdict.
    given : tuple of Statement
        The setting's assumptions, and then the text's.
    conclusions : tuple of Statement
        What each chain or statement concludes, as far as it was proved.
    """

    lines: tuple[Line, ...]
    scope: Scope
    given: tuple[t.Statement, ...] = ()
    error: TextError | None = None
    prose: tuple[int, ...] = ()  # the numbers of lines that were skipped as words
    conclusions: tuple[t.Statement, ...] = ()
    source: str = ""  # the setting and then the text, if both were text

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def steps(self) -> list[Line]:
        return [line for line in self.lines if line.kind == "step"]

    @property
    def verdicts(self) -> list[Verdict]:
        return [line.verdict for line in self.lines if line.verdict is not None]

    @property
    def assumed(self) -> tuple[t.Written, ...]:
        """The assumptions that the text added to its setting."""
        return tuple(line.tree for line in self.lines if line.kind == "assume")

    @property
    def general(self) -> bool:
        """Whether the proofs hold at all sizes."""
        return all(verdict.general for verdict in self.verdicts)

    @property
    def failure(self) -> Line | None:
        """The step that was refuted or left undecided."""
        return next((x for x in self.lines if x.verdict is not None and not x.verdict), None)

    @property
    def status(self) -> Literal["proved", "refuted", "undecided", "unreadable"]:
        if self.failure and self.failure.verdict is not None:
            return self.failure.verdict.status
        if self.error:
            return "unreadable"
        return "proved" if self.steps and all(x.verdict for x in self.steps) else "undecided"

    @property
    def line(self) -> int | None:
        """The line of the text, from 1, where the first step that is not proved begins."""
        return self.failure.number if self.failure else getattr(self.error, "line", None)

    @property
    def column(self) -> int | None:
        """Where in its line the text could not be read."""
        return self.error.column if self.error and not self.failure else None

    @cached_property
    def message(self) -> str:
        """Why the text is unreadable, why a step is undecided, or which slip was made."""
        if self.failure and (verdict := self.failure.verdict) is not None:
            return (slip(verdict) if verdict.status == "refuted" else "") or verdict.reason
        if self.error:
            return str(self.error)
        return "" if self.steps else "There is nothing to check. Add a line such as `PX = X`."

    def passages(self) -> list[Passage]:
        shown = [x for x in self.lines if isinstance(x.tree, t.Statement | t.Defined)]
        runs = groupby(shown, lambda line: line.kind == "step")
        is_proved = bool(self)
        passages: list[Passage] = [Chain([_row(x, is_proved) for x in run]) for _, run in runs]
        if self.prose:
            numbers = f"line{'s' * bool(self.prose[1:])} {listed(map(str, self.prose))}"
            passages.append(Paragraph(f"The text in {numbers} was not checked.", quiet=True))
        return passages + self._outcome()

    def _outcome(self) -> list[Passage]:
        if self:
            return [small_print(self.verdicts)]
        if self.failure and (verdict := self.failure.verdict) is not None:
            fault = "is wrong" if verdict.status == "refuted" else "is undecided"
            named = self.message if self.message != verdict.reason else ""
            whole = [Paragraph("Taken as a whole, the chain says"), Chain([Row(verdict.claim)])]
            return [
                Paragraph(named, f"Line {self.line} {fault}."),
                *(whole if verdict.claim is not self.failure.tree else ()),
                *verdict.objection(),
            ]
        if self.error:
            place = f"Line {self.line} cannot be read, at column {self.column}."
            return [Paragraph(self.message, place)]
        return [Paragraph(self.message)] if self.message else []


def _row(line: Line, is_all_proved: bool) -> Row:
    """Ticks show how far a proof got, so a whole proof needs none."""
    if line.kind != "step":
        reason = line.reason or {"let": "definition", "assume": "assumed"}[line.kind]
        return Row(getattr(line.tree, "definition", line.tree), reason)
    mark = "" if line.verdict is None or is_all_proved else line.verdict.status
    return Row(line.tree, line.reason, mark, line.continues)
