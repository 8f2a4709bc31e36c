"""The figures. Each function draws one, and returns the rows of its data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pooling_swarm.arrays import Floats
from pooling_swarm.maths.operators import scaled_product
from pooling_swarm.maths.oracle import beta_density
from pooling_swarm.results.rows import Row, number_in
from pooling_swarm.studies.drawing import Rgb, band, colour, figure, legend_beside, shades
from pooling_swarm.studies.published.paper.experiments import (
    POOL_SIZE,
    POOL_SIZES,
    RATE,
    RATES,
    SENSING,
    SWARM_SIZES,
    Metrics,
    Results,
)
from pooling_swarm.studies.sweeps.metrics import Estimate, estimate

_X = np.arange(501) / 500
_SIZES_DRAWN = (2, 3, 5, 7, 10)
_PANELS = {'gain': 'Gain (rounds)', 'best_weight': 'Best weight, w*', 'robustness': 'Robustness'}


def densities(paths: Sequence[Path], results: Results) -> list[Row]:
    curves: dict[float, Floats] = {weight: beta_density(_X, 2 + weight, 2) for weight in (1, 5, 10)}
    with figure(paths, 4.8, 3.2) as drawn:
        panel = drawn.subplots()
        panel.set(xlabel="A robot's belief in H1, when H1 is true", ylabel='Density')
        panel.set_title('Competence for a weight w: Beta(2 + w, 2)')
        return _curves(panel, curves, 'density')


def responses(paths: Sequence[Path], results: Results) -> list[Row]:
    pools = np.repeat(np.c_[_X, 1 - _X][:, np.newaxis], 3, axis=1)
    curves: dict[float, Floats] = {
        weight: scaled_product(pools, weight)[:, 0] for weight in (0.01, 0.337, 1.025, 10)
    }
    with figure(paths, 4.8, 3.6) as drawn:
        panel = drawn.subplots()
        panel.set(xlabel='The belief x of three like-minded robots', ylabel='Pooled, c(x, x, x)')
        panel.set_title('Above w = 1/3, pooling sharpens a shared belief')
        return _curves(panel, curves, 'pooled')


def times(paths: Sequence[Path], results: Results) -> list[Row]:
    rows, alone = results.figure2, results.alone[RATE]
    weights = [number_in(row, 'weight') for row in rows]
    with figure(paths, 6.4, 3.4) as drawn:
        panel = drawn.subplots()
        estimates = [estimate(row, 'paper_time') for row in rows]
        band(panel, weights, estimates, color=colour(0), label='pooling and updating')
        panel.axhline(alone.value, color='black', linestyle=':', label='updating alone')
        panel.axvline(1 / POOL_SIZE, color=colour(1), linewidth=1, label='w = 1/k, the default')
        panel.set(
            xlabel='Weight, w',
            ylabel='Time to consensus (rounds)',
            yscale='log',
            xlim=(0, weights[-1]),
        )
        panel.set_title(f'k = {POOL_SIZE}, evidence rate {RATE:.0%}, {results.runs} runs a point')
        panel.yaxis.set_major_formatter('{x:,.0f}')
        panel.legend(loc='upper center')
    return [row | _columns('alone', alone) for row in rows]


def measures(paths: Sequence[Path], metrics: Metrics) -> list[Row]:
    """Each panel shades the intervals of one line. All together would hide the lines."""
    with figure(paths, 9.6, 5.6) as drawn:
        top, bottom = drawn.subplots(2, 3, sharey='col')
        for column, (name, label) in enumerate(_PANELS.items()):
            for rate, shade in zip(RATES, shades(len(RATES)), strict=True):
                line = [getattr(metrics[size, rate], name) for size in POOL_SIZES]
                _line(top[column], POOL_SIZES, line, shade, f'{rate:.0%}', shaded=rate == RATE)
            for size, shade in zip(_SIZES_DRAWN, shades(len(_SIZES_DRAWN), 'plasma'), strict=True):
                line = [getattr(metrics[size, rate], name) for rate in RATES]
                _line(bottom[column], RATES, line, shade, str(size), shaded=size == POOL_SIZE)
            top[column].set(
                xlabel='Pool size, k', title=f'({"abc"[column]}) {label}', xticks=POOL_SIZES
            )
            bottom[column].set(
                xlabel='Evidence rate', title=f'({"def"[column]}) {label}', xticks=RATES
            )
            bottom[column].xaxis.set_major_formatter(PercentFormatter(1, 0))
            top[column].set_ylim(bottom=0)
        for panel, title in ((top[-1], 'Rate'), (bottom[-1], 'k')):
            legend_beside(panel, title)
    return [
        {'pool_size': size, 'evidence_rate': rate, 'clipped': each.clipped}
        | {
            column: value
            for name in ('alone', *_PANELS)
            for column, value in _columns(name, getattr(each, name)).items()
        }
        for (size, rate), each in metrics.items()
    ]


def wrong_rates(paths: Sequence[Path], results: Results) -> list[Row]:
    titles = ('One pool a round, as in the paper', 'Three pools a round', 'Every robot pooled')
    paper, even, noisy = SENSING
    labels = {paper: 'Random priors, perfect sensors', noisy: f'Even priors, {noisy[1]:.0%} errors'}
    with figure(paths, 9.6, 5.4) as drawn:
        grid = drawn.subplots(2, 3, sharex=True, sharey=True)
        for panels, (sensing, label) in zip(grid, labels.items(), strict=True):
            for robots, shade in zip(SWARM_SIZES, shades(len(SWARM_SIZES)), strict=True):
                for panel, pools in zip(panels, (1, 3, robots // POOL_SIZE), strict=True):
                    line = _wrong_by_weight(results, robots, pools, *sensing)
                    band(
                        panel,
                        list(line),
                        list(line.values()),
                        color=shade,
                        label=f'{robots} robots',
                    )
            panels[0].set_ylabel(f'{label}:\nruns that end wrong')
        for top, bottom, title in zip(*grid, titles, strict=True):
            top.set_title(title)
            bottom.set_xlabel(f'Weight, w, from 1/k (k = {POOL_SIZE})')
        for panel, pools in zip(grid[0], (1, 3, SWARM_SIZES[0] // POOL_SIZE), strict=True):
            line = _wrong_by_weight(results, SWARM_SIZES[0], pools, *even)
            rates = [each.value for each in line.values()]
            panel.plot(list(line), rates, 'k:', label=f'{SWARM_SIZES[0]} robots,\neven priors')
        grid[0, 0].yaxis.set_major_formatter(PercentFormatter(1, 0))
        legend_beside(grid[0, -1])
    return results.wrong


def _wrong_by_weight(results: Results, *case: object) -> dict[float, Estimate]:
    names = 'robots', 'pools_per_round', 'prior', 'noise'
    rows = (row for row in results.wrong if tuple(row[name] for name in names) == case)
    return {number_in(row, 'weight'): estimate(row, 'wrong_rate') for row in rows}


def _line(
    panel: Axes, x: Sequence[float], line: list[Estimate], shade: Rgb, label: str, *, shaded: bool
) -> None:
    if shaded:
        band(panel, x, line, color=shade, label=f'{label}, with its\n95% interval', marker='o')
    else:
        panel.plot(x, [each.value for each in line], color=shade, label=label, marker='o')


def _curves(panel: Axes, curves: dict[float, Floats], name: str) -> list[Row]:
    for number, (weight, values) in enumerate(curves.items()):
        panel.plot(_X, values, color=colour(number), label=f'w = {weight:g}')
    panel.legend(loc='upper left')
    return [
        {'weight': weight, 'x': x, name: value}
        for weight, values in curves.items()
        for x, value in zip(_X.tolist(), values.tolist(), strict=True)
    ]


def _columns(name: str, found: Estimate) -> Row:
    return {name: found.value, f'{name}_low': found.low, f'{name}_high': found.high}
