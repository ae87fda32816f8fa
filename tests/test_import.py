import subprocess
import sys

import lib


def test_import_loads_no_slow_library():
    slow = ["formulaic", "matplotlib", "scipy.optimize", "scipy.stats", "sympy"]
    code = f"import sys; from lib import *; print([m for m in {slow} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_notebook_does_not_load_the_tools_that_build_it():
    code = "import sys, lib.book; print([m for m in ('nbformat', 'sphinx') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_plots_load_on_first_use():
    assert lib.__getattr__("plots").__name__ == "lib.plots"
    assert not hasattr(lib, "plot")
