"""`compare`, against the gambler's ruin and against plain simulations."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from support.helpers import cli, command_json, read_csv, require_module

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.rules import RULES
from pooling_swarm.studies.comparison.dial_search import free_dials
from pooling_swarm.studies.comparison.plots import plot_curves

# Its lead walks up with a chance of 0.8 and down with 0.2, until it reaches a threshold.
GAMBLER = Scenario(robots=1, pools_per_round=0, evidence_rate=1, noise=0.2, alpha=0.2, seed=1)
SWARM = Scenario(robots=12, evidence_rate=0.2, noise=0.3, alpha=0.3, pools_per_round='max', seed=1)


def ruin(lead):
    """The chance of ending wrong, and the mean rounds, where this lead decides."""
    wrong = 1 / (1 + 4**lead)
    return wrong, lead * (1 - 2 * wrong) / 0.6


def lead_needed(trial):
    threshold = trial.scenario.consensus_threshold
    return int(np.log(threshold / (1 - threshold)) / np.log(4)) + 1


def flags(scenario):
    return [f'--{name}={value}' for name, value in scenario.stated.items()]


@pytest.fixture(scope='module')
def tuned_swarm():
    require_module('numba')
    return ps.compare(SWARM, 'sprod,sprod:weight=auto', max_wrong=0.05, jobs=1)


@pytest.mark.slow
def test_compare_gives_each_rule_its_own_simulation_and_shows_the_limit(tmp_path):
    keys = {'robots': 10, 'evidence_rate': 0.05, 'seed': 2}
    flags = [f'--{name}={value}' for name, value in keys.items()]
    rules = 'sprod, sprod:weight=0.5,ledger'
    result = command_json('compare', *flags, '--rules', rules, '--runs', 2000, '--out', tmp_path)
    rows = {row['name']: row for row in result['rules']}
    assert [row['name'] for row in read_csv(tmp_path / 'compare.csv')] == list(rows)
    assert (tmp_path / 'compare.png').read_bytes().startswith(b'\x89PNG')
    alone = ps.simulate(Scenario(**keys, weight=0.5), 2000)
    assert rows['sprod:weight=0.5']['mean_rounds'] == alone.mean_rounds
    assert rows['ledger']['bytes_per_robot_round'] > rows['sprod']['bytes_per_robot_round'] > 100
    # With perfect sensors the observer waits for its second, or its fourth, observation.
    for name, needed in (('limit at 0.9', 2), ('limit at 0.999', 4)):
        exact = stats.binom.cdf(needed - 1, 10 * np.arange(500), 0.05).sum()
        error = rows[name]['sd_rounds'] / 2000**0.5
        assert rows[name]['mean_rounds'] == pytest.approx(exact, abs=4 * error)


def test_each_entrant_gets_the_least_lead_that_is_safe_enough():
    entrants = ps.compare(GAMBLER, 'sprod:weight=auto', max_wrong=0.04)
    assert [each.name for each in entrants] == ['sprod:weight=auto', 'alone', 'limit']
    assert ruin(3)[0] < 0.04 < ruin(2)[0]
    for entrant in entrants:
        row = entrant.as_dict()
        assert lead_needed(entrant.trial) == 3
        assert row['mean_rounds'] == pytest.approx(ruin(3)[1], rel=0.03)
        assert ruin(3)[0] < row['wrong_upper_bound'] <= 0.04
        assert row['seed'] != GAMBLER.seed == entrant.curve[0].scenario.seed


def test_a_curve_follows_the_gamblers_ruin():
    rule, *_ = ps.compare(GAMBLER, 'sprod:weight=auto', 2000)
    assert [lead_needed(each) for each in rule.curve][:4] == [1, 2, 3, 4]
    for trial in rule.curve:
        wrong, rounds = ruin(lead_needed(trial))
        assert stats.binomtest(trial.failures, trial.runs, wrong).pvalue > 1e-3
        assert trial.time == pytest.approx(rounds, rel=0.12)


@pytest.mark.slow
def test_a_rule_cannot_qualify_by_staying_undecided():
    # In five rounds a lead of 5 is all but never wrong, and is reached in a third of the runs.
    hurried = GAMBLER.replace(max_rounds=5)
    result = command_json(
        'compare', *flags(hurried), '--rules=sprod:weight=auto', '--max-wrong=0.04'
    )
    for row in result['rules']:
        assert row['mean_rounds'] is None
        assert row['wrong_upper_bound'] > 0.1


def test_an_undecided_run_counts_in_full_towards_the_time():
    rule, *_ = ps.compare(GAMBLER.replace(max_rounds=3), 'sprod', 2000, curves=False)
    assert rule.summary.mean_rounds == 2
    assert rule.trial.time == pytest.approx(2 + 2 * 0.8 * 0.2, abs=0.05)


def test_a_reported_setting_gives_the_same_figures_in_simulate(tuned_swarm):
    free, pinned, *_ = tuned_swarm
    assert {each.scenario.weight for each in pinned.curve} == {'auto'}
    assert len({each.scenario.weight for each in free.curve}) > 1
    again = ps.simulate(free.trial.scenario, free.trial.runs)
    assert again.figures() == free.summary.figures()


def test_a_threshold_tuned_for_even_priors_fails_with_random_ones_or_a_stuck_robot(tuned_swarm):
    _, sprod, alone, limit = tuned_swarm
    assert limit.trial.time < sprod.trial.time < alone.trial.time
    assert sprod.mishaps['half_alpha'].scenario.alpha == 0.15
    assert sprod.mishaps['stuck_robot'].scenario.sound_robots == 11
    assert sprod.mishaps['random_priors'].least_rate > 0.05
    assert sprod.mishaps['stuck_robot'].rate > 0.9 > 0.1 > alone.mishaps['stuck_robot'].rate


def test_the_curves_are_drawn_on_the_axes_given(tuned_swarm):
    axes = Figure().subplots()
    assert plot_curves(tuned_swarm, ax=axes) is axes
    points = [[each.rate, each.time] for each in tuned_swarm[0].curve]
    assert axes.lines[0].get_xydata().tolist() == points


@pytest.mark.slow
def test_more_cores_change_nothing(tuned_swarm):
    again = ps.compare(SWARM, 'sprod,sprod:weight=auto', max_wrong=0.05, jobs=2)
    assert [each.as_dict() for each in again] == [each.as_dict() for each in tuned_swarm]


@pytest.mark.parametrize('command', ['compare', 'tune'])
def test_runs_that_no_consensus_ends_are_refused(refusal, command):
    assert 'no time to a consensus' in refusal(command, '--change-every=50')


@pytest.mark.slow
def test_unstated_noise_is_not_taken_to_be_none():
    keys = ['--robots=1', '--pools-per-round=0', '--evidence-rate=1', '--alpha=0.2', '--seed=1']
    result = command_json('compare', *keys, '--rules=sprod:weight=auto', '--max-wrong=0.04')
    assert result['rules'][0]['mean_rounds'] == pytest.approx(ruin(3)[1], rel=0.03)
    assert 'taken to be alpha' in result['notes'][0]


@pytest.mark.parametrize('rule', RULES.built_in)
def test_every_rule_has_dials_that_it_heeds_and_that_do_not_ease_the_task(rule):
    scenario = SWARM.replace(rule=rule)
    dials = free_dials(scenario)
    assert dials
    assert min(dials.get('consensus_fraction', [1])) >= scenario.consensus_fraction
    for name, values in dials.items():
        for value in values[0], values[-1]:
            assert name not in scenario.replace(**{name: value}).unused_keys


@pytest.mark.slow
@pytest.mark.parametrize(
    ('dials', 'said'),
    [
        ("{'consensus_threshold': [0.6, 0.98], 'weight': [0.5]}", '=0.98:weight=0.5'),
        ("{'consensus_threshold': [2]}", 'the dials of mine: consensus_threshold'),
        ("{'weight': 0.5}", 'weight must have a list of values'),
    ],
)
def test_a_users_rule_is_tuned_over_its_own_dials(dials, said, tmp_path, monkeypatch):
    (tmp_path / 'mine.py').write_text(
        f'from pooling_swarm.rules.sprod import *\ndef dials(scenario): return {dials}\n'
    )
    monkeypatch.setenv('POOLING_SWARM_RULES', str(tmp_path / 'mine.py'))
    result = cli('compare', *flags(GAMBLER), '--rules=mine', '--max-wrong=0.04')
    assert said in result.stdout + result.stderr
