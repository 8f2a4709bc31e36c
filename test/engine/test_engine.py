import math
import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from support.helpers import (
    ROOT,
    cli_json,
    command_json,
    compiled_cli_json,
    read_csv,
    require_module,
)

import pooling_swarm as ps
from pooling_swarm.engine.replay import replay
from pooling_swarm.engine.workers.batch import Batch
from pooling_swarm.results.summary import summarise
from pooling_swarm.rules import sprod
from pooling_swarm.rules.shared.voting import threshold_of
from pooling_swarm.scenario.files import SHIPPED
from pooling_swarm.worlds.run import WorldRun
from pooling_swarm.worlds.shared import streams
from pooling_swarm.worlds.shared.priors import prior_of

#: Outcomes of an independent implementation, 20,000 runs each.
REFERENCE = read_csv(ROOT / 'test/data/outcomes.csv')
RESULTS = ('runs', 'correct', 'wrong', 'none', 'mean_rounds', 'sd_rounds')


@pytest.mark.slow
@pytest.mark.parametrize('row', REFERENCE, ids=lambda row: '-'.join(list(row.values())[:10]))
def test_outcomes_match_an_independent_implementation(row):
    require_module('numba')
    keys = {name: value for name, value in row.items() if name not in RESULTS}
    heavy = (row['rule'], row['robots']) == ('ledger', '100')  # Each robot has an entry for each.
    ours = ps.simulate(ps.Scenario(**keys, seed=1), runs=1000 if heavy else 4000)
    for outcome in ('correct', 'wrong', 'none'):
        counts = getattr(ours, outcome), int(row[outcome])
        table = [[counts[0], ours.runs - counts[0]], [counts[1], int(row['runs']) - counts[1]]]
        assert stats.fisher_exact(table)[1] > 1e-4
    if row['mean_rounds']:
        sd = float(row['sd_rounds'])
        error = sd * math.sqrt(1 / ours.correct + 1 / int(row['correct']))
        assert ours.mean_rounds == pytest.approx(float(row['mean_rounds']), abs=4 * error)
        assert ours.sd_rounds == pytest.approx(sd, rel=0.1)


@pytest.mark.parametrize(
    'row', [row for row in REFERENCE if (row['rule'], row['weight']) == ('sprod', 'auto')]
)
def test_the_prediction_is_near_the_independent_implementation(row):
    scenario = ps.Scenario(**{name: value for name, value in row.items() if name not in RESULTS})
    assert ps.predict(scenario).mean_rounds == pytest.approx(float(row['mean_rounds']), rel=0.1)


@pytest.mark.parametrize(
    ('rate', 'exact'), [(0.01, 344.80), (0.02, 172.07), (0.05, 68.42), (0.1, 33.86)]
)
def test_updating_alone_takes_the_exact_time(rate, exact):
    require_module('numba')
    scenario = ps.Scenario.load('paper', pools_per_round=0, evidence_rate=rate, seed=2)
    result = ps.simulate(scenario, runs=40_000)
    assert result.mean_rounds == pytest.approx(exact, abs=4 * result.sd_rounds / 200)


def test_one_observation_lands_on_the_threshold_and_is_no_vote():
    result = ps.simulate(ps.Scenario(pools_per_round=0, evidence_rate=1), runs=1)
    assert result.first_run.rounds == 2
    assert_allclose(result.first_run.beliefs[:, 0], 81 / 82)


def test_a_swarm_without_evidence_never_decides():
    result = ps.simulate(ps.Scenario(evidence_rate=0, max_rounds=50), runs=3)
    assert (result.none, result.mean_rounds, result.paper_time) == (3, None, 50)


def test_certain_and_conflicting_evidence_leaves_every_robot_open_to_persuasion():
    scenario = ps.Scenario(alpha=0, noise=0.5, weight=1e6, prior=[0, 1], evidence_rate=0.5, seed=1)
    beliefs = ps.simulate(scenario.replace(max_rounds=100), runs=1).first_run.beliefs
    assert beliefs.min() == pytest.approx(math.exp(-700), rel=1e-9, abs=0)
    assert_allclose(beliefs.sum(axis=1), 1)


def test_opposed_camps_count_as_polarised():
    split = ps.Scenario(
        alpha=0, noise=0.5, evidence_rate=1, pools_per_round=0, max_rounds=3, seed=1
    )
    assert ps.simulate(split, runs=5).polarised == 5
    assert ps.simulate(split.replace(evidence_rate=0), runs=5).polarised == 0


def test_the_default_weight_conserves_the_swarms_log_odds():
    scenario = ps.Scenario(
        prior='random', evidence_rate=0, pools_per_round=7, max_rounds=30, seed=3
    )
    history = [shot.beliefs for shot in replay(scenario)]
    sums = [np.log(beliefs[:, 0] / beliefs[:, 1]).sum() for beliefs in history]
    assert_allclose(sums, [sums[0]] * 31)


@given(st.integers(0, 2**32), st.integers(2, 6), st.floats(0.05, 3), st.floats(0.5, 0.99))
def test_the_rule_agrees_with_the_exact_maths(seed, hypotheses, weight, threshold):
    scenario = ps.Scenario(hypotheses=hypotheses, weight=weight, consensus_threshold=threshold)
    settings = sprod.configure(scenario)
    pool = np.random.default_rng(seed).dirichlet(np.ones(hypotheses), 3)
    rows, (row, belief) = np.empty_like(pool), np.empty((2, hypotheses))
    for slot in range(3):
        sprod.start(rows[slot], slot, pool[slot], settings)
    sprod.pool(rows, 0, 0.5, settings, row)
    sprod.probabilities(row, settings, belief)
    exact = ps.scaled_product(pool, weight)
    assert_allclose(belief, exact)
    assert sprod.vote(row, threshold_of(scenario)) == (
        exact.argmax() if exact.max() > threshold + 1e-9 else -1
    )


def test_the_generator_gives_splitmix64s_published_words():
    state = np.array([1234567], np.uint64)
    words = [streams.next_word(state, 0) for _ in range(3)]
    assert words == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_random_priors_are_uniform_on_the_simplex():
    scenario = ps.Scenario(hypotheses=4, prior='random', seed=5)
    priors = np.array([prior_of(scenario, slot, 0) for slot in range(1500)])
    for column in priors.T:
        assert stats.kstest(column, stats.beta(1, 3).cdf).pvalue > 1e-3


def test_every_pool_is_as_likely_as_any_other():
    world = WorldRun(ps.Scenario(robots=5, seed=1))
    seen = Counter()
    for _ in range(3000):
        world.scene.crowd.members.sort()
        seen[frozenset(*world.draw_pools())] += 1
    assert len(seen) == 10
    assert stats.chisquare(list(seen.values())).pvalue > 1e-3


def test_a_run_does_not_depend_on_runs_or_jobs():
    scenario = ps.Scenario.load('paper', robots=10, weight=0.5, seed=9)
    few, many = ps.simulate(scenario, 7, jobs=1), ps.simulate(scenario, 100, jobs=3)
    assert list(few.each_run()) == list(many.each_run())[:7]
    assert few.first_run.as_dict() == many.first_run.as_dict()


@pytest.mark.parametrize('hypotheses', [2, 6])
@pytest.mark.slow
@pytest.mark.usefixtures('compiled')
def test_without_numba_every_bit_is_the_same(hypotheses, tmp_path):
    require_module('numba')
    (tmp_path / 'numba.py').write_text('raise ImportError')
    flags = f'--hypotheses {hypotheses} --noise 0.2 --pools-per-round 4 --runs 5 --seed {2**63 - 1}'
    arguments = ['simulate', 'paper', *flags.split()]
    assert cli_json(*arguments, cwd=tmp_path) == command_json(*arguments)


def installed_in(folder, **options):
    copy = shutil.copytree(Path(ps.__file__).parent, folder / 'pooling_swarm', **options)
    shutil.copytree(SHIPPED, copy / 'config', dirs_exist_ok=True)
    return copy


@pytest.mark.slow
def test_editing_a_rule_changes_the_result_despite_the_cache(tmp_path):
    require_module('numba')
    copy = installed_in(tmp_path)
    arguments = 'simulate', 'paper', '--seed', 1, '--runs', 50
    before = compiled_cli_json(*arguments, cwd=tmp_path)['mean_rounds']
    rule = copy / 'rules' / 'sprod.py'
    rule.write_text(rule.read_text().replace('1 / len(rows)', '1.50 / len(rows)'))
    after = compiled_cli_json(*arguments, cwd=tmp_path)['mean_rounds']
    assert before != after == command_json(*arguments, '--weight', 0.5)['mean_rounds']


@pytest.mark.slow
def test_it_runs_where_no_cache_can_be_written(tmp_path):
    require_module('numba')
    copy = installed_in(tmp_path, ignore=shutil.ignore_patterns('__pycache__'))
    # Files where folders should be stop even root.
    (copy / 'engine' / 'compiled' / '__pycache__').touch()
    (tmp_path / 'home').touch()
    homeless = os.environ | dict.fromkeys(('HOME', 'XDG_CACHE_HOME'), str(tmp_path / 'home'))
    assert (
        compiled_cli_json('simulate', 'paper', '--runs', 5, cwd=tmp_path, env=homeless)['correct']
        == 5
    )


def test_a_budget_stops_a_batch_once_it_is_spent():
    never = ps.Scenario(evidence_rate=0, max_rounds=100, seed=1)
    assert len(Batch(never, range(50), budget=250).play().table) == 3


def test_the_summary_of_known_runs():
    table = np.array([[0, 10, 0], [0, 20, 0], [0, 30, 0], [1, 5, 0], [-1, 100, 1]], np.int32)
    summary = summarise(ps.Scenario(max_rounds=100), table)
    assert (summary.correct, summary.wrong, summary.none, summary.polarised) == (3, 1, 1, 1)
    assert (summary.mean_rounds, summary.sd_rounds, summary.paper_time) == (20, 10, 52)
    assert summary.mean_rounds_high == pytest.approx(stats.t.interval(0.95, 2, 20, 10 / 3**0.5)[1])
    exact = stats.binomtest(1, 5).proportion_ci()
    assert (summary.wrong_rate_low, summary.wrong_rate_high) == pytest.approx(tuple(exact))


def test_the_interval_of_paper_time_covers_the_truth_even_when_failures_are_rare():
    random, truth, covered = np.random.default_rng(0), 0.99 * 80 + 0.01 * 10_000, 0
    for _ in range(400):
        table = np.c_[random.random(100) < 0.01, random.poisson(80, 100), np.zeros(100)]
        summary = summarise(ps.Scenario(), table.astype(np.int32))
        covered += summary.paper_time_low <= truth <= summary.paper_time_high
    assert covered >= 380
