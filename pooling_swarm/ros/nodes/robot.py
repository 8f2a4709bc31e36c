"""The `robot` node."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from std_msgs.msg import Float64MultiArray, String

from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.protocol import GossipRobot, Robot, robot_for
from pooling_swarm.protocol.detector_types import Reader, reader_for
from pooling_swarm.protocol.wire.messages import Pose
from pooling_swarm.ros.nodes import detectors, readings
from pooling_swarm.ros.nodes.answering import Answering, answering_for
from pooling_swarm.ros.nodes.links import packet_link
from pooling_swarm.ros.nodes.name_check import mark_as_real
from pooling_swarm.ros.nodes.outputs import ContestedLatch, DecisionInfo, SwarmTopics
from pooling_swarm.ros.nodes.peer_node import Latch, PacketLink, PeerNode
from pooling_swarm.ros.nodes.subjects import SubjectTopics
from pooling_swarm.ros.topics import SIMULATED
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds import world_of

if TYPE_CHECKING:
    from nav_msgs.msg import Odometry

_DETECTORS = (
    "send std_msgs' String, Bool, an integer or a Float32MultiArray, vision_msgs, "
    'or a list of classes and scores'
)


class RobotNode(PeerNode[Robot]):
    role = 'robot'

    def make_peer(self, scenario: Scenario) -> Robot:
        return robot_for(self.get_namespace(), scenario)

    def make_link(self) -> PacketLink | None:
        return packet_link(self)

    def connect(self) -> None:
        robot = self.peer
        self._deployed = robot.scenario.live.mode == 'deployment'
        if not robot.scenario.live.simulated_sensors:
            mark_as_real(self, robot.name, robot.scenario.live.swarm)
        self._belief = Latch(self, Float64MultiArray, 'belief')
        self._decision = ContestedLatch(self, 'decision')
        self._info = DecisionInfo(self)
        self._swarm_topics: SwarmTopics | None = None
        self._explore: Latch | None = None
        if robot.scenario.may_measure or robot.has_places:
            self._explore = Latch(self, String, 'explore')
        real = not robot.scenario.live.simulated_sensors
        takes_subjects = robot.has_places or (real and rule_of(robot.scenario).READS_RECORDS)
        self._subjects = SubjectTopics(self) if takes_subjects else None
        self._take_readings(robot.scenario)
        if world_of(robot.scenario).reach(robot.scenario) is not None:
            readings.sense(
                self, robot.scenario, readings.message_type(Pose), 'odom', self._on_odometry
            )
        self._answering: Answering | None = None
        self._offer_to_answer()
        if isinstance(robot, GossipRobot):
            self.offer_reset('reset', robot.reset)
            if self._deployed:
                self._swarm_topics = SwarmTopics(self, robot)

    def retune(self, scenario: Scenario) -> None:
        atlas_of(scenario)  # A file with a slip is refused before anything has changed.
        super().retune(scenario)

    def show(self) -> None:
        self._belief.set(self.peer.belief)
        if self._explore:
            self._explore.set(self.peer.explore)
        if self._decision.set(self.peer.decision):
            now = self.now()
            self._info.publish(now)
            if self._swarm_topics:
                self._swarm_topics.publish(now)

    def withdraw(self) -> None:
        """Leave no decision with subscribers, before the process stops."""
        self._decision.withdraw()

    def sign_off(self) -> Iterator[None]:
        """Tell the swarm and the users that this robot is going. It yields after each farewell,
        for the caller to give that time to travel."""
        if self.private or self.peer.scenario.live.lockstep:  # The whole experiment is ending.
            return
        if self._answering:
            self._answering.close()
        if self._swarm_topics:
            self._swarm_topics.resign()
        for farewell in self.peer.leave(self.now()):
            self.send([farewell])
            yield

    def after_heartbeat(self, now: float) -> None:
        self.peer.reporter.transport_problems = self.problems.current
        if not self.peer.scenario.live.lockstep:
            self._info.publish(now)
        if self._swarm_topics:
            self._swarm_topics.on_heartbeat(now)
        self._offer_to_answer()
        if self._answering:
            self._answering.on_heartbeat(now)
        if self._subjects:
            self._subjects.on_heartbeat(now)
        if self._deployed:
            self._decision.have_the_last_word()
            # An experiment's coordinator speaks for all of its robots.
            self.log_state(self.peer.decision, self.peer.waiting_for, now)

    def health(self, now: float) -> tuple[list[str], dict[str, object]]:
        robot = self.peer
        figures: dict[str, object] = {
            'decision': robot.decision,
            'observations': robot.observations,
            'pools': robot.agent.pools,
        }
        for what, last in (
            ('evidence', robot.intake.last_evidence),
            ('pool', robot.agent.last_pool),
        ):
            figures[f'seconds since {what}'] = 'never' if last is None else f'{now - last:.1f}'
        if robot.incidents.labels:
            figures['labels outside hypotheses'] = robot.incidents.label_counts()
        if isinstance(robot, GossipRobot):
            figures |= {'live': robot.census.live, 'members': ' '.join(robot.census.members)}
        return [], figures

    def _offer_to_answer(self) -> None:
        # In lock-step the rounds are the only clock, so "after the call" would mean nothing.
        askable = not (self.private or self.peer.scenario.live.lockstep)
        if askable and not self._answering and self.names_are_free():
            self._answering = answering_for(self)

    def _take_readings(self, scenario: Scenario) -> None:
        topics = [
            (String, 'evidence', self._on_evidence),
            (Float64MultiArray, 'likelihood', self._on_likelihood),
            *[(Float64MultiArray, 'measurement', self._on_measurement)] * scenario.may_measure,
        ]
        simulated = scenario.live.simulated_sensors
        for kind, name, callback in topics:
            if simulated:
                self.create_subscription(kind, SIMULATED + name, callback, detectors.RELIABLE)
            if scenario.live.lockstep:  # A reading from elsewhere would change the run.
                continue
            if simulated or name == 'measurement':  # Their types are known.
                detectors.subscribe(self, kind, name, callback)
            else:
                detectors.Follower(self, kind, name, self._detector_callback, _DETECTORS)

    def _on_measurement(self, message: Float64MultiArray) -> None:
        self.send(self.peer.on_measurement(message.data, self.now()))

    def _detector_callback(self, kind: str) -> Callable[[object], None] | None:
        read = reader_for(kind, detectors.fields_of)
        return partial(self._on_detector, read) if read else None

    def _on_detector(self, read: Reader, message: object) -> None:
        self.send(read(self.peer, message, self.now()))

    def _on_evidence(self, message: String) -> None:
        self.send(self.peer.on_evidence(message.data, self.now()))

    def _on_odometry(self, odometry: 'Odometry') -> None:
        place, heading = (
            odometry.pose.pose.position,
            readings.yaw_of(odometry.pose.pose.orientation),
        )
        self.send(self.peer.on_position(place.x, place.y, self.now(), heading))

    def _on_likelihood(self, message: Float64MultiArray) -> None:
        self.send(self.peer.on_likelihood(message.data, self.now()))
