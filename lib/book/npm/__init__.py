"""The site's third-party scripts: pinned by hash in ``deno.lock``, and never committed.

A checkout fetches them with Deno, which comes from PyPI. A wheel carries them.
"""

import subprocess
from functools import cache
from importlib.metadata import files
from pathlib import Path

_HERE = Path(__file__).parent


@cache
def packages() -> Path:
    """The folder that has a subfolder for each package in ``package.json``."""
    if (_HERE / "bundled").exists():
        return _HERE / "bundled"
    # `python -m deno` cannot find its own program in pip's build environment.
    deno = next(file for file in files("deno") or [] if file.name in ("deno", "deno.exe"))
    subprocess.run([str(deno.locate()), "install", "--frozen", "--quiet"], cwd=_HERE, check=True)
    return _HERE / "node_modules"
