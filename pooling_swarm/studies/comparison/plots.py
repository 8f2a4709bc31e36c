"""A comparison of rules as plots. Each function draws on the axes that it is given, or new ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullFormatter

from pooling_swarm.studies.comparison.entrants import MISHAPS, Entrant
from pooling_swarm.studies.comparison.report import percent, time_label
from pooling_swarm.studies.comparison.trials import Trial
from pooling_swarm.studies.drawing import Rgb, axes_or_new, colour, figure, plain

_MARKERS = 'osD^vP<X>p'
_COLOURS = 6  # The palette's next is too pale for a thin line.
_MISHAP_MARKERS = ('o', 9), ('+', 6), ('x', 5)
_LINES = '-', '--', '-.'


class _Style(TypedDict):
    color: str | Rgb
    marker: str
    markersize: float
    fillstyle: str
    markeredgewidth: float
    linestyle: str


def save(entrants: Sequence[Entrant], path: Path, max_wrong: float | None) -> None:
    widths = [3, 1.1, 1.5] if any(each.mishaps for each in entrants) else [3, 1.2]
    with figure(path, 1.2 + 1.8 * sum(widths), max(4, 1.3 + 0.24 * len(entrants))) as drawn:
        speed, sent, *rest = drawn.subplots(1, len(widths), gridspec_kw={'width_ratios': widths})
        plot_curves(entrants, ax=speed, max_wrong=max_wrong, legend=False)
        plot_bytes(entrants, ax=sent)
        for place, entrant in enumerate(entrants):  # The names beside the bytes are the legend.
            style = _style(place, entrant)
            sent.plot(-0.1, place, transform=sent.get_yaxis_transform(), clip_on=False, **style)
        sent.tick_params('y', pad=18)
        for axes in rest:
            plot_mishaps(entrants, ax=axes, max_wrong=max_wrong).tick_params(labelleft=False)


def plot_curves(
    entrants: Sequence[Entrant],
    *,
    ax: Axes | None = None,
    max_wrong: float | None = None,
    legend: bool = True,
) -> Axes:
    """Time against error. A line joins a rule's best settings, and a marker is the one reported."""
    axes = axes_or_new(ax)
    for place, entrant in enumerate(entrants):
        style, trial = _style(place, entrant), entrant.trial
        hue, curve = style['color'], entrant.curve
        rates, times = [each.rate for each in curve], [each.time for each in curve]
        axes.plot(rates, times, color=hue, ls=style['linestyle'], lw=1.1, marker='.', ms=3)
        axes.plot(trial.rate, trial.time, label=plain(entrant.name), **style)
        axes.plot([trial.least_rate, trial.bound], [trial.time] * 2, color=hue, lw=0.6, alpha=0.6)
    _error_axis(axes, [each.trial for each in entrants], max_wrong)
    axes.set(yscale='log', ylabel=time_label(entrants), title='Time against error')
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda rounds, _: f'{rounds:g}'))
    axes.yaxis.set_minor_formatter(NullFormatter())
    if legend:
        axes.legend()
    return axes


def plot_bytes(entrants: Sequence[Entrant], *, ax: Axes | None = None) -> Axes:
    """What a robot sends until a correct decision."""
    axes = axes_or_new(ax)
    sizes = {at: size for at, each in enumerate(entrants) if (size := each.bytes_per_robot)}
    axes.plot(list(sizes.values()), list(sizes), 'o', color='0.3', markersize=4)
    least, most = min(sizes.values(), default=1000), max(sizes.values(), default=1000)
    axes.set(xscale='log', xlim=(least / 3.2, most * 3.2), title='Sent, for each robot')
    axes.set_xlabel('Until a correct decision')
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if most < 10 * least else (1,), numticks=4))
    axes.xaxis.set_major_formatter(EngFormatter('B'))
    axes.xaxis.set_minor_formatter(NullFormatter())
    _name_rows(axes, entrants)
    return axes


def plot_mishaps(
    entrants: Sequence[Entrant], *, ax: Axes | None = None, max_wrong: float | None = None
) -> Axes:
    """How often the tuned settings fail where the world is not what they were tuned for."""
    axes = axes_or_new(ax)
    for (name, label), (marker, size) in zip(MISHAPS.items(), _MISHAP_MARKERS, strict=True):
        rates = {at: x.mishaps[name].rate for at, x in enumerate(entrants) if name in x.mishaps}
        axes.plot([*rates.values()], [*rates], marker, color='k', ms=size, mfc='none', label=label)
    _error_axis(axes, [x for each in entrants for x in each.mishaps.values()], max_wrong)
    axes.set_title('The same settings elsewhere')
    axes.legend(loc='upper center', bbox_to_anchor=(0.5, -0.12), ncol=2, columnspacing=0.6)
    _name_rows(axes, entrants)
    return axes


def _error_axis(axes: Axes, trials: Sequence[Trial], max_wrong: float | None) -> None:
    """Logarithmic, with room for a rate of 0."""
    runs = max((each.runs for each in trials), default=1000)
    least = 10.0 ** (1 - len(str(max(runs, 10))))
    axes.set_xscale('symlog', linthresh=least, linscale=0.6)
    axes.set(xlim=(-0.3 * least, 1.5), xlabel='Runs wrong or undecided')
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: percent(share)))
    if max_wrong:
        axes.axvline(max_wrong, color='0.85', linewidth=3, zorder=0)


def _name_rows(axes: Axes, entrants: Sequence[Entrant]) -> None:
    names = [plain(each.name) + _remark(each) for each in entrants]
    axes.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    axes.spines['left'].set_visible(False)
    axes.tick_params('y', left=False)
    axes.grid(axis='y', color='0.92')


def _remark(entrant: Entrant) -> str:
    if not entrant.summary.correct:
        return ' (never right)'
    return ' (fails)' if entrant.qualifies is False else ''


def _style(place: int, entrant: Entrant) -> _Style:
    # Hollow, since rules often land on one another.
    style: _Style = {
        'color': colour(place % _COLOURS),
        'marker': _MARKERS[place % len(_MARKERS)],
        'markersize': 7,
        'fillstyle': 'none',
        'markeredgewidth': 1.3,
        'linestyle': _LINES[place // _COLOURS % len(_LINES)],
    }
    if entrant.is_limit:
        style.update({'color': 'black', 'marker': '*', 'markersize': 9, 'linestyle': ':'})
    elif entrant.entry.is_alone:
        style.update({'color': '0.5', 'marker': 'h', 'linestyle': ':'})
    return style
