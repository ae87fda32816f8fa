"""Read the built book in Chromium, as a student with a laptop or a phone would."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lib.book.notebooks import book_root
from lib.book.outline import page_paths

ROOT = book_root()
PAGES = [page.relative_to(ROOT).with_suffix("").as_posix() for page in page_paths(ROOT)]
PHONE = {"width": 390, "height": 800}
ABOUT_THE_CHECKS = {"accuracy_and_speed", "checker", "ledger", "reference"}
WITH_TABLES_OF_CODE = {"reference", "worksheets"}  # which scroll on a phone
CHECK_OUTPUT = r"to within 1e|errors away|Every step checked|exercise-\d|\w-\w+ · "

MATH_FAULTS = r"""() => {
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const prose = (node) => node.nodeType === Node.TEXT_NODE ? node.data
    : node.matches?.(".katex, pre, code, script, textarea, .sig") ? ""
    : [...node.childNodes].map(prose).join("");
  return [
    // KaTeX shows an undefined macro in red, and not as an error.
    ...all('.katex-error, .katex [mathcolor="#cc0000"]').map((e) => "broken: " + e.outerHTML),
    ...all(".math:not(:has(.katex))").map((e) => "not rendered: " + e.textContent),
    ...(prose(article).match(/.{0,30}(\\[a-zA-Z]{2}|\$[^\d\s]|\*\*).{0,30}/g) ?? []),
  ];
}"""
# Any formula or reason that sticks out of its box or of the column, and any hidden reason.
CLIPPED = """() => {
  typeset(document);
  const column = document.querySelector("article.bd-article").getBoundingClientRect();
  const sticksOut = (e) => e.scrollWidth > e.clientWidth + 3 && e.clientWidth
    || e.getBoundingClientRect().right > column.right + 1;
  return [...document.querySelectorAll("article :is(.math.display, .chain, .chain-reason)")]
    .filter((e) => !e.closest("table"))
    .filter((e) => (e.checkVisibility() ? sticksOut(e) : e.matches(".chain-reason")))
    .map((e) => e.querySelector("annotation")?.textContent ?? e.textContent);
}"""
BROKEN_WITH_ROOM_LEFT = """() => [...document.querySelectorAll(".derivation .chain-math")]
  .filter((e) => e.offsetWidth < e.parentElement.clientWidth - 2)
  .filter((e) => {
    const parts = [...e.querySelectorAll(".katex-base")].map((x) => x.getBoundingClientRect());
    return parts.some((part) => part.top >= parts[0].bottom);
  })
  .map((e) => e.textContent)"""
WIDE_TABLES = """() => [...document.querySelectorAll("article table.table")]
  .filter((e) => e.offsetWidth > e.parentElement.clientWidth + 2)
  .map((e) => e.rows[0].textContent)"""
OPEN_TOGGLES = """() => {
  for (const toggle of document.querySelectorAll("article details")) {
    toggle.classList.remove("practice-try");  // which would hide the derivation below it
    toggle.open = true;
  }
  typeset(document);
}"""
# Contrast is slow to measure, so mark only the first few texts in each colour, size and background.
MARK_SAMPLES = """() => {
  const style = (e, ...names) => names.map((name) => getComputedStyle(e)[name]);
  const behind = (e) =>
    e ? [`${style(e, "backgroundColor", "opacity")}`, ...behind(e.parentElement)] : [];
  const paints = (layer) => layer !== "rgba(0, 0, 0, 0),1";
  const hasText = (e) => [...e.childNodes].some((x) => x instanceof Text && /\\w/.test(x.data));
  const texts = [...document.querySelectorAll("article.bd-article *")]
    .filter((e) => !e.closest(".katex, details.hide pre") && hasText(e) && e.checkVisibility());
  const look = (e) =>
    `${style(e, "color", "fontSize", "fontWeight")} ${behind(e).filter(paints)}`;
  for (const alike of Map.groupBy(texts, look).values()) {
    alike.slice(0, 2).forEach((e) => e.classList.add("sample"));
  }
}"""
# A row of a table stays, because its place decides its stripe.
KEEP_SAMPLES = """() => document.querySelectorAll(
  "article :is(p, li, dl, form, .cell, .admonition):not(:has(.sample), .sample, .sample *)"
).forEach((e) => e.remove())"""

# The spans of KaTeX and of folded code are not ours to mend, and those of other code only add
# colour. The build makes each kind of widget from one template, so two stand for the rest.
PRUNE = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  all(".katex, details.hide pre").forEach((e) => e.replaceChildren("x"));
  const isPlain = (e) => !e.querySelector(":not(span), .sample");
  all("pre, .sig-param").filter(isPlain).forEach((e) => e.replaceChildren(e.textContent));
  const widgets = all("form.practice, .chain-line, .evidence, details.hide");
  const template = (e) => `${[...new Set([e, ...e.querySelectorAll("*")].map((x) => x.tagName))]}`;
  for (const alike of Map.groupBy(widgets, template).values()) {
    alike.slice(2).forEach((e) => e.querySelector(".sample") || e.remove());
  }
}"""


def serious_faults(page, within="article.bd-article", **options):
    options |= {"resultTypes": ["violations"], "preload": False}
    page.evaluate(PRUNE)
    results = Axe().run(page, within, options)
    return [
        (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["failureSummary"])
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


def themes(page):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        yield theme


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_quiet_legible_and_accessible(visit, name):
    page = visit(name)
    if name.rpartition("/")[2] not in ABOUT_THE_CHECKS:
        assert re.findall(CHECK_OUTPUT, page.locator("article").inner_text()) == []
    page.evaluate(OPEN_TOGGLES)
    assert page.evaluate(MATH_FAULTS) == []
    if re.match(r"chapters/\d", name):
        expect(page.locator(".chain-reason").first).to_be_visible()
    assert page.evaluate(CLIPPED) == []
    page.set_viewport_size(PHONE)
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    if name.rpartition("/")[2] not in WITH_TABLES_OF_CODE:
        assert page.evaluate(WIDE_TABLES) == []
    standards = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
    assert (
        serious_faults(page, runOnly=standards, rules={"color-contrast": {"enabled": False}}) == []
    )


def test_a_derivations_reason_that_is_cut_off_or_hidden_is_noticed(visit):
    page = visit("chapters/02_annihilator")
    page.evaluate(OPEN_TOGGLES)
    reason = page.locator(".derivation > .chain .chain-reason:not(:has(.math))").first
    for style in ("min-width: 100vw", "max-width: 1em; overflow: hidden", "display: none"):
        reason.evaluate("(reason, style) => (reason.style = style)", style)
        assert reason.text_content() in page.evaluate(CLIPPED)


def test_a_step_breaks_only_if_it_must_and_first_before_its_equals_sign(visit):
    page = visit("chapters/07_partitioned_matrices")
    page.set_viewport_size(PHONE)
    assert page.evaluate(BROKEN_WITH_ROOM_LEFT) == []
    step = page.locator(".derivation .chain-line", has_text="collect terms").filter(
        has=page.locator("annotation", has_text="A_{21} C_{11}")
    )
    *left, equals, last = (term.bounding_box() for term in step.locator(".math").all())
    assert equals["y"] > left[-1]["y"] + left[-1]["height"] / 2
    assert left[0]["x"] < equals["x"] < last["x"]


@pytest.mark.parametrize(
    "name", ["08_frisch_waugh_lovell", "appendix/ledger", "appendix/reference"]
)
def test_the_pages_that_have_every_style_have_enough_contrast(visit, name):
    page = visit(f"chapters/{name}")
    page.evaluate(OPEN_TOGGLES)
    page.evaluate("document.querySelectorAll('.katex').forEach((e) => e.replaceChildren('x'))")
    for _ in themes(page):
        page.evaluate(MARK_SAMPLES)
    page.evaluate(KEEP_SAMPLES)
    for theme in themes(page):
        assert serious_faults(page, ".sample", runOnly=["color-contrast"]) == [], theme


def test_the_examples_in_the_reference_fit_a_laptop(visit):
    page = visit("chapters/appendix/reference")
    examples = page.locator("article pre")
    cut = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 2).map((e) => e.textContent)"
    assert examples.count() > 0
    assert examples.evaluate_all(cut) == []


def test_the_phone_menu_leads_to_a_chapter(visit):
    page = visit("chapters/index")
    page.set_viewport_size(PHONE)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="The annihilator matrix").click()
    expect(page.locator("article h1")).to_contain_text("The annihilator matrix")


def test_a_solution_and_its_output_stay_hidden_until_asked_for(visit):
    solution = visit("chapters/01_projection").locator("details.reveal-solution:has(.cell)").first
    expect(solution.locator(".evidence").first).to_be_hidden()
    solution.locator("summary").first.click()
    expect(solution.locator(".evidence").first).to_be_visible()


def test_the_sheet_prints_in_black_on_two_to_four_pages(visit):
    page = visit("chapters/index")
    page.emulate_media(color_scheme="dark")
    visit("chapters/appendix/formulas").emulate_media(media="print")
    colours = "(all) => [...new Set(all.map((e) => getComputedStyle(e).color))]"
    assert page.locator("article :is(p, h2, a, .katex)").evaluate_all(colours) == ["rgb(0, 0, 0)"]
    for paper in ("A4", "Letter"):
        assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) <= 4
