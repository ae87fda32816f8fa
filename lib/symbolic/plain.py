"""Read the book's LaTeX as plain text, for terminals and error messages."""

from __future__ import annotations

import re
import unicodedata
from collections import deque

from sympy.printing.pretty.pretty_symbology import greek_unicode

from lib.symbolic.latex import TOKEN

_SYMBOLS = greek_unicode | {
    "lambda": "λ", "Lambda": "Λ", "varepsilon": "ε", "varphi": "φ", "ell": "ℓ", "top": "⊤",
    "cdot": "·", "times": "×", "mid": "|", "sum": "Σ", "prod": "Π", "int": "∫", "infty": "∞",
    "partial": "∂", "nabla": "∇", "ne": "≠", "neq": "≠", "le": "≤", "leq": "≤", "ge": "≥",
    "geq": "≥", "sim": "~", "in": "∈", "quad": " ", ",": " ", ";": " ", " ": " ", "\\": ";",
}  # fmt: skip
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0304"}
_SILENT = re.compile(
    r"left|right|[bB]igg?[lr]?|limits|displaystyle|!|math[a-z]+|text|operatorname|substack"
)


def plain_text(tex: str) -> str:
    r"""Turn LaTeX into one line of text, with ``'`` for the transpose.

    Examples
    --------
    >>> print(plain_text(r"\frac{\sigma^{2}}{n - p} (X^{\top} X)^{-1}"))
    (σ^2/(n - p)) (X' X)^-1
    """
    text = _read(deque(TOKEN.findall(tex)))
    text = re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(text.split()))
    return unicodedata.normalize("NFC", text)


def _read(tokens: deque[str]) -> str:
    """Read up to the closing brace."""
    pieces: list[tuple[str, str]] = []
    while tokens and (token := tokens.popleft()) != "}":
        pieces.append((token, _piece(token, tokens)))
    text = ""
    for k, (token, piece) in enumerate(pieces):
        before = text.rstrip()[-1:]
        after = "".join(rest for _, rest in pieces[k + 1 :]).lstrip()[:1]
        is_factor = before not in "+-=([,;" or after not in "+-=)],;|"
        text += f"({piece})" if token == r"\frac" and is_factor else piece
    return text


def _argument(tokens: deque[str]) -> str:
    while tokens and tokens[0].isspace():
        tokens.popleft()
    return _piece(tokens.popleft(), tokens).strip() if tokens else ""


def _piece(token: str, tokens: deque[str]) -> str:
    name = token.removeprefix("\\")
    if token == "{":
        return _read(tokens)
    if token in ("^", "_"):
        script = _argument(tokens)
        return "'" if script == "⊤" else token + _grouped(script, r"-?\w+|\*")
    if token == name:
        return "," if token == "&" else token
    if name == "frac":
        return "/".join(_grouped(_argument(tokens), r"[\w.^'∂\u0300-\u036f]+") for _ in range(2))
    if name == "sqrt":
        return f"sqrt({_argument(tokens)})"
    if name == "underbrace":
        body = _argument(tokens)
        return f"{{{body}: {_argument(tokens)}}}" if tokens and tokens.popleft() == "_" else body
    if accent := _ACCENTS.get(name.removeprefix("wide")):
        letter = _argument(tokens)
        return letter[:1] + accent + letter[1:]
    if name.startswith(("begin", "end")):
        return "[" if name.startswith("begin") else "]"
    return "" if _SILENT.fullmatch(name) else _SYMBOLS.get(name, name)


def _grouped(text: str, simple: str) -> str:
    return text if re.fullmatch(simple, text) else f"({text})"
