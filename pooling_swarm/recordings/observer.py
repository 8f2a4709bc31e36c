"""The verdicts of one observer who hears every robot at once, under `tally`.

A robot keeps up with every observation. This reads a subject only at the moments that are asked
about, and so scores thousands of spells in seconds.
"""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.evidence.blocks import UNIT, fill_counts, is_kept
from pooling_swarm.evidence.frames import has_ended, interval_from
from pooling_swarm.evidence.reading import NO_ANSWER, holds
from pooling_swarm.evidence.verdict import Judgement
from pooling_swarm.protocol.verdicts import Blocks
from pooling_swarm.recordings.frames import Frames
from pooling_swarm.recordings.spells import draw_for
from pooling_swarm.recordings.weights import Looks, enough_of, learnt_weights
from pooling_swarm.rules.tally.keys import Promise, terms_of
from pooling_swarm.scenario import Scenario

# Going back to find whether an answer was taken, each step is this share of the way to the start.
_STEP = 1 / 40
_FINEST_TIME = 1.1


class Record:
    """One robot's observations of one subject, as they stood at any time."""

    def __init__(self, frames: Frames, opens: NDArray[np.bool_], interval: float) -> None:
        """`opens` marks each frame that begins an observation."""
        self.robot, self.times = int(frames.robots[0]), frames.times[opens]
        self._firsts, self._interval = UNIT * frames.shares[opens], interval
        sums = np.add.reduceat(frames.shares, np.flatnonzero(opens))
        shares = UNIT * sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-9)
        self._totals = np.vstack([np.zeros(shares.shape[1]), shares.cumsum(axis=0)])

    def blocks_at(self, now: float, weight: float) -> Blocks:
        """The newest first."""
        if not (count := int(self.times.searchsorted(now, 'right'))):
            return []
        edges, blocks = _boundaries_of(count), []
        totals = self._totals[edges].tolist()
        firsts, lasts = self.times[edges[1:]].tolist(), self.times[edges[:-1] - 1].tolist()
        # The rest of an open interval may lie after `now`, and in the next spell.
        if not has_ended(lasts[0], now, self._interval):
            totals[0] = (self._firsts[count - 1] + totals[1]).tolist()
        for at, (end, start) in enumerate(pairwise(edges.tolist())):
            block = [firsts[at], lasts[at], self.robot, end - start, 0.0, 0, *totals[at]]
            fill_counts(block, totals[at], totals[at + 1], weight)
            blocks.append(block)
        return blocks


class Observations:
    """Frames, averaged over each `evidence_interval`."""

    def __init__(self, frames: Mapping[str, Frames], scenario: Scenario, robots: int) -> None:
        self.robots, self.interval = robots, scenario.updating.evidence_interval
        self.records: dict[str, list[Record]] = {}
        #: For each subject, when any robot's observation began.
        self.moments: dict[str, Floats] = {}
        # A recording may well have all its subjects of one kind first.
        looks = [self._take(subject, frames[subject]) for subject in sorted(frames, key=draw_for)]
        self.sample = enough_of(looks)

    def _take(self, subject: str, frames: Frames) -> Looks:
        began, opens = [-math.inf] * self.robots, np.zeros(len(frames.times), bool)
        for place, (time, robot) in enumerate(
            zip(frames.times.tolist(), frames.robots.tolist(), strict=True)
        ):
            if (start := interval_from(began[robot], time, self.interval)) is not None:
                began[robot], opens[place] = start, True
        self.moments[subject], self.records[subject] = frames.times[opens], []
        for robot in np.unique(frames.robots).tolist():
            own = frames.robots == robot
            seen = Frames(*(column[own] for column in frames))
            self.records[subject].append(Record(seen, opens[own], self.interval))
        return frames.robots[opens], frames.shares[opens]


class Observer:
    """Each robot has the weight that it would have learnt by the end of the recording."""

    def __init__(self, observations: Observations, scenario: Scenario) -> None:
        self.observations, self._terms = observations, terms_of(scenario, measures=False)
        self._faulty = scenario.section(Promise).faulty
        self.weights = learnt_weights(observations.sample, scenario, observations.robots)
        self._was_taken = cache(self._check_taken)

    def answer_at(self, subject: str, now: float) -> int:
        judgement = self._read(subject, now)
        if judgement.answer != NO_ANSWER:
            return judgement.answer
        return self._standing(judgement, subject, now)

    def judgement_at(self, subject: str, now: float) -> Judgement:
        judgement = self._read(subject, now)
        if judgement.answer != NO_ANSWER:
            return judgement
        standing = self._standing(judgement, subject, now)
        return judgement if standing == NO_ANSWER else self._read(subject, now, standing)

    def seconds_to(self, answer: int, subject: str, first: float, last: float) -> float:
        """From `first` until this answer is taken, by bisection, given that it is by `last`."""
        moments = self.observations.moments[subject]
        start, high = np.searchsorted(moments, [first - 1e-9, last + 1e-9]).tolist()
        low, reach = start, 8
        while high - start > _FINEST_TIME * (low - start) + 1:
            middle, reach = min(start + reach, (low + high) // 2), 2 * reach
            taken = self._read(subject, moments[middle - 1]).answer == answer
            low, high = (low, middle) if taken else (middle, high)
        return max(float(moments[high - 1]) - first, 0.0)

    def _standing(self, judgement: Judgement, subject: str, now: float) -> int:
        """An answer that is too weak to be taken now still stands, if it was taken before."""
        reading, options = judgement.reading, range(self._terms.hypotheses)
        standing = next(
            (h for h in options if reading.totals[h] and holds(reading, self._terms, None, h, h)),
            NO_ANSWER,
        )
        count = int(self.observations.moments[subject].searchsorted(now, 'right'))
        while standing != NO_ANSWER and (count := count - max(int(_STEP * count), 1)) > 0:
            if (taken := self._was_taken(standing, subject, count)) is not None:
                return standing if taken else NO_ANSWER
        return NO_ANSWER

    def _check_taken(self, answer: int, subject: str, count: int) -> bool | None:
        """After so many observations. None if it would only have stood."""
        judgement = self._read(subject, self.observations.moments[subject][count - 1])
        if judgement.answer != NO_ANSWER:
            return judgement.answer == answer
        return None if holds(judgement.reading, self._terms, None, answer, answer) else False

    def _read(self, subject: str, now: float, standing: int = NO_ANSWER) -> Judgement:
        records, weights = self.observations.records[subject], self.weights
        blocks = [block for each in records for block in each.blocks_at(now, weights[each.robot])]
        return Judgement(blocks, len(weights), self._faulty, self._terms, None, now, standing)


@lru_cache(maxsize=4096)
def _boundaries_of(count: int) -> Integers:
    """Those that a record of so many observations keeps, from the newest back to 0."""
    near = {(count >> bit) - back << bit for bit in range(count.bit_length()) for back in range(5)}
    return np.array(sorted({0, *(k for k in near if k > 0 and is_kept(count, k))}, reverse=True))
