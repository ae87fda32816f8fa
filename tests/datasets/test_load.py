import re
from importlib.resources import files

import pytest

from lib import datasets
from lib.errors import InputError


@pytest.mark.parametrize("name", datasets.names())
def test_each_data_set_matches_its_credit(name):
    credit = files(datasets).joinpath("CREDIT.md").read_text(encoding="utf-8")
    rows, columns = re.search(rf"`{name}`, (\d+) rows.*Columns: (.*)", credit).groups()
    frame = datasets.load(name)
    assert len(frame) == int(rows)
    assert set(frame) == set(re.findall(r"`(\w+)`", columns))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="anes96"):
        datasets.load("anes")
