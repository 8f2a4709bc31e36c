"""Release 0.1.0 wrote data/released, and 0.2.0 the folder in that. Their files must open, and
their seeds give the same numbers."""

import json
import shlex

import pandas as pd
import pytest
import yaml
from PIL import Image
from support.helpers import ROOT, command_json, read_csv

import pooling_swarm as ps
from pooling_swarm.studies.reading import read_table

RELEASED = ROOT / 'test' / 'data' / 'released'
SECOND = RELEASED / '0.2.0'
SEEDS, LATER_SEEDS = (json.loads((each / 'seeds.json').read_text()) for each in (RELEASED, SECOND))
TUNED = {'robots': 10, 'seed': 4, 'pool_size': 10, 'weight': 0.105, 'noise': 0.1}


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def command(line, *paths):
        return command_json(*shlex.split(line), *paths)

    return command


def assert_same_table(name):
    """A later release may add columns and reorder them. Intervals vary with SciPy's last digits."""
    old = pd.read_csv(RELEASED / name).drop(columns=['version', 'study'], errors='ignore')
    pd.testing.assert_frame_equal(pd.read_csv(name)[old.columns], old, rtol=1e-10, atol=0)


def value_of(text):
    try:
        return json.loads(text or 'null')
    except ValueError:
        return text


@pytest.mark.parametrize(
    'row',
    SEEDS + [pytest.param(row, marks=pytest.mark.slow) for row in LATER_SEEDS],
    ids=lambda row: row['simulate'],
)
def test_a_seed_gives_the_same_numbers(command, row):
    result = command(f'simulate {row["simulate"]}')
    figures = ('correct', 'wrong', 'none', 'mean_rounds')
    assert {name: result[name] for name in figures} == {name: row[name] for name in figures}


@pytest.mark.parametrize(('folder', 'count'), [(RELEASED, 6), (SECOND, 4)], ids=['0.1.0', '0.2.0'])
def test_a_sweep_is_read_with_every_value_right(folder, count):
    written = read_csv(folder / 'sweep.csv')
    rows = ps.read_sweep(folder / 'sweep.csv')
    assert len(rows) == count
    for row, cells in zip(rows, written, strict=True):
        # repr tells 1 from 1.0 and from True.
        assert {name: repr(row[name]) for name in cells} == {
            name: repr(value_of(text)) for name, text in cells.items()
        }


def test_a_sweep_can_still_be_measured():
    quiet, noisy = ps.weight_metrics(ps.read_sweep(RELEASED / 'sweep.csv'))
    assert (quiet.scenario.noise, noisy.scenario.noise) == (0, 0.2)
    assert quiet.best_weight.value == noisy.best_weight.value == 0.4


@pytest.mark.parametrize('name', ['trace.csv', '0.2.0/trace.csv'])
def test_a_trace_is_read_with_every_value_right(name):
    trace = read_table(RELEASED / name)
    written = {}
    for row in read_csv(RELEASED / name):
        robot = row.pop('robot')
        written.setdefault(robot, []).append([float(text) for text in row.values()])
    assert trace.hypotheses == ['H1', 'H2']
    assert {robot: rows.tolist() for robot, rows in trace.robots.items()} == written


def test_a_series_is_read_with_every_value_right():
    written = read_csv(SECOND / 'series.csv')
    series = read_table(SECOND / 'series.csv')
    assert {name: values.tolist() for name, values in series.items()} == {
        name: [value_of(row[name]) for row in written] for name in written[0]
    }


@pytest.mark.parametrize(
    'name', ['sweep.csv', 'trace.csv', '0.2.0/sweep.csv', '0.2.0/trace.csv', '0.2.0/series.csv']
)
def test_a_table_is_plotted(command, name):
    command('plot --out plot.png', RELEASED / name)
    with Image.open('plot.png') as picture:
        assert picture.convert('HSV').getextrema()[1][1] > 100  # Only the data has colour.


def test_a_tuned_scenario_loads_whole():
    loaded = ps.Scenario.load(RELEASED / 'tuned.yaml')
    assert {name: loaded.as_dict()[name] for name in TUNED} == TUNED
    assert loaded == ps.Scenario(**TUNED)


def test_a_tuned_scenario_of_the_second_release_loads_whole():
    written = yaml.safe_load((SECOND / 'tuned.yaml').read_text())
    loaded = ps.Scenario.load(SECOND / 'tuned.yaml').as_dict()
    assert {name: loaded[name] for name in written} == written


def test_sweep_writes_the_same_figures(command):
    command(
        'sweep paper --robots 20 --hypotheses clear,blocked,=other --seed 4 --runs 50 '
        '--vary weight=0.3:0.5:0.1 --vary noise=0,0.2 --out sweep.csv'
    )
    assert_same_table('sweep.csv')


def test_simulate_writes_the_same_runs(command):
    command('simulate --robots 5 --evidence-rate 0.3 --seed 4 --runs 8 --out runs.csv')
    assert_same_table('runs.csv')


def test_simulate_writes_the_same_trace(command):
    command('simulate paper --robots 5 --evidence-rate 0.3 --seed 4 --runs 1 --trace trace.csv')
    assert_same_table('trace.csv')


@pytest.mark.slow
def test_tune_writes_the_same_scenario(command, tmp_path):
    command('tune --robots 10 --seed 4 --out tuned.yaml')
    new, old = (yaml.safe_load((each / 'tuned.yaml').read_text()) for each in (tmp_path, RELEASED))
    assert new == old
