"""What a reader of the stored notebooks sees, and what is kept out of her way."""

import copy
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lib.book.exercises import lay_out, write_questions
from lib.book.frames import FIGURES
from lib.book.marks import EvidenceMark
from lib.book.notebooks import book_root, execute, notebook_paths
from lib.book.references import link_boxes
from lib.practice import problem
from lib.practice.boxes import problem_box
from tests.stored import NOTEBOOKS, OUTLINE

LESSONS = {
    path: NOTEBOOKS[path.stem]
    for path in notebook_paths(book_root())
    if path.stem != "accuracy_and_speed"
}
CODE = [cell for each in LESSONS.values() for cell in each.cells if cell.cell_type == "code"]


def marks(cell):
    filed = (output for output in cell.outputs if "evidence" in output.get("metadata", {}))
    return [EvidenceMark.read(output.data["text/markdown"]) for output in filed]


def cells_with(text):
    found = [cell for cell in CODE if text in cell.source]
    assert found
    return found


def test_a_cell_has_one_mark_however_many_claims_it_checks():
    assert max(len(marks(cell)) for cell in CODE) == 1
    assert max(len(mark.findings) for cell in CODE for mark in marks(cell)) > 5


def test_a_check_is_folded_under_a_line_that_names_no_claim():
    for cell in filter(marks, CODE):
        assert cell.metadata.jupyter.source_hidden
        assert '"' not in cell.source.partition("\n")[0]


def test_a_stored_slider_says_how_to_bring_it_to_life():
    for cell in cells_with("slider(\n"):
        assert "gets a slider" in cell.outputs[-1].data["text/markdown"]


@pytest.mark.parametrize("reason", ["# the Poisson score", "# Bernoulli: "])
def test_one_family_is_a_special_case_even_after_the_general_proof(reason):
    (cell,) = cells_with(reason)
    assert marks(cell)[0].labels == ["special case proved"]


@pytest.mark.parametrize("exercise", ["4.2", "5.2"])
def test_a_solution_with_a_counterexample_in_words_has_no_second_one(exercise):
    (cell,) = cells_with(f'"exercise-{exercise}"')
    assert "counterexample" not in str(cell.outputs)


def test_a_box_of_another_chapter_is_linked_to_its_cell():
    page, text = OUTLINE.chapters[8], "Theorem 7.3, Theorem 8.1 and [its Lemma 1.7](x.md)"
    (cell,) = (x for x in LESSONS[OUTLINE.chapters[7]].cells if "**Theorem 7.3" in x.source)
    address = f"07_partitioned_matrices.ipynb#cell-id={cell.id}"
    linked = text.replace("Theorem 7.3", f"[Theorem 7.3]({address})")
    assert link_boxes(text, page, OUTLINE) == linked
    assert link_boxes(linked.replace(cell.id, "stale"), page, OUTLINE) == linked
    assert address in str(LESSONS[page])


def question_above(name):
    cells = [cell for each in LESSONS.values() for cell in each.cells]
    (answer,) = cells_with(f'problem("{name}")')
    return cells[cells.index(answer) - 1].source


def test_a_question_stands_above_its_answer_with_its_setting_folded():
    before, folded = question_above("exam-logit-score").split("<details><summary>The setting")
    assert "Part (b)" in before
    assert "work out" in before
    assert "definition" in folded
    assert "definition" not in before
    assert "step 3" in question_above("square-of-p-minus-m")


def test_the_stored_questions_are_current():
    for path, stored in LESSONS.items():
        fresh = lay_out(copy.deepcopy(stored), path)
        write_questions(fresh, path)
        assert [x.source for x in fresh.cells] == [x.source for x in stored.cells], path.name


@pytest.mark.parametrize("name", ["exam-logit-likelihood", "exam-pairs-likelihood"])
def test_the_setting_does_not_show_the_likelihood_that_is_asked_for(name):
    for shown in (question_above(name), problem_box(problem(name), marked=False)):
        assert "The letters" in shown
        assert "prod" not in shown


def test_the_ledger_claims_no_proof_of_a_cited_limit_theorem():
    (ledger,) = (each for path, each in LESSONS.items() if path.stem == "ledger")
    cited = str(ledger).partition("The rest are cited")[2].partition("Of the")[0]
    assert all(f"Theorem 9.{number}" in cited for number in range(2, 7))


def test_running_a_solution_in_a_notebook_folds_all_that_it_shows(tmp_path):
    sources = [
        f"import os, lib.book; del os.environ['{FIGURES}']",
        "# Solution\nprint('printed')\n6 * 7",
        "7 * 8",
    ]
    path = tmp_path / "lesson.ipynb"
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), path)
    _, solution, after = execute(path).notebook.cells
    (fold,) = solution.outputs
    assert re.fullmatch(r"(?s)<details>.*printed.*42.*</details>", fold.data["text/markdown"])
    assert after.outputs[0].data["text/plain"] == "56"
