"""The `bridge` node: it runs Gazebo, and is its robots' wheels and sensors in ROS."""

import functools
import math
import threading
import time

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan

from pooling_swarm.errors import RunError
from pooling_swarm.places.atlas import atlas_of
from pooling_swarm.protocol.experiment import Environment, environment_for
from pooling_swarm.protocol.wire.messages import Pose
from pooling_swarm.ros.gazebo.obstacles import Obstacles
from pooling_swarm.ros.gazebo.server import Gazebo, Snapshot, gazebo, pace
from pooling_swarm.ros.nodes import readings
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.doorways import Blockage, Box
from pooling_swarm.worlds.arena.keys import CONTROL_PERIOD, Arena, Walk
from pooling_swarm.worlds.arena.ranging import BEARINGS, scan
from pooling_swarm.worlds.gazebo import Body, Server

_PERIOD = round(CONTROL_PERIOD * 1e9)
_SECONDS_TO_ANSWER = 2.0
_SECONDS_TO_DISCOVER = 1.5
_LEAST_REACH = 0.3


class BridgeNode(PeerNode[Environment]):
    """Robots stand still and sense nothing until the experiment runs."""

    role = 'bridge'
    may_fail = True

    def make_peer(self, scenario: Scenario) -> Environment:
        return environment_for(scenario, None, self._reaches)

    def connect(self) -> None:
        scenario, names = self.peer.scenario, self.peer.names
        self._gazebo: Gazebo | None = None
        self._reach = max(_LEAST_REACH, scenario.section(Walk).clearance)
        for place in atlas_of(scenario).listed.values():  # Beams must come out on its far side.
            self._reach = max(self._reach, scenario.subjects.view_range + 2 * place.radius)
        self._box = Box(scenario) if scenario.section(Blockage).box_place else None
        if self._box:
            self._box_outlet = self.create_publisher(PointStamped, f'{scenario.live.swarm}/box', 10)
        self._frames_run = 0
        self._commands = [(0.0, 0.0)] * len(names)
        self._obstacles = Obstacles(scenario) if scenario.section(Server).world_file else None
        self._own_clocks = 0
        self._poses: list[list[float]] = []
        self._unanswered: set[int] = set()
        self._answered, self._stop = threading.Event(), threading.Event()
        kinds = {'odom': Odometry, 'scan': LaserScan}
        if scenario.section(Body).floor_sensor == 'camera':
            kinds['image'] = Image
        self._sensors = {
            name: {
                topic: self.create_publisher(kind, f'{name}/{topic}', 10)
                for topic, kind in kinds.items()
            }
            for name in names
        }
        self._odometry = Odometry()
        self._scan = LaserScan(
            angle_min=BEARINGS[0],
            angle_max=BEARINGS[-1],
            angle_increment=BEARINGS[1] - BEARINGS[0],
            scan_time=CONTROL_PERIOD,
            range_max=self._reach,
        )
        for slot, name in enumerate(names):
            callback = functools.partial(self._on_command, slot)
            self.sense(readings.velocity_type(scenario), f'{name}/cmd_vel', callback)
        self.each_heartbeat.append(lambda now: self._check_clock())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def destroy_node(self) -> None:
        self._stop.set()
        self._answered.set()
        self._thread.join()
        super().destroy_node()

    def _check_clock(self) -> None:
        if self.count_publishers('/clock') > self._own_clocks:
            self.failure = RunError(
                'another simulator publishes /clock in this ROS domain; '
                'stop it, or give this run a ROS_DOMAIN_ID of its own'
            )

    def _reaches(self, robot: str) -> bool:
        if self._obstacles and not self._obstacles.settled:
            return False
        scenario = self.peer.scenario
        walks, patrols = scenario.section(Body).walk, scenario.subjects.placed
        # Both robot and detector read odom, and so does a walker that has somewhere to go.
        homes = walks and (scenario.sensors.measuring or patrols)
        readers = {'odom': 2 + homes, 'scan': walks + patrols, 'image': 1}
        outlets = self._sensors[robot].items()
        heard = all(outlet.get_subscription_count() >= readers[name] for name, outlet in outlets)
        return heard and (
            self.peer.running or not walks or self.count_publishers(f'{robot}/cmd_vel') > 0
        )

    def _on_command(self, slot: int, command: Twist | TwistStamped) -> None:
        twist = readings.twist_of(command)
        if self.peer.running and math.isfinite(twist.linear.x + twist.angular.z):
            self._drive(slot, twist.linear.x, twist.angular.z)
        self._unanswered.discard(slot)
        if not self._unanswered:
            self._answered.set()

    def _drive(self, slot: int, speed: float, turn_rate: float) -> None:
        if self._gazebo and self._commands[slot] != (speed, turn_rate):
            self._commands[slot] = speed, turn_rate
            self._gazebo.drive(slot, speed, turn_rate)

    def _run(self) -> None:
        try:
            with gazebo(self.peer.scenario) as self._gazebo:
                # Look before publishing, so as not to upset a simulator that was here first.
                self._stop.wait(_SECONDS_TO_DISCOVER)
                self._check_clock()
                if not self.failure:
                    self._relay(self._gazebo)
        except RunError as error:
            self.failure = error
        finally:
            self.failure = self.failure or RunError('the bridge to Gazebo has stopped')

    def _relay(self, simulator: Gazebo) -> None:
        self._own_clocks = 1
        clock = self.create_publisher(Clock, '/clock', 10)
        stepping = pace(self.peer.scenario) is None
        if stepping:
            simulator.run_to(_PERIOD)
        for event in simulator.events(self._stop):
            nanoseconds = event.nanoseconds
            stamp = Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)
            if isinstance(event, Snapshot):
                self._publish_image(stamp, event)
                continue
            running, poses = self.peer.running, event.poses
            if self._obstacles:
                self._obstacles.follow(event)
                for move in self._obstacles.moves():
                    simulator.place(*move)
            if running:
                self._publish_scans(stamp, poses)
                self._move_box(simulator, stamp)
            else:
                for slot in range(len(poses)):
                    self._drive(slot, 0.0, 0.0)
            if stepping:
                if running:  # Waiting for the walkers makes a slow machine slow, and not wrong.
                    self._answered.wait(_SECONDS_TO_ANSWER)
                else:
                    time.sleep(CONTROL_PERIOD)
                simulator.run_to(nanoseconds + _PERIOD)
            # The other nodes work while Gazebo takes its next step.
            if running:
                self._publish_odometry(stamp, poses)
            clock.publish(Clock(clock=stamp))

    def _move_box(self, simulator: Gazebo, stamp: Time) -> None:
        if not self._box:
            return
        self._frames_run += 1
        seconds = self._frames_run * CONTROL_PERIOD
        x, y = self._box.at(seconds)
        # For a second after it has stopped too, since an order can be lost.
        if (x, y) != self._box.at(seconds - 1):
            simulator.place_box(x, y)
        message = PointStamped()
        message.header.stamp, message.header.frame_id = stamp, readings.FRAME
        message.point.x, message.point.y = x, y
        self._box_outlet.publish(message)

    def _publish_scans(self, stamp: Time, poses: list[list[float]]) -> None:
        self._answered.clear()
        self._unanswered = set(range(len(poses)))
        ranges = scan(np.array(poses), self.peer.scenario.section(Arena).arena_size, self._reach)
        if self._obstacles:
            seen = self._obstacles.ranges()
            ranges = np.where(seen <= self._reach, np.minimum(ranges, seen), ranges)
        for (name, outlets), gaps in zip(self._sensors.items(), ranges.tolist(), strict=True):
            self._scan.header.stamp, self._scan.header.frame_id = stamp, readings.frame_of(name)
            self._scan.ranges = gaps
            outlets['scan'].publish(self._scan)

    def _publish_odometry(self, stamp: Time, poses: list[list[float]]) -> None:
        odometry, twist = self._odometry, self._odometry.twist.twist
        earlier, self._poses = self._poses or poses, poses
        for slot, (name, outlets) in enumerate(self._sensors.items()):
            (x, y, heading), (old_x, old_y, old_heading) = poses[slot], earlier[slot]
            # Gazebo's own turn rate leaps whenever the heading wraps around.
            twist.angular.z = math.remainder(heading - old_heading, math.tau) / CONTROL_PERIOD
            ahead = (x - old_x) * math.cos(heading) + (y - old_y) * math.sin(heading)
            twist.linear.x = ahead / CONTROL_PERIOD
            readings.fill_odometry(odometry, Pose(name, x, y, heading), stamp)
            outlets['odom'].publish(odometry)

    def _publish_image(self, stamp: Time, snapshot: Snapshot) -> None:
        if self.peer.running:
            data, name = bytes.fromhex(snapshot.pixels), self.peer.names[snapshot.robot]
            width, step = snapshot.width, 3 * snapshot.width
            image = Image(
                width=width, height=len(data) // step, step=step, encoding='rgb8', data=data
            )
            image.header.stamp, image.header.frame_id = stamp, readings.frame_of(name)
            self._sensors[name]['image'].publish(image)
