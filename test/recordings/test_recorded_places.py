"""`replay` and `calibrate` with places: poses and 3D positions say what each reading is about."""

import json
import math
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from support.bags import POSES, STORE, full_name, message, write_bag
from support.recorded import HEADER, write_table

from pooling_swarm.cli import run_command
from pooling_swarm.protocol import GossipRobot
from pooling_swarm.protocol.detector_types import reader_for
from pooling_swarm.recordings.placing import placing_for
from pooling_swarm.recordings.recording import recording_of
from pooling_swarm.recordings.replay import replay
from pooling_swarm.recordings.topics import TOPICS
from pooling_swarm.scenario import Scenario, read_keys

TRUTHS = {'west': 'clear', 'east': 'blocked'}
ROBOTS = ('/alice', '/bob', '/carol')


@pytest.fixture
def places(tmp_path):
    path = tmp_path / 'places.yaml'
    path.write_text('west: {x: 0, y: 0, radius: 1}\neast: {polygon: [[9, -1], [11, -1], [10, 1]]}')
    return str(path)


def rounds(kind='PoseStamped', pose='pose', robots=ROBOTS):
    """Each robot spends 30 s at the west door, 5 s between the two, and 30 s at the east."""
    for second in range(65):
        x, seen = (0, 'clear') if second < 30 else (5, 'clear') if second < 35 else (10, 'blocked')
        for robot in robots:
            yield second, f'{robot}/{pose}', kind, (x, 0, 0)
            yield second + 0.1, f'{robot}/evidence', 'String', seen


def in_frame(frame, kind, value):
    return bytes(STORE.serialize_cdr(message(kind, value, frame), full_name(kind)))


def replayed(*sources, rules=None, **keys):
    return replay(sources, keys, rules).as_dict()


def subjects_in(bag, **keys):
    with recording_of([bag], TOPICS, pytest.fail, placing=placing_for(keys, None)) as recording:
        return dict(recording.subjects)


@pytest.mark.parametrize('kind', POSES)
def test_a_reading_is_about_the_place_in_view_under_every_rule(tmp_path, places, kind):
    bag = write_bag(tmp_path / 'bag', rounds(kind))
    result = replayed(bag, rules='tally,sprod', places=places)
    assert [each['verdicts'] for each in result['rules']] == [TRUTHS] * 2
    assert [each['dropped'] for each in result['detectors']] == [{'no place in view': 5}] * 3
    assert [each.split(', such as')[0] for each in result['warnings']] == [
        f'{robot} drops 5 for no place in view' for robot in ROBOTS
    ]


def test_without_places_poses_are_not_read_and_with_a_size_the_places_are_cells(tmp_path):
    bag = write_bag(tmp_path / 'bag', rounds())
    assert subjects_in(bag) == {'': 195}
    assert subjects_in(bag, place_size=4) == {'cell_0_0': 90, 'cell_1_0': 15, 'cell_2_0': 90}


@pytest.mark.parametrize('robots', [ROBOTS, ['']])
def test_poses_may_be_in_another_bag_and_make_no_robot_by_themselves(tmp_path, places, robots):
    messages = list(rounds(robots=robots))
    poses = [*messages[::2], (0, '/forklift/pose', 'PoseStamped', (0, 0, 0))]
    bags = write_bag(tmp_path / 'seen', messages[1::2]), write_bag(tmp_path / 'poses', poses)
    whole = write_bag(tmp_path / 'whole', messages)
    assert replayed(*bags, places=places) == replayed(whole, places=places)


@pytest.mark.parametrize('definitions', [True, False])
def test_a_3d_detection_is_about_the_place_that_holds_it(tmp_path, places, definitions):
    """The other place is in view and holds nothing, which only a pose can tell."""
    boxes = [('box', 0.9, 10, 0), ('box', 0.9, 50, 50)]
    seen = [(t, f'{r}/evidence', 'Detection3DArray', boxes) for t in range(90) for r in ROBOTS]
    poses = [(0, f'{robot}/pose', 'Odometry', (2, 0, math.pi)) for robot in ROBOTS]
    bags = [write_bag(tmp_path / f'{n}', each, 'sqlite3') for n, each in enumerate([poses, seen])]
    for bag in () if definitions else bags:
        with closing(sqlite3.connect(next(bag.glob('*.db3')))) as database, database:
            database.execute('DELETE FROM message_definitions')
    keys = {'places': places, 'pose_timeout': 0, 'view_angle': 1}
    assert replayed(*bags, **keys)['rules'][0]['verdicts'] == {'east': 'box', 'west': 'none'}
    assert subjects_in(bags[1], **keys) == {'east': 270}


def test_readings_go_where_a_robot_sends_them_and_are_dropped_as_it_drops_them(tmp_path, places):
    draws, messages = random.Random(1), []
    for second in range(400):
        x, y = draws.uniform(-4, 14), draws.uniform(-3, 3)
        choices = [
            ('pose', 'PoseStamped', (x, y, draws.uniform(-3, 3))),
            ('evidence', 'String', 'box'),
            ('likelihood', 'Detection3DArray', [('box', 0.9, x, y / 3)] * draws.randrange(2)),
        ]
        topic, kind, value = draws.choice(choices)
        messages.append((second, f'/alice/{topic}', kind, value))
    keys = {'places': places, 'view_range': 4, 'view_angle': 2, 'hypotheses': 'box,none'}
    robot = GossipRobot('/alice', Scenario(**keys, pooling='gossip', simulated_sensors=False))
    dropped, counted = Counter(), Counter()
    robot.incidents.note = lambda rejection, now: dropped.update([rejection.reason])
    robot.agent.update = lambda observed, time: counted.update([observed.subject])
    for now, _, kind, value in messages:
        if kind in POSES:
            robot.on_position(*value[:2], now, value[2])
        else:
            reader_for(full_name(kind), dict)(robot, message(kind, value), now)
    bag = write_bag(tmp_path / 'bag', messages)
    assert subjects_in(bag, **keys) == counted
    assert replayed(bag, **keys)['detectors'][0]['dropped'] == dropped
    assert (set(counted), set(dropped)) == ({'west', 'east'}, {'no pose', 'no place in view'})


@pytest.mark.parametrize(
    ('pose', 'words'),
    [
        (('amcl_pose', 'PoseStamped', (0, 0, 0)), 'none had come on */pose'),
        (('pose', 'String', 'here'), 'none had come on */pose'),
        (('pose', 'PoseStamped', (math.nan, 0, 0)), 'invalid position'),
        (('pose', 'Odometry', in_frame('odom', 'Odometry', (0, 0, 0))), "is in 'odom'"),
        (('pose', 'PoseStamped', (5, 0, 0)), 'within view_range'),
    ],
)
def test_a_bag_in_which_nothing_has_a_place_is_refused_with_the_cause(
    tmp_path, places, refusal, pose, words
):
    messages = [(0, f'/alice/{pose[0]}', *pose[1:]), (1, '/alice/evidence', 'String', 'clear')]
    assert words in refusal('replay', write_bag(tmp_path / 'bag', messages), '--places', places)


@pytest.mark.parametrize('command', ['replay', 'calibrate'])
def test_a_flag_of_places_that_would_change_nothing_is_refused(tmp_path, places, refusal, command):
    truth = write_table(tmp_path / 'truth.csv', ('subject', 'truth'), TRUTHS.items())
    table = write_table(tmp_path / 'seen.csv', HEADER, [(0, 'alice', 'west', 'clear')])
    named = [(0, '/alice/observation', 'KeyValue', ('west', 'clear'))]
    located = [(0, '/alice/evidence', 'Detection3D', ('blocked', 0.9, 10, 0))]
    named, located, walked = (
        write_bag(tmp_path / str(n), each) for n, each in enumerate([named, located, rounds()])
    )
    for source, flags in [
        (table, ['--places', places]),
        (named, ['--place-size', 1]),
        (walked, ['--view-range', 1]),
        (walked, ['--poses', '*/pose']),
        (walked, ['--places', places, '--keepout', 'blocked']),
        (walked, ['--places', places, '--max-subjects', 1]),
        (located, ['--places', places, '--pose-timeout', 0]),
    ]:
        assert f'{flags[-2]} is not allowed' in refusal(command, source, '--truth', truth, *flags)


def test_a_files_places_get_a_warning_where_subjects_are_named(tmp_path, places):
    table = write_table(tmp_path / 'seen.csv', HEADER, [(0, 'alice', 'west', 'clear')])
    assert replayed(table, places=places)['warnings'][0].startswith('places: not played')


def test_a_fleets_keepout_is_not_blamed_on_the_radio(tmp_path, places):
    bag = write_bag(tmp_path / 'bag', rounds())
    result = replayed(bag, places=places, hypotheses='clear,blocked', keepout='blocked')
    assert result['warnings'][0] == 'keepout: not played; it has no bearing on a recording'


def test_the_truth_counts_from_the_first_reading_even_if_that_is_dropped(tmp_path, places):
    early = [(-50, '/alice/pose', 'PoseStamped', (5, 0, 0)), (-40, '/bob/evidence', 'String', 'x')]
    bag = write_bag(tmp_path / 'bag', [*early, *rounds()])
    assert replayed(bag, places=places)['duration'] == pytest.approx(104.1)


def test_calibration_takes_its_spells_by_place_and_hands_the_keys_on(tmp_path, capsys):
    truths, messages = {f'cell_{n}_0': ('clear', 'blocked')[n % 2] for n in range(44)}, []
    for n, truth in enumerate(truths.values()):
        for robot in ROBOTS:
            messages.append((20 * n, f'{robot}/amcl_pose', 'PoseWithCovarianceStamped', (n, 0, 0)))
            messages += [(20 * n + t, f'{robot}/evidence', 'String', truth) for t in range(1, 20)]
    bag, out = write_bag(tmp_path / 'bag', messages), tmp_path / 'fleet.yaml'
    truth = write_table(tmp_path / 'truth.csv', ('subject', 'truth'), truths.items())
    both = [bag, '--truth', truth, '--poses', '*/amcl_pose', '--json']
    flags = ['--place-size', 1, '--pose-timeout', 0, '--max-wrong', 0.1, '--out', out]
    assert run_command(list(map(str, ['calibrate', *both, *flags]))) == 0
    assert json.loads(capsys.readouterr().out)['spells'] == 44
    assert read_keys(str(out)).items() >= {'place_size': 1, 'pose_timeout': 0}.items()
    assert run_command(list(map(str, ['replay', *both, '--scenario', out]))) == 0
    assert json.loads(capsys.readouterr().out)['rules'][0]['subjects']['right'] == 44
