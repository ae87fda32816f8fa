"""The examples and the card in the manual are true to the checker."""

import doctest
import re
from pathlib import Path

import pytest

from lib.symbolic import NotationError, check_work
from lib.symbolic.syntax.text import read_formula, read_statements
from lib.symbolic.worksheet import read_work
from lib.symbolic.worksheet.settings import SETTINGS

PAGE = Path(__file__).parents[3] / "chapters" / "appendix" / "worksheets.md"
TEXT = PAGE.read_text(encoding="utf-8")
LETTERS = "use regression\nlet A be n x n\nlet a, b, c be numbers\nlet f(a; b) be a density"


def table(heading):
    section = TEXT.partition(f"## {heading}")[2].partition("\n## ")[0]
    return [
        found for row in re.findall(r"(?m)^\|.*", section) if (found := re.findall("`(.+?)`", row))
    ]


@pytest.mark.parametrize("text", re.findall(r"(?s)```work\n(.*?)```", TEXT))
def test_each_worksheet_is_proved(text):
    assert check_work(text).status == "proved"


def test_the_python_example_runs():
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_the_setting_lines_are_read():
    lines = [x for row in table("The setting") for x in row if x.startswith(("let", "assume"))]
    report = read_work("\n".join(lines))
    assert not report.error
    assert len({line.number for line in report.lines}) == len(lines) > 10


def test_every_use_line_is_listed():
    listed = [row[0] for row in table("The setting") if row[0].startswith("use")]
    assert listed == [f"use {name}" for name in SETTINGS]


@pytest.mark.parametrize("forms", table("A card of what to type"), ids=lambda forms: forms[0])
def test_the_forms_in_a_row_of_the_card_are_read_alike(forms):
    scope = read_work(LETTERS).scope
    try:
        trees = {read_formula(forms[0], scope)} | {read_formula(x, scope) for x in forms[1:]}
    except NotationError:
        trees = {tree for form in forms for tree in read_statements(form, scope)}
    assert len(trees) == 1
