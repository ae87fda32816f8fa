import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from lib import estimators

FOLDER = Path(estimators.__file__).parent
SHARED = ["numerics", "inputs", "inference"]


@pytest.mark.parametrize("package", [*SHARED, "likelihood", "logistic", "paired"])
def test_imports_run_one_way(package):
    below = SHARED[: SHARED.index(package)] if package in SHARED else SHARED
    source = "".join(path.read_text("utf-8") for path in (FOLDER / package).rglob("*.py"))
    imported = set(re.findall(r"from lib\.estimators\.(\w+)", source))
    assert imported
    assert imported <= {package, *below}


def test_no_two_modules_import_each_other_however_indirectly():
    imports = {
        ".".join(path.relative_to(FOLDER).with_suffix("").parts): re.findall(
            r"from lib\.estimators\.([\w.]+) import", path.read_text("utf-8")
        )
        for path in FOLDER.rglob("*.py")
    }
    order = list(TopologicalSorter(imports).static_order())  # it raises at a cycle
    assert order.index("logistic.likelihood") < order.index("logistic.model")
