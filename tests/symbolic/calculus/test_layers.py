"""The prover and the search share no algebra, and imports run as the package's map says."""

import re
from pathlib import Path

import pytest

from lib.symbolic import calculus

FOLDER = Path(calculus.__file__).parent
GROUPS = {
    title: re.findall(r"^ +(\w+)", lines, re.MULTILINE)
    for title, lines in re.findall(r"^(\w+)\n((?: +.+\n)+)", calculus.__doc__, re.MULTILINE)
}


def imported_by(module):
    source = (FOLDER / f"{module}.py").read_text("utf-8")
    lists = re.findall(
        r"from lib\.symbolic\.calculus(?:\.| import )([\w, ]+?)(?: import|\n)", source
    )
    return {name for names in lists for name in names.split(", ")}


def test_the_map_is_complete():
    mapped = {name for names in GROUPS.values() for name in names}
    assert {path.stem for path in FOLDER.glob("*.py")} - mapped == {
        "__init__",
        "arrays",
        "instances",
    }
    assert imported_by("derivatives") == {"functions", "polynomials", "sums"}


@pytest.mark.parametrize("group", ["Shared", "Notation", "Proof", "Search"])
def test_imports_run_one_way(group):
    allowed = set() if group == "Shared" else set(GROUPS["Shared"])
    for module in GROUPS[group]:
        assert imported_by(module) <= allowed, module
        allowed.add(module)
