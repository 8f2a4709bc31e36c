"""The steps of docs/detectors.md, from the example's bag to live robots."""

import sys

import pytest
from support.forks import cli_json
from support.helpers import ROOT

EXAMPLE = [sys.executable, ROOT / 'examples' / 'room.py']
ROBOTS = ('alice', 'bob', 'carol')


@pytest.mark.slow
def test_robots_calibrated_on_the_bag_tell_an_empty_room_from_a_person(
    probe, fork, start, swarm, tmp_path
):
    bag, scenario = tmp_path / 'room', tmp_path / 'room.yaml'
    assert start([*EXAMPLE, 'bag', bag]).wait(120) == 0
    flags = ['--topics', '*/yolo/detections', '--truth', bag / 'truth.csv', '--out', scenario]
    result = cli_json('calibrate', bag, *flags, '--max-wrong', 0.05)
    assert result['held_out']['right'] > result['uncalibrated']['right']

    keys = [scenario, '--pooling', 'gossip', '--robots', 3, '--swarm', swarm]
    for name in ROBOTS:
        remaps = ['-r', f'__ns:={swarm}/{name}', '-r', 'evidence:=yolo/detections']
        fork('node', 'robot', *keys, '--ros-args', *remaps)

    def decisions():
        return {probe.latest(f'{swarm}/{name}/decision') for name in ROBOTS}

    for truth in ('none', 'person'):
        room = start([*EXAMPLE, 'live', truth, '--ros-args', '-r', f'__ns:={swarm}'])
        probe.until(lambda truth=truth: decisions() == {truth}, 180)
        room.kill()
    said = [each.data for each in probe.heard(f'{swarm}/alice/decision') if each.data]
    assert said[0] == 'none'
