"""A problem's setting as a student is shown it: folded, so that the question stands alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lib.practice.statement import Problem
from lib.symbolic.render.report import Markup, Passage, as_text
from lib.symbolic.worksheet.settings import SETTINGS

_TYPING = (
    "Type as on paper, <code>(X'X)^-1 X'Y</code>, <code>betahat</code>, <code>sum_i</code>, "
    "<code>E[Y | X]</code>, or in LaTeX. Start a line with <code>=</code> to go on, and put any "
    "reason after <code>#</code>."
)


@dataclass(frozen=True)
class Setting(Passage):
    """What is given and, if the answer is algebra, the letters and how to type them."""

    problem: Problem
    givens: Sequence[Passage]

    def as_text(self) -> str:
        return f"Given\n{as_text(self.givens)}" if self.givens else ""

    def as_html(self, markup: Markup) -> str:
        title, body = "The setting", "".join(each.as_html(markup) for each in self.givens)
        if self.problem.is_algebra:
            title += ", and how to type"
            body += f"<p>The letters:</p><pre>{markup.text(self._letters())}</pre><p>{_TYPING}</p>"
        return body and f"<details><summary>{title}</summary>{body}</details>"

    def as_latex(self) -> list[str]:
        return []

    def _letters(self) -> str:
        """The setting with the lines that each `use` stands for, less what is to be `unseen`."""
        texts = {f"use {name}".lower(): text for name, text in SETTINGS.items()}
        lines = self.problem.setting.split("\n")
        text = "\n".join(texts.get(line.strip().lower(), line) for line in lines)
        for name in self.problem.unseen_letters:
            text = re.sub(rf"(?m)^(let {re.escape(name)} *=).*", r"\1 ...", text)
        return "\n".join(filter(str.strip, text.split("\n")))
