"""A race between the library and an alternative, run side by side."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Race:
    """`target` is the speed-up to reach. With `agreement`, both must give the same numbers."""

    name: str
    ours: Callable
    theirs: Callable
    target: float = 2
    agreement: float | None = 1e-6

    def run(self):
        """The best time of each, from rounds that alternate so that both meet the same load."""
        (first, ours), (second, theirs) = timed(self.ours), timed(self.theirs)
        if self.agreement is not None:
            np.testing.assert_allclose(ours, theirs, self.agreement, 1e-290, err_msg=self.name)
        rounds = 7 if first + second < 0.5 else 3
        calls = [max(1, int(0.02 / timed(each)[0])) if rounds > 3 else 1 for each in self.sides]
        times = [
            [timed(*side)[0] for side in zip(self.sides, calls, strict=True)] for _ in range(rounds)
        ]
        return np.min(times, axis=0)

    @property
    def sides(self):
        return self.ours, self.theirs


def timed(function, calls=1):
    start = time.perf_counter()
    for _ in range(calls):
        result = function()
    return (time.perf_counter() - start) / calls, result


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"
