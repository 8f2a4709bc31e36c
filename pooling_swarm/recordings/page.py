"""A recording as a series of frames, for the page."""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from pooling_swarm.evidence.blocks import FIRST, WITNESS
from pooling_swarm.protocol import observer as live
from pooling_swarm.protocol.explanations import RECENT, Explainer, explained, sighting_of
from pooling_swarm.protocol.robot.detector_stats import DetectorStats
from pooling_swarm.protocol.snapshot import frame_of
from pooling_swarm.protocol.verdicts import Blocks, unseen
from pooling_swarm.protocol.wire.messages import NAME
from pooling_swarm.recordings.observer import Observer
from pooling_swarm.recordings.playback import Playback
from pooling_swarm.recordings.recording import Recording
from pooling_swarm.replication.store import Part
from pooling_swarm.results.frames import Frame, Member, Sighting
from pooling_swarm.results.problems import Problem
from pooling_swarm.scenario import Scenario
from pooling_swarm.web.single_file import RecordedPage

_MOST_FRAMES, _FEWEST_FRAMES, _FRAMES_TIMES_SUBJECTS = 360, 30, 60_000


def _moments(seconds: float, subjects: int) -> list[float]:
    """At most two a second, from the first reading to the last."""
    most = min(max(_FRAMES_TIMES_SUBJECTS // subjects, _FEWEST_FRAMES), _MOST_FRAMES)
    return list(np.linspace(0, seconds, min(math.ceil(2 * seconds), most) + 1).tolist())


class Watcher:
    """Watches the swarm that is played for the one question, as `watch` would."""

    def __init__(
        self, page: RecordedPage, playback: Playback, scenario: Scenario, seconds: float
    ) -> None:
        self._page, self._playback = page, playback
        self._observer = observer = live.Observer(scenario)
        # It is not on the air, where it would change the draws.
        playback.radio.on_send = lambda _, message: observer.receive(message, playback.now)
        for name, address in playback.addresses.items():  # A table's names need not be ROS's.
            writer = playback.robots[address].replica.writer
            observer.replica.merge([Part(writer, NAME, 1, 0, name)], playback.now)
        self._moments = deque(_moments(seconds, 1))
        playback.on_look = self._look

    def _look(self, time: float) -> None:
        self._observer.on_heartbeat(self._playback.now)
        if self._moments and self._moments[0] <= time:
            while self._moments and self._moments[0] <= time:
                self._moments.popleft()
            self.add_frame(time)

    def add_frame(self, time: float) -> None:
        now = self._playback.now
        frame = frame_of(self._observer, now)
        # The radio is not the recording's.
        members = [each._replace(hearing=None, hears=None) for each in frame.members]
        self._page.add(
            time, replace(frame, members=members), {'': self._observer.sightings('', now)}
        )


def add_subjects(
    page: RecordedPage, observer: Observer, recording: Recording, scenario: Scenario
) -> None:
    """By the verdicts of one who hears every robot."""
    robots, moments = dict(enumerate(recording.robots)), observer.observations.moments
    findings = dict.fromkeys([*recording.atlas.listed, *moments], unseen(scenario))
    due = {subject: float(times[0]) for subject, times in moments.items()}
    fleet, explainer = _Fleet(observer, recording, scenario), Explainer()
    for now in _moments(recording.seconds, len(findings)):
        sightings: dict[str, list[Sighting]] = {}
        for subject in [each for each in due if due[each] <= now]:
            judgement, times = observer.judgement_at(subject, now), moments[subject]
            blocks = judgement.reading.blocks
            recent = [each for each in blocks if each[FIRST] >= now - RECENT]
            findings[subject] = explained(judgement, recent, scenario)
            sightings[subject] = list(_sightings(blocks, robots, scenario, now))
            later = times[times.searchsorted(now, 'right') :]
            due[subject] = min(judgement.due, later[0] if len(later) else math.inf)
        subjects = explainer.subjects(findings, robots, scenario, now)
        frame = Frame(
            round=0,
            beliefs={},
            decision='',
            waiting_for='',
            members=explainer.audited(fleet.members(now), robots, scenario),
            subjects=list(subjects.values()),
            keepout=page.scenario.keepout,
            only_subjects=True,
            now=now,
        )
        page.add(now, frame, sightings)


def _sightings(
    blocks: Blocks, robots: Mapping[int, str], scenario: Scenario, now: float
) -> Iterator[Sighting]:
    by_robot: dict[str, Blocks] = defaultdict(list)
    for block in blocks:
        by_robot[robots[int(block[WITNESS])]].append(block)
    return (sighting_of(robot, each, scenario, now) for robot, each in by_robot.items())


class _Fleet:
    """What a recording shows of each robot."""

    def __init__(self, observer: Observer, recording: Recording, scenario: Scenario) -> None:
        self._recording, self._weights = recording, observer.weights
        self._patience = scenario.consensus.max_age / 2 or math.inf
        self._stats = [DetectorStats(len(scenario.names)) for _ in recording.robots]
        for each in self._stats:
            each.count(0)  # Rates and silences run from a first reading, which no rate includes.
        records = chain.from_iterable(observer.observations.records.values())
        self._looks = deque(
            sorted((t, each.robot) for each in records for t in each.times.tolist())
        )

    def members(self, now: float) -> Iterator[Member]:
        """`now` must not go back."""
        while self._looks and self._looks[0][0] <= now:
            time, robot = self._looks.popleft()
            self._stats[robot].count(time)
        robots = zip(self._recording.robots, self._stats, self._weights, strict=False)
        for name, stats, weight in robots:
            silent = stats.seconds_silent(now, self._patience, self._patience)
            track = self._recording.tracks.get(name, [])
            poses = bisect_right(track, (now, math.inf))
            yield Member(
                name,
                rate=stats.rate(now),
                problems=[Problem('silent', round(silent))] if silent else [],
                weight=weight,
                position=track[poses - 1][1:] if poses else None,
            )
