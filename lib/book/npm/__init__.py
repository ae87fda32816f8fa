"""The site's third-party scripts: pinned by hash in ``deno.lock``, and never committed.

A checkout fetches them with Deno, which comes from PyPI. A wheel carries them.
"""

import subprocess
import sys
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent


@cache
def packages() -> Path:
    """The folder that has a subfolder for each package in ``package.json``."""
    if (_HERE / "bundled").exists():
        return _HERE / "bundled"
    install = [sys.executable, "-m", "deno", "install", "--frozen", "--quiet"]
    subprocess.run(install, cwd=_HERE, check=True)
    return _HERE / "node_modules"
