"""The site's third-party code: pinned by hash in ``deno.lock`` and ``uv.lock``, and not committed.

A checkout fetches the scripts with Deno, which comes from PyPI, and compiles the checker for
Pyodide's Python. A wheel carries the result. This file imports nothing from lib, since a wheel's
build environment could not.
"""

import hashlib
import io
import os
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cache
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile, ZipInfo

_HERE = Path(__file__).parent
_BUNDLED = _HERE / "bundled"
_LIB = _HERE.parents[1]
_CHECKER = ("*.py", "symbolic/**/*.py", "symbolic/**/*.lark", "practice/*.py", "practice/*.json")
_LIBRARIES = ("lark", "mpmath", "sympy")
_UNUSED = {  # folders of theirs that the checker never imports
    *("tests", "benchmarks", "_antlr", "autolev", "categories", "crypto", "diffgeom", "holonomic"),
    *("liealgebras", "stats", "biomechanics", "continuum_mechanics", "control", "mechanics"),
    *("optics", "quantum"),
}


@cache
def packages() -> Path:
    """The folder that has a subfolder for each package in ``package.json``."""
    if _BUNDLED.exists():
        return _BUNDLED
    _deno("install", "--frozen", "--quiet")
    return _HERE / "node_modules"


@cache
def runtime() -> dict[str, Path]:
    """Each file that the checker needs in a browser, by the name that worker.js asks for."""
    if _BUNDLED.exists():
        return {path.name: path for path in (_BUNDLED / "runtime").iterdir()}
    pyodide = packages() / "pyodide"
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
    checker = [(_LIB, path) for pattern in _CHECKER for path in _LIB.glob(pattern)]
    libraries = [
        (root, path)
        for root in (Path(find_spec(name).origin).parent for name in _LIBRARIES)  # type: ignore[union-attr, arg-type]
        for path in root.rglob("*")
        if path.suffix in (".py", ".lark") and not _UNUSED & {*path.relative_to(root).parts}
    ]
    return {name: pyodide / name for name in names} | {
        "stdlib.zip": _compiled("stdlib", (pyodide / "python_stdlib.zip").read_bytes()),
        "libraries.zip": _compiled("libraries", _zipped(libraries)),
        "checker.zip": _compiled("checker", _zipped(checker)),
    }


def _zipped(paths: Iterable[tuple[Path, Path]]) -> bytes:
    """Files, each under the name of its package. The same files give the same bytes."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for root, path in sorted(paths):
            archive.writestr(ZipInfo(path.relative_to(root.parent).as_posix()), path.read_bytes())
    return buffer.getvalue()


def _compiled(name: str, sources: bytes) -> Path:
    """An archive with bytecode in place of source, which halves the wait for the first verdict."""
    tools = b"".join((_HERE / each).read_bytes() for each in ("deno.lock", "compile.js"))
    folder = packages() / ".compiled"
    target = folder / f"{name}-{hashlib.sha256(tools + sources).hexdigest()[:16]}.zip"
    if not target.exists():
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = Path(scratch, "archive.zip")
            path.write_bytes(sources)
            _deno("run", "--frozen", "--quiet", "-ERW", "compile.js", str(path))
            os.replace(path, target)  # another build may be reading it
        for stale in set(folder.glob(f"{name}-*.zip")) - {target}:
            stale.unlink(missing_ok=True)
    return target


def _deno(*arguments: str) -> None:
    # `python -m deno` cannot find its own program in pip's build environment.
    deno = next(file for file in files("deno") or [] if file.name in ("deno", "deno.exe"))
    subprocess.run([str(deno.locate()), *arguments], cwd=_HERE, check=True)
