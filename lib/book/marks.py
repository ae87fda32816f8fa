"""The small mark beside a result, which opens onto its evidence."""

import re
from dataclasses import dataclass
from typing import Self

_FINE_PRINT = re.compile(r"\s*<small>((?:(?!<small>).)*)</small>\s*\Z", re.S)
_MARK = re.compile(r"<small>✓ (?P<labels>.*?)</small></summary>(?P<body>.*)</details>", re.S)


@dataclass(frozen=True, repr=False)
class EvidenceMark:
    """The kinds of evidence that ran, and what they found, in Markdown."""

    labels: list[str]
    findings: str

    @classmethod
    def read(cls, markdown: str) -> Self:
        """The mark that a notebook stored as this Markdown."""
        match = _MARK.search(markdown)
        if not match:
            raise ValueError("A stored mark cannot be read. Run `make refresh`.")
        return cls(match["labels"].split(", "), match["body"].strip())

    def __repr__(self) -> str:
        return f"✓ {', '.join(dict.fromkeys(self.labels))}"

    def _repr_markdown_(self) -> str:
        summary = f'<summary style="text-align: right"><small>{self!r}</small></summary>'
        findings = self.findings or "The checker’s finding is shown above."
        return f"<details>{summary}\n\n{findings}\n\n</details>"


def split_fine_print(markdown: str) -> tuple[str, str]:
    """Part a check's algebra from the closing small print that says how far it was checked."""
    match = _FINE_PRINT.search(markdown)
    return (markdown[: match.start()], match[1]) if match else (markdown, "")
