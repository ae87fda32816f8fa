"""The worksheets in theorems/: true ones are proved, and false ones fail even with no search."""

import re
from pathlib import Path

import pytest

from lib.symbolic import check_work

CASES = {
    f"{path.stem}: {name}": (verdict, text)
    for path in sorted(Path(__file__).with_name("theorems").glob("*.txt"))
    for name, verdict, text in re.findall(
        r"^### (.*): (.*)\n((?:(?!###).*\n)*)", path.read_text(encoding="utf-8"), flags=re.M
    )
}
TRUE = [name for name, (verdict, _) in CASES.items() if verdict == "proved"]
FALSE = [name for name in CASES if name not in TRUE]


@pytest.mark.parametrize("name", TRUE)
def test_a_theorem_is_proved_for_all_sizes(name):
    report = check_work(CASES[name][1])
    assert report.status == "proved", report
    assert report.general


@pytest.mark.parametrize("name", FALSE)
def test_the_prover_alone_does_not_accept_a_mistake(name, prover_alone):
    verdict, text = CASES[name]
    report = check_work(text)
    assert report.status == ("unreadable" if verdict == "unreadable" else "undecided"), report
    assert report.line == len(text.rstrip().splitlines())


SAMPLE = """
let y_i be random numbers, i = 1..n
let r be a constant positive number
assume y_i iid
let m = (1/n) sum_i y_i
"""


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("use regression\nh_ii <= 1", "symmetric and idempotent"),
        ("let X be full rank n x p\nX'X is positive definite", "has the form B' B"),
        ("let a, b be random numbers\nVar(a) Var(b) >= Cov(a, b)^2", "Cauchy-Schwarz"),
        (SAMPLE + "m ->p E[y_i]", "by the law of large numbers"),
        (SAMPLE + "m ->p E[y_i]", "Taken to be finite: E[y_i]"),
        (SAMPLE + "assume y_i ~ Poisson(r)\nsqrt(n) (m^3 - r^3) ->d N(0, 9 r^5)", "central limit"),
        (SAMPLE + "assume y_i ~ Poisson(r)\nsqrt(n) (log(m) - log(r)) ->d N(0, 1/r)", "delta"),
        (SAMPLE + "assume y_i ~ Poisson(r)\nsqrt(n) (m^2 - r^2) ->d N(0, r)", "N(0, 4 r^3)"),
        (SAMPLE + "1/m * E[y_i] ->p 1", "assume that E[y_i] is not zero"),
        (SAMPLE + "sqrt(n) m ->d N(0, Var(y_i))", "not centred"),
        (SAMPLE.replace("assume y_i iid", "") + "m ->p r", "independent and identically"),
    ],
)
def test_the_report_gives_the_reason_or_what_is_missing(text, shown):
    assert shown in " ".join(str(check_work(text)).split())
