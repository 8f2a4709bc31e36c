"""Bags as the recorder leaves them: whole, split, compressed, unfinished or damaged."""

import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
import yaml
from support.bags import START, STORE, detectors, full_name, message, noisy, write_bag

from pooling_swarm.errors import InputError
from pooling_swarm.recordings.recording import recording_of
from pooling_swarm.recordings.topics import TOPICS

READINGS = list(detectors(4, 5, 4, noisy(0.3)))
SUFFIX = {'mcap': '.mcap', 'sqlite3': '.db3'}
storages = pytest.mark.parametrize('storage', SUFFIX)


def read(path, topics=TOPICS, warn=pytest.fail):
    with recording_of(path if isinstance(path, list) else [path], topics, warn) as recording:
        entries = [each for batch in recording.about('') for each in batch]
    return [(round(t, 6), robot, given) for t, robot, (_, given) in entries]


def as_read(readings):
    return [(round(t, 6), topic.rpartition('/')[0], value) for t, topic, _, value in readings]


def file_of(bag):
    return next(each for each in bag.iterdir() if each.name != 'metadata.yaml')


def change_database(bag, script):
    with closing(sqlite3.connect(file_of(bag))) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    ('storage', 'compression'),
    [(s, c) for s in SUFFIX for c in (None, 'file', 'message')] + [('mcap', 'storage')],
)
def test_a_bag_reads_the_same_however_it_is_stored_or_named(tmp_path, storage, compression):
    bag = write_bag(tmp_path / 'bag', READINGS, storage, compression)
    bag = bag.rename(tmp_path / 'run #2, 100%41?')
    assert read(bag) == read(file_of(bag)) == read(bag / 'metadata.yaml') == as_read(READINGS)
    (bag / 'metadata.yaml').unlink()
    assert read(bag) == read(file_of(bag)) == as_read(READINGS)


@storages
def test_a_split_bag_is_read_in_order_of_time_and_misses_no_file(tmp_path, storage):
    bag, names = tmp_path / 'bag', [f'bag_{n}{SUFFIX[storage]}' for n in range(12)]
    bag.mkdir()
    for n, name in enumerate(names):
        file_of(write_bag(tmp_path / str(n), READINGS[n::12], storage)).rename(bag / name)
    assert read(bag) == as_read(READINGS)
    listed = {'relative_file_paths': [f'bag/{name}' for name in names]}
    (bag / 'metadata.yaml').write_text(yaml.dump({'rosbag2_bagfile_information': listed}))
    assert read(bag) == as_read(READINGS)
    (bag / names[3]).unlink()
    with pytest.raises(InputError, match=f'{names[3]} is missing'):
        read(bag)


def test_an_mcap_file_cut_by_a_crash_is_read_as_far_as_it_goes(tmp_path):
    pictures = [(time, '/camera', 'String', 'x' * 50_000) for time, *_ in READINGS]
    bag, warnings = write_bag(tmp_path / 'bag', sorted(READINGS + pictures)), []
    file_of(bag).write_bytes(file_of(bag).read_bytes()[:2_500_000])
    reindexed = read(bag, warn=warnings.append)
    (bag / 'metadata.yaml').unlink()
    (bag / 'bag_1.mcap').touch()
    # Two whole chunks, of 21 pictures each.
    assert read(bag, warn=warnings.append) == reindexed == as_read(READINGS)[:41]
    assert ['never closed' in each for each in warnings] == [True, True, False]
    assert 'is empty' in warnings[2]


def test_rare_readings_are_found_among_many_chunks_of_pictures(tmp_path):
    pictures = [(time, '/camera', 'String', 'x' * 2**20) for time in range(9)]
    assert read(write_bag(tmp_path / 'bag', sorted(READINGS[:2] + pictures))) == as_read(
        READINGS[:2]
    )


def test_a_bag_for_each_robot_is_one_swarm(tmp_path):
    bags = [write_bag(tmp_path / str(n), READINGS[n::4]) for n in range(4)]
    assert read(bags) == read(tmp_path) == read([tmp_path, bags[0]]) == as_read(READINGS)


@pytest.mark.parametrize(('second_begins', 'robots'), [(1.5, 2), (100, 1)])
def test_bags_with_no_namespace_are_robots_if_they_overlap_and_else_sessions(
    tmp_path, second_begins, robots
):
    for name, start in (('a', 0), ('b', second_begins)):
        write_bag(tmp_path / name, [(start + t, '/evidence', 'String', 'x') for t in range(5)])
    found = read(tmp_path)
    assert (len(found), len({robot for _, robot, _ in found})) == (10, robots)


def test_an_mcap_file_with_no_chunks_may_be_out_of_order_and_have_unknown_types(tmp_path):
    def record(kind, *parts):
        body = b''.join(
            struct.pack('<I', len(each)) + each.encode() if isinstance(each, str) else each
            for each in parts
        )
        return struct.pack('<BQ', kind, len(body)) + body

    def said(seconds, name):
        data = bytes(STORE.serialize_cdr(message('String', name), full_name('String')))
        return record(5, struct.pack('<HIQQ', 1, 0, START + seconds * 10**9, 0), data)

    magic = b'\x89MCAP0\r\n'
    records = [
        record(1, 'ros2', ''),
        record(3, b'\1\0', full_name('String'), 'unknown', ''),
        record(4, b'\1\0\1\0', '/a/evidence', 'cdr', ''),
        *(said(0, 'x'), said(2, 'z'), said(1, 'y')),
        record(2, bytes(20)),
    ]
    (tmp_path / 'fast.mcap').write_bytes(magic + b''.join(records) + magic)
    assert read(tmp_path / 'fast.mcap') == [(0, '/a', 'x'), (1, '/a', 'y'), (2, '/a', 'z')]


def test_messages_left_in_a_write_ahead_log_are_read_and_the_bag_is_untouched(tmp_path):
    bag = write_bag(tmp_path / 'bag', READINGS[:4], 'sqlite3')
    with closing(sqlite3.connect(file_of(bag))) as database:
        database.executescript(
            'PRAGMA journal_mode=WAL; INSERT INTO messages (topic_id, timestamp, data) '
            'SELECT topic_id, timestamp + 1000000000, data FROM messages'
        )
        crashed = shutil.copytree(bag, tmp_path / 'crashed')
    (crashed / 'metadata.yaml').unlink()
    before = {each: each.read_bytes() for each in crashed.iterdir()}
    assert len(read(crashed)) == 8
    assert {each: each.read_bytes() for each in crashed.iterdir()} == before


VALUES = [
    ('String', 'b', 'b'),
    ('Bool', True, True),
    ('Byte', b'\0\1\0\0\xc8', 200),
    ('Char', 200, 200),
    ('Int8', -1, -1),
    ('UInt64', 2**63, 2**63),
    ('Float32MultiArray', [0.25, 0.75], [0.25, 0.75]),
    ('Float64MultiArray', [0.1, 0.9], [0.1, 0.9]),
    ('Classification', ('b', 0.9), [('b', 0.9)]),
    *(
        (f'Detection{d}D{array}', ('b', 0.9), [[('b', 0.9)]])
        for d in '23'
        for array in ('', 'Array')
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    'script',
    [
        '',
        'DROP TABLE message_definitions; UPDATE schema SET schema_version = 3',  # Humble.
        "UPDATE message_definitions SET encoding = 'unknown', encoded_message_definition = ''",
    ],
)
def test_every_type_is_read_with_or_without_its_definition(tmp_path, script):
    readings = [(n, f'/{kind}/evidence', kind, value) for n, (kind, value, _) in enumerate(VALUES)]
    bag = write_bag(tmp_path / 'bag', readings, 'sqlite3')
    change_database(bag, script)
    assert [given for *_, given in read(bag)] == [expected for *_, expected in VALUES]


def test_topics_choose_the_detectors_and_name_their_robots(tmp_path):
    topics = '/evidence', '/red/a/camera/labels', '/blue/b/camera/labels', '/a/old_evidence'
    bag = write_bag(tmp_path / 'bag', [(0, each, 'String', 'x') for each in topics])
    assert read(bag) == [(0, '/', 'x')]
    assert read(bag, ['/red/*/camera/labels']) == [(0, '/red/a', 'x')]
    with pytest.raises(InputError, match=r'one \* for the robot'):
        read(bag, ['labels'])


@storages
def test_a_bag_with_no_readings_is_refused_with_what_it_has(tmp_path, storage):
    readings = [(0, '/chatter', 'String', 'hello'), (0, '/a/evidence', 'Float64', 0.5)]
    with pytest.raises(InputError, match=r'no readings.*std_msgs/msg/Float64.*has /chatter'):
        read(write_bag(tmp_path / 'bag', readings, storage))


@storages
@pytest.mark.parametrize('compression', [None, 'file'])
@pytest.mark.parametrize(
    'harm', [lambda data: data[: len(data) // 2], lambda data: b'', lambda data: data[::-1]]
)
def test_a_damaged_file_is_named(tmp_path, storage, compression, harm):
    bag = write_bag(tmp_path / 'bag', READINGS, storage, compression)
    file_of(bag).write_bytes(harm(file_of(bag).read_bytes()))
    with pytest.raises(InputError, match=f'{file_of(bag).name} is damaged'):
        read(bag)
    (bag / 'metadata.yaml').unlink()
    with pytest.raises(InputError, match='is damaged'):
        read(bag, warn=print)


def test_other_damage_and_other_files_are_refused(tmp_path):
    bag = write_bag(tmp_path / 'bag', [(0, '/a/evidence', 'String', b'\0\1\0\0\xff\xff')])
    with pytest.raises(InputError, match='/a/evidence cannot be read'):
        read(bag)
    (bag / 'metadata.yaml').write_text('rosbag2_bagfile_information: [')
    with pytest.raises(InputError, match=r'metadata\.yaml is damaged'):
        read(bag)
    (tmp_path / 'empty').mkdir()
    with pytest.raises(InputError, match='not a ROS 2 bag'):
        read(tmp_path / 'empty')
    with pytest.raises(InputError, match='does not exist'):
        read(tmp_path / 'none')


def test_metadata_neither_doubles_a_file_nor_hides_one(tmp_path):
    bag, warnings = write_bag(tmp_path / 'bag', READINGS), []
    described = yaml.safe_load((bag / 'metadata.yaml').read_text())
    described['rosbag2_bagfile_information']['relative_file_paths'] *= 2
    (bag / 'metadata.yaml').write_text(yaml.safe_dump(described))
    shutil.copyfile(file_of(bag), bag / 'later.mcap')
    assert read(bag, warn=warnings.append) == as_read(READINGS)
    assert ['does not list later.mcap' in each for each in warnings] == [True]
    (bag / 'metadata.yaml').write_text('[' * 1000)
    with pytest.raises(InputError, match='can be read without it'):
        read(bag)


@storages
def test_a_bag_is_read_where_a_user_may_make_no_links_as_on_windows(tmp_path, storage, monkeypatch):
    monkeypatch.delattr('pathlib.Path.symlink_to')
    assert read(write_bag(tmp_path / 'bag', READINGS, storage)) == as_read(READINGS)


def test_a_folder_of_bags_is_read_to_any_depth(tmp_path):
    (tmp_path / 'fleet/b').mkdir(parents=True)
    write_bag(tmp_path / 'fleet/a', READINGS[::2])
    write_bag(tmp_path / 'fleet/b/monday', READINGS[1::2])
    assert read(tmp_path / 'fleet') == as_read(READINGS)
