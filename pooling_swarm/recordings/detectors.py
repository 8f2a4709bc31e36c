"""How each robot's detector fared: its rate, its agreement with the rest, and its errors."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.recordings.agreement import SLICES, Agreement, Observations
from pooling_swarm.recordings.frames import Batch, FrameReader
from pooling_swarm.recordings.recording import Recording
from pooling_swarm.recordings.timeline import Timeline
from pooling_swarm.scenario import Scenario

_READINGS_IN_A_COLUMN = 2


class Detector:
    def __init__(self, robot: str, recording: Recording, hypotheses: int) -> None:
        self.robot, self._dropped = robot, recording.drops.counts[robot]
        columns = recording.counts[robot] // _READINGS_IN_A_COLUMN
        #: What it named, or which option it measured.
        self.timeline = Timeline(recording.seconds, hypotheses, columns)
        #: Whether it agreed with the rest: 1 for yes, 0 for no.
        self.verdicts = Timeline(recording.seconds, 2, columns)
        self.observations = self._errors = self._measured = 0
        self.longest_error: float | None = None
        self._first, self._last = math.inf, -math.inf
        self._seconds_in_error = self._offsets = self._last_judged = 0.0
        self._error_began: float | None = None

    @property
    def rate(self) -> float | None:
        """Observations a second, between its first and its last."""
        seconds = self._last - self._first
        return (self.observations - 1) / seconds if seconds > 0 else None

    @property
    def agreement(self) -> float | None:
        disagreed, agreed = self.verdicts.counts.sum(axis=1).tolist()
        return agreed / (agreed + disagreed) if agreed or disagreed else None

    @property
    def error_seconds(self) -> float | None:
        return self._seconds_in_error / self._errors if self._errors else None

    @property
    def bias(self) -> float | None:
        return self._offsets / self._measured if self._measured else None

    def count(self, times: Floats) -> None:
        self.observations += len(times)
        self._first = min(self._first, float(times[0]))
        self._last = max(self._last, float(times[-1]))

    def score(self, own: Observations, patience: float) -> None:
        """An error lasts until the next observation that agrees, or until a long silence."""
        self.timeline.add(own['time'], own['option'])
        judged, offsets = ~np.isnan(own['agrees']), own['offset'][~np.isnan(own['offset'])]
        times, agrees = own['time'][judged], own['agrees'][judged].astype(int)
        self.verdicts.add(times, agrees)
        self._offsets += float(offsets.sum())
        self._measured += len(offsets)
        for time, agreed in zip(times.tolist(), agrees.tolist(), strict=True):
            if time - self._last_judged > patience:
                self.end_error()
            self._last_judged = time
            if self._error_began is None:
                self._error_began = None if agreed else time
            elif agreed:
                self.end_error()

    def end_error(self) -> None:
        if self._error_began is not None:
            seconds, self._error_began = self._last_judged - self._error_began, None
            self._errors += 1
            self._seconds_in_error += seconds
            self.longest_error = max(self.longest_error or 0.0, seconds)

    def as_dict(self) -> dict[str, object]:
        return {
            'robot': self.robot,
            'observations': self.observations,
            'rate': self.rate,
            'agreement': self.agreement,
            'error_seconds': self.error_seconds,
            'longest_error_seconds': self.longest_error,
            'bias': self.bias,
            'dropped': dict(self._dropped),
        }


def assess(
    recording: Recording, reader: FrameReader, scenario: Scenario
) -> tuple[list[Detector], dict[str, Sequence[float]]]:
    """Judges every message, whatever `evidence_interval` is. Also gives each subject's turns."""
    detectors = [Detector(robot, recording, len(scenario.names)) for robot in recording.robots]
    width = min(max(recording.seconds / median(recording.counts.values()), 1.0), 60.0)

    def counted(batches: Iterable[Batch]) -> Iterator[Batch]:
        for frames, values in batches:
            for robot in np.unique(frames.robots):
                detectors[robot].count(frames.times[frames.robots == robot])
            yield frames, values

    turns: dict[str, Sequence[float]] = {}
    for subject in recording.subjects:
        agreement = Agreement(scenario, len(detectors), width, recording.visitors)
        for judged in agreement.judged(counted(reader.batches(subject))):
            for robot in np.unique(judged['robot']):
                detectors[robot].score(judged[judged['robot'] == robot], SLICES * width)
        for detector in detectors:
            detector.end_error()
        turns[subject] = agreement.turns
    return detectors, turns
