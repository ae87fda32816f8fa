"""What a page asks of the checker in its worker, and the replies, both as JSON."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Sequence
from typing import Any

from lib.practice import working
from lib.practice.hints import next_line
from lib.practice.question import question
from lib.practice.statement import Problem
from lib.symbolic.render.report import HTML, Paragraph, Passage, as_text
from lib.symbolic.worksheet import check_work, read_work


def respond(request: str) -> str:
    """Act on some text for a problem, or on a free worksheet if there is no problem."""
    asked = json.loads(request)
    fields = asked.get("problem")
    problem = fields and Problem(**fields | {"standard": tuple(fields.get("standard", ()))})
    return json.dumps(_ACTIONS[asked["action"]](problem, asked["text"]))


def _prepare(problem: Problem | None, text: str) -> dict[str, Any]:
    """Do, while she is still typing, the work that does not depend on her answer."""
    if problem is None:
        check_work("PP = P", "use regression")
    elif problem.is_algebra:
        problem.mark(problem.answer)
    return {}


def _read(problem: Problem | None, text: str) -> dict[str, Any]:
    """The lines as they are read, and what could not be."""
    report = working.read(question(problem), text) if problem else read_work(text)
    lines, said = working.split(report)
    remark = [Paragraph(f"Line {report.line}: {report.message}", quiet=True)]
    return {"working": _html([*lines, *(remark if report.error and said else ())])}


def _check(problem: Problem | None, text: str) -> dict[str, Any]:
    if problem is None:
        report = working.check_draft(text)
        lines, said = working.split(report)
        proved = Paragraph("", "Proved." if report.general else "True at this size.")
        return _reply(report.status, [proved] if report else said, lines)
    if not text.strip():
        return _reply("unanswered", [Paragraph("Type an answer first.")])
    mark = problem.mark(text)
    if problem.kind == "explain":
        return _reply("compared", mark.feedback) | {"summary": "Compared."}
    return _reply(mark.outcome, mark.feedback, mark.working)


def _hint(problem: Problem, text: str) -> dict[str, Any]:
    told, typed = next_line(question(problem), text)
    return {"status": _html(told) + (typed and f"<pre>{html.escape(typed)}</pre>")}


def _reply(outcome: str, said: Sequence[Passage], lines: Sequence[Passage] = ()) -> dict[str, Any]:
    summary = " ".join(as_text(said[:1]).split())
    return {"outcome": outcome, "status": _html(said), "working": _html(lines), "summary": summary}


def _html(passages: Sequence[Passage]) -> str:
    shown = "\n".join(passage.as_html(HTML) for passage in passages)
    return re.sub("&#96;([^<]*?)&#96;", r"<code>\1</code>", shown)  # what to type, in backticks


_ACTIONS: dict[str, Any] = {"prepare": _prepare, "read": _read, "check": _check, "hint": _hint}
