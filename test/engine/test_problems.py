"""Qualities, broken robots and a changing truth, with `predict`."""

import math
from collections import Counter

import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support.helpers import require_module

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.engine.replay import replay
from pooling_swarm.worlds.run import WorldRun
from pooling_swarm.worlds.shared.sensing import report


def test_a_comparison_is_won_as_often_as_two_noisy_readings_would_win_it():
    quality = [0.3, 0.5, 0.45]
    world = WorldRun(Scenario(hypotheses=3, quality=quality, quality_noise=0.2, seed=1)).scene
    seen = Counter(report(world.sensing, world.streams, 0, 1, 1) for _ in range(9000))
    expected = [3000 * stats.norm.cdf(quality[a] - quality[b], 0, 0.2 * 2**0.5) for a, b in seen]
    assert len(seen) == 6
    assert stats.chisquare(list(seen.values()), expected).pvalue > 1e-3


def test_the_best_option_is_the_truth_and_wins():
    scenario = Scenario(robots=12, hypotheses=3, quality='0.3,0.9,0.6', evidence_rate=0.3, seed=1)
    result = ps.simulate(scenario, 20)
    assert (result.scenario.truth, result.correct) == ('H2', 20)


def test_broken_robots_stay_wrong_and_are_left_out_of_the_count():
    keys = {'stuck_fraction': 0.2, 'lying_fraction': 0.3, 'evidence_rate': 1, 'pools_per_round': 0}
    run = ps.simulate(Scenario(robots=10, hypotheses=3, **keys), 1).first_run
    assert (run.outcome, run.rounds) == ('correct', 2)
    assert_allclose(run.beliefs[:, 1], [1 / 326] * 5 + [324 / 326] * 3 + [1] * 2)


def test_forgetting_levels_off_at_the_geometric_sum():
    keys = {'robots': 1, 'pools_per_round': 0, 'evidence_rate': 1, 'forgetting': 0.25}
    *_, last = replay(Scenario(**keys, consensus_threshold=0.99999999, max_rounds=150).resolved())
    assert math.log(last.beliefs[0, 0] / last.beliefs[0, 1], 9) == pytest.approx(4)


@pytest.mark.slow
@pytest.mark.parametrize('rule', ['sprod', 'ledger'])
@pytest.mark.usefixtures('generic')
def test_with_forgetting_a_change_of_mind_does_not_take_longer_for_an_old_view(rule):
    require_module('numba')

    def delay(change_round, forgetting):
        keys = {'change_round': change_round, 'forgetting': forgetting, 'evidence_rate': 0.1}
        result = ps.simulate(Scenario(rule=rule, robots=12, hypotheses=3, seed=1, **keys), 200)
        assert (result.correct, result.first_run.decision) == (200, 'H2')
        return result.mean_rounds - change_round

    assert delay(2000, 0.02) == pytest.approx(delay(400, 0.02), rel=0.1)
    assert delay(2000, 0) > 4 * delay(400, 0) > 16 * delay(2000, 0.02)


def test_a_swarm_that_never_changes_its_mind_is_wrong():
    scenario = Scenario(robots=6, hypotheses=3, evidence_rate=1, change_round=40, max_rounds=50)
    run = ps.simulate(scenario, 1).first_run
    assert (run.outcome, run.decision, run.rounds) == ('wrong', 'H1', 50)


@pytest.mark.parametrize(
    ('rate', 'exact'), [(0.01, 344.80), (0.02, 172.07), (0.05, 68.42), (0.1, 33.86)]
)
def test_the_prediction_for_updating_alone_is_exact(rate, exact):
    prediction = ps.predict(Scenario.load('paper', pools_per_round=0, evidence_rate=rate))
    assert (round(prediction.mean_rounds, 2), prediction.exact) == (exact, True)


def test_one_robot_is_predicted_to_wait_for_two_observations():
    alone = Scenario(robots=1, pools_per_round=0, evidence_rate=0.25)
    assert ps.predict(alone).mean_rounds == pytest.approx(8)
    assert ps.predict(alone.replace(evidence_rate=0)).mean_rounds == math.inf
    assert not ps.predict(alone.replace(prior='random')).exact


def test_a_prediction_outside_its_model_is_refused():
    with pytest.raises(ValueError, match='weight: auto'):
        ps.predict(Scenario(weight=0.5))
