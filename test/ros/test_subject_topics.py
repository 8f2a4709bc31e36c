"""Robot nodes with subjects and places, as a user's detector, AMCL and Nav2 meet them."""

import json
import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from std_msgs.msg import String
from support.link_lab import loopback_keys
from visualization_msgs.msg import MarkerArray

DOORS = {'hypotheses': '[clear, blocked]', 'evidence_interval': 0.05}
ALONE = DOORS | {'robots': 1, 'pooling': 'gossip'}
NAVIGATING = ALONE | {'keepout': '[blocked]'}
PLACES = """
east: {x: 6, y: 1, radius: 0.5}
aisle: {polygon: [[-4, 0], [-2, 0], [-2, 1], [-4, 1]]}
"""
# That of Nav2's keepout filter, of its map server and of AMCL.
NAV2 = QoSProfile(
    depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL, reliability=ReliabilityPolicy.RELIABLE
)
ODD_NAMES = ['007', 'no', 'tür [red]/2', ' {a: 1} ']


@pytest.fixture
def places(tmp_path):
    (file := tmp_path / 'places.yaml').write_text(PLACES)
    return file


def last(probe, topic, kind):
    return probe.until(lambda: probe.heard(topic, kind, NAV2))[-1]


def answers(probe, robot):
    statuses = last(probe, f'{robot}/verdicts', DiagnosticArray).status
    return {each.name: each.message for each in statuses}


def health(probe, robot):
    def ours():
        heard = probe.heard('/diagnostics', DiagnosticArray, 100)
        return [each.status[0] for each in heard if each.status[0].name.endswith(f'{robot}/robot')]

    return probe.until(ours)[-1]


def dropped(probe, robot, why):
    figures = {each.key: each.value for each in health(probe, robot).values}
    return int(figures.get(f'dropped: {why}', 0))


def pose(kind, x, y, frame='map', yaw=0.0):
    message = kind()
    message.header.frame_id = frame
    inner = getattr(message.pose, 'pose', message.pose)
    inner.position.x, inner.position.y = float(x), float(y)
    inner.orientation.z, inner.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def stream(probe, topic, messages, qos=10):
    """Publishes whatever the list then holds, twenty times a second."""
    outlet = probe.create_publisher(type(messages[0]), topic, qos)
    probe.create_timer(0.05, lambda: [outlet.publish(each) for each in messages])
    return messages


def cost_at(mask, x, y):
    """As Nav2's filter looks a point up. It takes no notice of the origin's rotation."""
    info, corner = mask.info, mask.info.origin.position
    column, row = int((x - corner.x) / info.resolution), int((y - corner.y) / info.resolution)
    assert 0 <= column < info.width
    assert 0 <= row < info.height
    return mask.data[row * info.width + column]


def closed_area(mask):
    assert set(mask.data) <= {0, 100}
    return np.count_nonzero(mask.data) * mask.info.resolution**2


@pytest.mark.parametrize('way', ['coordinator', 'gossip', 'udp'])
def test_a_robot_learns_of_subjects_that_only_another_saw(way, node, fork, probe, swarm, tmp_path):
    keys = DOORS | {'robots': 2, 'risk': 0.01}
    keys |= loopback_keys(tmp_path) if way == 'udp' else {'pooling': way}
    _, blind = (node('robot', name, **keys) for name in 'ab')
    if way == 'coordinator':
        node('coordinator', robots=2, hypotheses=keys['hypotheses'])
    truth = dict(zip(ODD_NAMES, ['blocked', 'clear'] * 2, strict=True))
    seen = [KeyValue(key=name, value=value) for name, value in truth.items()]
    looks = stream(probe, f'{swarm}/a/observation', [*seen, KeyValue(key='a\nb', value='clear')])
    probe.until(lambda: answers(probe, f'{swarm}/b') == truth)
    assert probe.until(lambda: dropped(probe, f'{swarm}/a', 'invalid subject'))
    looks.pop()

    status = last(probe, f'{swarm}/b/verdicts', DiagnosticArray).status[0]
    fields = {each.key: each.value for each in status.values}
    assert (fields['leaning'], fields['witnesses']) == (truth[status.name], '1')
    assert (float(fields['progress']), fields['waiting_for']) == (1, '')
    assert float(fields['age']) >= 0 < int(fields['observations'])
    assert probe.until(lambda: probe.latest(f'{swarm}/b/explore')) in truth

    asking = fork('ask', '--swarm', swarm, '--subject', '007')
    assert probe.line(asking.stdout) == 'blocked\n'
    probe.until(lambda: health(probe, f'{swarm}/b').level == DiagnosticStatus.OK)
    assert json.loads(last(probe, f'{swarm}/b/decision_info', String).data)['waiting_for'] == ''
    probe.until(lambda: probe.status(swarm)['waiting_for'] == '')
    blind.kill()
    assert 'WARN' not in blind.communicate()[1]


def test_a_latched_pose_closes_a_door_in_the_mask_and_on_nav2s_map(node, probe, swarm, places):
    robot = f'{swarm}/a'
    amcl = probe.create_publisher(PoseWithCovarianceStamped, f'{robot}/pose', NAV2)
    amcl.publish(pose(PoseWithCovarianceStamped, 5, 1))
    node('robot', 'a', places=places, pose_timeout=0, **NAVIGATING)

    def mask():
        return last(probe, f'{robot}/keepout_mask', OccupancyGrid)

    assert answers(probe, robot) == {'east': '', 'aisle': ''}
    assert (closed_area(mask()), mask().header.frame_id) == (0, 'map')
    probe.until(lambda: health(probe, robot).level == DiagnosticStatus.OK)
    looks = stream(probe, f'{robot}/evidence', [String(data='blocked')])
    probe.until(lambda: answers(probe, robot) == {'east': 'blocked', 'aisle': ''})
    assert probe.until(lambda: closed_area(mask())) == pytest.approx(math.pi / 4, rel=0.15)
    assert (cost_at(mask(), 6.4, 1), cost_at(mask(), 5.4, 1)) == (100, 0)
    assert cost_at(mask(), -3, 0.5) == 0
    probe.until(lambda: probe.latest(f'{robot}/explore') == 'aisle')

    def labels():
        return {each.text for each in last(probe, f'{robot}/markers', MarkerArray).markers}

    probe.until(lambda: labels() >= {'east\nblocked', 'aisle\nunseen'})

    floor = OccupancyGrid(data=[0] * 200 * 80)
    floor.header.frame_id, info = 'hall', floor.info
    info.width, info.height, info.resolution = 200, 80, 0.125
    info.origin = pose(PoseStamped, -10, -3, yaw=0.5).pose
    probe.create_publisher(OccupancyGrid, f'{robot}/map', NAV2).publish(floor)
    probe.until(lambda: mask().header.frame_id == 'hall')
    ours = mask().info
    assert (ours.width, ours.height, ours.resolution) == (200, 80, 0.125)
    assert ours.origin.position == info.origin.position
    assert (cost_at(mask(), 6.4, 1), cost_at(mask(), 5.3, 1)) == (100, 0)

    looks[:] = [String(data='clear')]
    probe.until(lambda: not closed_area(mask()))


def test_evidence_is_dropped_without_a_place_in_view(node, probe, swarm, places):
    robot = f'{swarm}/a'
    process = node('robot', 'a', places=places, pose_timeout=0.5, view_angle=1.5, **ALONE)
    stream(probe, f'{robot}/evidence', [String(data='blocked')])
    poses = stream(probe, f'{robot}/pose', [pose(Odometry, 5, 1, 'odom')], qos_profile_sensor_data)
    assert "'odom'" in probe.line(process.stderr, 'another frame')
    assert probe.until(lambda: dropped(probe, robot, 'no pose'))
    poses[:] = [pose(Odometry, 5, 1, yaw=math.pi)]
    assert probe.until(lambda: dropped(probe, robot, 'no place in view'))
    poses.clear()
    probe.until(lambda: 'stale' in health(probe, robot).message)
    verdicts = last(probe, f'{robot}/verdicts', DiagnosticArray).status
    assert {each.values[0].value for each in verdicts} == {''}
    poses[:] = [pose(Odometry, -1, 0.5, yaw=math.pi)]
    probe.until(lambda: answers(probe, robot) == {'east': '', 'aisle': 'blocked'})


def test_place_size_makes_a_subject_of_the_cell_underfoot(node, probe, swarm):
    robot = f'{swarm}/a'
    node('robot', 'a', place_size=2, **NAVIGATING)
    stream(probe, f'{robot}/pose', [pose(PoseStamped, 5, -0.5)])
    stream(probe, f'{robot}/evidence', [String(data='blocked')])
    probe.until(lambda: answers(probe, robot) == {'cell_2_-1': 'blocked'})
    probe.until(lambda: closed_area(last(probe, f'{robot}/keepout_mask', OccupancyGrid)))
    mask = last(probe, f'{robot}/keepout_mask', OccupancyGrid)
    assert (closed_area(mask), cost_at(mask, 4.1, -1.9)) == (pytest.approx(4), 100)


def test_places_and_then_a_new_door_come_by_parameter(node, probe, swarm, places):
    robot = f'{swarm}/a'
    node('robot', 'a', **ALONE)
    assert probe.set(f'{robot}/robot', 'places', str(places)).successful
    probe.until(lambda: answers(probe, robot).keys() == {'east', 'aisle'})
    places.write_text(PLACES + 'new: {x: 20, y: 20}')
    refusal = probe.set(f'{robot}/robot', 'places', str(places))
    assert not refusal.successful
    assert 'radius' in refusal.reason
    places.write_text(PLACES + 'new: {x: 20, y: 20, radius: 1}')
    assert probe.set(f'{robot}/robot', 'places', str(places)).successful
    stream(probe, f'{robot}/pose', [pose(PoseStamped, 19, 20)])
    stream(probe, f'{robot}/evidence', [String(data='blocked')])
    probe.until(lambda: answers(probe, robot).get('new') == 'blocked')
    assert cost_at(last(probe, f'{robot}/keepout_mask', OccupancyGrid), 20, 20) == 0
