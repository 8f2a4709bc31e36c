"""Which nodes run in which processes. `run` and the launch files only carry this out."""

import json
import os
from dataclasses import asdict, dataclass, field

from pooling_swarm.errors import InputError
from pooling_swarm.protocol.names import home, robot_names
from pooling_swarm.ros.gazebo import installation
from pooling_swarm.ros.gazebo.world_file import read_world
from pooling_swarm.ros.settings.keys import check_live, check_questions_are_real, in_gazebo
from pooling_swarm.scenario import Scenario, refusal
from pooling_swarm.worlds import world_of
from pooling_swarm.worlds.gazebo import Body, Server


@dataclass(frozen=True)
class Process:
    name: str
    #: The role and the namespace of each node.
    nodes: list[tuple[str, str]]
    keys: dict[str, object]
    #: What was typed on the launch line, which outranks a node's parameter files.
    typed: dict[str, object] = field(default_factory=dict)

    def arguments(self) -> list[str]:
        """Those of the `host` command, for a child of this process."""
        text = json.dumps(asdict(self), separators=(',', ':'), ensure_ascii=False)
        return [text, '--parent', str(os.getpid())]

    @classmethod
    def decode(cls, text: str) -> 'Process':
        return cls(**json.loads(text))


def live(scenario: Scenario) -> Scenario:
    """The scenario of a swarm that is launched together, or an error if there cannot be one."""
    check_live(scenario)
    if scenario.radio.link != 'dds':
        raise refusal(
            scenario,
            'link',
            'a swarm that is started together talks over dds. Start each robot with '
            'robot_launch.py or `pooling-swarm node robot`, or try the link in `simulate`',
        )
    scenario = scenario.resolved()
    check_questions_are_real(scenario)
    if in_gazebo(scenario):
        if not scenario.live.simulated_sensors:
            raise InputError('simulated_sensors: false is not allowed in Gazebo; it must be true')
        if file := scenario.section(Server).world_file:
            read_world(file)
        installation.find()
    return scenario


def plan(scenario: Scenario) -> list[Process]:
    """The coordinator's process first, then the robots', shared out evenly."""
    scenario = live(scenario)
    # A node takes no default for the size of its swarm.
    keys = {**scenario.stated, 'robots': scenario.robots}
    names, count = robot_names(scenario), scenario.live.processes
    gazebo, place = in_gazebo(scenario), home(scenario) or '/'
    patrol = gazebo and scenario.subjects.placed  # Its robots have markers of their own.
    central = ['coordinator']
    if scenario.live.simulated_sensors:
        central += ['sensor'] * (not gazebo)
        central += ['markers'] * (world_of(scenario).reach(scenario) is not None and not patrol)
    processes = [Process('coordinator', [(role, place) for role in central], keys)]
    on_board = ['robot']
    if gazebo:
        processes.append(Process('gazebo', [('bridge', place)], keys))
        on_board.append('doorway' if patrol else 'floor')
        on_board += ['walker'] * scenario.section(Body).walk
    for number in range(count):
        first, end = (len(names) * each // count for each in (number, number + 1))
        nodes = [(role, name) for name in names[first:end] for role in on_board]
        processes.append(Process(f'robots_{first}_to_{end - 1}', nodes, keys))
    return processes
