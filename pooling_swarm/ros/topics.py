"""Which topic carries each message of the protocol, and how."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from pooling_swarm.protocol.names import MOST_LIVE_ROBOTS
from pooling_swarm.protocol.wire.messages import (
    Evidence,
    Likelihood,
    Measurement,
    Message,
    Opinion,
    Pose,
)
from pooling_swarm.protocol.wire.routes import ROUTES
from pooling_swarm.ros.modes import mode_of
from pooling_swarm.scenario import Scenario

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
#: Of queries and their replies. An asker repeats its query, which mends any loss.
QUERIES = QoSProfile(depth=500, reliability=ReliabilityPolicy.BEST_EFFORT)

_READINGS: dict[type[Message], str] = {
    Evidence: 'evidence',
    Likelihood: 'likelihood',
    Measurement: 'measurement',
    Pose: 'odom',
}


def topic(scenario: Scenario, kind: type[Message], robot: str | None = None) -> str:
    """A robot's own topics are relative, unless it is named."""
    route = ROUTES.get(kind)
    if route and not route.personal:
        return f'{scenario.live.swarm}/{route.channel}'
    name = route.channel if route else _READINGS[kind]
    if not route and kind is not Pose:
        name = mode_of(scenario).sensor_prefix + name
    return name if robot is None else f'{robot.rstrip("/")}/{name}'


def qos(scenario: Scenario, kind: type, *, reading: bool) -> QoSProfile:
    # One queue takes the opinions of the whole swarm.
    depth = 4 * min(scenario.robots, MOST_LIVE_ROBOTS) + 100 if reading else 10
    mode = mode_of(scenario)
    return QoSProfile(
        depth=depth if kind is Opinion else 100,
        reliability=ReliabilityPolicy.RELIABLE if kind in _READINGS else mode.reliability,
        durability=LATCHED.durability if kind in mode.latched else DurabilityPolicy.VOLATILE,
    )
