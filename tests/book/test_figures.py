import nbformat
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from lib.book import command

SLIDER = """
import matplotlib.pyplot as plt
from lib.book import slider, use_style
use_style()
def draw(slope):
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3))
    left.axline((0, 0), slope=slope)
    return figure
slider(draw, [1, 2, 3], label="slope {}", start=2, caption="A line", alt="Two panels")
"""
SHAPE = "(img) => img.decode().then(() => [img.currentSrc, img.naturalWidth > img.naturalHeight])"


def test_a_sliders_frames_are_built_for_both_screens_and_not_stored(
    write_book, build_book, tmp_path, page
):
    root = write_book({"21": ["# A chapter", new_code_cell(SLIDER)]})
    assert build_book(root, tmp_path / "html") == 0
    seen = []
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "html" / "chapters" / "21.html").as_uri())
        seen.append(page.locator(".slider img").evaluate(SHAPE))
        page.locator(".slider input").press("End")
        expect(page.locator(".slider span")).to_have_text("slope 3")
        expect(page.locator(".slider img")).not_to_have_js_property("currentSrc", seen[-1][0])
        seen.append(page.locator(".slider img").evaluate(SHAPE))
    assert len({address for address, _ in seen}) == 4
    assert [side_by_side for _, side_by_side in seen] == [True, True, False, False]

    command.main(["refresh", str(root / "chapters" / "21.ipynb")])
    stored = nbformat.read(root / "chapters" / "21.ipynb", as_version=4)
    assert nbformat.writes(stored).count("iVBORw0KGgo") == 1  # how every PNG starts
