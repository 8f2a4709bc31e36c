"""Robots that are shut down cleanly. `robot_timeout` is so long that only a farewell can tell."""

import signal

import pytest
from std_msgs.msg import String, UInt8MultiArray
from std_srvs.srv import Trigger
from support.helpers import COMMAND
from support.link_lab import loopback_keys

KEYS = {'robots': 2, 'evidence_interval': 0, 'robot_timeout': 600}


@pytest.fixture
def fork(start):
    """Here it is a fresh interpreter, since these must end cleanly too."""
    return lambda *arguments: start([*COMMAND, *arguments])


def join_radios(probe, swarm):
    for name, other in ('ab', 'ba'):
        air = probe.create_publisher(UInt8MultiArray, f'{swarm}/{other}/radio/in', 100)
        probe.create_subscription(UInt8MultiArray, f'{swarm}/{name}/radio/out', air.publish, 100)


def stop(probe, process, how):
    process.send_signal(how)
    probe.until(lambda: process.poll() is not None)
    assert (process.returncode, 'Traceback' in process.stderr.read()) == (0, False)


@pytest.mark.parametrize('link', ['coordinator', 'dds', 'udp', 'topics'])
def test_a_robot_signs_off_and_the_other_decides_alone(node, probe, swarm, tmp_path, link):
    keys, question = KEYS | {'pooling': 'gossip', 'link': link}, ''
    if link == 'coordinator':  # Further questions sign off too.
        (tmp_path / 'door.yaml').write_text('risk: 0.01')
        keys, question = KEYS | {'questions': tmp_path / 'door.yaml'}, '/door'
        node('coordinator', **keys)
    elif link == 'udp':
        keys |= loopback_keys(tmp_path)
    elif link == 'topics':
        join_radios(probe, swarm)
    robots = {name: node('robot', name, **keys) for name in 'ab'}
    a, b, both = (f'{swarm}{name}{question}' for name in ('/a', '/b', ''))
    evidence = probe.matched_publisher(f'{a}/evidence')
    detector = probe.create_timer(0.05, lambda: evidence.publish(String(data='H2')))
    probe.until(lambda: {probe.latest(f'{each}/decision') for each in (a, b, both)} == {'H2'})
    detector.cancel()
    client = probe.create_client(Trigger, f'{b}/ask')
    probe.until(client.service_is_ready)
    call, last = client.call_async(Trigger.Request()), probe.status(both)['round'] + 5
    probe.until(lambda: probe.status(both)['round'] > last)
    stop(probe, robots['b'], signal.SIGTERM)
    probe.until(lambda: probe.latest(f'{b}/decision') == '' and call.done(), 10)
    assert not call.result().success
    assert call.result().message.startswith('the robot is shutting down')
    probe.until(lambda: probe.status(both)['members'] == [a], 10)
    assert probe.status(both)['decision'] == 'H2'
    stop(probe, robots['a'], signal.SIGINT)
    probe.until(lambda: {probe.latest(f'{each}/decision') for each in (a, both)} == {''}, 10)


def test_watch_names_a_robot_that_died_before_it_started(node, probe, fork, swarm):
    keys = {'robots': 2, 'robot_timeout': 1}
    node('coordinator', **keys)
    node('robot', 'ann', **keys)
    victim = node('robot', 'bob', **keys)
    probe.until(lambda: probe.status(swarm).get('live') == 2)
    victim.kill()
    probe.until(lambda: probe.status(swarm)['lost'] == [f'{swarm}/bob'])
    watch = fork('watch', '--swarm', swarm, '--seconds', 60)
    assert any(f'{swarm}/bob is lost' in line for line in watch.stdout)
