"""How long a peer waits before it takes another for gone, a namesake or deaf."""

import pytest
from builders import heartbeat, opinion, robot, status_seen
from support.crafted import Gossiper, evidence, name, presence, word
from support.fleet import deployed

from pooling_swarm import Scenario
from pooling_swarm.protocol import Coordinator
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.snapshot import frame_of


def members_at(observer, *times):
    found = []
    for now in times:
        observer.on_heartbeat(now)
        found.append(status_seen(observer, now)['members'])
    return found


@pytest.mark.parametrize(
    ('keys', 'lease', 'beat'),
    [
        ({}, 5, 0.5),
        ({'robot_timeout': 2, 'round_rate': 10}, 2, 0.2),
        ({'robot_timeout': 30}, 30, 0.5),
        ({'round_rate': 1}, 10, 0.5),
        ({'round_rate': 1, 'pooling': 'coordinator'}, 5, 0.5),
    ],
)
def test_a_lease_is_robot_timeout_and_under_gossip_at_least_ten_rounds(keys, lease, beat):
    observer = Observer(deployed(**keys))
    observer.receive(word(1, 1), 0)
    assert members_at(observer, lease, lease + 0.01) == [['/r1'], []]
    assert observer.heartbeat == beat


@pytest.mark.parametrize(('keys', 'pause'), [({}, 5), ({'round_rate': 0.25}, 8)])
def test_after_a_pause_messages_are_ignored_for_a_heartbeat(keys, pause):
    def heard_at(*times):
        observer = Observer(deployed(**keys))
        observer.on_start(0)
        for writer, now in enumerate(times):
            observer.receive(word(writer, 1), now)
        return status_seen(observer, times[-1])['members']

    assert heard_at(pause) == ['/r0']
    assert heard_at(pause + 0.25, pause + 0.7, pause + 0.75) == ['/r2']


@pytest.mark.parametrize('timer', ['on_round', 'on_heartbeat'])
def test_either_timer_notices_a_pause_and_shows_that_there_is_none(timer):
    def hears_after(*times):
        observer = Observer(deployed())
        for now in times:
            getattr(observer, timer)(now)
        observer.receive(word(1, 1), times[-1])
        return status_seen(observer, times[-1])['live']

    assert (hears_after(0, 4, 8), hears_after(0, 8)) == (1, 0)


def test_a_coordinator_that_stood_still_listens_again_before_it_leads():
    coordinator, leading = Coordinator(deployed(pooling='coordinator')), []
    for now in (0, 2, 8, 9.9, 10):
        leading.append(coordinator.on_heartbeat(now)[0].leading)
    assert leading == [False, True, False, False, True]


@pytest.mark.parametrize(
    ('ages', 'seconds'),
    [([0], 9), ([2], 7), ([2, 2], 7), ([2, 2, 2], 15), ([1, 1, 2], 12), ([20, 20, 20], 36)],
)
def test_a_relayed_lease_has_four_cycles_more_and_three_lags_once_words_keep_coming(ages, seconds):
    me = Gossiper(round_rate=2)
    me.round()
    for version, age in enumerate(ages, start=1):
        me.hear(1, presence(7, version, age=10 * age), name(7, age=900))
    me.run(seconds)
    assert '/r7' in me.status()['members']
    me.round()
    assert '/r7' not in me.status()['members']


def test_a_relayed_lease_grows_with_the_packets_that_every_presence_needs():
    """Forty presences of 30 bytes fill twelve packets, which take 6 s."""
    me = Gossiper(round_rate=2, link='topics', packet_size=100)
    me.hear(1, *(presence(writer, 1) for writer in range(10, 48)))
    me.round()
    me.hear(1, presence(7, 1), name(7))
    me.run(5 + 4 * 6)
    assert '/r7' in me.status()['members']
    me.round()
    assert '/r7' not in me.status()['members']


@pytest.mark.parametrize(('overlap', 'namesakes'), [(1, False), (1.25, True)])
def test_two_that_are_heard_under_one_name_for_over_a_second_are_two_robots(overlap, namesakes):
    observer = Observer(deployed())
    for serial, now in enumerate((0, overlap), start=1):
        observer.receive(word(1, serial, robot='/a', uptime=500, belief=(1, 0)), now)
        observer.receive(word(2, serial, robot='/a', belief=(0, 1)), now)
    observer.on_heartbeat(overlap)
    status = status_seen(observer, overlap)
    assert ('duplicate name' in status['dropped']) == namesakes
    assert status['votes'] == {'clear': namesakes, 'blocked': not namesakes}


@pytest.mark.parametrize(('age', 'namesakes'), [(100, False), (101, True)])
def test_if_one_is_relayed_that_takes_two_leases(age, namesakes):
    observer = Observer(deployed())
    observer.receive(word(1, 1, presence(2, 1), name(2, age, '/r1'), uptime=500), 0)
    observer.on_heartbeat(0)
    assert ('duplicate name' in status_seen(observer, 0)['dropped']) == namesakes


@pytest.mark.parametrize('uptime', [0, 500])
def test_a_robot_counts_its_own_vote_whatever_a_namesake_says(uptime):
    me = Gossiper()
    for _ in range(12):
        me.hear(1, robot='/me', uptime=uptime, belief=(1, 0))
        me.round()
        assert me.status()['votes'] == {'clear': 0, 'blocked': 0}
    assert 'duplicate name: /me is running twice; the first one counts' in me.status()['problems']


def test_a_robot_keeps_its_decision_for_two_leases_without_a_coordinator():
    alice, seen = robot(), []
    alice.receive(heartbeat(decision=1), 0)
    for now in (5, 5.1, 10, 10.1):
        alice.on_heartbeat(now)
        seen.append((alice.in_touch, alice.decision))
    assert seen == [(True, 'H2'), (False, 'H2'), (False, 'H2'), (False, '')]


def test_a_robot_hears_by_the_serials_of_heartbeats_and_says_when_that_is_poor():
    def after(*serials):
        alice = robot()
        for boot, serial in serials:
            alice.receive(heartbeat(boot=boot, serial=serial), 0)
        return alice.opinion(0).hearing, [each for each in alice.problems(0) if 'hears' in each]

    assert after((7, 50), (8, 90), (8, 91)) == (100, [])
    assert after((7, 1), (7, 4), (7, 4), (7, 2)) == (49, [])  # Two of four, with fading.
    assert after((7, 1), (7, 7)) == (27, ["hears only 27% of the coordinator's messages"])


def coordinator_after(seconds, opinions, **keys):
    coordinator = Coordinator(Scenario(**{'robots': len(opinions), 'rule': 'sprod'} | keys))
    for beat in range(1 + round(2 * seconds)):
        for each in opinions:
            coordinator.receive(each._replace(serial=1 + beat), 100 + beat / 2)
        coordinator.on_heartbeat(100 + beat / 2)
    return coordinator.status(100 + seconds)


def sure(number, **fields):
    return opinion(f'/r{number}', belief=(1, 0), **fields)


def test_a_robot_is_deaf_under_half_of_the_median_and_is_named_after_half_a_lease():
    swarm = [sure(n, hearing=each) for n, each in enumerate((100, 90, 80, 60, 40, 39))]
    soon, later = coordinator_after(2.5, swarm), coordinator_after(3.5, swarm)
    assert soon['votes']['H1'] == later['votes']['H1'] == 5
    assert soon['problems'] == []
    assert later['problems'] == ['/r5 is deaf: it hears 39% of messages, so it has no vote']


def test_robots_that_hear_nothing_are_deaf_even_if_all_are():
    status = coordinator_after(1, [sure(0, hearing=0), sure(1, hearing=0), sure(2, hearing=1)])
    assert status['waiting_for'] == '3 live of which 2 cannot hear, need 2'


@pytest.mark.parametrize(
    ('observations', 'idle', 'seconds', 'ended'),
    [(1, 0, 4, False), (1, 0, 4.5, True), (1, 30, 4, False), (1, 30, 4.5, True), (0, 0, 4.5, True)],
)
def test_a_decision_ends_once_nobody_has_observed_for_max_age(observations, idle, seconds, ended):
    swarm = [sure(n, report=(observations, 0, idle, (0, 0))) for n in range(3)]
    status = coordinator_after(seconds, swarm, max_age=4)
    awaited = 'an observation; none has come for 4 s'
    assert (status['decision'], status['waiting_for']) == ((None, awaited) if ended else ('H1', ''))


def test_a_new_size_stops_the_wait_for_robots_that_are_lost():
    observer = Observer(deployed(robots=5))
    for writer in range(5):
        observer.receive(word(writer, 1), 0)
    for serial, now in enumerate((4, 8), start=2):
        observer.receive(word(0, serial), now)
        observer.on_heartbeat(now)
    assert observer.waiting_for == '1 live, need 3'
    observer.retune(deployed(robots=5, max_age=9))
    assert len(status_seen(observer, 8)['lost']) == 4
    observer.retune(deployed(robots=2))
    assert (observer.waiting_for, status_seen(observer, 8)['lost']) == ('1 live, need 2', [])
    observer.retune(deployed(robots=2, robot_timeout=60))
    observer.receive(word(0, 9), 8)
    assert members_at(observer, 60) == [['/r0']]


def test_of_a_robot_out_of_hearing_only_the_vote_is_known():
    observer = Observer(deployed())
    far = presence(2, 1, favourite=1, sure=True), name(2), presence(3, 1, favourite=1), name(3)
    observer.receive(word(1, 1, *far, belief=(0.75, 0.25)), 0)
    beliefs = frame_of(observer, 0).beliefs
    assert beliefs == {'/r1': (0.75, 0.25), '/r2': (0, 1), '/r3': (0.5, 0.5)}


def test_restarts_with_no_evidence_do_not_push_out_those_that_have_some():
    observer = Observer(deployed())
    for run in range(30):
        age, writer = 100 * (30 - run), 10 + run
        parts = [name(writer, age, '/a'), presence(writer, 1, age - 50)]
        parts += [evidence(writer, [0], 'door', age - 10)] * (run < 10)
        observer.receive(word(1, 1 + run, *parts), 0)
        observer.on_heartbeat(0)
    ages = [each.age for each in frame_of(observer, 0, 'door').sightings]
    assert ages == [209 + 10 * n for n in range(8)]


def test_a_repeated_opinion_is_dropped_and_renews_no_lease():
    observer = Observer(deployed())
    observer.receive(word(1, 5), 0)
    for serial in (5, 4):
        observer.receive(word(1, serial), 4)
    assert members_at(observer, 5.1) == [[]]
    assert status_seen(observer, 5.1)['dropped'] == {'late or repeated': 2}


def test_a_robot_signs_off_three_times_and_then_says_nothing():
    alice = robot()
    alice.receive(heartbeat(decision=1), 0)
    assert [(each.left, each.decision) for each in alice.leave(0)] == [(True, -1)] * 3
    later = alice.leave(1), alice.on_round(1), alice.on_heartbeat(1), alice.on_evidence('H1', 1)
    assert (later, alice.decision) == (([], [], [], []), '')


def test_max_age_runs_from_the_newest_observation_of_any_robot():
    def decision(idle):
        coordinator = Coordinator(Scenario(robots=2, rule='sprod', max_age=4))
        for now in range(7):
            latest = (1, 0, idle, (0, 0)) if now == 5 else None
            for each in (sure(0, serial=1 + now, report=latest), sure(1, serial=1 + now)):
                coordinator.receive(each, now)
            coordinator.on_heartbeat(now)
        return coordinator.decision

    assert (decision(idle=30), decision(idle=31)) == ('H1', '')


def test_late_word_that_a_robot_ran_beside_its_successor_makes_them_two_witnesses():
    observer, witnesses = Observer(deployed()), []
    older = name(7, 900), evidence(7, [0], 'door', 600), presence(7, 1, 600)
    newer = name(8, 500), evidence(8, [0], 'door'), presence(8, 1)
    for serial, parts in enumerate([older + newer, [presence(7, 2, 300)]], start=1):
        observer.receive(word(1, serial, *parts, uptime=9999), serial)
        witnesses.append(frame_of(observer, serial).subjects[0].verdict.witnesses)
    assert witnesses == [1, 2]


@pytest.mark.parametrize(('hearing', 'votes'), [([0], 1), ([0, 100], 1), ([0, 0], 0)])
def test_a_gossiping_robot_that_hears_nothing_is_deaf_unless_it_is_alone(hearing, votes):
    observer = Observer(deployed())
    for writer, each in enumerate(hearing):
        observer.receive(word(writer, 1, belief=(1, 0), hearing=each), 0)
    observer.on_heartbeat(0)
    assert status_seen(observer, 0)['votes']['clear'] == votes
