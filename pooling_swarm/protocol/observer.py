"""A peer that follows a swarm and never speaks."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from pooling_swarm.errors import InputError
from pooling_swarm.evidence.verdict import Judgement
from pooling_swarm.places.atlas import Atlas, Listed, atlas_of
from pooling_swarm.places.shapes import Shape
from pooling_swarm.protocol.census import Census
from pooling_swarm.protocol.explanations import RECENT, Explainer, explained, sighting_of
from pooling_swarm.protocol.health import problems_of, waiting_for
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.verdicts import Finding, Verdicts, unseen
from pooling_swarm.protocol.wire.messages import Heartbeat, Message, Opinion
from pooling_swarm.results.frames import Sighting
from pooling_swarm.results.problems import Problem
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import KEYS, Scenario

# A coordinator has a `max_age` of its own, and a scenario is refused if its places are not here.
_OF_PLACES = 'places', 'place_size'
_KEPT_APART = ('max_age', 'keepout', *_OF_PLACES)


class Observer(Peer):
    role = 'observer'
    keeps_rounds = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.census, self.explainer = Census(self), Explainer()
        #: The swarm's round. It only goes up, through resets and changes of coordinator.
        self.round = 0
        self._last_counts: dict[int, int] = {}
        #: Those in which the robots may differ from its scenario. While they are None it draws no
        #: conclusion, as an answer tends to stand.
        self.robots_keys: Mapping[str, object] | None = {}
        #: The places as a robot drew them, for where their file cannot be read.
        self._drawn: Atlas = Listed({})
        #: The robots that the swarm's status gives as lost, perhaps from before this listened.
        self.said_lost: Collection[str] = ()
        self._verdicts: Verdicts | None = None
        self._follow_scenario()

    @property
    def decision(self) -> str:
        return self.name_of(self.census.reported_decision)

    @property
    def lost(self) -> list[str]:
        members = self.replica.members
        here = {*self.census.members, *(one.name for one in members.departed)}
        return sorted({*self.said_lost, *(one.name for one in members.lost)} - here)

    @property
    def waiting_for(self) -> str:
        return self._no_coordinator or waiting_for(self.census)

    @property
    def shortfall(self) -> str:
        return '' if self.census.quorate else self._no_coordinator or self.census.waiting_for

    @property
    def _no_coordinator(self) -> str:
        """A coordinated robot need not be told `robots`, and then its default means nothing."""
        scenario = self.scenario
        unled = scenario.pools.pooling == 'coordinator' and not self._last_counts
        if unled and scenario.robots == KEYS['robots'].default and not self.census.quorate:
            return f'a coordinator; {self.census.live} live, and robots is not stated'
        return ''

    @property
    def has_places(self) -> bool:
        return any(map(self._robots_key, _OF_PLACES))

    @property
    def keepout(self) -> list[str]:
        """As the hypotheses themselves are spelt."""
        found = map(self.scenario.question.index_of, self._robots_key('keepout') or ())
        return [self.scenario.names[h] for h in found if h is not None]

    def learn(self, keys: Mapping[str, object]) -> None:
        """Take a robot's keys, which a coordinator need not share."""
        scenario = self.scenario.replace(
            **{key: keys[key] for key in keys if key not in _KEPT_APART}
        )
        changed, self.robots_keys = keys != self.robots_keys, keys
        if changed:
            self.retune(scenario)
        self._read_places()  # Their file may have been edited under the same name.

    def learn_places(self, shapes: Mapping[str, Shape]) -> None:
        self._drawn = Listed(shapes)
        self._read_places()

    def findings(self, now: float) -> dict[str, Finding]:
        """Its own verdicts, from the records that it has heard: on each place, on each named
        subject and, once anybody has observed that, on the question itself."""
        if self.robots_keys is None or not rule_of(self.scenario).READS_RECORDS:
            return {}
        if not self._verdicts:
            self._verdicts = Verdicts(self, self._as_a_listener())
            self._verdicts.examine = partial(self._examine, self._verdicts)
        self._verdicts.keep_up(now)
        places = dict.fromkeys(self.atlas.listed, unseen(self.scenario))
        return places | self._verdicts.findings(now, patient=True)

    def sightings(self, subject: str, now: float) -> list[Sighting]:
        """The newest first. A robot that has restarted has one for each run."""
        replica, sightings = self.replica, []
        for key in replica.subjects.keys.get(subject, ()):
            if self._verdicts and (blocks := self._verdicts.blocks_of(key, now)):
                robot, measured = replica.members.all[key[0]].name, isinstance(key[1], int)
                sightings.append(sighting_of(robot, blocks, self.scenario, now, measured=measured))
        return sorted(sightings, key=lambda each: each.age)

    def _examine(self, verdicts: Verdicts, name: str, judgement: Judgement, now: float) -> Finding:
        """On the question itself, the robots' own reports are compared."""
        keys = self.replica.subjects.keys.get(name, ()) if name else ()
        recent = [block for key in keys for block in verdicts.blocks_of(key, now, now - RECENT)]
        return explained(judgement, recent, self.scenario)

    def _as_a_listener(self) -> Scenario:
        """It reads every robot's records, even where the robots do not pool."""
        scenario = self.scenario
        return scenario.replace(
            faulty=scenario['faulty'],
            max_age=self._robots_key('max_age'),
            robots=max(scenario.robots, 2),
            pool_size=2,
            pools_per_round=1,
        )

    def _on_heartbeat(self, now: float) -> list[Message]:
        self.census.expire(now)
        if self.census.live == 1 and self.scenario.pools.pooling == 'gossip':
            self.census.deaf.clear()  # It has nobody to hear.
        self.census.decision = self.census.reported_decision
        return []

    def _restart(self, now: float) -> list[Message]:
        self.census, self._verdicts = Census(self), None
        return []

    def _follow_scenario(self) -> None:
        self._read_places()
        if self._verdicts:
            self._verdicts.retune(self._as_a_listener())

    def _read_places(self) -> None:
        self.atlas = self._drawn
        with suppress(InputError):  # The file is on the robots, and perhaps not here.
            if self.has_places:
                keys = {key: self._robots_key(key) for key in _OF_PLACES}
                self.atlas = atlas_of(Scenario(view_range=0, **keys))

    def _robots_key(self, key: str) -> Any:
        return (self.robots_keys or {}).get(key, self.scenario[key])

    def _concerns(self, now: float) -> list[Problem]:
        return [Problem('lost', robot=name) for name in self.lost] + problems_of(self.census)

    def _handle(self, message: Message, now: float) -> list[Message]:
        gossip = self.scenario.pools.pooling == 'gossip'
        if isinstance(message, Opinion):
            # A robot with no news skips rounds, but any one's uptime will do as a clock.
            heard = self.census.hear(message, now)
            if gossip and heard and heard.robot == next(iter(self.census.opinions)):
                one = self.census.present[heard.robot]
                if one.named:
                    self._count_rounds(one.writer, round((now - one.started) / self.times.round))
        elif isinstance(message, Heartbeat) and message.leading and not gossip:
            self._count_rounds(message.boot, message.round)
            self.replica.merge(message.parts, now)
            if message.robots not in (0, self.scenario.robots):
                with suppress(InputError):
                    self.retune(self.scenario.replace(robots=message.robots))
        return []

    def _count_rounds(self, boot: int, count: int) -> None:
        first = not self._last_counts
        self.round += count if first else max(0, count - self._last_counts.get(boot, count))
        self._last_counts = {boot: count}
