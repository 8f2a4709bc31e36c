"""`pooling-swarm simulate`."""

import argparse
from typing import TYPE_CHECKING

from pooling_swarm.cli import options as shared
from pooling_swarm.errors import InputError
from pooling_swarm.results.wording import counted

if TYPE_CHECKING:
    from pooling_swarm.results.summary import Summary

_JSON_BYTES_A_PROBABILITY = 120
_MOST_TRACED = 100_000_000
_MOST_DRAWN = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--runs', metavar='R', help='runs (1000, or 2 of a patrol)')
    shared.add_jobs(parser)
    parser.add_argument('--rounds', metavar='N', help='play exactly so many rounds in each run')
    parser.add_argument('--series', metavar='F.csv', help='write a row a round, over all runs')
    parser.add_argument('--out', metavar='runs.csv', help='write a row for each run')
    shared.add_trace(parser)
    parser.add_argument('--animate', metavar='F.gif', help='draw the first run')
    shared.add_json(parser)
    shared.add_scenario(parser, used=shared.simulated_keys(live=False))


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm import __version__
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.engine.replay import replay
    from pooling_swarm.engine.simulation import headless, length_keys, simulate
    from pooling_swarm.engine.workers.local import RUNS
    from pooling_swarm.processes.memory import require_memory
    from pooling_swarm.protocol.names import robot_names
    from pooling_swarm.results.files import replacing
    from pooling_swarm.results.series import series_rows
    from pooling_swarm.results.tables import TraceWriter, write_table
    from pooling_swarm.scenario import Scenario

    if options.rounds is not None and (options.max_rounds or options.fixed_length):
        raise InputError('--rounds sets --max-rounds and --fixed-length; give either it or them')
    flags = shared.key_flags(options)
    scenario = Scenario(**shared.stated_keys(options) | length_keys(options.rounds))
    shared.check_use(flags, [headless(scenario)])
    runs = RUNS.read('runs', options.runs or (2 if scenario.subjects.placed else 1000))
    series = shared.output_path(options, 'series', 'a series')
    if series and not scenario.setup.fixed_length:
        raise InputError('--series needs runs of one length; give --rounds as well')
    out, traced = (
        shared.output_path(options, 'out', 'a table of runs'),
        shared.output_path(options, 'trace', 'a trace'),
    )
    film = shared.output_path(options, 'animate', 'an animation')
    if film and film.suffix.lower() != '.gif':
        raise InputError(f'--animate: {film.name!r} is not allowed; it must end in .gif')
    if film and scenario.robots > _MOST_DRAWN:
        raise InputError(f'--animate draws at most {_MOST_DRAWN} robots, not {scenario.robots}')
    probabilities = scenario.robots * len(scenario.names)
    if options.json:
        cause = f'--json with robots: {scenario.robots} and hypotheses: {len(scenario.names)}'
        require_memory(_JSON_BYTES_A_PROBABILITY * probabilities, cause)
    if traced or film:
        scenario = scenario.seeded()
        cells = probabilities * simulate(scenario, 1).first_run.rounds
        if cells > _MOST_TRACED:
            raise InputError(
                f'the first run would hold {cells} probabilities; at most {_MOST_TRACED} fit'
            )
    with progress_bar() as progress:
        result = simulate(scenario, runs, series=bool(series), jobs=options.jobs, progress=progress)
    if series and result.series:
        write_table(series, series_rows(result.series))
    if out:
        origin = {'seed': result.scenario.seed, 'version': __version__}
        write_table(out, (row | origin for row in result.each_run()))
    if traced:
        with replacing(traced) as draft:
            writer, names = TraceWriter(draft, scenario.names), robot_names(scenario)
            for shot in replay(result.scenario):
                writer.write(shot.round, zip(names, shot.beliefs.tolist(), strict=True))
    if film:
        from pooling_swarm.studies.animation import animate

        animate(result.scenario, result.first_run.rounds, film)
    shared.report(options, result.as_dict, describe(result))


def describe(summary: 'Summary') -> str:
    figures, scenario = summary.figures(), summary.scenario

    def spread(name: str, form: str) -> str:
        low, high = figures[f'{name}_low'], figures[f'{name}_high']
        return '' if low is None else f'  ({low:{form}} to {high:{form}})'

    runs, robots = counted(summary.runs, 'run'), counted(scenario.robots, 'robot')
    lines = [f'{runs} of {robots}, seed {scenario.seed}']
    for name in () if scenario.subjects.placed else ('correct', 'wrong', 'none'):
        rate = f'{name}_rate'
        lines.append(f'{name:<12}{figures[name]:>9}  {figures[rate]:>7.2%}{spread(rate, ".2%")}')
    if summary.polarised:
        lines.append(f'{"  polarised":<12}{summary.polarised:>9}')
    names, form = ('mean_rounds', 'paper_time'), '.2f'
    if scenario.setup.fixed_length:
        lines[0] += f', after {scenario.setup.max_rounds} rounds'
        names, form = ('time_right', 'time_wrong'), '.2%'
    for name in names:
        value = '-' if figures[name] is None else f'{figures[name]:{form}}'
        lines.append(f'{name:<12}{value:>9}{spread(name, form)}')
    if scenario.subjects.placed:
        lines.append(
            "They are of each robot's verdict on each place, once the patrol has warmed up."
        )
    if 'paper_time' in names:
        lines.append(f'paper_time counts a failed run as {scenario.setup.max_rounds} rounds.')
    return '\n'.join([*lines, 'Ranges are 95% intervals.'])
