"""Runs of a fixed length, their series and measures, and the problems that need them.

Most scenarios have two hypotheses and no single pool, so that they share a kernel.
"""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from support.helpers import command_json, read_csv

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.engine.network.swarm import NetworkedSwarm
from pooling_swarm.engine.replay import replay
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.protocol import robot_for

ALONE = Scenario(robots=5, pools_per_round=0, evidence_rate=1, seed=1)
HARD = ALONE.replace(robots=6, pools_per_round=2, evidence_rate=0.8, noise=0.1, forgetting=0.2)
HARD = HARD.replace(change_every=12, max_rounds=30, lying_fraction=0.15)
both_runtimes = pytest.mark.parametrize('pooling', ['coordinator', 'gossip'])


def test_a_series_follows_the_binomial_law_of_robots_that_learn_alone():
    runs, rate = 20_000, 0.1
    result = ps.simulate(ALONE.replace(evidence_rate=rate), runs, rounds=60, series=True)
    seen = np.arange(61)
    chances = stats.binom.pmf(seen, result.series['round'][:, None], rate)
    belief = special.expit(seen * math.log(9))
    for name, value in {
        'belief_in_truth': belief,
        'entropy': stats.entropy([belief, 1 - belief], base=2),
        'right_votes': 1.0 * (seen >= 2),
    }.items():
        mean = chances @ value
        error = np.sqrt((chances @ value**2 - mean**2) / (5 * runs))
        assert np.all(abs(result.series[name] - mean) <= 4 * error + 1e-12)
        width = result.series[f'{name}_high'] - result.series[f'{name}_low']
        assert_allclose(width[5:25], 2 * 1.96 * error[5:25], rtol=0.15)
    all_five = (chances @ (seen >= 2)) ** 5
    assert_allclose(result.series['correct_rate'], all_five, atol=4 * 0.5 / runs**0.5)
    exact = stats.binomtest(result.correct, runs).proportion_ci()
    assert_allclose([result.series[f'correct_rate_{end}'][-1] for end in ('low', 'high')], exact)
    assert result.time_right == pytest.approx(all_five.mean(), abs=0.01)
    shares = [row['time_right'] for row in result.each_run()]
    expected = stats.t.interval(0.95, runs - 1, np.mean(shares), stats.sem(shares))
    assert_allclose([result.time_right_low, result.time_right_high], expected)


@both_runtimes
def test_the_series_of_one_run_is_what_its_beliefs_show(pooling):
    result = ps.simulate(HARD.replace(pooling=pooling), 1, series=True)
    _, *shots = replay(result.scenario)
    truths = [0] * 12 + [1] * 12 + [0] * 6
    sound = np.array([shot.beliefs[:5] for shot in shots])
    in_truth = sound[range(30), :, truths]
    decisions = np.array([shot.decision for shot in shots])
    expected = {
        'belief_in_truth': in_truth.mean(axis=1),
        'entropy': stats.entropy(sound, base=2, axis=2).mean(axis=1),
        'right_votes': (in_truth > 0.9 + 1e-9).mean(axis=1),
        'wrong_votes': (1 - in_truth > 0.9 + 1e-9).mean(axis=1),
        'correct_rate': decisions == truths,
        'wrong_rate': decisions == np.subtract(1, truths),
    }
    for name, values in expected.items():
        assert_allclose(result.series[name], values, atol=1e-12)
    assert result.series['truth'].tolist() == [f'H{truth + 1}' for truth in truths]
    assert result.time_right == expected['correct_rate'].mean() > 0
    assert result.time_wrong == expected['wrong_rate'].mean() > 0
    assert np.isnan(result.series['entropy_low']).all()


@both_runtimes
def test_no_digit_depends_on_the_jobs_and_a_measure_sees_every_run(pooling):
    measures = {'first': lambda beliefs: beliefs[0, 0]}
    scenario = HARD.replace(pooling=pooling)
    one, three = (ps.simulate(scenario, 19, series=True, measures=measures, jobs=j) for j in (1, 3))
    assert pd.DataFrame(one.series).equals(pd.DataFrame(three.series))
    assert list(one.each_run()) == list(three.each_run())
    last = Batch(one.scenario, range(18, 19), keep_beliefs=1).play().beliefs
    assert list(one.each_run())[18]['first'] == last[0, 0] != one.measures['first'][17]


def test_a_robot_that_learns_nothing_is_still_held_against_each_new_truth():
    idle = ALONE.replace(evidence_rate=0, prior=[0.7, 0.3], change_every=2)
    series = ps.simulate(idle, 2, rounds=5, series=True).series
    assert_allclose(series['belief_in_truth'], [0.7, 0.7, 0.3, 0.3, 0.7])


def test_a_measure_needs_no_fixed_length_and_cannot_spoil_the_beliefs():
    def spoil(beliefs):
        beliefs[:] = 0
        return 0

    measures = {'spoilt': spoil, 'voters': lambda beliefs: (beliefs[:, 0] > 0.9 + 1e-9).sum()}
    result = ps.simulate(Scenario.load('paper', seed=1), 200, measures=measures)
    assert result.correct == 200
    assert result.measures['voters'].min() == 90  # The quorum.
    assert_allclose(result.first_run.beliefs.sum(axis=1), 1)
    assert (result.series, result.time_right) == (None, None)


def test_without_forgetting_a_swarm_only_undoes_what_it_learnt_before_each_change():
    """The net count runs 1 to 10 and 9 to 0, twice, and from 2 up it is a vote for H1."""
    result = ps.simulate(ALONE.replace(change_every=10), 3, rounds=40)
    assert (result.time_right, result.time_wrong, result.none) == (18 / 40, 16 / 40, 3)


@pytest.mark.parametrize(('rounds', 'decision'), [(20, 'H2'), (21, 'H1'), (31, 'H2')])
def test_the_outcome_is_of_the_last_round_and_the_truth_then(rounds, decision):
    quick = ALONE.replace(change_every=10, forgetting=1, alpha=0.05)
    run = ps.simulate(quick, 1, rounds=rounds).first_run
    assert (run.outcome, run.decision, run.rounds, run.time_right) == (
        'correct',
        decision,
        rounds,
        1,
    )


def test_change_round_says_when_the_first_of_many_changes_comes():
    scenario = Scenario(hypotheses=3, new_truth='H3', change_round=2, change_every=3)
    assert [scenario.truth_in(round_) for round_ in range(1, 10)] == [0, 2, 2, 2, 0, 0, 0, 2, 2]


def test_pooling_takes_unlike_priors_to_the_mean_of_their_log_odds():
    scenario = ALONE.replace(prior='[[0.8, 0.2], [0.1, 0.9]]', evidence_rate=0)
    starts = [0.8, 0.1, 0.8, 0.1, 0.8]
    assert_allclose(ps.simulate(scenario, 1, rounds=1).first_run.beliefs[:, 0], starts)
    assert_allclose(NetworkedSwarm(scenario.replace(pooling='gossip')).beliefs[:, 0], starts)
    pooled = ps.simulate(scenario.replace(pool_size=2, pools_per_round=2), 1, rounds=200)
    assert_allclose(pooled.first_run.beliefs[:, 0], special.expit(special.logit(starts).mean()))


def test_a_robot_that_has_no_place_in_a_list_of_priors_is_refused():
    with pytest.raises(ValueError, match='prior: a list is not allowed for /ann'):
        robot_for('/ann', ALONE.replace(rule='sprod', prior=[[0.8, 0.2], [0.1, 0.9]]))


@pytest.mark.parametrize('network', [{}, {'message_delay': 0.001}])
def test_the_lying_and_the_stuck_each_take_the_camps_in_turn(network):
    keys = {'robots': 10, 'lying_fraction': 0.4, 'stuck_fraction': 0.3, 'decoy_camps': 'h2,H2,H1'}
    beliefs = ps.simulate(ALONE.replace(**keys, **network), 1, rounds=9).first_run.beliefs
    assert_array_equal(beliefs[:, 1].round(6), [0, 0, 0, 1, 1, 0, 1, 1, 1, 0])


def test_a_sweep_over_lists_of_priors_reads_back(tmp_path):
    vary = {'prior': '[[.9,.1],[.2,.8]],[.3,.7],even'}
    rows = ps.sweep(HARD, vary, 5, out=tmp_path / 's.csv')
    assert [row['prior'] for row in rows] == [[[0.9, 0.1], [0.2, 0.8]], [0.3, 0.7], 'even']
    assert ps.read_sweep(tmp_path / 's.csv') == rows
    assert rows[2]['time_right'] == ps.simulate(HARD, 5).time_right


def test_the_command_writes_a_row_a_round_and_a_row_a_run(tmp_path):
    flags = '--robots 5 --pools-per-round 0 --evidence-rate 1 --hypotheses =a,b --rounds 7 --runs 3'
    series, table = tmp_path / 'series.csv', tmp_path / 'runs.csv'
    summary = command_json('simulate', *flags.split(), '--series', series, '--out', table)
    assert (summary['runs'], summary['first_run']['rounds'], summary['time_right']) == (3, 7, 6 / 7)
    frame = pd.read_csv(series)
    assert (frame['round'].tolist(), set(frame['truth'])) == (list(range(1, 8)), {"'=a"})
    assert_allclose(frame['belief_in_truth'], 1 / (1 + 9.0 ** -frame['round']))
    assert [(row['rounds'], float(row['time_right'])) for row in read_csv(table)] == [
        ('7', 6 / 7)
    ] * 3


@pytest.mark.parametrize(
    ('flags', 'message'),
    [
        ('--series s.csv', 'give --rounds'),
        ('--rounds 0', "rounds: '0' is not allowed"),
        ('--rounds 5 --max-rounds 9', 'either it or them'),
        ('--rounds 5 --series s.csv --out s.csv', 'already the out'),
        ('--rounds 1e9 --series s.csv', 'a series of 1000000000 rounds'),
        ('--rounds 5 --change-every 5', 'less than max_rounds: 5'),
        ('--change-every 5 --fixed-length false', 'no consensus ends a run'),
        ('--decoy-camps H1,H3', 'each must be one of the hypotheses'),
        ('--decoy-camps H1,H2 --decoy H2', 'either it or decoy_camps'),
        ('--prior [[.5,.5],[.2,.3,.5]]', 'each of the 2 hypotheses'),
        ('--prior [[.5,.5],[.2,.3]]', 'sum to 1'),
    ],
)
def test_what_cannot_be_played_is_refused(refusal, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in refusal('simulate', *flags.split())


@pytest.mark.parametrize(
    ('asked', 'message'),
    [
        ({'series': True}, 'give rounds'),
        ({'measures': np.std}, 'names to functions'),
        ({'measures': {'rounds': np.std}}, 'has that column'),
        ({'measures': {'all': np.abs}, 'rounds': 1}, "'all' gave a ndarray"),
    ],
)
def test_the_library_names_what_it_cannot_give(asked, message):
    with pytest.raises(ValueError, match=message):
        ps.simulate(ALONE, 1, **asked)
