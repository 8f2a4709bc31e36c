"""Which of two resets wins, with no common clock."""

import itertools
import random

import pytest
from support.crafted import Gossiper, evidence

from pooling_swarm.protocol.resets import Resets
from pooling_swarm.protocol.wire.messages import RESET
from pooling_swarm.replication.store import Part


def tell(speaker, listener, now, delay=0.0):
    return any(listener.hear(part, now + delay) for part in speaker.parts(now))


def after(boot, *times):
    peer = Resets(boot)
    for time in times:
        peer.issue(time)
    return peer


@pytest.mark.parametrize('earlier', [0, 1, 3])
@pytest.mark.parametrize('boots', [(1, 2), (2, 1), (5, 9)])
@pytest.mark.parametrize('leftover_first', [False, True])
def test_the_later_reset_wins_however_many_came_before(earlier, boots, leftover_first):
    leftover, fresh = after(boots[0], *range(earlier)), after(boots[1], 50)
    newest = fresh.epoch
    restarts = [leftover_first and tell(leftover, fresh, 60), tell(fresh, leftover, 60)]
    restarts += [tell(leftover, fresh, 61), tell(fresh, leftover, 61)]
    assert restarts == [False, True, False, False]
    assert (leftover.epoch, fresh.epoch, leftover.rank) == (newest, newest, fresh.rank)


def test_clocks_need_not_agree():
    early, late = after(1, 5000), after(2, 7)
    assert not late.hear(*early.parts(5010), 8)
    assert early.hear(*late.parts(8), 5010)


def test_a_reset_that_follows_another_wins_though_a_delay_makes_it_look_older():
    issuer, listener = after(1, 10), Resets(2)
    assert tell(issuer, listener, 10, delay=2)
    stale = issuer.parts(10)
    issuer.issue(11)
    assert tell(issuer, listener, 12.5)
    assert not listener.hear(*stale, 14)
    assert listener.epoch == issuer.epoch


@pytest.mark.parametrize('seed', range(200))
def test_resets_at_once_on_a_slow_radio_settle_on_one_of_the_last(seed):
    draw = random.Random(seed)
    times = [sorted(draw.uniform(0, 4) for _ in range(draw.randint(0, 3))) for _ in range(4)]
    peers = [after(boot, *own) for boot, own in enumerate(times)]
    issued = {peer.epoch: own[-1] for peer, own in zip(peers, times, strict=True) if own}
    restarts = []
    for now in range(5, 30):
        pairs = list(itertools.permutations(peers, 2))
        draw.shuffle(pairs)
        restarts += [now for one, other in pairs if tell(one, other, now, draw.uniform(0, 0.5))]
    (epoch,) = {peer.epoch for peer in peers}
    assert issued.get(epoch, 0) >= max(issued.values(), default=0) - 1
    assert max(restarts, default=0) < 15


@pytest.mark.parametrize('start', [1, 86_400])
def test_a_reset_gains_no_age_by_going_to_and_fro(start):
    one, other = Resets(1), Resets(2)
    one.issue(0)
    for step in range(1000):
        now = start + step * 0.1037
        tell(one, other, now)
        one, other = other, one
    assert now - 0.2 < one.parts(now)[0].age / 10 <= now


def test_two_resets_in_one_instant_differ_and_each_ranks_one_higher():
    peer = after(1, 5, 5, 5)
    assert (len(set(peer.lineage)), peer.rank) == (3, 3)


def test_a_peer_that_missed_a_reset_still_counts_it_among_those_that_led_to_the_next():
    first, late = after(1, 5, 6), after(2)
    tell(first, late, 7)
    assert list(late.lineage) == list(first.lineage)


def test_the_later_reset_outbids_a_higher_rank_by_one():
    earlier, later = after(1, 1, 2, 3), after(2, 9)
    assert (tell(earlier, later, 10), later.rank) == (False, 4)


def test_a_robot_that_is_sent_back_to_an_epoch_goes_on_from_what_it_wrote_there():
    me = Gossiper()
    me.robot.reset(me.now)
    first = me.robot.epoch
    me.look()
    me.hear(1, evidence(1, [1] * 3), epoch=first)
    me.hear(1, Part(77, RESET, 2, 0, 0), epoch=77)
    assert (me.robot.epoch, me.robot.verdict(me.now).observations) == (77, 0)
    me.hear(1, Part(first, RESET, 3, 0, 0), epoch=first)
    verdict = me.robot.verdict(me.now)
    assert (me.robot.epoch, verdict.leaning, verdict.observations) == (first, 'clear', 1)


@pytest.mark.parametrize(('keys', 'said'), [({}, 1), ({'link': 'topics', 'packet_size': 250}, 0)])
def test_a_reset_is_announced_at_once_unless_packets_are_rationed(keys, said):
    me = Gossiper(**keys)
    assert len(me.robot.reset(me.now)) == said
