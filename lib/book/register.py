"""What the book sets out to show, read from one TOML file a chapter in ``claims/``.

The register says what evidence each claim needs. It never says what has been shown.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

EVIDENCE_NEEDED = {
    "proved": {"proved", "computed"},
    "proved and simulated": {"proved", "simulated"},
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

    ``theorem`` states it for the checker: a worksheet, or one for each setting, of ``use``, ``let``
    and ``assume`` lines and then statements. ``cases`` are more of the same, to be proved but not
    printed. ``in_words`` names any part of the claim that those leave out.

    ``stated_in`` is the name of its box, or a heading. A ``name`` puts it on the formula sheet,
    which prints the theorem. A claim with none, such as a definition, gives its own ``formula``
    (LaTeX) and what it ``assumes``. ``letters`` explains any that the table of notation lacks.
    The sheet prints only the theorem's ``sheet_part``, counted from 1, if there is one. With
    ``names_assumptions`` it gives each by its comment. The ledger always prints everything.
    """

    id: str
    chapter: int
    statement: str
    needs: str
    theorem: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    in_words: str = ""
    assumes: str = ""
    name: str = ""
    formula: str = ""
    letters: str = ""
    sheet_part: int = 0
    names_assumptions: bool = False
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
                for key in {"theorem", "cases"} & set(fields):
                    texts = fields[key]
                    fields[key] = (texts,) if isinstance(texts, str) else tuple(texts)
                entries[name] = kind(name, int(path.stem), **fields)
    return entries
