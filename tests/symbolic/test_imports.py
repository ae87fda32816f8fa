"""Imports between the parts of the checker run one way."""

import ast
import subprocess
import sys
from pathlib import Path

from lib import symbolic

FOLDER = Path(symbolic.__file__).parent
# Each part may import those in earlier layers. So the prover and the search share no algebra.
LAYERS = [
    {"errors"},
    {"budget", "syntax"},
    {"claim", "render", "ties"},
    {"setting", "text"},
    {"domain"},
    {"prove", "refute"},
    {"verdict", "instances"},
    {"judge"},
    {"chains"},
    {"checking", "derivation"},
    {"worksheet"},
    {"exercises"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def part_of(module):
    """The part to which a dotted name below lib.symbolic belongs."""
    return "text" if module[:2] == ["syntax", "text"] else module[0]


def test_imports_run_one_way():
    backwards = []
    for path in set(FOLDER.rglob("*.py")) - {FOLDER / "__init__.py"}:
        part = part_of(list(path.relative_to(FOLDER).with_suffix("").parts))
        for node in ast.parse(path.read_text("utf-8")).body:
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                name = f"{node.module}.{alias.name}".split(".")
                if name[0] == "lib" and (used := part_of(name[2:])) != part:
                    backwards += [(path.name, used)] * (DEPTH[used] >= DEPTH[part])
    assert not backwards


def test_the_checker_loads_neither_pandas_nor_scipy():
    code = "import sys, lib.symbolic; print(*{'pandas', 'scipy'} & {*sys.modules})"
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()
