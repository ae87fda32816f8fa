"""Text that changes a claim is read or refused, and never dropped."""

import pytest

from lib.book.command import main
from lib.symbolic import check_work

SETTING = """
let a, b be numbers
let t be a positive number
let A, B be n x n
let x, y, z be random numbers
let g(a) = a^3
"""


def status(text, setting=SETTING):
    return check_work(text.replace(" ;; ", "\n"), setting).status


@pytest.mark.parametrize(
    "text",
    [
        r"assume x = 0 \quad \text{(zero mean, not pointwise)} ;; E[x^2] = 0",
        r"assume a = b \quad \text{(by assumption, if } t > 1) ;; a - b = 0",
        r"assume x \overset{d}{=} y ;; Var(x - y) = 0",
        r"assume x \stackrel{\mathcal{L}}{=} y ;; Var(x - y) = 0",
        r"assume A_ij \overset{i \ne j}{=} 0 ;; tr(A) = 0",
        r"assume x \perp y \quad \text{given } z ;; Cov(x, y) = 0",
        r"assume x, y, z independent \quad \text{(pairwise)} ;; E[x y z] = E[x] E[y] E[z]",
        r"assume x ~ N(0, 1) \quad \text{asymptotically} ;; E[x^4] = 3",
        "assume x ~ N(0, 1) as n -> infinity ;; E[x^4] = 3",
        r"\text{s.e.}(a) = a",
        r"a = a \, \text{s.e.}(b)",
        r"a = a \text{ plus an error}",
        r"\text{the trace of } A = A",
        r"a = a ;; \text{Upper bound} = a",
        r"1 = \arg\min_{t \in \mathbb{R}} (t^3 - 3t)",
        r"\sqrt{t^2} = t \quad \forall t \in \mathbb{R}",
        r"assume g(a) = a b \quad \forall a \in \mathbb{R}_+ ;; b = 1",
        r"\sqrt{a^2} = a \quad (a > 0)",
        "sqrt(a^2) = a where a > 0",
        r"g^{(2)}(a) = a^6",
        "e^-2a = a exp(-2)",
        "assume A_ii = 0 where i is even ;; tr(A) = 0",
        r"\sum_{i, j \ne k} A_{ij} = \sum_i A_{ij}",
        "let v be a nonzero vector of length n ;; v_1 != 0",
        "let v_ij be the squared entries of A ;; v_ij = A_ij",
        "let f(a) be a positive function ;; f(a) > 0",
        "let f(a; b) be the log density ;; f(a; b) > 0",
        r"assume x \perp y \quad \text{conditional on } z ;; Cov(x, y) = 0",
        r"assume x, y independent \quad \text{within clusters} ;; Cov(x, y) = 0",
        r"assume a = b \quad \text{up to a constant} ;; a - b = 0",
        "assume a = b  (roughly) ;; a - b = 0",
        r"a = a \color{red}{+ 1}",
        r"a - b = a \underbrace{- b}_{\text{loss}}",
        r"t - \underbrace{a + b}_{s} = t - a - b",
        "t {a + b} = t a + t b",
        r"{AB}^\top = B'A'",
        "A = A %x% B",
        "A = A %^% 2",
        "0.5.5 = 0.25",
        r"\prod_i A_{ii} \cdot t = t \prod_i A_{ii}",
        r"0 = \arg\min_a a^2 \quad \text{subject to } a \ge 1",
        "0 minimises a^2 over a where a > 1",
        r"assume x ~ N(0, 1) ;; x ~ N(0, 1) \quad \text{given } y",
        r"assume x ~ N(0, 1) ;; x ~ N(0, 1) \quad \text{independently of } y",
        r"assume x \overset{\text{in law}}{=} y ;; Var(x - y) = 0",
        r"assume x \overset{\text{st}}{\le} y ;; y - x >= 0",
        r"assume x \cancel{\perp} y ;; Cov(x, y) = 0",
        r"\frac{d}{da}[a^2] a + a^2 \frac{d}{da}[a] = 3a^2",
        r"\frac{d}{da}(a + 1) \cdot a = 2a + 1",
        r"\nabla_a (a^2) a = 3a^2",
        "d/da a^2 d/da a^3 = 6a^3",
        r"assume x ~ \Gamma^{-1}(3, 1) ;; E[x] = 3",
        r"assume x ~ \chi_2 ;; E[x] = 2",
        r"assume x ~ \chi(2) ;; E[x] = 2",
        r"assume x ~ \chi^2_2(1) ;; E[x] = 1",
        r"assume x ~ U\{1, 6\} ;; Var(x) = 25/12",
    ],
)
def test_words_that_would_change_the_claim_are_refused(text):
    assert status(text) == "unreadable"


@pytest.mark.parametrize(
    "text",
    [
        r"A + B = B + A \quad\text{implies}\quad AB = BA",
        r"A + B = B + A \quad\text{that is, } AB = BA",
        r"A + B = B + A \quad\text{by symmetry}, \quad AB = BA",
        r"a = a \quad \text{(by algebra)} - b",
        r"assume A_ij = 0 \tag{$i \ne j$} ;; tr(A) = 0",
        r"a - \textcolor{red}{b + a} = -b",
        r"\sum_{i,j=1}^{n-1} A_{ij} = \sum_{i=1}^{n-1} \sum_{j=1}^n A_{ij}",
        "a + a = a + a  (0.5)",
        "a + a = 2a  (by algebra) = a",
        "a + a = 2a  [by algebra] + b",
        "a + a = 2a since 1 + 1 = 2, so a = b",
        r"a + a = 2a \quad \text{which means } a = b",
        r"e^\boldsymbol{a + b} = exp(a) + b",
        r"t^\textcolor{red}{a + b} = t^a + b",
    ],
)
def test_all_of_a_line_is_checked(text):
    assert status(text) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_{i,j=2}^{n-1} A_{ij} = \sum_{i=2}^{n-1} \sum_{j=2}^{n-1} A_{ij}",
        r"\sum_{ij=1}^n A_{ij} = \sum_i \sum_j A_{ij}",
        r"a b = b a \quad \text{since } \frac{a}{b} = a/b",
        r"a b = b a \quad \text{since} \quad a = a",
        r"a b \overset{(a)}{=} b a \quad (t > 0)",
        r"\text{By symmetry } a b = b a",
        "a b = b a since numbers commute, so we are done",
        r"0 = \arg\min_a a^2 \quad \text{by convexity}",
        r"assume x ~ N(0, 1) ;; 2x ~ N(0, 4) \quad \text{since } 2 \text{ is given}",
        r"\text{The first term: } a b = b a",
        "assume E[x | z] = 0  # zero conditional mean ;; E[x] = 0",
        r"assume E[x | z] = 0 \quad \text{(zero conditional mean)} ;; E[x] = 0",
        r"assume E[x | z] = 0 && \text{by strict exogeneity (A3)} ;; E[x] = 0",
        r"assume 2a = b \qquad \text{The first-order condition.} ;; a = b/2",
        "assume x ->p 1 as n -> infinity ;; 2x ->p 2 as n -> infinity",
        r"a^2 \ge 0 \quad \forall a \in \mathbb{R}",
        "let v_i be the i-th row of A ;; A'A = sum_i v_i v_i'",
        "let f(a; b) be a smooth probability density ;; f(a; b) > 0",
    ],
)
def test_a_remark_changes_nothing(text):
    assert status(text) == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"t + \underbrace{a - b}_{s} = t - \underbrace{(b - a)}_{-s}",
        r"\log{t + t} = \log(2t)",
        r"Var(x) = E[x^2] - {E[x]}^2",
        "d/da (1 - a) a = 1 - 2a",
        "prod_i t * exp(A_ii) = t^n exp(sum_i A_ii)",
        "d/da (1/2) * a * a = a",
        "d/da [a^2] b = 2ab",
        "(d/da a^2) a + a^2 (d/da a) = 3a^2",
        r"assume x ~ \chi_3^2 ;; assume y ~ chi2(3) ;; assume z ~ N_1\{3, 1\} ;; E[x + y + z] = 9",
    ],
)
def test_what_has_one_reading_is_read(text):
    assert status(text) == "proved"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use regression ;; let Y = X beta + epsilon ;; epsilonhat = M epsilon", "proved"),
        ("use regression ;; let P = X((X'X)^-1 X') ;; MX = 0", "proved"),
        ("use regression ;; let P = I_n ;; M = 0", "proved"),
        ("use regression ;; let X be constant n x p ;; E[x_i] = x_i", "proved"),
        ("use Bradley-Terry ;; let beta_j = 0, j = 1..J ;; theta_j = 1", "proved"),
        ("use likelihood ;; let Y_i = mu, i = 1..n ;; d/dmu Ybar = 0", "refuted"),
        ("use logit ;; let b be p x 1 ;; let beta = 2b ;; d/db pi_i = 0", "refuted"),
        ("use regression ;; let X = 1_n ;; tr(P) = 1", "unreadable"),
        ("use regression ;; let p = 1 ;; tr(P) = 1", "unreadable"),
        ("use regression ;; let Y = X betahat ;; betahat = (X'X)^-1 X'Y", "unreadable"),
        ("use regression ;; let Y_i = x_i'beta ;; betahat = beta", "unreadable"),
        ("use regression ;; let u = 2Y ;; let Y = X beta ;; Mu = 0", "unreadable"),
    ],
)
def test_no_letter_keeps_a_meaning_that_was_replaced(text, expected):
    assert status(text, "") == expected


def marked(suffix, body, tmp_path, capsys):
    lines = "let A, B be n x n", "let a be a number"
    setting = "".join(f"% {x}\n" if suffix == "tex" else f"<!-- {x} -->\n" for x in lines)
    path = tmp_path / f"work.{suffix}"
    path.write_text(f"{setting}$$ A + B = B + A $$\n{body}\n", encoding="utf-8")
    with pytest.raises(SystemExit):  # a missing file makes every verdict end alike
        main(["mark", str(path), str(tmp_path / "missing.txt")])
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("suffix", "body", "expected"),
    [
        ("md", "$$\na^2 = a a\n> 1\n$$", "refuted"),
        ("md", "```work\na^2 + 1\n  >= 2a\n```", "proved"),
        ("md", "> ```work\n> a^2 + 1\n>  >= 3a\n> ```", "refuted"),
        ("md", "1. A step\n\n   ``` Work\n   AB = BA\n   ```", "refuted"),
        ("md", "```{note}\n$$ AB = BA $$\n```", "refuted"),
        ("md", ":::{math}\n:label: first\nAB = BA\n:::", "refuted"),
        ("md", "Type `<!--` for a comment.\n\n$$ AB = BA $$", "refuted"),
        ("md", "```{r}\nx <- '$$ AB = BA $$'\n```", "proved"),
        ("tex", r"So:\\\[ AB = BA \]", "refuted"),
        ("tex", "\\iffalse \\[ AB = BA \\] \\fi\n\\end{document}\n\\[ AB = BA \\]", "proved"),
    ],
)
def test_a_file_is_read_as_it_is_shown(suffix, body, expected, tmp_path, capsys):
    assert marked(suffix, body, tmp_path, capsys).splitlines()[0].endswith(expected)


@pytest.mark.parametrize("body", [r"\beq AB = BA \eeq", "So $AB = BA$.", r"\input{more}"])
def test_a_formula_outside_the_displays_is_said_to_be_unchecked(body, tmp_path, capsys):
    assert "line 4 was not checked" in marked("tex", body, tmp_path, capsys)


@pytest.mark.parametrize(
    "setting",
    [
        "let S be symmetric n x n",
        "let S be positive definite n x n",
        "let S be n x n ;; assume S is symmetric",
        "let S be n x n ;; assume S = S'",
    ],
)
def test_tied_entries_are_not_moved_one_at_a_time(setting):
    assert status(f"{setting} ;; d/dS_12 S_21 = 0") == "unreadable"
    assert status(f"{setting} ;; let w be n x 1 ;; d/dw w'Sw = 2Sw") == "proved"


@pytest.mark.parametrize("point", ["t = s", "s = t", "s - t = 0", "2t = s"])
@pytest.mark.parametrize("sign", "<>")
def test_an_equation_that_may_name_a_point_moves_no_letter(point, sign):
    text = f"let s be a positive number ;; assume {point} ;; d^2/dt^2 (s log(t) - t) {sign} 0"
    assert status(text) == "unreadable"


def test_data_do_not_move_with_a_coefficient_that_fits_them():
    text = "assume Y = X beta ;; d^2/dbeta dbeta' (Y - X beta)'(Y - X beta) = 0"
    assert status(text, "use regression") == "unreadable"


def test_the_small_print_names_a_letter_that_a_hypothesis_moved():
    report = check_work("assume b = a^2\nd/da (a b) = 3a^2", SETTING)
    assert report.status == "proved"
    assert "b moves with a" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("draws", "verdict"),
    [("y_i iid", "unreadable"), ("y_i iid given x", "unreadable"), ("(x_i, y_i) iid", "proved")],
)
def test_draws_from_changing_laws_are_not_iid_by_themselves(draws, verdict):
    text = f"assume y_i | x_i ~ N(x_i, 1) ;; assume {draws} ;; E[y_i] = E[y_1]"
    assert status(text, "let x_i, y_i be random numbers, i = 1..n") == verdict


def test_a_chain_is_judged_where_its_first_formula_exists():
    report = check_work("a^4/a^2 = a^2 > 0", SETTING)
    assert report.status == "proved"
    assert "≠ 0" in str(report)
    assert status("a^4/a^2 = a^2 ;; a^2 > 0") == "refuted"
    assert status("a^2 = a^4/a^2 = a^2 > 0") != "proved"
