"""The CPU seconds of each command and library call, on a small input and a large one.

The rest have files of their own: `reproduce` and `league` in studies.py, and `watch` in page.py.
"""

import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from support.helpers import COMMAND
from support.recorded import erring, in_turn, visits, write_tables
from targets import main, report, timed

import pooling_swarm as ps

PAPER = ps.Scenario.load('paper', seed=1)

# Each with the two values of its `{0}`. A later command may read what an earlier one wrote.
COMMANDS = {
    'simulate paper --runs {0} --out runs.csv': (10, 1_000_000),
    'simulate paper --runs 100 --rounds {0} --series series{0}.csv': (10, 100_000),
    'plot series{0}.csv --out series.png': (10, 100_000),
    'simulate paper --runs 1 --robots {0} --rounds 1000 --trace trace{0}.csv': (10, 1000),
    'plot trace{0}.csv --out trace.png': (10, 1000),
    'simulate collective_perception --runs 1 --rounds {0} --animate run.gif': (10, 1000),
    'simulate paper --pooling gossip --runs 1 --robots {0} --seed 1': (5, 100),
    'simulate warehouse --runs 1 --max-rounds {0}': (100, 3000),
    'sweep paper --vary robots=11:{0}:1 --vary weight=0.4,0.5 --runs 10 --out s{0}.csv': (12, 1000),
    'plot s{0}.csv --out sweep.png': (12, 1000),
    'tune paper --robots {0} --max-wrong 0.01': (10, 100),
    'compare paper --robots {0} --rules sprod,linear --max-wrong 0.05 --out c{0}': (10, 100),
    'replay {0}/recording.csv --truth {0}/truth.csv': (10, 1000),
    'calibrate {0}/recording.csv --truth {0}/truth.csv --max-wrong 0.2': (100, 1000),
    'run paper --lockstep --robots {0}': (3, 100),
    'validate paper --runs 1 --robots {0}': (3, 100),
    'make-key key{0}': (1,),
}


def _seconds_of(command: str, folder: str) -> float:
    before = sum(os.times()[2:4])
    subprocess.run([*COMMAND, *command.split()], cwd=folder, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def commands() -> None:
    """The times include compiling, unless that has been done."""
    with TemporaryDirectory() as folder:
        for subjects in (10, 100, 1000):
            truths, place = in_turn(['clear', 'blocked'], subjects), Path(folder, str(subjects))
            place.mkdir()
            write_tables(place, visits(truths, 60, erring(truths, lambda *_: 0.1)), truths)
        for command, sizes in COMMANDS.items():
            for size in sizes:
                line = command.format(size)
                report(line[:61], _seconds_of(line, folder))


def _drawn(plot: Callable[..., object], source: object) -> None:
    figure = Figure()
    plot(source, ax=figure.add_subplot())
    figure.savefig(os.devnull, format='png')


def library() -> None:
    for size, pools, points, robots in (('small', 1, 2, 10), ('large', 1_000_000, 1000, 1000)):
        beliefs = np.random.default_rng(0).dirichlet([1, 1], (pools, 3))
        weights = {'weight': np.linspace(0.1, 1.5, points).tolist()}
        scenario = PAPER.replace(robots=robots)
        rows = ps.sweep(PAPER, weights, 100)
        series = ps.simulate(scenario, 10, rounds=robots, series=True)
        entrants = ps.compare(scenario, ['sprod', 'linear'], 100)
        calls = {
            'product': partial(ps.product, beliefs),
            'scaled_product': partial(ps.scaled_product, beliefs, 0.5),
            'log_pool': partial(ps.log_pool, beliefs, [1, 2, 3]),
            'linear_pool': partial(ps.linear_pool, beliefs),
            'update': partial(ps.update, beliefs),
            'beta_oracle': partial(ps.beta_oracle, beliefs, 3, 1),
            'beta_density': partial(ps.beta_density, beliefs, 3, 2),
            'evidence_effect': partial(ps.evidence_effect, ps.product, robots),
            'fixed_points': partial(ps.fixed_points, 0.5, 3, min(robots // 5, 16)),
            'Scenario': partial(ps.Scenario, robots=robots, hypotheses=robots // 5),
            'predict': partial(ps.predict, scenario.replace(weight='auto', max_rounds=robots**2)),
            'simulate': partial(ps.simulate, scenario),
            'sweep': partial(ps.sweep, PAPER, weights, 100),
            'weight_metrics': partial(ps.weight_metrics, rows),
            'compare': partial(ps.compare, scenario, ['sprod', 'linear'], 100),
            'plot_sweep': partial(_drawn, ps.plot_sweep, rows),
            'plot_series': partial(_drawn, ps.plot_series, series),
            'plot_trace': partial(_drawn, ps.plot_trace, series),
            **{
                plot.__name__: partial(_drawn, plot, entrants)
                for plot in (ps.plot_curves, ps.plot_mishaps, ps.plot_bytes)
            },
        }
        for name, call in calls.items():
            report(f'{name}, {size}: CPU ms', 1000 * timed(call, 1, time.process_time))


if __name__ == '__main__':
    main(commands, library)
