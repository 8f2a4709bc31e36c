"""What carries a peer of the protocol: parameters, timers, topics and diagnostics."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from rclpy.publisher import Publisher
from rclpy.service import Service
from rclpy.timer import Timer
from std_msgs.msg import String
from std_srvs.srv import Trigger

from pooling_swarm.errors import RunError
from pooling_swarm.protocol.fresh_start import receipt
from pooling_swarm.protocol.health import asks_only_of_subjects
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.wire.messages import Heartbeat, Message, Pose, Reading
from pooling_swarm.protocol.wire.routes import ROUTES, addressees, sent_by
from pooling_swarm.ros.nodes.problems import Health
from pooling_swarm.ros.nodes.readings import message_type, to_message
from pooling_swarm.ros.nodes.scenario_node import ScenarioNode
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.ros.topics import qos, topic
from pooling_swarm.scenario import Scenario

P = TypeVar('P', bound=Peer)

_ANYONE: Sequence[str | None] = [None]
_LOG_PERIOD = 2.0


class PacketLink(Protocol):
    def send(self, message: Message) -> None: ...

    def catch_up(self) -> None:
        """Take in what has arrived, so that the coming round passes it on."""


class PeerNode(ScenarioNode, Generic[P]):
    def start(self, scenario: Scenario) -> None:
        #: Why this node cannot go on. Raised in a callback, it would come with a traceback.
        self.failure: RunError | None = None
        self._outlets: dict[tuple[type, str | None], Publisher] = {}
        self._text = String()
        #: Given each text that comes to this node, and each heartbeat that it sends.
        self.tap: Callable[[str], None] = lambda text: None
        #: Each is given the time, after every heartbeat.
        self.each_heartbeat: list[Callable[[float], None]] = []
        self.problems.advertise()
        self.problems.health = self._diagnose
        self._elapsed = 0.0
        self._pacers: list[Timer] = []
        self._pace: tuple[bool, float] | None = None
        self._logged = ('', '', -math.inf)
        self.peer = self.make_peer(scenario)
        self._simulated: bool | None = None
        self._clock_reading, self._longest_step = 0, math.inf
        self._choose_clock()
        self.connect()
        self.mode.join(self)
        self._link = self.make_link()
        if not self._link:
            self._join_routes()
        self._keep_time()
        self.problems.checks.append(self._keep_time)
        self.peer.on_start(self.now())
        self.send([])

    def make_peer(self, scenario: Scenario) -> P:
        raise NotImplementedError

    def make_link(self) -> PacketLink | None:
        """None where messages travel on DDS."""
        return None

    def connect(self) -> None:
        """Create the topics and services that this role has for users, in every mode."""

    def join_deployment(self) -> None:
        """Add those that it has among real sensors."""

    def join_experiment(self) -> None:
        """Add those that it has in an experiment that runs free."""

    def join_lockstep(self) -> None:
        """Add those that it has in lock-step."""

    def show(self) -> None:
        """Publish whatever has changed for users, after any event."""

    def health(self, now: float) -> tuple[list[str], dict[str, object]]:
        """What is amiss beyond the peer's own problems, and the figures for /diagnostics."""
        return [], {}

    def now(self) -> float:
        """Seconds on the clock. Simulated time goes without its jumps, so that a restarted
        simulation times nobody out. A jump in real time is a pause, which the peer must see."""
        reading = self._read_clock()
        step = (reading - self._clock_reading) / 1e9
        self._clock_reading = reading
        if step > 0:
            self._elapsed += min(step, self._longest_step)
        return self._elapsed

    def send(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if self._link:
                self._link.send(message)
            else:
                self._publish(message)
        self.show()
        if self.peer.incidents.unsaid:
            for warning in self.peer.incidents.warnings():
                self.get_logger().warning(warning)

    def outlet(self, kind: type[Message], robot: str | None = None) -> Publisher:
        if (kind, robot) not in self._outlets:
            scenario = self.peer.scenario
            self._outlets[kind, robot] = self.create_publisher(
                message_type(kind), topic(scenario, kind, robot), qos(scenario, kind, reading=False)
            )
        return self._outlets[kind, robot]

    def close_outlet(self, kind: type[Message], robot: str) -> None:
        if publisher := self._outlets.pop((kind, robot), None):
            self.destroy_publisher(publisher)

    def _publish(self, message: Message) -> None:
        if isinstance(message, Pose):  # Real robots have `odom` too.
            self.publish(self.outlet(Pose, message.robot), to_message(message, self.get_clock()))
            return
        if isinstance(message, Reading):
            content = to_message(message, self.get_clock())
        else:
            content = self._text
            content.data = self.peer.encode(message)
            if isinstance(message, Heartbeat):
                self.tap(content.data)
        for robot in addressees(message) or _ANYONE:
            self.outlet(type(message), robot).publish(content)

    def _join_routes(self) -> None:
        scenario = self.peer.scenario
        for kind in sent_by(self.peer.role, scenario):
            if not ROUTES[kind].personal:
                self.outlet(kind)
        # Kinds that share a topic share a subscription.
        for name, kind in {topic(scenario, kind): kind for kind in self.peer.hears}.items():
            self.create_subscription(String, name, self._on_text, qos(scenario, kind, reading=True))

    def _on_text(self, text: String) -> None:
        self.tap(text.data)
        self.send(self.peer.receive(text.data, self.now()))

    def _keep_time(self) -> None:
        """Set the timers, and again if `round_rate` or `use_sim_time` has changed. A node's own
        clock is the system's unless it is simulated, and that can step."""
        simulated, rate = self.get_clock().ros_time_is_active, self.peer.scenario.live.round_rate
        if (simulated, rate) == self._pace:
            return
        self._pace, clock = (simulated, rate), self.get_clock() if simulated else steady_clock()
        self._choose_clock()
        while self._pacers:
            self.destroy_timer(self._pacers.pop())
        if self.peer.keeps_rounds:
            self._pacers.append(self.create_timer(1 / rate, self._on_round, clock=clock))
        self._pacers.append(self.create_timer(self.peer.heartbeat, self._on_heartbeat, clock=clock))

    def _on_round(self) -> None:
        if self._link:
            self._link.catch_up()
        self.send(self.peer.on_round(self.now()))

    def offer_reset(self, name: str, reset: Callable[[float], list[Message]]) -> Service:
        def on_reset(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self.send(reset(self.now()))
            response.success, response.message = True, receipt(self.peer.epoch)
            return response

        return self.create_service(Trigger, name, on_reset)

    def log_state(self, decision: str | None, waiting_for: str, now: float) -> None:
        """Log a new decision at once, and what is awaited as it changes, but not too often."""
        decided, waited, when = self._logged
        if (decision or '') != decided or (waiting_for != waited and now - when >= _LOG_PERIOD):
            self._logged = decision or '', waiting_for, now
            idle = 'keeping verdicts' if asks_only_of_subjects(self.peer) else 'no decision'
            state = f'waiting for: {waiting_for}' if waiting_for else idle
            self.get_logger().info(f'decision: {decision}' if decision else state)

    def retune(self, scenario: Scenario) -> None:
        self.peer.retune(scenario)
        self._keep_time()

    def _choose_clock(self) -> None:
        clock = self.get_clock()
        simulated = clock.ros_time_is_active
        self._read_clock = (lambda: clock.now().nanoseconds) if simulated else time.monotonic_ns
        if simulated != self._simulated:  # The gap between two clocks is no time at all.
            self._simulated, self._clock_reading = simulated, self._read_clock()
        self._longest_step = self.peer.times.lease / 2 if simulated else math.inf

    def _on_heartbeat(self) -> None:
        self._choose_clock()
        now = self.now()
        self.settings.refresh()
        try:
            self.send(self.peer.on_heartbeat(now))
        except RunError as error:
            self.failure = error
        for act in self.each_heartbeat:
            act(now)

    def _diagnose(self) -> Health:
        now = self.now()
        concerns, figures = self.health(now)
        concerns += self.peer.problems(now)
        figures |= {f'dropped: {why}': count for why, count in self.peer.incidents.counts.items()}
        return concerns, figures | {'clock': self._clock_in_use()}

    def _clock_in_use(self) -> str:
        if self._simulated:
            return 'simulated'
        ignored = self.count_publishers('/clock')
        return 'real; /clock is ignored, as use_sim_time is not set' if ignored else 'real'
