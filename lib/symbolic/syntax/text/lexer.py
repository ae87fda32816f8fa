"""A row's tokens to the grammar's terminals: words are split, and arguments put in braces."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterable
from itertools import islice

import lark

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.dots import without_dots
from lib.symbolic.syntax.text.remarks import words_of
from lib.symbolic.syntax.text.rows import ADJECTIVES
from lib.symbolic.syntax.text.tokens import TextError, Token, argument, peek, texts_of
from lib.symbolic.syntax.text.words import OPERATORS, SUFFIXES, refuse_prose, split, without_fonts

_KINDS = {
    text: kind
    for kind, texts in {
        "SIGN": "+ -",
        "TIMES": r"* \times",
        "SLASH": "/",
        "PRIME": "'",
        "FACTORIAL": "!",
        "OPEN": r"( [ \{ \langle",
        "CLOSE": r") ] \} \rangle",
        "LEFT": "{",
        "RIGHT": "}",
        "COMMA": ",",
        "SEMICOLON": ";",
        "GIVEN": "given",
        "AND": "and",
        "SO": "so",
        "FOR": "for",
        "OF": "of",
        "OVER": "over",
        "DOTS": ".. :",
        "RELATION": " ".join([*v.RELATIONS, r"\in", r"\perp"]),
        "SIM": "~",
        "INFIX": r"\over \choose",
        "REPEAT": r"\sum \prod \int",
        "PARTIAL": r"\partial \nabla",
        "LETTER": r"\top \infty",
        "ARGUMENT": "argmax argmin",
        "OPTIMISES": "maximises minimises",
        "PLIM": "plim",
        "REGULARITY": "regularity",
    }.items()
    for text in texts.split()
} | dict.fromkeys(ADJECTIVES, "ADJECTIVE")
_ENDS_A_FACTOR = {"LETTER", "NUMBER", "ONES", "CLOSE", "RIGHT", "ENDBAR"}
_ENDS_A_FACTOR |= {"PRIME", "SUFFIX", "FACTORIAL", "LABEL"}
_NUMBER_IN_DOUBT = re.compile(r"([eE][-+]?\d)|\.\d| \d+(?![\d_'])| ?\\frac\{\d+\}\{\d+\}")
_ADVICE = {
    "or": "A statement with `or` cannot be checked. Take each case under its own `assume`.",
    "%": "Write a percentage as a decimal, and put a space before a comment.",
    "->": "Say which limit: `->p` in probability, or `->d` in distribution. For 'so', type `=>`.",
    r"\approx": "An approximation cannot be checked. State an equation, or a limit with `->p`.",
    r"\propto": "Write the constant of proportionality out, and use `=`.",
    r"\pm": "Write the two cases on separate lines.",
    r"\lim": "Write a limit as `a ->p b`.",
    "<-": "Define a letter with `let`, as in `let P = X(X'X)^-1 X'`.",
    ".": "Type a product with `*` or with nothing, and start a new sentence on a new line.",
}


def terminals(tokens: Iterable[Token], known: Collection[str] | None) -> list[lark.Token]:
    """The terminals of a row, given the declared letters, or None where letters are being named."""
    lexer = _Lexer(known)
    lexer.run(without_dots(without_fonts(tokens)))
    return lexer.made


class _Lexer:
    def __init__(self, known: Collection[str] | None) -> None:
        self.naming = known is None
        self.known = known or ()
        self.made: list[lark.Token] = []
        self.stream: deque[Token] = deque()
        self.in_subscript = False
        self.end_of_limits = -1  # how many terminals there were after the limits of the last sum

    def run(self, tokens: Iterable[Token]) -> None:
        outer, self.stream = self.stream, deque(tokens)
        bars: list[list[str]] = [[]]  # those still open, at each depth of brackets
        while self.stream:
            token = self.stream.popleft()
            if token.text in ("|", r"\|"):
                self._bar(token, bars[-1])
                continue
            self._one(token)
            if token.text in v.OPENING:
                bars.append([])
            elif token.text in v.CLOSING and len(bars) > 1:
                bars.pop()
        self.stream = outer

    def emit(self, kind: str, text: str, place: Token) -> None:
        # A start of 0 marks a terminal that touches the one before it.
        self.made.append(lark.Token(kind, text, int(place.spaced), place.line, place.column))

    def _last(self) -> str:
        return self.made[-1].type if self.made else ""

    def _braced(self, tokens: list[Token], place: Token) -> None:
        self.emit("LEFT", "{", place)
        self.run(tokens)
        self.emit("RIGHT", "}", place)

    def _one(self, token: Token) -> None:
        text, stream = token.text, self.stream
        name = text.removeprefix(r"\mathrm{").lstrip("\\").rstrip("}")
        if text in ("^", "_"):
            is_limit = self._last() == "REPEAT" or len(self.made) == self.end_of_limits
            self._script(token)
            if is_limit:
                self.end_of_limits = len(self.made)
        elif text in (r"\left", r"\right"):
            self._sized(token)
        elif text in (r"\frac", r"\binom", r"\sqrt", *(f"\\{each}" for each in SUFFIXES)):
            self._command(token)
        elif text in (r"\underbrace", r"\overbrace"):
            self._braced(argument(stream, token), token)
            if peek(stream) in ("_", "^"):
                self.emit("LABEL", words_of(argument(stream, stream.popleft())), token)
        elif text == r"\substack":
            self.run(argument(stream, token))
        elif (text == "," and peek(stream) in ADJECTIVES) or (
            text in ("matrix", "matrices") and self._last() == "ADJECTIVE"
        ):
            pass
        elif text == "." and stream and stream[0].spaced and not token.spaced:
            self.emit("SEMICOLON", ".", token)
        elif text == "[" and self._is_index(token):
            self.emit("LOWERED", "_", token)
            stream.appendleft(token)
            self._braced(argument(stream, token, "["), token)
        elif text in (",", "..") and self._dots(token):
            self.emit("DOTS", "..", token)
        elif text == "->" and peek(stream) in ("^", "_"):
            mode = "".join(each.text for each in argument(stream, stream.popleft())).lower()
            self._one(token.reading("->" + mode if mode in ("p", "d") else "->"))
        elif name == "arg" and peek(stream).lstrip("\\") in ("max", "min"):
            self.emit("ARGUMENT", "arg" + stream.popleft().text.lstrip("\\"), token)
        elif text in ("is", "are", "has", "have") or (text == "and" and self._joins_words()):
            if peek(stream) in ("a", "an"):
                stream.popleft()
            if peek(stream) not in ADJECTIVES and text != "and":
                words = ", ".join(sorted(ADJECTIVES))
                raise TextError(f"After `{text}` comes one of: {words}. Or type `=`.", token)
        elif text == "so" and token.source.lower() in v.BOTH_WAYS:
            self.emit("SO", "iff", token)
        elif text in _KINDS or name in ("plim", "argmax", "argmin"):
            self.emit(_KINDS.get(text) or _KINDS[name], text if text in _KINDS else name, token)
        elif re.fullmatch(r"[0-9]*\.?[0-9]+", text):
            self._number(token)
        elif text == r"\ones":
            self.emit("ONES", "1", token)
        elif text == "." and peek(stream) in (*SUFFIXES, "T") and not stream[0].spaced:
            if peek(stream) == "T":
                self.emit("PRIME", "'", stream.popleft())
        elif text.isascii() and text.isalpha() and text != "or":
            self._word(token)
        elif name in v.FUNCTIONS and name not in self.known and not self.naming:
            self.emit("FUNCTION", v.FUNCTIONS[name], token)
        elif text in (r"\expectation", r"\E"):
            self.emit("FUNCTION", "E", token)
        elif token.source in ("Σ", "Π") and self._is_operator(token):
            self.emit("REPEAT", r"\sum" if token.source == "Σ" else r"\prod", token)
        elif text.startswith(r"\mathrm{"):
            self.emit("LETTER", name, token)
        elif name in v.GREEK or text.startswith(r"\mathcal{"):
            self.emit("LETTER", text, token)
        elif text in _ADVICE:
            raise TextError(_ADVICE[text], token)
        else:
            advice = r"Define it with \newcommand, or" if text[0] == "\\" else "Leave it out, or"
            raise TextError(f"`{token.source or text}` is not known. {advice} spell it out.", token)

    def _is_index(self, bracket: Token) -> bool:
        """Whether a bracket is that of R's y[i] or A[1, 2]."""
        if bracket.spaced or self._last() != "LETTER" or self.made[-1] not in self.known:
            return False
        inside = "".join(peek(self.stream, k) + " " for k in range(4)).partition("]")
        places = inside[0].replace(",", " ").split()
        return bool(inside[1]) and all(
            re.fullmatch(r"\d+|[a-z]", each) and each not in self.known for each in places
        )

    def _is_operator(self, token: Token) -> bool:
        is_numbered = peek(self.stream, 1).isdigit() or peek(self.stream, 2).isdigit()
        has_index = peek(self.stream) == "_" and not is_numbered
        return not self.naming and (has_index or token.text not in self.known)

    def _joins_words(self) -> bool:
        """Drop the "and" of "symmetric and idempotent", and read "A and B are" as "A, B are"."""
        if peek(self.stream) in ADJECTIVES:
            return True
        verbs = ("RELATION", "SIM", "ADJECTIVE", "REGULARITY")
        if self.made and not any(each.type in verbs for each in self.made):
            self.made.append(self.made[-1].update("COMMA", ","))
            return True
        return False

    def _dots(self, token: Token) -> bool:
        """Take the rest of ``, 2, ..., `` if this is the start of it."""
        ahead = [token.text, *(peek(self.stream, k) for k in range(4))]
        for pattern in ([",", "2", ",", ".."], [",", ".."], [".."]):
            if ahead[: len(pattern)] == pattern:
                for _ in range(len(pattern) - 1 + (ahead[len(pattern)] == ",")):
                    self.stream.popleft()
                if peek(self.stream) in ("+", "*", r"\times") or self._last() in ("SIGN", "TIMES"):
                    raise TextError("Write the terms with `sum_i` or `prod_i`, not dots.", token)
                return True
        return False

    def _number(self, token: Token) -> None:
        touches = not token.spaced and peek(self.stream) != "_" and token.text.isdigit()
        is_free = not self.in_subscript
        if touches and self._last() in ("LETTER", "SUFFIX") and is_free:
            self.emit("LOWERED", "_", token)  # beta0
            self._braced([token], token)
        elif len(token.text) > 300:
            raise TextError("This number has more than 300 digits.", token)
        elif token.text in ("1", "11") and peek(self.stream) in ("_", "'") and is_free:
            for one in token.text:
                self.emit("ONES", one, token)
        elif is_free and (doubt := _NUMBER_IN_DOUBT.match(self._ahead())):
            side_by_side = "two numbers side by side: type `*` or `+`"
            kind = "`1e-3`: type `10^-3`" if doubt[1] else side_by_side
            raise TextError(f"There are two readings of {kind}.", token)
        else:
            self.emit("NUMBER", token.text, token)

    def _ahead(self) -> str:
        some = islice(self.stream, 7)
        return "".join(" " * token.spaced + token.text for token in some)

    def _sized(self, token: Token) -> None:
        r"""\left. f \right| is a bracket, on which a subscript sets the point."""
        if peek(self.stream) != ".":
            return
        self.stream.popleft()
        depth = 0
        for k, each in enumerate(self.stream if token.text == r"\left" else ()):
            depth += (each.text == r"\left") - (each.text == r"\right")
            if depth < 0:
                if peek(self.stream, k + 1) == "|":
                    self.stream[k + 1] = each.reading("]")
                    self.stream.appendleft(token.reading("["))
                return

    def _command(self, token: Token) -> None:
        count = 2 if token.text in (r"\frac", r"\binom") else 1
        if token.text == r"\sqrt" and (token.source == "√" or peek(self.stream) == "("):
            self.emit("FUNCTION", "sqrt", token)
            return
        if peek(self.stream) == "[":
            raise TextError("Write this root as a power, such as `x^(1/3)`.", token)
        self.emit("BINARY" if count == 2 else "UNARY", token.text, token)
        for _ in range(count):
            opening = "(" if peek(self.stream) == "(" else "{"
            self._braced(self._with_arguments(argument(self.stream, token, opening)), token)

    def _with_arguments(self, taken: list[Token]) -> list[Token]:
        r"""A lone \hat or \frac takes its own arguments along."""
        if len(taken) == 1 and taken[0].text in (r"\hat", r"\bar", r"\tilde", r"\sqrt", r"\frac"):
            command = taken[0]
            for _ in range(1 + (command.text == r"\frac")):
                inside = argument(self.stream, command)
                taken += [command.reading("{"), *inside, command.reading("}")]
        return taken

    def _script(self, token: Token) -> None:
        stream, lowered = self.stream, token.text == "_"
        if lowered and peek(stream) in SUFFIXES:  # beta_hat
            return
        if peek(stream) == "{":
            inside = argument(stream, token)
            if lowered and inside and inside[0].text == "{":  # some editors double the braces
                rest = deque(inside)
                inner = argument(rest, token)
                inside = inside if rest else inner
        elif peek(stream) == "(":
            inside = [stream[0], *argument(stream, token, "("), token.reading(")")]
        else:
            inside = self._subscript(token) if lowered else self._exponent(token)
        if not lowered and inside and all(each.text == "'" for each in inside):
            for prime in inside:
                self.emit("PRIME", "'", prime)
            return
        self.emit("LOWERED" if lowered else "RAISED", token.text, token)
        if texts_of(inside) in (["*"], ["*", "*"]):
            for kind, text in (("LEFT", "{"), ("LETTER", "*" * len(inside)), ("RIGHT", "}")):
                self.emit(kind, text, token)
            return
        before, self.in_subscript = self.in_subscript, lowered
        self._braced(inside, token)
        self.in_subscript = before

    def _piece(self, command: Token) -> list[Token]:
        """The next number, letter or command."""
        if peek(self.stream).isalpha():
            first, *rest = self._split(self.stream.popleft())
            self.stream.extendleft(reversed(rest))
            return [first]
        if re.fullmatch(r"[0-9.]+", peek(self.stream)):
            return [self.stream.popleft()]
        return self._with_arguments(argument(self.stream, command))

    def _exponent(self, token: Token) -> list[Token]:
        stream = self.stream
        inside = [stream.popleft()] if peek(stream) == "-" else []
        if peek(stream) == "(":
            return [*inside, stream[0], *argument(stream, token, "("), token.reading(")")]
        inside += self._piece(token)
        last, touches = inside[-1].text, bool(stream) and not stream[0].spaced
        if last == "1" and touches and (peek(stream), peek(stream, 1)) == ("/", "2"):
            raise TextError("Put the exponent in brackets, as in `x^(1/2)`.", token)
        is_signed = inside[0].text == "-" and not last[0].isdigit() and last not in ("T", r"\top")
        is_exponential = self.made[-1:] == ["e"] and "e" not in self.known and last[0].isdigit()
        if (
            (is_signed or is_exponential)
            and touches
            and re.match(r"[\w']|\\(?!right)", peek(stream))
        ):
            raise TextError("Put the exponent in brackets, as in `e^(-a b)`.", token)
        return inside

    def _subscript(self, token: Token) -> list[Token]:
        """x_ij has two indices, but x_iy_i is a product, since y is a letter."""
        stream = self.stream
        is_word = peek(stream).isalpha() and peek(stream, 1) != "_"
        if is_word and (self.naming or "_" + peek(stream) in self.known):
            inside = [stream.popleft()]
        else:
            inside = self._piece(token)
        if self._last() == "REPEAT":
            if peek(stream) in v.RELATIONS and not stream[0].spaced:  # sum_i=1^n
                inside += [stream.popleft(), *self._piece(token)]
            return inside
        while stream and not stream[0].spaced and re.fullmatch(r"[a-z]+|[0-9]+", peek(stream)):
            piece = self._piece(token)
            text = piece[0].text
            if text in self.known or text[1:].isalpha() or peek(stream) in ("_", "^", "("):
                is_index = text in "ijk" and text not in self.known
                if not is_index:
                    stream.extendleft(piece)
                    break
            inside += piece
        return inside

    def _word(self, token: Token) -> None:
        first, *rest = self._split(token)
        self.stream.extendleft(reversed(rest))
        text = first.text
        if text in self.known and text[1:]:
            self.emit("LETTER", text, first)
        elif text in SUFFIXES:
            if self._last() in ("LETTER", "RIGHT", "SUFFIX") and not self._is_prefix(first):
                self.emit("SUFFIX", "\\" + text, first)
            else:
                self._command(first._replace(text="\\" + text))
        elif text in v.GREEK or text in OPERATORS:
            self._one(first._replace(text="\\" + text))
            if text in ("sum", "prod") and peek(self.stream) == "(" and not self.stream[0].spaced:
                self.made[-1] = self.made[-1].update("FUNCTION", text)
        elif text in v.FUNCTIONS and not self.naming:
            self.emit("FUNCTION", v.FUNCTIONS[text], first)
        else:
            self.emit("LETTER", text, first)

    def _is_prefix(self, accent: Token) -> bool:
        return accent.spaced and bool(re.match(r"[(\w\\]", peek(self.stream)))

    def _split(self, word: Token) -> list[Token]:
        if self.naming and not self.in_subscript and not word.text.endswith(SUFFIXES):
            return [word]  # a new name, as RSS is and betahat is not
        pieces = split(word, self.known, peek(self.stream) in ("(", "[", "_"))
        if not (self.naming or self.in_subscript):
            refuse_prose(word, pieces, self.known)
        return pieces

    def _bar(self, token: Token, opened: list[str]) -> None:
        """A bar closes or opens an absolute value, marks a point, or means "given"."""
        stream, text = self.stream, token.text
        after_factor = self._last() in _ENDS_A_FACTOR and len(self.made) != self.end_of_limits
        after_factor &= token.source not in (r"\lvert", r"\lVert")
        doubled = token.source == "|" == peek(stream) and not stream[0].spaced
        if doubled and not (after_factor and opened[-1:] == ["|"]):
            stream.popleft()
            text = r"\|"
        if after_factor and opened[-1:] == [text]:
            self.emit("ENDBAR", opened.pop(), token)
        elif text == "|" and peek(stream) == "_":
            self.emit("EVALUATE", text, token)
        elif text == "|" and after_factor and not self._has_partner():
            self.emit("GIVEN", text, token)
        else:
            opened.append(text)
            self.emit("BAR", text, token)

    def _has_partner(self) -> bool:
        depth = 0
        for token in self.stream:
            depth += (token.text in v.OPENING) - (token.text in v.CLOSING)
            if depth < 0 or (not depth and token.text in ("|", "~", *v.RELATIONS)):
                return token.text == "|"
        return False
