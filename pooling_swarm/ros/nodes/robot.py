"""The `robot` node."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from std_msgs.msg import Float64MultiArray, String

from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.protocol import GossipRobot, Robot, robot_for
from pooling_swarm.protocol.detector_types import Reader, reader_for
from pooling_swarm.protocol.wire.messages import Message, Pose
from pooling_swarm.ros.nodes import detectors, readings
from pooling_swarm.ros.nodes.answering import Answering, answering_for
from pooling_swarm.ros.nodes.links import packet_link
from pooling_swarm.ros.nodes.outputs import DecisionInfo, Latch, SwarmTopics
from pooling_swarm.ros.nodes.peer_node import PacketLink, PeerNode
from pooling_swarm.ros.nodes.subjects import SubjectTopics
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
        robot, scenario = self.peer, self.peer.scenario
        self.mode.claim(self, robot.name, scenario.live.swarm)
        self._belief = Latch(self, Float64MultiArray, 'belief')
        self.decision_topic = Latch(self, String, 'decision')
        self._info = DecisionInfo(self)
        self._explore: Latch | None = None
        if scenario.may_measure or robot.has_places:
            self._explore = Latch(self, String, 'explore')
        self._answering: Answering | None = None
        self._swarm_topics: SwarmTopics | None = None
        #: In lock-step, or on a private network, the whole experiment ends at once.
        self._farewells: Callable[[float], list[Message]] = lambda now: []
        self.each_heartbeat.append(self._pass_on_problems)
        if robot.has_places:
            SubjectTopics(self)
        if world_of(scenario).reach(scenario) is not None:
            self.sense(readings.message_type(Pose), 'odom', self._on_odometry)
        if isinstance(robot, GossipRobot):
            self.offer_reset('reset', robot.reset)

    def join_deployment(self) -> None:
        robot = self.peer
        for kind, name in ((String, 'evidence'), (Float64MultiArray, 'likelihood')):
            detectors.Follower(self, kind, name, self._detector_callback, _DETECTORS)
        detectors.subscribe(self, Float64MultiArray, 'measurement', self._on_measurement)
        if rule_of(robot.scenario).READS_RECORDS and not robot.has_places:
            SubjectTopics(self)
        if isinstance(robot, GossipRobot):
            self._swarm_topics = SwarmTopics(self, robot)
            self.each_heartbeat.append(self._swarm_topics.on_heartbeat)
        self._serve_users()
        self.each_heartbeat.append(self._speak_for_itself)

    def join_experiment(self) -> None:
        """A user's own readings count too."""
        self._hear_the_sensor_node()
        for kind, name, callback in self._readings():
            detectors.subscribe(self, kind, name, callback)
        if not self.private:
            self._serve_users()

    def join_lockstep(self) -> None:
        """A reading from elsewhere would change the run. And the rounds are the only clock, so
        to answer from evidence "after the call" would mean nothing."""
        self._hear_the_sensor_node()

    def retune(self, scenario: Scenario) -> None:
        atlas_of(scenario)  # A file with a slip is refused before anything has changed.
        super().retune(scenario)

    def show(self) -> None:
        self._belief.set(self.peer.belief)
        if self._explore:
            self._explore.set(self.peer.explore)
        if self.decision_topic.set(self.peer.decision):
            now = self.now()
            self._info.publish(now)
            if self._swarm_topics:
                self._swarm_topics.publish(now)

    def sign_off(self) -> Iterator[None]:
        """Tell the swarm and the users that this robot is going. It yields after each farewell,
        for the caller to give that time to travel."""
        if self._answering:
            self._answering.close()
        if self._swarm_topics:
            self._swarm_topics.resign()
        for farewell in self._farewells(self.now()):
            self.send([farewell])
            yield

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

    def _serve_users(self) -> None:
        self._farewells = self.peer.leave
        self._offer_to_answer()
        self.each_heartbeat += [self._info.publish, self._answer]

    def _offer_to_answer(self) -> None:
        if not self._answering and self.names_are_free():
            self._answering = answering_for(self)

    def _answer(self, now: float) -> None:
        self._offer_to_answer()
        if self._answering:
            self._answering.on_heartbeat(now)

    def _pass_on_problems(self, now: float) -> None:
        self.peer.reporter.transport_problems = self.problems.current

    def _speak_for_itself(self, now: float) -> None:
        """An experiment's coordinator speaks for all of its robots."""
        self.decision_topic.have_the_last_word()
        self.log_state(self.peer.decision, self.peer.waiting_for, now)

    def _hear_the_sensor_node(self) -> None:
        prefix = self.mode.sensor_prefix
        for kind, name, callback in self._readings():
            self.create_subscription(kind, prefix + name, callback, detectors.RELIABLE)

    def _readings(self) -> Iterator[tuple[type, str, Callable[[Any], None]]]:
        yield String, 'evidence', self._on_evidence
        yield Float64MultiArray, 'likelihood', self._on_likelihood
        if self.peer.scenario.may_measure:
            yield Float64MultiArray, 'measurement', self._on_measurement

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
        x, y, heading = readings.pose_in(odometry)
        self.send(self.peer.on_position(x, y, self.now(), heading))

    def _on_likelihood(self, message: Float64MultiArray) -> None:
        self.send(self.peer.on_likelihood(message.data, self.now()))
