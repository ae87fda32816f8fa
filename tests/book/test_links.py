"""What every link on every page of the built book lands on."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from lib.book.outline import NUMBERED_KINDS
from lib.book.register import Claim, register
from tests.stored import OUTLINE

# Chromium's parser gives each link, and the title or else the text at each anchor.
READ = """(html) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  const all = (selector) => [...page.querySelectorAll(selector)];
  const title = (e) => e.closest(".box, section")?.querySelector(".admonition-title, h1, h2, h3");
  const at = (e) => (e.matches("p") ? e : title(e))?.textContent ?? "";
  const links = all("[href], [src]").map((e) => [
    e.getAttribute("href") ?? e.getAttribute("src"),
    e.matches("article a") ? e.textContent : "",
    e.matches("article li strong a"),
  ]);
  const anchors = [["", page.querySelector("article h1").textContent]];
  anchors.push(...all("[id]").map((e) => [e.id, at(e)]));
  all("a, pre, code, .math, form, .admonition-title, .rubric, h1, h2").forEach((e) => e.remove());
  return { links, anchors, unlinked: page.querySelector("article").textContent };
}"""


class Link(NamedTuple):
    page: str
    words: str
    target: Path
    anchor: str
    lands_on: str | None  # None if it is dead
    is_headword: bool


@pytest.fixture(scope="module")
def pages(browser, site):
    with browser.new_page() as page:
        paths = site.glob("chapters/**/*.html")
        return {path: page.evaluate(READ, path.read_text(encoding="utf-8")) for path in paths}


@pytest.fixture(scope="module")
def links(pages):
    anchors, found = {path: dict(page["anchors"]) for path, page in pages.items()}, []
    for path, page in pages.items():
        for address, words, is_headword in page["links"]:
            url = urlsplit(urljoin(path.as_uri(), address))
            if url.scheme == "file":
                target, anchor = Path(url2pathname(url.path)), unquote(url.fragment)
                other_file = "" if target.exists() else None
                lands_on = anchors[target].get(anchor) if target in anchors else other_file
                words = " ".join(words.split())
                found.append(Link(path.stem, words, target, anchor, lands_on, is_headword))
    return found


def letters(text):
    return re.sub("[^a-z]", "", text.lower())


def test_no_internal_link_is_dead(pages, links):
    assert len(pages) == len(OUTLINE.cells)
    assert [link for link in links if link.lands_on is None] == []


def test_a_reference_lands_on_the_box_or_the_chapter_that_it_names(links):
    named = re.compile(rf"(?:({NUMBERED_KINDS}) |Chapters? |\w+s |Solution )?(\d+(?:\.\d+)?)")
    references = [(link, found) for link in links if (found := named.fullmatch(link.words))]
    for link, found in references:
        kind, number = found.groups()
        assert link.target.stem == OUTLINE.chapters[int(number.partition(".")[0])].stem, link
        if "." in number:
            assert re.match(rf"{kind or '[A-Za-z]+'} {number}\b", link.lands_on), link
    assert {link.page for link, _ in references} >= {x.stem for x in OUTLINE.chapters.values()}


def test_no_reference_is_left_as_plain_text(pages):
    reference = re.compile(rf"(?:{NUMBERED_KINDS}) \d+\.\d+")
    plain = [(path.stem, x) for path, y in pages.items() for x in reference.findall(y["unlinked"])]
    assert plain == []


def test_each_line_of_the_sheet_leads_to_where_its_claim_is_stated(links):
    claims = [each for each in register().values() if isinstance(each, Claim) and each.name]
    on_the_sheet = [link for link in links if link.page == "formulas" and link.is_headword]
    assert len(on_the_sheet) > 50
    for claim, link in zip(claims, on_the_sheet, strict=True):
        assert link.target.stem == OUTLINE.chapters[claim.chapter].stem
        assert claim.stated_in, claim.id
        assert letters(claim.stated_in) in letters(link.lands_on)


def test_each_claims_mark_lands_on_its_row_of_the_ledger(links):
    rows = {(link.page, link.anchor): link.lands_on for link in links}
    for claim in (each for each in register().values() if isinstance(each, Claim)):
        row = rows[OUTLINE.chapters[claim.chapter].stem, f"ledger-{claim.id}"]
        assert letters(row).startswith(letters(claim.statement)), claim.id
