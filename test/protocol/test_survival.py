"""What a live decision must survive: eight robots whose 1 Hz detectors err one time in ten."""

import re
from functools import partial

import pytest
from support.deployment import COORDINATOR, MODES, SPREAD, Deployment

from pooling_swarm import Scenario
from pooling_swarm.engine.network.swarm import NetworkedSwarm
from pooling_swarm.evidence import weight

pytestmark = pytest.mark.slow

any_rule = pytest.mark.parametrize('rule', ['tally', 'sprod', 'ledger'])

# As a lab has it: text on a poor radio, and coordinated robots that are not told their number.
ROUGH = {'text': True, 'told': False, 'message_loss': 0.1, 'message_delay': 0.1, 'seed': 1}
# For long runs. It is the slowest at which a silence is still judged by robot_timeout.
SLOW_ROUNDS = {'round_rate': 2}


@pytest.fixture(params=[*MODES, 'spread'])
def deploy(request):
    if request.param == 'spread':
        return partial(Deployment, 'gossip', **ROUGH, **SPREAD)
    return partial(Deployment, request.param, **ROUGH)


def named(swarm, word):
    """The robots of which status has a problem with this word."""
    return {each.split()[0] for each in swarm.problems() if word in each}


def test_three_poor_detectors_decide_rightly(deploy):
    swarm = deploy(robots=3, noise=0.4, detector_error=0.5, **SLOW_ROUNDS)
    swarm.seconds_until('H1', 1500)
    assert swarm.taken() == {'H1'}


def test_detectors_at_chance_decide_nothing_and_status_says_why(deploy):
    swarm, said = deploy(noise=0.5, **SLOW_ROUNDS), 0
    swarm.run(20)
    for _ in range(10):
        swarm.run(10)
        said += any('evidence is even' in each for each in swarm.problems())
    assert not swarm.taken()
    assert said >= 9


def test_errors_that_last_twenty_seconds_mislead_far_less_for_the_weights(monkeypatch):
    def seconds_wrong():
        keys = {'robots': 5, 'noise': 0.3, 'persistence': 0.95, 'round_rate': 1}
        swarm = Deployment('gossip', 2, detector_error=0.5, **keys)
        swarm.run(1200)
        return swarm.seconds_acting_on('H2', 200)

    weighted = seconds_wrong()
    monkeypatch.setattr(weight, 'percent_for_observations', lambda habits, ratio: 100)
    assert weighted < 2 < 20 < seconds_wrong()


def test_a_stuck_detector_ten_times_as_fast_as_the_rest_is_outvoted_and_named(deploy):
    swarm = deploy(period=10, **SLOW_ROUNDS)
    stuck = swarm.detectors[swarm.names[3]]
    stuck.stuck_on, stuck.period = 'H2', 1
    swarm.seconds_until('H1', 200)
    swarm.run(30)
    assert swarm.taken() == {'H1'}
    assert named(swarm, 'disagrees') == {swarm.names[3]}


@pytest.mark.parametrize(
    ('pooling', 'keys'),
    [
        # Robots have ten rounds a second. News that is pooled or relayed step by step needs two.
        ('coordinator', {'round_rate': 2, 'pools_per_round': 'max'}),
        ('gossip', {'round_rate': 1}),
        ('gossip', {'round_rate': 2, **SPREAD}),
    ],
)
def test_a_truth_that_changes_after_an_hour_is_followed_within_45_seconds(pooling, keys):
    swarm = Deployment(pooling, **keys)
    swarm.run(3600)
    assert swarm.taken() == {'H1'}
    swarm.truth = 'H2'
    swarm.seconds_until('H2', 45)


def test_robots_that_were_cut_off_for_ten_minutes_do_not_bring_the_old_answer_back(deploy):
    swarm = deploy(**SLOW_ROUNDS)
    swarm.seconds_until('H1', 30)
    swarm.radio.island = set(swarm.names[-3:])
    swarm.run(510)
    swarm.truth = 'H2'
    swarm.run(90)
    swarm.radio.island, healed = set(), swarm.now
    swarm.seconds_until('H2', 30)
    swarm.run(30)
    assert swarm.taken(healed) == {'H2'}


@pytest.mark.parametrize('rule', ['tally', 'robust'])
def test_a_stuck_detector_gains_nothing_by_restarting(deploy, rule):
    swarm = deploy(rule=rule, told=rule == 'robust', **SLOW_ROUNDS)
    swarm.detectors[swarm.names[-1]].stuck_on = 'H2'
    for _ in range(20):
        swarm.run(8)
        swarm.start(swarm.names[-1])
    assert swarm.taken() == {'H1'}


@any_rule
@pytest.mark.parametrize('lost', [1, 0.82])
def test_a_deaf_robot_with_a_stuck_detector_does_no_harm_and_is_reported(deploy, rule, lost):
    swarm = deploy(rule=rule)
    *others, deaf = swarm.names
    swarm.detectors[deaf].stuck_on = 'H2'
    swarm.radio.deafness[deaf] = lost
    swarm.seconds_until('H1', 25, others)
    decided, reported = swarm.now, 0
    for _ in range(12):
        swarm.run(5)
        reported += named(swarm, 'deaf') == {deaf}
    assert swarm.taken() == {'H1'}
    assert not [name for time, name, _ in swarm.changes if time > decided and name != deaf]
    assert reported >= 10


@any_rule
def test_a_robot_that_is_cut_off_drops_its_decision_within_three_timeouts(deploy, rule):
    swarm = deploy(rule=rule)
    swarm.seconds_until('H1', 30)
    alone, cut = swarm.names[-1], swarm.now
    swarm.radio.island, swarm.truth = {alone}, 'H2'
    swarm.seconds_until('', 3 * swarm.scenario.robot_timeout, [alone])
    swarm.run(10)
    assert [decision for time, name, decision in swarm.changes if time > cut and name == alone] == [
        ''
    ]


@any_rule
@pytest.mark.parametrize('between', [0.5, 12])
def test_a_reset_at_a_peer_that_missed_the_last_one_takes_effect(deploy, rule, between):
    swarm = deploy(rule=rule)
    swarm.seconds_until('H1', 30)
    there = COORDINATOR if swarm.head == COORDINATOR else swarm.names[-1]
    swarm.radio.island = {there} - {COORDINATOR}
    swarm.reset()
    swarm.run(between)
    if there == COORDINATOR:
        swarm.start(COORDINATOR)
    swarm.truth = 'H2'
    swarm.reset(there)
    second, swarm.radio.island = swarm.peers[there].epoch, set()
    swarm.run(3)
    assert {peer.epoch for peer in swarm.peers.values()} == {second}
    assert max(robot.observations for robot in swarm.robots.values()) <= 4
    swarm.seconds_until('H2', 30)


@any_rule
@pytest.mark.parametrize('earlier', [0, 1, 3])
def test_a_robot_that_returns_with_its_old_state_resets_and_sways_nobody(deploy, rule, earlier):
    swarm = deploy(rule=rule, **SLOW_ROUNDS)
    for _ in range(earlier):
        swarm.run(3)
        swarm.reset()
    swarm.run(40)
    *others, old = swarm.names
    swarm.radio.island = {old}
    restarted = [address for address in swarm.peers if address != old]
    for address in restarted:
        swarm.crash(address)
    swarm.run(2)
    swarm.truth, changed = 'H2', swarm.now
    for address in restarted:
        swarm.start(address)
    swarm.reset()
    swarm.seconds_until('H2', 40, others)
    swarm.radio.island, returned = set(), swarm.now
    swarm.seconds_until('H2', 10)
    swarm.run(10)
    assert swarm.robots[old].observations <= 21
    assert swarm.taken(changed) == {'H2'}
    assert {name for time, name, _ in swarm.changes if time > returned} == {old}


@any_rule
def test_twice_as_many_robots_as_stated_are_reported_and_neither_half_decides(deploy, rule):
    swarm = deploy(rule=rule, robots=4, live=8)
    swarm.seconds_until('H1', 30)
    assert any('8 have been live' in each for each in swarm.problems())
    swarm.radio.island = set(swarm.names[4:])
    swarm.seconds_until('', 15)
    emptied = swarm.now
    swarm.reset()
    swarm.run(20)
    assert not swarm.taken(emptied)


@pytest.mark.parametrize('robots', [1, 2])
def test_the_smallest_swarms_decide_and_follow_a_change_with_no_other_key(deploy, robots):
    swarm = deploy(robots=robots)
    swarm.seconds_until('H1', 90)
    assert swarm.problems() == []
    swarm.truth = 'H2'
    swarm.seconds_until('H2', 150)


def cut_off_everyone(swarm, seconds):
    for address in swarm.peers:
        swarm.make_one_way(address, seconds, hears=False)


def mute_everyone_else(swarm, seconds):
    for address in swarm.names[1:]:
        swarm.make_one_way(address, seconds, hears=True)


def pause_everyone(swarm, seconds):
    for address in swarm.peers:
        swarm.pause(address, seconds)


def pause_the_head(swarm, seconds):
    swarm.pause(swarm.head, seconds)


def kill_the_head(swarm, seconds):
    swarm.crash(swarm.head)
    swarm.clock.after(seconds, partial(swarm.start, swarm.head))


@pytest.mark.parametrize(
    'fault', [cut_off_everyone, mute_everyone_else, pause_everyone, pause_the_head, kill_the_head]
)
def test_a_truth_that_changed_during_an_outage_is_the_only_one_taken_after_it(deploy, fault):
    swarm = deploy(**SLOW_ROUNDS)
    swarm.seconds_until('H1', 30)
    fault(swarm, 120)
    swarm.run(90)
    swarm.truth, changed = 'H2', swarm.now
    swarm.run(30)
    swarm.seconds_until('H2', 45)
    assert swarm.taken(changed) == {'H2'}


@pytest.mark.parametrize('left_on', [1, 3, 5])
def test_robots_left_on_since_yesterday_do_not_sway_those_started_today(deploy, left_on):
    swarm = deploy(**SLOW_ROUNDS)
    swarm.run(60)
    today = [address for address in swarm.peers if address not in swarm.names[-left_on:]]
    for address in today:
        swarm.crash(address)
    swarm.radio.island = set(swarm.names[-1:])
    swarm.run(5)
    for name in swarm.names[-left_on:]:
        swarm.pause(name, 3600)
    swarm.run(3600)
    swarm.truth, changed, swarm.radio.island = 'H2', swarm.now, set()
    for address in today:
        swarm.start(address)
    swarm.seconds_until('H2', 45)
    assert swarm.taken(changed) == {'H2'}


def test_a_restarted_robot_learns_nothing_from_the_old_truth_or_from_robots_that_are_gone(deploy):
    swarm = deploy(**SLOW_ROUNDS)
    swarm.run(120)
    for name in swarm.names[-3:]:
        swarm.crash(name)
    swarm.truth = 'H2'
    swarm.seconds_until('H2', 45)
    changed, name = swarm.now, swarm.names[1]
    swarm.start(name)
    for _ in range(120):
        swarm.run(0.25)
        assert swarm.robots[name].belief[0] <= 0.5
    assert swarm.robots[name].decision == 'H2'
    assert swarm.taken(changed) == {'H2'}


@pytest.mark.parametrize('pooling', MODES)
@pytest.mark.parametrize('loss', [0.3, 0.6])
def test_loss_that_all_share_makes_nobody_deaf_for_long(pooling, loss):
    swarm, reports = Deployment(pooling, message_loss=loss), 0
    swarm.seconds_until('H1', 40)
    for _ in range(100):
        swarm.run(1)
        reports += len(named(swarm, 'deaf'))
    assert reports <= 8


def test_a_healthy_swarm_reports_no_problem_even_when_the_truth_changes(deploy):
    swarm, problems = deploy(**SLOW_ROUNDS), set()
    swarm.seconds_until('H1', 30)
    for swarm.truth in ('H1', 'H2', 'H1'):
        for _ in range(90):
            swarm.run(1)
            problems.update(*map(swarm.problems, swarm.peers))
        assert {robot.decision for robot in swarm.robots.values()} == {swarm.truth}
    assert not problems


@pytest.mark.parametrize('pooling', MODES)
def test_errors_that_persist_are_named_with_an_interval_that_cures_them(pooling):
    def advice(seconds, **keys):
        swarm = Deployment(pooling, robots=3, round_rate=1, **keys)
        slow = swarm.detectors[swarm.names[1]]
        slow.noise, slow.persistence = 0.3, 0.9
        swarm.run(seconds)
        assert named(swarm, 'persist') <= {swarm.names[1]}
        return re.findall(r'evidence_interval: ([\d.]+)', ' '.join(swarm.problems()))

    (interval,) = advice(400)
    assert 10 <= float(interval) <= 60
    assert not advice(800, evidence_interval=float(interval))


@pytest.mark.parametrize(
    'keys',
    [
        {'robots': 100},
        {'robots': 24, 'round_rate': 0.5, 'evidence_rate': 0.1},
        {'robots': 12, 'world': 'arena', 'evidence_rate': 0.1},
    ],
    ids=['large', 'slow', 'arena'],
)
def test_news_that_is_slow_by_nature_is_not_taken_for_old(keys):
    def rounds(max_age):
        common = {'rule': 'tally', 'noise': 0.1, 'seed': 1, 'max_rounds': 1500}
        swarm = NetworkedSwarm(Scenario(**common, max_age=max_age, **keys))
        played = len(list(swarm.play()))
        assert swarm.decision == 0
        return played

    assert rounds(300) <= 1.25 * rounds(0)
