"""Runs one process of a plan."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from pooling_swarm.ros.launch.frames import FrameWriter
from pooling_swarm.ros.launch.plan import Process
from pooling_swarm.ros.launch.spinning import spin
from pooling_swarm.ros.settings.keys import in_gazebo, keys_for
from pooling_swarm.ros.settings.roles import ROLES
from pooling_swarm.ros.settings.sources import Sources
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds import world_of

if TYPE_CHECKING:
    from rclpy.node import Node

    from pooling_swarm.ros.nodes.coordinator import CoordinatorNode
    from pooling_swarm.ros.nodes.sensor import SensorNode

_CROWD = 20


def host(
    process: Process, ros_args: Sequence[str], frames: FrameWriter | None, *, private: bool
) -> None:
    """On a `private` network nobody could call a parameter service or see a marker."""
    scenario = Scenario(**process.keys)
    # Here a `-p` comes from an enclosing launch file, and was not typed for these nodes.
    sources = Sources(process.typed, Sources.of_command({}, ros_args).paths, planned=True)

    def make_nodes() -> Iterator['Node']:
        from pooling_swarm.ros.name_check import NameCheck
        from pooling_swarm.ros.nodes.questions import question_nodes
        from pooling_swarm.ros.nodes.scorer import Scorer

        options: dict[str, object] = {'private': private}
        if scenario.live.simulated_sensors and not private:
            name_check = NameCheck(scenario)
            yield name_check
            options['names_are_free'] = name_check.names_are_free
            # Robots that are somewhere cannot begin without `odom`, which real ones have too.
            if world_of(scenario).reach(scenario) is not None or scenario.subjects.placed:
                name_check.wait()
        for role, namespace in process.nodes:
            if private and role == 'markers':
                continue
            # Rules for one node outrank the process's, which would give all the same name.
            rules = ['--ros-args', '-r', f'__ns:={namespace}', '-r', f'__node:={role}']
            # Start-up grows with the square of a process's topics, so a crowd goes without
            # those that it can spare. Its log still reaches the screen.
            crowded = len(process.nodes) > _CROWD
            if crowded:
                rules += ['-p', 'start_type_description_service:=false']
            if in_gazebo(scenario) and role in ('robot', 'coordinator', 'markers'):
                rules += ['-p', 'use_sim_time:=true']
            node = ROLES[role].node_class()(
                keys_for(role, scenario),
                sources,
                cli_args=rules,
                enable_rosout=not crowded,
                start_parameter_services=not private and not (crowded and role != 'robot'),
                **options,
            )
            if frames and role == 'coordinator':
                frames.follow(cast('CoordinatorNode', node), scenario)
            if frames and role == 'sensor' and scenario.setup.world == 'patrol':
                frames.scorer = Scorer(cast('SensorNode', node))
            yield node
            if role in ('robot', 'coordinator'):
                yield from question_nodes(node, ros_args)

    spin(make_nodes, ros_args)
