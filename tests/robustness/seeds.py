"""Run every notebook that draws random numbers under 20 other seeds: ``make seeds``.

Name parts of file names, as in ``python -m tests.robustness.seeds 09 10``, to run only those.
"""

import re
import sys
import tempfile
from pathlib import Path

from lib.book.notebooks import book_root, execute_all, failure_report, notebook_paths

ROUNDS = 20
SEED = re.compile(r"\bseed=(\d+)")


def reseeded(path, round_number, folder):
    copy = folder / f"{path.stem}-round-{round_number}.ipynb"
    text = path.read_text(encoding="utf-8")
    offset = 1_000_003 * round_number
    copy.write_text(SEED.sub(lambda match: f"seed={int(match[1]) + offset}", text), "utf-8")
    return copy


def main(names):
    failed = total = 0
    for path in notebook_paths(book_root()):
        chosen = not names or any(name in path.name for name in names)
        if chosen and SEED.search(path.read_text(encoding="utf-8")):
            with tempfile.TemporaryDirectory() as folder:
                runs = execute_all([reseeded(path, r + 1, Path(folder)) for r in range(ROUNDS)])
            failures = sum(bool(run.failure) for run in runs)
            print(f"{path.stem}: {ROUNDS - failures} of {ROUNDS}", failure_report(runs), flush=True)
            failed, total = failed + failures, total + ROUNDS
    print(f"{total - failed} passed, {failed} failed")
    return bool(failed) or not total


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
