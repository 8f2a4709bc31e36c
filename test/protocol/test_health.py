"""What the status says of each robot's detector."""

import math
import random

import pytest
from builders import opinion, robot
from support.deployment import Deployment

from pooling_swarm import Scenario
from pooling_swarm.maths.evidence import log_likelihood
from pooling_swarm.protocol import Coordinator
from pooling_swarm.protocol.health import members_of
from pooling_swarm.protocol.robot.detector_stats import DetectorStats
from pooling_swarm.protocol.wire.messages import Place


def told(*recent):
    coordinator = Coordinator(Scenario(robots=len(recent), hypotheses=len(recent[0])))
    for number, counts in enumerate(recent):
        coordinator.receive(opinion(f'/r{number}', report=(9, 500, 0, counts)), 0)
    return coordinator


def test_a_fast_detector_that_disagrees_is_named_and_does_not_outvote_the_rest():
    coordinator = told((5, 1), (4, 0), (6, 2), (6, 54))
    agreements = [member.agreement for member in members_of(coordinator.census)]
    assert agreements == pytest.approx([5 / 6, 1, 0.75, 0.1])
    assert coordinator.problems(0) == ['/r3 disagrees with the rest: 10% of its evidence is for H1']


@pytest.mark.parametrize('recent', [[(5, 1), (4, 0), (0, 2)], [(70, 0), (0, 30)]])
def test_nobody_is_blamed_on_little_evidence_or_on_one_others_word(recent):
    assert told(*recent).problems(0) == []


def test_plenty_of_even_evidence_is_what_the_swarm_waits_on():
    assert told((20, 22), (25, 21)).waiting_for.endswith('the evidence is even between H1 and H2')
    assert 'even' not in told((2, 2), (3, 2)).waiting_for + told((30, 9), (30, 9)).waiting_for


def record_of(names, period=1.0):
    record = DetectorStats(2)
    for number, name in enumerate(names):
        record.note(log_likelihood(2, name, 0.1), 100 + number * period)
    return record, 100 + len(names) * period - period / 2


@pytest.mark.parametrize(('period', 'count'), [(1, 10), (1, 500), (0.1, 50), (10, 30)])
def test_the_rate_is_that_of_the_detector_and_fades_when_it_stops(period, count):
    record, now = record_of([0] * count, period)
    assert record.rate(now) == pytest.approx(1 / period, rel=0.1)
    assert record.recent(now + 60)[0] == pytest.approx(record.recent(now)[0] / math.e, abs=0.7)


def test_errors_that_last_are_timed():
    record, _ = record_of(([0] * 20 + [1] * 6) * 4, period=0.5)
    assert record.errors_last == 3


@pytest.mark.parametrize('noise', [0, 0.1, 0.3, 0.5])
def test_independent_errors_and_one_change_of_truth_are_not_taken_to_persist(noise):
    draw = random.Random(1)
    histories = [[(n > 60) ^ (draw.random() < noise) for n in range(80)] for _ in range(200)]
    blamed = sum(record_of(list(map(int, each)))[0].errors_last is not None for each in histories)
    assert blamed <= 2


def test_robots_that_their_places_keep_from_every_pool_are_named():
    coordinator = Coordinator(Scenario(robots=5, world='arena', comm_range=1, rule='sprod'))
    places = {'/a': (0, 0), '/b': (0, 0.5), '/far': (3, 4.5), '/lost': None, '/busy': (-9, 0)}
    said = []
    for second in range(12):
        for name, place in places.items():
            fields = {'place': place and Place(*place, ()), 'pools': second * (name == '/busy')}
            coordinator.receive(opinion(name, serial=second + 1, **fields), second)
        coordinator.census.expire(second)
        said.append(coordinator.status(second)['problems'])
    assert said[5] == []
    assert said[-1] == [
        '/far is out of comm_range (1 m), so it joins no pool: the nearest is at 5 m',
        '/lost has no odom, so it joins no pool',
    ]


def test_a_robot_whose_odom_has_stopped_says_so():
    a = robot(world='arena')
    a.on_position(0, 0, 0)
    assert a.reporter.problems(5) == []
    assert a.reporter.problems(40)[0].startswith('has had no odom for 40 s')


def test_status_says_when_only_a_robot_that_could_be_broken_has_evidence():
    swarm = Deployment('coordinator', robots=3, round_rate=2, period=1e6)
    swarm.run(1)
    for name, expected in zip(swarm.names, (True, False), strict=False):
        for _ in range(12):
            swarm.radio.send(name, swarm.robots[name].on_evidence('H1', swarm.now))
            swarm.run(1)
        said = 'evidence comes only from /lab/rover0; more robots than faulty must sense'
        assert (said in swarm.problems()) == expected


def lonely(pools_at=(), robots=2, gap=1.0):
    """When the first of some robots in a row is said to be too far off. It pools at those times."""
    coordinator, found = Coordinator(Scenario(robots=robots, world='arena', comm_range=0.5)), []
    for second in range(100, 130):
        for slot in range(robots):
            pools = sum(100 + each <= second for each in pools_at) * (slot == 0)
            place = Place(gap * slot, 0, ())
            coordinator.receive(
                opinion(f'/r{slot}', serial=second, pools=pools, place=place), second
            )
        coordinator.on_heartbeat(second)
        found += [second - 100] * any(
            p.code == 'far' for p in members_of(coordinator.census)[0].problems
        )
    return found


def test_a_robot_is_too_far_from_the_rest_once_it_has_joined_no_pool_for_ten_seconds():
    assert lonely() == list(range(10, 30))
    assert lonely(pools_at=[5, 17]) == [15, 16, 27, 28, 29]
    assert lonely(gap=0.5) == lonely(robots=1) == []


@pytest.mark.parametrize(('with_it', 'named'), [(0, True), (1, True), (2, False)])
def test_a_detector_disagrees_only_with_over_half_of_the_others(with_it, named):
    rest = [(9, 0, 0)] * 2 + [(0, 9, 0), (0, 0, 9)][:with_it]
    assert bool(members_of(told((0, 9, 0), *rest).census)[0].problems) == named


def test_what_a_detector_named_fades_by_e_in_a_minute():
    record, _ = record_of([0] * 20, period=0)
    for _ in range(9):
        record.note(log_likelihood(2, 1, 0.1), 160)
    assert record.recent(160) == (round(20 / math.e), 9)
    assert record.recent(220) == (round(20 / math.e**2), round(9 / math.e))


def test_two_observations_give_a_rate_and_one_does_not_however_long_ago_it_was():
    one, two = (record_of([0] * count, period=4)[0] for count in (1, 2))
    assert (one.rate(104), two.rate(104)) == (0, pytest.approx(0.25, abs=0.01))
    assert two.rate(164) == pytest.approx(math.exp(-1) / 60 / (1 - math.exp(-64 / 60)), abs=5e-4)
    assert record_of([0, 0], period=0)[0].rate(100) == 0


def test_only_the_last_twelve_runs_tell_whether_errors_persist():
    lasting, flickering = ([0] * 5 + [1] * 5) * 20, [0, 1] * 20
    verdicts = [record_of(lasting + flickering[:count])[0].errors_last for count in (6, 7)]
    assert [each is None for each in verdicts] == [False, True]
