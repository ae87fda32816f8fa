"""The worksheet in a text that also has prose. Every line keeps its number."""

from __future__ import annotations

import re

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.macros import DEFINERS
from lib.symbolic.syntax.text.rows import ADJECTIVES

_ENVIRONMENT = (
    "(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|aligned|split|"
    "gathered)"
)
_DISPLAY = (
    r"\$\$.*?(?:\$\$|\Z)|(?<!(?<!\\)\\)\\\[.*?(?:\\\]|\Z)"
    rf"|\\begin *\{{(?P<name>{_ENVIRONMENT}\*?)\}}.*?(?:\\end *\{{(?P=name)\}}|\Z)"
)
_SETTING = r"(?:let|assume|use) [^\n]*"
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_MACRO = rf"(?:{'|'.join(map(re.escape, DEFINERS))})\b[^{{\n]*(?:{_BRACES}|\[[^\]\n]*\])+"
_HIDDEN = r"\\end\{document\}.*|\\iffalse\b.*?\\fi\b|\\begin\{comment\}.*?\\end\{comment\}"
_KEPT = {
    ".tex": (
        rf"\\[%\\]|%+[ \t]*(?P<comment>{_SETTING})|%[^\n]*|{_HIDDEN}|(?P<kept>{_DISPLAY}|{_MACRO})"
    ),
    ".md": (
        # A directive such as {note} holds more Markdown, so only its opening line is passed over.
        r"^[ \t>]*(?:```+|:::+)\{(?!(?:work|math|code|r|python)\b)[a-z:-]+\}[^\n]*"
        r"|^[ \t>]*(?P<fence>```+|~~~+|:::+(?=\{math))"
        r"(?: *\{?(?i:work|worksheet|math)\}?[ \t]*\n(?:[ \t]*:\w+:[^\n]*\n)*(?P<block>.*?)"
        r"(?:^[ \t>]*(?P=fence)|\Z)|[^\n]*\n.*?^[ \t>]*(?P=fence)[ \t]*$)"
        rf"|`[^`\n]+`|<!--(?P<comment>.*?)-->|(?P<kept>{_DISPLAY}|{_MACRO})"
    ),
}
_KEPT |= dict.fromkeys((".markdown", ".rmd", ".qmd"), _KEPT[".md"])
_NAMES = {*v.GREEK, *v.FUNCTIONS, *v.LAWS, "hat", "bar", "tilde", "star", "sum", "prod", "eps"}
_NAMES |= {"regularity", "plim", "argmax", "argmin", "partial"}
_MATHEMATICAL = re.compile(
    "|".join([r"\\[A-Za-z]+(?:\{[^}]*\})?|_\w+", *sorted(_NAMES, key=len)[::-1]])
)
_VERBS = "|".join([*ADJECTIVES, *(x for key, x in v.PHRASES.items() if key in ADJECTIVES)])
_VERB = re.compile(rf"(?i)\b(is|are|m\w+mi[sz]es|{_VERBS})\b")
_QUOTED = re.compile(r"[ \t>]*")
_FORMULA = re.compile(r"[=≤≥≠]|\w [<>] |\\(?:[lgn]eq?|sim|to|input|include)\b")
_RELATION = re.compile(r"[=<>~≤≥≠→⪰⪯]|\\(?:[lgn]eq?|sim|succ|prec|xright|to\b)")


def worksheet_of(text: str, suffix: str) -> str:
    """The worksheet in the text of a file that has this suffix."""
    if (pattern := _KEPT.get(suffix)) is None:
        return text
    kept, end = [], 0
    for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE):
        for group, found in match.groupdict().items():
            if found and group in ("comment", "kept", "block"):
                if group == "comment":
                    found = "\n".join(re.findall(rf"(?m)^[ \t]*({_SETTING}|)[^\n]*", found))
                if group == "block" and "math" in match[0].partition("\n")[0]:
                    found = f"$${found}$$"
                # The marks of a quotation go, but not a > that continues a chain.
                depth = _QUOTED.match(text, text.rfind("\n", 0, match.start()) + 1)[0].count(">")  # type: ignore[index]
                found = re.sub(rf"(?m)^(?:[ \t]*>){{{depth}}}", "", found)
                kept += [_blank(text[end : match.start(group)]), found]
                end = match.end(group)
    return "".join(kept)


def unread_lines(text: str, suffix: str) -> tuple[int, ...]:
    """The numbers of the lines of a file that hold a formula outside its worksheet."""
    if (pattern := _KEPT.get(suffix)) is None:
        return ()
    preamble = r"\A.*?\\begin\{document\}"
    rest = re.sub(f"(?ms){preamble}|{pattern}", lambda match: _blank(match[0]), text)
    return tuple(k for k, line in enumerate(rest.split("\n"), 1) if _FORMULA.search(line))


def _blank(text: str) -> str:
    *lines, last = text.split("\n")
    return "\n" * len(lines) + " " * len(last)


def without_prose(text: str) -> tuple[str, tuple[int, ...]]:
    """The text with its lines of words left blank, and the numbers of those that make a claim.

    A line that makes a claim is skipped only if it stands between displays.
    """
    text = re.sub(r"\r\n?", "\n", text)
    outside = re.sub(_DISPLAY, lambda match: re.sub(r"[^\n]", "=", match[0]), text, flags=re.DOTALL)
    lets = " ".join(re.findall(r"(?m)^\W*[Ll]et .*?(?:be|=)", text))
    declared = set(re.findall(r"[A-Za-z]+", lets))
    lines, skipped, has_displays = text.split("\n"), [], outside != text
    for k, line in enumerate(outside.split("\n")):
        line = re.split(r"#|%(?!\*%)", line)[0]
        words = re.sub(r"\$[^$]*\$|\\\(.*?\\\)", " ", line)
        if _RELATION.search(words) or re.match(r"(?i)\W*(let|assume|use|suppose|define)\b", line):
            continue
        strange = [
            word
            for word in re.findall("[A-Za-z]+", re.sub(f"(?i){_VERBS}", " ", words))
            if word not in declared and word not in v.SIGNS and not set(word) <= declared
            if re.search("[A-Za-z][a-z]{2}", _MATHEMATICAL.sub(" ", word))
            if f"\\{word}" not in words and f"{{{word}" not in words and word not in ("are", "and")
        ]
        is_claim = _RELATION.search(line) or _VERB.search(line)
        is_sentence = len(strange) > 1 and (has_displays or line.rstrip().endswith(":"))
        if strange and not line.lstrip().startswith("+") and (is_sentence or not is_claim):
            lines[k] = ""
            skipped.append(k + 1)
    return "\n".join(lines), tuple(skipped)
