"""Sensors' readings and robots' commands as standard ROS messages.

Those that only a world with places needs are imported when it does.
"""

import math
from typing import TYPE_CHECKING

from builtin_interfaces.msg import Time
from rclpy.clock import Clock
from std_msgs.msg import Float64MultiArray, String

from pooling_swarm.places import shapes
from pooling_swarm.protocol.wire.messages import Evidence, Likelihood, Measurement, Pose, Reading
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.gazebo import Body

if TYPE_CHECKING:
    from geometry_msgs.msg import Quaternion, Twist, TwistStamped
    from nav_msgs.msg import OccupancyGrid, Odometry
    from sensor_msgs.msg import Image, LaserScan

#: The frame of the arena, which all robots share.
FRAME = 'map'


def message_type(kind: type) -> type:
    carrier: type = Float64MultiArray if kind in (Likelihood, Measurement) else String
    if kind is Pose:
        from nav_msgs.msg import Odometry

        carrier = Odometry
    return carrier


def to_message(reading: Reading, clock: Clock) -> 'String | Float64MultiArray | Odometry':
    if isinstance(reading, Evidence):
        return String(data=reading.hypothesis)
    if isinstance(reading, Likelihood | Measurement):
        return Float64MultiArray(data=reading.values)
    odometry = message_type(Pose)()
    fill_odometry(odometry, reading, clock.now().to_msg())
    return odometry


def fill_odometry(odometry: 'Odometry', pose: Pose, stamp: Time) -> None:
    odometry.header.stamp, odometry.header.frame_id = stamp, FRAME
    odometry.child_frame_id = frame_of(pose.robot)
    position, orientation = odometry.pose.pose.position, odometry.pose.pose.orientation
    position.x, position.y = pose.x, pose.y
    orientation.z, orientation.w = math.sin(pose.heading / 2), math.cos(pose.heading / 2)


def yaw_of(q: 'Quaternion') -> float:
    return shapes.yaw_of(q.x, q.y, q.z, q.w)


def pose_in(odometry: 'Odometry') -> tuple[float, float, float]:
    """Its x, y and heading."""
    pose = odometry.pose.pose
    return pose.position.x, pose.position.y, yaw_of(pose.orientation)


def is_sound_map(grid: 'OccupancyGrid') -> bool:
    """Whether it has all of its cells, and a size and an origin that can be used."""
    info, corner = grid.info, grid.info.origin.position
    whole = 0 < info.width * info.height == len(grid.data)
    return bool(whole and 0 < info.resolution < math.inf and math.isfinite(corner.x + corner.y))


def frame_of(robot: str) -> str:
    return f'{robot}/base_link'.lstrip('/')


def seconds(message: 'Odometry | Image | LaserScan') -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def velocity_type(scenario: Scenario) -> type:
    from geometry_msgs.msg import Twist, TwistStamped

    kind: type = TwistStamped if scenario.section(Body).stamped_cmd_vel else Twist
    return kind


def twist_of(command: 'Twist | TwistStamped') -> 'Twist':
    return getattr(command, 'twist', command)
