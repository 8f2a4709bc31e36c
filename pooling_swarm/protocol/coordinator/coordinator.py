"""The coordinator of a deployment, which serves whichever robots are live."""

from collections.abc import Callable, Sequence

from pooling_swarm.protocol.census import Census
from pooling_swarm.protocol.coordinator.leadership import Leadership
from pooling_swarm.protocol.coordinator.scheduler import Scheduler
from pooling_swarm.protocol.health import problems_of, status_of, waiting_for
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.pools import fit_to_pool
from pooling_swarm.protocol.wire.messages import (
    NAME,
    PRESENCE,
    Heartbeat,
    Message,
    Opinion,
    Summary,
)
from pooling_swarm.replication.store import Part, part_of
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario

_BUCKETS, _WANTS, _MOST_DEPARTED = 16, 32, 200


class Coordinator(Peer):
    role = 'coordinator'
    keeps_rounds = True
    running = True

    def __init__(
        self,
        scenario: Scenario,
        *,
        reaches: Callable[[str], bool] = lambda robot: True,
        boot: int | None = None,
        run: int = 0,
    ) -> None:
        """`reaches` tells whether a pool sent to a robot now could arrive."""
        super().__init__(scenario, boot)
        self._reaches = reaches
        self._leadership, self._scheduler = Leadership(self), Scheduler(self, run)
        self._start_afresh()
        self._announced, self._awaited = (self.running, NO_VOTE), ''

    @property
    def leading(self) -> bool:
        return self._leadership.leading

    @property
    def standing_by(self) -> bool:
        return self._leadership.rivals_decision is not None

    @property
    def decision(self) -> str | None:
        """The consensus, '' while there is none, or None while this coordinator cannot say."""
        known = self.census.decision if self.leading else self._leadership.rivals_decision
        return None if known is None else self.name_of(known)

    @property
    def waiting_for(self) -> str:
        return 'the leading coordinator to stop' if self.standing_by else self._obstacle()

    def status(self, now: float) -> dict[str, object]:
        return status_of(self.census, self.round, self.decision, self.waiting_for, now)

    def reset(self, now: float) -> list[Message]:
        """Start a new decision on every robot."""
        return self._reset(now)

    def _on_heartbeat(self, now: float) -> list[Message]:
        self._check_on_the_robots(now)
        self._lead_if_due(now)
        self._count_votes()
        return [self._regular_heartbeat(now)]

    def _on_round(self, now: float) -> list[Message]:
        return self._after_news(self._play_round(now), now)

    def _handle(self, message: Message, now: float) -> list[Message]:
        if isinstance(message, Heartbeat) and message.boot != self.boot:
            self._leadership.hear_rival(message, now)
        return self._after_news(self._hear(message, now), now)

    def _restart(self, now: float) -> list[Message]:
        self._start_afresh()
        return [self._heartbeat(now)]

    def _after_a_pause(self, now: float) -> None:
        """Another may have taken over, and the votes that it holds are old."""
        self._leadership.step_down(now)

    def _concerns(self, now: float) -> Sequence[str]:
        return problems_of(self.census)

    def _start_afresh(self) -> None:
        self.round, self.census = 0, Census(self)
        self._scheduler.start()

    def _obstacle(self) -> str:
        return waiting_for(self.census)

    def _hear(self, message: Message, now: float) -> list[Message]:
        if isinstance(message, Opinion):
            self._take_opinion(message, now)
        return []

    def _take_opinion(self, opinion: Opinion, now: float) -> None:
        if not self.census.opinions:
            self._leadership.listen(now)
        if not opinion.robot:
            raise RejectedError('malformed', 'an opinion has no name')
        if self.census.hear(opinion, self._time_of(now)):
            self._scheduler.hear(opinion, now)
        self._scheduler.mirrors.hear(opinion)

    def _check_on_the_robots(self, now: float) -> None:
        self.census.expire(now)
        self._scheduler.keep_only(self.census.opinions)

    def _lead_if_due(self, now: float) -> None:
        if self._leadership.has_listened_enough(now):
            self._lead()

    def _lead(self) -> None:
        self._leadership.lead()
        self.census.decision = self.census.reported_decision

    def _count_votes(self) -> None:
        if self.leading:
            self.census.review()

    def _play_round(self, now: float) -> list[Message]:
        self._count_votes()
        return self._pool_whoever_is_free(now)

    def _pool_whoever_is_free(self, now: float) -> list[Message]:
        if not self.leading:
            return []
        self.round += 1
        if self.scenario.pools.pooling == 'gossip':
            return []
        opinions = self.census.opinions
        reachable = [opinions[name] for name in fit_to_pool(self.census) if self._reaches(name)]
        groups = self._scheduler.draw(reachable, self.round)
        return [self._scheduler.pool(each, now, now + self.heartbeat / 2) for each in groups]

    def _after_news(self, messages: list[Message], now: float) -> list[Message]:
        """A start, an end or a new decision is announced at once."""
        unchanged = self._announced == (self.running, self.census.decision)
        return messages if unchanged else [self._heartbeat(now), *messages]

    def _regular_heartbeat(self, now: float) -> Heartbeat:
        self._awaited = self.census.waiting_for
        return self._heartbeat(now, self.replica.summary(now, 0, _BUCKETS, _WANTS))

    def _heartbeat(self, now: float, summary: Summary | None = None) -> Heartbeat:
        self._announced = self.running, self.census.decision
        voters, observations = self.census.support
        return Heartbeat(
            epoch=self.epoch,
            boot=self.boot,
            serial=self.next_serial(),
            leading=self.leading,
            running=self.running,
            round=self.round,
            decision=self.census.decision if self.leading else NO_VOTE,
            robots=self.scenario.robots,
            voters=voters,
            observations=observations,
            waiting_for=self._awaited,
            summary=summary,
            parts=(*self.resets.parts(now), *self._departures(now)),
        )

    def _departures(self, now: float) -> list[Part]:
        """Robots keep these, so that a coordinator which takes over waits for nobody that left."""
        records, departed = self.replica.records, self.replica.members.departed[-_MOST_DEPARTED:]
        keys = [(one.writer, topic) for one in departed for topic in (PRESENCE, NAME)]
        return [part_of(key, records[key], now) for key in keys if key in records]
