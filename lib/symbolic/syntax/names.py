"""The one spelling of a name."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, NoReturn

from lib.symbolic.errors import NotationError

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "check": "\u030c", "dot": "\u0307"}
_WIDE = {"hat": "widehat", "tilde": "widetilde", "bar": "overline"}
_SAME = {wide: narrow for narrow, wide in _WIDE.items()} | {
    **{f"var{name}": name for name in ("epsilon", "theta", "phi", "rho")},
    **dict.fromkeys(("text", "textrm", "operatorname", "mathsf"), "mathrm"),
    "intercal": "top",
}
_SILENT = ("mathbf", "boldsymbol", "bm", "pmb", "mathit", "left", "right", ",", ";", "!", " ")
_SIGNS = ("top", "perp", "star", "dagger", "cdot", "times", "nabla", "infty", "mid")
_FROM_UNICODE = str.maketrans(
    {letter: rf"\{name} " for name, letter in GREEK.items()} | {"′": "'", "−": "-"}
)
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[a-zA-Z]+|\d+|\S")
_LONGEST = 200


class Atom(NamedTuple):
    """A symbol with its scripts. Most names are one."""

    stem: str
    below: str = ""
    above: str = ""

    def __str__(self) -> str:
        above = self.above if set(self.above) <= {"'"} else f"^{{{self.above}}}"
        return self.stem + (self.below and f"_{{{self.below}}}") + above


def spelling(name: str) -> str:
    r"""The LaTeX for a name, which is the same however the name was typed.

    Examples
    --------
    >>> {spelling(name) for name in ("beta_1", r"\beta_1", r"\boldsymbol\beta_{1}", "β₁")}
    {'\\beta_{1}'}
    """
    if not isinstance(name, str):
        raise NotationError(f'A name comes first, in quotes, as in "X". {name!r:.60} is not one.')
    return joined(map(str, atoms(name)))


@lru_cache(maxsize=5_000)
def symbol_name(name: str) -> str:
    """The name of a SymPy symbol: without LaTeX's marks, if it is then still the same name."""
    plain = re.sub(r"\\mathrm|[\\{}]", "", name)
    with suppress(NotationError):
        if spelling(plain) == name:
            return plain
    return name


def joined(pieces: Iterable[str]) -> str:
    """Pieces of LaTeX side by side, with a space only where a command would run on."""
    tex = ""
    for piece in pieces:
        tex += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", tex)) + piece
    return tex


@lru_cache(maxsize=5_000)
def atoms(name: str) -> tuple[Atom, ...]:
    """The symbols of a name."""
    if not name.isprintable() or len(name) > _LONGEST:
        _refuse_name(name)
    text = name
    for kind, sign in (("<sub>", "_"), ("<super>", "^")):
        if small := "".join(c for c in text if unicodedata.decomposition(c).startswith(kind)):
            text = re.sub(f"[{small}]+", sign + r"{\g<0>}", text)
    text = "".join(c if c == "ℓ" else unicodedata.normalize("NFKD", c) for c in text)
    for accent, mark in ACCENTS.items():
        text = re.sub(f"(.){mark}", rf"\\{accent}{{\1}}", text)
    if not re.search(r"[\\{]", name):
        text = re.sub(r"^([a-zA-Z]+)(\d+)$", r"\1_\2", text)
        text = re.sub(r"(?<=[_^])-?[^\W_]+", lambda m: f"{{{_greek(m[0])}}}", text)
    tokens = deque([*_TOKEN.findall(text.translate(_FROM_UNICODE)), "}"])
    try:
        found = _atoms(tokens, words=True)
    except (IndexError, ValueError):
        _refuse_name(name)
    if tokens or not any(re.search("[a-zA-Z]", atom.stem) for atom in found):
        _refuse_name(name)
    return tuple(found)


def symbols(script: str) -> list[str]:
    """The symbols of a subscript or a superscript."""
    return re.findall(r"\\mathrm\{[^}]*\}|\\[a-zA-Z]+|[^\s,]", script)


def _refuse_name(name: str) -> NoReturn:
    raise NotationError(
        f"{name!r:.60} cannot be a name. Use a letter or a word, with any accent and scripts. "
        r'Write LaTeX without dollar signs and with an r before the quotes, as in r"\hat\beta_1".'
    )


def _greek(word: str) -> str:
    return "\\" + word if _SAME.get(word, word) in GREEK else word


def _atoms(tokens: deque[str], words: bool) -> list[Atom]:
    """Read up to the closing brace."""
    found: list[Atom] = []
    while tokens[0] != "}":
        if tokens[0] not in ("_", "^", "'") or not (found or tokens[0] != "'"):
            found += _symbol(tokens, words)
            continue
        sign, last = tokens.popleft(), found.pop()
        script = "'" if sign == "'" else joined(map(str, _symbol(tokens, words=False)))
        field = "below" if sign == "_" else "above"
        if sign == "'" and set(last.above) <= {"'"}:
            script += last.above
        elif getattr(last, field):
            last = Atom(f"{{{last}}}")
        found.append(last._replace(**{field: script}))
    tokens.popleft()
    return found


def _symbol(tokens: deque[str], words: bool) -> list[Atom]:
    """Read one symbol or one group. With `words`, several letters in a row are one word."""
    token = tokens.popleft()
    if token == "{":
        return _atoms(tokens, words)
    if words and token.isalpha() and token[1:]:
        for accent in ACCENTS:  # as in betahat
            stem = _greek(token.removesuffix(accent))
            if token.endswith(accent) and (len(stem) == 1 or stem.startswith("\\")):
                tokens.extendleft([stem, "\\" + accent])
                return _symbol(tokens, words)
        if (token := _greek(token)).isalpha():
            return [Atom(rf"\mathrm{{{token}}}")]  # in italics, RSS would read as a product
    if token.isascii() and (token.isalnum() or token in "'()[]+-*/,.|"):
        return [Atom(token)]
    command = _SAME.get(token[1:], token[1:])
    if not token.startswith("\\"):
        raise ValueError(token)
    if command in _SILENT:
        return [] if tokens[0] == "}" else _symbol(tokens, words)
    if command in GREEK or command in _SIGNS:
        return [Atom("\\" + command)]
    inside = _symbol(tokens, words=False)
    tex = joined(map(str, inside))
    if command in ("mathrm", "mathcal", "mathbb"):
        return inside if command == "mathrm" and len(tex) == 1 else [Atom(rf"\{command}{{{tex}}}")]
    if command not in ACCENTS:
        raise ValueError(token)
    if len(inside) == 1 and not inside[0].above and re.fullmatch(r".|\\\w+", inside[0].stem):
        return [Atom(rf"\{command}{{{inside[0].stem}}}", inside[0].below)]
    return [Atom(rf"\{_WIDE.get(command, command)}{{{tex}}}")]
