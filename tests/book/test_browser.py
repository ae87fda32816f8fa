"""Read the built book in Chromium, as a student with a laptop or a phone would."""

import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from jupyter_book.sphinx import build_sphinx
from playwright.sync_api import expect, sync_playwright

from lib.book.notebooks import book_root

ROOT = book_root()
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LAPTOP, PHONE = {"width": 1366, "height": 800}, {"width": 390, "height": 800}

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("REQUIRE_BROWSER"), reason="no chromium on PATH"
)

MATH_FAULTS = r"""() => {
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const prose = article.cloneNode(true);
  prose.querySelectorAll("mjx-container, pre, code, script, .sig").forEach((e) => e.remove());
  return [
    // MathJax shows an undefined macro in red, and not as an error.
    ...all('mjx-merror, mjx-mtext[style*="red"]').map((e) => "broken: " + e.outerHTML),
    ...all(".math:not(:has(mjx-container))").map((e) => "not rendered: " + e.textContent),
    ...all("div.math")
      .filter((e) => e.scrollWidth > e.clientWidth + 2)
      .map((e) => "too wide: " + e.textContent),
    ...(prose.textContent.match(/.{0,30}(\\[a-zA-Z]{2}|\$[^\d\s]|\*\*).{0,30}/g) ?? []),
  ];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book") / "html"
    options = {
        "external_toc_path": str(ROOT / "_toc.yml"),
        "latex_individualpages": False,
        "use_stored_outputs": True,
    }
    config = ROOT / "_config.yml"
    status = build_sphinx(
        ROOT, folder, noconfig=True, path_config=config, confoverrides=options, quiet=True
    )
    assert status == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "REQUIRE_BROWSER is set, but there is no chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, site):
    """Opens pages from disk. A script error, a missing file or an outside request then fails."""
    context = browser.new_context(viewport=LAPTOP, offline=True, reduced_motion="reduce")
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("requestfailed", lambda request: faults.append(request.url))

    def open_page(name):
        page.goto((site / f"{name}.html").as_uri())
        page.evaluate("window.MathJax?.startup?.promise.then(() => document.fonts.ready)")
        return page

    yield open_page
    context.close()
    assert faults == []


def serious_faults(page, rules):
    options = {"runOnly": rules, "resultTypes": ["violations"], "preload": False}
    results = Axe().run(page, "article.bd-article", options)
    return [
        (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["failureSummary"])
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_and_is_accessible(visit, name):
    page = visit(name)
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    assert page.evaluate(MATH_FAULTS) == []

    for slider in page.locator(".slider").all():
        picture, label = slider.locator("img"), slider.locator("span")
        before = picture.get_attribute("src"), label.text_content()
        at_start = slider.locator("input").input_value() == "0"
        slider.locator("input").press("End" if at_start else "Home")
        assert picture.get_attribute("src") != before[0]
        assert label.text_content() != before[1]

    page.set_viewport_size(PHONE)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)))")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert serious_faults(page, ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]) == []


@pytest.mark.parametrize("name", ["chapters/03_orthogonality", "chapters/appendix/reference"])
def test_dark_mode_has_enough_contrast(visit, name):
    page = visit("chapters/index")
    page.emulate_media(color_scheme="dark")
    visit(name)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    assert serious_faults(page, ["color-contrast"]) == []


def test_the_examples_in_the_reference_fit_a_laptop(visit):
    examples = visit("chapters/appendix/reference").locator("article pre")
    cut = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 2).map((e) => e.textContent)"
    assert examples.count() > 0
    assert examples.evaluate_all(cut) == []


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.targets = {""}, set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.ids.add(attributes.get("id"))
        self.targets.update(filter(None, [attributes.get("href"), attributes.get("src")]))


def test_no_internal_link_is_dead(site):
    pages = {path.resolve(): Links(path) for path in site.glob("chapters/**/*.html")}
    dead = []
    for path, links in pages.items():
        for link in (url for url in map(urlsplit, links.targets) if not url.scheme):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not target.exists() or (target in pages and link.fragment not in pages[target].ids):
                dead.append((path.name, link.geturl()))
    assert len(pages) == len(PAGES)
    assert dead == []


def test_search_finds_a_chapter(visit):
    page = visit("chapters/index")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill("annihilator")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='02_annihilator']").first).to_be_visible()


def test_the_phone_menu_leads_to_a_chapter(visit):
    page = visit("chapters/index")
    page.set_viewport_size(PHONE)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="The annihilator matrix").click()
    expect(page.locator("article h1")).to_contain_text("The annihilator matrix")


def test_a_solution_and_its_output_stay_hidden_until_asked_for(visit):
    solution = visit("chapters/01_projection").locator("details.reveal-solution").first
    expect(solution.locator(".evidence")).to_be_hidden()
    solution.locator("summary").first.click()
    expect(solution.locator(".evidence")).to_be_visible()


def test_a_chapter_downloads_as_the_plain_notebook(visit):
    link = visit("chapters/01_projection").locator("a.btn-download-source-button")
    address = urlsplit(link.evaluate("(a) => a.href"))
    downloaded = nbformat.read(Path(unquote(address.path)), as_version=4)
    assert downloaded == nbformat.read(ROOT / "chapters" / "01_projection.ipynb", as_version=4)
