"""The text file in which a chapter or an instructor states problems."""

from __future__ import annotations

import configparser
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lib.practice.statement import Problem

FORMAT = "1"
_HEAD = "problem set"
_TITLE = re.compile(r"(?P<label>(?P<number>\d+(?:\.\d+)*)[a-z]?)(?:\s+(?P<name>\w[\w-]*))?")
_COMMON = {"setting", "unseen", "ask", "why", "points"}
_FIELDS = {
    "work out": {"using", "answer", "wrong"},
    "prove": {"answer", "wrong"},
    "number": {"within", "wrong"},
    "true or false": set(),
    "choose": {"answer"},
    "find the wrong step": {"answer"},
    "explain": set(),
}


class ProblemSetError(ValueError):
    """A problem set that cannot be used. The message names the place and the cause."""


@dataclass(frozen=True)
class ProblemSet:
    """Some problems, in order."""

    title: str
    problems: tuple[Problem, ...]


def read_problem_set(text: str, title: str = "Problem set") -> ProblemSet:
    """Read a problem set, under its own title if it has one. Its mathematics is read later."""
    sections = _sections(text)
    head = {"title": title} | sections.pop(_HEAD, {})
    if head.get("format") != FORMAT:
        raise ProblemSetError(
            f"This release reads format {FORMAT}, and the set has format {head['format']}."
            if "format" in head
            else f"Begin with the lines `[{_HEAD}]` and `format: {FORMAT}`."
        )
    _require_known(_HEAD, head, {"format", "title", "setting"})
    problems, stems = [], dict[str, dict[str, str]]()
    for title, fields in sections.items():
        if not (found := _TITLE.fullmatch(title.strip())):
            raise ProblemSetError(f"[{title}] should be like [2], [2a] or [2a some-name].")
        has_parts = any(re.match(rf"{re.escape(title)}[a-z ]", each) for each in sections)
        if title == found["number"] and has_parts and not fields.keys() & _FIELDS:
            _require_known(title, fields, {"setting", "unseen", "ask", *_FIELDS})
            stems[title] = fields
            continue
        stem = stems.get(found["number"], {})
        fields["setting"] = _joined(*(each.get("setting", "") for each in (head, stem, fields)))
        fields["unseen"] = ",".join(x["unseen"] for x in (stem, fields) if "unseen" in x)
        fields["ask"] = _joined(stem.pop("ask", ""), fields.get("ask", ""))
        problems.append(_problem(title, found["label"], found["name"] or found["label"], fields))
    if repeated := [name for name, n in Counter(x.name for x in problems).items() if n > 1]:
        raise ProblemSetError(f"Two problems have the name {repeated[0]}.")
    if not problems:
        raise ProblemSetError(f"There is no problem. Each needs one of: {', '.join(_FIELDS)}.")
    return ProblemSet(head["title"], tuple(problems))


def _sections(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(delimiters=":", comment_prefixes="#", interpolation=None)
    try:
        parser.read_string(text.removeprefix("\ufeff").replace("\r\n", "\n"), "the problem set")
    except configparser.MissingSectionHeaderError:
        raise ProblemSetError(f"Begin with the line `[{_HEAD}]`.") from None
    except configparser.ParsingError as error:
        advice = "Write `name: value`, and indent the lines that continue a value."
        raise ProblemSetError(f"Line {error.errors[0][0]} cannot be read. {advice}") from None
    except configparser.Error as error:
        raise ProblemSetError(error.message) from None
    return {
        title: {field: value.strip() for field, value in parser[title].items()}
        for title in parser.sections()
    }


def _problem(title: str, label: str, name: str, fields: dict[str, Any]) -> Problem:
    kinds = [field for field in fields if field in _FIELDS]
    if len(kinds) != 1:
        raise ProblemSetError(f"[{title}] needs exactly one of: {', '.join(_FIELDS)}.")
    kind: Any = kinds[0]
    _require_known(title, fields, {kind, *_COMMON, *_FIELDS[kind]})
    if not (value := fields.pop(kind)):
        raise ProblemSetError(f"[{title}] has nothing after `{kind}:`.")
    if kind == "true or false":
        kind, fields["answer"], value = "choose", value.lower(), "true | false"
    elif kind in ("number", "explain"):
        fields["answer"], value = value, ""
    fields["points"] = _points(title, fields.get("points", "1"))
    problem = Problem(name, label, kind, value, **fields)
    if problem.choices and problem.answer not in problem.choices:
        raise ProblemSetError(f"The answer to [{title}] must be one of: {problem.task}.")
    return problem


def _points(title: str, text: str) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text):
        raise ProblemSetError(f"The points for [{title}] must be a number, not {text!r}.")
    return float(text)


def _require_known(title: str, fields: Mapping[str, str], known: set[str]) -> None:
    if strange := [field for field in fields if field not in known]:
        raise ProblemSetError(
            f"[{title}] cannot have `{strange[0]}:`. It may have: {', '.join(sorted(known))}."
        )


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
