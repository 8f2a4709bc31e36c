"""Other authors' experiments: their rule, their verdicts and their command."""

import numpy as np
import pytest
from support.helpers import command_json, read_csv

from pooling_swarm import Scenario, simulate
from pooling_swarm.rules import RULES
from pooling_swarm.studies.published import crosscombe, ebert
from pooling_swarm.studies.published.samples import median

OPEN = -1


def test_three_valued_beliefs_pool_as_a_clipped_sum_of_signs():
    sign = {0: 1, OPEN: 0, 1: -1}
    pairs = [(one, other) for one in sign for other in sign]
    rows, out = np.array([*pairs, (0, 0)], float).T, np.empty(10)
    RULES['three_valued'].pool(rows, 0, 0.5, 0, out)
    assert [sign[each] for each in out[:-1]] == [np.sign(sign[a] + sign[b]) for a, b in pairs]


def test_a_wrong_answer_costs_one_and_an_open_one_a_half():
    rows = np.array([[0, 1, OPEN, 0, 0.7], [0, 0, 0, OPEN, 0.2]])
    assert crosscombe.EXPERIMENT.measures['error'](rows) == 2 / 8


# The mean of 40 runs of the Agent class in toohuman/sotw-network, at commit 5b1e9f5.
@pytest.mark.slow
@pytest.mark.parametrize(
    ('degree', 'rewiring', 'error'), [(10, 0, 0.001), (100, 0, 0.129), (10, 1, 0.103)]
)
def test_errors_are_those_of_the_authors_code(degree, rewiring, error):
    scenario = Scenario.load('crosscombe', graph_degree=degree, graph_rewiring=rewiring, seed=1)
    result = simulate(scenario, 40, measures=crosscombe.EXPERIMENT.measures, states=True, jobs=1)
    assert result.measures['error'].mean() == pytest.approx(error, abs=0.02)


def test_the_interval_of_a_median_is_that_of_the_tables():
    assert median(np.arange(100, 0, -1)) == (50.5, 40, 61)
    assert median(np.arange(6)) == (2.5, 0, 5)
    assert median(np.arange(5)) == (2, -np.inf, np.inf)


@pytest.mark.parametrize(
    ('slope', 'spread', 'verdict'),
    [(1, 0.01, 'holds'), (-1, 0.01, 'fails'), (1, 9, 'inconclusive')],
)
def test_the_verdicts_on_connectivity_follow_the_errors(slope, spread, verdict):
    noise = spread * np.array([-1, 0, 1])
    samples = {
        point: {'error': 0.5 + slope * (point[1] / 1000 + point[2] / 10) + noise}
        for point in crosscombe.EXPERIMENT.points
    }
    assert {claim.verdict for claim in crosscombe.judge(samples)} == {verdict}


def test_the_verdicts_on_bayes_bots_follow_the_runs():
    def run(period, threshold, prior, feedback, fill):
        accuracy = 0.1 + (period > 1) * 0.1 + threshold / 3 + prior / 250 + feedback / 5 + fill / 4
        seconds = (3000 if threshold == 0.9 else 20_000) / fill / 2 * (1 if feedback else 5)
        return {'accuracy': np.full(9, accuracy - 0.04), 'rounds': np.full(9, seconds)}

    claims = ebert.judge({point: run(*point) for point in ebert.EXPERIMENT.points})
    assert [claim.claim for claim in claims if claim.verdict != 'holds'] == [
        'At threshold 0.99 and prior 25, a decision takes 4,900 to 16,200 s'
    ]


@pytest.mark.slow
@pytest.mark.parametrize('name', ['ebert', 'crosscombe'])
def test_one_command_writes_every_run_a_figure_and_the_verdicts(name, tmp_path):
    result = command_json('reproduce', name, '--out', tmp_path, '--runs', 1, '--jobs', 1)
    assert len(read_csv(tmp_path / f'{name}.csv')) == result['points']
    report = (tmp_path / f'{name}.md').read_text()
    assert all(f'| {each["claim"]} |' in report for each in result['claims'])
    assert {each['verdict'] for each in result['claims']} == {'inconclusive'}
    # It knows its own files again, and so may replace them.
    {'ebert': ebert, 'crosscombe': crosscombe}[name].STUDY.check_folder(tmp_path)
    assert (tmp_path / f'{name}.png').exists()
