"""Plant faults, one at a time, and require the book's assertions to catch them: ``make mutants``.

The faults are listed in ``faults.toml``, and go into a temporary copy, never the checkout.
Name parts of their names, as in ``python -m tests.robustness.mutants logit HC``, to run only those.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nbformat

from lib.book.notebooks import book_root, execute, failure_report

KERNELS = min(os.cpu_count() or 1, 8)
ASSERTIONS = {"AssertionError", "StepError"}
_UNUSED = shutil.ignore_patterns("node_modules")

# The first cell of every run. Its failure is no assertion, so it cannot pass for a catch.
IMPORT_THE_COPY = """
import sys
sys.path.insert(0, {root!r})
import lib
if not lib.__file__.startswith({root!r}):
    raise ImportError(f"lib came from {{lib.__file__}}, not from the copy.")
"""


@dataclass(frozen=True)
class Fault:
    """``wrong`` in place of ``right``: in a module of the estimators, or else in the chapter."""

    name: str
    chapters: list[int]
    right: str
    wrong: str
    module: str | None = None

    def planted(self, root):
        """The file that this fault changes, and its text after the change."""
        if self.module:
            path = root / "lib" / "estimators" / self.module
            source = path.read_text(encoding="utf-8")
            self._require_one_match([source], path)
            return path, source.replace(self.right, self.wrong)
        (number,) = self.chapters
        path = chapter_path(root, number)
        notebook = nbformat.read(path, as_version=4)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self._require_one_match([cell.source for cell in code], path)
        for cell in code:
            cell.source = cell.source.replace(self.right, self.wrong)
        return path, nbformat.writes(notebook)

    def is_caught_by(self, error):
        """Whether a notebook's error is a check that failed, and not a crash or a refusal."""
        if not self.module and error.ename == "ShapeError":
            return True
        last_frame = "".join(error.traceback[-2:-1])
        return error.ename in ASSERTIONS and "estimators" + os.sep not in last_frame

    def _require_one_match(self, sources, path):
        matches = sum(source.count(self.right) for source in sources)
        if matches != 1:
            raise ValueError(
                f"{self.name}: {self.right!r} occurs {matches} times in {path.name}, not once. "
                "Bring faults.toml up to date."
            )


def read_faults():
    listed = tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))
    return [Fault(name, **fields) for name, fields in listed.items()]


def chapter_path(root, number):
    (path,) = root.glob(f"chapters/{number:02}_*.ipynb")
    return path


def copy_book(source, target):
    for folder in ("lib", "chapters"):
        shutil.copytree(source / folder, target / folder, ignore=_UNUSED)


def run_chapter(root, number):
    """Execute a chapter of the copy at ``root``, with that copy's ``lib``."""
    path = chapter_path(root, number)
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(IMPORT_THE_COPY.format(root=str(root))))
    nbformat.write(notebook, path.with_suffix(".run"))
    return execute(path.with_suffix(".run"))


def try_fault(clean, fault):
    """Whether the fault was caught, survived or crashed, and where."""
    outcome = "SURVIVED", f"in chapters {fault.chapters}"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        copy_book(clean, root)
        path, text = fault.planted(root)
        path.write_text(text, encoding="utf-8")
        for number in fault.chapters:
            cells = run_chapter(root, number).notebook.cells
            outputs = [output for cell in cells for output in cell.get("outputs", [])]
            for error in (output for output in outputs if output.output_type == "error"):
                where = f"in chapter {number}, {error.ename}: {' '.join(error.evalue.split()):.120}"
                if fault.is_caught_by(error):
                    return "caught", where
                outcome = "CRASHED", where
    return outcome


def main(names):
    faults = [f for f in read_faults() if not names or any(name in f.name for name in names)]
    caught = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(KERNELS) as pool:
        clean = Path(folder)
        copy_book(book_root(), clean)
        for fault in faults:
            fault.planted(clean)  # a stale pattern stops the run before any kernel starts
        chapters = sorted({number for fault in faults for number in fault.chapters})
        if report := failure_report(pool.map(partial(run_chapter, clean), chapters)):
            return f"With no fault planted, {report}"
        print(f"With no fault planted, chapters {chapters} pass on the copy.", flush=True)
        outcomes = pool.map(partial(try_fault, clean), faults)
        for fault, (outcome, where) in zip(faults, outcomes, strict=True):
            print(f"{fault.name}: {outcome} {where}", flush=True)
            caught += outcome == "caught"
    print(f"{caught} passed, {len(faults) - caught} failed")
    return caught < len(faults) or not faults


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
