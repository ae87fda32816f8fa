from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

PROOF = """
from lib.book import record
from lib.symbolic import Derivation, dimensions, matrix
n = dimensions("n")
A, B = matrix("A", n, n), matrix("B", n, n)
reason = "Lemma 21.1 for $A$ and <b>, which lets two matrices be added in either order"
record("exercise-21.1", Derivation(A + B).step(B + A, "swap").step(A + B, reason))
"""
IS_UNDER_ITS_LINE = """(all) => all.map((reason) => reason.getBoundingClientRect().top
  >= reason.previousElementSibling.getBoundingClientRect().bottom - 1)"""


def test_a_reason_is_linked_and_drops_under_its_line_only_if_it_must(
    write_book, build_book, tmp_path, page
):
    root = write_book({"21": ["# Sums\n\n> **Lemma 21.1.** Sums commute.", new_code_cell(PROOF)]})
    assert build_book(root, tmp_path / "html") == 0
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "html" / "chapters" / "21.html").as_uri())
    reasons = page.locator(".chain-reason")
    expect(reasons.last.locator(".katex")).to_be_visible()
    expect(reasons.last).to_contain_text("and <b>, which")
    assert reasons.evaluate_all(IS_UNDER_ITS_LINE) == [False, True]
    reasons.get_by_role("link", name="Lemma 21.1").click()
    expect(page.locator(":target")).to_contain_text("Sums commute")
