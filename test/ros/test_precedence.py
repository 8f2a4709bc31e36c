"""Which value a real node takes, of the several that it may be given."""

import itertools
import re

import pytest
from rclpy.node import Node
from support.helpers import COMMAND

from pooling_swarm.errors import InputError
from pooling_swarm.ros.launch.descriptions import Surroundings, single_node, swarm_nodes
from pooling_swarm.ros.launch.plan import Process
from pooling_swarm.ros.settings.roles import ROLES
from pooling_swarm.ros.settings.sources import Sources, unsaid
from pooling_swarm.scenario.addresses import OUR_NODES


@pytest.fixture
def file(tmp_path):
    """Writes a parameter file from pairs of a heading and its values."""
    numbers = itertools.count()

    def file(*sections):
        path = tmp_path / f'{next(numbers)}.yaml'
        path.write_text(''.join(f'{to}:\n  ros__parameters: {{{text}}}\n' for to, text in sections))
        return str(path)

    return file


def test_files_know_every_kind_of_node():
    assert set(OUR_NODES) == set(ROLES)


@pytest.mark.parametrize('namespace', ['/', '/alice', '/lab/alice'])
def test_sections_and_files_outrank_each_other_as_they_do_in_rclpy(ros_network, file, namespace):
    headings = ['/**', '/*', '/*/robot', '/**/robot', 'robot', 'alice/robot', '/lab/**', '/*/*/*']
    pairs = list(itertools.permutations(headings, 2))
    for first, second in pairs[::3]:
        paths = [file((first, 'alpha: 0.1'), (second, 'alpha: 0.2')), file((first, 'alpha: 0.3'))]
        node = Node(
            'robot',
            namespace=namespace,
            cli_args=['--ros-args', '--params-file', paths[0], '--params-file', paths[1]],
            automatically_declare_parameters_from_overrides=True,
            start_parameter_services=False,
            enable_rosout=False,
        )
        name, expected = node.get_fully_qualified_name(), node.get_parameter_or('alpha').value
        node.destroy_node()
        assert Sources(paths=paths).for_node(name, unsaid).get('alpha') == expected, (first, second)


@pytest.mark.parametrize('heading', ['robot', '/*/robot', '/alice/robot', '/lab/alice', 'decider'])
def test_a_section_that_nearly_names_a_node_gets_a_warning(file, heading):
    warnings = []
    sources = Sources(paths=[file((heading, 'alpha: 0.3'), ('/lab/bob/robot', 'alpha: 0.4'))])
    assert sources.for_node('/lab/alice/robot', warnings.append) == {}
    (warning,) = warnings
    assert 'skipped: this node is /lab/alice/robot' in warning


def test_each_robot_takes_only_its_own_section_of_a_scenario(file):
    sources = Sources({'scenario': file(('/**', 'alpha: 0.2'), ('/alice/robot', 'alpha: 0.3'))})
    found = [sources.for_node(f'/{name}/robot', unsaid)['alpha'] for name in ('alice', 'bob')]
    assert found == [0.3, 0.2]


def test_another_programs_value_for_our_key_can_be_outranked(file):
    sources = Sources(paths=[file(('/**', 'world: depot.sdf'), ('/**/robot', 'world: arena'))])
    assert sources.for_node('/a/robot', unsaid) == {'world': 'arena'}


def test_a_plain_scenario_is_not_a_parameter_file(tmp_path):
    (tmp_path / 's.yaml').write_text('alpha: 0.2')
    with pytest.raises(InputError, match='give this file as the scenario'):
        single_node('robot', {'params_file': str(tmp_path / 's.yaml')})


@pytest.mark.parametrize('launched', [False, True])
def test_a_node_takes_what_is_typed_then_its_files_then_its_scenario(
    probe, fork, swarm, file, launched
):
    scenario = file(('/**', 'alpha: 0.1, weight: 0.1, risk: 0.01, robots: 7, truth: "1.50"'))
    fleet = file(
        ('/**', f'scenario: {scenario}, swarm: {swarm}, enable_stamped_cmd_vel: true'),
        ('/**/robot', 'alpha: 0.3, weight: 0.3, pool_size: 5, hypotheses: [1.50, 2.0]'),
        (f'{swarm}/robot', 'stuck_fraction: 0.2, use_sim_time: true'),
    )
    flags, typed = ['--pool-size', '4'], ['-p', 'alpha:=0.2', '-p', 'pool_size:=6']
    typed += ['-p', 'use_sim_time:=false']
    if launched:
        given = {'alpha': '0.2', 'pool_size': '4', 'use_sim_time': 'false'}
        around = Surroundings(swarm, {'weight': 0.9, 'robot_ns': 'x'})
        (options,) = single_node('robot', given | {'params_file': fleet}, around)
        flags, typed = options['arguments'], ['-p', 'weight:=0.9', '-p', 'robot_ns:=x']
    ros_args = ['--ros-args', '-r', f'__ns:={swarm}', *typed, '--params-file', fleet]
    fork('node', 'robot', *flags, *ros_args)
    expected = {'alpha': 0.2, 'pool_size': 4, 'use_sim_time': False, 'weight': 0.3, 'robots': 7}
    expected |= {'decoy': '2.0'}
    assert {key: probe.get(f'{swarm}/robot', key) for key in expected} == expected


def test_a_launched_swarm_has_the_same_order(probe, start, swarm, file):
    scenario = file(
        ('/**', 'robots: 50, alpha: 0.1, weight: 0.1, evidence_rate: 0'),
        ('/**/robot_1/robot', 'alpha: 0.15'),
    )
    fleet = file(('/**/coordinator', 'robots: 3'), ('/**/robot_0/robot', 'alpha: 0.3, weight: 0.3'))
    hosts = swarm_nodes({'scenario': scenario, 'params_file': fleet, 'swarm': swarm, 'weight': '1'})
    assert len(Process.decode(hosts[1]['arguments'][0]).nodes) == 3
    start([*COMMAND, 'host', *hosts[1]['arguments'], '--ros-args', '--params-file', fleet])
    found = [
        [probe.get(f'{swarm}/robot_{number}/robot', key) for key in ('alpha', 'weight', 'robots')]
        for number in range(3)
    ]
    assert found == [[0.3, 1, 3], [0.15, 1, 3], [0.1, 1, 3]]


def test_typed_names_keep_their_spelling():
    sources = Sources.of_command({}, ['-p', 'hypotheses:=[yes, no]', '--param', 'truth:=no'])
    assert sources.for_node('/sensor', unsaid) == {'hypotheses': ('yes', 'no'), 'truth': 'no'}


def test_a_robot_is_launched_with_the_whole_of_a_large_arena(file):
    scenario = file(('/**', 'world: arena, arena_size: 500, tile_size: 1'))
    (options,) = single_node('robot', {'scenario': scenario})
    assert {'--arena-size=500.0', '--tile-size=1.0'} <= set(options['arguments'])


def test_a_renamed_swarms_coordinator_is_named_after_it(file):
    def namespace(*around, **arguments):
        return single_node('coordinator', {'robots': '3'} | arguments, *around)[0]['namespace']

    assert [namespace(), namespace(swarm='red')] == [None, '/red']
    assert namespace(Surroundings('/lab'), swarm='red') is None
    assert namespace(params_file=file(('/coordinator', 'swarm: red'))) is None


def test_a_slip_in_a_parameter_file_is_refused_with_its_line(file):
    path = file(('/**', 'alpah: 0.2'))
    with pytest.raises(InputError, match=re.escape(f"{path}: line 2: unknown key 'alpah'")):
        single_node('robot', {'params_file': path})


def test_a_swarm_takes_only_its_own_coordinators_section(file):
    fleet = file(('/red/coordinator', 'robots: 3'), ('/blue/coordinator', 'robots: 4'))
    hosts = [swarm_nodes({'params_file': fleet, 'swarm': name})[0] for name in ('red', 'blue', 'x')]
    assert [Process.decode(host['arguments'][0]).keys['robots'] for host in hosts] == [3, 4, 100]


@pytest.mark.parametrize('in_file', [True, False])
def test_a_list_that_ros_cannot_type_asks_for_quotes(node, file, in_file):
    filed = ['--params-file', file(('/**', 'hypotheses: [yes, maybe]'))]
    process = node('robot', '', *(filed if in_file else ['-p', 'hypotheses:=[yes, maybe]']))
    assert 'quote every name' in process.communicate(timeout=60)[1]


def test_a_value_typed_for_a_node_by_name_applies_in_any_namespace(node, probe, swarm, file):
    typed = '-p', 'robot:alpha:=0.2', '-p', 'walker:alpha:=0.4'
    node('robot', 'a', *typed, '--params-file', file(('/**', 'alpha: 0.3')))
    assert probe.get(f'{swarm}/a/robot', 'alpha') == 0.2
