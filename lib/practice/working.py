"""A student's lines of working, read as a worksheet in a problem's setting."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from lib.practice.question import Question
from lib.symbolic.errors import NotationError
from lib.symbolic.render.report import Paragraph, Passage
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import TextError, read_formula
from lib.symbolic.syntax.text.tokens import Token
from lib.symbolic.worksheet import Line, Report, check_work, read_work

_OPENS_WITH_SIGN = re.compile(r"[\s$&]*(=(?!>)|[<>≤≥→]|->|\\(?:[lg]eq?|to|xrightarrow)\b)")
_REMARK = re.compile(r"#.*")
_drafts: deque[Report] = deque(maxlen=1)


def read(asked: Question, text: str) -> Report:
    """The working as it is read, with no verdict."""
    return _completed(asked, text, read_work)


def check(asked: Question, text: str) -> Report:
    """The working with a verdict on each step."""
    return _completed(asked, text, check_draft)


def check_draft(text: str, setting: str = "") -> Report:
    """Check a worksheet that may be the last one with a line more, and so judge only that line."""
    keep_draft(check_work(text, setting, earlier=_drafts[0] if _drafts else None))
    return _drafts[0]


def keep_draft(report: Report) -> None:
    """Spare the next check the steps that it shares with this report."""
    _drafts.append(report)


def _completed(asked: Question, text: str, reader: Callable[[str, str], Report]) -> Report:
    """Start from the question, if the text opens with a sign or has nothing but formulas."""
    if asked.start is None:
        return reader(text, asked.problem.setting)
    lines, indent = text.split("\n"), 0
    if _is_bare(asked, text):
        lines, indent = [f"= {x}" if _REMARK.sub("", x).strip() else x for x in lines], 2
    elif not _OPENS_WITH_SIGN.match(_REMARK.sub("", text)):
        return reader(text, asked.problem.setting)
    start = asked.problem.task if asked.problem.kind == "work out" else repr(asked.start)
    report = reader("\n".join([" ".join(start.split()), *lines]), asked.problem.setting)
    error = report.error and TextError(
        str(report.error),
        Token("", max(report.error.line - 1, 1), max(report.error.column - indent, 1)),
    )
    renumbered = tuple(replace(line, number=max(line.number - 1, 1)) for line in report.lines)
    return replace(report, lines=renumbered, error=error, prose=tuple(n - 1 for n in report.prose))


def _is_bare(asked: Question, text: str) -> bool:
    """Whether the text is formulas with no relation between them, readable or not."""
    rows = list(filter(str.strip, _REMARK.sub("", text).split("\n")))
    try:
        return all(read_formula(x, asked.setting.scope, asked.start) is not None for x in rows)
    except NotationError:
        return asked.problem.kind == "work out" and not re.search(r"=|\bassume\b", "".join(rows))


def chains(report: Report) -> list[list[Line]]:
    """The steps, with the links of each chain together."""
    found: list[list[Line]] = []
    for step in report.steps:
        is_link = step.continues and isinstance(step.tree, t.Relation)
        if not (is_link and isinstance(found[-1][-1].tree, t.Relation)):
            found.append([])
        found[-1].append(step)
    return found


def split(report: Report) -> tuple[list[Passage], list[Passage]]:
    """A report's lines with their small print, and what it objects to them."""
    passages = report.passages()
    loud = (k for k, x in enumerate(passages) if isinstance(x, Paragraph) and not x.quiet)
    at = next(loud, len(passages))
    return passages[:at], passages[at:]
