"""A robot that needs no coordinator."""

import math
import random
from functools import partial

from pooling_swarm.protocol.census import Census
from pooling_swarm.protocol.health import problems_of, status_of, waiting_for
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.neighbours import neighbours_of
from pooling_swarm.protocol.pools import (
    Wiring,
    fit_to_pool,
    group_around,
    pool_of,
    position_in,
    within_reach,
)
from pooling_swarm.protocol.robot.robot import Robot
from pooling_swarm.protocol.robot.sender import Sender
from pooling_swarm.protocol.wire.messages import PRESENCE, Heartbeat, Message, Opinion, Signal
from pooling_swarm.replication.store import Key
from pooling_swarm.rules import feels_time, rule_of


class GossipRobot(Robot):
    """Broadcasts at most once a round, pools with those it heard, and counts votes for itself."""

    role = 'gossiping robot'
    keeps_rounds = True

    def _join(self, run: int) -> None:
        self._draws = random.Random(f'{self.scenario.seed} {run} {self.name}')
        # In an experiment the transport carries everything, so the robot plays the radio. And the
        # observing coordinator says when everyone is connected.
        simulated = self.scenario.live.simulated_sensors
        self._in_range = self._may_meet if simulated else lambda theirs: True
        self._running = not simulated
        self._last_led = -math.inf
        self._wiring = Wiring(self.scenario, run)

    def _start_afresh(self) -> None:
        self.census = Census(self)
        self._sender = Sender(self, self.census, self.hearing)
        self._round = self._rounds_missed = 0
        #: The robots heard in this round, in that order.
        self._heard: dict[str, None] = {}

    @property
    def in_touch(self) -> bool:
        return self.census.quorate

    @property
    def waiting_for(self) -> str:
        return waiting_for(self.census)

    def status(self, now: float) -> dict[str, object]:
        return status_of(self.census, self._round, self.decision, self.waiting_for, now)

    def is_first(self, now: float) -> bool:
        """Whether no coordinator leads, and no robot that can hear has an earlier name."""
        hearing = self.census.opinions.keys() - self.census.deaf.keys()
        return now - self._last_led > self.times.lease and min({self.name, *hearing}) == self.name

    def reset(self, now: float) -> list[Message]:
        """Start a new decision, which spreads to every robot that hears of it."""
        return self._reset(now)

    def _on_round(self, now: float) -> list[Message]:
        if self._running and feels_time(self.scenario):
            self._update(self.agent.passing_round(), now)
        self.agent.refresh(self._clock(now))
        self.reporter.report(now, partial(neighbours_of, self.census))
        # Speaking before pooling lets the others hear new evidence before it is diluted.
        ours = self.census.opinions.get(self.name)
        # A rule that pools beliefs does so in each round. Records need only be sent as they change.
        quiet = ours and rule_of(self.scenario).READS_RECORDS and ours.belief == self.belief
        speaks = not (quiet and self._sender.has_nothing_to_say(now))
        ours = self._speak(now) if speaks or not ours else ours
        self.census.expire(now)
        if self._running:
            self._round += 1
            self.census.review()
            self._learn(self.census.decision, self.census.support, now)
            if self.scenario.pools.pools_per_round and self._heard:
                self._pool(ours, now)
        self._heard.clear()
        return [ours] if speaks else []

    def _passes_on(self, key: Key, lacked: bool) -> bool:
        """Each message is its sender's presence."""
        return key != (self.replica.writer, PRESENCE)

    def _speak(self, now: float) -> Opinion:
        ours = self.opinion(now)
        self.census.hear(ours, now)
        return self._sender.add_to(ours, now)

    def _pool(self, ours: Opinion, now: float) -> None:
        fit = fit_to_pool(self.census)
        heard = [self.census.opinions[name] for name in self._heard if name in fit]
        members = group_around(self.scenario, ours, heard, self._draws, self._layout())
        if len(members) > 1:
            try:
                self.agent.adopt(pool_of(members, self.epoch, self._draws.random()), 0, (), now)
                self.agent.last_pool = now
            except RejectedError as rejection:
                self.incidents.note(rejection, now)

    def _swarm_concerns(self, now: float) -> list[str]:
        own = {(self.name, each.code) for each in self.reporter.problems(now)}
        return [each for each in problems_of(self.census) if (each.robot, each.code) not in own]

    def _may_meet(self, theirs: Opinion) -> bool:
        names, places = [self.name, theirs.robot], [self.view.position, position_in(theirs)]
        return theirs.robot in (self.name, '') or bool(
            within_reach(self.scenario, names, places, self._layout())
        )

    def _layout(self) -> object:
        """By the coordinator's count of rounds, so that a late robot is on the others' graph."""
        return self._wiring.in_round(self._round + self._rounds_missed)

    def _hear(self, message: Signal, now: float) -> list[Message]:
        if isinstance(message, Opinion) and message.writer != self.replica.writer:
            if not self._in_range(message):
                return []
            if self.name not in self.census.opinions:  # Claim our name before a namesake can.
                self.census.hear(self.opinion(now), now)
            sender = self.replica.members.all.get(message.writer)
            last = sender.opinion if sender else None
            named = self.census.hear(message, now)
            self._sender.hear(message, now, newcomer=not last)
            sent, senders = message.serial - last.serial if last else 1, len(self.census.opinions)
            self.hearing.note(sent, max(senders - 1, 1), now, self.times.lease)
            if named:
                self._heard[named.robot] = None
        elif isinstance(message, Heartbeat) and message.leading:
            self._last_led = now
            self._rounds_missed = max(self._rounds_missed, message.round - self._round)
            self._running = message.running
        return []
