"""Network connectivity and collective learning (Crosscombe and Lawry, DARS 2021)."""

import numpy as np
from matplotlib.figure import Figure

from pooling_swarm.arrays import Floats
from pooling_swarm.rules.three_valued import UNKNOWN
from pooling_swarm.studies.drawing import colour, whiskers
from pooling_swarm.studies.published.claims import Claim, exceeds
from pooling_swarm.studies.published.samples import Experiment, Samples, mean_share
from pooling_swarm.studies.sweeps.metrics import Estimate

RATES = 0.01, 0.05, 0.1
#: Each graph is a degree and a chance of rewiring. A degree of `robots` joins every pair.
RING, COMPLETE, REWIRED = (10, 0.0), (100, 0.0), (10, 1.0)
BY_DEGREE = (2, 0.0), (4, 0.0), RING, (20, 0.0), (50, 0.0), COMPLETE
BY_REWIRING = RING, (10, 0.01), (10, 0.05), (10, 0.1), (10, 0.5), REWIRED


def _error(rows: Floats) -> float:
    """A wrong answer costs 1, and an open proposition a half. The truth is hypothesis 0."""
    answers = rows[:, :-1]
    return float(np.mean(answers > 0) + _open(rows) / 2)


def _open(rows: Floats) -> float:
    return float(np.mean(rows[:, :-1] == UNKNOWN))


def _mean_error(samples: Samples, rate: float, graph: tuple[int, float]) -> Estimate:
    return mean_share(samples[(rate, *graph)]['error'])


def judge(samples: Samples) -> list[Claim]:
    return [
        exceeds(
            f'{name} errs more than a ring of degree 10, at an evidence rate of {rate:.0%}',
            _mean_error(samples, rate, graph),
            _mean_error(samples, rate, RING),
            '.3f',
        )
        for name, graph in (('The complete graph', COMPLETE), ('A rewired graph', REWIRED))
        for rate in RATES
    ]


def _panels(drawn: Figure, samples: Samples) -> None:
    left, right = drawn.subplots(1, 2, sharey=True)
    for axes, graphs, varied in ((left, BY_DEGREE, 0), (right, BY_REWIRING, 1)):
        for index, rate in enumerate(RATES):
            errors = [_mean_error(samples, rate, graph) for graph in graphs]
            whiskers(axes, range(len(graphs)), errors, color=colour(index), label=f'{rate:.0%}')
        ticks = ['all' if graph == COMPLETE else f'{graph[varied]:g}' for graph in graphs]
        axes.set_xticks(range(len(graphs)), ticks)
    left.set(title='Rings', xlabel='Neighbours of a robot', ylabel='Mean error')
    right.set(title='Small worlds of degree 10', xlabel='Chance that an edge is rewired')
    right.legend(title='Evidence rate')


EXPERIMENT = Experiment(
    scenario='crosscombe',
    method=(
        'The error is the mean over robots and propositions after 10,000 rounds, where a wrong '
        'answer counts 1 and an open one a half. Three observations in ten are wrong. The two '
        "claims are those of the paper's abstract, and the settings are from its first author's "
        'code.'
    ),
    keys=('evidence_rate', 'graph_degree', 'graph_rewiring'),
    points=[(rate, *graph) for rate in RATES for graph in (*BY_DEGREE, *BY_REWIRING[1:])],
    measures={'error': _error, 'open': _open},
    states=True,
)

STUDY = EXPERIMENT.study('Crosscombe and Lawry (DARS 2021)', _panels, judge)
