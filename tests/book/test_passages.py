"""Where a search and a downloaded chapter lead a reader."""

import json
import re


def test_an_excerpt_parts_a_step_from_its_reason(site):
    passages = (site / "_static" / "passages.js").read_text(encoding="utf-8")
    assert "$, a matrix times its inverse " in passages
    assert "$a matrix times its inverse" not in passages


def test_a_downloaded_chapter_links_to_the_box_that_it_names(browser, site):
    def from_disk(route):
        route.fulfill(path=site / re.sub(r"^http://[^/]+/|\?.*", "", route.request.url))

    with browser.new_page() as page:
        page.route("**/*", from_disk)
        page.goto("http://localhost/chapters/02_annihilator.html")
        page.locator(".dropdown-download-buttons > button").click()
        with page.expect_download() as started:
            page.locator("a.btn-download-source-button").click()
        cells = json.loads(started.value.path().read_text(encoding="utf-8"))["cells"]
    text = "".join(line for cell in cells for line in cell["source"])
    assert "[Definition 1.3](http://localhost/chapters/01_projection.html#definition-1-3)" in text
    assert 'id="definition-1-3"' in (site / "chapters/01_projection.html").read_text("utf-8")
