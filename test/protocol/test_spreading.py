"""The four ways in which records spread under gossip, one message at a time."""

from itertools import pairwise

import pytest
from builders import heartbeat
from support.crafted import Gossiper, evidence, name, parts_in, presence

from pooling_swarm.protocol.wire.messages import NAME, PRESENCE, REPORT, RESET, Report, Summary
from pooling_swarm.replication.store import Part

PACKETS = {'link': 'topics', 'packet_size': 250}


def beside(*writers, **keys):
    """A robot that has said all that it owed those neighbours."""
    me = Gossiper(**keys)
    me.run(1, writers)
    return me


def summary(circle=0, hashes=(), wants=()):
    return Summary(circle, 0, 0, hashes, wants)


def last_summary(me, hearing=(1,)):
    return [each.summary for each in me.run(2, hearing) if each.summary][-1]


def rounds_between(me, said, rounds=50):
    marked = [number for number in range(rounds) if any(map(said, me.round()))]
    return {later - earlier for earlier, later in pairwise(marked[1:])}


def test_news_goes_in_the_next_round_with_just_its_new_boundaries_and_only_once():
    me = beside(1)
    me.hear(1, evidence(7, [0] * 3))
    assert [set(each.pieces) for each in parts_in(me.round(), '')] == [{0, 1, 2}]
    me.hear(1, evidence(7, [0] * 4))
    assert [(each.version, set(each.pieces)) for each in parts_in(me.round(), '')] == [(8, {3})]
    me.hear(1, evidence(7, [0] * 4), evidence(7, [0] * 2))
    assert parts_in(me.run(2, [1]), '') == []


@pytest.mark.parametrize(
    ('missed', 'percent', 'sends'),
    [([0], 100, 1), ([1] + [0] * 8, 90, 2), ([1, 0, 0], 75, 3), ([1], 50, 6), ([4], 20, 6)],
)
def test_the_more_messages_it_misses_the_more_often_it_repeats_news(missed, percent, sends):
    me = Gossiper()
    for number in range(90):
        me.hear(1, missed=missed[number % len(missed)])
    me.look()
    said = me.run(2)
    assert said[0].hearing == pytest.approx(percent, abs=1.5)
    assert len(parts_in(said, '')) == sends


def test_hearing_is_nil_after_a_lease_of_silence_and_starts_low_after_two():
    def hearing(silence, *, then):
        me = beside(1, round_rate=2)
        me.hear(1)
        me.run(silence)
        for _ in range(then):
            me.hear(1)
        return me.robot.opinion(me.now).hearing

    assert [hearing(5, then=0), hearing(5.5, then=0)] == [100, 0]
    # One message is heard, and ten are taken as missed.
    assert [hearing(10, then=1), hearing(10.5, then=1)] == [100, 9]


@pytest.mark.parametrize(('neighbours', 'percent'), [(1, 72), (3, 89)])
def test_hearing_goes_by_about_the_last_thirty_messages_of_each_neighbour(neighbours, percent):
    """A gap counts for ten at most: e^(-10 / 30) is 72%, and e^(-10 / 90) is 89%."""
    me = beside(*range(1, 1 + neighbours))
    for number in range(150 * neighbours):
        me.hear(1 + number % neighbours)
    me.hear(1, missed=500)
    assert me.robot.opinion(me.now).hearing == pytest.approx(percent, abs=2)


def test_every_fourth_version_of_a_presence_is_passed_on_and_a_new_vote_at_once():
    me, passed = beside(1), []
    for version in range(1, 14):
        me.hear(1, presence(7, version, favourite=0, sure=version > 9))
        passed += [each.version for each in parts_in(me.run(0.5, [1]), PRESENCE, 7)]
    assert passed == [1, 4, 8, 10, 12]


@pytest.mark.parametrize(
    ('stance', 'known', 'urgent'),
    [
        ({'favourite': 1, 'sure': True}, True, True),
        ({'favourite': 1, 'sure': True}, False, True),
        ({'left': True}, True, True),
        ({'favourite': 1}, True, False),
        ({'favourite': 1}, False, False),
    ],
)
def test_a_vote_or_a_farewell_does_not_wait_for_the_heartbeat(stance, urgent, known):
    me = beside(1)
    me.hear(1, *[presence(7, 1)] * known)
    while not me.round():
        pass
    me.hear(1, presence(7, 8, **stance))
    assert bool(me.round()) == urgent


@pytest.mark.parametrize('inside', [False, True])
def test_what_came_from_inside_its_circle_is_not_passed_on(inside):
    me = beside(1, 2)
    me.hear(1, summary=summary(last_summary(me, (1, 2)).circle ^ (not inside)))
    me.run(1, (1, 2))
    me.hear(1, evidence(1, [0]))
    said = me.run(2, (1, 2))
    assert bool(parts_in(said, '')) == bool(parts_in(said, PRESENCE, 1)) == (not inside)
    assert parts_in(said, PRESENCE, 2)
    assert not parts_in(said, PRESENCE, me.writer)


def test_a_neighbour_that_is_new_or_was_only_relayed_for_a_lease_is_sent_everything():
    me = beside(1)
    me.hear(1, evidence(7, [0] * 3))

    def sent_after(silence):
        me.run(silence / 2, [1])
        me.hear(1, presence(2, me.serials[2] + 1))
        me.run(silence / 2, [1])
        me.hear(2, missed=1)
        return [set(each.pieces) for each in parts_in(me.round(), '')]

    assert [sent_after(each) for each in (1, 4.75, 5)] == [[{0, 1, 2}], [], [{0, 1, 2}]]


@pytest.mark.parametrize(('timeout', 'rounds'), [(5, 4), (15, 12), (2.5, 2)])
def test_with_no_news_it_speaks_each_tenth_of_a_lease(timeout, rounds):
    assert rounds_between(Gossiper(robot_timeout=timeout), bool) == {rounds}


@pytest.mark.parametrize(('keys', 'rounds'), [({}, 2), (PACKETS, 4)])
def test_a_summary_goes_each_heartbeat_but_in_packets_at_most_each_fourth_round(keys, rounds):
    me = Gossiper(rule='sprod', round_rate=4, **keys)
    assert rounds_between(me, lambda each: each.summary, 20) == {rounds}


def test_it_wants_a_history_with_a_gap_and_a_missing_name_until_they_come():
    me = beside(1)
    me.hear(1, evidence(7, [0] * 40, pieces=[39]), presence(42, 1), evidence(8, [0] * 40))
    assert set(last_summary(me).wants) == {(7, ''), (42, NAME)}
    assert '/unknown_0000002a' in me.status()['members']
    me.hear(1, evidence(7, [0] * 40), name(42))
    assert last_summary(me).wants == ()
    assert me.status()['members'] == ['/me', '/r1', '/r42']


def test_in_packets_its_wants_take_turns():
    me = beside(1, **PACKETS)
    me.hear(1, *(evidence(writer, [0] * 40, pieces=[39]) for writer in range(10, 16)))
    wants = [each.summary.wants for each in me.run(1.5, [1]) if each.summary]
    assert [len(each) for each in wants] == [2, 2, 2]
    assert {writer for each in wants for writer, _ in each} == set(range(10, 16))


def test_a_record_that_a_neighbour_wants_is_sent_whole_unless_it_has_a_gap_here_too():
    me = beside(1)
    me.hear(1, evidence(7, [0] * 3), evidence(8, [0] * 40, pieces=[39]))
    me.run(1, [1])
    me.hear(1, summary=summary(wants=((7, ''), (8, ''), (9, ''))))
    assert [(each.writer, len(each.pieces)) for each in parts_in(me.round(), '')] == [(7, 3)]


def test_a_differing_digest_brings_back_only_records_that_are_two_leases_old():
    me = beside(1)
    me.hear(1, evidence(7, [0], age=100), evidence(8, [0], age=60))
    me.run(3, [1])
    me.hear(1, summary=summary(hashes=(1,)))
    assert [each.writer for each in parts_in(me.run(0.5, [1]), '')] == [7]


def test_a_neighbour_that_differs_for_ever_is_sent_about_a_hundred_records_a_second():
    me = beside(1, round_rate=2)
    me.hear(1, *(name(writer, age=200) for writer in range(10, 210)))

    def resent(seconds):
        said = []
        for _ in range(2 * seconds):
            me.hear(1, summary=summary(hashes=(1,)))
            said += me.round()
        return len(parts_in(said, NAME))

    me.run(14, [1])  # By then its own records have settled too.
    assert resent(2) == pytest.approx(800, abs=20)
    assert resent(6) == pytest.approx(600, abs=20)


@pytest.mark.parametrize('link', ['dds', 'udp'])
@pytest.mark.parametrize('inside', [False, True])
def test_names_reports_and_on_udp_subjects_are_repeated_for_silent_listeners(link, inside):
    me = beside(1, link=link, round_rate=2)
    me.hear(1, evidence(1, [0], 'theirs'), Part(1, REPORT, 1, 0, Report(0, 0, 0, (0, 0))))
    me.look(subject='ours')
    me.look()
    me.run(2, [1])
    me.hear(1, summary=summary(last_summary(me).circle ^ (not inside)))
    me.run(12, [1])
    repeated = {each[:2] for one in me.run(12, [1]) for each in one.parts if each.topic != PRESENCE}
    expected = {(me.writer, NAME), (me.writer, REPORT), (me.writer, 'ours')}
    expected |= set() if inside else {(1, NAME), (1, REPORT), (1, 'theirs')}
    assert repeated == {key for key in expected if link == 'udp' or isinstance(key[1], int)}


@pytest.mark.parametrize('size', [100, 120, *range(230, 240)])
def test_a_packet_of_many_short_records_is_full_and_never_too_long(size):
    me = beside(1, link='topics', packet_size=size)
    me.hear(1, *(presence(2**31 + n, 1, favourite=0, sure=True) for n in range(60)))
    sizes = [len(me.robot.pack(each)) for each in me.run(0.25)]
    assert all(size - 13 < each <= size for each in sizes)


def test_in_a_full_packet_votes_get_eight_shares_to_three_of_other_presence():
    me = beside(1, **PACKETS)
    votes = [presence(writer, 1, favourite=0, sure=True) for writer in range(400, 500)]
    me.hear(1, *votes, *(presence(writer, 1) for writer in range(300, 400)))
    sent = parts_in(me.run(0.375), PRESENCE)
    assert sum(each.value.sure for each in sent) / len(sent) == pytest.approx(8 / 11, abs=0.02)


def test_where_evidence_does_not_all_fit_only_every_fourth_boundary_is_passed_on():
    me = beside(1, **PACKETS)
    me.hear(1, *(evidence(writer, [0]) for writer in range(10, 50)))
    me.round()
    me.hear(1, evidence(7, [0] * 9))
    assert [set(each.pieces) for each in parts_in(me.round(), '', 7)] == [{0, 4, 8}]


def test_a_peer_in_another_epoch_is_told_of_the_reset_in_the_next_message():
    me = Gossiper(rule='sprod')
    me.round()
    assert len(parts_in(me.robot.reset(me.now) + me.round(), RESET)) == 1
    me.hear(1)
    assert [len(parts_in(me.round(), RESET)) for _ in range(2)] == [1, 0]


def test_the_first_robot_is_the_earliest_name_that_can_hear_while_no_coordinator_leads():
    me = beside(1)
    assert me.robot.is_first(me.now)
    me.hear(2, robot='/a', hearing=10)
    me.round()
    me.hear(2, robot='/a', hearing=10)
    assert me.robot.is_first(me.now)
    me.robot.receive(heartbeat(leading=False), me.now)
    assert me.robot.is_first(me.now)
    me.robot.receive(heartbeat(), me.now)
    assert [me.robot.is_first(me.now + each) for each in (5, 5.1)] == [False, True]
    me.hear(2, robot='/a')
    assert not me.robot.is_first(me.now + 6)


@pytest.mark.parametrize(
    ('heard', 'relayed', 'robots', 'listed'),
    [(8, 1, 10, 8), (9, 1, 11, 1), (9, 1, 12, 9), (9, 9, 19, 9), (10, 9, 20, 9)],
)
def test_a_report_lists_whom_it_hears_or_else_the_fewer_that_it_misses(
    heard, relayed, robots, listed
):
    me, writers = Gossiper(robots=robots), range(1, 1 + heard)
    me.hear(1, *(presence(writer, 1) for writer in range(50, 50 + relayed)))
    (report,) = parts_in(me.run(0.125, writers), REPORT)
    by_exception = listed != heard
    expected = range(50, 50 + relayed) if by_exception else writers
    assert report.value.neighbours == (heard, tuple(expected))


def test_a_record_is_worth_the_observations_that_it_has_gained_and_not_all_that_it_holds():
    me = beside(1)
    me.hear(1, evidence(7, [0] * 30), evidence(8, [0]))
    me.run(1, [1])
    me.hear(1, evidence(7, [0] * 31), evidence(8, [0] * 3))
    assert [each.writer for each in parts_in(me.round(), '')] == [8, 7]


def test_a_text_has_about_thirty_thousand_characters_of_records_and_the_rest_wait():
    me = beside(1)
    me.hear(1, *(evidence(7, [0] * 13, f'door_{n}') for n in range(300)))
    first, second = me.run(0.25)
    assert 10_000 < len(me.robot.encode(first)) < 30_000
    assert len(first.parts) < 300
    assert second.parts


def test_a_name_that_is_relayed_or_a_record_that_is_mended_goes_once_even_on_a_lossy_link():
    me = beside(1)
    for _ in range(40):
        me.hear(1, missed=1)
    me.hear(1, name(7), evidence(7, [0]))
    said = me.run(2, [1])
    assert len(parts_in(said, NAME, 7)) <= 2 < len(parts_in(said, '', 7))  # One may be its turn.
    me.hear(1, summary=summary(wants=((7, ''),)))
    assert len(parts_in(me.run(1, [1]), '', 7)) == 1


def test_a_robot_that_has_heard_nobody_sends_its_news_once():
    me = Gossiper()
    me.look()
    assert len(parts_in(me.run(1), '')) == 1


def test_names_take_turns_in_order_and_a_lost_robots_is_among_them():
    me = beside(1, 2)
    me.run(6, [1])
    repeated = [each.writer for each in parts_in(me.run(9, [1]), NAME)]
    assert sorted(repeated) == sorted([me.writer, 1, 2] * 2)


def test_other_robots_names_are_repeated_while_even_one_of_them_hears_otherwise():
    def repeated(*circles):
        me, said = beside(1, 2), []
        own = last_summary(me, (1, 2)).circle
        for _ in range(9):
            for writer, offset in zip((1, 2), circles, strict=True):
                me.hear(writer, summary=summary(own + offset))
            said += me.run(1)
        return {each.writer for each in parts_in(said, NAME)} - {me.writer}

    assert (repeated(0, 0), repeated(0, 1)) == (set(), {1, 2})


def test_a_summary_in_a_text_has_sixteen_hashes_and_thirty_two_wants_and_in_a_packet_one_hash():
    def sizes(**keys):
        me = beside(1, robots=60, **keys)
        me.hear(1, *(evidence(1, [0], f'door {n}', age=900) for n in range(300)))
        me.run(2, [1])
        me.hear(1, *(presence(writer, 1) for writer in range(10, 50)))
        found = last_summary(me)
        return len(found.hashes), len(found.wants)

    assert (sizes(), sizes(**PACKETS)) == ((16, 32), (1, 2))
    assert sizes(link='topics', packet_size=99) == (1, 1)


def test_a_record_that_has_gone_is_no_longer_wanted():
    me = beside(1, max_subjects=1)
    me.hear(1, evidence(1, [0] * 40, 'gate', pieces=[39]))
    assert last_summary(me).wants == ((1, 'gate'),)
    me.hear(1, evidence(1, [0], 'door'))
    assert last_summary(me).wants == ()


def test_a_relayed_robot_that_cannot_hear_has_no_vote_and_a_dead_one_is_not_deaf():
    me = beside(1, 2, robots=4)
    me.hear(1, name(7), presence(7, 1, hearing=10, favourite=0, sure=True))
    me.round()
    assert (list(me.robot.census.deaf), me.robot.census.vote_of('/r7')) == (['/r7'], -1)
    me.run(15, (1, 2))
    assert me.robot.census.deaf == {}


def test_a_robot_that_is_now_only_relayed_stays_live_but_is_no_longer_a_neighbour():
    me = beside(1, 2)
    for second in range(7):
        me.hear(1, presence(2, 100 + second))
        me.run(1, [1])
    census = me.robot.census
    assert (census.members, sorted(census.opinions)) == (['/me', '/r1', '/r2'], ['/me', '/r1'])


def test_a_robot_whose_name_comes_late_is_known_by_it_in_pools_too():
    me = Gossiper()
    me.hear(1, robot='')
    me.hear(2, name(1))
    assert me.robot.census.members == ['/me', '/r1', '/r2']
    assert me.robot.census.opinions['/r1'].robot == '/r1'
    me.hear(1, robot='')
    me.round()
    assert sorted(me.robot.agent.partners) == ['/r1', '/r2']


def test_a_robot_that_is_heard_directly_has_the_plain_lease_and_is_named_once():
    me = beside(1)
    me.hear(1)
    assert me.robot.replica.records[1, NAME].version == 1
    me.run(5)
    assert me.status()['live'] == 2
    me.round()
    assert me.status()['live'] == 1
