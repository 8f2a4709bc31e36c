"""Robot nodes whose gossip travels as packets."""

import os
import random
import runpy
import sys
import tty
from contextlib import suppress

import pytest
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String, UInt8MultiArray
from support.helpers import ROOT
from support.line_lab import run_line
from support.link_lab import loopback_keys
from support.radio_lab import require_namespaces

from pooling_swarm.ros.asker import Asker

EXAMPLE = ROOT / 'examples' / 'serial_radio.py'
QUICK = {'robots': 2, 'evidence_interval': 0}


def decide(probe, swarm):
    """Only alice sees anything, so bob can learn it only over the link."""
    evidence = probe.matched_publisher(f'{swarm}/alice/evidence')
    probe.create_timer(0.05, lambda: evidence.publish(String(data='H2')))
    owners = [f'{swarm}/alice', f'{swarm}/bob', swarm]
    probe.until(lambda: {probe.latest(f'{each}/decision') for each in owners} == {'H2'})
    assert probe.count_publishers(f'{swarm}/opinions') == 0
    asker = Asker(probe, swarm)
    asker.ask(60)
    assert probe.until(asker.poll, 90).decision == 'H2'


@pytest.mark.slow
def test_a_line_of_robots_decides_resets_and_mends_over_udp():
    require_namespaces()
    steps = run_line(4, 0.2, 2)
    assert 'seconds to agree, once mended' in steps
    assert steps['bytes a second sent by a robot'] > 0


def test_robots_in_one_domain_share_an_interface_and_one_swarm_topics(node, probe, swarm, tmp_path):
    keys = loopback_keys(tmp_path) | QUICK
    alice, _ = (node('robot', name, **keys) for name in ('alice', 'bob'))
    decide(probe, swarm)

    def speakers():
        publishers = probe.get_publishers_info_by_topic(f'{swarm}/status')
        return {each.node_namespace for each in publishers}

    probe.until(lambda: speakers() == {f'{swarm}/alice'})
    alice.kill()
    probe.until(lambda: f'{swarm}/bob' in speakers())
    assert (tmp_path / 'swarm.key').read_text().strip() not in ''.join(alice.communicate())


@pytest.mark.parametrize(
    ('role', 'keys', 'said'),
    [
        ('robot', {'link': 'udp'}, 'link_interface: no value'),
        ('robot', {'link': 'udp', 'link_interface': 'lo'}, 'link_key_file: no value'),
        ('robot', {'link': 'topics', 'simulated_sensors': True}, 'needs link: dds'),
        ('coordinator', {'link': 'topics'}, 'need no coordinator'),
    ],
)
def test_a_node_refuses_a_link_that_it_cannot_use(node, role, keys, said):
    process = node(role, 'alice', robots=3, **keys)
    assert said in process.communicate(timeout=60)[1]
    assert process.returncode == 2


def test_a_best_effort_driver_is_heard(node, probe, swarm):
    sizes = []
    for name, other in (('alice', 'bob'), ('bob', 'alice')):
        node('robot', name, link='topics', packet_size=230, **QUICK)
        air = probe.create_publisher(
            UInt8MultiArray, f'{swarm}/{other}/radio/in', qos_profile_sensor_data
        )
        probe.create_subscription(
            UInt8MultiArray,
            f'{swarm}/{name}/radio/out',
            lambda packet, air=air: (sizes.append(len(packet.data)), air.publish(packet)),
            qos_profile_sensor_data,
        )
    decide(probe, swarm)
    assert max(sizes) <= 230


def test_the_serial_example_carries_a_decision_through_noise(node, probe, start, swarm):
    terminals, draws = [os.openpty(), os.openpty()], random.Random(0)
    for name, (near, far) in zip(('alice', 'bob'), terminals, strict=True):
        tty.setraw(far)
        os.set_blocking(near, False)
        node('robot', name, link='topics', **QUICK)
        place = ['-r', f'__ns:={swarm}/{name}', '-p', f'port:={os.ttyname(far)}']
        start([sys.executable, EXAMPLE, '--ros-args', *place])

    def carry():
        for (source, _), (sink, _) in (terminals, terminals[::-1]):
            with suppress(BlockingIOError):
                sent = os.read(source, 4096)
                noisy = bytes(byte ^ (draws.random() < 0.002) for byte in sent)
                os.write(sink, draws.randbytes(5) + noisy)

    timer = probe.create_timer(0.02, carry)
    decide(probe, swarm)
    assert not any('packet' in reason for reason in probe.status(swarm)['dropped'])
    timer.cancel()
    for end in (*terminals[0], *terminals[1]):
        os.close(end)


def test_the_serial_framing_loses_only_the_frames_that_noise_touches():
    example, draws = runpy.run_path(str(EXAMPLE)), random.Random(0)
    line, sound = b'', []
    for _ in range(500):
        packet = bytes(draws.choices(b'\xc0\xdb\xdc\xdd\x00\n', k=draws.randint(1, 250)))
        framed = example['frame'](packet)
        if draws.random() < 0.3:
            hit = draws.randrange(1, len(framed) - 1)
            framed = framed[:hit] + draws.choice([b'?', b'??', b'?\xc0']) + framed[hit + 1 :]
        else:
            sound.append(packet)
        line += draws.randbytes(draws.randrange(9)) + framed
    deframer = example['Deframer']()
    chunks = (line[at : at + 37] for at in range(0, len(line), 37))
    assert [packet for chunk in chunks for packet in deframer.feed(chunk)] == sound
