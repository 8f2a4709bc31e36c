"""Asking real nodes, from the command line and from a node of one's own."""

import json
import re
import sys
import threading

import pytest
from rclpy.executors import MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger
from support.forks import cli
from support.helpers import ROOT, wait_for
from support.link_lab import loopback_keys

from pooling_swarm.processes.isolation import private_network
from pooling_swarm.ros.asker import Asker
from pooling_swarm.ros.launch.spinning import new_executor
from pooling_swarm.ros.nodes.robot import RobotNode

QUICK = {'robots': 2, 'evidence_interval': 0, 'robot_timeout': 2}


def detect(probe, seen):
    """Publishes on each topic of `seen` whatever that then holds for it."""
    outlets = {topic: probe.matched_publisher(topic) for topic in seen}

    def look():
        for topic, outlet in outlets.items():
            if seen[topic]:
                outlet.publish(String(data=seen[topic]))

    probe.create_timer(0.05, look)


def answers(probe, *askers):
    probe.until(lambda: all(each.poll() for each in askers), 90)
    return [each.poll().decision for each in askers]


def asked(probe, fork, *arguments, **options):
    process = fork('ask', *arguments, **options)
    probe.until(lambda: process.poll() is not None, 90)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out


def caller(probe, service):
    """A function that calls the service, and returns the future of its reply."""
    client = probe.create_client(Trigger, service)
    probe.until(client.service_is_ready)
    return lambda: client.call_async(Trigger.Request())


def replies(probe, *calls):
    probe.until(lambda: all(each.done() for each in calls))
    return [(each.result().success, each.result().message) for each in calls]


def wait_rounds(probe, swarm, count):
    last = probe.status(swarm)['round'] + count
    probe.until(lambda: probe.status(swarm)['round'] > last)


@pytest.mark.parametrize(
    ('pooling', 'rule'), [('coordinator', 'tally'), ('gossip', 'tally'), ('coordinator', 'ledger')]
)
def test_a_standing_decision_is_never_the_answer(node, probe, fork, swarm, pooling, rule):
    for name in 'ab':
        node('robot', name, pooling=pooling, rule=rule, **QUICK)
    if pooling == 'coordinator':
        node('coordinator', rule=rule, **QUICK)
    seen = {(topic := f'{swarm}/a/evidence'): 'H1'}
    detect(probe, seen)
    first, second = Asker(probe, swarm), Asker(probe, swarm)
    assert asked(probe, fork, '--swarm', swarm) == 'H1\n'
    seen[topic] = None
    call = caller(probe, f'{swarm}/b/ask')
    wait_rounds(probe, swarm, 10)
    first.ask(1.5)
    calls = [call(), call()]
    assert answers(probe, first) == [None]
    assert first.poll().seconds >= 1.5
    assert not any(each.done() for each in calls)
    first.ask(60)
    first.cancel()
    assert first.poll().decision is None
    seen[topic] = 'H2'
    first.ask(60)
    second.ask(60)
    assert first.poll() is None
    assert answers(probe, first, second) == ['H2', 'H2']
    assert replies(probe, *calls) == [(True, 'H2')] * 2
    assert bool(probe.status(swarm)['resets']) == (rule != 'tally')


def test_asking_without_a_break_leaves_the_decision_and_within_looks_back(node, probe, fork, swarm):
    for name in 'ab':
        node('robot', name, pooling='gossip', **QUICK)
    seen = {(topic := f'{swarm}/a/evidence'): 'H1'}
    detect(probe, seen)
    askers, call = [Asker(probe, swarm) for _ in range(5)], caller(probe, f'{swarm}/b/ask')
    decisions = [f'{swarm}{name}/decision' for name in ('', '/a', '/b')]
    probe.until(lambda: {probe.latest(each) for each in decisions} == {'H1'})
    before = [len(probe.heard(each)) for each in decisions]
    probe.matched_publisher(f'{swarm}/queries').publish(String(data='{"id": 7}'))
    for _ in range(2):
        for asker in askers:
            asker.ask(60)
        assert replies(probe, *(call() for _ in range(5))) == [(True, 'H1')] * 5
        assert answers(probe, *askers) == ['H1'] * 5
    seen[topic] = None
    assert asked(probe, fork, '--swarm', swarm, '--within', 60) == 'H1\n'
    askers[0].ask(1.5, within=60, subject='door')
    assert answers(probe, askers[0]) == [None]
    assert 'nobody has observed it' in askers[0].poll().waiting_for
    said = [probe.heard(each)[count:] for each, count in zip(decisions, before, strict=True)]
    assert {message.data for each in said for message in each} <= {'H1'}


def test_another_rule_refuses_within_and_subject(node, probe, fork, swarm):
    node('robot', 'a', robots=1, pooling='gossip', rule='sprod')
    flags = {'--within': 5, '--subject': 'door'}
    commands = {flag: fork('ask', '--swarm', swarm, flag, flags[flag]) for flag in flags}
    for flag, command in commands.items():
        assert f'{flag} needs the rule tally, as sprod' in command.communicate(timeout=60)[1]
        assert command.returncode == 2
    assert probe.status(swarm)['resets'] == []


@pytest.mark.parametrize('executor', [new_executor, SingleThreadedExecutor])
def test_the_ask_service_answers_and_gives_up_on_either_executor(probe, swarm, executor):
    keys = {'robots': 1, 'pooling': 'gossip', 'evidence_interval': 0, 'max_age': 3, 'swarm': swarm}
    keys['detector_error'] = 0.02  # So that even a busy machine has the answer within max_age.
    robot, executor = RobotNode(keys, namespace=f'{swarm}/a'), executor()
    executor.add_node(robot)
    seen = {(topic := f'{swarm}/a/evidence'): None}
    probe.create_timer(0.001, lambda: executor.spin_once(timeout_sec=0.005))
    detect(probe, seen)
    call = caller(probe, f'{swarm}/a/ask')
    ((success, message),) = replies(probe, call())
    assert (success, message[:49]) == (False, 'no answer after 3 s; waiting for: nobody has obse')
    calls, seen[topic] = [call(), call()], 'H2'
    assert replies(probe, *calls) == [(True, 'H2')] * 2
    executor.shutdown()
    robot.destroy_node()


def test_a_spare_coordinator_leaves_reset_to_the_leader_and_then_takes_over(node, probe, swarm):
    def serves(name):
        services = probe.get_service_names_and_types_by_node('coordinator', f'{swarm}/{name}')
        return f'{swarm}/reset' in dict(services)

    keys = QUICK | {'rule': 'ledger'}
    for name in 'ab':
        node('robot', name, **keys)
    coordinators = {name: node('coordinator', name, **keys) for name in ('one', 'two')}
    seen = {f'{swarm}/a/evidence': 'H1'}
    detect(probe, seen)
    names = {('coordinator', f'{swarm}/{name}') for name in coordinators}
    probe.until(lambda: names <= set(probe.get_node_names_and_namespaces()))
    probe.until(lambda: 'second coordinator' in probe.status(swarm)['dropped'])
    probe.until(lambda: probe.status(swarm)['decision'] and serves('one') != serves('two'))
    coordinators['one' if serves('one') else 'two'].kill()
    seen[f'{swarm}/a/evidence'] = 'H2'
    asker = Asker(probe, swarm)
    asker.ask(60)
    assert answers(probe, asker) == ['H2']


def test_a_callback_may_wait_for_the_answer_on_a_threaded_executor(node, probe, swarm):
    node('robot', 'a', robots=1, pooling='gossip', evidence_interval=0)
    detect(probe, {f'{swarm}/a/evidence': 'H2'})
    mission, executor, got = Node('mission'), MultiThreadedExecutor(3), []
    asker = Asker(mission, swarm)

    def tick():
        timer.cancel()
        asker.ask(50)
        got.append(wait_for(asker.poll).decision)

    timer = mission.create_timer(0.01, tick)
    executor.add_node(mission)

    def spin():
        while not got:
            executor.spin_once(0.05)

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    probe.until(lambda: got)
    thread.join()
    executor.shutdown()
    mission.destroy_node()
    assert got == ['H2']


def test_with_no_swarm_the_command_times_out_and_says_what_it_missed(ros_network, swarm):
    result = cli('ask', '--swarm', swarm, '--timeout', 0.5, '--json')
    answer = json.loads(result.stdout)
    assert (result.returncode, answer['decision']) == (1, None)
    assert answer['seconds'] >= 0.5
    assert f'a node that serves {swarm}/reset' in result.stderr


def test_bad_requests_are_refused(probe, refusal):
    assert 'timeout' in refusal('ask', '--timeout', 0)
    assert 'within' in refusal('ask', '--within', -1)
    assert 'subject' in refusal('ask', '--subject', 'a' * 201)
    assert 'cannot name a question' in refusal('ask', '--question', 'a/b')
    with pytest.raises(ValueError, match='call ask'):
        Asker(probe).poll()
    with pytest.raises(ValueError, match='timeout'):
        Asker(probe).ask(float('nan'))


def two_doors(folder):
    (folder / 'front.yaml').write_text('risk: 0.01')
    (folder / 'back.yaml').write_text('hypotheses: [open, shut]')
    return f'{folder}/front.yaml,{folder}/back.yaml'


def test_each_question_has_its_own_detector_decision_and_answer(node, probe, fork, swarm, tmp_path):
    keys = QUICK | {'questions': two_doors(tmp_path)}
    node('robot', 'a', '-r', 'evidence:=camera', '-r', 'back/evidence:=rear', **keys)
    node('robot', 'b', **keys)
    node('coordinator', **keys)
    seen = {'camera': 'H1', 'front/evidence': 'H2', 'rear': 'shut'}
    detect(probe, {f'{swarm}/a/{topic}': name for topic, name in seen.items()})
    topics = [f'{swarm}/b{question}/decision' for question in ('', '/front', '/back')]
    probe.until(lambda: [probe.latest(topic) for topic in topics] == ['H1', 'H2', 'shut'])
    answer = json.loads(asked(probe, fork, '--swarm', swarm, '--question', 'back', '--json'))
    assert answer['decision'] == 'shut'
    assert replies(probe, caller(probe, f'{swarm}/b/front/ask')()) == [(True, 'H2')]
    watch = fork('watch', '--swarm', swarm, '--question', 'back')
    assert probe.line(watch.stdout, 'decided shut')


def test_on_udp_a_robot_in_a_domain_of_its_own_is_asked_what_only_another_sees(
    node, probe, fork, swarm, tmp_path
):
    keys = loopback_keys(tmp_path) | QUICK | {'swarm': swarm, 'questions': two_doors(tmp_path)}
    # The next two must be free too, and Linux hands out none so high.
    keys['link_port'] = 62_000 + keys['link_port'] % 1000 * 3
    node('robot', 'a', **keys)
    flags = [f'--{key}={value}' for key, value in keys.items()]
    with private_network(4) as elsewhere:
        fork('node', 'robot', *flags, '--ros-args', '-r', '__ns:=/b', env=elsewhere)
        detect(probe, {f'{swarm}/a/back/evidence': 'open'})
        where = '--swarm', swarm, '--questions', keys['questions'], '--question', 'back'
        assert asked(probe, fork, *where, env=elsewhere) == 'open\n'
    assert 'wrong key' not in probe.status(f'{swarm}/back')['dropped']


def test_the_example_missions_survey_the_sites_and_gather_at_the_best(
    node, probe, start, swarm, tmp_path
):
    keys = QUICK | {'robots': 3, 'pooling': 'gossip', 'hypotheses': '[north, east, south]'}
    logs = [tmp_path / name for name in 'abc']
    for log in logs:
        node('robot', log.name, **keys)
        command = [sys.executable, ROOT / 'examples' / 'mission.py', '--ros-args']
        command += ['-r', f'__ns:={swarm}/{log.name}', '-p', f'swarm:={swarm}']
        with log.open('w') as file:
            start([*command, '-p', 'period:=0.05', '-p', f'asks:={log.name == "b"}'], stderr=file)
    arrival = 'arrived at the winner, east\n'
    probe.until(lambda: all(arrival in log.read_text() for log in logs), 180)
    said = ''.join(log.read_text() for log in logs)
    assert set(re.findall(r'exploring (\w+)', said)) == {'north', 'east', 'south'}
    assert set(re.findall(r'winner, (\w+)', said)) == {'east'}
    assert probe.status(swarm)['resets'] == []


def test_an_answer_to_another_question_than_the_scenarios_is_refused(
    node, probe, fork, swarm, tmp_path
):
    for name in 'ab':
        node('robot', name, pooling='gossip', hypotheses='open,shut', **QUICK)
    detect(probe, {f'{swarm}/{name}/evidence': 'shut' for name in 'ab'})
    (scenario := tmp_path / 'door.yaml').write_text('hypotheses: [open, shut]')
    assert asked(probe, fork, scenario, '--swarm', swarm) == 'shut\n'
    scenario.write_text('hypotheses: [cat, dog]')
    process = fork('ask', scenario, '--swarm', swarm)
    probe.until(lambda: process.poll() is not None, 90)
    out, err = process.communicate()
    assert (process.returncode, out) == (2, '')
    assert 'cat, dog' in err


def test_a_scenario_that_promises_more_than_the_robots_is_refused(
    node, probe, fork, swarm, tmp_path
):
    for name in 'ab':
        node('robot', name, pooling='gossip', hypotheses='open,shut', risk=0.01, **QUICK)
    detect(probe, {f'{swarm}/{name}/evidence': 'shut' for name in 'ab'})
    (scenario := tmp_path / 'door.yaml').write_text('risk: 0.01\ndetector_error: 0.5')
    process = fork('ask', scenario, '--swarm', swarm)
    probe.until(lambda: process.poll() is not None, 90)
    assert process.communicate() == ('shut\n', '')
    scenario.write_text('risk: 1.0e-9')
    process = fork('ask', scenario, '--swarm', swarm)
    probe.until(lambda: process.poll() is not None, 90)
    out, err = process.communicate()
    assert (process.returncode, out) == (2, '')
    assert f'risk: the scenario has 1e-09, but {swarm} answers with 0.01' in err
