"""A problem's setting as a student is shown it: folded, so that the question stands alone."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lib.practice.statement import Problem
from lib.symbolic.render.report import Markup, Passage
from lib.symbolic.worksheet.settings import SETTINGS

_TYPING = (
    "Type as on paper, <code>(X'X)^-1 X'Y</code>, <code>betahat</code>, <code>sum_i</code>, "
    "<code>E[Y | X]</code>, <code>d/dbeta</code>, <code>-&gt;p</code>, <code>-&gt;d</code>, or in "
    "LaTeX. Start a line with <code>=</code> to go on, and put any reason after <code>#</code>."
)


def folded_setting(problem: Problem, givens: Sequence[Passage], markup: Markup) -> str:
    """A toggle with what is given and, if the answer is algebra, the letters and how to type."""
    title, body = "The setting", "".join(each.as_html(markup) for each in givens)
    if problem.is_algebra:
        title += ", and how to type"
        body += f"<p>The letters:</p><pre>{markup.text(_letters(problem))}</pre><p>{_TYPING}</p>"
    return body and f"<details><summary>{title}</summary>{body}</details>"


def _letters(problem: Problem) -> str:
    """The setting with the lines that each `use` stands for, less what is to be `unseen`."""
    texts = {f"use {name}".lower(): text for name, text in SETTINGS.items()}
    lines = problem.setting.split("\n")
    text = "\n".join(texts.get(line.strip().lower(), line) for line in lines)
    for name in problem.unseen_letters:
        text = re.sub(rf"(?m)^(let {re.escape(name)} *=).*", r"\1 ...", text)
    return "\n".join(filter(str.strip, text.split("\n")))
