"""The ``%%work`` cell, which holds nothing but a worksheet."""

from __future__ import annotations

import sys

from lib.symbolic.worksheet.checking import check_work
from lib.symbolic.worksheet.report import Report


def register() -> None:
    """Add the cell to the IPython that is running, if one is. IPython is not loaded for this."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    def work(line: str, cell: str) -> Report:
        """Check the worksheet in this cell. After ``%%work`` may come a setting, or its name."""
        name = line.strip()
        setting = shell.user_ns.get(name, name)
        return check_work("\n" + cell, setting)  # so that lines are numbered as in the cell

    shell.register_magic_function(work, "cell")
