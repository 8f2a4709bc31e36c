"""A robot that reports to a coordinator and is told whom it pools with."""

import math
from collections import deque
from itertools import islice

from pooling_swarm.protocol.health import asks_only_of_subjects
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.reasons import explain
from pooling_swarm.protocol.robot.belief import Update
from pooling_swarm.protocol.robot.robot import Robot
from pooling_swarm.protocol.wire.limits import RECORDS_IN_AN_OPINION, text_cost
from pooling_swarm.protocol.wire.messages import (
    NAME,
    Heartbeat,
    Message,
    Opinion,
    Pool,
    Signal,
    Stance,
)
from pooling_swarm.replication.store import Key
from pooling_swarm.rules import feels_time, rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE

#: A pool that quotes an opinion from further back is dropped, since evidence would be lost.
MOST_REPLAYED = 256

# A replacement coordinator is followed after one lease, and the decision should outlast that.
_LEASES_OF_TRUST = 2
_POOR_HEARING = 35
_PRESENT = Stance(NO_VOTE, sure=False, hearing=100, left=False)


class CoordinatedRobot(Robot):
    role = 'coordinated robot'

    def _join(self, run: int) -> None:
        self._last_led = -math.inf
        self._last_heard = -1, 0

    def _start_afresh(self) -> None:
        self._since_last_pool: deque[Update] = deque(maxlen=MOST_REPLAYED)
        self._reported = math.inf, math.inf
        #: The last heartbeat of the coordinator that it follows, while that holds its lease.
        self._leader: Heartbeat | None = None

    @property
    def in_touch(self) -> bool:
        return self._leader is not None

    @property
    def waiting_for(self) -> str:
        if not self._leader:
            return 'a coordinator'
        if self.decision or asks_only_of_subjects(self):
            return ''
        count = self._leader.waiting_for or 'the swarm to agree'
        why = (outlook := self.agent.belief.outlook()) and explain(outlook, self.scenario)
        return f'{count}; {why}' if why else count

    @property
    def keeps_rounds(self) -> bool:
        return feels_time(self.scenario)

    def _on_round(self, now: float) -> list[Message]:
        # A rule's timer waits for the swarm to begin, or its first phases would pass unheard.
        waits = self._last_led == -math.inf and rule_of(self.scenario).tick
        if waits or not self.keeps_rounds:
            return []
        return self._update(self.agent.passing_round(), now)

    def _on_heartbeat(self, now: float) -> list[Message]:
        if now - self._last_led > self.times.lease:
            self._leader = None
        if now - self._last_led > _LEASES_OF_TRUST * self.times.lease:
            self.agent.decision = NO_VOTE
        return self._stay_known(now)

    def _stay_known(self, now: float) -> list[Message]:
        replica = self.replica
        own = replica.members.get(replica.writer)
        replica.members.note_presence(own, _PRESENT, self._clock(now), now, heard=True)
        replica.members.expire(now)
        replica.tidy()
        self.agent.refresh(now)
        return [self._speak(now)]

    def _passes_on(self, key: Key, lacked: bool) -> bool:
        """Its opinion has its name, and other live robots tell the coordinator for themselves."""
        if key[0] == self.replica.writer:
            return key[1] != NAME
        return lacked and not self.replica.members.get(key[0]).live

    def _speak(self, now: float) -> Opinion:
        time, outbox, room = self._clock(now), self.replica.outbox, RECORDS_IN_AN_OPINION
        self.reporter.report(now, neighbours=lambda: None)
        opinion = self.opinion(now)
        if not (outbox or self.resets.epoch):
            return opinion
        parts = outbox.take(time, room, room, text_cost, self.hearing.sends)
        return opinion._replace(parts=(*self.resets.parts(now), *parts))

    def _report_move(self, position: tuple[float, float], now: float) -> list[Message]:
        reach = self.comm_range
        if reach is None or math.dist(position, self._reported) <= reach / 10:
            return []
        self._reported = position
        return [self._speak(now)]

    def _report_update(self, update: Update, now: float) -> list[Message]:
        self._since_last_pool.append(update)
        return [self._speak(now)]

    def _hear(self, message: Signal, now: float) -> list[Message]:
        if isinstance(message, Pool):
            return self._on_pool(message, now)
        if isinstance(message, Heartbeat):
            self._note_hearing(message, now)
            self._mend(message, now)
            if message.leading:
                self._follow(message, now)
        return []

    def _note_hearing(self, heartbeat: Heartbeat, now: float) -> None:
        """Any coordinator will do, so a robot is not deaf while it waits to follow a new one."""
        boot, serial = self._last_heard
        sent = heartbeat.serial - serial if heartbeat.boot == boot else 1
        if sent > 0:
            self._last_heard = heartbeat.boot, heartbeat.serial
            self.hearing.note(sent, 1, now, self.times.lease)

    def _mend(self, heartbeat: Heartbeat, now: float) -> None:
        self.replica.merge(heartbeat.parts, self._clock(now))
        if heartbeat.summary:
            self.replica.compare(heartbeat.summary, now)

    def _follow(self, leader: Heartbeat, now: float) -> None:
        """It keeps to one coordinator until that falls silent."""
        followed = self._leader
        if followed and (leader.boot != followed.boot or leader.serial <= followed.serial):
            raise RejectedError('late or repeated')
        self._leader, self._last_led = leader, now
        self._learn(leader.decision, (leader.voters, leader.observations), now)
        if leader.robots not in (0, self.size) and 'robots' not in self.scenario.stated:
            self._size_heard = leader.robots
            self._follow_scenario()

    def _swarm_concerns(self, now: float) -> list[str]:
        heard = self.hearing.percent(now, self.times.lease)
        poor = self.in_touch and heard < _POOR_HEARING
        return [f"hears only {heard}% of the coordinator's messages"] if poor else []

    def _on_pool(self, pool: Pool, now: float) -> list[Message]:
        """Adopt the pooled opinion, keeping evidence seen since ours was quoted.

        Adopting a pool outdates every opinion sent before it. That alone stops a pool from being
        applied twice or after a newer one, whoever sent it.
        """
        agent, kept, time = self.agent, len(self._since_last_pool), self._clock(now)
        if pool.parts and not agent.stuck:
            self.replica.merge(pool.parts, time)
        for member, quoted in enumerate(pool.adopters):
            unseen = agent.updates - quoted.updates
            ours = (quoted.writer, quoted.pools) == (self.replica.writer, agent.pools)
            if ours and 0 <= unseen <= kept:
                since = list(islice(self._since_last_pool, kept - unseen, None))
                agent.adopt(pool, member, since, time)
                agent.last_pool = now
                self._since_last_pool.clear()
                return [self._speak(now)]
        raise RejectedError('late or repeated')
