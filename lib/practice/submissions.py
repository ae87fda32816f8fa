"""The answers in a file that was handed in: a page's export, plain text, Markdown or LaTeX."""

from __future__ import annotations

import codecs
import json
import re
from pathlib import Path
from typing import NamedTuple

from lib.practice.boxes import digest
from lib.practice.problem_set import ProblemSet
from lib.symbolic.worksheet.documents import worksheet_of

_LARGEST = 1_000_000  # bytes
_HEADING = re.compile(
    r"(?im)^[ \t]*(?:\[(?=\d+(?:\.\d+)*[a-z]?(?: [\w-]+)?\][ \t]*$)"
    r"|(?:[#%]+[ \t]*|\\(?:(?:sub)*section|paragraph|textbf)\*?\{)?"
    r"(?:problem|question|exercise)[ ~]+)"
    r"(?P<number>\d+(?:\.\d+)*)(?: ?\((?P<bracketed>[a-z])\)|(?P<part>[a-z])\b)?"
    r"(?: (?P<name>[\w-]+)(?=\]))?[.:]?[\]}]?[.:]?"
)
_PART = re.compile(
    r"[ \t]*(?:#+ *|\\(?:sub)*section\*?\{)?(?:[Pp]art )?\((?P<part>[a-z])\)\}?(?!\S)"
)


class Unreadable(ValueError):
    """A file from which no answers can be taken."""


class Submission(NamedTuple):
    """A student's name, and her text for each problem by the problem's name.

    The strays are headings that are repeated, or that name no problem.
    """

    student: str
    answers: dict[str, str]
    strays: list[str]


def read_submission(path: Path, problem_set: ProblemSet) -> Submission:
    """Read one student's file. Nothing in it is run."""
    if path.is_symlink() or not path.is_file():
        raise Unreadable("This is a folder or a link, and not a file.")
    if path.stat().st_size > _LARGEST:
        raise Unreadable(f"The file is larger than {_LARGEST // 10**6} MB.")
    data = path.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-16" if is_wide else "utf-8-sig"))
    except UnicodeDecodeError:
        raise Unreadable("This is not text in the encoding UTF-8.") from None
    if path.suffix.lower() != ".json":
        return _written(path.stem, text, path.suffix.lower(), problem_set)
    answers = _exported(text, problem_set)
    student, names = answers.pop("student", "").strip(), {x.name for x in problem_set.problems}
    return Submission(student or path.stem, answers, sorted(answers.keys() - names))


def _exported(text: str, problem_set: ProblemSet) -> dict[str, str]:
    """The texts alone. The verdicts in the file are the student's to edit, so they are ignored."""
    try:
        file = json.loads(text)
        answers = {name: answer["text"] for name, answer in file["answers"].items()}
        is_export = file["format"] == 1 and all(isinstance(x, str) for x in answers.values())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        is_export = False
    if not is_export:
        raise Unreadable("This is not a file of answers that the page exported.")
    if file.get("set") != digest(problem_set.title):
        raise Unreadable(f"These answers are not for the set with the title {problem_set.title!r}.")
    return answers


def _written(student: str, text: str, suffix: str, problem_set: ProblemSet) -> Submission:
    """What stands under each heading, such as "Problem 2a"."""
    preamble, *sections = _sections(text.partition(r"\end{document}")[0], problem_set)
    if not sections and problem_set.problems[1:]:
        raise Unreadable("No answer has a heading. Put a line such as `Problem 1` above each.")
    kept = worksheet_of("\n".join(preamble.lines), suffix) if suffix == ".tex" and sections else ""
    macros = " ".join(line for line in kept.split("\n") if line.strip().startswith("\\"))
    answers, strays = dict[str, str](), []
    for heading, label, name, lines in sections or [preamble]:
        body = "\n".join(lines)
        fitting = (
            x for x in problem_set.problems if label in ("", x.label) and name in ("", x.name)
        )
        if not (problem := next((x for x in fitting if x.name not in answers), None)):
            strays += [heading] * bool(body.strip())
            continue
        if problem.kind in ("work out", "prove") and (kept := worksheet_of(body, suffix)).strip():
            body = f"{macros}\n{kept.strip()}" if macros else kept
        elif suffix == ".tex":
            body = re.sub(r"(?<!\\)%.*|\\[\[\]()]", "", body)
        answers[problem.name] = body.strip()
    return Submission(student, answers, strays)


class _Section(NamedTuple):
    heading: str
    label: str
    name: str
    lines: list[str]


def _sections(text: str, problem_set: ProblemSet) -> list[_Section]:
    """The text above the first heading, and then each heading with what follows it."""
    labels = {problem.label for problem in problem_set.problems}
    sections, number = [_Section("", "", "", [])], ""
    for line in text.split("\n"):
        if found := _HEADING.match(line):
            number = found["number"]
            label = number + (found["part"] or found["bracketed"] or "").lower()
            sections.append(_Section(found[0].strip(), label, found["name"] or "", []))
        elif (found := _PART.match(line)) and number + found["part"] in labels:
            sections.append(_Section(found[0].strip(), number + found["part"], "", []))
        sections[-1].lines.append(line[found.end() :] if found and not sections[-1].lines else line)
    return sections
