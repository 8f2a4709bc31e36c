"""`pooling-swarm compare`."""

import argparse

from pooling_swarm.cli import options as shared
from pooling_swarm.results.files import Kind, write_text
from pooling_swarm.scenario import Scenario

_FILES: dict[str, Kind] = {
    'compare.csv': 'a comparison',
    'curves.csv': 'curves of time against error',
    'compare.md': 'a report',
    'compare.png': 'a picture',
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--rules',
        metavar='A,B,C',
        help='each may bring keys of its own, as in sprod:weight=0.5 (every built-in rule)',
    )
    parser.add_argument(
        '--max-wrong',
        metavar='P',
        help='tune each rule to end wrong or undecided in at most this share of runs',
    )
    parser.add_argument(
        '--out', metavar='DIR', help='for compare.csv, compare.md, compare.png and curves.csv'
    )
    shared.add_runs(parser, 1000, 'runs a setting, or more if --max-wrong needs them')
    shared.add_jobs(parser)
    shared.add_json(parser)
    shared.add_scenario(parser, used=shared.simulated_keys(live=False))


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.engine.workers.local import RUNS
    from pooling_swarm.results.tables import write_ragged_table
    from pooling_swarm.studies.comparison import plots
    from pooling_swarm.studies.comparison.compare import compare
    from pooling_swarm.studies.comparison.report import report
    from pooling_swarm.studies.comparison.trials import MAX_WRONG, search_runs, with_honest_sensors

    flags = shared.key_flags(options)
    scenario, runs = shared.scenario_of(options).seeded(), RUNS.read('runs', options.runs)
    max_wrong, notes = None, list[str]()
    if options.max_wrong is not None:
        max_wrong = MAX_WRONG.read('max_wrong', options.max_wrong)
        runs = search_runs(max_wrong, runs)
        scenario, notes = with_honest_sensors(scenario)
    _check_flags(flags, scenario, options.rules)
    for note in notes:
        shared.note(note)
    folder = shared.output_folder(options.out, _FILES) if options.out else None
    with progress_bar('rules') as progress:
        entrants = compare(
            scenario,
            options.rules,
            runs,
            max_wrong=max_wrong,
            curves=bool(folder),
            jobs=options.jobs,
            progress=progress,
        )
    rows = [each.as_dict() for each in entrants]
    text = report(entrants, max_wrong, scenario.seed)
    if folder:
        write_ragged_table(folder / 'compare.csv', rows)
        write_ragged_table(folder / 'curves.csv', [x for e in entrants for x in e.curve_rows()])
        write_text(folder / 'compare.md', text + '\n')
        plots.save(entrants, folder / 'compare.png', max_wrong)
        text += f'\n\nSee {folder / "compare.png"}'
    result = {'runs': runs, 'seed': scenario.seed, 'max_wrong': max_wrong, 'notes': notes}
    shared.report(options, lambda: result | {'rules': rows}, text)


def _check_flags(flags: list[str], scenario: Scenario, rules: str | None) -> None:
    from pooling_swarm.studies.comparison.entrants import entries_for, own_keys

    shared.refuse_flags({'rule'}.intersection(flags), 'name the rules with --rules')
    # Robots that update alone pool nothing, and the limit takes no key that they do not.
    played = {
        each.name: shared.without(each.scenario, 'weight') if each.is_alone else each.scenario
        for each in entries_for(scenario, rules, one_limit=True)
        if not each.is_limit
    }
    shared.check_use(flags, list(played.values()))
    overruled = scenario.stated.keys() & flags
    for name, each in played.items():
        overruled -= each.stated.keys() - {*each.unused_keys, *own_keys(name)}
    shared.refuse_flags(overruled, 'each rule that uses it brings its own')
