import re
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
