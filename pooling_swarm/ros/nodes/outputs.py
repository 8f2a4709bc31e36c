"""What a robot publishes for its users, about itself and under gossip about the swarm."""

import json
import math

from std_msgs.msg import String

from pooling_swarm.protocol import GossipRobot, Robot
from pooling_swarm.ros.name_check import Neighbours
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.ros.topics import LATCHED


class Latch:
    """A topic that holds its last value for late subscribers, and speaks only of changes."""

    def __init__(self, node: ScenarioNode, kind: type, name: str) -> None:
        self._node, self._message = node, kind()
        self._publisher = node.create_publisher(kind, name, LATCHED)
        self._value: object = None
        self._publishers = 1

    def set(self, value: object) -> bool:
        if value == self._value:
            return False
        self._message.data = value
        if published := self._node.publish(self._publisher, self._message):
            self._value = value
        return published

    def have_the_last_word(self) -> None:
        """Repeat the value if a publisher has come or gone, since subscribers may hold its."""
        before = self._publishers
        self._publishers = self._node.count_publishers(self._publisher.topic_name)
        if self._publishers != before and self._value is not None:
            self._node.publish(self._publisher, self._message)

    def withdraw(self) -> None:
        """Leave nothing with subscribers, even if the name is no longer this node's."""
        if self._value:
            self._publisher.publish(type(self._message)())

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)


class DecisionInfo:
    def __init__(self, node: PeerNode[Robot]) -> None:
        self._node, self._latch = node, Latch(node, String, 'decision_info')
        self._confirmed: tuple[float, float] = -math.inf, 0.0

    def publish(self, now: float) -> None:
        info = self._node.peer.decision_info(now)
        confirmed = info['confirmed']
        if isinstance(confirmed, float):
            info['confirmed'] = self._in_ros_time(confirmed, now)
        self._latch.set(json.dumps(info))

    def _in_ros_time(self, moment: float, now: float) -> float | None:
        """Each moment is converted once, since two clocks are never read at the same instant."""
        if not math.isfinite(moment):
            return None
        if moment != self._confirmed[0]:
            ros_now = self._node.get_clock().now().nanoseconds / 1e9
            self._confirmed = moment, round(ros_now - (now - moment), 3)
        return self._confirmed[1]


class SwarmTopics:
    """Serves the swarm's `decision`, `status` and `reset` while no coordinator does, and its robot
    is the first by name in its ROS domain. It gives up its publishers with the post, and so their
    latched values."""

    def __init__(self, node: PeerNode[Robot], robot: GossipRobot) -> None:
        self._node, self._robot, self._swarm = node, robot, robot.scenario.live.swarm
        self._latches: list[Latch] = []
        self._passed_over = 0.0
        self._neighbours = Neighbours(node, self._swarm)

    def on_heartbeat(self, now: float) -> None:
        robot = self._robot
        # One that has just started or been reset finds itself first, until it hears the others.
        patience = 2 * robot.heartbeat + 2 / robot.scenario.live.round_rate
        if not self._is_first(now) or (now < robot.times.lease and not robot.in_touch):
            self._passed_over = now
            self._step_down()
        elif not self._latches and now - self._passed_over >= patience:
            self._step_up()
        self.publish(now)
        if self._latches:
            self._latches[0].have_the_last_word()

    def publish(self, now: float) -> None:
        if not self._latches or self._robot.left:
            return
        robot, status = self._robot, self._robot.status(now)
        # A newcomer may not have counted for itself the decision that the others act on.
        if not robot.decision and robot.in_touch:
            standing = robot.name_of(robot.census.reported_decision)
            status |= {'decision': standing, 'waiting_for': ''} if standing else {}
        self._latches[0].set(status['decision'] or '')
        self._latches[1].set(json.dumps(status))

    def resign(self) -> None:
        """The swarm's decision outlasts this robot only if another here will take up the post."""
        if self._latches and not self._others_here():
            self._latches[0].set('')
            status = self._robot.status(self._node.now())
            status |= {'decision': None, 'waiting_for': 'a robot in this ROS domain'}
            self._latches[1].set(json.dumps(status))

    def _is_first(self, now: float) -> bool:
        robot = self._robot
        if robot.scenario.radio.link == 'dds':
            return robot.is_first(now)
        return all(robot.name < other for other in self._others_here())

    def _others_here(self) -> set[str]:
        """The robots in this ROS domain that can hear. The graph alone will not do, since a killed
        robot lingers in it."""
        robot = self._robot
        hearing = set(robot.census.members) - robot.census.deaf.keys() - {robot.name}
        if robot.scenario.radio.link == 'dds':
            return hearing
        return hearing.intersection(self._neighbours.namespaces())

    def _step_up(self) -> None:
        names = f'{self._swarm}/decision', f'{self._swarm}/status'
        self._latches = [Latch(self._node, String, name) for name in names]
        self._reset = self._node.offer_reset(f'{self._swarm}/reset', self._robot.reset)

    def _step_down(self) -> None:
        if self._latches:
            self._node.destroy_service(self._reset)
        while self._latches:
            self._latches.pop().close()
