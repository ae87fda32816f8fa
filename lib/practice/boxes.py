"""The HTML of the answer boxes, which the scripts in ``static/`` bring to life."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from html import escape
from pathlib import Path

from lib.practice.question import question
from lib.practice.setting import folded_setting
from lib.practice.statement import Problem
from lib.symbolic.render.report import HTML, Passage

STATIC = Path(__file__).with_name("static")
SCRIPTS = ("answers.js", "checker.js", "box.js", "worksheet.js", "progress.js")

_NOTE = '<span class="practice-note"></span>'
_LABELS = {
    "work out": ("Your formula", 2),
    "prove": ("Your proof, one step on each line", 4),
    "number": ("Your number", 1),
    "choose": ("Or type your choice", 1),
    "find the wrong step": ("Or type the step's number", 1),
    "explain": ("Your answer, in words", 3),
}


def fingerprint(problem: Problem) -> str:
    """What changes if a new edition asks something else, so that an old tick no longer counts."""
    key = problem.answer if problem.kind in ("number", "choose") else ""
    return digest(problem.kind, problem.task, problem.using, key)


def digest(*texts: str) -> str:
    """A short name for some texts, whatever their spacing."""
    return hashlib.sha256("".join("|".join(texts).split()).encode()).hexdigest()[:10]


def problem_box(problem: Problem, *, marked: bool = True, hints: bool = False) -> str:
    """A box for one answer. One that is not `marked` only keeps the text."""
    asked, (label, rows) = question(problem), _LABELS[problem.kind]
    part = problem.label.removeprefix(problem.number)
    head, givens = _passages(asked.passages()), asked.givens()
    if hints and givens:  # a derivation has no exercise above it to set the scene
        head, givens = f"<p>Given</p>{_passages(givens)}{head}", []
    choices = problem.choices or [str(k + 1) for k in range(len(asked.steps)) if rows == 1]
    offered = "".join(_button(each, "choice", each) for each in choices)
    buttons = [_button("Show the next line", "hint")] * hints
    data = {"name": problem.name, "edition": fingerprint(problem), "kind": problem.kind}
    if marked:
        data["problem"] = json.dumps(asdict(problem))
    return _form(
        data,
        (part and f'<p class="practice-part">Part ({part})</p>')
        + head
        + folded_setting(problem, givens, HTML)
        + (offered and f'<div class="practice-buttons">{offered}</div>'),
        (label, rows),
        buttons,
    )


def derivation_box(problem: Problem) -> str:
    """A toggle with a box in it. While it is open, what follows it in its container is hidden."""
    box = problem_box(problem, hints=True)
    return f'<details class="practice-try"><summary>Try it yourself</summary>{box}</details>'


def worksheet_box(examples: Mapping[str, str]) -> str:
    """The box that takes any worksheet."""
    offered = " ".join(_button(title, "example", text) for title, text in examples.items())
    head = f'<div class="practice-buttons">Load an example: {offered}</div>'
    buttons = [
        _button("Copy a link", "share"),
        _button("Bring back my text", "restore", shown=False),
    ]
    return _form({"name": "worksheet", "kind": "worksheet"}, head, ("Your work", 9), buttons)


def transfer() -> str:
    """The buttons that write the saved answers to a file and read them back."""
    buttons = _button("Export my answers", "export") + _button("Import answers", "import")
    return (
        f'<div class="practice-transfer"><div class="practice-buttons">{buttons}</div>'
        '<input type="file" accept=".json" aria-label="A file of answers" hidden>'
        '<div role="status"></div></div>'
    )


def contents(pages: Iterable[tuple[str, Iterable[tuple[str, str, Problem]]]]) -> str:
    """For each page's title, its boxes as (title, address, problem), for progress.js to tick."""
    parts = []
    for title, boxes in pages:
        items = "".join(
            f'<li data-name="{escape(problem.name)}" data-edition="{fingerprint(problem)}">'
            f'<a href="{escape(address)}">{HTML.prose(name)}</a> {_NOTE}</li>'
            for name, address, problem in boxes
        )
        parts.append(
            f"<details><summary>{escape(title)} {_NOTE}</summary><ul>{items}</ul></details>"
        )
    return f'<div class="practice-progress">{"".join(parts)}</div>'


def _form(data: Mapping[str, str], head: str, field: tuple[str, int], buttons: list[str]) -> str:
    name, (label, rows) = escape(data["name"]), field
    attributes = " ".join(f'data-{key}="{escape(value)}"' for key, value in data.items())
    typing = "" if data["kind"] == "explain" else 'spellcheck="false" autocapitalize="off"'
    common = f'id="text-{name}" name="text" autocomplete="off" autocorrect="off" {typing}'
    text = f'<textarea {common} rows="{rows}"></textarea>' if rows > 1 else f"<input {common}>"
    return f"""<form class="practice" id="answer-{name}" {attributes}>{head}
<label for="text-{name}">{label}</label>{text}
<div class="practice-buttons"><button>Check</button>{"".join(buttons)}
{_button("Stop", "stop", shown=False)}<span class="practice-state" aria-live="polite"></span></div>
<div role="status"></div><div class="practice-working"></div></form>"""


def _button(text: str, name: str, value: str = "", *, shown: bool = True) -> str:
    attributes = f'type="button" name="{name}" value="{escape(value)}"{" hidden" * (not shown)}'
    return f"<button {attributes}>{HTML.prose(text)}</button>"


def _passages(passages: Iterable[Passage]) -> str:
    return "".join(passage.as_html(HTML) for passage in passages)
