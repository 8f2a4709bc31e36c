"""Whether each observation agrees with what the other robots found. A bag holds no truth.

Each robot has one vote, however fast its detector. The robot that is judged has none, unless the
rest are evenly split: else one broken robot of three would discredit the others.
"""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pooling_swarm.arrays import Floats
from pooling_swarm.protocol.explanations import RECENT
from pooling_swarm.recordings.frames import Batch
from pooling_swarm.scenario import Scenario

#: An observation is set against those of this many slices of time, centred on its own.
SLICES = 5

#: A table in order of time. `option` is the hypothesis that is named, or the option that is
#: measured. `agrees` is 1 or 0, and `offset` is how far a measurement lies above the rest's.
#: What does not apply, or cannot be told, is NaN.
Observations = NDArray[Any]
_COLUMNS = np.dtype(
    [(name, int) for name in ('slice', 'robot', 'option')]
    + [(name, float) for name in ('time', 'value', 'agrees', 'offset')]
)

_REACH = SLICES // 2
_MEASUREMENTS_KEPT = 30
_DEVIATIONS = 2


class Agreement:
    """On one subject. Robots may come to it at different times, so the latest of each is kept."""

    def __init__(
        self, scenario: Scenario, robots: int, width: float, visitors: Mapping[int, Collection[str]]
    ) -> None:
        """`width` is that of a slice, and `visitors` has the robots that measure each option."""
        self._width, self._tolerance, self._visitors = width, scenario.surveying.tolerance, visitors
        #: The times at which the robots as a whole came to favour something else.
        self.turns: list[float] = []
        self._favoured: int | None = None
        self._votes, self._voted = np.zeros((robots, len(scenario.names)), bool), np.zeros(robots)
        self._values: dict[int, dict[int, deque[float]]] = defaultdict(dict)
        self._qualities: dict[int, float] = {}

    def judged(self, batches: Iterable[Batch]) -> Iterator[Observations]:
        """The last slices of a batch wait for the next, which holds the rest of their window."""
        past = waiting = np.empty(0, _COLUMNS)
        for batch in batches:
            if len(waiting):
                count = waiting['slice'].searchsorted(waiting['slice'][-1] - _REACH)
                yield self._judge(waiting[:count], np.concatenate([past, waiting]))
                past, waiting = np.concatenate([past, waiting[:count]]), waiting[count:]
                past = past[past['slice'] >= waiting['slice'][0] - _REACH]
            waiting = np.concatenate([waiting, self._observations_in(batch)])
        yield self._judge(waiting, np.concatenate([past, waiting]))

    def _observations_in(self, batch: Batch) -> Observations:
        """A frame with a tie at the top names nothing."""
        (times, robots, shares), values = batch
        rows, options = np.nonzero((shares == 1) | ~np.isnan(values))
        found = np.empty(len(rows), _COLUMNS)
        found['time'], found['slice'] = times[rows], times[rows] / self._width
        found['robot'], found['option'] = robots[rows], options
        found['value'] = values[rows, options]
        found['agrees'] = found['offset'] = math.nan
        return found

    def _judge(self, due: Observations, near: Observations) -> Observations:
        named = np.isnan(due['value'])
        if named.any():
            due['agrees'][named] = self._of_names(due[named], near[np.isnan(near['value'])])
        if not named.all():
            due['agrees'][~named], due['offset'][~named] = self._of_measurements(due[~named]).T
        return due

    def _of_names(self, due: Observations, near: Observations) -> Floats:
        """A robot votes for what it named most in the window. Arrays are by slice, robot and
        hypothesis."""
        numbers, rows = np.unique(near['slice'], return_inverse=True)
        totals = np.zeros((len(numbers) + 1, *self._votes.shape), np.int32)
        np.add.at(totals, (rows + 1, near['robot'], near['option']), 1)
        totals = totals.cumsum(axis=0, out=totals)
        slices, firsts, rows = np.unique(due['slice'], return_index=True, return_inverse=True)
        low, high = numbers.searchsorted([slices - _REACH, slices + _REACH + 1])
        counts, times = totals[high] - totals[low], due['time'][firsts]
        votes = _sole_leader(counts)
        for row, option in np.argwhere(_sole_leader(votes.sum(axis=1))).tolist():
            self._notice_a_turn([option], float(times[row]))
        for vote, looked, time in zip(votes, counts.any(axis=2), times.tolist(), strict=True):
            self._votes[looked], self._voted[looked] = vote[looked], time
            if np.count_nonzero(looked) == 1:
                vote[:] = self._votes & (self._voted >= time - RECENT)[:, None]
        others = votes.sum(axis=1, keepdims=True) - votes
        rest = _sole_leader(2 * others + votes)
        known = (others.any(axis=2) & rest.any(axis=2))[rows, due['robot']]
        return np.where(known, rest[rows, due['robot'], due['option']], math.nan)

    def _of_measurements(self, due: Observations) -> Floats:
        """For each, whether it agrees, and its offset."""
        norms = []
        rows = due[['slice', 'time', 'robot', 'option', 'value']].tolist()
        for _, group in groupby(rows, itemgetter(0)):
            _, times, robots, options, values = zip(*group, strict=True)
            for robot, option, value in zip(robots, options, values, strict=True):
                kept = self._values[option].setdefault(robot, deque(maxlen=_MEASUREMENTS_KEPT))
                kept.append(value)
            found = {option: self._norms(option) for option in set(options)}
            norms += [found[option][robot] for robot, option in zip(robots, options, strict=True)]
            enough = max(self._qualities.values()) - self._tolerance
            ranked = sorted(self._qualities, key=self._qualities.__getitem__, reverse=True)
            self._notice_a_turn([h for h in ranked if self._qualities[h] >= enough], times[0])
        usual, allowed = np.array(norms).T
        offsets = due['value'] - usual
        agrees = np.where(np.isnan(offsets), math.nan, abs(offsets) <= allowed)
        return np.column_stack([agrees, offsets])

    def _norms(self, option: int) -> dict[int, tuple[float, float]]:
        """For each robot: the rest's value, and how far from it a sound one may lie."""
        figures = {robot: _mean_and_sd(kept) for robot, kept in self._values[option].items()}
        self._qualities[option] = median(mean for mean, _ in figures.values())
        norms = dict.fromkeys(figures, (math.nan, math.nan))
        for robot in figures:
            others = [each for name, each in figures.items() if name != robot]
            # One other may be the broken one, so where a third will come it is waited for.
            if others[1:] or (others and len(self._visitors[option]) == 2):
                voices = others if len(others) % 2 else figures.values()
                allowed = self._tolerance + _DEVIATIONS * median(sd for _, sd in others)
                norms[robot] = median(mean for mean, _ in voices), allowed
        return norms

    def _notice_a_turn(self, leaders: list[int], time: float) -> None:
        if self._favoured not in leaders:
            self._favoured = leaders[0]
            self.turns.append(time)


def _sole_leader(counts: NDArray[Any]) -> NDArray[np.bool_]:
    """True at the highest count along the last axis, and nowhere if that is tied."""
    top = counts == counts.max(axis=-1, keepdims=True)
    return np.asarray(top & (top.sum(axis=-1, keepdims=True) == 1))


def _mean_and_sd(kept: deque[float]) -> tuple[float, float]:
    mean = sum(kept) / len(kept)
    return mean, math.dist(kept, [mean] * len(kept)) / math.sqrt(max(len(kept) - 1, 1))
