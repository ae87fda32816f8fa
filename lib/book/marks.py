"""The small mark beside a result, which opens onto its evidence."""

import re
from dataclasses import dataclass
from typing import Self

_FINE_PRINT = re.compile(r"\s*<small>((?:(?!<small>).)*)</small>\s*\Z", re.S)
_MARK = re.compile(r"<small>✓ (?P<labels>.*?)</small></summary>(?P<body>.*)</details>", re.S)
_BETWEEN = "<!-- and -->"


@dataclass(frozen=True, repr=False)
class EvidenceMark:
    """The kinds of evidence that ran in a cell, and what each record found, in Markdown."""

    labels: list[str]
    findings: list[str]

    @classmethod
    def read(cls, markdown: str) -> Self:
        """The mark that a notebook stored as this Markdown."""
        match = _MARK.search(markdown)
        if not match:
            raise ValueError("A stored mark cannot be read. Run `make refresh`.")
        return cls(match["labels"].split(", "), [x.strip() for x in match["body"].split(_BETWEEN)])

    def __repr__(self) -> str:
        return f"✓ {', '.join(dict.fromkeys(self.labels))}"

    def _repr_markdown_(self) -> str:
        summary = f'<summary style="text-align: right"><small>{self!r}</small></summary>'
        findings = (each or "The checker’s finding is shown above." for each in self.findings)
        body = f"\n\n{_BETWEEN}\n\n".join(findings)
        return f"<details>{summary}\n\n{body}\n\n</details>"


def split_fine_print(markdown: str) -> tuple[str, str]:
    """Part a check's algebra from the closing small print that says how far it was checked."""
    match = _FINE_PRINT.search(markdown)
    return (markdown[: match.start()], match[1]) if match else (markdown, "")
