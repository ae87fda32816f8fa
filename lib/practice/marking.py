"""The verdict on an answer. The site, JupyterLab and ``ols-mle mark`` all come here."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from lib.practice import numbers, working
from lib.practice.proofs import mark_formula, mark_proof
from lib.practice.question import Question, question
from lib.practice.statement import Problem
from lib.symbolic.errors import NotationError
from lib.symbolic.exercises.marking import Mark, unreadable
from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Paragraph
from lib.symbolic.syntax.text.tokens import LONGEST

_RIGHT = Mark("right", [Paragraph("", "Right.")])
_WRONG = Mark("wrong", [Paragraph("", "Not right.")])


def mark(problem: Problem, answer: object) -> Mark:
    """Mark an answer to a problem."""
    asked, text = question(problem), "" if answer is Ellipsis else str(answer)
    if not text.strip():
        return Mark("unanswered", [_blank(problem)])
    if len(text) > LONGEST:
        return unreadable(f"The text is longer than {LONGEST:,} characters.")
    text = re.sub(r"\r\n?", "\n", text).removeprefix("\n")
    try:
        result = _MARKERS[problem.kind](asked, text)
    except Exception as error:  # a fault of ours must not stop the marking of a whole class
        return Mark("undecided", [Paragraph(f"The checker broke down: {error!r}", "Undecided.")])
    if result.correct and problem.why:
        return replace(result, feedback=[*result.feedback, Paragraph(problem.why)])
    return result


def _blank(problem: Problem) -> Paragraph:
    wanted = {
        "work out": "a formula",
        "prove": "your steps, one on each line,",
        "number": "a number",
        "choose": " or ".join(f"“{each}”" for each in problem.choices),
        "find the wrong step": "the number of a step",
        "explain": "a sentence or two",
    }[problem.kind]
    return Paragraph(f"Type {wanted} between the quotes, and run the cell.", "Not answered yet.")


def _number(asked: Question, text: str) -> Mark:
    problem = asked.problem
    try:
        number = numbers.value(text)
    except NotationError as error:
        return unreadable(str(error))
    if numbers.is_near(problem, number):
        return _RIGHT
    decimals = re.fullmatch(r"[-+]?\d*\.(\d+)", text.strip())
    if decimals and number:
        rounding = float(Decimal(5).scaleb(-len(decimals[1]) - 1))
        if abs(number - numbers.value(problem.answer)) <= rounding:
            return Mark("unfinished", [Paragraph("Give more decimal places.", "Close.")])
    slips = {-number: "Check the sign.", number / 100: "If this is a percentage, type the % sign."}
    told = [advice for mended, advice in slips.items() if numbers.is_near(problem, mended)]
    return Mark("wrong", [Paragraph(" ".join(told), "Not right.")])


def _choice(asked: Question, text: str) -> Mark:
    choices, typed = asked.problem.choices, _plain(text)
    # A reason may follow the choice, after a stop or a comma. R's T and F are initials.
    forms = (typed, _plain(re.split(r"[.,:;#\n]| because ", text.strip())[0]))
    found = [each for form in forms for each in choices if _plain(each) == form]
    if choices == ["true", "false"]:
        found += [each for each in choices if each[0] == typed]
    if not found:
        return unreadable(f"Type one of: {listed(choices).replace(' and ', ' or ')}.")
    return _RIGHT if found[0] == asked.problem.answer else _WRONG


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("$", "").split()).strip(".\"'“”")


def _wrong_step(asked: Question, text: str) -> Mark:
    found = re.fullmatch(r"(?:step ?)?([0-9]{1,3})", _plain(text))
    if not found or not 1 <= (chosen := int(found[1])) <= len(asked.steps):
        return unreadable(f"Give the number of a step, from 1 to {len(asked.steps)}.")
    report = working.check(asked, asked.problem.task)
    verdicts = [step.verdict for step in report.steps[:chosen]]
    if all(verdicts):
        return Mark("wrong", [Paragraph(f"Step {chosen} follows from the line above.", "No.")])
    if report.status != "refuted":
        return Mark("undecided", [Paragraph(report.message, "Undecided.")])
    if (verdict := verdicts[-1]) is None:
        return Mark("wrong", [Paragraph("Something has gone wrong before that step.", "No.")])
    slip = report.message if report.message != verdict.reason else ""
    why = [Paragraph(slip, f"Step {chosen} is wrong."), *verdict.objection()]
    return replace(_RIGHT, step=chosen, working=why)


def _explanation(asked: Question, text: str) -> Mark:
    points = [Paragraph(f"• {x}") for x in asked.problem.answer.split("\n") if x]
    told = Paragraph("Words are not marked. A full answer says:", "Compare.")
    return Mark("undecided", [told, *points])


_MARKERS = {
    "work out": mark_formula,
    "prove": mark_proof,
    "number": _number,
    "choose": _choice,
    "find the wrong step": _wrong_step,
    "explain": _explanation,
}
