"""What the launch files share. Only the functions that build actions need `launch`."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, TypedDict

from pooling_swarm.errors import InputError
from pooling_swarm.protocol.names import home
from pooling_swarm.ros.launch.plan import plan
from pooling_swarm.ros.settings.keys import node_scenario, question_keys, told
from pooling_swarm.ros.settings.roles import ROLES
from pooling_swarm.ros.settings.sources import Sources, typeable, unsaid
from pooling_swarm.scenario import KEYS, Scenario, all_keys, refuse_typos
from pooling_swarm.scenario.addresses import ONE_A_SWARM
from pooling_swarm.scenario.catalogue import FLEET_KEYS, STUDY_KEYS
from pooling_swarm.scenario.files import SHIPPED, log_warning
from pooling_swarm.scenario.values import SWITCH, user_path

if TYPE_CHECKING:
    from launch import LaunchContext, LaunchDescription
    from launch.events.process import ProcessExited

Arguments = Mapping[str, str]
#: The path of a parameter file, or values.
Parameters = str | dict[str, object]


class NodeOptions(TypedDict, total=False):
    """The keyword arguments of a `launch_ros` Node."""

    package: str
    executable: str
    exec_name: str
    namespace: str | None
    arguments: list[str]
    remappings: list[tuple[str, str]]
    parameters: list[Parameters]


@dataclass(frozen=True)
class Surroundings:
    """What an enclosing launch file has set for every node within it."""

    namespace: str = ''
    parameters: Mapping[str, object] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    #: Its own argument `use_sim_time`, which by custom is meant for all that it includes.
    use_sim_time: str = ''


_ALONE = Surroundings()
_GENERAL = {
    'scenario': 'a scenario file, or the name of a shipped one; other arguments override it',
    'params_file': 'a ROS parameter file, which may address nodes by namespace or wildcard',
    'use_sim_time': 'whether to follow /clock (true or false; default: false)',
}


def swarm_nodes(arguments: Arguments, around: Surroundings = _ALONE) -> list[NodeOptions]:
    """One for each process of the whole swarm."""
    sources = _sources(arguments, around)
    first_look = {
        name: value for name, value in sources.for_swarm(unsaid).items() if name == 'swarm'
    }
    central = [f'{home(Scenario(**first_look))}/{role}' for role in ONE_A_SWARM]
    scenario = Scenario(**sources.for_swarm(unsaid, central))
    processes = plan(scenario)
    # Only now is it known which nodes there are, and so which sections are for none.
    names = [f'{place.rstrip("/")}/{role}' for each in processes for role, place in each.nodes]
    sources.for_swarm(log_warning, names)
    hosts: list[NodeOptions] = [
        {
            'executable': 'host',
            'exec_name': process.name,
            'arguments': replace(process, typed=dict(sources.typed)).arguments(),
            'parameters': _parameters(arguments, around),
        }
        for process in processes
    ]
    if not SWITCH.read('rviz', arguments.get('rviz') or False):
        return hosts
    rviz: NodeOptions = {
        'package': 'rviz2',
        'executable': 'rviz2',
        'arguments': ['-d', str(SHIPPED / 'arena.rviz')],
        'remappings': [
            (f'/swarm/{each}', f'{scenario.live.swarm}/{each}') for each in ('floor', 'markers')
        ],
        'parameters': [],
    }
    return [*hosts, rviz]


def single_node(
    role: str, arguments: Arguments, around: Surroundings = _ALONE
) -> list[NodeOptions]:
    """One robot or coordinator. Its keys are flags, which no parameter file can outrank."""
    sources = _sources(arguments, around)
    namespace = arguments.get('namespace') or None
    if not (namespace or around.namespace):
        namespace = sources.default_namespace(role)
    name = PurePosixPath('/', around.namespace, namespace or '', role)
    keys = told(role, sources.for_node(str(name), unsaid))  # The node gives the warnings.
    question_keys(role, str(name), node_scenario(role, keys), unsaid)
    if clock := arguments.get('use_sim_time'):
        keys['use_sim_time'] = clock
    flags = [f'--{key.replace("_", "-")}={_as_text(value)}' for key, value in keys.items()]
    scenario = sources.typed.get('scenario')
    return [
        {
            'executable': role,
            'namespace': namespace,
            'arguments': [str(scenario), *flags] if scenario else flags,
            'parameters': _parameters(arguments, around),
        }
    ]


def swarm_description(**defaults: str) -> 'LaunchDescription':
    rviz = {'rviz': "whether to show an arena's markers in RViz (true or false; default: false)"}
    return _description(rviz, [*STUDY_KEYS, *all_keys()], swarm_nodes, defaults, together=True)


def node_description(role: str) -> 'LaunchDescription':
    namespace = {'namespace': f'the namespace of the {role}'}
    keys = [*ROLES[role].keys, *(name for name in all_keys() if name not in KEYS)]
    return _description(
        namespace,
        [*(name for name in FLEET_KEYS if name in keys), *keys],
        lambda arguments, around: single_node(role, arguments, around),
        {},
        together=False,
    )


def _sources(arguments: Arguments, around: Surroundings) -> Sources:
    refuse_typos(arguments)
    typed = {name: arguments[name] for name in typeable() if arguments.get(name)}
    return Sources(typed, (*around.files, *_params_file(arguments)), around.parameters)


def _params_file(arguments: Arguments) -> list[str]:
    if not (file := arguments.get('params_file')):
        return []
    if not (path := user_path(file)).is_file():
        raise InputError(f'params_file: {file!r} is not allowed; it must be a file')
    return [str(path)]


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else str(value)


def _parameters(arguments: Arguments, around: Surroundings) -> list[Parameters]:
    def clock(text: str | None) -> list[Parameters]:
        return [{'use_sim_time': SWITCH.read('use_sim_time', text)}] if text else []

    inherited = None if 'use_sim_time' in around.parameters else around.use_sim_time
    return [*clock(inherited), *_params_file(arguments), *clock(arguments.get('use_sim_time'))]


def _own_arguments(context: 'LaunchContext') -> dict[str, str]:
    """Those given to this launch file, on the command line or by the action that includes it.

    launch keeps every file's arguments in one table, and does not tell a file which action
    included it. That action is being visited, though, and so is the nearest on the stack.
    """
    from launch.actions import IncludeLaunchDescription
    from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

    table = context.launch_configurations
    for caller in inspect.stack(0)[1:]:
        for each in caller.frame.f_locals.values():
            if isinstance(each, IncludeLaunchDescription):
                names = (
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in each.launch_arguments
                )
                return {name: table[name] for name in names if table.get(name)}
    return dict(table)


def _surroundings(context: 'LaunchContext') -> Surroundings:
    table = context.launch_configurations
    given = table.get('global_params', [])
    return Surroundings(
        table.get('ros_namespace') or '',
        dict(each for each in given if isinstance(each, tuple)),
        tuple(str(each) for each in given if not isinstance(each, tuple)),
        table.get('use_sim_time', ''),
    )


def _description(
    extra: dict[str, str],
    keys: Iterable[str],
    nodes: Callable[[Arguments, Surroundings], list[NodeOptions]],
    defaults: Arguments,
    *,
    together: bool,
) -> 'LaunchDescription':
    from launch import LaunchDescription
    from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
    from launch_ros.actions import Node

    def start(context: 'LaunchContext') -> list[Node]:
        actions = []
        arguments, around = _own_arguments(context), _surroundings(context)
        # A default scenario gives way to one that a parameter file names.
        fallback = {name: value for name, value in defaults.items() if name == 'scenario'}
        fixed = {name: value for name, value in defaults.items() if name != 'scenario'}
        around = replace(around, parameters={**fallback, **around.parameters})
        for options in nodes(fixed | arguments, around):
            on_exit = _shut_down_if_failed if together else None
            actions.append(
                Node(output='screen', on_exit=on_exit, **{'package': 'pooling_swarm'} | options)
            )
        return actions

    def _shut_down_if_failed(event: 'ProcessExited', context: 'LaunchContext') -> 'Shutdown | None':
        failed = event.returncode != 0 and not context.is_shutdown
        return Shutdown(reason=f'{event.process_name} failed') if failed else None

    # An empty default leaves the key to the scenario file, and then to the schema.
    described = extra | _GENERAL | {name: all_keys()[name].description for name in keys}
    declarations = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, ''), description=description)
        for name, description in described.items()
    ]
    # In a group, so that our defaults do not become those of the file that includes this one.
    return LaunchDescription([GroupAction(declarations), OpaqueFunction(function=start)])
