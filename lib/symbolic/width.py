"""Estimate how wide LaTeX will be set, in ems."""

from __future__ import annotations

import math
import re
from collections import deque

from lib.symbolic.latex import TOKEN

_SCRIPT = 0.71
_MOST_COLUMNS = 10  # amsmath refuses a matrix with more, so one never fits
_SPACED = {"=": 1.34, "+": 1.23, "-": 1.23, "<": 1.34, ">": 1.34, ",": 0.45}
_NARROW = dict.fromkeys("()", 0.39) | dict.fromkeys("[].'|", 0.28) | dict.fromkeys("ijlt", 0.38)
_WIDE = {"M": 1.05, "W": 1.05, "m": 0.88, "w": 0.72, "X": 0.86, "N": 0.89, "H": 0.89, "I": 0.5}
_COMMANDS = {
    r"\top": 0.78, r"\cdot": 0.73, r"\times": 1.23, r"\mid": 0.84, r"\neq": 1.34, r"\ne": 1.34,
    r"\log": 1.6, r"\exp": 1.8, r"\sqrt": 1.0, r"\quad": 1.0, r"\qquad": 2.0, r"\,": 0.17,
    r"\left": 0.45, r"\right": 0.3, r"\bigl": 0.07, r"\bigr": 0.07, r"\Bigl": 0.2, r"\Bigr": 0.2,
}  # fmt: skip
_KNOWN = _SPACED | _NARROW | _WIDE | _COMMANDS
_WEIGHTLESS = re.compile(r"\s|\\(math[a-z]+|(wide)?(hat|tilde)|bar|overline|limits|substack)")
_STACKED = (r"\sum", r"\prod", r"\underbrace")


def width(tex: str) -> float:
    """The width of a displayed formula."""
    return _group(deque(TOKEN.findall(re.sub(r"(?<=\\\\)\[\dpt\]", "", tex))))


def _group(tokens: deque[str]) -> float:
    """Measure up to the closing brace. A group is a table, usually of one cell."""
    rows = [[0.0]]
    while tokens and (token := tokens.popleft()) != "}" and not token.startswith(r"\end"):
        if token == "\\\\":
            rows.append([0.0])
        elif token == "&":
            rows[-1].append(0.0)
        else:
            rows[-1][-1] += _item(token, tokens)
    columns = range(max(map(len, rows)))
    if len(columns) > _MOST_COLUMNS:
        return math.inf
    return sum(max(row[k] for row in rows if k < len(row)) for k in columns) + columns[-1]


def _argument(tokens: deque[str]) -> float:
    return _item(tokens.popleft(), tokens) if tokens else 0.0


def _scripts(tokens: deque[str]) -> float:
    """A subscript and a superscript share their space."""
    widest = 0.0
    while tokens and tokens[0] in ("^", "_"):
        tokens.popleft()
        widest = max(widest, _SCRIPT * _argument(tokens))
    return widest


def _item(token: str, tokens: deque[str]) -> float:
    if token == "{":
        return _group(tokens)
    if token.startswith(r"\begin"):
        return _group(tokens) + (1.4 if "matrix" in token else -1.0)
    if token in ("^", "_"):
        tokens.appendleft(token)
        return _scripts(tokens)
    if token == r"\frac":
        return max(_argument(tokens), _argument(tokens)) + 0.45
    if token in _STACKED:
        body = _argument(tokens) if token == r"\underbrace" else 1.45
        return max(body, _scripts(tokens)) + 0.3
    if token in (r"\text", r"\operatorname"):
        letters = "".join(iter(lambda: tokens.popleft() if tokens else "}", "}"))[1:]
        return sum(
            0.3 if c in " iljtfr.,'-" else 0.8 if c in "mw" or c.isupper() else 0.52
            for c in letters
        )
    if _WEIGHTLESS.fullmatch(token):
        return 0.0
    return _KNOWN.get(token, 0.77 if token.lstrip("\\")[:1].isupper() else 0.55)
