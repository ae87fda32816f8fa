"""The limit on the time that one check may take."""

from __future__ import annotations

import math
import sys
import time

from lib.symbolic.errors import Undecided

SECONDS = 10.0
# In a browser Python is slower, and its processor clock also counts time spent waiting. Without
# an allowance, a step that is decided elsewhere would be undecided there.
_SLOWNESS = 4 if sys.platform == "emscripten" else 1


def _now() -> float:
    return time.process_time() / _SLOWNESS


class OutOfTime(Undecided):
    """The budget is spent."""


class Budget:
    """A limit on processor time, so that a busy machine changes no verdict."""

    def __init__(self, seconds: float) -> None:
        self.deadline = _now() + seconds
        self._next_look = 0.0

    def share(self, fraction: float) -> Budget:
        """A budget for a fraction of the time that is left."""
        return Budget(fraction * (self.deadline - _now()))

    def within(self, seconds: float) -> Budget:
        """A budget for at most some of the seconds that are left."""
        return Budget(min(seconds, self.deadline - _now()))

    def tick(self) -> None:
        """Give up once the time is spent. Every long loop calls this."""
        # The processor's clock is slow to read, and one thread cannot outrun the clock on the wall.
        if (wall := time.monotonic()) >= self._next_look:
            if (left := self.deadline - _now()) < 0:
                raise OutOfTime("the time allowed ran out; try a smaller step")
            self._next_look = wall + left / 2


def require_seconds(seconds: float) -> None:
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be a positive, finite number, not {seconds!r}.")
