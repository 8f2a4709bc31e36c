"""The pipe that takes frames from a coordinator to `run`."""

import contextlib
import json
import math
import os
import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.protocol.experiment import Experiment
from pooling_swarm.protocol.experiment.scoring import Score
from pooling_swarm.results.frames import Frame, Subject
from pooling_swarm.ros.settings.keys import in_gazebo
from pooling_swarm.rules.shared.voting import awaited_round, ends_run
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.sites import MarkedSites

if TYPE_CHECKING:
    from pooling_swarm.ros.nodes.coordinator import CoordinatorNode
    from pooling_swarm.ros.nodes.scorer import Scorer

_SECONDS_BETWEEN_FRAMES = 0.1


class Overheard(NamedTuple):
    """What the coordinator has heard and announced lately, on its own clock."""

    now: float
    texts: list[tuple[float, str]]


def read_frame(line: bytes) -> Frame | Overheard:
    fields = json.loads(line)
    if isinstance(fields, list):
        return Overheard(*fields)
    fields['subjects'] = [
        Subject(name, state, Verdict(*verdict), remark)
        for name, state, verdict, remark, _ in fields['subjects']
    ]
    return Frame(**fields)


class FrameWriter:
    def __init__(self, descriptor: int, *, every_round: bool, overhears: bool) -> None:
        self._overhears = overhears
        self._pipe = os.fdopen(descriptor, 'wb')
        self._period = 0 if every_round else _SECONDS_BETWEEN_FRAMES
        self._written = -math.inf
        self._finished = False
        #: On a patrol.
        self.scorer: Scorer | None = None

    def follow(self, node: 'CoordinatorNode', scenario: Scenario) -> None:
        """`scenario` is the whole one, with the truth that the coordinator is not told."""
        self._change = awaited_round(scenario), scenario.truth_index
        driven = in_gazebo(scenario) and scenario.sensors.measuring
        self._sites = MarkedSites(scenario) if driven else None
        self._scenario, self._score = scenario, Score(scenario)
        experiment = node.peer
        self._story = None
        if in_gazebo(scenario) and scenario['box_place']:
            from pooling_swarm.ros.gazebo.box_monitor import follow_box

            self._story = follow_box(node, scenario, lambda: experiment.round)
        assert isinstance(experiment, Experiment)
        experiment.after_round = write = partial(self._write, experiment)
        node.create_timer(0.25, lambda: None if experiment.started else write())
        if self._overhears:
            self._overhear(node)

    def _overhear(self, node: 'CoordinatorNode') -> None:
        texts: list[tuple[float, str]] = []

        def pass_on() -> None:
            self._send(Overheard(node.now(), texts))
            texts.clear()

        node.tap = lambda text: texts.append((node.now(), text))
        node.create_timer(_SECONDS_BETWEEN_FRAMES, pass_on)

    def _write(self, experiment: Experiment) -> None:
        round_ = experiment.round
        if self.scorer:
            self.scorer.count(round_)
        gathered = self._gathered(experiment)
        time_right = self._time_right(round_, experiment.census.decision)
        decided = ends_run(experiment.census.decision, round_, *self._change)
        last = experiment.over or (decided and gathered is not False)
        last = last or bool(self._story and not self._story.missing)
        ordinary = not last and round_ > 0
        if self._finished or (ordinary and time.monotonic() - self._written < self._period):
            return
        self._written, self._finished = time.monotonic(), last
        beliefs = experiment.beliefs if experiment.started else {}
        decision = experiment.decision or ''
        frame = Frame(round_, beliefs, decision, experiment.waiting_for, last, gathered, time_right)
        if self._story:
            frame = replace(frame, story=self._story.lines, missing=self._story.missing)
        if self.scorer:
            frame = self.scorer.add_to(frame)
        self._send(vars(frame))

    def _send(self, content: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # `run` has gone, and we are about to.
            self._pipe.write(json.dumps(content).encode() + b'\n')
            self._pipe.flush()

    def _time_right(self, round_: int, decision: int) -> float | None:
        """Counts the round that has just ended. A reset begins the count again."""
        if not self._scenario.setup.fixed_length:
            return None
        self._score.count(round_, decision in self._scenario.right_answers_in(round_), 0)
        return self._score.shares[0] if round_ else None

    def _gathered(self, experiment: Experiment) -> bool | None:
        if not self._sites:
            return None
        site = experiment.scenario.question.index_of(experiment.decision or '')
        sound = experiment.names[: self._scenario.sound_robots]
        opinions = map(experiment.census.opinions.get, sound)
        places = [(each.place.x, each.place.y) for each in opinions if each and each.place]
        heard = len(places) == len(sound)
        return site is not None and heard and self._sites.hold(site, places)
