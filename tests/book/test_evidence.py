import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

from lib.book import counterexample, evidence, prove, record, show_source
from lib.book.marks import EvidenceMark
from lib.book.register import Claim, register
from lib.symbolic import Derivation, Exercise, check, dimensions, explicit, matrix
from lib.verify import assert_close, assert_mean

n = dimensions("n")
A, B = matrix("A", n, n), matrix("B", n, n)
TRUE, FALSE = check(A + B, B + A), check(A * B, B * A)


@pytest.fixture
def filed(monkeypatch):
    kinds = []

    def display(*shown, metadata=None, raw=False):
        kinds.extend(x for each in (metadata or {}).get("evidence", ()) for x in each["kinds"])

    monkeypatch.setattr(evidence, "display", display)
    return kinds


def test_the_kind_of_evidence_comes_from_the_check(filed):
    small = explicit("a", 2, 2)
    record(
        "p-idempotent",
        TRUE,
        check(small.T.T, small),
        assert_close("One", 1, 1),
        assert_mean("A coin", np.arange(1000) % 2, 0.5, rival=("zero", 0)),
    )
    counterexample("full-rank", FALSE)
    assert filed == ["steps checked", "instance", "computed", "simulated", "counterexample, exact"]


THEOREM = """
let A, B be n x n
assume AB = BA
(A + B)(A - B) = AA - BB
AAB = BAA
"""


@pytest.mark.parametrize(
    ("working", "label"),
    [
        ("(A + B)(A - B) = AA - AB + BA - BB = AA - BB\nBAA = AAB", "proved"),
        ("AAB = ABA = BAA", "proved in part"),
        ("A = A", "steps checked"),
        ("AAB = ABA", "steps checked"),
        ("assume A = I\nAAB = BAA", "steps checked"),
        ("assume BA = AB\nAAB = BAA", "proved in part"),
        ("AAB = A^-1 A ABA = BAA", "steps checked"),
    ],
)
def test_proved_means_that_the_theorem_follows_from_no_more(filed, monkeypatch, working, label):
    monkeypatch.setitem(register(), working, Claim(working, 1, "", "proved", (THEOREM,)))
    prove(working, working)
    assert filed == [label]


def test_the_cell_that_finishes_a_proof_says_proved(filed, monkeypatch):
    monkeypatch.setitem(register(), "in-two", Claim("in-two", 1, "", "proved", (THEOREM,)))
    for working in ("AAB = ABA = BAA", "(A + B)(A - B) = AA - BB", "A = A"):
        prove("in-two", working)
    assert filed == ["proved in part", "proved", "steps checked"]


@pytest.mark.parametrize(
    ("in_words", "first", "last"),
    [("", "steps checked", "proved"), ("the rest", "proved in part", "proved in part")],
)
def test_a_mark_claims_no_gap_that_a_later_cell_fills(shown, monkeypatch, in_words, first, last):
    claim = Claim(last, 1, "", "proved", (THEOREM,), in_words=in_words)
    monkeypatch.setitem(register(), last, claim)
    for working in ("AAB = ABA = BAA", "(A + B)(A - B) = AA - BB"):
        prove(last, working, quiet=True)
    assert [EvidenceMark.read(mark).labels for mark in shown] == [[first], [last]]
    assert ("*Argued in words:* the rest." in shown[1]) == bool(in_words)


@pytest.mark.parametrize("failed", [FALSE, Derivation(A), Exercise(A + A).mark(A), True])
def test_only_a_check_that_passed_is_recorded(filed, failed):
    with pytest.raises((AssertionError, TypeError)):
        record("p-idempotent", failed)
    assert not filed


def test_a_true_statement_is_no_counterexample():
    with pytest.raises(AssertionError, match="refuted"):
        counterexample("full-rank", TRUE)


def test_a_record_needs_a_known_claim_and_a_check():
    with pytest.raises(ValueError, match="register"):
        record("p-idempotant", TRUE)
    with pytest.raises(ValueError, match="No check"):
        record("p-idempotent")
    with pytest.raises(ValueError, match="no theorem with a part 9"):
        prove("p-idempotent", "PP = P", part=9)


def test_the_books_own_answer_shows_its_working_without_praise(capsys):
    record("exercise-1.1", Exercise(A + A).mark([(2 * A, "collect")]))
    shown = capsys.readouterr().out
    assert "collect" in shown
    assert "Right" not in shown


@pytest.fixture
def shown(monkeypatch):
    markdown = []

    def display(item, raw=False, metadata=None):
        markdown.append((item if raw else DisplayFormatter().format(item)[0])["text/markdown"])

    monkeypatch.setattr(evidence, "display", display)
    monkeypatch.setattr("lib.book.listings.display", display)
    return markdown


def test_algebra_stays_in_view_and_the_rest_folds_into_one_mark(shown):
    proof = Derivation(A + B).step(B + A, "swap the terms")
    record("p-idempotent", proof, assert_close("One", 1, 1))
    algebra, mark = shown
    summary, findings = mark.split("</summary>")
    assert "swap the terms" in algebra
    assert "checked" not in algebra
    assert "✓ steps checked, computed" in summary
    assert "checked" in findings
    assert "One: 1, as expected" in findings
    assert "p-idempotent" not in mark


def test_a_quiet_record_shows_only_its_mark(shown):
    record("p-idempotent", Derivation(A + B).step(B + A, "swap the terms"), quiet=True)
    (mark,) = shown
    assert "swap the terms" in mark.split("</summary>")[1]


def test_a_listing_has_the_code_without_its_docstring_or_annotations(shown):
    def twice(x: float) -> float:
        """Double
        a number."""
        return 2 * x

    show_source(twice, "Look for the 2.")
    assert (
        "</summary>\n\nLook for the 2.\n\n```python\ndef twice(x):\n    return 2 * x\n```"
        in shown[0]
    )
