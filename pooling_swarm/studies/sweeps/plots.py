"""Plots of a sweep."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pooling_swarm.errors import InputError
from pooling_swarm.results.rows import Row, figure_in, number_in
from pooling_swarm.results.summary import FIGURES, TIME_SHARES
from pooling_swarm.scenario import all_keys
from pooling_swarm.scenario.values import choice, label_of
from pooling_swarm.studies.drawing import (
    axes_or_new,
    band,
    colour,
    figure,
    legend_beside,
    plain,
    shades,
    whiskers,
)

MEASURES = {
    'mean_rounds': 'Rounds to a correct consensus',
    'paper_time': 'Rounds, a failure counted as max_rounds',
    'correct_rate': 'Runs that end correctly',
    'wrong_rate': 'Runs that end in a wrong consensus',
    'none_rate': 'Runs that end undecided',
    'time_right': 'Rounds with a right consensus',
    'time_wrong': 'Rounds with a wrong consensus',
}

_MOST_LINES = 12
_MOST_TICKS = 11
_MOST_LETTERS_ACROSS = 30
_RANGE_FOR_LOG_SCALE = 30

Rows = Sequence[Row]


def plot_sweep(
    rows: Rows, measure: str = 'mean_rounds', *, lines: bool = False, ax: Axes | None = None
) -> Axes:
    """Lines with their intervals or, for two axes and without `lines`, a heat map."""
    measure = choice(*MEASURES).read('measure', measure)
    if not isinstance(rows, Sequence) or not rows or not isinstance(rows[0], Mapping):
        raise InputError('expected the rows that sweep or read_sweep returns')
    if measure not in rows[0]:
        raise InputError(f'the sweep has no column {measure}; choose another measure')
    if measure in TIME_SHARES and all(row[measure] is None for row in rows):
        raise InputError(f'{measure} needs a sweep with fixed_length or change_every')
    axes = _axes(rows)
    panel = axes_or_new(ax)
    if len(axes) == 2 and not lines:
        _heat_map(panel, rows, axes, measure)
    else:
        _lines(panel, rows, axes, measure)
        if len(axes) > 1:
            legend_beside(panel, ', '.join(axes[1:]))
    return panel


def save_sweep(rows: Rows, path: Path, measures: Sequence[str], *, lines: bool = False) -> None:
    """A panel for each measure."""
    with figure(path, 1.2 + 3.4 * len(measures), 3.3) as drawn:
        panels = drawn.subplots(1, len(measures), squeeze=False)[0]
        for panel, measure in zip(panels, measures, strict=True):
            legend = plot_sweep(rows, measure, lines=lines, ax=panel).get_legend()
            if legend and panel is not panels[-1]:
                legend.remove()


def _is_share(measure: str) -> bool:
    return measure.endswith('_rate') or measure in TIME_SHARES


def _axes(rows: Rows) -> list[str]:
    """The keys that tell the rows apart, that with the most values first.

    One that only follows others, as max_likelihood_ratio follows alpha, is no axis.
    """
    known = all_keys()
    keys = [name for name in rows[0] if name in known]
    # A sweep puts its axes first, and they may be keys of a rule that is not installed here.
    first = list(takewhile(lambda name: name not in FIGURES, rows[0]))
    keys.sort(key=lambda name: name not in first and bool(known[name].derived))
    keys += [name for name in first if name not in known and keys]
    if not keys:
        raise InputError('the file has no column that is a scenario key, to put on the x axis')
    axes: list[str] = []
    distinct = 1
    for name in keys:
        count = len({_label(row, [*axes, name]) for row in rows})
        if count > distinct:
            axes, distinct = [*axes, name], count
    if distinct < len({repr(row) for row in rows}):
        raise InputError('two rows have the same keys and different results; keep one of them')
    return sorted(axes, key=lambda name: -len(_values(rows, name))) or keys[:1]


def _label(row: Row, names: Sequence[str]) -> str:
    return ', '.join(_text(row[name]) for name in names)


def _text(value: object) -> str:
    return plain(f'{value:.12g}' if isinstance(value, float) else label_of(value))


def _order(value: object) -> tuple[bool, float, str]:
    """Numbers come first, by size, and then the rest as text."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return False, value, ''
    return True, 0, str(value)


def _values(rows: Rows, name: str) -> list[str]:
    return list(dict.fromkeys(map(_text, sorted((row[name] for row in rows), key=_order))))


def _ticks(axis: Axis, labels: list[str]) -> None:
    step = -(-len(labels) // _MOST_TICKS)
    axis.set_ticks(range(0, len(labels), step))
    texts = axis.set_ticklabels(labels[::step])
    if isinstance(axis, XAxis) and len(texts) * max(map(len, labels)) > _MOST_LETTERS_ACROSS:
        for text in texts:
            text.set(rotation=45, ha='right', rotation_mode='anchor')


def _is_wide(values: Sequence[float | None]) -> bool:
    known = [value for value in values if value is not None]
    return bool(known) and min(known) > 0 and max(known) / min(known) > _RANGE_FOR_LOG_SCALE


def _lines(panel: Axes, rows: Rows, axes: list[str], measure: str) -> None:
    across, *others = axes
    curves: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: [_order(row[name]) for name in (*others, across)]):
        curves.setdefault(_label(row, others), []).append(row)
    if len(curves) > _MOST_LINES:
        raise InputError(
            f'{", ".join(others)} would make {len(curves)} lines, and at most {_MOST_LINES} can '
            'be told apart; plot a part of the rows'
        )
    numeric = not any(_order(row[across])[0] for row in rows)
    labels = _values(rows, across)
    colours = shades(len(curves)) if len(curves) > 1 else [colour(0)]
    for number, (label, curve) in enumerate(curves.items()):
        estimates = [
            [figure_in(row, measure + end) for end in ('', '_low', '_high')] for row in curve
        ]
        shade, entry = colours[number], f' {label}'
        if numeric and len(labels) > 1:
            x = [number_in(row, across) for row in curve]
            band(panel, x, estimates, color=shade, label=entry, marker='o')
        else:
            shift = 0.5 * (number + 0.5) / len(curves) - 0.25
            x = [labels.index(_text(row[across])) + shift for row in curve]
            whiskers(panel, x, estimates, color=shade, label=entry, line='')
            _ticks(panel.xaxis, labels)
            panel.set_xlim(-0.5, len(labels) - 0.5)
    if (
        numeric
        and len(labels) > 2
        and _is_geometric(sorted({number_in(row, across) for row in rows}))
    ):
        panel.set_xscale('log')
    elif all(isinstance(row[across], int) for row in rows) and numeric and len(labels) > 1:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(xlabel=across, ylabel=MEASURES[measure])
    if _is_share(measure):
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    elif _is_wide([figure_in(row, measure) for row in rows]):
        panel.set_yscale('log')


def _is_geometric(values: list[float]) -> bool:
    return _is_wide(values) and values[len(values) // 2] < values[-1] / 4


def _heat_map(panel: Axes, rows: Rows, axes: list[str], measure: str) -> None:
    across, up = ({text: place for place, text in enumerate(_values(rows, name))} for name in axes)
    cells = np.full((len(up), len(across)), np.nan)
    for row in rows:
        cells[up[_text(row[axes[1]])], across[_text(row[axes[0]])]] = row[measure]
    rate = _is_share(measure)
    scale = (
        LogNorm()
        if not rate and _is_wide([figure_in(row, measure) for row in rows])
        else Normalize()
    )
    panel.set_facecolor('0.85')
    image = panel.imshow(cells, norm=scale, origin='lower', aspect='auto', interpolation='nearest')
    panel.figure.colorbar(image, ax=panel, format=PercentFormatter(1) if rate else None)
    _ticks(panel.xaxis, list(across))
    _ticks(panel.yaxis, list(up))
    gaps = ' (grey: none)' if np.isnan(cells).any() else ''
    panel.set(xlabel=axes[0], ylabel=axes[1], title=MEASURES[measure] + gaps)
