"""A replay as a plot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pooling_swarm.recordings.outcome import Outcome
from pooling_swarm.recordings.replay import Replay
from pooling_swarm.recordings.report import answered, shown
from pooling_swarm.recordings.timeline import Timeline
from pooling_swarm.results.palette import colours_of
from pooling_swarm.studies.drawing import Rgb, figure, plain

_MOST_DRAWN, _MOST_IN_LEGEND = 40, 12
_BAR, _MARK = 0.6, 0.2
_NOTHING, _DISSENT = '0.9', '0.0'


def plot(replay: Replay, path: Path) -> None:
    """A bar for each rule and each detector, filled with what it held as time went on."""
    names, outcomes, detectors = replay.scenario.names, replay.outcomes, replay.detectors
    title = 'What each detector named or measured, and its agreement with the rest'
    if len(detectors) > _MOST_DRAWN:
        detectors = sorted(detectors, key=lambda each: each.agreement or 0)[:_MOST_DRAWN]
        title = f'The {_MOST_DRAWN} detectors that agree least with the rest'
    colours = [tuple(part / 255 for part in each) for each in colours_of(names)]
    unit, label = (60, 'Minutes') if replay.seconds > 600 else (1, 'Seconds')
    held = [(each.name, each.timeline, _ending(each)) for each in outcomes]
    if replay.spells:
        truth = Timeline(replay.seconds, len(names))
        for spell in replay.spells:
            truth.fill(spell.first, spell.last, spell.truth)
        held.insert(0, ('the truth', truth, f'{len(replay.spells)} spells'))
    said = [(each.robot, each.timeline, shown('{:.0%}', each.agreement)) for each in detectors]
    rows = len(held), len(said)
    with figure(path, 8.4, 1.5 + 0.32 * sum(rows)) as drawn:
        above, below = drawn.subplots(2, sharex=True, gridspec_kw={'height_ratios': rows})
        _bars(above, held, colours, unit)
        _bars(below, said, colours, unit)
        for row, each in enumerate(detectors):
            dissent, base = np.append(each.verdicts.shares()[0], 0), row + _BAR / 2
            edges = np.linspace(0, each.verdicts.seconds / unit, len(dissent))
            depth = base + _MARK * dissent
            below.fill_between(edges, base, depth, step='post', color=_DISSENT, linewidth=0)
        above.set_title('What each rule would have decided')
        below.set(title=title, xlabel=f'{label} since the first reading')
        often = sum(each.timeline.shares().sum(axis=1) for each in detectors)
        listed = sorted(np.argsort(-often, kind='stable')[:_MOST_IN_LEGEND].tolist())
        below.legend(
            [
                Patch(facecolor=each, edgecolor='0.6', linewidth=0.4)
                for each in (*(colours[h] for h in listed), _NOTHING, _DISSENT)
            ],
            [*(plain(names[h]) for h in listed), 'undecided, or silent', 'disagrees'],
            loc='upper center',
            bbox_to_anchor=(0.5, 0),
            borderaxespad=3.6,
            ncol=5,
        )


def _ending(outcome: Outcome) -> str:
    if outcome.score:
        return f'{outcome.score.right} right, {outcome.score.wrong} wrong'
    if outcome.verdicts:
        return f'{answered(outcome)} answered'
    return f'{outcome.decision} since {outcome.seconds:.1f} s' if outcome.decision else 'undecided'


def _bars(
    axes: Axes, bars: Sequence[tuple[str, Timeline, str]], colours: Sequence[Rgb], unit: float
) -> None:
    for row, (_, timeline, end) in enumerate(bars):
        shares, last = timeline.shares(), timeline.seconds / unit
        edges = np.linspace(0, last, shares.shape[1] + 1)
        base = np.full(len(edges), row + _BAR / 2)
        axes.fill_between(edges, base, base - _BAR, color=_NOTHING, linewidth=0)
        for share, colour in zip(shares, colours, strict=True):
            if share.any():
                top = base - _BAR * np.append(share, 0)
                axes.fill_between(edges, base, top, step='post', color=colour, linewidth=0)
                base = top
        axes.text(1.01, row, plain(end), va='center', transform=axes.get_yaxis_transform())
        axes.set_xlim(0, last)
    axes.set(yticks=range(len(bars)), yticklabels=[plain(name) for name, *_ in bars])
    axes.set_ylim(len(bars) - 0.4, -0.5)
    axes.tick_params(axis='y', length=0)
    axes.spines['left'].set_visible(False)
