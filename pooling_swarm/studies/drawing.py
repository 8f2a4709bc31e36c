"""The look of every figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pooling_swarm.errors import InputError
from pooling_swarm.results.files import replacing
from pooling_swarm.results.palette import colour_of

# Without dates, the same data gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    '.png': {},
    '.svg': {'Date': None},
    '.pdf': {'CreationDate': None},
}

Rgb = tuple[float, ...]
Estimates = Sequence[Sequence[float | None]]


def check_format(path: Path, flag: str = 'out', also: str = '') -> None:
    if path.suffix.lower() not in _METADATA:
        raise InputError(
            f'--{flag}: {path.name!r} is not allowed; it must end in {also}.png, .svg or .pdf'
        )


@contextmanager
def figure(paths: Path | Sequence[Path], width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches, saved to each path on leaving."""
    with matplotlib.rc_context(
        {
            'axes.spines.right': False,
            'axes.spines.top': False,
            'axes.titlelocation': 'left',
            'axes.titlesize': 10,
            'font.size': 9,
            'legend.frameon': False,
            'lines.linewidth': 1.4,
            'lines.markersize': 3,
            'pdf.fonttype': 42,  # Publishers refuse the default, Type 3.
            'savefig.dpi': 200,
            'svg.hashsalt': 'pooling_swarm',
        }
    ):
        drawn = Figure(figsize=(width, height), constrained_layout=True)
        yield drawn
        for path in [paths] if isinstance(paths, Path) else paths:
            with replacing(path) as draft:
                drawn.savefig(draft, metadata=_METADATA[path.suffix.lower()])
            for axes in drawn.axes:  # To lay them out again would cost more than to save them.
                axes.set_in_layout(False)


def axes_or_new(ax: Axes | None) -> Axes:
    """A new figure is pyplot's, so that a notebook shows it, and has the user's own style."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=(6.4, 3.6), constrained_layout=True).add_subplot()


def legend_beside(axes: Axes, title: str | None = None) -> None:
    axes.legend(title=title, loc='upper left', bbox_to_anchor=(1, 1))


def colour(index: int) -> Rgb:
    return tuple(part / 255 for part in colour_of(index))


def shades(count: int, scheme: str = 'viridis') -> list[Rgb]:
    """Colours for lines that have an order."""
    return list(map(tuple, matplotlib.colormaps[scheme](np.linspace(0, 0.88, count))))


def plain(text: object) -> str:
    """Users' text, kept from being read as a formula."""
    return str(text).replace('$', r'\$')


def band(
    axes: Axes,
    x: Sequence[float],
    estimates: Estimates,
    *,
    color: Rgb,
    label: str,
    marker: str = '',
) -> None:
    """A line through each (value, low, high), with its interval shaded. None leaves a gap."""
    value, low, high = np.array(estimates, dtype=float).T
    axes.plot(x, value, color=color, label=label, marker=marker)
    axes.fill_between(x, low, high, color=color, alpha=0.18, linewidth=0)


def whiskers(
    axes: Axes, x: Sequence[float], estimates: Estimates, *, color: Rgb, label: str, line: str = '-'
) -> None:
    """The same with a bar for each interval, for points that stand apart or bands that overlap."""
    value, low, high = np.array(estimates, dtype=float).T
    axes.plot(x, value, color=color, label=label, marker='o', linestyle=line)
    axes.vlines(x, low, high, color=color, linewidth=0.8, alpha=0.6)
