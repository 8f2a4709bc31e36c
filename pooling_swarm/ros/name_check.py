"""Keeps a simulation off the names of real robots.

What simulated robots and sensors tell each other cannot reach a real robot: see `modes.py`. But a
user's program reads `decision`, and a base reads `cmd_vel`, whoever publishes it. So a real node
marks its names in the ROS graph, and a simulation uses such topics only while none of its own is.
"""

import os
import time

from rclpy.node import Node
from std_msgs.msg import Empty

from pooling_swarm.errors import RunError
from pooling_swarm.protocol.names import robot_names
from pooling_swarm.results.wording import listing
from pooling_swarm.ros.graph import node_name
from pooling_swarm.scenario import Scenario

_ANYWHERE = '/_pooling_swarm'
# Fast DDS announces a process every 3 s, and a first greeting often goes unanswered.
_SECONDS_TO_DISCOVER = 4.0


def _mark(namespace: str) -> str:
    return f'{namespace.rstrip("/")}/_real'


def mark_as_real(node: Node, *namespaces: str) -> None:
    """Call this before subscribing to readings. DDS announces subscriptions in order, so whoever
    could reach those has seen the marks."""
    for namespace in (*namespaces, _ANYWHERE):
        node.create_subscription(Empty, _mark(namespace), lambda _: None, 1)


class Neighbours:
    """The namespaces of a swarm's real nodes that share this node's ROS domain."""

    def __init__(self, node: Node, swarm: str) -> None:
        self._node, self._topic = node, _mark(swarm)
        self._known: list[str] = []

    def namespaces(self) -> list[str]:
        # Listing is slow.
        if self._node.count_subscribers(self._topic) != len(self._known):
            marks = self._node.get_subscriptions_info_by_topic(self._topic)
            self._known = [each.node_namespace for each in marks if node_name(each)]
        return self._known


class NameCheck(Node):
    """Stops a process of a simulated swarm whose names are taken. It goes by what its own
    publishers match, since a discovery server tells of no other topics."""

    may_fail = True

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(
            f'_name_check_{os.getpid()}',
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        names = scenario.live.swarm, *robot_names(scenario)
        self._marks = {name: self.create_publisher(Empty, _mark(name), 1) for name in names}
        self._anywhere = self.create_publisher(Empty, _mark(_ANYWHERE), 1)
        self._seen_all = time.monotonic() + _SECONDS_TO_DISCOVER

    def names_are_free(self) -> bool:
        """Cheap enough to ask before every message."""
        return time.monotonic() > self._seen_all and not self._taken()

    def wait(self) -> None:
        while not self.names_are_free():
            if clash := self.failure:
                raise clash
            time.sleep(0.05)

    @property
    def failure(self) -> RunError | None:
        if not (taken := self._taken()):
            return None
        return RunError(
            f'real robots use {listing(taken, 3)} in this ROS domain, so the simulation stops; '
            'give it another ROS_DOMAIN_ID, or names of its own (--swarm /sim, or swarm:=/sim)'
        )

    def _taken(self) -> list[str]:
        if not self._anywhere.get_subscription_count():
            return []
        return [name for name, mark in self._marks.items() if mark.get_subscription_count()]
