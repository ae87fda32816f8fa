"""The practice exams add up: parts to problems, and problems to the points and the time."""

import re

import pytest

from tests.stored import NOTEBOOKS


@pytest.mark.parametrize("name", ["midterm", "midterm2"])
def test_points_and_minutes_add_up_and_leave_time_to_read(name):
    cells = NOTEBOOKS[name].cells
    text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    front, *problems = re.split(r"^> \*\*Problem ", text, flags=re.M)
    table = re.findall(r"^\| \d.*?\| (\d+) \| (\d+) \|", front, re.M)
    for row, problem in zip(table, problems, strict=True):
        whole, *parts = re.findall(r"(\d+) points, (\d+) minutes", problem)
        assert whole == row
        assert tuple(str(sum(map(int, column))) for column in zip(*parts, strict=True)) == row
    points, minutes = (sum(map(int, column)) for column in zip(*table, strict=True))
    assert f"**{points} points**" in front
    assert f"{minutes} to write" in front
    assert minutes + 10 <= int(re.search(r"\*\*(\d+) minutes\*\*", front)[1])
