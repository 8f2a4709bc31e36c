"""The patrol that Gazebo plays, without Gazebo."""

import math
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.places.shapes import distances
from pooling_swarm.ros.arena.passage import PassageReader
from pooling_swarm.ros.gazebo.sdf import world_text
from pooling_swarm.ros.gazebo.story import Story
from pooling_swarm.worlds.arena.doorways import Box, Viewpoints

TASK = Scenario.load('doorways', seed=1)
BEFORE_THE_DOOR = 0.0, 0.6, math.pi / 2
# Each is the x of its two ends, and its y.
WALLS = [(-2, -0.18, 0.88), (0.18, 2, 0.88)]
BOX, POLE, HALF_A_BOX = (-0.11, 0.11, 0.83), (-0.01, 0.01, 0.9), (0.02, 0.11, 0.85)


def scan_of(faces, pose=BEFORE_THE_DOOR, beams=360, reach=3.0):
    x, y, heading = pose
    ranges = []
    for angle in heading + 0.001 + math.tau / beams * np.arange(beams):
        gaps = ((level - y) / math.sin(angle) for _, _, level in faces)
        hits = [
            gap
            for gap, (west, east, _) in zip(gaps, faces, strict=True)
            if 0 < gap <= reach and west <= x + gap * math.cos(angle) <= east
        ]
        ranges.append(min(hits, default=math.inf))
    return SimpleNamespace(
        angle_min=0.001,
        angle_increment=math.tau / beams,
        range_min=0.0,
        range_max=reach,
        ranges=ranges,
    )


def read(scan, pose=BEFORE_THE_DOOR, scenario=TASK):
    reader = PassageReader(scenario)
    return reader.on_scan(scan, 5.0) | reader.on_pose(*pose, 5.0)


@pytest.mark.parametrize('beams', [24, 360])
@pytest.mark.parametrize('pose', [BEFORE_THE_DOOR, (0.05, 0.62, -2.0), (-0.1, 0.65, 0.3)])
def test_a_doorway_is_read_from_any_heading(pose, beams):
    assert read(scan_of(WALLS, pose, beams), pose) == {'north_door': 'clear'}
    assert read(scan_of([*WALLS, BOX], pose, beams), pose) == {'north_door': 'blocked'}


@pytest.mark.parametrize(
    ('thing', 'state'),
    [(POLE, 'clear'), ((-0.11, 0.11, 1.2), 'clear'), (HALF_A_BOX, None), ((-0.1, 0.1, 0.7), None)],
    ids=['a pole', 'a box behind it', 'half a box', 'something that hides it'],
)
def test_only_what_fills_a_doorway_blocks_it(thing, state):
    assert read(scan_of([*WALLS, thing])).get('north_door') == state


@pytest.mark.parametrize('ranges', [[math.nan] * 360, [0.0] * 360, [-math.inf] * 360, []])
def test_a_failed_lidar_says_nothing(ranges):
    scan = scan_of(WALLS)
    scan.ranges = ranges
    assert read(scan) == {}


def test_a_doorway_beyond_the_lidar_or_the_view_is_not_clear():
    assert read(scan_of(WALLS, reach=0.15)) == {}
    assert read(scan_of(WALLS, (0, 0.3, 0)), (0, 0.3, 0)) == {}


def test_a_turned_lidar_is_read_as_lidar_angle_says():
    scan = scan_of([*WALLS, BOX], (0.0, 0.6, math.pi / 2 + 3))
    assert read(scan, scenario=TASK.replace(lidar_angle=3)) == {'north_door': 'blocked'}


@pytest.mark.parametrize('lag', [-3, 0, 3])
def test_it_looks_once_a_second_whether_poses_come_early_or_late(lag):
    reader, scan, looks = PassageReader(TASK), scan_of(WALLS), []
    for tenth in range(10, 60):
        looks.append(reader.on_scan(scan, tenth / 10))
        looks.append(reader.on_pose(*BEFORE_THE_DOOR, (tenth - lag) / 10))
    assert sum(map(bool, looks)) in (4, 5)


def test_a_scan_with_no_pose_of_its_moment_is_dropped():
    reader = PassageReader(TASK)
    reader.on_pose(*BEFORE_THE_DOOR, 1.0)
    assert reader.on_scan(scan_of(WALLS), 5.0) == {}
    assert reader.on_pose(math.nan, 0, 0, 5.0) == reader.on_pose(*BEFORE_THE_DOOR, 5.5) == {}


def test_each_doorway_has_two_robots_and_the_box_comes_and_goes():
    assert [Viewpoints(TASK).beat(slot) for slot in range(4)] == [[0, 1], [1, 2], [2, 3], [3, 0]]
    box = Box(TASK)
    gaps = distances(box.place, np.array([box.at(seconds) for seconds in (0, 30, 60)]))
    assert list(gaps > max(box.size) / 2) == [True, False, True]


def test_no_name_of_a_place_is_written_into_the_world(tmp_path):
    name, places = '</model><x>&', tmp_path / 'places.yml'
    places.write_text(f'"{name}": {{x: 0, y: 0.9, radius: 0.15}}')
    scenario = TASK.replace(places=places, box_place=name, robots=1)
    text = world_text(scenario, window=False, real_time_factor=1)
    models = {each.get('name') for each in ElementTree.fromstring(text).iter('model')}
    assert models == {'warehouse', 'pooling_swarm_floor', 'pooling_swarm_box', 'robot_0'}
    assert '<x>' not in text


@pytest.mark.parametrize(
    ('keys', 'blamed'),
    [
        ({'box_place': 'back_door'}, 'box_place'),
        ({'box_out': 10}, 'box_out'),
        ({'robots': 5}, 'robots'),
        ({'hypotheses': ['open', 'blocked']}, 'hypotheses'),
        ({'keepout': ['clear']}, 'keepout'),
        ({'world_file': None}, 'world_file'),
        ({'arena_size': 1}, 'arena_size'),
        ({'view_range': 0.1}, 'view_range'),
        ({'view_range': 2}, 'view_range'),
    ],
)
def test_a_patrol_that_cannot_be_played_is_refused(keys, blamed):
    with pytest.raises(InputError, match=blamed):
        TASK.replace(**keys)


def test_the_story_needs_a_blind_robot_to_close_and_then_open():
    story = Story('door', ['/a', '/b'])
    story.on_observation('/a', 'door', 'clear', 1)
    story.on_observation('/b', 'other', 'blocked', 1)
    story.on_mask('/b', True, 2)
    story.on_mask('/b', False, 3)
    story.on_box(True, 4)
    story.on_mask('/a', True, 5)
    assert story.missing == 'b did not close door while it was blocked'
    story.on_mask('/b', True, 6)
    story.on_box(False, 7)
    assert story.missing == 'b did not open door once it was clear'
    story.on_mask('/b', False, 8)
    assert story.missing == ''
    story.on_observation('/b', 'door', 'clear', 9)
    assert story.missing == 'every robot has seen door for itself'
