"""A recording's frames as a robot would take them: each as its top class, or its measurements."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.protocol.incidents import ROUTINE, RejectedError
from pooling_swarm.protocol.robot.intake import Intake
from pooling_swarm.protocol.robot.labels import Labels
from pooling_swarm.protocol.wire.messages import Evidence, Likelihood, Measurement
from pooling_swarm.recordings.decoding import Call
from pooling_swarm.recordings.recording import Recording
from pooling_swarm.recordings.spells import Spell
from pooling_swarm.rules.tally.keys import Promise
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.absence import NO_ABSENCE


class Frames(NamedTuple):
    """Those of one subject, in order of time."""

    times: Floats
    #: Each one's robot, as its place among the recording's.
    robots: Integers
    #: A row for each, which sums to 1. That of a measurement is all 0.
    shares: Floats


#: Some frames, and a row of measurements for each, with NaN where there is none.
Batch = tuple[Frames, Floats]


class FrameReader:
    """Reads with a robot's own checks. They are slow, so the plainly sound skip them."""

    def __init__(self, recording: Recording, scenario: Scenario, *, keep: bool) -> None:
        """Unless it is to `keep` the frames, a long recording takes no more memory."""
        self._recording, self._keep, self._taken = recording, keep, 0
        self._kept: dict[str, list[Frames]] = defaultdict(list)
        self._scenario = Scenario(
            hypotheses=scenario.question.hypotheses,
            absent=scenario['absent'] or NO_ABSENCE,
            quality_range=scenario.surveying.quality_range,
            rule='sprod',
            simulated_sensors=False,
            evidence_interval=0,
        )
        self._size, self._intake = len(scenario.names), Intake()
        self._labels = Labels(self._scenario)
        self._named = lru_cache(maxsize=1024)(lambda name: self._admit(Evidence('', name)))
        self._places = {robot: place for place, robot in enumerate(recording.robots)}

    def batches(self, subject: str) -> Iterator[Batch]:
        """Each subject is to be read once, since what is dropped is counted."""
        for entries in self._recording.about(subject):
            times, robots, measured, cells = [], [], [], list[float]()
            for time, robot, call in entries:
                try:
                    cells += self._row_of(call)
                except RejectedError as rejection:
                    if rejection.reason not in ROUTINE:
                        self._recording.drops.add(robot, rejection.reason, rejection.detail)
                else:
                    times.append(time)
                    robots.append(self._places[robot])
                    measured.append(call[0] == 'on_measurement')
            self._taken += len(times)
            rows, measures = np.reshape(cells, (-1, self._size)), np.array(measured, bool)[:, None]
            top = (rows == rows.max(axis=1, keepdims=True)) & ~measures
            shares = top / np.maximum(top.sum(axis=1, keepdims=True), 1)
            frames = Frames(np.array(times), np.array(robots, np.int32), shares)
            if self._keep:
                self._kept[subject].append(frames)
            yield frames, np.where(measures, rows, math.nan)

    def finish(self, warn: Callable[[str], object]) -> dict[str, Frames]:
        """Say what was dropped, and hand over the frames that were kept."""
        recording = self._recording
        if not self._taken:
            raise recording.drops.nothing_taken(recording.name, recording.robots)
        for text in recording.drops.warnings(recording.robots):
            warn(text)
        return {subject: _joined(self._kept.pop(subject)) for subject in list(self._kept)}

    def _row_of(self, call: Call) -> Sequence[float]:
        """A number for each hypothesis: its measurement, or else one that is highest at the top."""
        method, given = call
        if method == 'on_evidence':
            return self._named(given)
        if method == 'on_number':
            return self._named(self._labels.of_number(given))
        if method == 'on_classes':
            given = self._labels.likelihood([given], classified=True)
        row: list[float] = self._labels.likelihood(given) if method == 'on_things' else given
        if method == 'on_measurement':
            values = [value for value in row if not math.isnan(value)]
            least, most = self._scenario.surveying.quality_range
            if not (values and len(row) == self._size and all(least <= v <= most for v in values)):
                self._intake.admit_measurement(self._scenario, Measurement('', given), 0)
        elif not (len(row) == self._size and min(row) >= 0 and 0 < sum(row) < math.inf):
            self._admit(Likelihood('', tuple(row)))
        return row

    def _admit(self, reading: Evidence | Likelihood) -> list[float]:
        return list(self._intake.admit(self._scenario, reading, 0)[0].tolist())


def frames_of(
    recording: Recording, scenario: Scenario, warn: Callable[[str], object]
) -> dict[str, Frames]:
    reader = FrameReader(recording, scenario, keep=True)
    recording.expect(recording.counts.total())
    for subject in recording.subjects:
        list(reader.batches(subject))
    return reader.finish(warn)


def _joined(parts: list[Frames]) -> Frames:
    return Frames(*map(np.concatenate, zip(*parts, strict=True)))


def within(frames: Frames, spell: Spell) -> Frames:
    span = slice(
        frames.times.searchsorted(spell.first), frames.times.searchsorted(spell.last, 'right')
    )
    return Frames(frames.times[span], frames.robots[span], frames.shares[span])


def too_few_witnesses(frames: Iterable[Frames], scenario: Scenario) -> str:
    """What to tell a user where, under `tally`, that keeps most of these undecided; or ''."""
    faulty = scenario.section(Promise).faulty
    few = [len(set(each.robots.tolist())) <= faulty for each in frames]
    if 2 * sum(few) <= len(few):
        return ''
    return (
        f'{sum(few) / len(few):.0%} of the scenes were seen by no more robots than faulty: '
        f'{faulty}, which is too few for a verdict; have more look, or trust each with --faulty 0'
    )
