"""Who is live, who is one witness with whom, and how many a quorum is out of."""

import pytest
from support.crafted import Gossiper, evidence, word

from pooling_swarm import Scenario
from pooling_swarm.protocol.members import MOST_REMEMBERED, Members
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.times import times_of
from pooling_swarm.protocol.wire.messages import NAME, PRESENCE, Stance
from pooling_swarm.replication.store import TICKS, Part

NOW = 1000
UNDECIDED = Stance(-1, sure=False, hearing=100, left=False)


def presence(writer, last, version=1, left=False, now=NOW):
    return Part(
        writer, PRESENCE, version, round(TICKS * (now - last)), UNDECIDED._replace(left=left)
    )


def records_of(*runs):
    """Each run is a name, its start, its last presence, and perhaps that it left."""
    for writer, (name, started, last, *left) in enumerate(runs):
        yield Part(writer, NAME, 1, round(TICKS * (NOW - started)), f'/{name}')
        yield presence(writer, last, left=bool(left))


def told(*runs, robots=3, **keys):
    observer = Observer(Scenario(robots=robots, pooling='gossip', **keys))
    for part in records_of(*runs):  # One at a time, so that each is first known in part.
        observer.replica.merge([part], NOW)
        observer.on_heartbeat(NOW)
    return observer


def witnesses(*runs):
    successions = told(*runs).replica.members.successions
    return sorted(''.join(one.name[1:] for one in each) for each in successions)


@pytest.mark.parametrize(
    ('runs', 'expected'),
    [
        ([('a', 0, NOW), ('b', 500, NOW)], ['a', 'b']),
        ([('a', 0, 100), ('b', 100, NOW)], ['ab']),
        ([('a', 0, 100), ('b', 95.1, NOW)], ['ab']),
        ([('a', 0, 100), ('b', 94.9, NOW)], ['a', 'b']),
        ([('a', 0, 40), ('b', 0.1, 40)], ['a', 'b']),
        ([('a', 0, 100), ('b', 101, NOW), ('c', 102, NOW)], ['ab', 'c']),
        ([('a', 0, 100), ('b', 0, 200), ('c', 300, NOW)], ['a', 'bc']),
        ([('a', 0, 100), ('b', 150, NOW), ('a', 200, NOW)], ['aa', 'b']),
        ([('a', 0, 1), ('b', 1.1, 2), ('c', 2.1, NOW)], ['abc']),
    ],
)
def test_runs_that_could_be_one_robot_are_one_witness(runs, expected):
    assert witnesses(*runs) == expected


FIRST_SHIFT = [(name, 0, 510) for name in 'abc']


@pytest.mark.parametrize(
    ('runs', 'size'),
    [
        ([('a', 0, NOW)], 3),
        ([('a', 0, NOW), ('b', 0, 50, 'left'), ('c', 0, 50, 'left')], 1),
        ([('a', 0, NOW), ('b', 0, 50, 'left'), ('b', 90, NOW)], 3),
        ([*FIRST_SHIFT, *((name, 500, NOW) for name in 'xyz')], 3),
        ([*FIRST_SHIFT, *((name, 500, NOW) for name in 'xy')], 5),
        ([*FIRST_SHIFT, *((name, 1, NOW) for name in 'xyz')], 6),
    ],
)
def test_a_quorum_is_out_of_those_that_have_neither_left_nor_been_relieved(runs, size):
    census = told(*runs).census
    assert (census.size, census.needed) == (size, size // 2 + 1)


def test_a_stated_quorum_is_all_that_a_decision_needs():
    assert [told(('a', 0, NOW), quorum=each).census.quorate for each in (None, 1)] == [False, True]


def test_the_last_words_of_a_dead_robot_do_not_bring_it_back():
    observer = told(('a', 0, NOW))
    observer.on_heartbeat(NOW + 500)
    for version in (2, 3):
        observer.replica.merge([presence(0, NOW + version, version, now=NOW + 500)], NOW + 500)
    assert observer.census.live == 0


def test_a_far_robot_is_live_once_its_late_word_keeps_coming():
    observer, live = told(('a', 0, NOW - 40)), []
    for second in range(1, 5):
        now = NOW + second
        observer.replica.merge([presence(0, now - 40, 1 + second, now=now)], now)
        live.append(observer.census.live)
    assert live == [0, 1, 1, 1]


def test_old_incarnations_are_dropped_and_do_not_come_back_from_a_neighbour():
    runs = [(f'r{n}', 10 * n, 10 * n + 9) for n in range(30)]
    replica = told(*runs).replica
    kept = set(replica.records)
    replica.merge(records_of(*runs), NOW)
    assert set(replica.records) == kept
    assert {writer for writer, _ in kept} == set(range(30 - MOST_REMEMBERED, 30))
    replica.merge([presence(0, NOW, version=2)], NOW)
    assert replica.members.all[0].live


def test_a_restart_takes_its_name_at_once_and_a_namesake_never():
    def holder(last):
        observer = told(('a', 0, last), ('a', NOW - 20, NOW), robot_timeout=6)
        return observer.census.present['/a'].writer, observer.incidents.counts['duplicate name'] > 0

    assert (holder(NOW - 20), holder(NOW)) == ((1, False), (0, True))


def test_one_late_last_word_does_not_stretch_a_dead_robots_lease():
    members = Members(times_of(Scenario(pooling='gossip')), 3, None)
    one, present = members.get(1), Stance(0, sure=True, hearing=100, left=False)
    for second in range(10):
        members.note_presence(one, present, second, second, heard=False)
    members.note_presence(one, present, 9.5, 13.5, heard=False)
    assert one.lease == 13.5 + members.times.lease


def test_restarts_take_no_more_room_once_the_oldest_are_dropped():
    members = told(*(('a', start, start + 5) for start in range(0, 900, 10))).replica.members
    assert [len(each) for each in members.successions] == [MOST_REMEMBERED]
    assert max(one.slot for one in members.all.values()) < members.slots <= MOST_REMEMBERED + 1


def test_a_robot_that_is_known_only_by_its_evidence_is_placed_by_when_that_began():
    def successions(count):
        observer = told(('a', 0, 900))
        observer.replica.merge([evidence(9, [0] * count)], NOW)
        observer.on_heartbeat(NOW)
        return len(observer.replica.members.successions)

    assert (successions(90), successions(120)) == (1, 2)


def test_late_word_that_a_silent_robot_ran_on_parts_it_from_the_one_that_seemed_to_follow():
    observer = told(('a', 0, 500), ('b', 600, 900))
    assert len(observer.replica.members.successions) == 1
    observer.replica.merge([presence(0, 800, version=2)], NOW)
    observer.on_heartbeat(NOW)
    assert len(observer.replica.members.successions) == 2


def test_a_robot_that_has_left_or_is_live_is_not_relieved_by_a_new_size():
    observer = told(('a', 0, NOW), ('b', 0, 500), ('c', 0, NOW), ('d', 0, NOW), robots=4)
    observer.retune(observer.scenario.replace(robots=2))
    assert (observer.census.size, observer.lost) == (3, [])


def test_a_robot_counts_itself_and_not_a_namesake_that_started_later():
    me = Gossiper()
    me.run(2)
    me.hear(1, robot='/me')
    assert (me.robot.census.present['/me'].writer, me.robot.replica.members.unsure) == (
        me.writer,
        {'/me'},
    )


def test_a_dropped_incarnation_that_is_heard_again_brings_its_records_back():
    observer = told(
        *(('a', start, start + 5) for start in range(0, 200, 10)),
        rule='tally',
        simulated_sensors=False,
    )
    old = evidence(0, [0], age=9990)
    observer.replica.merge([old], NOW)
    assert (0, '') not in observer.replica.records
    observer.receive(word(0, 5, old), NOW)
    assert (0, '') in observer.replica.records
