"""Every exercise in the book has a box, whose right answer is right and whose wrong one is not."""

import re
from collections import Counter

import pytest

from lib.book.exercises import exercises_in
from lib.book.results import results_by_box
from lib.practice.catalogue import problems_of
from lib.practice.reasons import RESULTS
from lib.symbolic.worksheet import read_work
from tests.stored import NOTEBOOKS, OUTLINE

PAGES = [page for page, notebook in NOTEBOOKS.items() if exercises_in(notebook)]


@pytest.mark.parametrize("page", PAGES)
def test_each_exercise_has_a_box_and_each_box_an_exercise(page):
    assert {each.number for each in problems_of(page)} == set(exercises_in(NOTEBOOKS[page]))


@pytest.mark.parametrize(
    ("page", "problem"),
    [pytest.param(x, y, id=f"{x}-{y.name}") for x in PAGES for y in problems_of(x)],
)
def test_the_model_answer_is_right_and_the_typical_slip_is_wrong(page, problem, wrong_answer):
    assert problem.answer
    assert problem.wrong or problem.kind not in ("work out", "prove", "number")
    if problem.kind == "explain":
        return
    assert problem.mark(wrong_answer(problem)).outcome == "wrong"
    # A solution cell that records its model answer has it marked when nbval runs the notebook.
    code = "".join("".join(cell.source for cell in NOTEBOOKS[page].cells).split())
    if not re.search(rf'record\("[^"]+",model_answer\("{problem.name}"', code):
        assert problem.mark(problem.answer).outcome == "right"
    if problem.kind == "number":
        assert f'model_answer("{problem.name}",' in code


def test_names_are_words_and_unique():
    problems = [each for page in PAGES for each in problems_of(page)]
    assert [x.name for x in problems if x.name == x.label] == []
    assert [name for name, n in Counter(x.name for x in problems).items() if n > 1] == []


@pytest.mark.parametrize("page", NOTEBOOKS)
def test_each_derivation_passes_when_it_is_tried(page):
    # A notebook marks its own lines as it runs, and nbval holds the stored outcome to be current.
    outputs = [out for cell in NOTEBOOKS[page].cells for out in cell.get("outputs", [])]
    proofs = [out for out in outputs if "derivation" in out.get("metadata", {})]
    assert proofs or not page[0].isdigit()
    assert [out.data["text/markdown"] for out in proofs if not out.metadata.derivation] == []


def test_the_results_that_may_be_cited_are_the_books():
    assert RESULTS.read_text(encoding="utf-8") == results_by_box(OUTLINE)


@pytest.mark.parametrize("page", PAGES)
def test_no_proof_is_passed_by_its_goal_or_by_padding(page):
    forms = ("{0} = {1}", "{0} = (1/2)({0}) + (1/2)({1}) = {1}")
    for problem in (each for each in problems_of(page) if each.kind == "prove"):
        goals = [step.tree for step in read_work(problem.task, problem.setting).steps]
        tries = [problem.task]
        if all(getattr(goal, "sign", "") == "=" for goal in goals):
            tries = ["\n".join(form.format(x.lhs, x.rhs) for x in goals) for form in forms]
        assert [text for text in tries if problem.mark(text)] == []


@pytest.mark.parametrize(
    ("page", "name", "typed", "outcome"),
    [
        ("14_logit", "precinct-totals", "sum_i (Y_i - N_i pi_i) x_ik", "right"),
        ("14_logit", "interaction-slope", "(b_1 + b_3 m) q (1 - q)", "right"),
        ("15_bradley_terry", "home-advantage-score", "-q + y", "right"),
        (
            "14_logit",
            "precinct-totals",
            "sum_i x_ik (Y_i/pi_i - (N_i - Y_i)/(1 - pi_i)) pi_i (1 - pi_i)",
            "unfinished",
        ),
    ],
)
def test_the_order_of_terms_does_not_decide_whether_a_formula_is_finished(
    page, name, typed, outcome
):
    (problem,) = (each for each in problems_of(page) if each.name == name)
    assert problem.mark(typed).outcome == outcome
