"""What each kind of link and each search lands on, in Chromium."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from lib.book.references import PAGE_LINK
from lib.book.register import Claim, register
from tests.stored import OUTLINE

TOP = "document.querySelector(':target').getBoundingClientRect().top"


@pytest.mark.parametrize(("name", "width"), [("Slutsky", 390), ("Consistency", 1200)])
def test_a_click_on_the_sheet_shows_the_theorem_and_it_stays_put(visit, name, width):
    page = visit("chapters/appendix/formulas")
    page.set_viewport_size({"width": width, "height": 800})
    page.locator("article li").get_by_role("link", name=re.compile(f"^{name}")).first.click()
    box = page.locator(".box-theorem:has(> :target), .box-theorem:target")
    expect(box).to_contain_text(name)
    page.wait_for_function("document.fonts.status === 'loaded'")
    first = page.evaluate(TOP)
    page.wait_for_function("!document.querySelector('.math:not(:has(.katex))')")
    assert 0 <= first < 120
    assert page.evaluate(TOP) == pytest.approx(first, abs=2)


def test_a_mark_opens_onto_its_evidence_and_leads_to_its_row_of_the_ledger(visit):
    page = visit("chapters/02_annihilator")
    mark = page.locator(".evidence:has(a[href$='#ledger-m-idempotent']):has-text('agree')").first
    expect(mark.get_by_text("agree").first).to_be_hidden()
    mark.locator("summary").click()
    expect(mark.get_by_text("agree").first).to_be_visible()
    mark.locator("a[href$='#ledger-m-idempotent']").first.click()
    claim = register()["m-idempotent"]
    assert isinstance(claim, Claim)
    row = page.locator("p:target")
    expect(row).to_be_in_viewport()
    expect(row).to_contain_text(claim.statement)


def test_a_reference_previews_its_theorem_and_leads_to_it(visit):
    page = visit("chapters/08_frisch_waugh_lovell")
    link = page.locator("article p").get_by_role("link", name="Theorem 7.3").first
    link.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Theorem 7.3 (Partitioned inverse)")
    expect(page.get_by_role("tooltip").locator(".katex").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#preview")).to_have_count(0)
    link.click()
    expect(page.locator(":target")).to_contain_text("Theorem 7.3 (Partitioned inverse)")
    expect(page.locator(":target")).to_be_in_viewport()


def test_a_public_name_leads_to_its_entry_and_then_to_its_code(visit):
    page = visit("chapters/08_frisch_waugh_lovell")
    page.get_by_role("link", name="lib.fwl", exact=True).first.click()
    page.locator(":target").get_by_role("link", name="[source]").click()
    expect(page.locator(":target")).to_contain_text("def fwl(")


@pytest.mark.parametrize(
    ("query", "address", "excerpt"),
    [
        ("Slutsky", r"09_\w+\.html#(slutsky|theorem-9-5)", "Slutsky"),
        ("FWL", r"08_\w+\.html#the", "regress"),
        ("heteroscedasticity", r"05_\w+\.html#.", "heteroskedastic"),
        ("anihilator", r"02_\w+\.html#.", "matrix"),
        ("Theorem 7.3", "#theorem-7-3", "invertible"),
        ("lib.ols", r"reference\.html#lib\.ols$", "least squares"),
    ],
)
def test_search_finds_the_passage_and_quotes_it(page, site, query, address, excerpt):
    page.goto(f"{(site / 'search.html').as_uri()}?q={query}")
    best = page.locator("#search-results li").first
    expect(best.locator("a")).to_have_attribute("href", re.compile(address))
    expect(best.locator("p")).to_contain_text(excerpt, ignore_case=True)


def test_a_query_typed_on_a_page_stays_text(visit):
    page = visit("chapters/index")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill("<img src=x>")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results > p")).to_contain_text("<img src=x>")


def test_an_excerpt_parts_a_step_from_its_reason(site):
    passages = (site / "_static" / "passages.js").read_text(encoding="utf-8")
    assert "$, a matrix times its inverse " in passages
    assert "$a matrix times its inverse" not in passages


def download(page):
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as started:
        page.locator("a.btn-download-source-button").click()
    return started.value.path()


def test_a_site_on_disk_hands_over_the_notebooks_with_all_that_they_link_to(visit, tmp_path):
    ZipFile(download(visit("chapters/02_annihilator"))).extractall(tmp_path)
    chapter = tmp_path / "chapters" / "02_annihilator.ipynb"
    assert chapter.read_bytes() == OUTLINE.chapters[2].read_bytes()
    links = [link["file"] for link in PAGE_LINK.finditer(chapter.read_text(encoding="utf-8"))]
    assert links
    assert all((chapter.parent / link).exists() for link in links)


def test_a_chapter_downloaded_from_the_web_links_back_to_it(browser, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        chapters = f"http://127.0.0.1:{server.server_port}/{site.name}/chapters"
        page.goto(f"{chapters}/02_annihilator.html")
        text = download(page).read_text(encoding="utf-8")
        server.shutdown()
    assert json.loads(text)["nbformat"] == 4
    assert f"[Definition 1.3]({chapters}/01_projection.html#definition-1-3)" in text
    assert not PAGE_LINK.search(text)
