"""Verdicts on worksheets, through each of the three ways in."""

import re
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from lib import symbolic as s
from lib.book.command import main
from lib.symbolic import check_work
from lib.symbolic.worksheet import as_worksheet
from lib.symbolic.worksheet.magic import register

TEXT = Path(__file__).with_name("derivations.txt").read_text(encoding="utf-8")
CASES = re.findall(r"(?ms)^### (.*?): (\w+)\n(.*?)(?=^###|\Z)", TEXT)
SQUARE = "let A, B be n x n"
RANDOM = "let x, y be random numbers\nlet a be a constant number"


@pytest.mark.parametrize(("name", "status", "text"), CASES, ids=[case[0] for case in CASES])
def test_work_as_people_write_it(name, status, text):
    marked = [k for k, line in enumerate(text.split("\n"), 1) if line.endswith("<<<")]
    report = check_work(text.replace("<<<", ""))
    assert (report.status, report.line) == (status, *(marked or [None])), report


def test_windows_line_ends_change_nothing():
    report = check_work(f"\ufeff{SQUARE}\r\n(AB)' = B'A'\r\n  = A'B'\r\n")
    assert (report.status, report.line) == ("refuted", 3)


@pytest.mark.parametrize("text", ["", "# a remark", SQUARE, f"{SQUARE}\nassume A = B"])
def test_nothing_to_check_is_not_a_proof(text):
    report = check_work(text)
    assert report.status == "undecided"
    assert not report


def test_a_wrong_step_is_named_before_bad_text_below_it():
    report = check_work("AB = BA\nA = (", SQUARE)
    assert (report.status, report.line) == ("refuted", 1)


def test_what_a_report_concludes_and_from_what():
    report = check_work("assume A = B\nAB = AA\n = BA\nA' = B'", SQUARE)
    assert list(map(str, report.conclusions)) == ["A B = B A", "A' = B'"]
    assert list(map(str, report.assumed)) == list(map(str, report.given)) == ["A = B"]


def test_an_undeclared_kind_gets_the_line_to_type():
    report = check_work("let y be a number\nE[y^2] = E[y]^2")
    assert (report.status, report.line) == ("unreadable", 2)
    assert "let y be a random number" in report.message


@pytest.mark.parametrize(
    ("setting", "text", "slip"),
    [
        (SQUARE, "(AB)' = A'B'", "Transposing reverses"),
        (SQUARE, "(AB)^-1 = A^-1 B^-1", "Inverting reverses"),
        (SQUARE, "A(A + B) = AA + BA", "do not commute"),
        (SQUARE, "(A + B)^-1 = A^-1 + B^-1", "term by term"),
        (SQUARE, "A - (B - A) = A - B - A", "wrong sign"),
        (RANDOM, "Var(a y + 1) = a Var(y)", "squared"),
        (RANDOM, "E[xy] = E[x] E[y]", "mean of a product"),
        (RANDOM, "Var(x + y) = Var(x) + Var(y)", "covariances"),
        ("let a, b be numbers", "d/da exp(a b) = exp(a b)", "chain rule"),
        ("use logit", "d pi_i/d beta_k = pi_i (1 - pi_i)", "chain rule"),
    ],
)
def test_a_classic_slip_is_named(setting, text, slip):
    report = check_work(text, setting)
    assert report.status == "refuted"
    assert slip in report.message


def test_no_slip_is_named_unless_it_accounts_for_the_step():
    assert check_work("(AB)' = 2A'B'", SQUARE).message == ""


def test_a_reason_stays_text():
    report = check_work(r"A = A  # <img src=x> $\href{x}{y}$", SQUARE)
    assert "<img" not in report.html()
    assert r"\href" not in report.html()


def test_a_derivation_reads_back_as_a_worksheet():
    n = s.dimensions("n")
    i, y, rate = s.indices("i", n), s.indexed("y", n), s.scalar("lambda", positive=True)
    counts = s.distributed(y[i], "Poisson", rate)
    proof = s.Derivation(counts.Var(s.total(y[i], i)))
    proof.step(s.total(counts.Var(y[i]), i), "independence").step(n * rate, "add up")
    lines = [(step.verdict.claim, step.reason) for step in proof.steps]
    setting, working = as_worksheet(proof.given, lines)
    report = check_work(working, setting)
    assert report.status == "proved"
    assert [line.reason for line in report.lines] == ["independence", "add up"]


def test_a_cell_holds_a_worksheet():
    shell = InteractiveShell.instance()
    try:
        register()
        shell.user_ns["letters"] = SQUARE
        report = shell.run_cell("%%work letters\nA + B = B + A\nAB = BA").result
    finally:
        InteractiveShell.clear_instance()
    assert (report.status, report.line) == ("refuted", 3)


TEX = r"""\documentclass{article}
\newcommand{\T}{^{\top}}
% let A, B be n x n
\begin{document}
Some would say that $AB = BA$, in 5\% of cases.
% \[ A = B \]
\begin{align*}
(AB)\T &= B\T A\T \\
       &= A\T B\T
\end{align*}
\end{document}
"""
MARKDOWN = """# Problem 1
<!-- let A, B be n x n -->
Some would say that $AB = BA$.
```r
x <- "$$ A = B $$"
```
> $$ (AB)' = B'A' $$ {#eq-first}
```work
(AB)' = A'B'
```
"""


@pytest.mark.parametrize(
    ("name", "text"), [("a.tex", TEX), ("a.md", MARKDOWN), ("a.txt", SQUARE + "\n" * 8 + "A = B")]
)
def test_the_command_names_the_file_and_line(name, text, tmp_path, capsys):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(SystemExit, match="1"):
        main(["mark", str(tmp_path / name)])
    assert f"{name}:9: refuted" in capsys.readouterr().out


def test_the_command_goes_on_past_a_bad_file(tmp_path, capsys):
    good, wide = tmp_path / "good.txt", tmp_path / "wide.txt"
    good.write_text("use regression\nPP = P", encoding="utf-8-sig")
    wide.write_text("use regression\nPP = P", encoding="utf-16")
    main(["mark", str(good)])
    with pytest.raises(SystemExit, match="1"):
        main(["mark", str(tmp_path / "missing.txt"), str(wide), str(good)])
    verdicts = re.findall(r"(?m)\.txt: (\w+)$", capsys.readouterr().out)
    assert verdicts == ["proved", "unreadable", "unreadable", "proved"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("use regression\ntr(M) = n - p\n>= 0", "proved"),
        ("let X be full rank n x 3\nn >= 3", "proved"),
        ("use regression\nn > p", "refuted"),
        ("use regression\nlet X be n x p\nn >= p", "refuted"),
        ("let A be n x p\nn >= p\nlet X be full rank n x p", "refuted"),
    ],
)
def test_full_rank_bounds_the_sizes_in_the_lines_below_it(text, status):
    assert check_work(text).status == status


@pytest.mark.parametrize(
    "limit",
    ["(1/n) sum_i log(Y_i) ->p E[log(Y_1)]", "(1/n) sum_i Y_i (Y_i - 1)/Y_i ->p E[Y_1] - 1"],
)
@pytest.mark.parametrize(("law", "status"), [("Poisson", "undecided"), ("Exponential", "proved")])
def test_an_average_has_no_limit_if_its_terms_may_be_undefined(limit, law, status):
    assert check_work(f"assume Y_i ~ {law}(1/2) iid\n{limit}", "use likelihood").status == status


@pytest.mark.parametrize("hypothesis", ["Y != 0", "Y != 9", "Y^2 != Y"])
@pytest.mark.parametrize(
    ("law", "status"),
    [("Poisson(5)", "undecided"), ("Binomial(10, 1/2)", "undecided"), ("N(5, 1)", "proved")],
)
def test_ruling_out_a_value_of_a_count_would_change_its_mean(law, hypothesis, status):
    setting = f"let Y be a random number\nassume Y ~ {law}\nassume {hypothesis}"
    assert check_work("E[Y] = 5", setting).status == status


@pytest.mark.parametrize("text", ["betahat = X'(XX')^-1 Y", "P^-1 P = I"])
def test_an_inverse_does_not_make_the_design_square_unless_that_is_assumed(text):
    report = check_work(text, "use regression")
    assert report.status == "undecided"
    assert "only where n = p" in " ".join(str(report).split())
    assert check_work(text, "use regression\nassume n = p").status == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "let a, c be numbers\nassume c = 2\n{}\n(a^c)^(1/c) = a",
        "let a, c be numbers\nassume c = 1/2\n{}\n(a^2)^c = a^(2c)",
        "let a, c be numbers\nassume c is an integer\n{}\na^c > 0",
        "let a, c be random numbers\nassume c ~ Bernoulli(1/2)\n{}\na^c > 0",
        "let a, c be random numbers\nassume c ~ Poisson(1)\n{}\na^c > 0",
    ],
)
def test_an_exponent_that_is_assumed_whole_does_not_make_its_base_positive(text):
    assert check_work(text.format("")).status in ("undecided", "refuted")
    assert check_work(text.format("assume a > 0")).status == "proved"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Pr(Y_i = 1 | x_i) = E[Y_i | x_i]", "proved"),
        ("Pr(Y_i = 0) = 1 - Pr(Y_i = 1)", "proved"),
        ("Pr(Y_i = 0) = E[Y_i]", "refuted"),
    ],
)
def test_a_probability_may_be_equated_with_a_mean(text, status):
    assert check_work(text, "use logit").status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("E[(X_1'M_2 X_1)^-1 X_1'M_2 Y | X] = beta_1", "proved"),
        ("E[(X_1'X_1)^-1 X_1'Y | X] = beta_1 + (X_1'X_1)^-1 X_1'X_2 beta_2", "proved"),
        ("E[(X_1'X_1)^-1 X_1'Y | X] = beta_1", "refuted"),
    ],
)
def test_to_be_given_a_partitioned_matrix_is_to_be_given_its_parts(text, status):
    model = "assume Y = X_1 beta_1 + X_2 beta_2 + epsilon\nassume E[epsilon | X] = 0"
    assert check_work(text, f"use partitioned regression\n{model}").status == status


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("choose(k, 2) > 0", "k >= 2"),
        ("choose(k, m) > 0", "k >= m"),
        ("Binomial(m; k, 1/2) > 0", "k >= m"),
        ("Gamma(a) > 0", "a > 0"),
        ("abs(Gamma(a)) = Gamma(a)", "a > 0"),
        ("(a^3)^(1/3) >= 0", "a > 0"),
        ("(a^3)^(1/3) = abs(a)", "a > 0"),
    ],
)
def test_a_sign_is_not_proved_by_narrowing_a_formula_that_has_other_values(text, hypothesis):
    setting = "let a be a number\nlet k, m be nonnegative integers"
    assert check_work(text, setting).status == "undecided"
    assert check_work(text, f"{setting}\nassume {hypothesis}").status == "proved"


def test_a_wrong_limit_says_which_variance_is_whose():
    setting = (
        "let s be a positive constant\nlet Y_i be random, i = 1..n\nassume Y_i ~ iid N(0, s^2)"
    )
    told = repr(check_work("sqrt(n) (1/n) sum_i Y_i ->d N(0, s)", setting))
    assert "s = 2" in told
    assert told.split()[-5:] == ["that", "limit:", "4", "yours:", "2"]


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        ("let X be full rank n x p\nn >= p", "full rank "),
        ("let X be full rank n x p\nlet a be a number\n(n - p) a^2 >= 0", "full rank "),
        ("let A be symmetric n x n\nA' = A", "symmetric "),
        ("let a, b be numbers\nassume a = b\na - b = 0", "assume a = b\n"),
        ("let a be a number\nlet b = -a\na + b = 0", "-"),
    ],
)
def test_a_draft_loses_its_proof_with_what_the_proof_rested_on(text, dropped):
    assert (draft := check_work(text))
    assert check_work(text.replace(dropped, ""), earlier=draft).status == "refuted"


def test_a_remark_or_a_blank_line_does_not_have_a_step_judged_again():
    draft = check_work("use regression\nPP = P")
    later = check_work("use regression\n\nPP = P  # idempotent\nMM = M", earlier=draft)
    assert later
    assert later.verdicts[0] is draft.verdicts[0]
