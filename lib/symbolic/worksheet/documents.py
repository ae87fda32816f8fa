"""The worksheet in a text that also has prose. Every line keeps its number."""

from __future__ import annotations

import re
from pathlib import Path

from lib.symbolic.syntax.text import vocabulary as v
from lib.symbolic.syntax.text.macros import DEFINERS
from lib.symbolic.syntax.text.rows import ADJECTIVES

_ENVIRONMENT = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)"
_DISPLAY = (
    r"\$\$.*?(?:\$\$|\Z)|(?<!\\)\\\[.*?(?:\\\]|\Z)"
    rf"|\\begin\{{(?P<name>{_ENVIRONMENT}\*?|aligned|split)\}}.*?(?:\\end\{{(?P=name)\}}|\Z)"
)
_SETTING = r"(?:let|assume|use) [^\n]*"
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_MACRO = rf"(?:{'|'.join(map(re.escape, DEFINERS))})\b[^{{\n]*(?:{_BRACES}|\[[^\]\n]*\])+"
_KEPT = {
    ".tex": rf"\\%|%+[ \t]*(?P<comment>{_SETTING})|%[^\n]*|(?P<kept>{_DISPLAY}|{_MACRO})",
    ".md": (
        r"^(?P<fence>```+|~~~+)(?:\{?(?:work|worksheet|math)\}?[ \t]*\n(?P<block>.*?)|[^\n]*\n.*?)"
        rf"^(?P=fence)|<!--(?P<comment>.*?)(?:-->|\Z)|(?P<kept>{_DISPLAY}|{_MACRO})"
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
_RELATION = re.compile(r"[=<>~≤≥≠→⪰⪯]|\\(?:[lgn]eq?|sim|succ|prec|xright|to\b)")


def worksheet_in(path: Path) -> str:
    """The worksheet in a file. In LaTeX and Markdown, it is the displays and the setting."""
    return worksheet_of(path.read_text(encoding="utf-8-sig"), path.suffix.lower())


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
                found = re.sub(r"(?m)^([ \t]*>)+", "", found) if suffix != ".tex" else found
                kept += [_blank(text[end : match.start(group)]), found]
                end = match.end(group)
    return "".join(kept)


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
