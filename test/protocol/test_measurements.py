"""Live robots that measure the quality of sites."""

import math
from collections import Counter
from functools import partial
from itertools import groupby, pairwise, product

import builders
import pytest
from numpy.testing import assert_allclose
from support.crafted import Gossiper, evidence, name
from support.deployment import MODES, SPREAD
from support.lock_step import LockStepSwarm
from support.records import parts_of, whole
from support.site_lab import TRAVEL_SECONDS, SiteLab

from pooling_swarm import Scenario
from pooling_swarm.engine.replay import replay
from pooling_swarm.evidence.blocks import step_of
from pooling_swarm.protocol import GossipRobot, Pool
from pooling_swarm.protocol.wire.messages import OPTIONS
from pooling_swarm.replication.store import part_of

QUALITY, CROWDED = [0.6, 0.8, 0.5], [0, 0, 0, 0, 1, 2]
NAN = math.nan


@pytest.fixture(params=[*MODES, 'spread'])
def lab(request):
    rough = {'text': True, 'message_loss': 0.1}
    if request.param == 'spread':
        return partial(SiteLab, 'gossip', **rough, **SPREAD)
    return partial(SiteLab, request.param, **rough)


def lone(**keys):
    return GossipRobot('/a', Scenario(robots=1, hypotheses=3, pooling='gossip', **keys))


@pytest.mark.slow
def test_the_best_site_wins_over_the_most_visited_and_a_change_is_followed(lab):
    swarm = lab(QUALITY, CROWDED)
    swarm.seconds_until('H2', 160)
    swarm.run(100)
    assert (swarm.taken(), swarm.problems()) == ({'H2'}, [])
    swarm.quality[2], swarm.quality[1], changed = 0.8, 0.5, swarm.now
    swarm.seconds_until('H3', 400)
    assert swarm.taken(changed) == {'H3'}
    for robot in swarm.names:
        times = [time for time, who, _ in swarm.journeys if who == robot]
        stays = [later - earlier - TRAVEL_SECONDS for earlier, later in pairwise(times)]
        assert min(stays) > swarm.scenario.surveying.dwell - 0.01


@pytest.mark.slow
def test_status_names_the_sites_that_need_another_robot(lab):
    swarm = lab(QUALITY, CROWDED, follow=False, sensors_alike=True)
    swarm.run(60)
    assert (swarm.taken(), swarm.problems()) == (set(), ["H2, H3 need another robot's visit"])
    assert "H2, H3 need another robot's visit" in swarm.robots[swarm.names[0]].waiting_for
    swarm.sites[swarm.names[0]] = 2
    swarm.run(40)
    assert swarm.problems() == ["H2 needs another robot's visit"]
    swarm.sites[swarm.names[1]] = 1
    swarm.seconds_until('H2', 200)


@pytest.mark.slow
def test_a_liar_that_keeps_restarting_does_not_win_for_its_site():
    swarm = SiteLab('gossip', QUALITY, CROWDED)
    swarm.liars[swarm.names[-1]] = [0, 0, 1]
    for _ in range(12):
        swarm.run(30)
        swarm.start(swarm.names[-1])
    assert swarm.taken() == {'H2'}


@pytest.mark.slow
@pytest.mark.parametrize('pooling', MODES)
def test_robots_that_took_different_equal_sites_come_to_one_and_keep_it(pooling):
    swarm = SiteLab(pooling, [0.7, 0.7], [0, 1] * 3, tolerance=0.15, round_rate=1)
    swarm.run(5)
    for number, robot in enumerate(swarm.robots.values()):
        robot.agent.belief.verdicts._subjects[''].answer = number % 2
    swarm.run(500)
    assert len({robot.decision for robot in swarm.robots.values()} - {''}) == 1
    assert set(Counter(name for _, name, _ in swarm.changes).values()) == {1}


@pytest.mark.slow
def test_errors_that_last_do_not_pass_for_a_lead():
    """Any answer between these equal sites is a fluke. Undiscounted, 9 runs in 10 give one."""
    flukes = 0
    for seed in range(10):
        keys = {'tolerance': 0, 'risk': 0.05, 'faulty': 0, 'seed': seed, 'round_rate': 1}
        keys['sensors_alike'] = True
        swarm = SiteLab('gossip', [0.5, 0.5], [0, 1], follow=False, lasting=0.95, **keys)
        swarm.run(600)
        flukes += bool(swarm.taken())
    assert flukes <= 2


def test_a_stray_measurement_neither_stops_nor_sways_a_swarm_on_evidence():
    scenario = Scenario(robots=4, pooling='gossip')
    robots = [GossipRobot(f'/robot_{slot}', scenario) for slot in range(4)]
    for second in range(40):
        for robot in robots[:3]:
            robot.on_evidence('H2', second)
        robots[3].on_measurement([1, 0], second)
        for sender in robots:
            for sent, robot in product(sender.on_round(second), robots):
                robot.receive(sender.encode(sent), second)
    assert [robot.belief[1] for robot in robots] == [0.999, 0.999, 0.999, 0.5]


@pytest.mark.parametrize(
    ('values', 'complaint'),
    [
        ([0.5, NAN], 'wrong length: a measurement of 2 values, not 3'),
        ([], 'wrong length: a measurement of 0 values, not 3'),
        ([NAN, 30.5, NAN], 'is outside quality_range: 10 to 30'),
        ([9, 20, 20], 'is outside quality_range: 10 to 30'),
        ([math.inf, NAN, NAN], 'is outside quality_range: 10 to 30'),
    ],
)
def test_a_bad_measurement_is_dropped_and_reported(values, complaint):
    robot = lone(quality_range='10, 30')
    robot.on_measurement(values, 0)
    assert robot.observations == 0
    assert complaint in robot.problems(0)[0]


def test_tally_takes_one_kind_of_reading_until_a_reset():
    robot = lone()
    robot.on_measurement([0.5, NAN, NAN], 0)
    robot.on_evidence('H1', 1)
    assert robot.observations == 1
    assert 'mixed readings: evidence after measurements' in robot.problems(1)[0]
    robot.reset(2)
    robot.on_evidence('H1', 3)
    assert robot.observations == 1


def test_each_option_has_an_interval_of_its_own_and_any_range_gives_the_same_answer():
    def second_of_answer(least, most):
        robot = lone(quality_range=[least, most])
        for tenth in range(1000):
            for option, quality in enumerate(QUALITY):
                values = [NAN] * 3
                values[option] = least + quality * (most - least)
                robot.on_measurement(values, tenth / 10)
            if robot.belief[1] > 0.9:
                return robot.observations / 3, round(tenth / 10)

    counted, second = second_of_answer(0, 1)
    assert counted == second + 1
    assert second_of_answer(-40, 85) == (counted, second)


def test_a_comparison_comes_only_from_moving_on_and_counts_only_against_its_loser():
    robot = lone(rule='sprod', alpha=0.2)
    for second in range(20):
        robot.on_measurement([0.6, NAN, NAN], second)
    assert_allclose(robot.belief, [1 / 3] * 3)
    assert robot.explore != 'H1'
    for second in range(20, 40):
        robot.on_measurement([NAN, NAN, 0.5], second)
    assert_allclose(robot.belief, [4 / 9, 4 / 9, 1 / 9])
    robot.on_measurement([0.6, 0.8, 0.5], 40)
    assert_allclose(robot.belief, [4 / 21, 16 / 21, 1 / 21])


def test_as_a_mass_a_quality_goes_to_its_option_and_the_rest_to_ignorance():
    robot = lone(rule='yager', measurement_model='mass')
    robot.on_measurement([NAN, 0.7, NAN], 0)
    assert_allclose(robot.belief, [0.1, 0.8, 0.1])


@pytest.mark.slow
def test_live_robots_travel_and_answer_as_the_engine_does():
    scenario = Scenario.load('sites', seed=3, lockstep=True, quality=[0.75, 0.8, 0.5]).resolved()
    headless = [shot.beliefs for shot in replay(scenario)]
    assert headless[-1].max() == 0.999
    assert_allclose(LockStepSwarm(scenario).play_to(len(headless) - 1), headless, atol=1e-9)


@pytest.mark.parametrize(('quality', 'taken'), [(0.7, 'H2'), (0.3, 'H1')])
def test_an_outvoted_robot_takes_the_pools_site_if_that_is_as_good(quality, taken):
    ours = builders.robot(rule='tally', robots=3, faulty=0, tolerance=0.15, sensors_alike=True)
    for second in range(200):
        ours.on_measurement([0.7, quality], second)
    assert ours.verdict(200).answer == 'H1'
    others = [builders.opinion(name, row=(1,)).quote() for name in ('/b', '/c')]
    ours.receive(Pool(epoch=0, draw=0.5, quotes=(ours.opinion(200).quote(), *others)), 200)
    assert ours.verdict(201).answer == taken


def test_a_measurement_within_the_interval_is_dropped_and_counted():
    ours = lone()
    for now in (0, 0.5):
        ours.on_measurement([0.5, NAN, NAN], now)
    assert (ours.observations, ours.incidents.counts) == (1, {'within evidence_interval': 1})


def test_an_experiment_with_no_sites_takes_no_measurement():
    ours = builders.robot(simulated_sensors=True)
    ours.on_measurement([0.5, NAN], 0)
    assert ours.incidents.counts == {'invalid measurement': 1}


def test_under_tally_a_robot_stays_for_dwell_and_goes_back_only_to_the_close_options():
    ours, visited = lone(sensors_alike=True, seed=1, tolerance=0), []
    quality = {'H1': 0.1, 'H2': 0.8, 'H3': 0.78}
    ours.retune(ours.scenario.replace(dwell=25))
    for second in range(300):
        visited.append(at := ours.explore)
        ours.on_measurement([quality[h] if h == at else NAN for h in quality], second)
    assert set(visited) - set(visited[100:]) == {'H1'}
    assert {len(list(stay)) % 25 for _, stay in groupby(visited)} == {0}


def test_tolerance_is_in_the_units_of_the_measurements():
    def looks(scale):
        """Until one of two equal options is taken."""
        ours = builders.robot(rule='tally', quality_range=[0, scale], tolerance=scale / 4, faulty=0)
        while not ours.verdict(ours.observations).answer:
            ours.on_measurement([scale / 2] * 2, ours.observations)
        return ours.observations

    assert 20 < looks(1) == looks(100) < 200


def test_a_robot_lowers_its_weight_where_its_measurements_err_alike_for_long():
    def weight(values):
        ours = lone()
        for second, value in enumerate(values):
            ours.on_measurement([value, NAN, NAN], second)
        return ours.replica.members.all[ours.replica.writer].weight

    # Their scatter is 1.5, and half the square of their one step is 0.5.
    assert (weight([0, 1] * 3), weight([0, 0, 0, 1, 1, 1])) == (1, 0.22)


def sites(writer, option, value, count=200, age=0):
    steps = [(step_of(value), step_of(value) ** 2)] * count
    record = whole(parts_of(range(count), steps, writer=writer, topic=OPTIONS + option))
    return part_of((writer, OPTIONS + option), record, 0)._replace(age=age)


@pytest.mark.parametrize(('alike', 'answer'), [(True, 'clear'), (False, None)])
def test_a_witness_that_changed_its_name_may_have_changed_its_sensor(alike, answer):
    me = Gossiper(faulty=0, sensors_alike=alike, max_age=0)
    earlier = name(7, age=9000), sites(7, 0, 0.9, age=6000), sites(7, 1, 0.1, age=6000)
    me.hear(1, *earlier, name(8, age=2000), sites(8, 0, 0.9, count=1), uptime=10**5)
    assert me.robot.verdict(me.now).answer == answer


@pytest.mark.parametrize(('measured', 'leaning'), [(1, 'blocked'), (2, 'clear')])
def test_until_it_has_a_reading_a_robot_goes_by_over_half_of_the_records(measured, leaning):
    me = Gossiper()
    me.hear(1, evidence(1, [1]), *(sites(2 + n, 0, 0.5, count=3) for n in range(measured)))
    assert me.robot.verdict(me.now).leaning == leaning
    me.look('blocked', subject='door')
    assert me.robot.verdict(me.now).leaning == leaning
    me.look('blocked')
    assert me.robot.verdict(me.now).leaning == 'blocked'
