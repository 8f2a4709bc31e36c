"""The league as a table and as a figure."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from pooling_swarm.results.tables import markdown_table, markdown_text
from pooling_swarm.studies.comparison.entrants import ALONE, LIMIT
from pooling_swarm.studies.comparison.league import PROBLEMS, Cell
from pooling_swarm.studies.comparison.report import BASELINES, percent
from pooling_swarm.studies.drawing import figure, plain

_PALEST_RATIO = 16

# Of a rule's name and a problem's.
_Text = Callable[[str, str], str]
_Ratio = Callable[[str, str], float | None]


class Standings:
    """Rules in order of the problems that they solve, and then of their speed on those."""

    def __init__(self, cells: Sequence[Cell], max_wrong: float) -> None:
        self._cells = {(str(each['name']), str(each['problem'])): each for each in cells}
        self._max_wrong = max_wrong
        self.problems = list(dict.fromkeys(problem for _, problem in self._cells))
        rules = [x for x in dict.fromkeys(x for x, _ in self._cells) if x not in (ALONE, LIMIT)]
        self._fastest = {
            problem: min(filter(None, (self._time(x, problem) for x in rules)), default=None)
            for problem in self.problems
        }
        self.names = [*sorted(rules, key=self._rank), ALONE, LIMIT]

    def markdown(self) -> str:
        return (
            f'{self._table(self._marked)}\n\n'
            f'Mean rounds at the fastest setting that ends wrong or undecided in at most '
            f'{percent(self._max_wrong)} of runs, on fresh seeds.\nThe fastest rule is in bold. '
            'Where none is shown to qualify, brackets bound how often its best try '
            f'fails.\nA dash is a problem that the rule cannot play.\n{BASELINES}\n\n'
            f'{self._table(self._kilobytes)}\n\n'
            'Kilobytes that a robot sends until then, at the same settings.'
        )

    def save_figure(self, path: Path) -> None:
        width = max(7.6, 3 + 1.2 * len(self.problems))
        with figure(path, width, 1.9 + 0.25 * len(self.names)) as drawn:
            rounds, sent = drawn.subplots(1, 2, sharey=True)
            self._panel(rounds, self._ratio, self._text, 'YlGnBu_r')
            self._panel(sent, self._traffic_ratio, self._kilobytes, 'YlOrBr_r')
            rounds.set_title('Rounds to a consensus', weight='bold')
            sent.set_title('Kilobytes that a robot sends until then', weight='bold')
            drawn.suptitle(
                f'Each rule at its fastest setting that fails in at most '
                f'{percent(self._max_wrong)} of runs. Darker is better.'
            )
            drawn.supxlabel(
                'Grey: no setting is shown to qualify, and the best try may fail this often.\n'
                'alone: robots that never pool. limit: one observer who sees everything.',
                size='medium',
            )

    def _table(self, text_of: _Text) -> str:
        header = 'Rule', *(PROBLEMS[problem].title for problem in self.problems)
        rows = (
            [markdown_text(name), *(text_of(name, x) for x in self.problems)] for name in self.names
        )
        return markdown_table(header, rows)

    def _panel(self, axes: Axes, ratio_of: _Ratio, text_of: _Text, scheme: str) -> None:
        """Shaded by each cell's ratio to the best rule's in its column."""
        ratios = np.array([[ratio_of(x, at) for at in self.problems] for x in self.names], float)
        rows, columns = ratios.shape
        axes.pcolormesh(
            np.ma.masked_invalid(np.clip(ratios, 1, _PALEST_RATIO)),
            cmap=colormaps[scheme].with_extremes(bad='0.95'),
            # The scale's pale end is left out, so that a slow rule does not look like a failed one.
            norm=LogNorm(1, _PALEST_RATIO**1.25),
            edgecolors='white',
            linewidth=1.5,
        )
        for (row, column), ratio in np.ndenumerate(ratios):
            text = text_of(self.names[row], self.problems[column])
            ink = '0.45' if math.isnan(ratio) else 'white' if ratio < 4.5 else 'black'
            weight = 'bold' if ratio == 1 else 'normal'
            axes.text(column + 0.5, row + 0.5, text, ha='center', va='center', c=ink, weight=weight)
        titles = [PROBLEMS[x].title.replace(' ', '\n') for x in self.problems]
        axes.set(xticks=np.arange(columns) + 0.5, xticklabels=titles, ylim=(rows, 0))
        axes.set(yticks=np.arange(rows) + 0.5, yticklabels=[*map(plain, self.names)])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.set_frame_on(False)
        axes.axhline(rows - 2, color='black', linewidth=0.8)

    def _bytes(self, name: str, problem: str) -> float | None:
        return cast(float | None, self._cells.get((name, problem), {}).get('bytes_per_robot'))

    def _traffic_ratio(self, name: str, problem: str) -> float | None:
        sent = self._bytes(name, problem)
        if not sent:
            return None
        return sent / min(filter(None, (self._bytes(each, problem) for each in self.names)))

    def _kilobytes(self, name: str, problem: str) -> str:
        sent = self._bytes(name, problem)
        return '-' if sent is None else _rounded(sent / 1000)

    def _time(self, name: str, problem: str) -> float | None:
        return cast(float | None, self._cells.get((name, problem), {}).get('mean_rounds'))

    def _ratio(self, name: str, problem: str) -> float | None:
        time = self._time(name, problem)
        return None if time is None else time / (self._fastest[problem] or time)

    def _rank(self, name: str) -> tuple[int, float]:
        ratios = [ratio for problem in self.problems if (ratio := self._ratio(name, problem))]
        return -len(ratios), fmean(map(math.log, ratios or [1]))

    def _text(self, name: str, problem: str) -> str:
        if (name, problem) not in self._cells:
            return '-'
        if time := self._time(name, problem):
            return _rounded(time)
        return f'({percent(cast(float, self._cells[name, problem]["wrong_upper_bound"]))})'

    def _marked(self, name: str, problem: str) -> str:
        fastest = self._ratio(name, problem) == 1 and name not in (ALONE, LIMIT)
        return f'**{self._text(name, problem)}**' if fastest else self._text(name, problem)


def _rounded(value: float) -> str:
    return f'{value:.0f}' if value >= 99.5 else f'{value:.1f}'
