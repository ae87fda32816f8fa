"""Sentences with ``$math$`` in them, in which everything else stays text."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator

from lib.symbolic.syntax.names import ACCENTS, GREEK

# As in Pandoc, math starts and ends next to a non-space, so "$5 or $6" is text.
_MATH = re.compile(r"(?<!\\)\$(?=\S)([^$]*[^\s$\\])\$(?!\d)")
_TOKEN = re.compile(r"\\(?:begin|end)\{bmatrix\}|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SYMBOLS = GREEK | {
    "varepsilon": "ε", "varphi": "φ", "top": "⊤", "intercal": "⊤", "prime": "'", "cdot": "·",
    "times": "×", "mid": "|", "sum": "Σ", "prod": "Π", "int": "∫", "infty": "∞", "partial": "∂",
    "nabla": "∇", "ne": "≠", "neq": "≠", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "sim": "~",
    "approx": "≈", "equiv": "≡", "in": "∈", "to": "→", "rightarrow": "→", "Rightarrow": "⇒",
    "implies": "⇒", "iff": "⇔", "perp": "⊥", "pm": "±", "star": "*", "dagger": "†", "forall": "∀",
    "succeq": "⪰", "preceq": "⪯", "succ": "≻", "prec": "≺", "propto": "∝", "otimes": "⊗",
    "dots": "…", "ldots": "…", "cdots": "…", "lvert": "|", "rvert": "|", "lVert": "‖", "rVert": "‖",
    "|": "‖", "{": "{", "}": "}", "%": "%", "quad": " ", "qquad": " ", ",": " ", ";": " ", " ": " ",
    "\\": "; ", "begin{bmatrix}": "[", "end{bmatrix}": "]",
    **{word: word for word in ("log", "ln", "exp", "det", "max", "min", "lim", "arg", "Pr")},
}  # fmt: skip
_MARKS = ACCENTS | {"widehat": "\u0302", "widetilde": "\u0303", "overline": "\u0304"}
_SILENT = re.compile(
    r"left|right|[bB]igg?[lr]?|!|math(rm|bf|bb|cal|sf|it)|boldsymbol|text|operatorname|underbrace"
)
_WITH_ARGUMENTS = ("frac", "tfrac", "sqrt", "xrightarrow")
_ENDS_A_TERM = ("", *"+-=)]},&", r"\\", r"\end{bmatrix}", r"\approx", r"\neq")
# KaTeX and LaTeX disagree on escapes inside \text, and agree on these outside it.
_AS_MATH = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"{\backslash}", "^": r"{\hat{\ }}", "~": r"{\sim}", "<": "{<}", ">": "{>}",
}  # fmt: skip


def stretches(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is math. Unknown macros make it text."""
    for count, stretch in enumerate(_MATH.split(" ".join(sentence.split()))):
        if count % 2 == 0:
            yield stretch.replace(r"\$", "$"), False
        else:
            yield (stretch, True) if _only_shows(stretch) else (f"${stretch}$", False)


def _only_shows(tex: str) -> bool:
    depth = 0
    for token in _TOKEN.findall(tex):
        depth += (token == "{") - (token == "}")
        name = token[1:]
        is_known = name in _SYMBOLS or name in _MARKS or name in _WITH_ARGUMENTS
        if depth < 0 or token in "%#`" or (name and not (is_known or _SILENT.fullmatch(name))):
            return False
    return depth == 0 and "^^" not in tex  # in TeX, ^^5c is a backslash


def prose_tex(sentence: str) -> str:
    """A sentence for use inside a displayed formula."""

    def text(stretch: str) -> str:
        runs = re.split(f"([{re.escape(''.join(_AS_MATH))}])", stretch)
        return "".join(_AS_MATH.get(run, rf"\text{{{run}}}") for run in runs if run)

    return "".join(f"{{{s}}}" if is_math else text(s) for s, is_math in stretches(sentence))


def prose_text(sentence: str) -> str:
    """A sentence as plain text."""
    return "".join(unicode_math(s) if is_math else s for s, is_math in stretches(sentence))


def words(sentence: str) -> list[str]:
    """Split a sentence at the spaces outside its math."""
    return [word[0] for word in re.finditer(rf"(?:{_MATH.pattern}|\S)+", sentence)]


def listed(items: Iterable[str]) -> str:
    """Join as "a, b and c", with each item once."""
    unique = list(dict.fromkeys(items))
    return " and ".join(filter(None, [", ".join(unique[:-1]), *unique[-1:]]))


def unicode_math(tex: str) -> str:
    """The LaTeX of a name or of a remark, as it looks."""
    tex = re.sub(r"(?<=\\l[vV]ert) ", "{}", tex.replace(r"\mathbb{V}", "Var"))
    text = _read(deque(_TOKEN.findall(tex)))
    text = re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(text.split()))
    return unicodedata.normalize("NFC", text)


def _read(tokens: deque[str]) -> str:
    """Read up to the closing brace."""
    text = ""
    while tokens and (token := tokens.popleft()) != "}":
        piece = _piece(token, tokens)
        if token.endswith("frac"):
            after = next((each for each in tokens if not each.isspace()), "")
            starts_a_term = text.rstrip()[-1:] in "+-=([,;" or text.endswith("  ")  # after \text
            is_factor = not starts_a_term or after not in _ENDS_A_TERM
            piece = f"({piece})" if is_factor else piece
        text += piece
    return text


def _argument(tokens: deque[str], bare: str = ".*", pair: str = "()") -> str:
    """The next symbol or group, in brackets unless it matches a pattern."""
    while tokens and tokens[0].isspace():
        tokens.popleft()
    text = _piece(tokens.popleft(), tokens).strip() if tokens else ""
    return text if re.fullmatch(bare, text) else pair[0] + text + pair[1]


def _piece(token: str, tokens: deque[str]) -> str:
    name = token.removeprefix("\\")
    if token == "{":
        return _read(tokens)
    if token == "_":
        return "_" + _argument(tokens, r"[^\W_]+", "{}")
    if token == "^":
        return ("^" + _argument(tokens, r"-?\w+|[*⊤]")).replace("^⊤", "'")
    if token == name:
        return "," if token == "&" else token
    if name in ("frac", "tfrac"):
        return "{}/{}".format(*(_argument(tokens, r"[\w.^'∂\u0300-\u036f]+") for _ in range(2)))
    if name in ("sqrt", "xrightarrow"):
        return f"sqrt({_argument(tokens)})" if name == "sqrt" else f"->{_argument(tokens)}"
    if name in _MARKS:
        letters = _argument(tokens)
        return letters + _MARKS[name] if len(letters) == 1 else f"{name}({letters})"
    return "" if _SILENT.fullmatch(name) else _SYMBOLS.get(name, name)
