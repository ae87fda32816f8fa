"""What a benchmark is, and how its time and memory are measured."""

import gc
import os
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

ROUNDS, QUICK_ROUNDS = 5, 100  # many short timings are likelier to include an undisturbed one
SECONDS_EACH = 1.5  # a contender that has used this much sits out the remaining rounds
SHORTEST_TIMING = 0.005  # quicker calls are timed in a loop
REST = 0.15  # seconds; BLAS's threads spin after a large job, and would take a core from the next
ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"


@dataclass
class Race:
    """One piece of work, done by `ours` and by each peer.

    Each is a function of no arguments that returns its answer as numbers. A peer that computes
    less, such as estimates without standard errors, returns the leading ones. `at_least` is the
    required ratio of the fastest peer's time to ours. With `input_bytes`, the size of the data,
    our peak memory is measured too.
    """

    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    at_least: float | None = None
    tolerance: float = 1e-8
    input_bytes: int | None = None
    read: Callable = lambda answer: answer  # puts an answer in comparable form, off the clock
    clocks_itself: bool = False  # each function then returns (seconds, answer)


def clock():
    """Seconds on the wall or, with one thread, of processor time, which other jobs disturb less."""
    if not ONE_THREAD:
        return time.perf_counter()
    return time.process_time() + sum(os.times()[2:4])  # with that of child processes


def run(race):
    """Our best time, and each peer's best time and disagreement with us."""
    contenders = {"ours": race.ours, **race.peers}
    spent, best, gaps = {}, {}, {}
    for name, work in contenders.items():
        best[name], answer = _time(work, 1, race.clocks_itself)
        if name == "ours":
            ours = race.read(answer)
        else:
            gaps[name] = _require_agreement(ours, race.read(answer), race.tolerance, name)
        spent[name] = 0.0
    # Taking turns spreads any disturbance of the machine over all of them.
    is_quick = min(best.values()) < SHORTEST_TIMING
    for _ in range(QUICK_ROUNDS if is_quick else ROUNDS):
        for name, work in contenders.items():
            if spent[name] < SECONDS_EACH:
                time.sleep(0 if is_quick else REST)
                start = clock()
                loops = max(1, int(SHORTEST_TIMING / best[name]))
                best[name] = min(best[name], _time(work, loops, race.clocks_itself)[0])
                spent[name] += clock() - start
    return best["ours"], {name: (best[name], gap) for name, gap in gaps.items()}


def peak_bytes(work):
    """The most memory that Python, NumPy and pandas held at once for this call."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _time(work, loops, clocks_itself):
    if clocks_itself:
        return work()
    gc.collect()
    start = clock()
    for _ in range(loops):
        answer = work()
    return (clock() - start) / loops, answer


def _require_agreement(ours, theirs, tolerance, peer):
    """The largest difference in any part of the answer, relative to that part's largest entry."""
    ours, theirs = (answer if isinstance(answer, tuple) else (answer,) for answer in (ours, theirs))
    gaps = []
    for mine, other in zip(ours[: len(theirs)], theirs, strict=True):
        mine, other = np.asarray(mine, dtype=float), np.asarray(other, dtype=float)
        gaps.append(np.abs(mine - other.reshape(mine.shape)).max() / np.abs(mine).max())
    if not (gap := np.max(gaps, initial=0)) <= tolerance:
        raise SystemExit(f"{peer} differs from us by {gap:.1e}, and {tolerance:g} is allowed.")
    return gap
