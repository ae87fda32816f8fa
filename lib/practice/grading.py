"""Marking a folder of handed-in files into a CSV file."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lib.practice.handout import without_solution
from lib.practice.problem_set import ProblemSet
from lib.practice.statement import Problem
from lib.practice.submissions import Unreadable, read_submission
from lib.symbolic.render.report import as_text

_LONGEST_CELL = 32_000  # characters; Excel spills a longer one into the next row


class Grade(NamedTuple):
    """A row of the file. The points are None where a person has to decide."""

    student: str
    file: str
    problem: str
    outcome: str
    points: float | None
    out_of: float
    feedback: str
    answer: str = ""


def grades(problem_set: ProblemSet, paths: Iterable[Path]) -> Iterator[Grade]:
    """A row for each problem in each file and one for the total, or one for an unreadable file."""
    total = sum(problem.points for problem in problem_set.problems)
    for path in paths:
        try:
            student, answers, strays = read_submission(path, problem_set)
        except (Unreadable, OSError) as error:
            yield Grade(path.stem, path.name, "Total", "unreadable", None, total, str(error))
            continue
        rows = [
            _grade(student, path.name, problem, answers.get(problem.name, ""))
            for problem in problem_set.problems
        ]
        left = ", ".join([*(row.problem for row in rows if row.points is None), *strays])
        earned = sum(row.points or 0 for row in rows)
        outcome, note = ("undecided", f"Still to be marked: {left}") if left else ("marked", "")
        yield from rows
        yield Grade(student, path.name, "Total", outcome, earned, total, note)


def _grade(student: str, file: str, problem: Problem, answer: str) -> Grade:
    # A proof is held to exactly the standard that its page applied.
    asked = without_solution(problem) if problem.kind in ("work out", "prove") else problem
    mark = asked.mark(answer)
    outcome, feedback = mark.outcome, as_text(mark.feedback) if answer.strip() else ""
    points = {"right": problem.points, "undecided": None, "unreadable": None}.get(outcome, 0)
    title = f"Problem {problem.label}"
    return Grade(student, file, title, outcome, points, problem.points, feedback, answer)


def write_csv(rows: Iterable[Grade], path: Path) -> None:
    """Write a new file. Its byte order mark is what makes Excel read it as UTF-8."""
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(Grade._fields)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: str | float | None) -> str:
    """Text that a spreadsheet could take for a formula, a number or a date gets an apostrophe."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    return ("'" * bool(value and not value[0].isalpha()) + value)[:_LONGEST_CELL]
