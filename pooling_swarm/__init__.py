"""A robot swarm decides which of n options is true, by pooling opinions and updating on evidence.

After Lee, Lawry and Winfield, "Combining Opinion Pooling and Evidential Updating for Multi-Agent
Consensus", IJCAI 2018.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pooling_swarm.scenario.plug_ins import Family, register

__version__ = '0.2.0'

# Each name loads on first use, so that a robot or `--help` pays for nothing else.
_HOMES = {
    'Scenario': 'scenario',
    'beta_density': 'maths.oracle',
    'beta_oracle': 'maths.oracle',
    'compare': 'studies.comparison.compare',
    'evidence_effect': 'maths.properties',
    'fixed_points': 'maths.properties',
    'linear_pool': 'maths.operators',
    'log_pool': 'maths.operators',
    'plot_bytes': 'studies.comparison.plots',
    'plot_curves': 'studies.comparison.plots',
    'plot_mishaps': 'studies.comparison.plots',
    'plot_series': 'studies.time_plots',
    'plot_sweep': 'studies.sweeps.plots',
    'plot_trace': 'studies.time_plots',
    'predict': 'studies.prediction',
    'product': 'maths.operators',
    'read_sweep': 'studies.reading',
    'scaled_product': 'maths.operators',
    'simulate': 'engine.simulation',
    'sweep': 'studies.sweeps.sweep',
    'update': 'maths.operators',
    'weight_metrics': 'studies.sweeps.metrics',
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from pooling_swarm.engine.simulation import simulate as simulate
    from pooling_swarm.maths.operators import linear_pool as linear_pool
    from pooling_swarm.maths.operators import log_pool as log_pool
    from pooling_swarm.maths.operators import product as product
    from pooling_swarm.maths.operators import scaled_product as scaled_product
    from pooling_swarm.maths.operators import update as update
    from pooling_swarm.maths.oracle import beta_density as beta_density
    from pooling_swarm.maths.oracle import beta_oracle as beta_oracle
    from pooling_swarm.maths.properties import evidence_effect as evidence_effect
    from pooling_swarm.maths.properties import fixed_points as fixed_points
    from pooling_swarm.scenario import Scenario as Scenario
    from pooling_swarm.studies.comparison.compare import compare as compare
    from pooling_swarm.studies.comparison.plots import plot_bytes as plot_bytes
    from pooling_swarm.studies.comparison.plots import plot_curves as plot_curves
    from pooling_swarm.studies.comparison.plots import plot_mishaps as plot_mishaps
    from pooling_swarm.studies.prediction import predict as predict
    from pooling_swarm.studies.reading import read_sweep as read_sweep
    from pooling_swarm.studies.sweeps.metrics import weight_metrics as weight_metrics
    from pooling_swarm.studies.sweeps.plots import plot_sweep as plot_sweep
    from pooling_swarm.studies.sweeps.sweep import sweep as sweep
    from pooling_swarm.studies.time_plots import plot_series as plot_series
    from pooling_swarm.studies.time_plots import plot_trace as plot_trace


def _plug_ins() -> list[Family[object]]:
    from pooling_swarm.rules import RULES
    from pooling_swarm.worlds import WORLDS

    return [RULES, WORLDS]


register(_plug_ins)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(import_module(f'{__name__}.{_HOMES[name]}'), name)


def __dir__() -> list[str]:
    return __all__
