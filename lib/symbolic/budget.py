"""The limit on the time that one check may take."""

from __future__ import annotations

import time

from lib.symbolic.errors import Undecided

SECONDS = 10.0


class OutOfTime(Undecided):
    """The budget is spent."""


class Budget:
    """A limit on processor time, so that a busy machine changes no verdict."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds

    def share(self, fraction: float) -> Budget:
        """A budget for a fraction of the time that is left."""
        return Budget(fraction * (self.deadline - time.process_time()))

    def tick(self) -> None:
        """Give up once the time is spent. Every long loop calls this."""
        if time.process_time() > self.deadline:
            raise OutOfTime("the time allowed ran out; try a smaller step")
