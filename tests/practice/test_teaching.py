"""An instructor writes a problem set, hands it out, and marks what comes back."""

import csv
import json
import re
import socket

import pytest

from lib.book import command
from lib.book.notebooks import book_root
from lib.practice import ProblemSetError, read_problem_set
from lib.practice.auditing import audit

HEAD = "[problem set]\nformat: 1\n"
PROOF = "PM = P(I - P)\n= P - PP\n= 0"
LATEX = r"""\documentclass{article}
\newcommand{\eh}{\hat\varepsilon}
\begin{document}
\section*{Problem 1}
Since $MX = 0$, we get
\[ M(cY + Xa) = c\eh . \]
\subsection*{Problem 2(a)}
\begin{align*} PM &= P(I - P) \\ &= P - P^2 \\ &= 0 \end{align*}
% Problem 6
$6/7$ % or so
\end{document}
"""


@pytest.fixture
def week(tmp_path, problem_set):
    path = tmp_path / "week.txt"
    path.write_text(problem_set.replace("\n", "\r\n"), encoding="utf-8-sig", newline="")
    return path


@pytest.fixture
def grade(week, tmp_path):
    """Marks some files, and gives each row by its student and problem."""

    def run(files):
        (folder := tmp_path / "in").mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        command.main(["grade", str(week), str(folder), str(tmp_path / "marks.csv")])
        with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return {(row["student"], row["problem"]): row for row in csv.DictReader(file)}

    return run


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1]\nnumber: 2", "Begin with"),
        ("number: 2", "Begin with"),
        ("[problem set]\nformat: 2\n[1]\nnumber: 2", "has format 2"),
        (HEAD, "no problem"),
        (HEAD + "[one]\nnumber: 2", "should be like"),
        (HEAD + "[1a]\nask: Why?", "exactly one"),
        (HEAD + "[1]\nask: Why?\n[2]\nnumber: 2", "exactly one"),
        (HEAD + "[1]\nnumber: 2\npionts: 3", "cannot have `pionts"),
        (HEAD + "[1]\nnumber: 2\npoints: many", "must be a number"),
        (HEAD + "[1]\nnumber: 2\n[1]\nnumber: 3", "already exists"),
        (HEAD + "[1 a]\nnumber: 2\n[2 a]\nnumber: 3", "name a"),
        (HEAD + "[1]\nprove:\nPM = 0", "Line 5"),
        (HEAD + "[1]\ntrue or false: maybe", "one of"),
        (HEAD + "[1]\nnumber: two", "one number"),
        (HEAD + "[1]\nprove: PM = 0", "`prove` of problem 1 cannot be read"),
        (HEAD + "[1]\nsetting: use regression\nprove: PM = P", "does not always hold"),
        (HEAD + "[1]\nsetting: use regression\nwork out: PX\nanswer: 2X", "marked wrong"),
        (HEAD + "[1]\nsetting: use regression\nwork out: PX\nwrong: X", "marked right"),
    ],
)
def test_a_faulty_set_is_refused_with_the_cause(text, cause):
    with pytest.raises(ProblemSetError, match=re.escape(cause)):
        list(map(audit, read_problem_set(text).problems))


def test_the_example_in_the_manual_is_a_sound_set():
    manual = (book_root() / "chapters/appendix/teaching.md").read_text(encoding="utf-8")
    problems = read_problem_set(re.search(r"(?s)```text\n(.*?)```", manual)[1]).problems
    list(map(audit, problems))
    assert problems[1].mark("X beta")


def test_the_page_holds_no_solution(week, tmp_path):
    command.main(["assign", str(week), str(tmp_path / "page")])
    page = (tmp_path / "page" / "index.html").read_text(encoding="utf-8")
    assert page.count("<form") == 7
    for secret in ("0.857", "gives zeros", "brings some", "P - PP", "cMY", "multiply out"):
        assert secret not in page
    assert not list((tmp_path / "page").rglob("*.txt"))


def test_text_and_latex_are_marked(grade):
    text = f"Ann Lee\nProblem 1: c epsilonhat\n\n[2a]\n{PROOF}\n## Question 2b\nIt's 0.\n[5]\ntrue"
    rows = grade(
        {"Zoë.txt": text.encode("utf-16"), "bo.tex": LATEX, "cy.txt": "Problem 2\n(a) PM = 0"}
    )
    points = {key: row["points"] for key, row in rows.items()}
    parts = ("Problem 1", "Problem 2a", "Problem 2b", "Problem 5", "Problem 6", "Total")
    assert [points["Zoë", each] for each in parts] == ["2", "3", "", "0", "0", "5"]
    assert [points["bo", each] for each in parts] == ["2", "3", "0", "0", "1", "6"]
    assert rows["Zoë", "Total"]["outcome"] == "undecided"
    assert points["cy", "Total"] == "0"
    assert "show more" in rows["cy", "Problem 2a"]["feedback"]


def test_a_bad_file_gets_a_row_and_the_rest_are_marked(grade):
    other = json.dumps({"format": 1, "set": "book", "answers": {}})
    bad = {"a.json": "{", "b.json": "[1]", "c.pdf": b"%PDF\xff", "d.txt": "0", "e.json": other}
    rows = grade(bad | {"f.txt": "x" * 3_000_000, "z.txt": "[4]\n2\n[9]\n1\n[5]\nfalse"})
    assert [rows[name, "Total"]["outcome"] for name in "abcdef"] == ["unreadable"] * 6
    assert rows["z", "Total"]["points"] == "2"
    assert "[9]" in rows["z", "Total"]["feedback"]


def test_an_answer_stays_text(grade, tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    rows = grade(
        {"=1+1.txt": f"[1]\n{code}\n[2b]\n@SUM(A1)\n[4]\n-2\n[6]\n6/7", "007.txt": "[5]\nF"}
    )
    answers = [rows["'=1+1", f"Problem {label}"]["answer"] for label in ("2b", "4", "6")]
    assert answers == ["'@SUM(A1)", "'-2", "'6/7"]
    assert rows["'007", "Total"]["points"] == "1"
    assert not (tmp_path / "ran").exists()


def test_marks_that_exist_are_not_overwritten(grade, tmp_path):
    (tmp_path / "marks.csv").write_text("mine")
    with pytest.raises(SystemExit, match="exists"):
        grade({"ann.txt": "[4]\n2"})
    assert (tmp_path / "marks.csv").read_text() == "mine"


def test_serve_names_what_is_in_its_way(tmp_path):
    with pytest.raises(SystemExit, match="ols-mle build"):
        command.main(["serve", str(tmp_path)])
    (tmp_path / "index.html").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="--port"):
        command.main(["serve", str(tmp_path), "--port", str(taken.getsockname()[1])])
