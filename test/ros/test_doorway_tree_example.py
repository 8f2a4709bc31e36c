"""The steps of docs/warehouse.md, from a places file to the example's behaviour tree."""

import sys

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from std_msgs.msg import String
from support.helpers import ROOT

PLACES = """
door_7: {x: 1, y: 2, radius: 0.5}
aisle_2: {polygon: [[4, 0], [12, 0], [12, 1.5], [4, 1.5]]}
"""
FLEET = """
robots: 3
pooling: gossip
hypotheses: [clear, blocked]
places: places.yaml
keepout: [blocked]
view_range: 2
view_angle: 1.2
pose_timeout: 0
"""


def test_the_tree_of_a_robot_that_never_saw_the_door_follows_it(
    probe, fork, start, swarm, tmp_path
):
    pytest.importorskip('py_trees')
    (tmp_path / 'places.yaml').write_text(PLACES)
    (tmp_path / 'fleet.yaml').write_text(FLEET)
    keys = [tmp_path / 'fleet.yaml', '--swarm', swarm, '--evidence-interval', 0.2]
    for name in ('alice', 'bob', 'carol'):
        remaps = ['-r', f'__ns:={swarm}/{name}', '-r', 'pose:=amcl_pose']
        fork('node', 'robot', *keys, '--ros-args', *remaps)
    example = [sys.executable, ROOT / 'examples' / 'doorway_tree.py']
    tree = start([*example, '--ros-args', '-r', f'__ns:={swarm}/carol'])
    probe.line(tree.stderr, 'door_7 is clear?')

    pose, seen = PoseWithCovarianceStamped(), String()
    pose.header.frame_id, pose.pose.pose.position.y = 'map', 2.0
    outlets = [
        (probe.create_publisher(type(message), f'{swarm}/{name}/{topic}', 10), message)
        for name in ('alice', 'bob')
        for topic, message in (('amcl_pose', pose), ('evidence', seen))
    ]
    seen.data = 'clear'
    probe.create_timer(0.1, lambda: [outlet.publish(message) for outlet, message in outlets])
    probe.line(tree.stderr, 'going through door_7')
    seen.data = 'blocked'
    probe.line(tree.stderr, 'going round')
