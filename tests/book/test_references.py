"""References by number, in books whose chapters are moved, dropped or mistyped."""

import re

import pytest
from nbformat.v4 import new_code_cell

from lib.book.outline import Outline
from lib.book.references import broken_references, references
from lib.book.register import Claim

CHAPTERS = {
    "21_first": ["# First\n\n> **Theorem 21.1 (One).** True.\n\n> **Lemma 21.2.** Also true."],
    "22_second": [
        "# Second\n\nBy [Theorem 21.1](21_first.ipynb) of [the first](21_first.ipynb), Chapter 21.",
        "## Aside (optional)\n\n`Lemma 21.2` is code.",
    ],
}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("By Theorem 7.3, 2.5 is too small.", ["Theorem 7.3"]),
        ("Lemmas 5.2, 5.3 and 6.10.", ["Lemma 5.2", "Lemma 5.3", "Lemma 6.10"]),
        ("Corollaries 5.6 or 7.4", ["Corollary 5.6", "Corollary 7.4"]),
        ("Chapter 8 and 3 others; Chapters 1 to 3.", [8, 1, 3]),
        ("Solution\n4.2", ["Exercise 4.2"]),
        ("Their theorem 3.1, and Chapter 12.4", []),
    ],
)
def test_references_are_found_in_plain_text(text, named):
    assert [reference.box or reference.chapter for reference in references(text)] == named


def article(folder, name):
    html = (folder / "chapters" / f"{name}.html").read_text(encoding="utf-8")
    return re.search(r'<article class="bd-article">.*</article>', html, re.S)[0]


def test_a_moved_chapter_keeps_its_number_and_its_links(write_book, build_book, tmp_path):
    root = write_book(CHAPTERS, ["22_second", "21_first"])
    assert build_book(root, tmp_path / "html") == 0
    second = article(tmp_path / "html", "22_second")
    assert '<span class="section-number">22. </span>' in second
    assert '<section class="may-skip"' in second
    links = re.findall(r'href="21_first.html(#?[\w-]*)"', second)
    assert links == ["#theorem-21-1", "", "#chapter-21"]
    assert 'id="theorem-21-1"' in article(tmp_path / "html", "21_first")


def test_a_dropped_chapter_is_not_run_and_its_references_stay_as_text(
    write_book, build_book, tmp_path
):
    root = write_book(CHAPTERS | {"21_first": [new_code_cell("1 / 0")]}, ["22_second"])
    assert build_book(root, tmp_path / "html") == 0
    second = article(tmp_path / "html", "22_second")
    assert '<abbr title="Left out of this edition">Theorem 21.1</abbr>' in second
    assert "21_first" not in second


def test_broken_references_are_reported_at_their_source_before_anything_runs(
    write_book, build_book, tmp_path
):
    ran = tmp_path / "ran"
    third = [
        new_code_cell(f"open({str(ran)!r}, 'w')\nreason = 'Lemma 21.1'"),
        "Fine.\n\nChapter 99, [this](gone.ipynb) and [Chapter 22](21_first.ipynb).",
    ]
    report = str(build_book(write_book(CHAPTERS | {"23": third}), tmp_path / "html"))
    assert report.splitlines()[1:] == [
        "chapters/23.ipynb, cell 1, line 2: there is no Lemma 21.1.",
        "chapters/23.ipynb, cell 2, line 3: there is no Chapter 99.",
        "chapters/23.ipynb, cell 2, line 3: there is no page gone.ipynb.",
        "chapters/23.ipynb, cell 2, line 3: Chapter 22 is not in 21_first.ipynb.",
    ]
    assert not ran.exists()


def test_a_claim_must_be_stated_in_a_box_that_exists(write_book, monkeypatch):
    claims = {name: Claim(name, 21, "", "", "proved", stated_in=name) for name in ("One", "Two")}
    monkeypatch.setattr("lib.book.references.register", lambda: claims)
    outline = Outline(write_book(CHAPTERS))
    assert outline.place_of(claims["One"]).box == "Theorem 21.1"
    assert broken_references(outline) == [
        "lib/book/claims/21.toml, Two: no box or heading is named 'Two'."
    ]
