"""What the book sets out to show, read from one TOML file a chapter in ``claims/``.

The register says what evidence each claim needs. It never says what has been shown.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FAMILIES = ("Bernoulli", "Poisson", "normal", "exponential")

EVIDENCE_NEEDED = {
    "proved": {"proved", "computed"},
    "families": {"proved", "simulated", *(f"proved for {family}" for family in FAMILIES)},
    "instance": {"instance"},
    "simulated": {"simulated"},
    "computed": {"computed"},
    "definition": set(),  # any check that uses it
}

# Each kind with its heading in the appendix, from the most serious down.
NOTE_KINDS = {
    "error": "Errors",
    "trap": "Traps",
    "missing assumption": "Unstated assumptions",
    "reminder": "Reminders",
    "omission": "Omissions",
    "notation": "Notation",
    "typo": "Typos",
    "wording": "Wording",
}


@dataclass(frozen=True)
class Claim:
    """A statement that a chapter makes.

    ``stated_in`` is the name of its box, or a heading. ``name``, ``formula`` (LaTeX) and
    ``letters``, which defines any that the table of notation lacks, are for the formula sheet.
    """

    id: str
    chapter: int
    statement: str
    assumes: str
    needs: str
    name: str = ""
    formula: str = ""
    letters: str = ""
    stated_in: str = ""
    on_slides: bool = True


@dataclass(frozen=True)
class Note:
    """A place where the book departs from the slides."""

    id: str
    chapter: int
    title: str
    slide: str
    kind: str
    on_slide: str
    correction: str
    example: str = ""


@cache
def register() -> dict[str, Claim | Note]:
    """Every claim and note by its id, in the order of the book."""
    entries: dict[str, Claim | Note] = {}
    for path in sorted(Path(__file__).with_name("claims").glob("*.toml")):
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        for table, kind in (("claim", Claim), ("note", Note)):
            for name, fields in tables.get(table, {}).items():
                if name in entries:
                    raise ValueError(f"{path.name} repeats the id {name!r}.")
                entries[name] = kind(name, int(path.stem), **fields)
    return entries
