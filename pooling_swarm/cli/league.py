"""`pooling-swarm league`."""

import argparse

from pooling_swarm.cli import options as shared
from pooling_swarm.results.files import write_text
from pooling_swarm.scenario.sections import SEED


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'If a league is stopped, the same command continues it.'
    parser.add_argument(
        '--out', required=True, metavar='DIR', help='for league.csv, league.md and league.png'
    )
    parser.add_argument('--rules', metavar='A,B,C', help='as for compare (every built-in rule)')
    parser.add_argument('--problems', metavar='A,B,C', help='a part of the suite (all of it)')
    parser.add_argument(
        '--max-wrong',
        default=0.02,
        metavar='P',
        help='the most runs to end wrong or undecided (0.02)',
    )
    parser.add_argument('--seed', default=1, metavar='S', help='fixes every random draw (1)')
    shared.add_jobs(parser)
    parser.add_argument('--scheduler', metavar='ADDRESS', help='run on this Dask cluster')
    shared.add_json(parser)


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.results.tables import write_ragged_table
    from pooling_swarm.studies.comparison.league import PROBLEMS, league
    from pooling_swarm.studies.comparison.league_report import Standings
    from pooling_swarm.studies.comparison.trials import MAX_WRONG

    max_wrong = MAX_WRONG.read('max_wrong', options.max_wrong)
    seed = SEED.read('seed', options.seed)
    problems = PROBLEMS if options.problems is None else map(str.strip, options.problems.split(','))
    folder = shared.output_folder(
        options.out,
        {'league.csv': 'a league table', 'league.md': 'a report', 'league.png': 'a picture'},
    )
    shared.make_folder(folder / 'cells', 'out')
    with progress_bar('cells') as progress:
        cells = league(
            folder / 'cells',
            max_wrong,
            seed,
            rules=options.rules,
            problems=problems,
            jobs=options.jobs,
            scheduler=options.scheduler,
            progress=progress,
        )
    standings = Standings(cells, max_wrong)
    text = standings.markdown()
    write_ragged_table(folder / 'league.csv', cells)
    write_text(folder / 'league.md', text + '\n')
    standings.save_figure(folder / 'league.png')
    result = {'out': str(folder), 'seed': seed, 'max_wrong': max_wrong, 'cells': cells}
    shared.report(options, lambda: result, text)
