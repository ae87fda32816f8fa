import subprocess
import sys


def test_import_loads_no_slow_library():
    slow = ["formulaic", "matplotlib", "scipy.optimize", "scipy.stats", "sympy"]
    code = f"import sys; from lib import *; print([m for m in {slow} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
