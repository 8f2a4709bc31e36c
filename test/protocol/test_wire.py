"""Messages as text: the range of each field, their size and their routes."""

import json
import math
from typing import get_args

import pytest
from builders import heartbeat, opinion, pool_of, ready, robot, sensed, step, tick
from support.crafted import evidence, name, presence

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.wire.codec import codec_for
from pooling_swarm.protocol.wire.limits import LARGEST_MESSAGE, check_size, text_cost
from pooling_swarm.protocol.wire.messages import Evidence, Place
from pooling_swarm.protocol.wire.parts import flatten
from pooling_swarm.protocol.wire.routes import ROUTES, Role, addressees, heard_by, sent_by

POOL = pool_of(robot('/a'), robot('/b'))
ONE, OTHER = POOL.quotes
HERE = Place(x=-1.5, y=2, partners=('/b',))

#: A sound message, one of its fields, values within its range and values beyond it.
RANGES = [
    (heartbeat(), 'round', [0, 2**62 - 1], [-1, 2**62, 1.0, True, '1', None]),
    (heartbeat(), 'leading', [True, False], [0, 1, 'true']),
    (heartbeat(), 'decision', [-1, 0, 1], [-2, 2, 0.0, False]),
    (opinion(), 'robot', ['/', '/a/b'], ['a', 5]),
    (opinion(), 'belief', [(0, 1), (0.5, 0.5000001)], [(1,), (-0.1, 1.1), (0.5, 0.50001), 'ab']),
    (opinion(), 'row', [(0, -5.0)], [(0,), (0, 0, 0), (0, -1e101), (1e101, 0), (0, 'x'), None]),
    (
        opinion(),
        'place',
        [None, HERE, HERE._replace(partners=())],
        [HERE[:2], (*HERE, 0), HERE._replace(x=1e100), HERE._replace(partners=('b',)), 'abc'],
    ),
    (opinion(), 'row', [(1e100, -1e100)], []),
    (
        POOL,
        'quotes',
        [],
        [(ONE._replace(robot=''), OTHER), ((*ONE[:4], 'ab'), OTHER), ('abcde', OTHER)],
    ),
    (POOL, 'draw', [0, 0.999], [-0.001, 1, '0']),
    (POOL, 'quotes', [(OTHER, ONE)], [(), (ONE,), (ONE, OTHER, ONE)]),
    (ready(), 'unreached', [(), (0, 999)], [(1000,), (-1,), 0, '']),
    (sensed(1), 'observers', [(3,)], [(0.5,)]),
    (tick(1), 'round', [2], [-1]),
    (step(1), 'round', [2], [-1]),
]


@pytest.mark.parametrize(('sound', 'field', 'within', 'beyond'), RANGES)
def test_a_field_carries_what_is_in_its_range_and_nothing_else(sound, field, within, beyond):
    codec = codec_for(robot().scenario)
    for value in within:
        message = sound._replace(**{field: value})
        read = codec.decode(codec.encode(message))
        assert (type(read), read) == (type(message), message)
    for value in beyond:
        with pytest.raises(RejectedError, match='malformed'):
            codec.decode(codec.encode(sound._replace(**{field: value})))


def test_what_json_cannot_hold_is_never_sent():
    with pytest.raises(ValueError, match='JSON'):
        robot().encode(opinion(row=(math.nan, 0)))


def test_a_ledgers_entry_travels_as_a_record_of_just_its_width():
    a, b = robot('/a', rule='ledger'), robot('/b', rule='ledger')
    (sent,) = b.on_evidence('H1', 0)
    codec, (entry, report) = codec_for(a.scenario), sent.parts
    assert codec.decode(b.encode(sent)) == sent
    assert entry.value == pytest.approx((1, 0, -math.log(9)))
    for value in (entry.value[:-1], entry.value * 2, (1, 0, 1e101)):
        with pytest.raises(RejectedError, match='malformed'):
            codec.decode(b.encode(sent._replace(parts=(entry._replace(value=value), report))))


@pytest.mark.parametrize(
    ('keys', 'differences'),
    [
        ({'hypotheses': 'h1,h2'}, []),
        ({'rule': 'ledger'}, ['rule']),
        ({'pooling': 'gossip', 'hypotheses': 'H2,H1'}, ['pooling, hypotheses']),
    ],
)
def test_a_peer_under_other_terms_is_told_apart_by_what_differs(keys, differences):
    other = robot('/b', **keys)
    for message, sender in [(other.opinion(0), '/b'), (heartbeat(), 'a peer')]:
        a = robot()
        a.receive(other.encode(message), 0)
        expected = [f'different scenario: {sender} differs in {each}' for each in differences]
        assert a.incidents.problems(0) == expected


def test_a_message_of_the_largest_size_is_read():
    a = robot()
    a.receive(a.encode(heartbeat(decision=1)).ljust(LARGEST_MESSAGE), 0)
    assert a.decision == 'H2'


@pytest.mark.parametrize('key', ['robots', 'hypotheses'])
def test_a_thousand_is_the_most(key):
    check_size(Scenario(**{key: 1000}))
    with pytest.raises(InputError, match=f'^{key}: 1001 is not allowed; .* at most 1000 '):
        robot(**{key: 1001})


def longest_pool(a, numbers):
    longest = ONE._replace(
        robot='/' + 'a' * 244,
        writer=2**31,
        pools=2**61,
        updates=2**61,
        row=(-(math.e**-300),) * numbers,
    )
    return len(a.encode(POOL._replace(quotes=(longest,) * a.scenario.pools.pool_size)))


def test_the_largest_pool_allowed_fits_in_a_message():
    keys = {'robots': 1000, 'hypotheses': 1000}
    assert longest_pool(robot(pool_size=19, **keys), 1000) <= LARGEST_MESSAGE
    with pytest.raises(InputError, match=r'^pool_size: 20 is not allowed; .* at most 19 '):
        robot(pool_size=20, **keys)


@pytest.mark.parametrize(
    ('keys', 'more'),
    [
        ({'simulated_sensors': False}, []),
        ({'simulated_sensors': True, 'forgetting': 0.1}, ['Ready']),
        ({'lockstep': True}, ['Ready', 'Step', 'Sensed']),
        ({'lockstep': True, 'forgetting': 0.1}, ['Ready', 'Tick', 'Step', 'Sensed']),
    ],
)
def test_each_kind_in_use_has_a_sender_and_a_listener(keys, more):
    scenario = Scenario(**keys).resolved()
    for side in (sent_by, heard_by):
        used = {kind.__name__ for role in get_args(Role) for kind in side(role, scenario)}
        assert used == {'Opinion', 'Heartbeat', 'Pool', *more}
    assert sent_by('observer', scenario) == []
    assert heard_by('observer', scenario) == heard_by('gossiping robot', scenario)


def test_a_kind_has_personal_channels_exactly_if_it_names_its_addressees():
    for message, *_ in RANGES:
        assert ROUTES[type(message)].personal == (addressees(message) is not None)
    assert addressees(POOL) == ['/a', '/b']
    assert addressees(Evidence(robot='/b', hypothesis='H1')) == ['/b']


@pytest.mark.parametrize(
    ('role', 'channels'),
    [
        ('coordinated robot', {'calls', 'pool', 'ticks'}),
        ('gossiping robot', {'calls', 'opinions'}),
        ('coordinator', {'calls', 'opinions', 'sensors'}),
        ('environment', {'calls', 'steps'}),
    ],
)
def test_each_role_listens_on_the_channels_that_peers_of_this_version_use(role, channels):
    scenario = Scenario(lockstep=True, forgetting=0.1).resolved()
    assert {ROUTES[kind].channel for kind in heard_by(role, scenario)} == channels


def test_a_robot_that_is_not_told_its_swarms_size_is_not_refused_for_the_default():
    assert len(robot(rule='tally', hypotheses=1000).belief) == 1000
    with pytest.raises(ValueError, match='robots: 1001 is not allowed'):
        robot(rule='tally', robots=1001)


@pytest.mark.parametrize('looks', [1, 30, 1000])
def test_the_cost_of_a_record_is_near_the_length_of_its_text(looks):
    parts = [evidence(2**31, [0, 1] * looks, 'door'), presence(2**31, 1000), name(2**31)]
    for part in parts:
        length = len(json.dumps(flatten(part), separators=(',', ':')))
        assert length <= text_cost(part) <= 2.5 * length


def test_room_is_kept_in_the_largest_pool_for_twice_its_records():
    def largest(rule):
        with pytest.raises(InputError) as refusal:
            check_size(Scenario(rule=rule, hypotheses=100, robots=1000, pool_size=1000))
        return int(str(refusal.value).split()[-4])

    # A quote has a row and a belief, at 26 characters a number.
    assert largest('sprod') == LARGEST_MESSAGE // (26 * 200 + 400)
    assert largest('ledger') == (LARGEST_MESSAGE - 600_000) // (26 * 300 + 400)


@pytest.mark.parametrize(('sent', 'unit'), [('x', 'characters'), (b'x', 'bytes')])
def test_an_oversized_message_is_measured_in_its_own_units(sent, unit):
    with pytest.raises(RejectedError, match=f'1000001 {unit}'):
        codec_for(robot().scenario).decode(sent * (LARGEST_MESSAGE + 1))


def test_a_version_that_is_no_number_is_malformed():
    a = robot()
    a.receive(a.encode(heartbeat()).replace('[3,', '["3",', 1), 0)
    assert a.incidents.counts == {'malformed': 1}


def test_only_a_pool_has_a_channel_for_each_robot():
    assert [kind.__name__ for kind, route in ROUTES.items() if route.personal] == ['Pool']
