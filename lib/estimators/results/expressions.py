"""The names of estimates in text such as "a / log(b)", which `wald` and `delta` both read."""

import re
from collections.abc import Iterable
from typing import Any

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?![\w.])"


def as_name(key: Any) -> Any:
    """A SymPy symbol stands for its name."""
    return str(key) if hasattr(key, "free_symbols") else key


def tokenize(text: str, names: Iterable[Any]) -> list[tuple[str, int | None]]:
    """Each piece of the text, with its position among the names if it is one of them.

    Names are matched first, longest first, since they may contain commas, spaces and operators.
    A name that is a number must be in backticks. The spaces in a term such as ``I(x ** 2)``
    may be left out, and its power written with ``^``.

    Examples
    --------
    >>> tokenize("2*I(x**2)", ["x", "I(x ** 2)"])
    [('2', None), ('*', None), ('I(x**2)', 1)]
    """
    position = {str(name): j for j, name in enumerate(names)}
    terse = {name.replace(" ", ""): j for name, j in position.items() if "(" in name}
    position = {name.replace("**", "^"): j for name, j in terse.items()} | terse | position
    present = [name for name in position if name in text and not re.fullmatch(NUMBER, name)]
    known = [rf"{re.escape(name)}(?![\w.])" for name in sorted(present, key=len, reverse=True)]
    pattern = "|".join(["`[^`]*`", *known, NUMBER, "==", r"\w[^\s=,+*/^()-]*", r"[\s\S]"])
    return [
        (token, None if re.fullmatch(NUMBER, token) else position.get(token.strip("`")))
        for token in re.findall(pattern, text)
    ]
