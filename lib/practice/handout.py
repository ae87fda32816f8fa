"""A problem set as a page with answer boxes, from which every solution is left out."""

from __future__ import annotations

from dataclasses import replace
from html import escape
from itertools import groupby

from lib.practice import boxes, leaps
from lib.practice.problem_set import ProblemSet
from lib.practice.statement import Problem


def without_solution(problem: Problem) -> Problem:
    """What a student may see of a problem. Of a model proof, only its standard is kept."""
    standard: tuple[int, ...] = ()
    if problem.kind == "prove":
        standard = leaps.standard(problem).stored()
    return replace(problem, answer="", wrong="", why="", within="", standard=standard)


def handout(problem_set: ProblemSet) -> str:
    """The page. It expects the book's scripts and styles in ``_static``."""
    parts = []
    for number, group in groupby(problem_set.problems, lambda problem: problem.number):
        problems = list(map(without_solution, group))
        points = sum(problem.points for problem in problems)
        parts.append(f"<h2>Problem {number} ({points:g} point{'s' * (points != 1)})</h2>")
        # To mark any other kind here, the page would have to hold its answer.
        parts += [boxes.problem_box(each, marked=each.is_algebra) for each in problems]
    styles = ("katex/katex.min.css", "book.css", "practice/practice.css", "practice/handout.css")
    scripts = ("katex/katex.min.js", "mathematics.js", *(f"practice/{x}" for x in boxes.SCRIPTS))
    title, body = escape(problem_set.title), "\n".join(parts)
    return f"""<!doctype html>
<html lang="en" data-problem-set="{boxes.digest(problem_set.title)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
{"".join(f'<link rel="stylesheet" href="_static/{each}">' for each in styles)}
{"".join(f'<script defer src="_static/{each}"></script>' for each in scripts)}
<main><article>
<h1>{title}</h1>
<p>Your answers stay in this browser. When you have finished, export them and hand in the file.</p>
<label>Your name <input id="student" autocomplete="name"></label>
{body}
<h2>Hand in</h2>
{boxes.transfer()}
</article></main>
</html>
"""
