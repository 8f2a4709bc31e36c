"""A robot as its user sees it: readings go in, and a belief and a decision come out."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import ClassVar

from pooling_swarm.arrays import Floats
from pooling_swarm.errors import InputError
from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.robot.agent import Agent
from pooling_swarm.protocol.robot.belief import Observed, Update
from pooling_swarm.protocol.robot.explorer import Explorer
from pooling_swarm.protocol.robot.hearing import Hearing
from pooling_swarm.protocol.robot.intake import Intake, read_position
from pooling_swarm.protocol.robot.labels import Detection, Labels
from pooling_swarm.protocol.robot.reporter import Reporter
from pooling_swarm.protocol.robot.view import View
from pooling_swarm.protocol.verdicts import Finding, unseen
from pooling_swarm.protocol.wire.limits import check_packet
from pooling_swarm.protocol.wire.messages import (
    NAME,
    Evidence,
    Likelihood,
    Measurement,
    Message,
    Opinion,
    Place,
    Pose,
    Reading,
    Signal,
)
from pooling_swarm.replication.store import age_of
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario

_SECONDS_BEFORE_CONCERN = 30.0
# Nobody acknowledges a farewell, so it is said several times.
_FAREWELLS = 3


class Robot(Peer):
    """An observation passes the `intake` and changes the `agent`. The kinds of robot differ only in
    how they pool and learn of the decision."""

    _REPORTER: ClassVar[type[Reporter]] = Reporter

    def __init__(
        self, name: str, scenario: Scenario, *, boot: int | None = None, run: int = 0
    ) -> None:
        """`run` is the number of a simulation's run, whose draws the robot then shares."""
        super().__init__(scenario, boot, name)
        if not is_robot_name(name):
            raise InputError(f'a robot is named like a ROS namespace (/robot_0), not {name!r}')
        check_packet(self.scenario, name)
        self.name = name
        self.intake = Intake()
        self.agent = Agent(self, name, run)
        self.view, self._explorer = View(self.scenario), Explorer(name)
        self.hearing = Hearing()
        self.reporter = self._REPORTER(self, self.intake, self.agent, self.view)
        self.left = False
        self._begun: float | None = None
        self._time = 0.0
        self._last_decision = NO_VOTE
        self._size_heard = 0
        self._join(run)
        self._start_afresh()

    @property
    def belief(self) -> tuple[float, ...]:
        return self.agent.belief.probabilities

    @property
    def decision(self) -> str:
        """What to act on: the swarm's consensus as this robot knows it, or ''."""
        return self.name_of(self.agent.decision)

    @property
    def explore(self) -> str:
        """The subject that this robot should look at next or, with none, the option to measure."""
        if not self.has_subjects:
            return self.name_of(self.agent.surveyor.target)
        if self._explorer.is_due(time := self._time):
            heard = [one.opinion for one in self.replica.members.present.values() if one.opinion]
            others = [each.place[:2] for each in heard if each.place and each.robot != self.name]
            findings, at = self._findings(time, patient=True), self.view.position
            self._explorer.choose(findings, self.view.atlas, at, others, self.scenario, time)
        return self._explorer.target

    @property
    def observations(self) -> int:
        """How many it has counted since the last reset."""
        return self.intake.observations

    @property
    def size(self) -> int:
        """Of its swarm. A robot that was not told takes its coordinator's word."""
        told = 'robots' in self.scenario.stated
        return self.scenario.robots if told else self._size_heard or self.scenario.robots

    def verdict(self, now: float, subject: str = '', *, since: float = -math.inf) -> Verdict:
        """What this robot concludes from the evidence that it holds, or from that made `since`."""
        return self.agent.belief.verdict(self._clock(now), subject, since)

    def verdicts(self, now: float, *, patient: bool = False) -> dict[str, Verdict]:
        """By subject, of the places and all that anybody has observed. The question itself is ''.
        If `patient`, it keeps to a bounded share of the processor, and details may lag."""
        time = self._clock(now)
        return {name: each.at(time) for name, each in self._findings(time, patient=patient).items()}

    def decision_info(self, now: float) -> dict[str, object]:
        """How sure the decision is. `confirmed` is a time on the transport's clock."""
        verdict, rule = self.verdict(now), rule_of(self.scenario)
        grounds: tuple[int, int, float | None] = (
            self.agent.support if self.decision else (0, 0, None)
        )
        if rule.READS_RECORDS and verdict.answer == self.decision:
            grounds = verdict.witnesses, verdict.observations, round(now - (verdict.age or 0), 6)
        return {
            'decision': self.decision or None,
            'risk': rule.risk(self.scenario),
            **dict(zip(('robots', 'observations', 'confirmed'), grounds, strict=True)),
            'leaning': verdict.leaning,
            'progress': verdict.progress,
            'waiting_for': self.waiting_for,
        }

    def opinion(self, now: float) -> Opinion:
        """Its own state, with no records."""
        agent, at, time = self.agent, self.view.position, self._clock(now)
        return Opinion(
            epoch=self.resets.epoch,
            robot=self.name,
            writer=self.replica.writer,
            serial=self.next_serial(),
            pools=agent.pools,
            updates=agent.updates,
            row=agent.belief.row,
            belief=agent.belief.probabilities,
            decision=agent.decision,
            place=Place(*at, agent.partners) if at else None,
            hearing=self.hearing.percent(now, self.times.lease),
            uptime=age_of(self.replica.members.all[self.replica.writer].started, time),
            left=self.left,
            adopted=agent.adopted,
        )

    def leave(self, now: float) -> list[Message]:
        """Sign off, so that no quorum waits for this robot. It then says nothing more."""
        if self.left:
            return []
        self.left, self.agent.decision = True, NO_VOTE
        return [self._speak(now) for _ in range(_FAREWELLS)]

    def on_start(self, now: float) -> None:
        super().on_start(now)
        self._clock(now)

    def on_round(self, now: float) -> list[Message]:
        return [] if self.left else super().on_round(now)

    def on_heartbeat(self, now: float) -> list[Message]:
        return [] if self.left else super().on_heartbeat(now)

    def receive(self, incoming: str | bytes | Message, now: float) -> list[Message]:
        return [] if self.left else super().receive(incoming, now)

    def on_evidence(self, name: str, now: float, subject: str = '') -> list[Message]:
        """Take in the name of an observed hypothesis."""
        return self.receive(Evidence(self.name, name, subject), now)

    def on_number(self, number: int, now: float, subject: str = '') -> list[Message]:
        """Take in the number of an observed hypothesis, or True or False."""
        try:
            return self.on_evidence(self._labels.of_number(number), now, subject)
        except RejectedError as rejection:
            self.incidents.note(rejection, now)
            return []

    def on_detections(self, scores: Detection, now: float, subject: str = '') -> list[Message]:
        """Take in one frame: the (label, score) of each class or thing in it, if there is any."""
        return self.on_things(self._labels.things_in(scores), now, subject)

    def on_classes(self, scores: Detection, now: float, subject: str = '') -> list[Message]:
        """Take in a classifier's (label, score) of some or all classes, for a whole frame."""
        return self.on_things([scores], now, subject, classified=True)

    def on_things(
        self,
        things: Sequence[Detection],
        now: float,
        subject: str = '',
        *,
        classified: bool = False,
    ) -> list[Message]:
        """Take in one frame: for each thing in it, the (label, score) of some or all classes."""
        self.reporter.detector.note_frame(empty=not any(things))
        self.incidents.note_labels(self._labels.strays(things), now, log=True)
        try:
            values = self._labels.likelihood(things, classified=classified)
            return self.on_likelihood(values, now, subject)
        except RejectedError as rejection:
            self.incidents.note(rejection, now)
            return []

    def on_likelihood(
        self, values: Sequence[float], now: float, subject: str = ''
    ) -> list[Message]:
        """Take in P(observation | h) for each hypothesis h."""
        return self.receive(Likelihood(self.name, tuple(values), subject), now)

    def on_measurement(self, values: Sequence[float], now: float) -> list[Message]:
        """Take in a quality for each option, with NaN where none was measured."""
        return self.receive(Measurement(self.name, tuple(values)), now)

    def on_position(self, x: float, y: float, now: float, heading: float = 0.0) -> list[Message]:
        """It says which places are in view and, in a world with a `comm_range`, whom it meets."""
        return self.receive(Pose(self.name, x, y, heading), now)

    def on_located(
        self,
        things: Sequence[Detection],
        points: Sequence[Sequence[float]],
        now: float,
        frame: str = '',
    ) -> list[Message]:
        """Take in one frame of things that each have a position, and so are about its place."""
        self.reporter.detector.note_running(now)
        try:
            places = self.view.sort(things, self.view.to_map(frame, points), now)
        except RejectedError as rejection:
            self.incidents.note(rejection, now)
            return []
        return [each for name, held in places.items() for each in self.on_things(held, now, name)]

    def _findings(self, time: float, *, patient: bool) -> dict[str, Finding]:
        places = dict.fromkeys(self.view.atlas.listed, unseen(self.scenario))
        return places | self.agent.belief.findings(time, patient=patient)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.scenario)

    def _clock(self, now: float) -> float:
        """The time of records. The first call of each epoch starts this robot's own."""
        time = self._time = self._time_of(now)
        if self._begun is None:
            self._begun = time
            if (self.replica.writer, NAME) not in self.replica.records:
                self.replica.write(NAME, self.name, time)
            self.agent.begin(time)
        return time

    def _handle(self, message: Message, now: float) -> list[Message]:
        self._clock(now)
        if not isinstance(message, Reading):
            return self._hear(message, now)
        if isinstance(message, Pose):
            position = read_position(message)
            self.view.move(position, message.heading, now)
            return self._report_move(position, now)
        if isinstance(message, Measurement):
            return self._measure(self.intake.admit_measurement(self.scenario, message, now), now)
        self.reporter.detector.note_running(now)
        if not message.subject and (place := self.view.nearest(now)):
            message = message._replace(subject=place)
        try:
            log_likelihood, counts = self.intake.admit(self.scenario, message, now)
        except RejectedError as rejection:
            if isinstance(message, Evidence) and rejection.reason == 'unknown name':
                self.incidents.note_labels([message.hypothesis], now, log=False)
            raise
        if not counts:
            self.agent.blend(Observed(log_likelihood, message.subject))
            return []
        self.reporter.note(None if message.subject else log_likelihood, now)
        self._explorer.note_look(message.subject)
        return self._update(self.agent.observation(log_likelihood, message.subject), now)

    def _measure(self, values: Floats, now: float) -> list[Message]:
        self.reporter.note(None, now)
        update, time = self.agent.surveyor.update_for(values), self._clock(now)
        self.agent.update(update, time)
        if not self.agent.stuck:
            self.agent.surveyor.move_on_if_due(values, time)
        return self._report_update(update, now)

    def _update(self, update: Update, now: float) -> list[Message]:
        self.agent.update(update, self._clock(now))
        return self._report_update(update, now)

    def _report_update(self, update: Update, now: float) -> list[Message]:
        """What cannot wait for the next round."""
        return []

    def _report_move(self, position: tuple[float, float], now: float) -> list[Message]:
        return []

    def _learn(self, decision: int, support: tuple[int, int], now: float) -> None:
        self.agent.decision, self.agent.support = decision, (*support, now)
        if decision != NO_VOTE:
            if self._last_decision not in (decision, NO_VOTE):
                self.reporter.detector.forget_runs()
            self._last_decision = decision

    def _concerns(self, now: float) -> list[str]:
        concerns = self._swarm_concerns(now)
        concerns += [each.of(self.name) for each in self.reporter.problems(now)]
        if not self.in_touch:
            concerns.append(f'waiting for: {self.waiting_for}')
        if not self.scenario.updating.sensing:
            concerns.append('sensing is paused')
        if self.view.position is None and self.comm_range is not None:
            concerns.append('no odom yet, so no pool can form')
        if self.intake.last_evidence is None and not self.has_subjects:
            concerns.append('no evidence yet')
        if self.size > 1 and self.scenario.pools.pools_per_round:
            if (last := self.agent.last_pool) is None:
                concerns.append('no pool yet')
            elif now - last > _SECONDS_BEFORE_CONCERN:
                concerns.append(f'no pool for {now - last:.0f} s')
        return list(dict.fromkeys(concerns))

    def _restart(self, now: float) -> list[Message]:
        self.reporter.restart()
        self.intake.restart()
        self.agent.restart()
        self._explorer = Explorer(self.name)
        self._start_afresh()
        self._begun = None
        return [] if self.scenario.radio.packet_size else [self._speak(now)]

    def _follow_scenario(self) -> None:
        scenario = self.scenario
        if self.size != scenario.robots and rule_of(scenario).ENTRY_PER_ROBOT:
            with suppress(InputError):  # Such as a `faulty` that this size has no room for.
                scenario = scenario.replace(robots=self.size, pool_size=None, pools_per_round=1)
        self.agent.retune(scenario)
        self.view.retune(scenario)

    @property
    @abstractmethod
    def in_touch(self) -> bool:
        """Whether this robot hears enough of the swarm to learn of a decision."""

    @property
    @abstractmethod
    def waiting_for(self) -> str: ...

    @abstractmethod
    def _speak(self, now: float) -> Opinion:
        """Its opinion, with the records that it owes."""

    @abstractmethod
    def _swarm_concerns(self, now: float) -> list[str]:
        """What it can tell of the swarm, and of its own place in it."""

    @abstractmethod
    def _join(self, run: int) -> None:
        """Set up what this kind of robot keeps through resets."""

    @abstractmethod
    def _start_afresh(self) -> None:
        """Set up what it knows of the others, at first and after each reset."""

    @abstractmethod
    def _hear(self, message: Signal, now: float) -> list[Message]: ...
