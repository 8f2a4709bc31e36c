"""Bayes Bots (Ebert, Gauci, Mallmann-Trenn and Nagpal, ICRA 2020): a part of Figures 2 and 3."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from pooling_swarm.arrays import Floats
from pooling_swarm.studies.drawing import colour, legend_beside, whiskers
from pooling_swarm.studies.published.claims import Claim, exceeds, within
from pooling_swarm.studies.published.samples import Experiment, Samples, median
from pooling_swarm.studies.sweeps.metrics import Estimate


class Setting(NamedTuple):
    consensus_threshold: float = 0.9
    prior_count: int = 25
    positive_feedback: bool = True
    fill: float = 0.52


USUAL, FLAT_PRIOR = Setting(), Setting(prior_count=1)
STRICT, NO_FEEDBACK = Setting(consensus_threshold=0.99), Setting(positive_feedback=False)
EASY = Setting(fill=0.8)

#: Seconds between looks. Figures 2C and 2D show those of 15 and more.
LONG = 15, 50, 150, 300
# Without feedback a run takes ten times as long, so that setting has only one period.
PERIODS = {
    USUAL: (1, *LONG),
    FLAT_PRIOR: (1, *LONG),
    STRICT: (1, *LONG),
    EASY: (1, *LONG),
    NO_FEEDBACK: (50,),
}
_LABELS = 'Threshold 0.9, prior 25', 'Prior 1', 'Threshold 0.99', 'Fill 0.8', 'No positive feedback'

#: For each threshold, the seconds and the accuracies that Figure 2D's points span, read by eye.
PUBLISHED = {0.9: ((1600, 4800), (0.62, 0.99)), 0.99: ((4900, 16_200), (0.83, 1.0))}


def _accuracy(beliefs: Floats) -> float:
    """The share of robots that have committed to the truth."""
    return float(np.mean(beliefs[:, 0] == 1))


def _median(samples: Samples, name: str, setting: Setting, *periods: int) -> Estimate:
    return median(np.concatenate([samples[(period, *setting)][name] for period in periods or LONG]))


def judge(samples: Samples) -> list[Claim]:
    def time(setting: Setting, *periods: int) -> Estimate:
        return _median(samples, 'rounds', setting, *periods)

    def right(setting: Setting, *periods: int) -> Estimate:
        return _median(samples, 'accuracy', setting, *periods)

    alone = right(NO_FEEDBACK, 50)
    claims = [
        exceeds('Positive feedback raises accuracy', right(USUAL, 50), alone, '.2f'),
        exceeds('Without it decisions take longer', time(NO_FEEDBACK, 50), time(USUAL, 50), ',.0f'),
        within('Without it accuracy stays below 0.7', alone, 0, 0.7, '.2f'),
        exceeds(
            'Looks 300 s apart beat looks 1 s apart', right(USUAL, 300), right(USUAL, 1), '.2f'
        ),
        exceeds('A higher threshold raises accuracy', right(STRICT), right(USUAL), '.2f'),
        exceeds('A higher threshold takes longer', time(STRICT), time(USUAL), ',.0f'),
        exceeds('A larger prior raises accuracy', right(USUAL), right(FLAT_PRIOR), '.2f'),
        exceeds('Fill 0.8 gives a higher accuracy than 0.52', right(EASY), right(USUAL), '.2f'),
        exceeds('Fill 0.52 takes longer than 0.8', time(USUAL), time(EASY), ',.0f'),
    ]
    for setting in (USUAL, FLAT_PRIOR, STRICT):
        (soonest, latest), (least, most) = PUBLISHED[setting.consensus_threshold]
        at = f'At threshold {setting.consensus_threshold} and prior {setting.prior_count},'
        takes = f'{at} a decision takes {soonest:,} to {latest:,} s'
        claims += [
            within(takes, time(setting), soonest, latest, ',.0f'),
            within(f'{at} accuracy is {least} to {most}', right(setting), least, most, '.2f'),
        ]
    return claims


def _panels(drawn: Figure, samples: Samples) -> None:
    panels = {'accuracy': 'Share of robots right', 'rounds': 'Seconds until all have decided'}
    for axes, (name, title) in zip(drawn.subplots(1, 2), panels.items(), strict=True):
        for index, (setting, periods) in enumerate(PERIODS.items()):
            medians = [_median(samples, name, setting, period) for period in periods]
            apart = [period * 1.04 ** (index - 2) for period in periods]
            whiskers(axes, apart, medians, color=colour(index), label=_LABELS[index])
        for place, setting in ((600, USUAL), (900, STRICT)):  # Beside the longest period.
            span = PUBLISHED[setting.consensus_threshold][name == 'accuracy']
            label = f"The paper's range at {setting.consensus_threshold}"
            shade = colour(list(PERIODS).index(setting))
            axes.vlines(place, *span, color=shade, alpha=0.4, linewidth=6, label=label)
        axes.set(title=f'{title} (median)', xlabel='Seconds between looks', xscale='log')
        axes.set_yscale('log' if name == 'rounds' else 'linear')
        axes.tick_params(axis='x', which='minor', bottom=False)
        axes.set_xticks(PERIODS[USUAL], map(str, PERIODS[USUAL]))
    legend_beside(axes)


EXPERIMENT = Experiment(
    scenario='ebert',
    method=(
        'Accuracy is the share of robots that commit to the right colour, and time is the seconds '
        'until all have committed, or 50,000. Both are medians. Unless a claim says otherwise, the '
        'fill is 0.52, the threshold 0.9 and the prior 25, and the runs with looks 15 to 300 s '
        'apart are pooled. Feedback is compared at 50 s. The ranges of the last six claims were '
        "read by eye from the paper's Figure 2D."
    ),
    keys=('look_period', *Setting._fields),
    points=[(period, *setting) for setting, periods in PERIODS.items() for period in periods],
    measures={'accuracy': _accuracy},
)

STUDY = EXPERIMENT.study('Ebert, Gauci, Mallmann-Trenn and Nagpal (ICRA 2020)', _panels, judge)
