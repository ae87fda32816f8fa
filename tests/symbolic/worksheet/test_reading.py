"""How text is read, and how bad text is refused."""

import random
import re
from pathlib import Path

import pytest

from lib.symbolic.syntax.text import read_formula
from lib.symbolic.worksheet import read_work

SETTING = """
use regression
let a, b, c be numbers
let A be n x n
let y_i, z_i be numbers, i = 1..n
let g(a) = a^2
let q = a^2
let v_i be binary numbers, i = 1..n
let r(v_i; a) = a^v_i
let r(v; a) = prod_i r(v_i; a)
let u^{(i)} be p x 1, i = 1..n
let U, W be random numbers
"""
DERIVATIONS = Path(__file__).with_name("derivations.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a/b*c", "(a/b) c"),
        ("a b/c", "(a b)/c"),
        ("1/n X'X", "(1/n) X'X"),
        ("1/n sum_i y_i", "(1/n) (sum_i y_i)"),
        ("-n/2 log(2 pi)", r"-\frac{n}{2} \log 2\pi"),
        (r"\sum_i y_iz_i", "sum_i (y_i * z_i)"),
        ("sum_i y_i - a", "(sum_i y_i) - a"),
        ("prod_i y_i / prod_i z_i", "(prod_i y_i)/(prod_i z_i)"),
        ("prod(y_i) * a", "(prod_i y_i) a"),
        ("sum(Y)", "sum_i Y_i"),
        (r"\sum_i y_i \log \sum_i z_i", "sum_i (y_i log(sum_i z_i))"),
        (r"\sum_{i=1}^{n-1} \sum_{j=i+1}^n A_{ij}", "sum_{i : i < n} sum_{j : j > i} A_ij"),
        ("sum_k sum_l X_kl", "sum_{k=1}^n sum_{l=1}^p X_kl"),
        ("sum_i sum_j x_ji", "sum_{i=1}^p sum_{j=1}^n x_ji"),
        ("A_ij sum_{i<j} A_ij", "A_ij sum_{i, j : i < j} A_ij"),
        ("y[1] + A[1, 2]", "y_1 + A_12"),
        ("sum_i y_i - Var(y_i)", "(sum_i y_i) - Var(y_i)"),
        (r"\nabla g(b)", "g'(b)"),
        ("a^y_i", "a^(y_i)"),
        ("y^2_i", "(y_i)^2"),
        (r"\frac12 a", "(1/2) a"),
        ("E(a)^2", "(E[a])^2"),
        ("E[2|a| | X]", "E[2 abs(a) given X]"),
        ("|a||b|", "abs(a) abs(b)"),
        ("|A|", "det(A)"),
        ("g'(b)", "[d/da g(a)]_{a = b}"),
        ("dg(b)/da", "[d/da g(a)]_{a = b}"),
        ("(d/da) a^2", "d/da a^2"),
        (r"g^{\prime}(b)", "g'(b)"),
        (r"g^{\prime\prime}(b) + g^\prime(b)", "g''(b) + g'(b)"),
        (r"X^\prime Y", "X'Y"),
        (r"\left\langle Y, X\beta \right\rangle", "Y'(X beta)"),
        (r"\mathrm{logit}^{-1}(a)", "expit(a)"),
        ("r(v_j; b)", "r_j(b)"),
        (r"u^{(i)}_j", "(u^{(i)})_j"),
        (r"\mathbb{P}(v_i = 1 \mid X)", "E[v_i | X]"),
        ("Pr(v_i = 0)", "1 - E[v_i]"),
        ("E_U[2U]", "E[2U]"),
        (r"E_W[E_{U \mid W}[UW]]", "E[E[UW | W]]"),
        (r"\prod_1^n y_i + \sum_{{i=1}}^n y_i", "prod_i y_i + sum_i y_i"),
        ("y_1 + ... + y_n", "sum_i y_i"),
        (r"a + y_1 z_1^2 + y_2 z_2^2 + \cdots + y_{n} z_n^2 - b", "a + sum_i y_i z_i^2 - b"),
        (r"(X_{i1} \beta_1 + \dots + X_{ip} \beta_p)^2", "(sum_j X_ij beta_j)^2"),
        ("E[U | y_1, ..., y_n]", "E[U | y]"),
        (r"E[U | W, y_1, y_2, \ldots, y_n]", "E[U | W, y]"),
        (r"{\rm Var}(U) + {\cal N}(a; 0, 1)", "Var(U) + N(a; 0, 1)"),
        (r"X^{\sf T}Y", "X'Y"),
        (r"\|Y\|^2_2", "norm(Y)^2"),
        (r"\cancelto{0}{E[U]} + a \text{.}", "E[U] + a"),
        (r"\log_{10} a + \log_e b", "log(a)/log(10) + log(b)"),
        (r"\frac{\partial^2 \beta'\beta}{\partial \beta\beta'}", "d^2/dbeta dbeta' beta'beta"),
        ("½ √a", "(1/2) sqrt(a)"),
        ("\ufeffX’\u00a0Y\u200b", "X'Y"),
    ],
)
def test_text_means_what_a_reader_would_take_it_to(text, meaning):
    scope = read_work(SETTING).scope
    assert read_formula(text, scope) is read_formula(meaning, scope)


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("a/bc = 1", 4, "a/(bc)"),
        ("1/2 Y'Y = 1", 5, "two readings"),
        ("log a b = 1", 1, "log(a b)"),
        ("log(a)^2 = 1", 1, "two readings"),
        ("E(a + b)^2 = 1", 1, "two readings"),
        ("sum(y_i)^2 = 1", 1, "two readings"),
        ("a = 1e-3", 5, "10^-3"),
        ("a = 1 1/2", 5, "side by side"),
        ("a = 5%", 6, "decimal"),
        ("a^b^c = 1", 2, "(a^b)^c"),
        ("a^1/2 = 1", 2, "x^(1/2)"),
        ("e^-ab = 1", 2, "brackets"),
        ("sum_i y_i + z_i = 1", 13, "sum_i (a_i + b_i)"),
        ("A^{-1}_{ij} = 1", 1, "(A^-1)_ij"),
        ("q(a) = 1", 1, "let q(b) = ..."),
        ("tr(I) = n", 9, "I_n"),
        ("a = I", 5, "not scalars"),
        ("MZ = 0", 2, "let Z be n x p"),
        ("RSS/n = 0", 1, "let RSS = ..."),
        ("sum_i Yi^2 = 0", 8, "`Y_i`"),
        ("ybar = 0", 1, "sum_i y_i"),
        ("y = 0", 1, "y_i"),
        ("X^-1 = 0", 2, "not square"),
        ("a = (b + c", 5, "Add `)`"),
        ("a = b)", 6, "closes nothing"),
        ("a = = b", 5, "cannot follow"),
        ("a + b", 1, "says nothing"),
        ("= a", 1, "no formula above"),
        ("a -> b", 3, "->p"),
        (r"a = \foo", 5, r"\newcommand"),
        ("a = __import__('os')", 7, ""),
        ("A is invertable", 3, "invertible"),
        ("E_a[b] = 0", 1, "more than one reading"),
        ("E_U[UW] = 0", 1, "more than one reading"),
        ("E_U[E[W | U] W] = 0", 1, "more than one reading"),
        ("y_1 + y_3 + ... + y_n = 0", 13, "not dots"),
        ("y_2 + ... + y_n = 0", 7, "not dots"),
        ("a - y_1 + ... + y_n = 0", 11, "not dots"),
        ("y_1 + ... + n y_n = 0", 7, "not dots"),
        ("1 y_1 + ... + n y_n = 0", 9, "not dots"),
        ("A_{11} + ... + A_{nn} = 0", 10, "not dots"),
        ("E[U | y_2, ..., y_n] = 0", 7, "whole sample"),
        ("E[U | y_1, ..., z_n] = 0", 7, "whole sample"),
        ("exp_2(a) = 0", 1, "no subscript"),
        ("d^2/dbeta beta (a) = 0", 1, "as many variables"),
        ("Pr(U = 1) = 0", 1, "binary"),
        ("Pr(v_i = 2) = 0", 1, "binary"),
        ("Poisson(a; b) = 0", 1, "nonnegative integer"),
        ("N(a; b) = 0", 1, "mean, variance"),
        ("r(y_i; a) = 0", 1, "same data"),
        ("u_1 = 0", 1, "as it was declared"),
        ("⟨X, Y⟩ = 0", 1, "two columns"),
        ("let a be n x 1", 1, "declared already"),
        ("let w_k be numbers", 1, "k = 1..n"),
        ("let w = y_i", 1, "changes with i"),
        ("let w be a small number", 12, "assume"),
        ("let a^2 be a number", 1, "Keep one"),
        ("assume a = 0 => b = 0", 14, "line of its own"),
        (r"assume a = 0 \quad (b > 0)", 14, "may limit"),
        (r"a = 0 \quad \text{or} \quad b = 0", 7, "may limit"),
        ("use magic", 1, "Bradley-Terry"),
        (r"\def\x{\x\x} \x = a", 14, "never stops"),
        ("(" * 101 + "a" + ")" * 101 + " = a", 101, "100 deep"),
        ("a" * 100_001, 1, "100,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_text_gets_its_place_and_what_to_type(text, column, advice):
    report = read_work(text, SETTING)
    assert (report.status, report.line, report.column) == ("unreadable", 1, column)
    assert advice in report.message


@pytest.mark.parametrize("name", ["w_t", "w^{(t)}"])
def test_a_letter_cannot_be_summed_over_a_part_of_its_name(name):
    report = read_work(f"let {name} be a number\nsum_{{t=1}}^n {name} = n {name}", SETTING)
    assert (report.status, report.line) == ("unreadable", 2)


def test_the_second_index_of_a_pair_runs_only_if_it_is_not_in_use():
    pairs, row = read_work("sum_{i != j} A_ij = 0\nsum_{i != j} A_ij = y_j", SETTING).lines
    assert [len(line.tree.lhs.over) for line in (pairs, row)] == [2, 1]


@pytest.mark.parametrize(
    "limit", ["(i != j)", r"\quad (i \ne j)", r"\quad \text{where } i \neq j", "where i != j"]
)
def test_a_limit_on_an_assumption_is_not_taken_for_a_remark(limit):
    plain = read_work("assume A_ij = 0 for i != j", SETTING).given
    assert read_work(f"assume A_ij = 0 {limit}", SETTING).given == plain != ()


def test_a_limit_needs_no_declaration_of_n():
    assert not read_work("let t be a random number\nassume sqrt(n) t ->d N(0, 1)").error


def test_reasons_go_with_their_steps():
    text = r"""
    PP        # twice
      = P     # 100% of $P$
    \begin{align}
    M &= I - P && \text{definition of } M \\
      &= M'
    \end{align}
    """
    assert [(x.number, x.reason, x.continues) for x in read_work(text, SETTING).lines] == [
        (3, "twice; 100% of $P$", False),
        (5, "definition of $M$", False),
        (6, "", True),
    ]


def test_only_prose_is_skipped():
    assert read_work("We square it:\nPP = P", SETTING).prose == (1,)
    assert read_work("Clearly PP = M holds here\nPP = P", SETTING).status == "unreadable"
    assert read_work("the matrix M is invertible\nPP = P", SETTING).status == "unreadable"


def test_a_fault_in_the_setting_is_named_as_such():
    assert "Line 2 of the setting" in read_work("a = a", "let a be a number\nlet b be").message


def test_mangled_worksheets_never_raise():
    def pieces(text):
        return re.findall(r"\\?[a-zA-Z]+|\s+|.", text)

    cases = re.split(r"(?m)^### .*\n", DERIVATIONS.replace("<<<", ""))[1:]
    pool = sorted(set(pieces(DERIVATIONS))) + list("_^{}()|,=/'") * 10
    rng, refused = random.Random(12), 0
    for _ in range(1000):
        text = pieces(rng.choice(cases))
        for _ in range(rng.choice([1, 1, 2, 3])):
            at = rng.randrange(len(text))
            text[at : at + rng.randrange(3)] = rng.sample(pool, rng.randrange(2))
        report = read_work("".join(text))
        assert report.html() or not report.lines
        if report.error:
            refused += 1
            assert 1 <= report.line <= "".join(text).count("\n") + 1
    assert 300 < refused < 1000
