"""`pooling-swarm sweep`."""

import argparse

from pooling_swarm.cli import options as shared
from pooling_swarm.errors import InputError
from pooling_swarm.scenario import Scenario


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'If a sweep is stopped, the same command continues it.'
    parser.add_argument(
        '--vary',
        action='append',
        default=[],
        metavar='KEY=VALUES',
        help='an axis: KEY=A,B,C or KEY=START:STOP:STEP, with STOP included; may be repeated',
    )
    parser.add_argument('--out', required=True, metavar='F.csv', help='a row for each point')
    shared.add_runs(parser, 1000, 'runs a point')
    shared.add_jobs(parser)
    parser.add_argument('--scheduler', metavar='ADDRESS', help='run on this Dask cluster')
    shared.add_json(parser)
    shared.add_scenario(parser, used=shared.simulated_keys(live=False))


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.studies.sweeps.grid import points, read_axes
    from pooling_swarm.studies.sweeps.sweep import sweep

    for axis in options.vary:
        if '=' not in axis:
            raise InputError(f'--vary: {axis!r} is not allowed; it must be KEY=VALUES')
    axes = read_axes([axis.split('=', 1) for axis in options.vary])
    flags = shared.key_flags(options)
    first = {name: values[0] for name, values in axes.items()}
    scenario = Scenario(**shared.stated_keys(options) | first)
    shared.refuse_flags(axes.keys() & flags, 'that key is varied')
    shared.refuse_flags(axes.keys() - options.used, 'it has no bearing on this command')
    shared.check_use([*flags, *axes], points(scenario, axes))
    out = shared.output_path(options, 'out', None)
    with progress_bar() as progress:
        rows = sweep(
            scenario,
            axes,
            options.runs,
            jobs=options.jobs,
            out=out,
            scheduler=options.scheduler,
            progress=progress,
        )
    result = {
        'out': str(out),
        'points': len(rows),
        'runs': rows[0]['runs'],
        'seed': rows[0]['seed'],
    }
    text = '{points} points of {runs} runs, seed {seed}, are in {out}'.format(**result)
    shared.report(options, lambda: result, text)
