"""Imports between the parts of the checker run one way, wherever in a file they stand."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from lib import symbolic

FOLDER = Path(symbolic.__file__).parent
LAYERS = {
    "typesetting": ["latex", "width", "plain", "prose", "breaking", "layout", "report"],
    "claims": ["protocol", "trees", "nodes", "shapes"],
    "notation": ["habits", "written", "notation", "moments"],
    "branches": ["matrices", "calculus"],
    "judging": ["conditions", "verdict", "judge", "derivation"],
}
ORDER = [part for parts in LAYERS.values() for part in parts]
SEARCH = {"arithmetic", "evaluation", "sampling", "distributions", "counterexamples"}


def imported(path):
    """The dotted names, below lib.symbolic, of everything that a file imports."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name.split(".")[2:] for name in names if name.startswith("lib.symbolic.")]


def parts_used(part):
    paths = [*FOLDER.glob(f"{part}.py"), *FOLDER.glob(f"{part}/**/*.py")]
    assert paths
    return {name[0] for path in paths for name in imported(path)} - {part}


def graph(folder):
    """For each module of a folder, the others in it that it imports."""
    prefix = list(folder.relative_to(FOLDER).parts)
    return {
        path.stem: {name[len(prefix)] for name in imported(path) if name[: len(prefix)] == prefix}
        for path in folder.glob("*.py")
        if path.stem != "__init__"
    }


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_those_before_it(part):
    """The exercises come last, so nothing listed here may import them."""
    assert parts_used(part) <= set(ORDER[: ORDER.index(part)])


def test_the_branches_do_not_import_each_other():
    assert "matrices" not in parts_used("calculus")
    assert "calculus" not in parts_used("matrices")


@pytest.mark.parametrize("folder", [FOLDER, FOLDER / "matrices"], ids=lambda path: path.name)
def test_there_is_no_cycle(folder):
    assert list(TopologicalSorter(graph(folder)).static_order())


def test_the_matrix_prover_and_its_search_share_only_the_reading():
    uses = graph(FOLDER / "matrices")
    prover = set(uses) - SEARCH - {"reading"}
    assert not uses["reading"]
    for half in (SEARCH, prover):
        assert set().union(*map(uses.get, half)) - half == {"reading"}


def test_no_private_name_is_imported():
    names = [name for path in FOLDER.rglob("*.py") for name in imported(path)]
    assert names
    assert not [name for name in names if name[-1].startswith("_")]
