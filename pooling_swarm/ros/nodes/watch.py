"""The node behind `watch`. It learns the scenario from the swarm's own parameters."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress

from rclpy.node import Node
from std_msgs.msg import String

from pooling_swarm.errors import InputError, RunError
from pooling_swarm.protocol import Heartbeat, Message, Opinion
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.wire.codec import terms_of
from pooling_swarm.ros.graph import TopicEndpointInfo, node_name
from pooling_swarm.ros.nodes.catch_up import CatchUp
from pooling_swarm.ros.parameter_reader import ParameterReader
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.ros.topics import LATCHED, qos, topic
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import KEYS, Scenario

_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_TO_LEARN_THE_SIZE = 2.0
_KEYS = (
    'hypotheses',
    'rule',
    'pooling',
    'robots',
    'consensus_fraction',
    'consensus_threshold',
    'quorum',
    'max_age',
    'round_rate',
    'robot_timeout',
    'simulated_sensors',
)


def _without_keys(scenario: Scenario) -> Observer:
    observer = Observer(scenario)
    observer.robots_keys = None
    return observer


class WatchNode(Node):
    may_fail = True

    def __init__(
        self,
        swarm: str,
        open_view: Callable[[Scenario], Callable[[Observer, float], None]],
    ) -> None:
        super().__init__(f'watch_{os.getpid()}', start_parameter_services=False)
        self.observer: Observer | None = None
        #: Why it cannot go on. Raised in a callback, that would come with a traceback.
        self.failure: Exception | None = None
        self._known = Scenario(swarm=swarm, pools_per_round=0)
        self._open_view = open_view
        self._catch_up: CatchUp | None = None
        self._reader = ParameterReader(self, _KEYS, self._informants)
        self._of_a_coordinator = False
        self._size_known_by = 0.0
        self.create_subscription(String, f'{swarm}/status', self._on_status, LATCHED)
        self._lost: list[str] = []
        self._speakers: list[type[Message]] = [Opinion, Heartbeat]
        self.create_timer(_SECONDS_BETWEEN_FRAMES, self._on_timer, clock=steady_clock())

    def _on_timer(self) -> None:
        try:
            self._look(time.monotonic())
        except (InputError, RunError, OSError) as error:
            self.failure = error

    def _look(self, now: float) -> None:
        if keys := self._reader.poll(now):
            self._on_keys(keys)
        if self.observer:
            self.observer.said_lost = self._lost
            self.observer.on_heartbeat(now)
            self._keep_up(self.observer, now)
            if self.observer.round or now > self._size_known_by:
                self._show(self.observer, now)

    def _keep_up(self, observer: Observer, now: float) -> None:
        if not rule_of(observer.scenario).READS_RECORDS:
            return
        self._catch_up = self._catch_up or CatchUp(self, observer.scenario, now)
        self._catch_up.keep_up(observer, now)
        keys = self._catch_up.keys
        if keys and keys is not observer.robots_keys:
            with suppress(InputError):  # It may have asked a stray node.
                observer.learn(keys)

    def _informants(self) -> list[TopicEndpointInfo]:
        """The coordinator, or else the robots."""
        # A killed coordinator lingers in the graph, so every other try goes to a robot.
        self._speakers.reverse()
        for kind in self._speakers:
            nodes = self.get_publishers_info_by_topic(topic(self._known, kind))
            if any(map(node_name, nodes)):
                self._of_a_coordinator = kind is Heartbeat
                return list(nodes)
        return []

    def _on_keys(self, keys: dict[str, object]) -> None:
        scenario = self._known.replace(**keys)
        if self.observer:
            self._follow(self.observer, scenario)
            return
        self.observer = _without_keys(scenario)
        self._follow(self.observer, scenario)
        # A coordinated robot need not know `robots`, so its default may be all that it told us.
        if scenario.pools.pooling == 'coordinator' and scenario.robots == KEYS['robots'].default:
            self._size_known_by = time.monotonic() + _SECONDS_TO_LEARN_THE_SIZE
        self._show = self._open_view(scenario)
        for kind in self.observer.hears:
            self.create_subscription(
                String,
                topic(scenario, kind),
                self._on_text,
                qos(scenario, kind, reading=True),
            )

    def _follow(self, observer: Observer, scenario: Scenario) -> None:
        old = observer.scenario
        same_swarm = terms_of(scenario) == terms_of(old)
        if same_swarm and (self._of_a_coordinator or scenario.pools.pooling == 'gossip'):
            # It counts the votes, so its keys hold. Some can change while the swarm runs.
            told = {key: scenario[key] for key in _KEYS}
            if any(value != old[key] for key, value in told.items()):
                observer.retune(old.replace(**told))
            return
        self._reader.move_on()
        # It may have asked a stray node. A trace has one set of columns, though.
        if not (same_swarm or observer.census.live) and scenario.names == old.names:
            self.observer = _without_keys(scenario)

    def _on_status(self, text: String) -> None:
        with suppress(ValueError, LookupError, TypeError):  # Anybody may publish there.
            self._lost = list(filter(is_robot_name, json.loads(text.data)['lost']))

    def _on_text(self, text: String) -> None:
        if self.observer:
            self.observer.receive(text.data, time.monotonic())
