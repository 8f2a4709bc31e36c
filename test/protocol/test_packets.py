import random
import re

import pytest
from builders import heartbeat, opinion
from support.deployment import Deployment
from support.fuzz import fuzz, recorded, with_checksum

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.protocol import GossipRobot
from pooling_swarm.protocol.wire.codec import Codec
from pooling_swarm.protocol.wire.limits import check_size
from pooling_swarm.protocol.wire.messages import (
    NAME,
    PRESENCE,
    REPORT,
    RESET,
    Neighbours,
    Place,
    Report,
    Stance,
    Summary,
)
from pooling_swarm.replication.store import Part

SCENARIO = Scenario(rule='sprod', link='topics', simulated_sensors=False)


def packet_of(name='/a', **keys):
    robot = GossipRobot(name, SCENARIO.replace(**keys))
    return robot.pack(*robot.on_round(0))


def drops(*packets):
    robot = GossipRobot('/b', SCENARIO)
    for packet in packets:
        assert robot.receive(packet, 0) == []
    assert robot.census.live == 0
    return dict(robot.incidents.counts)


def test_the_bytes_of_version_2():
    packet = Codec(SCENARIO.replace(rule='tally')).pack(opinion(writer=7))
    assert packet[0] == 2
    assert packet[3:-4].hex(' ') == '96 00 07 01 07 ff 90'
    assert packet == with_checksum(packet[:-4])


def test_only_gossip_is_packed():
    with pytest.raises(InputError, match='packets carry only gossip'):
        Codec(SCENARIO).pack(heartbeat())


def test_an_opinion_comes_back_as_it_was_sent_but_for_its_name():
    sent = opinion(
        epoch=2**32 - 1,
        belief=(0.25, 0.75),
        place=Place(-1.5, 2, ()),
        summary=Summary(9, 1, 1, (65_535,), ((5, NAME), (6, 'door'))),
        parts=(
            Part(2**32 - 1, RESET, 1, 25, 0),
            Part(2**32 - 1, PRESENCE, 70_000, 300, Stance(1, True, 100, False)),
            Part(0, PRESENCE, 1, 0, Stance(-1, False, 0, True)),
            Part(5, NAME, 1, 4, '/far'),
            Part(
                5,
                REPORT,
                4,
                0,
                Report(300, 500, 2, (2, 0), (('silent', '9'),), None, Neighbours(1, (7,))),
            ),
        ),
    )
    codec = Codec(SCENARIO)
    back = codec.decode(codec.pack(sent))
    assert back.row == pytest.approx(sent.row)
    assert back == sent._replace(row=back.row, robot='')


def test_a_doubt_too_small_for_single_precision_beside_one_is_kept():
    codec = Codec(SCENARIO)
    back = codec.decode(codec.pack(opinion(belief=(2e-8, 1 - 2e-8))))
    assert 1 - back.belief[1] == pytest.approx(2e-8)


def test_every_cut_and_every_flipped_bit_is_dropped_and_counted():
    packet = packet_of()
    number = int.from_bytes(packet, 'big')
    flipped = [(number ^ 1 << bit).to_bytes(len(packet), 'big') for bit in range(8 * len(packet))]
    cuts = [packet[:end] for end in range(len(packet))]
    assert drops(*flipped, *cuts) == {'malformed': 9 * len(packet)}


def test_foreign_packets_are_dropped_with_their_cause():
    newer = with_checksum(b'\x03' + packet_of()[1:-4])
    others = packet_of(hypotheses=['x', 'y']), packet_of(rule='tally')
    assert drops(newer, *others, random.Random(1).randbytes(250)) == {
        'another protocol version': 1,
        'different scenario': 2,
        'malformed': 1,
    }


@pytest.mark.slow
@pytest.mark.parametrize('rule', ['tally', 'ledger', 'robust', 'sprod'])
def test_no_made_up_packet_harms_a_robot(rule):
    assert 500 < fuzz(rule, seed=1, count=1500) < 1500


def test_text_and_packets_can_be_mixed():
    scenario, packets = recorded('tally')
    robot, other = GossipRobot('/a', scenario), GossipRobot('/b', scenario)
    robot.receive(other.encode(*other.on_round(0)), 0)
    robot.receive(packets[0], 0)
    assert len(robot.census.opinions) == 3


@pytest.mark.parametrize('link', ['topics', 'udp'])
@pytest.mark.parametrize(('rule', 'hypotheses'), [('tally', 60), ('ledger', 20), ('sprod', 60)])
def test_a_question_that_cannot_fit_is_refused_with_the_least_size(link, rule, hypotheses):
    def robot(name='/robot_9', **keys):
        keys |= {'link': link, 'rule': rule, 'hypotheses': hypotheses, 'robots': 10}
        return GossipRobot(name, Scenario(**keys))

    with pytest.raises(InputError, match='packet_size: 250 is not allowed') as refusal:
        robot()
    least = int(re.search(r'at least (\d+)', str(refusal.value))[1])
    with pytest.raises(InputError, match=f'at least {least}$'):
        robot(packet_size=least - 1)
    with pytest.raises(InputError, match='at least'):
        robot('/' + 'a' * 244, packet_size=min(least, 260))
    robots = [robot(f'/robot_{slot}', packet_size=least) for slot in range(4)]
    draw = random.Random(1)
    for now in range(12):
        for each in robots:
            each.on_likelihood([draw.random() for _ in range(hypotheses)], now)
            packet = each.pack(*each.on_round(now))
            assert len(packet) <= least - 24 * (link == 'udp')
            for other in robots:
                other.receive(packet, now)
    assert robots[0].census.live == 4


@pytest.mark.parametrize('link', ['topics', 'udp'])
@pytest.mark.parametrize(('hypotheses', 'size'), [(2, 90), (10, 250)])
def test_a_small_radio_decides_and_follows_a_change(link, hypotheses, size):
    keys = {'link': link, 'hypotheses': hypotheses, 'packet_size': size, 'robots': 5}
    swarm, sizes = Deployment('gossip', ring=True, **keys), []
    swarm.radio.on_send = lambda sender, message: sizes.append(len(sender.pack(message)))
    swarm.reset()
    swarm.seconds_until('H1', 40)
    swarm.truth = 'H2'
    swarm.seconds_until('H2', 50)
    assert max(sizes) <= size - 24 * (link == 'udp')
    assert swarm.peers[swarm.head].census.members == swarm.names


def test_packets_imply_gossip():
    assert Scenario(link='udp').pooling == Scenario(packet_size=300).pooling == 'gossip'
    with pytest.raises(InputError, match="pooling: 'coordinator' is not allowed"):
        Scenario(link='udp', pooling='coordinator')


@pytest.mark.parametrize(
    ('row', 'size'), [((0.0, -100.0), 3), ((0.0, -0.5), 6), ((0.0, -(2.0**31) + 1), 6)]
)
def test_a_whole_number_is_sent_as_one_and_a_fraction_in_single_precision(row, size):
    codec = Codec(SCENARIO.resolved())
    packet = codec.pack(opinion(row=row))
    assert len(packet) - len(codec.pack(opinion(row=(0.0, 0.0)))) == size - 2
    assert codec.decode(packet).row == row


def test_the_doubt_in_a_packet_is_all_that_the_favourite_lacks():
    codec = Codec(SCENARIO.replace(hypotheses=3).resolved())
    packet = codec.pack(opinion(row=(0, 0, 0), belief=(0.625, 0.25, 0.125)))
    assert codec.decode(packet).belief == (0.625, 0.1875, 0.1875)


def test_a_packet_of_another_version_is_named_by_it():
    robot = GossipRobot('/b', SCENARIO)
    robot.receive(with_checksum(bytes([9]) + packet_of()[1:-4]), 0)
    assert 'a peer sends packets of version 9, not 2' in robot.problems(0)[0]


def least_packet(**keys):
    with pytest.raises(InputError) as refusal:
        GossipRobot('/a', SCENARIO.replace(packet_size=32, **keys))
    return int(str(refusal.value).split()[-1])


# The header and the checksum, then a list of an epoch, a writer and a serial of five bytes each, a
# stance, a decision and a list of parts.
BARE = 3 + 4 + 1 + 3 * 5 + 1 + 1 + 1
# A list of a writer, a topic, a version and an age.
PART = 1 + 5 + 1 + 5 + 5


def test_the_least_packet_is_the_longest_state_and_the_longest_record():
    # No digest and no position, a row of two fractions, and the doubt.
    state = BARE + 1 + 1 + 11 + 5
    digest, reset = 1 + 3 + 1 + 1 + 4 + 1, 1 + 5 + 1 + 3 + 5 + 5
    assert least_packet() == state + digest - 1 + reset
    assert least_packet(world='arena') == least_packet() + 10
    assert least_packet(rule='ledger', hypotheses=6) == state + 10 * 5 + PART + 7 * 5
    # A head has a tick, a weight, a divisor and the totals. A boundary has three counts and a look.
    head, boundary = 5 + 1 + 1 + 2 * 5, 3 + 2
    assert least_packet(rule='tally') == BARE + PART - 4 + head + boundary
    assert least_packet(rule='tally', place_size=1) == least_packet(rule='tally') + 12


def test_a_scenario_is_refused_by_the_longest_of_its_robots_names():
    def least(robots):
        with pytest.raises(InputError, match=f'for /{"s" * 40}/robot_{robots - 1},') as refusal:
            check_size(SCENARIO.replace(packet_size=64, swarm='/' + 's' * 40, robots=robots))
        return int(str(refusal.value).split()[-1])

    assert least(11) == least(10) + 1
