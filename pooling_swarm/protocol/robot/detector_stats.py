"""What a robot's own detector has reported lately: how often, what, and how stubbornly."""

import itertools
import math
from collections import deque
from statistics import fmean, median_low

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.protocol.times import SECONDS_REMEMBERED

_RUNS_REMEMBERED, _LEAST_RUNS = 12, 4
# Independent errors seldom come even two in a row.
_PERSISTENT_RUN = 3
# A detector is silent after so many times the longest of its last few waits.
_WAITS_OF_PATIENCE, _WAITS_REMEMBERED = 3, 30
_FRAMES_REMEMBERED, _LEAST_FRAMES = 200, 10


class DetectorStats:
    def __init__(self, hypotheses: int) -> None:
        self._recent = np.zeros(hypotheses)
        self._first = self._last = math.inf
        self._counted, self._readings = 0, 0.0
        self._waits: deque[float] = deque(maxlen=_WAITS_REMEMBERED)
        # Runs of observations that name the same hypothesis: their lengths and their seconds.
        self._runs: deque[tuple[int, float]] = deque(maxlen=_RUNS_REMEMBERED)
        self._named, self._run_length, self._run_began = -1, 0, 0.0
        self._running = -math.inf
        self._empty: deque[bool] = deque(maxlen=_FRAMES_REMEMBERED)

    def note_running(self, now: float) -> None:
        """A detector is not silent while no place is in its view."""
        self._running = now

    def note_frame(self, *, empty: bool) -> None:
        self._empty.append(empty)

    @property
    def share_empty(self) -> float:
        """Of an object detector's last frames."""
        return sum(self._empty) / len(self._empty) if len(self._empty) >= _LEAST_FRAMES else 0.0

    def count(self, now: float) -> None:
        """Note a reading, whether or not it names a hypothesis."""
        self._waits.append(max(now - self._last, 0.0))
        self._recent *= self._kept(now)
        self._readings = self._readings * self._kept(now) + 1
        self._first, self._last, self._counted = min(self._first, now), now, self._counted + 1

    def note(self, log_likelihood: Floats, now: float) -> None:
        named = int(log_likelihood.argmax())
        self.count(now)
        self._recent[named] += 1
        if named != self._named:
            if self._run_length:
                self._runs.append((self._run_length, now - self._run_began))
            self._named, self._run_length, self._run_began = named, 0, now
        self._run_length += 1

    def forget_runs(self) -> None:
        """For when the truth has changed, which is no error."""
        self._runs.clear()

    def recent(self, now: float) -> tuple[int, ...]:
        kept = self._kept(now)
        return tuple([round(count * kept) for count in self._recent.tolist()])

    def seconds_silent(self, now: float, least: float, most: float) -> float:
        """Since its last reading, if that is unusually long, and otherwise 0."""
        patience = min(max(_WAITS_OF_PATIENCE * max(self._waits, default=0.0), least), most)
        seconds = now - max(self._last, self._running)
        return seconds if seconds > patience else 0.0

    def rate(self, now: float) -> float:
        """Observations a second."""
        if self._counted < 2 or now <= self._first:
            return 0.0
        faded = math.exp((self._first - now) / SECONDS_REMEMBERED)
        since_first = self._readings * self._kept(now) - faded
        return round(max(since_first, 0.0) / (SECONDS_REMEMBERED * (1 - faded)), 3)

    @property
    def errors_last(self) -> float | None:
        """The seconds that its errors last, if they persist. Of two runs, the shorter errs."""
        errors = [min(pair) for pair in itertools.pairwise(self._runs)]
        if len(self._runs) < _LEAST_RUNS or median_low(errors)[0] < _PERSISTENT_RUN:
            return None
        return fmean(seconds for _, seconds in errors)

    def _kept(self, now: float) -> float:
        return math.exp(min(self._last - now, 0.0) / SECONDS_REMEMBERED)
