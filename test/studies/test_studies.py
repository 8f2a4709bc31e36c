import pytest
from support.helpers import command_json, read_csv, require_module

import pooling_swarm as ps
from pooling_swarm.cli import run_command
from pooling_swarm.engine.workers.local import Workers, local_workers
from pooling_swarm.studies.published.paper import STUDY
from pooling_swarm.studies.published.paper.claims import judge_curves
from pooling_swarm.studies.published.paper.experiments import POOL_SIZES, RATES, _Lab
from pooling_swarm.studies.sweeps.metrics import Estimate, WeightMetrics, measure


def test_the_measures_of_a_curve_worked_by_hand():
    times = {0.1: 140, 0.2: 60, 0.3: 50, 0.4: 80, 0.5: 120}
    curve = [
        {'weight': w, 'runs': 9, 'paper_time': t, 'paper_time_low': t - 6, 'paper_time_high': t + 6}
        for w, t in times.items()
    ]
    found = measure(ps.Scenario(), curve, Estimate(100, 98, 102))
    assert found.gain == (50, 42, 58)
    assert found.best_weight == (0.3, 0.2, 0.3)
    assert found.robustness == pytest.approx((0.3, 0.27, 0.33))
    assert not found.clipped


def test_the_measures_of_a_sweep_agree_with_an_independent_implementation():
    require_module('numba')
    paper = ps.Scenario.load('paper', seed=1)
    rows = ps.sweep(paper, {'pool_size': [3, 7], 'weight': '0.12:1.2:0.02'}, 200)
    three, seven = ps.weight_metrics(rows)
    assert (three.gain.value, seven.gain.value) == pytest.approx((99, 130), abs=5)
    assert three.robustness.low < 1.02 - 0.26 < three.robustness.high
    assert seven.best_weight.low <= 0.28 <= seven.best_weight.high


@pytest.mark.parametrize(('peak', 'sign'), [(7, 1), (10, -1)])
def test_verdicts_follow_the_data(peak, sign):
    def made_up(size, rate):
        gain, other = 50 - abs(size - peak) - sign * 100 * rate, 0.5 + sign * (rate - size / 50)
        exact = [Estimate(value, value, value) for value in (100, gain, other, other)]
        return WeightMetrics(ps.Scenario(), *exact, clipped=False)

    metrics = {(size, rate): made_up(size, rate) for size in POOL_SIZES for rate in RATES}
    verdicts = {claim.claim: claim.holds for claim in judge_curves(metrics)}
    assert verdicts['Gain peaks near k = 7'] == (peak == 7)
    trends = [holds for claim, holds in verdicts.items() if ' with ' in claim]
    assert trends == [sign == 1] * 5


@pytest.mark.slow
def test_fewer_runs_of_a_point_are_read_from_those_already_played():
    require_module('numba')
    paper, played = ps.Scenario.load('paper', seed=1, evidence_rate=0.1), []
    points = [paper.replace(weight=weight) for weight in (0.1, 0.3, 0.5, 0.9, 1.5)]
    with local_workers([paper], 1000, 1) as workers:
        afresh = _Lab(paper, workers, 1).play(points, 100, abandon=True)
        lab = _Lab(paper, Workers(1, lambda x: played.append(x) or workers.submit(x)), 1)
        lab.play(points, 300, abandon=True)
        played.clear()
        assert lab.play(points, 100, abandon=True) == afresh
    assert not played
    assert {row['abandoned'] for row in afresh} == {True, False}


@pytest.mark.slow
def test_reproduce_writes_figures_data_and_verdicts(tmp_path):
    require_module('numba')
    result = command_json('reproduce', '--out', tmp_path, '--runs', 50)
    STUDY.check_folder(tmp_path)  # It may write there again.
    for number in range(1, 6):
        assert (tmp_path / f'figure{number}.png').read_bytes().startswith(b'\x89PNG')
        assert (tmp_path / f'figure{number}.pdf').read_bytes().startswith(b'%PDF')
        assert read_csv(tmp_path / f'figure{number}.csv')
    assert {(row['runs'], row['abandoned']) for row in read_csv(tmp_path / 'figure2.csv')} == {
        ('50', 'false')
    }
    abandoned = [
        row for row in read_csv(tmp_path / 'figure4_points.csv') if row['abandoned'] == 'true'
    ]
    alone = {
        row['evidence_rate']: float(row['alone']) for row in read_csv(tmp_path / 'figure4.csv')
    }
    assert abandoned
    for row in abandoned:
        assert float(row['paper_time']) * int(row['runs']) > 50 * alone[row['evidence_rate']]
    wrong = {
        (row['prior'], float(row['noise'])): float(row['wrong_rate'])
        for row in read_csv(tmp_path / 'figure5.csv')
        if (row['robots'], row['pools_per_round'], float(row['weight'])) == ('10', '1', 1)
    }
    assert wrong['random', 0] == pytest.approx(0.47, abs=0.2)
    assert wrong['even', 0] == 0 < wrong['even', 0.1]
    verdicts = {claim['claim']: claim['verdict'] for claim in result['claims']}
    assert verdicts['High w polarises'] == 'holds'
    assert verdicts['With high w the camps last to the end'] == 'fails'
    assert verdicts['0, 0.5 and 1 are all stable for w < 1/k'] == 'fails'
    assert (
        verdicts['Some interval of w beats updating alone, for each k and rate'] == 'inconclusive'
    )
    assert all(claim in (tmp_path / 'report.md').read_text() for claim in verdicts)


@pytest.mark.slow
def test_tune_keeps_its_promise_on_new_seeds(tmp_path):
    require_module('numba')
    out = tmp_path / 'tuned.yaml'
    result = command_json(
        'tune', 'paper', '--robots', 10, '--max-wrong', 0.01, '--seed', 1, '--out', out
    )
    chosen = ps.Scenario.load(out)
    assert chosen.noise == chosen.alpha == result['scenario']['noise']
    assert 'noise' in result['notes'][0]
    assert result['scenario']['seed'] != result['search_seed']
    assert chosen.weight == 'auto' or chosen.weight * chosen.pool_size < 1.2
    fresh = ps.simulate(chosen.replace(seed=99), 20_000)
    assert 1 - fresh.correct_rate_high <= result['wrong_upper_bound'] <= 0.01
    default = ps.simulate(chosen.replace(weight='auto', pool_size=3), 2000)
    assert fresh.mean_rounds < default.mean_rounds


@pytest.mark.slow
def test_tune_says_when_nothing_qualifies(tmp_path, capsys):
    require_module('numba')
    hopeless = ['tune', '--robots', '10', '--noise', '0.5', '--max-rounds', '200']
    assert run_command([*hopeless, '--out', str(tmp_path / 'tuned.yaml')]) == 0
    out, err = capsys.readouterr()
    assert (out.startswith('None of'), err) == (True, '')
    assert not list(tmp_path.iterdir())
