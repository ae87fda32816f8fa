"""The ledger holds every claim on the slides, with the evidence that each needs."""

import pytest

from lib.book.appendices import RESULTS, false_alarm_bound
from lib.book.ledger import count_simulations, ledger
from lib.book.notebooks import book_root
from lib.book.register import NOTE_KINDS, Note, register
from tests.stored import NOTEBOOKS, OUTLINE

# Listed apart from the register, so that a claim cannot be dropped or weakened there unnoticed.
CLAIMS = {
    "proved": """
        ols-formula fitted-is-py p-idempotent p-symmetric m-kills-x my-is-residual m-symmetric
        m-idempotent m-projects-on-complement fit-resid-orthogonal p-fixes-columns
        column-resid-orthogonal span-resid-orthogonal resid-sum-zero ols-unbiased sampling-error
        variance-sandwich variance-spherical rss-quadratic-form trace-trick trace-m
        sigma-hat-biased s2-unbiased partitioned-inverse fwl gram-as-sum scaled-sampling-error
        logit-loglik logit-score logit-hessian logit-information bt-loglik bt-score
        bt-hessian-offdiagonal bt-hessian-diagonal bt-information
    """,
    "definition": """
        p-orthogonal-projection m-definition sigma-hat-definition likelihood-definition
        likelihood-principle mle-definition score-definition information-definition
        logit-likelihood bt-model bt-likelihood
    """,
    "instance": """
        block-arithmetic
    """,
    "simulated": """
        lln clt slutsky gram-limit cross-limit ols-consistent ols-asymptotic-normal
        mle-asymptotic-normal
    """,
    "proved and simulated": """
        score-mean-zero information-equality
    """,
}
NOTES = """
    s2-uses-errors dropped-y transposed-moment total-vs-unit-information bt-singular
    bt-mle-existence bt-random-counts full-rank n-above-p intercept unbiased-integrability
    uncorrelated-is-weaker homoskedastic-not-enough s2-needs-spherical block-invertibility
    fwl-proof-absent lln-moment clt-moment slutsky-not-enough score-regularity
    equality-needs-true-model scalar-notation pi-undefined logit-separation loglik-wording
    theta-for-beta
"""

LINES = {line.entry.id: line for line in ledger(NOTEBOOKS.values())}


def test_the_register_has_the_58_claims_and_26_notes():
    entries = [line.entry for line in LINES.values()]
    claims = {e.id: e.needs for e in entries if not isinstance(e, Note) and e.on_slides}
    notes = {e.id: e.kind for e in entries if isinstance(e, Note)}
    assert claims == {name: needs for needs, names in CLAIMS.items() for name in names.split()}
    assert set(notes) == set(NOTES.split())
    assert set(notes.values()) <= set(NOTE_KINDS)
    assert (len(claims), len(notes)) == (58, 26)


@pytest.mark.parametrize("name", LINES)
def test_the_evidence_ran(name):
    assert LINES[name].missing == []


def test_with_nothing_run_every_claim_is_missing_its_evidence():
    lines = [line for line in ledger([]) if not isinstance(line.entry, Note)]
    assert all("MISSING" in line.summary for line in lines)


def test_the_whole_book_raises_a_false_alarm_less_than_once_in_a_hundred_runs():
    assert 0 < false_alarm_bound(count_simulations(NOTEBOOKS.values())) < 0.01


def test_an_id_may_not_be_registered_twice(tmp_path, monkeypatch):
    first = (book_root() / "lib/book/claims/01.toml").read_bytes()
    (tmp_path / "claims").mkdir()
    for name in ("01.toml", "02.toml"):
        (tmp_path / "claims" / name).write_bytes(first)
    monkeypatch.setattr("lib.book.register.__file__", str(tmp_path / "register.py"))
    with pytest.raises(ValueError, match=r"02\.toml repeats"):
        register.__wrapped__()


def test_a_claim_has_a_theorem_or_its_own_formula_and_never_both():
    claims = [line.entry for line in LINES.values() if not isinstance(line.entry, Note)]
    assert [x.id for x in claims if x.theorem and (x.formula or x.assumes)] == []
    assert [x.id for x in claims if not x.theorem and bool(x.name) != bool(x.formula)] == []


def test_every_numbered_result_has_a_claim():
    claims = [line.entry for line in LINES.values() if not isinstance(line.entry, Note)]
    stated = {OUTLINE.place_of(claim).box for claim in claims}
    assert [box for box in OUTLINE.boxes if box.startswith(RESULTS) and box not in stated] == []
