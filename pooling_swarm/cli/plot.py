"""`pooling-swarm plot`."""

import argparse
from pathlib import Path

from pooling_swarm.cli import options as shared
from pooling_swarm.errors import InputError
from pooling_swarm.scenario.values import choice, user_path

_DEFAULT_MEASURES = ('mean_rounds', 'correct_rate')
_DEFAULT_READINGS = ('belief_in_truth', 'entropy', 'right_votes')


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('file', metavar='F', help='a CSV file from sweep, --trace or --series')
    parser.add_argument('--out', required=True, metavar='F.png', help='a .png, .svg or .pdf file')
    parser.add_argument(
        '--y',
        action='append',
        metavar='MEASURE',
        help="a panel; may be repeated. A sweep's: mean_rounds, paper_time, correct_rate, "
        f'wrong_rate, none_rate, time_right or time_wrong ({" and ".join(_DEFAULT_MEASURES)}). '
        f"A series': any of its columns ({', '.join(_DEFAULT_READINGS)})",
    )
    parser.add_argument('--lines', action='store_true', help='for two axes, lines and no heat map')
    shared.add_json(parser)


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.studies.drawing import check_format
    from pooling_swarm.studies.reading import Trace, read_table
    from pooling_swarm.studies.sweeps.plots import MEASURES, save_sweep
    from pooling_swarm.studies.time_plots import LABELS, save_series, save_trace

    check_format(Path(options.out))
    table = read_table(user_path(options.file))
    known = choice(*(LABELS if isinstance(table, dict) else MEASURES))
    measures = [known.read('--y', each) for each in options.y or ()]
    if options.y and isinstance(table, Trace):
        raise InputError('--y is not allowed; a trace has only beliefs')
    if options.lines and not isinstance(table, list):
        raise InputError('--lines is not allowed; only a sweep has a heat map')
    out = shared.output_path(options, 'out', 'a picture')
    assert out
    if isinstance(table, Trace):
        save_trace(table, out)
    elif isinstance(table, dict):
        save_series(table, out, measures or _DEFAULT_READINGS)
    else:
        save_sweep(table, out, measures or _DEFAULT_MEASURES, lines=options.lines)
    shared.report(options, lambda: {'out': str(out)}, f'Drew {out}')
