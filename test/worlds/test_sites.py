"""Best of n in the engine."""

import math

import numpy as np
import pytest
from support.site_trials import LAYOUTS, MASSES, TEN_SITES, among_sites

from pooling_swarm import Scenario
from pooling_swarm.errors import InputError
from pooling_swarm.protocol.experiment.sensors import Sensors

pytestmark = pytest.mark.slow


@pytest.mark.parametrize('layout', LAYOUTS)
def test_each_layout_takes_at_most_half_as_long_again_as_one_observer(layout):
    keys, seconds = LAYOUTS[layout]
    result = among_sites(40, **keys)
    assert result.correct == 40
    assert result.mean_rounds <= 1.5 * seconds


def test_among_ten_sites_exploring_beats_visiting_each_in_turn():
    ours, uniform = (among_sites(12, **TEN_SITES, movement=each) for each in ('explore', 'uniform'))
    assert ours.correct == uniform.correct == 12
    assert ours.mean_rounds_high < uniform.mean_rounds_low


@pytest.mark.parametrize('quality', [[0.7, 0.7, 0.7], [0.7, 0.725, 0.3], [0.3, 0.7, 0.748]])
def test_sites_within_tolerance_all_count_as_correct_and_never_deadlock(quality):
    result = among_sites(30, quality=quality, consensus_fraction=1, max_rounds=3000)
    assert result.correct == 30


@pytest.mark.parametrize('alike', [True, False])
@pytest.mark.parametrize('lying', [0, 0.17])
def test_no_answer_passes_more_often_than_risk_where_none_is_better(lying, alike):
    """Measurements are 0 or 1 at even odds. A robot that lies reports 1 for east, else 0."""
    keys = {'quality': [0.5] * 3, 'quality_noise': 1e6, 'tolerance': 0, 'risk': 0.05}
    keys |= {'lying_fraction': lying, 'faulty': int(lying > 0), 'consensus_fraction': 0.51}
    assert among_sites(100, **keys, sensors_alike=alike, max_rounds=600).none >= 95


def test_the_papers_rule_chooses_the_best_site_though_most_start_at_another():
    assert among_sites(80, rule='sprod', start_sites=[6, 0, 0]).correct >= 78


@pytest.mark.parametrize('rule', ['dempster', 'yager', 'dubois_prade'])
def test_mass_functions_converge_on_the_best_as_in_their_paper(rule):
    result = among_sites(20, rule=rule, **MASSES)
    assert (result.correct, result.first_run.decision) == (20, 'west')


def test_a_journey_costs_its_travel_time_and_values_scatter_around_the_quality():
    sensors = Sensors(Scenario.load('sites', seed=1, travel_time=3).resolved())
    sensors.send_robot(0, 2)
    rounds = [{each.robot: each.values for each in sensors.play_round()} for _ in range(1000)]
    assert ['/robot_0' in each for each in rounds[:5]] == [False, False, False, True, True]
    assert [np.nanargmax(values) for values in rounds[3].values()] == [2, 0, 0, 0, 1, 2]
    values = np.array([each['/robot_1'] for each in rounds])
    assert (values[:, 0].mean(), values[:, 0].std()) == pytest.approx((0.6, 0.1), abs=0.01)
    assert math.isnan(values[0, 1])


@pytest.mark.parametrize(
    ('keys', 'complaint'),
    [
        ({'quality_range': [1, 0]}, 'the lower first'),
        ({'quality_range': 5}, 'two numbers'),
        ({'quality': [0.5, 1.2, 0]}, 'within quality_range'),
        ({'tolerance': 1}, 'less than the width'),
        ({'start_sites': [3, 3]}, '3 numbers'),
        ({'noise': 0.1}, 'quality_noise'),
        ({'world': 'well_mixed', 'measuring': True}, 'a world with sites'),
    ],
)
def test_what_sites_cannot_play_is_refused(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        Scenario.load('sites', **keys)
