"""The fake network does to messages and peers what its faults say."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from builders import heartbeat, opinion, pool_of, robot
from scipy import stats

from pooling_swarm import Scenario
from pooling_swarm.engine.network.clock import Clock
from pooling_swarm.engine.network.radio import Radio
from pooling_swarm.engine.network.swarm import COORDINATOR, NetworkedSwarm
from pooling_swarm.engine.network.traffic import bytes_a_round
from pooling_swarm.protocol import Heartbeat

SENT = 2000
RARE = 1e-4


class Recorder:
    hears = (Heartbeat,)

    def __init__(self):
        self.serials, self.times = [], []

    def receive(self, message, now):
        self.serials.append(message.serial)
        self.times.append(now)
        return []


def on_air(addresses, **faults):
    clock = Clock()
    radio = Radio(Scenario(**faults).faults, clock, random.Random(1))
    for address in addresses:
        radio.switch_on(address, Recorder())
    return radio, clock


def broadcast(gap=1, **faults):
    """What two listeners get of messages that are sent `gap` seconds apart."""
    radio, clock = on_air('ab', **faults)
    for serial in range(SENT):
        radio.send('speaker', [heartbeat(serial=serial)])
        clock.advance(gap)
    clock.advance(radio.faults.message_delay)
    return radio.peers.values()


def binomial(count, trials, chance):
    least, most = stats.binom.interval(1 - RARE, trials, chance)
    return least <= count <= most


def test_a_sound_radio_delivers_everything_once_at_once_and_in_order():
    for listener in broadcast():
        assert listener.serials == listener.times == list(range(SENT))


@pytest.mark.parametrize('loss', [0.1, 0.6])
def test_each_listener_loses_its_own_share_of_messages(loss):
    a, b = (set(range(SENT)) - set(each.serials) for each in broadcast(message_loss=loss))
    assert binomial(len(a), SENT, loss)
    assert binomial(len(b), SENT, loss)
    assert binomial(len(a & b), SENT, loss**2)


@pytest.mark.parametrize(
    ('loss', 'chances'), [(0, [0, 0.7, 0.3]), (0.5, [0.425, 0.5, 0.075]), (1, [1, 0, 0])]
)
def test_a_share_is_sent_twice_and_each_copy_may_be_lost(loss, chances):
    a, _ = broadcast(message_duplication=0.3, message_loss=loss)
    copies = Counter(a.serials)
    tally = Counter(copies[serial] for serial in range(SENT))
    assert set(tally) <= {0, 1, 2}
    assert all(binomial(tally[n], SENT, chance) for n, chance in enumerate(chances))


def test_delays_are_uniform_and_reorder_messages():
    a, _ = broadcast(message_delay=2)
    arrived = dict(zip(a.serials, a.times, strict=True))
    delays = [arrived[serial] - serial for serial in range(SENT)]
    assert 0 <= min(delays) <= max(delays) <= 2
    assert stats.kstest(delays, 'uniform', (0, 2)).pvalue > RARE
    # One delay exceeds another by half their range one time in eight.
    place = {serial: n for n, serial in enumerate(a.serials)}
    overtaken = sum(place[serial] > place[serial + 1] for serial in range(0, SENT, 2))
    assert binomial(overtaken, SENT // 2, 1 / 8)


def test_nothing_crosses_a_partition_or_returns_to_its_sender():
    radio, clock = on_air('abcd')
    radio.island = {'a', 'b'}
    radio.send('a', [heartbeat(serial=1), opinion(serial=9)])
    radio.send('c', [heartbeat(serial=2)])
    radio.island = set()
    radio.send('a', [heartbeat(serial=3)])
    clock.advance(0)
    assert [each.serials for each in radio.peers.values()] == [[], [1, 3], [3], [2, 3]]


def test_a_pool_reaches_only_those_of_its_members_that_are_still_up():
    radio, clock = on_air('', message_delay=1)
    a, b, c = robot('/a'), robot('/b'), robot('/c')
    for address, peer in zip('abc', (a, b, c), strict=True):
        radio.switch_on(address, peer)
    radio.send('speaker', [pool_of(a, b)])
    radio.switch_off('b')
    clock.advance(1)
    assert (a.agent.pools, b.agent.pools, c.agent.pools, c.incidents.counts) == (1, 0, 0, {})


def idle_swarm(**keys):
    quiet = {'robots': 4, 'pooling': 'gossip', 'evidence_rate': 0, 'pools_per_round': 0}
    return NetworkedSwarm(Scenario(**quiet | {'round_rate': 1, 'seed': 1} | keys))


def watch(swarm, rounds, look):
    seen = []
    for _ in range(rounds):
        swarm.play_round()
        seen.append(look())
    return seen


def lengths_of_outages(states):
    spells = ''.join('x' if state else ' ' for state in states).rstrip('x')
    return {len(spell) for spell in spells.split()}


def test_partitions_come_at_their_rate_and_split_the_swarm_at_random():
    swarm = idle_swarm(partition_rate=0.3, outage=1.5, message_loss=1)
    islands = [set(), *watch(swarm, 600, lambda: set(swarm.radio.island))]
    # An outage of a round and a half is seen once, and allows no other in the next round.
    drawn = [after for before, after in pairwise(islands) if not before]
    assert lengths_of_outages(islands) == {1}
    for name in swarm.robots:
        assert binomial(sum(name in island for island in drawn), len(drawn), 0.3 / 2)
    assert binomial(sum(map(bool, drawn)), len(drawn), 0.3 * (1 - 0.5**4))


def test_peers_crash_at_their_rate_stay_silent_for_the_outage_and_return_as_new():
    swarm = idle_swarm(crash_rate=0.2, outage=2.5, message_loss=1)
    spoken = Counter()
    swarm.radio.on_send = lambda sender, message: spoken.update([sender.name])
    states = [dict(swarm.peers), *watch(swarm, 300, lambda: dict(swarm.peers))]
    for name in swarm.robots:
        lives = [state.get(name) for state in states]
        crashed = [after is None for before, after in pairwise(lives) if before]
        assert binomial(sum(crashed), len(crashed), 0.2)
        assert lengths_of_outages(life is None for life in lives) == {2}
        assert len({life.boot for life in lives if life}) == sum(crashed) + bool(lives[-1])
        assert spoken[name] <= sum(map(bool, lives))


def test_a_run_follows_from_its_seed_and_number():
    scenario = Scenario(robots=4, evidence_rate=0.3, message_loss=0.3, max_rounds=6, seed=1)

    def story(run):
        swarm = NetworkedSwarm(scenario, run)
        return [(swarm.round, swarm.beliefs.tolist(), swarm.pools) for _ in swarm.play()]

    assert story(0) == story(0) != story(1)
    assert [round_ for round_, _, _ in story(0)] == [1, 2, 3, 4, 5, 6]


def test_the_pools_shown_are_those_of_this_round():
    swarm = idle_swarm(pooling='coordinator', pools_per_round=1, pool_size=4)
    assert swarm.pools == []
    swarm.play_round()
    assert [pool[0] for pool in swarm.pools] == [0, 1, 2, 3]
    assert [sorted(pool) for pool in swarm.pools] == [[0, 1, 2, 3]] * 4
    swarm.crash(COORDINATOR)
    swarm.play_round()
    assert swarm.pools == []


def test_a_swarm_has_decided_only_while_most_of_it_is_up():
    swarm = idle_swarm(evidence_rate=1, truth='H2', max_rounds=50)
    assert len(list(swarm.play())) < 50
    swarm.crash('/robot_0')
    assert swarm.decision == 1
    swarm.crash('/robot_1')
    assert swarm.decision == -1


def test_traffic_counts_a_broadcast_once():
    scenario = Scenario(robots=4, pooling='gossip', evidence_rate=0, pools_per_round=0, seed=1)
    swarm, sizes = NetworkedSwarm(scenario), []
    swarm.radio.on_send = lambda sender, message: sizes.append(len(sender.encode(message)))
    for _ in range(5):
        swarm.play_round()
    assert (len(sizes), bytes_a_round(scenario, 5)) == (20, sum(sizes) / 20)
    assert bytes_a_round(scenario.replace(max_rounds=5), None) == bytes_a_round(scenario, 5)


def test_traffic_counts_a_pool_once_for_each_member():
    scenario = Scenario(robots=3, evidence_rate=0, round_rate=2, seed=1)
    robots = list(NetworkedSwarm(scenario).robots.values())
    pool, own, call = (
        len(robots[0].encode(message))
        for message in (pool_of(*robots)._replace(parts=()), robots[0].opinion(0), heartbeat())
    )
    # A round is one heartbeat long, so a robot speaks twice: unasked, and to acknowledge.
    assert bytes_a_round(scenario, 8) == pytest.approx(pool + 2 * own + call / 3, rel=0.08)


def test_a_swarm_too_large_for_messages_has_no_traffic_figure():
    assert bytes_a_round(Scenario(robots=1001), 1) is None
