"""`pooling-swarm tune`."""

import argparse

from pooling_swarm.cli import options as shared
from pooling_swarm.results.files import replacing
from pooling_swarm.scenario import Scenario, write_keys
from pooling_swarm.scenario.values import whole


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--max-wrong',
        default=0.01,
        metavar='P',
        help='the most runs to end wrong or undecided (0.01)',
    )
    parser.add_argument(
        '--max-pool-size', default=10, metavar='K', help='the largest k to try (10)'
    )
    parser.add_argument('--out', metavar='F.yaml', help='write the result as a scenario file')
    shared.add_jobs(parser)
    shared.add_json(parser)
    shared.add_scenario(parser, used=shared.simulated_keys(live=False))


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.engine.simulation import headless
    from pooling_swarm.studies.comparison.trials import MAX_WRONG, with_honest_sensors
    from pooling_swarm.studies.comparison.tuning import tune

    max_wrong = MAX_WRONG.read('max_wrong', options.max_wrong)
    largest = whole(2, 100).read('max_pool_size', options.max_pool_size)
    out = shared.output_path(options, 'out', 'a scenario')
    flags, stated = shared.key_flags(options), shared.stated_keys(options)
    shared.refuse_flags({'pool_size', 'weight'}.intersection(flags), 'it is what tune chooses')
    given = Scenario(**stated | {'pool_size': 2})
    scenario, notes = with_honest_sensors(given)
    # Where alpha stands in for the noise, it bears on every rule.
    played = headless(shared.without(scenario, 'alpha') if notes else scenario)
    shared.check_use(flags, [played], live=bool(out))  # The file is for live nodes.
    for note in notes:
        shared.note(note)
    with progress_bar('steps') as progress:
        tuning = tune(
            scenario, max_wrong, max_pool_size=largest, jobs=options.jobs, progress=progress
        )
    result: dict[str, object] = {'scenario': None, 'mean_rounds': None, 'wrong_upper_bound': None}
    if tuning.best is None:
        text = (
            f'None of {tuning.candidates} settings was shown to end wrong or undecided in at most '
            f'{100 * max_wrong:g}% of runs. More evidence or a higher consensus_threshold may help.'
        )
        if out and out.exists():
            text += f' {out} is from an earlier search, and was left as it is.'
        notes.append(text)
    else:
        best, bound = tuning.best.summary, tuning.best.bound
        result = best.as_dict() | {'wrong_upper_bound': bound}
        text = (
            f'pool_size: {best.scenario.pools.pool_size}\nweight: {best.scenario.pools.weight}\n'
            f'# {best.mean_rounds:.1f} rounds on average. Wrong or undecided in at most '
            f'{100 * bound:.2g}% of runs (95% bound, from {best.runs} fresh runs).'
        )
        if out:
            # A live swarm has a real radio, and a seed only if the user gave one.
            chosen = {name: best.scenario[name] for name in ('pool_size', 'weight', 'noise')}
            faults = scenario.faults.asked_for
            with replacing(out) as draft:
                write_keys(draft, {k: v for k, v in (stated | chosen).items() if k not in faults})
    search = {'candidates': tuning.candidates, 'search_seed': tuning.search_seed, 'notes': notes}
    shared.report(options, lambda: result | search, text)
