"""Which words beside a formula are only a remark, and which would change what it says."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.tokens import Token, argument, as_typed


def _any_of(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b".replace("_", " ")


_CITING = "by since as because from using recall note"
_JOINING = _any_of(
    "implies implying that_is i_e iff but while whereas giving gives yields yielding similarly "
    "likewise also equivalently so hence thus therefore then and now that have get means meaning "
    "shows consequently in_other_words"
)
#: After a formula, these words lead to another statement.
JOINS = re.compile(rf"(?:(?:which |or )?{_JOINING} ?)+")
#: Before a formula, these are no part of it. "The trace of" would be.
LEADS_IN = re.compile(rf"(?:{_any_of(_CITING)}|\w+ing\b).*|.*(?:\b{_JOINING}|[:,.])")
#: A formula after these words is a reason or a condition, and not a claim of its own.
CITES = re.compile(_any_of(f"{_CITING} where with provided assuming if when unless or"))
#: Beside an assumption, these only name it. Any other words could make it say more or less.
NAMES = re.compile(
    "(?:{} ?)+".format(
        _any_of(
            r"the our by strict (a|gm|mlr|slr|ols|assumption)_?\d assumption hypothesis definition "
            r"model linear(ity)? regression exogene?(ous|ity) homos[ck]edastic(ity)? spherical "
            r"errors? normal(ity)? equations? gauss_markov zero_conditional_mean zero_mean "
            r"mean_zero constant_variance full_(column_)?rank no_(perfect_)?(multi)?collinearity "
            r"first_order_conditions? foc unbiased(ness)? orthogonality symmetr(y|ic) "
            r"idempoten(t|ce|cy)"
        )
    )
)
#: Labels that make = something other than equality.
NOT_EQUALITY = re.compile(r"[dlap.*]|law|(in)?dist\w*|approx\w*|asy\w*")


def plain_words(tokens: Iterable[Token]) -> str:
    """The words among some tokens, in lower case."""
    return " ".join(x.source.lower() for x in tokens if x.source[:1].isalpha())


def words_of(tokens: list[Token]) -> str:
    r"""LaTeX with \text in it, as words with ``$math$`` in them."""
    stream, parts, math = deque(tokens), [], list[Token]()
    while stream:
        token = stream.popleft()
        if token.text in v.TEXT:
            parts += [_math(math), as_typed(argument(stream, token))]
            math = []
        elif token.text not in v.IGNORED | {r"\quad"} and token.source != r"\because":
            math.append(token)
    words = " ".join(filter(None, [*parts, _math(math)]))
    return re.sub(r" (?=[,;.)])|(?<=\() ", "", words)


def _math(tokens: list[Token]) -> str:
    typed = as_typed(tokens)
    if typed.startswith("{") and typed.endswith("}") and "}" not in typed.split("{")[1][:-1]:
        typed = typed[1:-1]
    return f"${typed}$" if re.search(r"[\\^_=]|^\w$", typed) else typed
