"""Find references such as "Lemmas 5.2 and 5.3" in plain text, and report the broken ones."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from os.path import normpath, relpath
from pathlib import Path
from typing import NamedTuple

from lib.book.outline import NUMBERED_KINDS, Outline, chapter_number
from lib.book.register import Claim, register

_JOIN = r"(?:,?\s(?:and|or|to)\s|,\s|–)"
_BOX, _CHAPTER = r"\d+\.\d+\b", r"\d+\b(?!\.\d)"
_REFERENCE = re.compile(
    rf"\b(?:(?:{NUMBERED_KINDS}|Solution)\s{_BOX}|Chapter\s{_CHAPTER}"
    rf"|(?:{NUMBERED_KINDS}|Solution|Corollarie)s\s{_BOX}(?:{_JOIN}{_BOX})*"
    rf"|Chapters\s{_CHAPTER}(?:{_JOIN}{_CHAPTER})*)"
)
_NAME = rf"(?:{NUMBERED_KINDS}) {_BOX}"
_BOX_OR_LINK = re.compile(rf"\[(?:(?P<linked>{_NAME})|[^][]*)\]\([^)]*\)|\b(?P<bare>{_NAME})")
_KINDS = {"Corollarie": "Corollary", "Solution": "Exercise"}
PAGE_LINK = re.compile(
    r"\[(?P<text>[^\[\]]*)\]\((?P<file>[\w./-]+\.(?:ipynb|md))(?:#(?P<anchor>[^)\s]*))?\)"
)


class Reference(NamedTuple):
    """Where a reference stands in its text, and the box or the chapter that it names."""

    start: int
    end: int
    chapter: int
    box: str


def references(text: str) -> Iterator[Reference]:
    """Each box or chapter that the text names by number."""
    for phrase in _REFERENCE.finditer(text):
        word = phrase[0].split()[0].removesuffix("s")
        kind = _KINDS.get(word, word)
        for i, number in enumerate(re.compile(r"(\d+)(\.\d+)?").finditer(text, *phrase.span())):
            box = "" if kind == "Chapter" else f"{kind} {number[0]}"
            yield Reference((number if i else phrase).start(), number.end(), int(number[1]), box)


def linked_page(link: re.Match[str], page: Path) -> Path:
    """The file that a match of ``PAGE_LINK`` on this page leads to."""
    return Path(normpath(page.parent / link["file"]))


def link_boxes(markdown: str, page: Path, outline: Outline) -> str:
    """Link each box of another chapter to its cell, for JupyterLab."""

    def link(match: re.Match[str]) -> str:
        place = outline.boxes.get(match["linked"] or match["bare"])
        if place is None or place.page == page:
            return match[0]
        return f"[{place.box}]({Path(relpath(place.page, page.parent)).as_posix()}#{place.anchor})"

    return _BOX_OR_LINK.sub(link, markdown)


def is_dropped(target: Path, outline: Outline) -> bool:
    """Whether a page was written, and is left out of this edition."""
    if target in outline.cells:
        return False
    return target.exists() or chapter_number(target) in outline.dropped


def broken_references(outline: Outline) -> list[str]:
    """A line for each reference that leads nowhere, which starts with where it is written."""
    faults = []
    for page, cells in outline.cells.items():
        name = page.relative_to(outline.root).as_posix()
        for cell, (_, source, _) in enumerate(cells, 1):
            if source.startswith("<!--"):
                continue  # written afresh from the register, which is checked below
            where = f"{name}, cell {cell}" if page.suffix == ".ipynb" else name
            for start, fault in (*_unknown(source, outline), *_dead(source, page, outline)):
                faults.append(f"{where}, line {source.count(chr(10), 0, start) + 1}: {fault}")
        boxes = Counter(place.box for place in outline.places[page] if place.box)
        faults += [f"{name}: {n} boxes are called {box}." for box, n in boxes.items() if n > 1]
    for entry in register().values():
        if entry.chapter in outline.chapters:
            where = f"lib/book/claims/{entry.chapter:02}.toml, {entry.id}"
            faults += [f"{where}: {f}" for _, f in _unknown(str(astuple(entry)), outline)]
            if isinstance(entry, Claim) and entry.stated_in and not outline.place_of(entry):
                faults.append(f"{where}: no box or heading is named {entry.stated_in!r}.")
    return faults


def _unknown(text: str, outline: Outline) -> Iterator[tuple[int, str]]:
    for start, _, chapter, box in references(text):
        exists = box in outline.boxes if box else chapter in outline.chapters
        if not exists and chapter not in outline.dropped:
            yield start, f"there is no {box or f'Chapter {chapter}'}."


def _dead(text: str, page: Path, outline: Outline) -> Iterator[tuple[int, str]]:
    for link in PAGE_LINK.finditer(text):
        target = linked_page(link, page)
        named = {reference.chapter for reference in references(link["text"])}
        if target not in outline.cells and not is_dropped(target, outline):
            yield link.start(), f"there is no page {link['file']}."
        elif len(named) == 1 and chapter_number(target) not in (None, *named):
            yield link.start(), f"{link['text']} is not in {link['file']}."
