"""Exercises that mark themselves by running the checker, with no stored answer."""

from lib.symbolic.exercises.marking import Mark, Task
from lib.symbolic.exercises.questions import Exercise, FindTheWrongStep

__all__ = ["Exercise", "FindTheWrongStep", "Mark", "Task"]
