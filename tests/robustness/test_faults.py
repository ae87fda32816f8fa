"""The list of faults keeps up with the code. Planting them is the slower ``make mutants``."""

from dataclasses import replace

import pytest
from nbformat.v4 import new_output

from lib.book.notebooks import book_root
from tests.robustness.mutants import read_faults

FAULTS = read_faults()
IN_LIB, IN_A_DERIVATION = FAULTS[0], FAULTS[-1]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_pattern_matches_exactly_once(fault):
    path, text = fault.planted(book_root())
    assert fault.wrong != fault.right
    if fault.module:
        compile(text, path, "exec")


@pytest.mark.parametrize("fault", [IN_LIB, IN_A_DERIVATION])
@pytest.mark.parametrize("pattern", ["no such code", "import"])
def test_missing_or_repeated_pattern_is_refused(fault, pattern):
    with pytest.raises(ValueError, match="not once"):
        replace(fault, right=pattern).planted(book_root())


@pytest.mark.parametrize(
    ("fault", "name", "caught"),
    [
        (IN_LIB, "AssertionError", True),
        (IN_LIB, "NoMaximumError", False),
        (IN_LIB, "ShapeError", False),
        (IN_A_DERIVATION, "ShapeError", True),
        (IN_A_DERIVATION, "StepError", True),
        (IN_A_DERIVATION, "NameError", False),
    ],
)
def test_only_a_failed_check_is_a_catch(fault, name, caught):
    assert fault.is_caught_by(new_output("error", ename=name, evalue="", traceback=[])) == caught
