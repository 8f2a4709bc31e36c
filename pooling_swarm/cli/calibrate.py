"""`pooling-swarm calibrate`."""

import argparse
from pathlib import Path

from pooling_swarm.cli import options as shared
from pooling_swarm.cli import recorded
from pooling_swarm.errors import InputError
from pooling_swarm.recordings.keys import OF_A_VERDICT, OF_PLACES
from pooling_swarm.results.files import replacing, require_kind
from pooling_swarm.scenario import refusal, write_keys
from pooling_swarm.scenario.values import number, plain, user_path


def configure(parser: argparse.ArgumentParser) -> None:
    recorded.add_truth(parser, required=True)
    parser.add_argument(
        '--max-wrong', default=0.05, metavar='P', help='the most spells to end wrong (0.05)'
    )
    parser.add_argument('--out', metavar='F.yaml', help='write a scenario for the robots')
    parser.add_argument('--plot', metavar='F.png', help='draw the trade (beside --out)')
    recorded.add_recordings(parser, OF_A_VERDICT | OF_PLACES)


def execute(options: argparse.Namespace) -> int:
    sources = recorded.sources_of(options)
    flags = shared.key_flags(options)
    from pooling_swarm.cli.progress import progress_bar
    from pooling_swarm.recordings import calibration_report as report
    from pooling_swarm.recordings.calibration import calibrate
    from pooling_swarm.recordings.frames import frames_of
    from pooling_swarm.recordings.outliers import accuracies
    from pooling_swarm.recordings.placing import placing_for
    from pooling_swarm.recordings.recording import recording_of
    from pooling_swarm.recordings.setting import check_places, scenario_for
    from pooling_swarm.recordings.spells import match_subjects, spells_in
    from pooling_swarm.recordings.tables import read_truth

    max_wrong = number(1e-4, 0.5).read('max_wrong', options.max_wrong)
    stated, out = shared.stated_keys(options), shared.output_path(options, 'out', 'a scenario')
    picture, truth = _picture(options, out), read_truth(user_path(options.truth_file))
    topics, warn = recorded.topics_of(options, sources), recorded.warn
    placing = placing_for(stated, options.poses)
    with (
        progress_bar('readings') as progress,
        recording_of(sources, topics, warn, progress, placing) as recording,
    ):
        check_places(recording, stated, flags, options.poses, warn)
        truth = match_subjects(recording, truth)
        # The file's other keys are the robots', and are only handed on.
        ours = {name: stated[name] for name in stated if name in OF_A_VERDICT}
        scenario = scenario_for(recording, ours, truth, warn)
        if scenario.setup.rule != 'tally':
            raise refusal(scenario, 'rule', 'only tally has bounds to calibrate')
        if recording.visitors:
            raise InputError(f'{recording.name} has measurements, which need no calibration')
        frames = frames_of(recording, scenario, warn)
    times = {subject: each.times for subject, each in frames.items()}
    spells = spells_in(recording, truth, scenario, times, warn)
    with progress_bar('verdicts') as progress:
        result = calibrate(frames, spells, scenario, max_wrong, progress)
    robots = accuracies(frames, spells, recording.robots, scenario.absent_index)
    if picture and result.ladder:
        report.plot(result, picture)
    elif options.plot:
        shared.note(f'no bounds were tried, so {picture} is not drawn')
    if out and result.chosen:
        question = {name: scenario[name] for name in ('hypotheses', 'absent') if scenario[name]}
        keys = {'rule': 'tally', **question, **stated, **result.chosen.keys}
        with replacing(out) as draft:
            write_keys(draft, {name: plain(value) for name, value in keys.items()})
    elif out and out.exists():
        shared.note(f'{out} is from an earlier calibration, and was left as it is')
    shared.report(options, lambda: report.as_dict(result, robots), report.text(result, robots))
    return 0 if result.chosen else 1


def _picture(options: argparse.Namespace, out: Path | None) -> Path | None:
    from pooling_swarm.studies.drawing import check_format

    if options.plot:
        check_format(Path(options.plot), 'plot')
        return shared.output_path(options, 'plot', 'a picture')
    if out and (not out.exists() or out.is_file()):
        require_kind(out.with_suffix('.png'), 'a picture')
        return out.with_suffix('.png')
    return None
