"""Practise in the built site, in Chromium, served from a subpath as on GitHub Pages."""

import html
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lib.book import command
from lib.practice import problem
from lib.practice.catalogue import FOLDER, problems_of

CHAPTER = "chapters/02_annihilator.html"
PROOF = "projection-of-residuals"  # PM = 0
HOSTILE = (
    r"<img src=x onerror=alert(1)> [link](https://example.org) $\href{https://example.org}{a}$"
    r" $\def\x{1}$ </textarea><script>alert(1)</script>"
)


@contextmanager
def served(folder):
    main = "from lib.book.command import main; main()"
    arguments = [sys.executable, "-c", main, "serve", str(folder), "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def published(site, tmp_path_factory):
    """A folder that has the site in a subfolder, and its address."""
    root = tmp_path_factory.mktemp("published")
    (root / "index.html").touch()
    os.symlink(site, root / "book")
    with served(root) as address:
        yield root, address


@contextmanager
def window(browser, address):
    """A new reader's window. A script error, a dialog or an outside request fails the test."""
    with browser.new_context(base_url=address, viewport={"width": 1200, "height": 800}) as context:
        faults, here = [], (address.partition("/book/")[0], "blob:")
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("dialog", lambda dialog: faults.append(dialog.message))
        context.on("request", lambda r: r.url.startswith(here) or faults.append(r.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def page(browser, published):
    with window(browser, published[1] + "book/") as new:
        yield new


@pytest.fixture(scope="module")
def chapter(browser, published):
    """A chapter that stays open, so that the checker is loaded once."""
    with window(browser, published[1] + "book/") as new:
        new.goto(CHAPTER)
        yield new


@pytest.fixture(scope="module")
def worksheet(browser, published):
    with window(browser, published[1] + "book/") as new:
        new.goto("chapters/index.html")
        new.locator("article").get_by_role("link", name="Check your work").first.click()
        new.wait_for_url("**/check.html")
        yield new.locator("form.practice")


def box(page, name):
    return page.locator(f"#answer-{name}")


def answer(form, text, verdict):
    form.get_by_role("textbox").first.fill(text)
    form.get_by_role("button", name="Check", exact=True).click()
    expect(form.get_by_role("status")).to_contain_text(verdict)


def test_the_site_gives_the_librarys_verdict_on_every_exercise(site, chapter, wrong_answer):
    # test_book_problems.py holds the library to these same outcomes.
    pages = "".join(path.read_text(encoding="utf-8") for path in site.glob("chapters/**/*.html"))
    carried = [json.loads(html.unescape(x)) for x in re.findall(r'data-problem="(.*?)"', pages)]
    by_name = {fields["name"]: fields for fields in carried}
    problems = [each for path in FOLDER.glob("*.txt") for each in problems_of(path.stem)]
    differing = []
    for asked in (each for each in problems if each.kind != "explain"):
        for text, expected in ((asked.answer, "right"), (wrong_answer(asked), "wrong")):
            request = {"action": "check", "problem": by_name[asked.name], "text": text}
            outcome = chapter.evaluate("(request) => checker.ask(request)", request)["outcome"]
            if outcome != expected:
                differing.append((asked.name, text, outcome))
    assert problems
    assert differing == []


def test_a_proof_is_marked_line_by_line_from_the_keyboard(chapter):
    form = box(chapter, PROOF)
    form.get_by_label("Your proof").focus()
    chapter.keyboard.type("PM = P(I - P)")
    expect(form.locator(".practice-working .katex").first).to_be_visible()
    expect(form.get_by_role("status")).to_be_empty()
    chapter.keyboard.press("Enter")
    expect(form.get_by_role("status")).to_contain_text("True so far")
    form.get_by_role("textbox").fill("PM = 0")
    chapter.keyboard.press("Control+Enter")
    expect(form.get_by_role("status")).to_contain_text("True, but show more")
    form.get_by_role("textbox").fill("PM = P(I - P)\n= P - P^2\n= 0")
    chapter.keyboard.press("Tab")
    chapter.keyboard.press("Enter")
    expect(form.get_by_role("status")).to_contain_text("Right.")


def test_numbers_choices_and_words(chapter):
    answer(box(chapter, "first-firm-year"), "290.42", "Check the sign")
    answer(box(chapter, f"{PROOF}-meaning"), "Nothing is left to fit.", "fitted values")
    for name, choice in (("two-annihilators", "false"), ("square-of-p-minus-m", "2")):
        box(chapter, name).get_by_role("button", name=choice, exact=True).click()
        expect(box(chapter, name).get_by_role("status")).to_contain_text("Right.")


def test_trying_a_derivation_hides_it_and_its_hints_lead_to_the_end(chapter):
    derivation = chapter.locator(".derivation").first
    expect(derivation.locator("> .chain").first).to_be_visible()
    derivation.get_by_text("Try it yourself").click()
    expect(derivation.locator("> .chain").first).to_be_hidden()
    form, lines = derivation.locator("form"), []
    for _ in json.loads(form.get_attribute("data-problem"))["answer"].splitlines():
        form.get_by_role("button", name="Show the next line").click()
        hint = form.get_by_role("status").locator("pre")
        expect(hint).not_to_have_text(lines[-1] if lines else "")
        lines.append(hint.inner_text())
        form.get_by_role("textbox").fill("\n".join(lines))
    answer(form, "\n".join(lines), "Right.")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_verdict_is_accessible_and_fits_a_phone(chapter, scheme):
    chapter.emulate_media(color_scheme=scheme)
    chapter.set_viewport_size({"width": 390, "height": 800})
    answer(box(chapter, PROOF), "PM = P(I - P)\n= I - P", "Line 2 is wrong")
    assert chapter.evaluate("document.documentElement.scrollWidth") <= 390
    # Axe reads the whole page, and the formulas outside the box are most of it.
    others = chapter.locator(f".katex:not(#answer-{PROOF} *)")
    others.evaluate_all("(all) => all.forEach((e) => e.replaceChildren('x'))")
    options = {"runOnly": ["wcag2a", "wcag2aa"], "preload": False}
    assert Axe().run(chapter, f"#answer-{PROOF}", options).response["violations"] == []


def test_progress_survives_a_reload_and_moves_by_file(chapter, page, tmp_path):
    answer(box(chapter, "rescaled-residuals"), "c epsilonhat", "Right.")
    answer(box(chapter, PROOF), "PM = P", "Line 1 is wrong")
    with chapter.context.new_page() as later:
        later.goto("chapters/progress.html")
        with later.expect_download() as download:
            later.get_by_role("button", name="Export").click()
        download.value.save_as(file := tmp_path / "answers.json")
    saved = json.loads(file.read_text(encoding="utf-8"))
    saved["answers"]["two-annihilators"] = {"text": "x", "outcome": "right", "edition": "older"}
    saved["answers"][PROOF]["summary"] += HOSTILE

    page.goto("chapters/progress.html")
    for content, told in (("{", "not a file of"), (json.dumps(saved), "imported")):
        file.write_text(content, encoding="utf-8")
        page.locator("article input[type=file]").set_input_files(file)
        expect(page.locator("article").get_by_role("status")).to_contain_text(told)
    items = page.locator(".practice-progress li")
    expect(items.filter(has_text="Exercise 2.1")).to_contain_text("Right.")
    expect(items.filter(has_text="Exercise 2.4")).to_contain_text("The question has changed")
    items.filter(has_text=f"Line 1 is wrong.{HOSTILE}").get_by_role("link").click()
    expect(box(page, PROOF).get_by_role("textbox")).to_have_value("PM = P")
    expect(box(page, "rescaled-residuals").get_by_role("status")).to_have_text("Right.")
    assert page.workers == []


def test_a_failed_load_is_tried_again(worksheet):
    worksheet.page.evaluate("checker.stop()")
    worksheet.page.context.route("**/pyodide.mjs", lambda route: route.fulfill(status=404))
    answer(worksheet, "use regression\nPP = P", "did not load")
    worksheet.page.context.unroute_all()
    answer(worksheet, "use regression\nPP = P", "Proved.")


def test_each_example_gets_its_verdict_and_spares_her_text(worksheet):
    worksheet.get_by_role("textbox").fill("my own work")
    examples = worksheet.locator("[name=example]").all()
    for button, verdict in zip(examples, ["Proved."] * 3 + ["Line 3 is wrong"], strict=True):
        button.click()
        expect(worksheet.get_by_role("status")).to_contain_text(verdict)
    worksheet.get_by_role("button", name="Bring back my text").click()
    expect(worksheet.get_by_role("textbox")).to_have_value("my own work")


@pytest.mark.parametrize("line", [f"PP = P # {HOSTILE}", f"PP = {HOSTILE}", f"let {HOSTILE} be"])
def test_a_shared_link_carries_text_that_stays_text(worksheet, line):
    text, page = f"use regression\nβ̂ = β̂ + 0 % 100&#\n{line}", worksheet.page
    worksheet.get_by_role("textbox").first.fill(text)
    worksheet.get_by_role("button", name="Copy a link").click()
    link = worksheet.get_by_label("The link").input_value()
    worksheet.get_by_role("textbox").first.fill("")
    page.goto(link)
    expect(worksheet.get_by_role("status")).to_contain_text(re.compile("Proved|cannot be read"))
    expect(worksheet.get_by_role("textbox")).to_have_value(text)
    expect(worksheet.locator("a, img, script, .katex-error")).to_have_count(0)


def test_a_long_check_can_be_stopped(worksheet):
    lines = (f"(A + {k}B)^6 = (A + {k}B)^3 (A + {k}B)^3" for k in range(2, 2000))
    text = "\n".join(["let A, B be n x n", *lines])
    worksheet.page.goto(f"chapters/check.html#text={quote(text)}")
    worksheet.get_by_role("button", name="Stop").click()
    expect(worksheet.get_by_role("status")).to_contain_text("Stopped")
    expect(worksheet.get_by_role("textbox")).to_have_value(text)
    assert worksheet.page.evaluate("checker.isReady()") is None


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm", "checker.zip"])
def test_reading_loads_no_runtime_and_a_failed_load_loses_no_text(page, missing):
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.context.route(f"**/{missing}", lambda route: route.fulfill(status=404))
    page.goto("chapters/check.html", wait_until="load")
    assert [url for url in requests if "runtime" in url or "worker" in url] == []
    answer(page.locator("form.practice"), "use regression\nPP = P", "did not load")
    page.reload()
    expect(page.get_by_label("Your work")).to_have_value("use regression\nPP = P")


def test_from_disk_a_box_names_the_command(browser, site):
    with window(browser, site.as_uri() + "/") as page:
        page.goto(CHAPTER)
        answer(box(page, PROOF), "PM = 0", "ols-mle serve")


def test_a_problem_set_goes_out_as_a_page_and_comes_back_as_marks(page, published, problem_set):
    root, address = published
    (root / "week.txt").write_text(problem_set, encoding="utf-8")
    command.main(["assign", str(root / "week.txt"), str(root / "week")])
    page.goto(address + "week/")
    page.get_by_label("Your name").fill("Ann Lee")
    answer(box(page, "orthogonal"), "PM = 0", "show more")
    answer(box(page, "orthogonal"), problem(PROOF).answer, "Right.")
    answer(box(page, "share"), "6/7", "when you hand it in")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    download.value.save_as(root / "in" / download.value.suggested_filename)
    command.main(["grade", *(str(root / name) for name in ("week.txt", "in", "marks.csv"))])
    total = '"Ann Lee","Ann Lee.json","Total","marked","4","10"'
    assert total in (root / "marks.csv").read_text(encoding="utf-8")
