"""Whole swarms of the real protocol, over the fake network."""

import math

import pytest
from support.helpers import log_odds
from support.schedules import check_schedule, decisions, observe, play
from support.situations import reachable_objects

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.engine.network.swarm import COORDINATOR, NetworkedSwarm
from pooling_swarm.protocol import CoordinatedRobot, Coordinator, GossipRobot

both_modes = pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])


def swarm_of(**keys):
    return NetworkedSwarm(Scenario(**{'robots': 8, 'evidence_rate': 0, 'seed': 1} | keys))


def convince(swarm, hypothesis, names=None, times=4):
    for name in names or swarm.robots:
        for _ in range(times):
            observe(swarm, name, hypothesis)


def decided(**keys):
    swarm = swarm_of(**keys)
    convince(swarm, 'H1')
    play(swarm, 3)
    assert decisions(swarm) == {'H1'}
    return swarm


@pytest.mark.slow
@pytest.mark.parametrize('seed', range(40))
def test_any_schedule_of_faults_is_safe_and_ends_well(seed):
    check_schedule(seed)


@pytest.mark.parametrize('seed', range(5))
def test_through_delay_and_duplication_every_observation_counts_exactly_once(seed):
    swarm = swarm_of(message_delay=0.1, message_duplication=0.5, evidence_rate=0.2, seed=seed)
    play(swarm, 10)
    swarm.crash(COORDINATOR)
    robots = swarm.robots.values()

    def conserved():
        total = sum(log_odds(robot.belief) for robot in robots) / math.log(9)
        return total == pytest.approx(sum(robot.observations for robot in robots))

    play(swarm, 1)
    assert sum(robot.agent.pools for robot in robots) > 100
    assert conserved()


@both_modes
@pytest.mark.slow
def test_a_lossy_radio_costs_little(pooling):
    noisy = Scenario(robots=12, noise=0.3, alpha=0.3, message_loss=0.3, pooling=pooling, seed=1)
    result = ps.simulate(noisy, runs=16)
    assert result.correct == 16
    assert result.mean_rounds < 2 * 351.82


@both_modes
def test_a_silent_minority_drops_out_and_a_silent_half_stops_the_decision(pooling):
    swarm = swarm_of(pooling=pooling)
    play(swarm, 1)
    for slot in (5, 6, 7):
        swarm.crash(f'/robot_{slot}')
    convince(swarm, 'H2', list(swarm.robots)[:5])
    play(swarm, 7)
    assert decisions(swarm) == {'H2'}
    swarm.crash('/robot_4')
    play(swarm, 7)
    assert decisions(swarm) == {''}
    counter = swarm.peers.get(COORDINATOR) or swarm.robots['/robot_0']
    assert counter.waiting_for == '4 live, need 5'


@both_modes
def test_a_decision_stands_until_a_majority_no_longer_favours_it(pooling):
    swarm = decided(pooling=pooling, pools_per_round=0)
    names = list(swarm.robots)
    convince(swarm, 'H2', times=3)
    convince(swarm, 'H2', names[:3], times=2)
    play(swarm, 2)
    assert decisions(swarm) == {'H1'}
    convince(swarm, 'H2', names[3:4], times=2)
    play(swarm, 2)
    assert decisions(swarm) == {''}
    convince(swarm, 'H2')
    play(swarm, 2)
    assert decisions(swarm) == {'H2'}


def test_a_silent_robots_last_opinion_is_pooled_at_most_once():
    swarm = swarm_of(robots=4)
    swarm.crash(COORDINATOR)
    convince(swarm, 'H1', ['/robot_0'], times=3)
    coordinator = Coordinator(swarm.scenario)
    swarm.attach(COORDINATOR, coordinator)
    while coordinator.census.live < 4:
        swarm.play_round()
    swarm.crash('/robot_0')
    play(swarm, 10)
    total = sum(log_odds(robot.belief) for robot in list(swarm.robots.values())[1:])
    assert total == pytest.approx(2 * math.log(9))


def test_a_deployment_goes_on_past_max_rounds():
    swarm = decided(max_rounds=5)
    convince(swarm, 'H2', ['/robot_0'], times=60)
    play(swarm, 10)
    assert decisions(swarm) == {'H2'}


def test_a_new_coordinator_takes_over_without_a_flicker():
    swarm = decided()
    convince(swarm, 'H2', times=3)  # No longer enough to declare H1, but enough to keep it.
    play(swarm, 1)
    swarm.crash(COORDINATOR)
    observe(swarm, '/robot_0', 'H1')
    swarm.start(COORDINATOR)
    seen = set()
    play(swarm, 10, lambda: seen.update(decisions(swarm)))
    assert (seen, swarm.peers[COORDINATOR].decision) == ({'H1'}, 'H1')
    assert log_odds(swarm.robots['/robot_7'].belief) == pytest.approx(math.log(9) * 9 / 8)


@pytest.mark.parametrize('boot', [0, 2**48])
def test_a_second_coordinator_is_reported_and_stands_by(boot):
    swarm = decided()
    second = Coordinator(swarm.scenario.replace(robots=100), boot=boot)
    swarm.attach('second', second)
    play(swarm, 10)
    assert (second.round, second.decision, decisions(swarm)) == (0, 'H1', {'H1'})
    assert 'second coordinator' in swarm.peers[COORDINATOR].status(swarm.now)['problems'][0]
    swarm.crash(COORDINATOR)
    play(swarm, 7)
    assert second.round > 0


@both_modes
@pytest.mark.parametrize(
    ('name', 'keys', 'problem'),
    [
        ('/robot_1', {}, 'duplicate name: /robot_1'),
        ('/odd', {'hypotheses': 'H2,H1', 'truth': None}, '/odd differs in hypotheses'),
    ],
)
def test_a_namesake_or_a_stranger_is_reported_and_changes_nothing(pooling, name, keys, problem):
    swarm = swarm_of(pooling=pooling)
    play(swarm, 1)
    kind = GossipRobot if pooling == 'gossip' else CoordinatedRobot
    intruder = kind(name, swarm.scenario.replace(prior=[0.001, 0.999], **keys))
    counter = swarm.peers.get(COORDINATOR) or swarm.robots['/robot_0']
    if keys:  # Only text is checked, and the fake network passes messages as they are.
        counter.receive(intruder.encode(intruder.opinion(0)), swarm.now)
    else:
        swarm.attach('intruder', intruder)
    play(swarm, 4)
    assert problem in counter.incidents.problems(swarm.now)[0]
    assert (counter.census.live, swarm.beliefs.tolist()) == (8, [[0.5, 0.5]] * 8)


@both_modes
def test_a_reset_reaches_a_robot_that_missed_it(pooling):
    swarm = decided(pooling=pooling, message_delay=1)
    swarm.radio.island = {'/robot_7'}
    asked = COORDINATOR if pooling == 'coordinator' else '/robot_2'
    swarm.radio.send(asked, swarm.peers[asked].reset(swarm.now))
    play(swarm, 8)
    swarm.radio.island = set()
    play(swarm, 4)
    assert (decisions(swarm), swarm.beliefs.tolist()) == ({''}, [[0.5, 0.5]] * 8)


@both_modes
def test_a_reset_asked_of_a_peer_that_has_just_started_is_not_lost(pooling):
    swarm = swarm_of(pooling=pooling)
    asked = COORDINATOR if pooling == 'coordinator' else '/robot_2'
    for _ in range(2):
        swarm.radio.send(asked, swarm.peers[asked].reset(swarm.now))
        play(swarm, 1)
    for earlier_resets in (2, 3):
        convince(swarm, 'H1')
        play(swarm, 7)
        assert (decisions(swarm), swarm.peers[asked].resets.rank) == ({'H1'}, earlier_resets)
        swarm.crash(asked)
        swarm.start(asked)
        swarm.radio.send(asked, swarm.peers[asked].reset(swarm.now))
        play(swarm, 7)
        assert swarm.beliefs.tolist() == [[0.5, 0.5]] * 8


@both_modes
def test_a_split_swarm_agrees_again_once_it_heals(pooling):
    swarm = swarm_of(pooling=pooling)
    names = list(swarm.robots)
    swarm.radio.island = set(names[:3])
    convince(swarm, 'H1', names[:3], times=30)
    convince(swarm, 'H2', names[3:])
    play(swarm, 8)
    assert decisions(swarm) == {'', 'H2'}
    swarm.radio.island = set()
    play(swarm, 8)
    assert decisions(swarm) == {'H1'}


def ever_wrong(swarm, bad_detector):
    """Seven perfect detectors at 1 Hz, and one that is not."""
    seen = set()
    for tick in range(200):
        bad_detector(swarm.robots['/robot_0'], tick, swarm.now)
        for slot, name in enumerate(list(swarm.robots)[1:]):
            if (tick + slot) % 10 == 0:
                observe(swarm, name, 'H1')
        swarm.play_round()
        seen |= decisions(swarm)
    return 'H2' in seen


def certain_once(robot, tick, now):
    if tick == 0:
        robot.on_likelihood([0, 1], now)


def fast_camera(robot, tick, now):
    for frame in range(3):
        robot.on_evidence('H2', now + frame / 30)


@pytest.mark.slow
@both_modes
@pytest.mark.parametrize(
    ('detector', 'unguarded'),
    [(certain_once, {'max_likelihood_ratio': 1e300}), (fast_camera, {'evidence_interval': 0})],
)
def test_no_one_detector_carries_the_swarm(pooling, detector, unguarded):
    for seed in range(4):
        deployed = {'pooling': pooling, 'rule': 'sprod', 'simulated_sensors': False, 'seed': seed}
        assert not ever_wrong(swarm_of(**deployed), detector)
        assert ever_wrong(swarm_of(**deployed, **unguarded), detector)


@pytest.mark.slow
@both_modes
def test_memory_does_not_grow_with_rounds_or_with_robots_that_come_and_go(pooling):
    swarm = swarm_of(pooling=pooling, robots=4, evidence_rate=0.3, message_loss=0.2)
    kind = GossipRobot if pooling == 'gossip' else CoordinatedRobot
    sizes = []
    for visitor in range(30):
        swarm.attach('visitor', kind(f'/visitor_{visitor}', swarm.scenario))
        play(swarm, 6)
        counter = swarm.peers.get(COORDINATOR) or swarm.robots['/robot_0']
        sizes.append(sum(map(reachable_objects, (counter, swarm.robots['/robot_1']))))
    assert max(sizes[24:]) < 1.1 * max(sizes[12:18])
