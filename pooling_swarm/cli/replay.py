"""`pooling-swarm replay`."""

import argparse
from pathlib import Path

from pooling_swarm.cli import options as shared
from pooling_swarm.cli import recorded, web
from pooling_swarm.errors import InputError
from pooling_swarm.recordings.keys import OF_PLACES, OF_THE_PAGE, played_keys
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario.values import user_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--rules',
        metavar='A,B,C',
        help="each may bring keys of its own, as in sprod:alpha=0.2 (the scenario's rule)",
    )
    recorded.add_truth(parser, required=False)
    parser.add_argument(
        '--out',
        metavar='F.png',
        help='plot decisions and detectors over time, or as F.html write the fleet page',
    )
    web.add_map(parser)
    recorded.add_recordings(parser, played_keys() | OF_PLACES | OF_THE_PAGE)


def execute(options: argparse.Namespace) -> None:
    sources = recorded.sources_of(options)
    flags = shared.key_flags(options)
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.recordings import report
    from pooling_swarm.recordings.replay import replay

    if options.rule and options.rules:
        raise InputError('give either --rule or --rules')
    as_page = Path(options.out or '').suffix.lower() in ('.html', '.htm')
    if options.map is not None and not as_page:
        shared.refuse_flags(['map'], 'it is for the page, which needs --out F.html')
    if options.out and not as_page:
        from pooling_swarm.studies.drawing import check_format

        check_format(Path(options.out), also='.html, ')
    keys, plan = shared.stated_keys(options), web.floor_plan_of(options)
    out = shared.output_path(options, 'out', 'a fleet page' if as_page else 'a picture')
    rules, topics, warn = options.rules, recorded.topics_of(options, sources), recorded.warn
    truth = None if options.truth_file is None else user_path(options.truth_file)
    with progress_bar('readings') as bar:
        result = replay(
            sources,
            keys,
            rules,
            topics,
            truth,
            poses=options.poses,
            flags=flags,
            as_page=as_page,
            progress=bar,
            warn=warn,
        )
    if out and result.page:
        result.page.write(out, listing([each.name for each in sources], 3), plan)
    elif out:
        from pooling_swarm.recordings.plot import plot

        plot(result, out)
    shared.report(options, result.as_dict, report.text(result))
