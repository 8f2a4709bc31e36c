"""Robots, coordinator and sensors as state machines, with no I/O and no clock.

A transport calls a peer's `on_...` methods and `receive`, passing a time in seconds that never
runs backwards, and delivers the messages that they return.
"""

from pooling_swarm.protocol.coordinator.coordinator import Coordinator
from pooling_swarm.protocol.robot.coordinated import CoordinatedRobot
from pooling_swarm.protocol.robot.gossip import GossipRobot
from pooling_swarm.protocol.robot.lockstep import LockStepRobot
from pooling_swarm.protocol.robot.robot import Robot
from pooling_swarm.protocol.wire.messages import Heartbeat, Message, Opinion, Pool
from pooling_swarm.scenario import Scenario

__all__ = [
    'CoordinatedRobot',
    'Coordinator',
    'GossipRobot',
    'Heartbeat',
    'Message',
    'Opinion',
    'Pool',
    'Robot',
    'robot_for',
]


def robot_for(name: str, scenario: Scenario, *, boot: int | None = None, run: int = 0) -> Robot:
    """A robot of the kind that the scenario's `pooling` and `lockstep` ask for."""
    coordinated = LockStepRobot if scenario.live.lockstep else CoordinatedRobot
    kind = GossipRobot if scenario.pools.pooling == 'gossip' else coordinated
    return kind(name, scenario, boot=boot, run=run)
