"""`pooling-swarm reproduce`."""

import argparse
from dataclasses import asdict
from importlib import import_module

from pooling_swarm.cli import options as shared
from pooling_swarm.results.wording import counted
from pooling_swarm.scenario.sections import SEED
from pooling_swarm.scenario.values import user_path, whole

# Each with its runs a point. All are modules of `studies.published`.
_STUDIES = {'paper': 1000, 'ebert': 50, 'crosscombe': 100}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'study', nargs='?', default='paper', choices=_STUDIES, help='whose experiment (paper)'
    )
    parser.add_argument('--out', required=True, metavar='DIR', help='for figures, data and report')
    usual = ', '.join(f'{runs} for {study}' for study, runs in _STUDIES.items())
    parser.add_argument('--runs', metavar='R', help=f'runs a point ({usual})')
    shared.add_jobs(parser)
    parser.add_argument('--seed', default=2018, metavar='S', help='fixes every draw (2018)')
    shared.add_json(parser)


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.progress import progress_bar

    asked = _STUDIES[options.study] if options.runs is None else options.runs
    runs = whole(1, 1_000_000).read('runs', asked)
    seed = SEED.read('seed', options.seed)
    folder = user_path(options.out)
    shared.make_folder(folder, 'out')
    study = import_module(f'pooling_swarm.studies.published.{options.study}').STUDY
    study.check_folder(folder)
    with progress_bar('steps') as progress:
        results = study.play(runs, seed, options.jobs, progress)
    command = f'pooling-swarm reproduce {options.study} --runs {runs} --seed {seed}'
    claims, points = study.write(results, folder, command), len(results)
    result = {
        'runs': runs,
        'seed': seed,
        'points': points,
        'claims': [asdict(each) | {'verdict': each.verdict} for each in claims],
    }
    lines = [study.heading or f'The claims of {study.source}:']
    lines += [f'{each.verdict:<14}{each.claim}' for each in claims]
    lines.append('More --runs narrow the intervals that leave a claim inconclusive.')
    lines.append(f'{points} points of {counted(runs, "run")}. See {folder / study.report}')
    shared.report(options, lambda: result, '\n'.join(lines))
