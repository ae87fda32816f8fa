"""A formula as one line of text, for terminals and messages. A worksheet reads it back."""

from __future__ import annotations

import re
from typing import ClassVar

from lib.symbolic.render.printer import Level, Piece, Printer
from lib.symbolic.render.prose import unicode_math
from lib.symbolic.syntax import tree as t


def plain(formula: t.Written) -> str:
    """The text of a formula, with ``'`` for the transpose."""
    return Plain().text(formula)


class Plain(Printer):
    signs: ClassVar[dict[str, str]] = {
        "=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "->p": "->p", "->d": "->d",
        "~": "~", "|": "|", "'": "'", "*": " · ", "x": " × ", " ": " ", "...": "…", "^T": "^⊤",
        "identity": "I", "zeros": "0", "ones": "1",
        "sum": "sum", "product": "prod", "integral": "∫", "d": "∂",
        "E": "E", "V": "Var", "Cov": "Cov", "Pr": "Pr",
        "gamma": "Γ", "normal_cdf": "Φ", "normal_pdf": "φ", "normal": "N", "chi-squared": "χ^2",
    }  # fmt: skip

    def name(self, name: str) -> str:
        return unicode_math(name)

    def word(self, text: str, role: str = "text") -> str:
        return text

    def script(self, sign: str, text: str) -> str:
        if re.fullmatch(r"[^\W_]+" if sign == "_" else r"-?\d+|[^\W_]", text):
            return sign + text
        return f"_{{{text}}}" if sign == "_" else f"^({text})"

    def bracketed(self, text: str, pair: str = "()") -> str:
        return f"{pair}({text})" if pair.isalpha() else pair[0] + text + pair[1]

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        above, below = (
            part.text if part.level >= Level.POWER else f"({part.text})" for part in (top, bottom)
        )
        if re.search(r"\^-?1$", above) and below.startswith("2"):  # not to be read as a root
            above = f"({above})"
        return Piece(f"{above}/{below}", Level.PRODUCT)  # so that a/b c is never printed

    def derivative(self, body: t.Written, top: str, bottom: list[str]) -> Piece:
        return self.operator(f"{top}/{''.join('∂' + each for each in bottom)}", body)

    def grid(self, rows: list[list[str]]) -> str:
        return f"[{'; '.join(', '.join(row) for row in rows)}]"

    def labelled(self, body: t.Written, label: t.Written | str) -> Piece:
        return Piece(self.bracketed(self.text(body)))
