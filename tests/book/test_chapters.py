"""What every notebook must contain. nbval checks that the stored outputs read here are current."""

import copy
import re

import pytest

from lib.book.appendices import Appendices
from lib.book.ledger import evidence_in
from lib.book.pages import as_page
from lib.book.references import broken_references
from tests.stored import NOTEBOOKS, OUTLINE

TAGS = {"answer", "check", "hide-input", "remove-input", "solution"}
CHAPTERS = [name for name in NOTEBOOKS if name[:2].isdigit()]


def code_cells(name):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == "code"]


def markdown(name):
    return "\n\n".join(c.source for c in NOTEBOOKS[name].cells if c.cell_type == "markdown")


def outputs(name):
    return [output for cell in code_cells(name) for output in cell.outputs]


def exercises(name):
    return re.split(r"^> \*\*Exercise ", markdown(name), flags=re.M)[1:]


def test_the_book_has_fifteen_chapters_sixty_exercises_and_five_sliders():
    assert [int(name[:2]) for name in CHAPTERS] == list(range(1, 16))
    assert sum(len(exercises(name)) for name in CHAPTERS) >= 60
    assert sum("slider(" in cell.source for name in CHAPTERS for cell in code_cells(name)) >= 5


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_cell_ran_in_order_and_is_compared(name):
    # Strict nbval passes a notebook whose outputs were stripped, or whose cells opt out.
    cells = code_cells(name)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert "NBVAL" not in cell.source
        assert set(cell.metadata.get("tags", [])) <= TAGS


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_text_is_plain_markdown_for_jupyterlab(name):
    assert not re.search(r"```\{|^:::|\{\w+\}`|^\([\w-]+\)=", markdown(name), re.M)
    assert not re.search(r"^> +\$\$$", markdown(name), re.M)


@pytest.mark.parametrize("name", ["formulas", "ledger", "slide_notes"])
def test_what_jupyterlab_shows_of_an_appendix_is_current(name):
    fresh = copy.deepcopy(NOTEBOOKS[name])
    Appendices(OUTLINE, list(NOTEBOOKS.values()), myst=False).fill_cells(fresh)
    assert fresh == NOTEBOOKS[name], "Run `make refresh`."
    assert len(markdown(name)) > 5000


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_figure_has_a_caption_and_a_description(name):
    for cell in code_cells(name):
        pictures = [out for out in cell.outputs if "image/png" in out.get("data", {})]
        if pictures:
            picture, caption = cell.outputs
            assert len(picture.metadata["image/png"]["alt"].split()) >= 10
            assert len(caption.metadata["caption"].split()) >= 10


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_seeds_are_written_so_that_they_can_be_varied(name):
    source = "\n".join(cell.source for cell in code_cells(name))
    assert not re.search(r"default_rng\((?!seed=\d)|seed=(?!\d)", source)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_the_parts_of_a_lesson(name):
    lesson, _ = markdown(name).split("\n## Exercises")
    lesson = re.sub(r"\]\([^)]*\)", "]", lesson)
    words = re.findall(r"[A-Za-z']+", re.sub(r"\$\$.*?\$\$|\$.*?\$", "x", lesson, flags=re.S))
    assert 900 <= len(words) <= 2500
    assert re.search(r"^> \*\*Theorem ", lesson, re.M)
    assert "## What can go wrong" in lesson
    assert "## What to remember" in lesson
    assert sum("image/png" in output.get("data", {}) for output in outputs(name)) >= 2


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_exercise_has_a_hint_and_a_checked_solution(name):
    evidence = list(evidence_in(NOTEBOOKS[name]))
    assert len(exercises(name)) >= 4
    assert "marked" in {kind for _, kind in evidence}
    for number, text in enumerate(exercises(name), 1):
        label = f"{int(name[:2])}.{number}"
        assert text.startswith(f"{label} ")
        assert re.findall(r"<summary>(\w+)</summary>", text) == ["Hint", "Solution"]
        assert f"exercise-{label}" in dict(evidence)


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_site_does_not_show_the_blanks_that_only_a_notebook_can_fill(name):
    page = as_page(NOTEBOOKS[name], OUTLINE.chapters[int(name[:2])], OUTLINE, printed=False)
    assert "Not answered" in str(outputs(name))
    assert "Not answered" not in str(page)
    assert ".mark(" not in str(page)


def test_boxes_are_numbered_in_order_and_references_to_them_exist():
    kinds = "Assumption|Corollary|Definition|Lemma|Theorem"
    for name in CHAPTERS:
        found = re.findall(rf"^> \*\*({kinds}) (\d+\.\d+)", markdown(name), re.M)
        assert [n for _, n in found] == [f"{int(name[:2])}.{i + 1}" for i in range(len(found))]
    assert broken_references(OUTLINE) == []
