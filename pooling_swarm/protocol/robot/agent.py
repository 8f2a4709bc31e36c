"""What one robot has seen, believes and has decided, however its pools are formed."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.protocol.names import slot_of
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.robot.belief import (
    Belief,
    Observed,
    RoundPassed,
    RowBelief,
    Update,
    stuck_certainty,
)
from pooling_swarm.protocol.robot.surveyor import Surveyor
from pooling_swarm.protocol.robot.tally import TallyBelief
from pooling_swarm.protocol.wire.messages import Pool
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.shared.streams import seed_robot, uniform


class Agent:
    def __init__(self, owner: Peer, name: str, run: int) -> None:
        scenario, rule = owner.scenario, rule_of(owner.scenario)
        self.belief: Belief = (
            TallyBelief(scenario, owner)
            if rule.READS_RECORDS
            else RowBelief(scenario, name, owner.replica, run)
        )
        self._certainty = stuck_certainty(scenario, name)
        #: Whether it is played as one that never changes its mind.
        self.stuck = self._certainty is not None
        # Its random draws are those that the engine makes for it.
        stream, slot = np.empty(1, np.uint64), slot_of(name, scenario.live.swarm)
        seed_robot(stream, 0, scenario.seed or 0, run, slot)
        self._draw, self._rule = partial(uniform, stream, 0), rule
        self.surveyor = Surveyor(scenario, slot, self.belief, self._draw)
        self.last_pool: float | None = None
        self._name = name
        self.restart()

    def restart(self) -> None:
        self.pools = self.updates = 0
        #: Who else was in the last pool, and its serial.
        self.partners: tuple[str, ...] = ()
        self.adopted = 0
        self.decision = NO_VOTE
        #: The robots and the observations behind the decision, and when those were counted.
        self.support = 0, 0, -math.inf
        self.belief.start()
        self.surveyor.restart()

    def begin(self, now: float) -> None:
        """Once after each restart, when the time is known."""
        if self._certainty:
            self.belief.update(Observed(self._certainty[1]), now)

    def retune(self, scenario: Scenario) -> None:
        self.belief.retune(scenario)
        self.surveyor.retune(scenario)

    def update(self, update: Update, now: float) -> None:
        if not self.stuck:
            self.belief.update(update, now)
        self.updates += 1

    def blend(self, frame: Observed) -> None:
        if not self.stuck:
            self.belief.blend(frame)

    def refresh(self, now: float) -> None:
        if not self.stuck:
            self.belief.refresh(now)

    def observation(self, log_likelihood: Floats, subject: str) -> Observed:
        return Observed(log_likelihood, subject, self._draw() if self._rule.aim else None)

    def passing_round(self) -> RoundPassed:
        return RoundPassed(self._draw() if self._rule.tick else 0.0)

    def adopt(self, pool: Pool, member: int, since: Sequence[Update], now: float) -> None:
        if not self.stuck:
            self.belief.pool([quote.row for quote in pool.quotes], member, pool.draw, since, now)
        self.pools, self.adopted = self.pools + 1, pool.serial
        self.partners = tuple([quote.robot for quote in pool.quotes if quote.robot != self._name])
