"""The book's own problems: a problem set in ``problems/`` for each page that has any."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from lib.practice.problem_set import ProblemSetError, read_problem_set
from lib.practice.statement import Problem

FOLDER = Path(__file__).with_name("problems")


@cache
def problems_of(page: str) -> tuple[Problem, ...]:
    """The problems of a page, which is named by its file without the suffix."""
    if not (path := FOLDER / f"{page}.txt").exists():
        return ()
    try:
        return read_problem_set(path.read_text(encoding="utf-8")).problems
    except ProblemSetError as error:
        raise ProblemSetError(f"{path.name}: {error}") from None


def problem(name: str) -> Problem:
    """One of the book's problems, by its name. Its ``mark`` method takes an answer in text."""
    for path in sorted(FOLDER.glob("*.txt")):
        for each in problems_of(path.stem):
            if each.name == name:
                return each
    raise LookupError(f"The book has no problem named {name!r}.")
