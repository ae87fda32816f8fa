import re

import numpy as np
import pandas as pd
import pytest

import lib
from lib.book.notebooks import book_root

PAGE = (book_root() / "chapters" / "appendix" / "reference.md").read_text(encoding="utf-8")
EQUIVALENTS = re.findall(r"^\* - `(\w+\..+)`$", PAGE, re.M)


@pytest.mark.parametrize("call", EQUIVALENTS)
def test_each_call_in_the_table_of_equivalents_gives_a_result(call):
    rng = np.random.default_rng(1)
    y, g, winner, loser = rng.integers([2, 6, 3, 3], size=(60, 4)).T
    d = pd.DataFrame(rng.normal(size=(60, 2)), columns=["x", "z"])
    d, f = d.assign(y=y, g=g, winner=winner, loser=loser, w=1 + g), "y ~ x + z"
    fits = {"fit": lib.ols(f, d), "big": lib.logit(f, d), "small": lib.logit("y ~ x", d)}
    assert re.search(r"\d\.\d", repr(eval(call, {"lib": lib, "d": d, "f": f, **fits})))


def test_every_public_name_is_in_the_reference():
    assert EQUIVALENTS
    assert [name for name in lib.__all__ if f"lib.{name}" not in PAGE] == []
