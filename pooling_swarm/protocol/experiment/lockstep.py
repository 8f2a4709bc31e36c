"""The coordinator that plays the model's exact rounds."""

import math
from collections.abc import Callable, Iterable

from pooling_swarm.protocol.experiment.experiment import Experiment
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.wire.messages import Heartbeat, Message, Opinion, Sensed, Step, Tick
from pooling_swarm.protocol.wire.routes import has_ticks
from pooling_swarm.rules.shared.voting import NO_VOTE, awaited_round
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.run import WorldRun

_TICKING, _POOLING, _SENSING, _COUNTING = range(4)


class LockStep(Experiment):
    """Each phase of a round begins as soon as the last is acknowledged."""

    keeps_rounds = False

    def __init__(self, scenario: Scenario, *, reaches: Callable[[str], bool]) -> None:
        super().__init__(scenario, reaches=reaches)
        # A copy, played from the seed, to know who is where. Its floor is never looked at.
        self._world = WorldRun(self.scenario)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._phase = _TICKING
        self._updates = dict.fromkeys(self.names, 0)
        # The robots whose opinions have yet to show an update.
        self._owed: set[str] = set()

    def _follow_scenario(self) -> None:
        self._world.retune(self.scenario)

    def _time_of(self, now: float) -> float:
        return self.round

    def _check_on_the_robots(self, now: float) -> None:
        """Nobody drops out. The round waits, and in the end names them."""
        if self.running:
            late = [*self._scheduler.busy, *self._owed] or ['the sensor node']
            self._fail_if_overdue(now, f'did not answer round {self.round}', late)

    def _regular_heartbeat(self, now: float) -> Heartbeat:
        """With no digest, since nothing is lost."""
        return self._heartbeat(now)

    def _play_round(self, now: float) -> list[Message]:
        return []

    def _begin_round(self, now: float) -> list[Message]:
        self.round += 1
        self._waiting_since, self._phase = now, _TICKING
        if not has_ticks(self.scenario):
            return self._advance(now)
        self._expect(self.names)
        return [Tick(self.epoch, self.round)]

    def _hear(self, message: Message, now: float) -> list[Message]:
        if isinstance(message, Opinion) and message.robot not in self._updates:
            raise RejectedError('not in this experiment', f'{message.robot} cannot join lock-step')
        first_round = super()._hear(message, now)
        if isinstance(message, Opinion) and message.updates >= self._updates[message.robot]:
            self._owed.discard(message.robot)
        elif isinstance(message, Sensed) and (self._phase, self.round) == (_SENSING, message.round):
            self._phase = _COUNTING
            self._expect(self.names[slot] for slot in message.observers if slot < len(self.names))
        return first_round + self._advance(now)

    def _expect(self, names: Iterable[str]) -> None:
        for name in names:
            self._updates[name] += 1
            if self.census.opinions[name].updates < self._updates[name]:
                self._owed.add(name)

    def _advance(self, now: float) -> list[Message]:
        if not self.running or self._scheduler.busy or self._owed or self._phase == _SENSING:
            return []
        if self._phase == _TICKING:
            self._phase = _POOLING
            return self._form_pools() + self._advance(now)
        if self._phase == _POOLING:
            self._phase = _SENSING
            travellers = self.names if self.scenario.sensors.measuring else []
            wishes = tuple(self.census.opinions[name].explore for name in travellers)
            return [Step(self.epoch, self.round, wishes)]
        self.census.decision = NO_VOTE  # The model's consensus has no memory.
        self._count_votes()
        lasting = not awaited_round(self.scenario)
        self._end_round(last=lasting and self.census.decision != NO_VOTE)
        return self._begin_round(now) if self.running else []

    def _form_pools(self) -> list[Message]:
        opinions, names = self.census.opinions, self.names
        groups = [[opinions[names[slot]] for slot in pool] for pool in self._world.draw_pools()]
        self._world.move()
        return [self._scheduler.pool(members, self.round, math.inf) for members in groups]
