"""How a node differs between a deployment and an experiment. No other part of it asks which."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data

from pooling_swarm.protocol.wire.messages import Pool, Ready, Sensed, Step, Tick
from pooling_swarm.ros.name_check import mark_as_real
from pooling_swarm.ros.settings.keys import in_gazebo
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.scenario import Scenario


class Mode:
    """That of a deployment: real sensors and bases, and robots that come and go."""

    #: Begins the name of each topic on which the `sensor` node gives a robot its observations.
    sensor_prefix = ''
    #: For `odom`, `scan`, `image` and `cmd_vel`. Best effort hears any driver.
    driver_qos = qos_profile_sensor_data
    #: The protocol mends losses sooner than DDS, whose reliable delivery stalls on a bad radio.
    reliability = ReliabilityPolicy.BEST_EFFORT
    #: The kinds of message that are kept for a reader that discovery has yet to match.
    latched: tuple[type, ...] = ()
    #: The keys that cannot change, though the node's role would allow it.
    fixed_keys: tuple[str, ...] = ()
    #: For which /clock may stand still before that is a problem.
    seconds_of_stillness = 2.0
    #: DDS drops what a vanished publisher had sent, and a base would miss the order to stop.
    seconds_to_deliver = 0.5

    def join(self, node: Node) -> None:
        """Have a peer's node add the topics and services of this mode."""
        node.join_deployment()

    def claim(self, node: Node, *namespaces: str) -> None:
        """Keep simulations off these names."""
        mark_as_real(node, *namespaces)

    def watch_sensors(self, node: Node, period: float, check: Callable[[], None]) -> None:
        node.create_timer(period, check, clock=steady_clock())

    def other_machines(self, scenario: Scenario) -> int:
        """To how many DDS carries the swarm's messages."""
        return scenario.robots - 1 if scenario.radio.link == 'dds' else 0


class Experiment(Mode):
    """Simulated sensors, and a fixed set of robots on one machine."""

    sensor_prefix = 'simulated_'  # No real robot subscribes to these.
    driver_qos = QoSProfile(depth=10)  # They are known to be reliable, so lose nothing.
    fixed_keys = ('robots',)
    seconds_to_deliver = 0.0

    def join(self, node: Node) -> None:
        node.join_experiment()

    def claim(self, node: Node, *namespaces: str) -> None:
        """It is a simulation that gives way."""

    def other_machines(self, scenario: Scenario) -> int:
        return 0


class Lockstep(Experiment):
    """Each round waits for the last, and so needs every message."""

    reliability = ReliabilityPolicy.RELIABLE
    latched = Pool, Tick, Step, Ready, Sensed

    def join(self, node: Node) -> None:
        node.join_lockstep()


class InGazebo(Experiment):
    """Our own Gazebo takes a while to start, and its bridge says if it never does."""

    seconds_of_stillness = 30.0

    def watch_sensors(self, node: Node, period: float, check: Callable[[], None]) -> None:
        """They are silent until the start, and Gazebo would take a stop for a walker's answer."""


def mode_of(scenario: Scenario) -> Mode:
    experiment = InGazebo if in_gazebo(scenario) else Experiment
    modes = {'deployment': Mode, 'experiment': experiment, 'lockstep': Lockstep}
    return modes[scenario.live.mode]()
