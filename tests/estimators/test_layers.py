import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from lib import estimators

FOLDER = Path(estimators.__file__).parent
IMPORTS = {
    ".".join(path.relative_to(FOLDER).with_suffix("").parts): re.findall(
        r"^from lib\.estimators\.([\w.]+) import", path.read_text("utf-8"), re.MULTILINE
    )
    for path in FOLDER.rglob("*.py")
}
MODELS = {"ols", "fwl", "projection", "logit", "probit", "poisson", "bradley_terry", "mle"}


@pytest.mark.parametrize("package", ["data", "numerics", "guards", "results"])
def test_the_shared_packages_import_no_model(package):
    imported = {m for name, found in IMPORTS.items() if name.startswith(package) for m in found}
    assert imported
    assert not imported & MODELS


def test_no_two_modules_import_each_other_however_indirectly():
    order = list(TopologicalSorter(IMPORTS).static_order())  # it raises at a cycle
    assert order.index("newton") < order.index("logit")
