"""The limits of what a peer takes in, from just inside and from just outside."""

import json
import math
import re

import pytest
from builders import heartbeat, robot, status_seen
from support.crafted import Gossiper, evidence, word
from support.fleet import deployed

from pooling_swarm.errors import InputError
from pooling_swarm.evidence.record import Head
from pooling_swarm.protocol import Coordinator, GossipRobot
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.queries import Query, Reply, encode, read_query, read_reply
from pooling_swarm.protocol.wire.codec import codec_for
from pooling_swarm.protocol.wire.messages import REPORT, Neighbours, Report, SentOutlook, Summary
from pooling_swarm.replication.store import Part
from pooling_swarm.results.wording import listing

SOUND = Report(
    1, 2, 3, (4, 5), (('silent', '11'),), SentOutlook(1, 0, 0, 0, ()), Neighbours(1, (7,))
)
SUMMARY = Summary(0, 0, 0, (), ())


def reporting(**fields):
    return word(1, 1, Part(1, REPORT, 1, 0, SOUND._replace(**fields)))


def outlook(**fields):
    return reporting(outlook=SOUND.outlook._replace(**fields))


def summarising(**fields):
    return word(1, 1, summary=SUMMARY._replace(**fields))


def first(**fields):
    return word(1, 1)._replace(**fields)


def part(**fields):
    return word(1, 1, evidence(1, [0])._replace(**fields))


@pytest.mark.parametrize(
    ('message', 'field', 'within', 'beyond'),
    [
        (first, 'hearing', [0, 100], [101]),
        (first, 'writer', [2**32 - 1], [2**32]),
        (first, 'robot', ['', '/' + 'a' * 244], ['/' + 'a' * 245]),
        (first, 'row', [(1,)], [(2,), (0.5,), (0, 0)]),
        (heartbeat, 'waiting_for', ['x' * 200], ['x' * 201, 'two\nlines', 5]),
        (reporting, 'recent', [(0, 0)], [(1,), (1, 2, 3), (1, -1), 'ab', None]),
        (
            reporting,
            'problems',
            [(), (('no odom',),), (('far', '1', '2'),)],
            [(('far', '1'),), (('new',),), (('silent', 11),), ('silent',), (('no odom', 'x'),)],
        ),
        (reporting, 'neighbours', [None, Neighbours(9, (65_535,))], [Neighbours(9, (65_536,))]),
        (outlook, 'cause', [15], [16]),
        (outlook, 'others', [(0, 1)], [(2,)]),
        (summarising, 'circle', [65_535], [65_536]),
        (summarising, 'depth', [12], [13]),
        (summarising, 'first', [65_535], [65_536]),
        (summarising, 'hashes', [(65_535,)], [(65_536,)]),
        (summarising, 'wants', [((1, 1), (1, 'door'))], [((1,),), (('a', 1),), ((1, 1.5),), (5,)]),
        (part, 'writer', [0, 2**32 - 1], [-1, 2**32, 1.0]),
        (part, 'version', [2**62 - 1], [0, 2**62]),
        (part, 'value', [Head(2**62 - 1, 100, (60, 0))], [Head(2**62, 100, (60, 0))]),
        (part, 'age', [0, 2**62 - 1], [-1, 2**62, 0.0]),
        (part, 'topic', [5, 6, 'a\n' + '9' * 19], [7, 4, 'a\n' + '9' * 20, 'a\n', 'a\nb', 5.0]),
    ],
)
def test_a_field_of_a_record_or_a_summary_carries_only_its_range(message, field, within, beyond):
    codec = codec_for(deployed().resolved())
    for value in within:
        assert codec.decode(codec.encode(message(**{field: value}))) == message(**{field: value})
    for value in beyond:
        with pytest.raises(RejectedError, match='malformed'):
            codec.decode(codec.encode(message(**{field: value})))


def test_a_coordinator_needs_the_name_that_a_packet_leaves_out():
    coordinator = Coordinator(deployed(pooling='coordinator'))
    coordinator.receive(word(1, 1, robot=''), 0)
    assert coordinator.problems(0) == ['malformed: an opinion has no name']


@pytest.mark.parametrize(
    ('kind', 'field', 'within', 'beyond'),
    [
        (Query, 'id', 'x' * 64, 'x' * 65),
        (Query, 'within', 0, -0.1),
        (Query, 'waited', 1e9, 1e9 + 1),
        (Query, 'subject', 'door', 'two\nlines'),
        (Reply, 'answer', None, 5),
        (Reply, 'waiting_for', 'x' * 9955, 'x' * 9956),
    ],
)
def test_a_query_or_a_reply_carries_only_its_range(kind, field, within, beyond):
    sound, read = (
        (Query('q', '', 1, 1), read_query) if kind is Query else (Reply('q', 'a', ''), read_reply)
    )
    message = sound._replace(**{field: within})
    assert read(encode(message)) == message
    with pytest.raises(RejectedError):
        read(encode(sound._replace(**{field: beyond})))


def test_a_query_that_does_not_say_is_no_recap():
    assert not read_query(json.dumps({'id': 'q', 'subject': '', 'within': 0, 'waited': 0})).recap


@pytest.mark.parametrize('limit', [-0.1, 0.7])
def test_a_measurement_may_be_beyond_its_range_only_by_single_precision(limit):
    def counted(value):
        alice = robot(quality_range=[-0.1, 0.7])
        alice.on_measurement([value, math.nan], 0)
        return alice.observations

    outwards = math.copysign(0.7, limit)
    assert [counted(limit + outwards * by) for by in (0, 6e-8, 2e-7)] == [1, 1, 0]


def test_evidence_of_over_a_thousand_characters_is_not_looked_up():
    alice = robot()
    for length in (1000, 1001):
        alice.on_evidence('H1'.ljust(length), 0)
    assert (alice.observations, alice.incidents.counts) == (1, {'oversized': 1})


def test_a_position_is_sent_to_the_millimetre_and_must_be_finite():
    alice = robot(world='arena')
    alice.on_position(1.23456, -7.65432, 0)
    for x, heading in ((1e9, 0), (math.nan, 0), (0, math.inf)):
        alice.on_position(x, 0, 0, heading)
    assert alice.opinion(0).place[:2] == (1.235, -7.654)
    assert alice.incidents.counts == {'invalid position': 3}


def test_a_subject_too_long_for_a_packet_is_refused_with_the_size_that_will_do():
    def refusals(size):
        me = Gossiper(link='topics', packet_size=size)
        me.look(subject='x' * 60)
        return re.findall(r'needs a packet_size of (\d+)', ' '.join(me.robot.problems(me.now)))

    (least,) = set(map(int, refusals(100)))
    assert (set(refusals(least - 1)), refusals(least)) == ({str(least)}, [])


@pytest.mark.parametrize('keys', [{}, {'rule': 'ledger'}, {'world': 'arena'}, {'rule': 'sprod'}])
def test_the_least_packet_size_carries_evidence_and_a_reset_and_udp_needs_24_bytes_more(keys):
    def least(link):
        with pytest.raises(InputError) as refusal:
            GossipRobot('/me', deployed(link=link, packet_size=40, **keys))
        return int(str(refusal.value).split()[-1])

    size = least('topics')
    assert least('udp') == size + 24
    me = Gossiper(link='topics', packet_size=size, **keys)
    observer = Observer(me.robot.scenario)
    me.robot.on_position(0.1, 0.1, me.now)
    said = me.robot.reset(me.now)
    me.look()
    for packet in map(me.robot.pack, said + me.run(3)):
        assert len(packet) <= size
        observer.receive(packet, me.now)
    assert (observer.epoch, status_seen(observer, me.now)['members']) == (me.robot.epoch, ['/me'])


def test_a_long_list_of_names_is_cut_after_ten():
    names = list('abcdefghijkl')
    assert listing(names[:10]) == 'a, b, c, d, e, f, g, h, i, j'
    assert listing(names) == 'a, b, c, d, e, f, g, h, i, j and 2 more'


def test_a_rule_that_makes_no_belief_of_a_pool_leaves_the_robot_as_it_was():
    me = Gossiper(rule='sprod')
    me.hear(1, row=(math.nan, 0))
    me.round()
    assert (me.robot.belief, me.status()['dropped']) == ((0.5, 0.5), {'no belief': 1})


def test_the_terms_of_a_text_end_in_whether_sensors_are_real():
    me = Gossiper()
    version, terms, kind, _ = json.loads(me.robot.encode(me.robot.opinion(me.now)))
    assert (version, kind) == (3, 'Opinion')
    assert re.fullmatch('tally/gossip/[0-9a-f]{8}/real', terms)


def test_past_the_most_writers_only_those_that_are_known_are_taken_in(monkeypatch):
    monkeypatch.setattr('pooling_swarm.protocol.replica._MOST_WRITERS', 3)
    me = Gossiper()
    me.hear(1, evidence(7, [0], 'a'), evidence(8, [0], 'b'), evidence(7, [0], 'c'))
    assert set(me.robot.verdicts(me.now)) == {'a', 'c'}
