"""The commands that serve a site, and that hand out and mark a problem set."""

import shutil
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lib.book import practice, website
from lib.book.notebooks import book_root
from lib.practice import ProblemSet, ProblemSetError, read_problem_set
from lib.practice.auditing import audit
from lib.practice.grading import grades, write_csv
from lib.practice.handout import handout, without_solution

PORT = 8642  # always the same, since a browser keeps answers apart by address


class _Handler(SimpleHTTPRequestHandler):
    # On Windows, Python takes these from the registry, where they are often wrong.
    extensions_map = dict.fromkeys((".js", ".mjs"), "text/javascript") | {
        ".wasm": "application/wasm"
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # or a new build would meet an old checker
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(folder: Path, port: int) -> None:
    """Serve a built site to this computer alone, so that its answer boxes work."""
    if not (folder / "index.html").is_file():
        sys.exit(f"{folder} has no index.html. Write a site there with `ols-mle build {folder}`.")
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {port} cannot be used ({error}). Stop what uses it, or give --port.")
    print(f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl-C here to stop.", flush=True)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


def assign(problems: Path, folder: Path) -> None:
    """Write a problem set's page, with answer boxes and no solutions, into a new folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} already holds something. Name a new or empty folder.")
    page = handout(_audited(problems))
    practice.copy_files(folder)
    website.copy_scripts(folder)
    for name in ("book.css", "mathematics.js"):
        shutil.copyfile(book_root() / "chapters" / "_static" / name, folder / "_static" / name)
    (folder / "index.html").write_text(page, encoding="utf-8")
    print(f"Try it with `ols-mle serve {folder}`, and put the folder on any web site.")


def grade(problems: Path, folder: Path, csv: Path) -> None:
    """Mark a folder of handed-in answers to a problem set into a new CSV file."""
    if csv.exists():
        sys.exit(f"{csv} exists, and may hold marks of yours. Name a new file.")
    problem_set = _audited(problems)
    paths = [x for x in sorted(folder.iterdir()) if x.name[0] != "." and not _is_same(x, problems)]
    if not paths:
        sys.exit(f"{folder} has no files to mark.")
    rows = list(grades(problem_set, paths))
    write_csv(rows, csv)
    totals = Counter(row.outcome for row in rows if row.problem == "Total")
    print(
        f"Wrote {csv}. Files marked in full: {totals['marked']}. With answers left for you: "
        f"{totals['undecided']}. Unreadable: {totals['unreadable']}."
    )


def _is_same(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve()


def _audited(path: Path) -> ProblemSet:
    try:
        problem_set = read_problem_set(path.read_text(encoding="utf-8-sig"), path.stem)
        for problem in problem_set.problems:
            audit(problem)
            if problem.kind in ("work out", "prove"):  # as the page, which lacks the model, marks
                audit(problem, marked_as=without_solution(problem))
    except UnicodeDecodeError:
        sys.exit(f"{path}: Save it as text with the encoding UTF-8.")
    except ProblemSetError as error:
        sys.exit(f"{path}: {error}")
    return problem_set
