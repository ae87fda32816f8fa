"""The ``ols-mle`` command."""

import argparse
import io
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import nbformat

from lib.book.appendices import Appendices, is_generated
from lib.book.ledger import ledger
from lib.book.notebooks import Run, book_root, execute_all, failure_report, notebook_paths, store
from lib.book.outline import Outline
from lib.book.references import broken_references, link_boxes
from lib.book.results import results_by_box
from lib.book.teaching import PORT, assign, grade, serve
from lib.practice.reasons import RESULTS


def build(folder: Path) -> None:
    """Write the site into a new or empty folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} already holds something. Name a new or empty folder.")
    from jupyter_book.cli.main import main as jupyter_book  # the other commands do without it

    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["build", str(book_root()), "--path-output", scratch]
        try:
            with chdir(scratch), redirect_stdout(io.StringIO()):
                jupyter_book(arguments, standalone_mode=False)
        except (RuntimeError, SystemExit):
            sys.exit("The book did not build.")
        _copy_new_files(Path(scratch, "_build", "html"), folder)
    print(f"Open {folder / 'index.html'}, or for answers to be marked: ols-mle serve {folder}")


def notebooks(folder: Path) -> None:
    """Copy the chapters into a folder to work in. Files already there are kept."""
    for path in _copy_new_files(book_root() / "chapters", folder):
        print(f"Kept your {path}")
    print(f"The chapters are in {folder}")


def links() -> None:
    """Report each reference to a box, a chapter or a page that does not exist. Nothing is run."""
    if faults := broken_references(Outline(book_root())):
        sys.exit("\n".join(faults))


def check() -> None:
    """Execute every check in the book and print a line for each claim."""
    links()
    dropped = Outline(book_root()).dropped
    runs = execute_all(notebook_paths(book_root()))
    lines = [line for line in ledger(r.notebook for r in runs) if line.entry.chapter not in dropped]
    for line in lines:
        print(f"{line.entry.id:32} {line.summary:40} chapter {line.entry.chapter}")
    _stop_on_failure(runs)
    if incomplete := [line.entry.id for line in lines if line.missing]:
        sys.exit(f"Evidence is missing for: {', '.join(incomplete)}")


def refresh(paths: list[Path]) -> None:
    """Execute the notebooks named, or the whole book, and save their outputs in place."""
    if others := [str(path) for path in paths if path.suffix != ".ipynb"]:
        sys.exit(f"Only notebooks can be refreshed, unlike {', '.join(others)}.")
    runs = execute_all(paths or notebook_paths(book_root()))
    outline = Outline(book_root())
    for run in (each for each in runs if not each.failure):
        if (page := run.path.resolve()) in outline.cells:
            for cell in run.notebook.cells:
                if cell.cell_type == "markdown" and not is_generated(cell):
                    cell.source = link_boxes(cell.source, page, outline)
        store(run)
    _stop_on_failure(runs)
    if not paths:
        RESULTS.write_text(results_by_box(outline), encoding="utf-8")
    if summaries := [run for run in runs if any(map(is_generated, run.notebook.cells))]:
        stored = [nbformat.read(path, as_version=4) for path in notebook_paths(book_root())]
        appendices = Appendices(outline, stored, myst=False)
        for run in summaries:
            appendices.fill_cells(run.notebook)
            store(run)


def mark(paths: list[Path]) -> None:
    """Check the working in text, Markdown or LaTeX files."""
    from lib.symbolic.worksheet.marking import mark_file  # only this command needs SymPy

    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if not all(list(map(mark_file, paths))):
        sys.exit(1)


def _stop_on_failure(runs: list[Run]) -> None:
    if failures := failure_report(runs):
        sys.exit(failures)


def _copy_new_files(source: Path, folder: Path) -> list[Path]:
    """Copy a tree without its permissions or hidden files, and return the files left as found."""
    kept = []
    for path in sorted(source.rglob("*")):
        relative = path.relative_to(source)
        if path.is_dir() or any(part.startswith(".") for part in relative.parts):
            continue
        target = folder / relative
        if target.exists() or target.is_symlink():
            kept.append(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return kept


def main(arguments: list[str] | None = None) -> None:
    """Run the subcommand named on the command line."""
    parser = argparse.ArgumentParser("ols-mle", description="Build, copy or check the book.")
    commands = parser.add_subparsers(required=True)
    parsers = {}
    for action in (build, serve, notebooks, links, check, refresh, mark, assign, grade):
        parsers[action.__name__] = commands.add_parser(action.__name__, help=action.__doc__)
        parsers[action.__name__].set_defaults(action=action)
    for name in ("assign", "grade"):
        parsers[name].add_argument("problems", type=Path)
    for name in ("build", "serve", "notebooks", "assign", "grade"):
        parsers[name].add_argument("folder", type=Path)
    parsers["grade"].add_argument("csv", type=Path)
    parsers["serve"].add_argument("--port", type=int, default=PORT)
    parsers["refresh"].add_argument("paths", type=Path, nargs="*", metavar="notebook")
    parsers["mark"].add_argument("paths", type=Path, nargs="+", metavar="file")
    options = vars(parser.parse_args(arguments))
    try:
        options.pop("action")(**options)
    except OSError as error:
        sys.exit(str(error))
