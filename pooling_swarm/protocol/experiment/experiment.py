"""The coordinator of an experiment, which starts when everyone is connected and has an end."""

from collections.abc import Callable

from pooling_swarm.protocol.coordinator.coordinator import Coordinator
from pooling_swarm.protocol.health import waiting_for
from pooling_swarm.protocol.names import overdue, robot_names
from pooling_swarm.protocol.wire.messages import Message, Opinion, Ready
from pooling_swarm.results.wording import listing
from pooling_swarm.rules.shared.voting import ends_by_votes
from pooling_swarm.scenario import Scenario


class Experiment(Coordinator):
    """Its rounds follow the clock."""

    def __init__(self, scenario: Scenario, *, reaches: Callable[[str], bool]) -> None:
        #: Of the robots that take part.
        self.names = robot_names(scenario)
        #: The last belief heard from each of them, in order.
        self.beliefs: dict[str, tuple[float, ...]] = dict.fromkeys(self.names, ())
        #: Called when the experiment starts and after each round.
        self.after_round: Callable[[], None] = lambda: None
        super().__init__(scenario, reaches=reaches)

    @property
    def over(self) -> bool:
        return self.started and not self.running

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self.started = self.running = False
        self._sensors: Ready | None = None
        self._waiting_since: float | None = None

    def _obstacle(self) -> str:
        if not self.started and (absent := self._absent()):
            return f'{listing(absent)} to connect'
        return '' if self.over else waiting_for(self.census)

    def _on_heartbeat(self, now: float) -> list[Message]:
        if self._waiting_since is None:
            self._waiting_since = now
        first_round = self._try_to_start(now)
        if not self.started and (absent := self._absent()):
            self._fail_if_overdue(now, 'never connected', absent)
        self._check_on_the_robots(now)
        self._lead_if_due(now)
        return [self._regular_heartbeat(now), *first_round]

    def _play_round(self, now: float) -> list[Message]:
        if self.running and self.round:
            self._count_votes()
            self._end_round()
        return self._pool_whoever_is_free(now) if self.running else []

    def _hear(self, message: Message, now: float) -> list[Message]:
        if isinstance(message, Ready):
            self._sensors = message
            return self._try_to_start(now)
        if isinstance(message, Opinion):
            self._take_opinion(message, now)
            if message.robot in self.beliefs:
                self.beliefs[message.robot] = message.belief
        return []

    def _try_to_start(self, now: float) -> list[Message]:
        if self.started or self.standing_by or self._absent():
            return []
        self._lead()
        self.started = self.running = True
        self.after_round()
        return self._begin_round(now)

    def _begin_round(self, now: float) -> list[Message]:
        """Here the clock does that."""
        return []

    def _end_round(self, *, last: bool = False) -> None:
        """Once its votes have been counted."""
        last = last or ends_by_votes(self.scenario, self.beliefs.values())
        self.running = not (last or self.round >= self.scenario.setup.max_rounds)
        self.after_round()

    def _fail_if_overdue(self, now: float, complaint: str, culprits: list[str]) -> None:
        since = self._waiting_since
        if since is not None and now - since > self.scenario.live.connect_timeout:
            raise overdue(self.scenario, culprits, complaint, self.incidents.problems(now))

    def _absent(self) -> list[str]:
        unreached = set(self._sensors.unreached) if self._sensors else set()
        pooled = self.scenario.pools.pooling == 'coordinator'
        absent = [] if self._sensors else ['the sensor node']
        for slot, name in enumerate(self.names):
            reached = (not pooled or self._reaches(name)) and slot not in unreached
            if not (reached and name in self.census.opinions):
                absent.append(name)
        return absent
