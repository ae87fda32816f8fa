"""What the book's sources hold, read without running them: pages, numbered boxes and headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import nbformat
from sphinx_external_toc.parsing import parse_toc_yaml

from lib.book.register import Claim, register

NUMBERED_KINDS = "Assumption|Corollary|Definition|Exercise|Lemma|Theorem"
BOX_TITLE = rf"(?P<kind>{NUMBERED_KINDS}) (?P<number>\d+\.\d+)(?: \((?P<name>.*)\))?"
_LANDMARK = re.compile(rf"^(?:#+ (?P<heading>.+)|> \*\*{BOX_TITLE}\.?\*\*)", re.M)


class Cell(NamedTuple):
    """A notebook's cell, or the whole of a Markdown page."""

    kind: str
    source: str
    id: str = ""


@dataclass(frozen=True)
class Place:
    """A heading or a numbered box, and the line of its page at which it starts."""

    page: Path
    cell: int
    line: int
    anchor: str  # its cell, which is as near as a link in JupyterLab can go
    heading: str
    box: str = ""
    name: str = ""


def page_paths(root: Path) -> list[Path]:
    """The pages that ``_toc.yml`` lists, in reading order."""
    contents = parse_toc_yaml(root / "_toc.yml")

    def walk(name: str) -> Iterator[Path]:
        files = [root / f"{name}{suffix}" for suffix in ("", ".ipynb", ".md")]
        if not (path := next(filter(Path.is_file, files), None)):
            raise FileNotFoundError(f"_toc.yml lists {name}, but there is no such page.")
        yield path
        for child in contents[name].child_files():
            yield from walk(child)

    return list(walk(contents.root.docname))


def chapter_number(page: Path) -> int | None:
    """The number that starts a chapter's file name. It keeps this wherever it is in the book."""
    number = re.match(r"\d+", page.name)
    return int(number[0]) if number else None


def box_label(box: str) -> str:
    """The anchor of a box: ``theorem-7-3`` for Theorem 7.3."""
    return re.sub(r"\W", "-", box.lower())


class Outline:
    """The book in the folder ``root``."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.cells = {page: _read(page) for page in page_paths(root)}
        self.chapters = {n: page for page in self.cells if (n := chapter_number(page))}
        self.places = {page: list(_places(page, cells)) for page, cells in self.cells.items()}
        self.boxes = {p.box: p for n in self.chapters.values() for p in self.places[n] if p.box}

    @cached_property
    def dropped(self) -> set[int]:
        """The chapters that were written, and are left out of this edition."""
        files = {chapter_number(path) for path in self.root.glob("chapters/*.ipynb")}
        written = {entry.chapter for entry in register().values()} | set(filter(None, files))
        return written - set(self.chapters)

    def place_of(self, claim: Claim) -> Place | None:
        """The box or heading that states a claim: by default, the section that first checks it."""
        if not (page := self.chapters.get(claim.chapter)):
            return None
        places = self.places[page]
        if claim.stated_in:
            boxes_first = sorted(places, key=lambda place: not place.box)
            wanted = _plain(claim.stated_in)
            return next((place for place in boxes_first if _plain(place.name) == wanted), None)
        sources = enumerate(cell.source for cell in self.cells[page])
        checked = next((i for i, source in sources if f'"{claim.id}"' in source), 0)
        return next((p for p in reversed(places) if not p.box and p.cell <= checked), None)


def _read(page: Path) -> list[Cell]:
    text = page.read_text(encoding="utf-8")
    if page.suffix != ".ipynb":
        return [Cell("markdown", text)]
    cells = nbformat.reads(text, as_version=4).cells
    return [Cell(cell.cell_type, cell.source, cell.get("id", "")) for cell in cells]


def _places(page: Path, cells: list[Cell]) -> Iterator[Place]:
    heading = ""
    for cell, (kind, source, name) in enumerate(cells):
        prose = re.sub(r"(?s)```.*?```", lambda code: "\n" * code[0].count("\n"), source)
        for found in _LANDMARK.finditer(prose if kind == "markdown" else ""):
            line, heading = prose.count("\n", 0, found.start()), found["heading"] or heading
            box = f"{found['kind']} {found['number']}" if found["kind"] else ""
            title = found["heading"] or found["name"] or ""
            yield Place(page, cell, line, f"cell-id={name}", heading, box, title)


def _plain(name: str) -> str:
    return re.sub(r",? \(?optional\)?$", "", name.strip())
