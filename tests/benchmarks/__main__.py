"""Time lib beside its peers: ``python -m tests.benchmarks [case or pattern ...]``.

A run of every case rewrites the figures in lib/book, from which the book's appendix is drawn.
"""

import argparse
import gc
import os
import platform
import subprocess
import sys
from fnmatch import fnmatch
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from tests.benchmarks import generalized, least_squares, likelihood, measure, paired

FOLDER = Path(__file__).parents[2] / "lib" / "book"
PACKAGES = "numpy scipy pandas sympy formulaic statsmodels pyfixest scikit-learn glum evalica choix"


def import_time():
    def load(statement):
        subprocess.run([sys.executable, "-c", statement], check=True)
        return ()  # there is no answer to compare

    peers = {"statsmodels": partial(load, "import statsmodels.api")}
    return measure.Race(partial(load, "from lib import ols"), peers, 1)


GROUPS = {
    "Least squares": least_squares.CASES,
    "Logit, probit and Poisson": generalized.CASES,
    "Bradley-Terry": paired.CASES,
    "Maximum likelihood": likelihood.CASES,
    "Start-up": {"import": ("Starting Python and importing", import_time)},
}


def measure_case(label, race):
    """One row for each peer (or one without a peer), and a row for memory if it is wanted."""
    ours, peers = measure.run(race)
    common = label | {"ours_seconds": ours}
    times = [
        common
        | {"peer": peer, "peer_seconds": seconds, "ratio": seconds / ours}
        | {"at_least": race.at_least, "disagreement": gap}
        for peer, (seconds, gap) in sorted(peers.items(), key=lambda item: item[1])
    ]
    print(f"{label['name']:20}{1e3 * ours:11,.3f} ms  {label['case']}")
    floor = race.at_least or 1
    for row in times:
        short = f"  BELOW {floor:g}x" if row["ratio"] < floor else ""
        print(f"{row['ratio']:18.2f}x {1e3 * row['peer_seconds']:11,.3f} ms  {row['peer']}{short}")
    if race.input_bytes is None:
        return times or [common], []
    peak, data = measure.peak_bytes(race.ours) / 1e6, race.input_bytes / 1e6
    print(f"{'':20}{peak:11,.0f} MB  at the peak, beyond {data:,.0f} MB of data")
    return times or [common], [label | {"input_mb": data, "peak_extra_mb": peak}]


def describe_machine():
    processor = platform.processor() or platform.machine()
    if sys.platform == "linux":
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next((x.split(": ")[1] for x in lines if x.startswith("model name")), processor)
    threads = f"BLAS threads: {os.environ.get('OMP_NUM_THREADS', 'default')}"
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    return (
        f"{processor}, {os.cpu_count()} cores, {threads}, {platform.system()}.\n"
        f"Times are {'processor' if measure.ONE_THREAD else 'wall-clock'} time.\n"
        f"Python {platform.python_version()}, {versions}.\n"
    )


def main():
    names = [name for cases in GROUPS.values() for name in cases]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Cases: {', '.join(names)}.")
    parser.add_argument("patterns", nargs="*", help="names of cases, such as import or 'bt-*'")
    parser.add_argument("--note", default="", help="anything that bears on the figures, to record")
    arguments = parser.parse_args()
    patterns, note = arguments.patterns, arguments.note and arguments.note + "\n"
    if unknown := [p for p in patterns if not any(fnmatch(name, p) for name in names)]:
        parser.error(f"no case matches {unknown[0]!r}; --help lists them")

    gc.freeze()  # or every collection would walk through the peers' modules
    times, memory = [], []
    for group, cases in GROUPS.items():
        for name, (case, prepare) in cases.items():
            if any(fnmatch(name, pattern) for pattern in patterns or ["*"]):
                rows = measure_case({"group": group, "name": name, "case": case}, prepare())
                times += rows[0]
                memory += rows[1]
                sys.stdout.flush()
    if not patterns:
        for file, table in {"benchmarks.csv": times, "benchmarks_memory.csv": memory}.items():
            pd.DataFrame(table).to_csv(FOLDER / file, index=False, float_format="%.4g")
        (FOLDER / "benchmarks.txt").write_text(describe_machine() + note, encoding="utf-8")


if __name__ == "__main__":
    main()
