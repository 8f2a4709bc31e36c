"""What a listener needs from the robots to reach their verdicts: their keys, and old records."""

import math
import secrets
from functools import partial

from rclpy.node import Node
from rclpy.subscription import Subscription
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.queries import Query, encode
from pooling_swarm.protocol.wire.messages import Opinion
from pooling_swarm.ros.nodes.place_markers import shapes_in
from pooling_swarm.ros.parameter_reader import ParameterReader
from pooling_swarm.ros.topics import LATCHED, QUERIES, topic
from pooling_swarm.scenario import Scenario

_KEYS = (
    'robots',
    'risk',
    'faulty',
    'detector_error',
    'false_alarm',
    'recall',
    'absent',
    'max_age',
    'evidence_interval',
    'places',
    'place_size',
    'keepout',
    'max_subjects',
    'quality_range',
    'tolerance',
    'sensors_alike',
)
# A query can be lost, or sent before a robot has found this node.
_SENDS, _SECONDS_BETWEEN_SENDS = 8, 0.5


class CatchUp:
    def __init__(self, node: Node, scenario: Scenario, now: float) -> None:
        #: None until a robot has answered. It is asked again, as `places` can change.
        self.keys: dict[str, object] | None = None
        self._node, self._began = node, now
        robots = partial(node.get_publishers_info_by_topic, topic(scenario, Opinion))
        self._reader = ParameterReader(node, _KEYS, robots)
        self._markers: Subscription | None = None
        self._queries = node.create_publisher(String, f'{scenario.live.swarm}/queries', QUERIES)
        self._elders: set[int] = set()
        self._query, self._sends_left, self._sent = '', 0, -math.inf

    def keep_up(self, observer: Observer, now: float) -> None:
        if keys := self._reader.poll(now):
            self._take(keys, observer)
        self._ask_for_records(observer, now)

    def _take(self, keys: dict[str, object], observer: Observer) -> None:
        # A coordinated robot need not know the swarm's size, and its `faulty` then follows that.
        if keys['faulty'] == Scenario(rule='tally', robots=keys.pop('robots'))['faulty']:
            keys['faulty'] = None
        # The places' file may be on the robots alone.
        if keys == self.keys and keys['places'] and not observer.atlas.listed:
            self._learn_places(self._reader.source.rpartition('/')[0], observer)
        self.keys = keys

    def _learn_places(self, robot: str, observer: Observer) -> None:
        name = f'{robot}/markers'
        if self._markers:
            if self._markers.topic_name == name:
                return
            self._node.destroy_subscription(self._markers)
        self._markers = self._node.create_subscription(
            MarkerArray, name, lambda message: observer.learn_places(shapes_in(message)), LATCHED
        )

    def _ask_for_records(self, observer: Observer, now: float) -> None:
        """Afresh on first hearing each robot that ran before this node did."""
        present = observer.census.present.values()
        elders = {one.writer for one in present if one.opinion and one.started < self._began}
        if not elders <= self._elders:
            self._elders |= elders
            self._query = encode(Query(secrets.token_hex(8), '', 0, 0, recap=True))
            self._sends_left = _SENDS
        if self._sends_left and now - self._sent >= _SECONDS_BETWEEN_SENDS:
            self._sends_left -= bool(self._queries.get_subscription_count())
            self._sent = now
            self._queries.publish(String(data=self._query))
