"""How `run` plays `world: patrol`: it shows the places' verdicts, and ends with their score."""

import argparse
import sys
import time
from pathlib import Path

from pooling_swarm.cli import options as shared
from pooling_swarm.cli.subjects import SubjectLog
from pooling_swarm.cli.view import live_view
from pooling_swarm.protocol.experiment.scoring import warm_up_rounds
from pooling_swarm.results.frames import Frame
from pooling_swarm.results.records import RunRecord
from pooling_swarm.ros.launch.supervisor import Play, record_of
from pooling_swarm.scenario import Scenario


def run(options: argparse.Namespace, scenario: Scenario, traced: Path | None, play: Play) -> None:
    log, latest = SubjectLog(), list[Frame]()
    minutes = scenario.setup.max_rounds / scenario.live.round_rate / 60
    shared.note(f'The patrol takes {minutes:.3g} min. Ctrl-C ends it with the shares so far.')

    def show(frame: Frame) -> None:
        latest[:] = [frame]
        draw(frame)
        if frame.round and not sys.stderr.isatty():
            for line in log.lines(frame, time.monotonic()):
                shared.note(f'Round {frame.round}, {line.strip()}')

    try:
        with live_view(scenario, traced) as draw:
            record = play(show)
    except KeyboardInterrupt:
        if latest and latest[0].round:
            _report(options, record_of(scenario, latest[0]))
        raise
    _report(options, record)


def _report(options: argparse.Namespace, record: RunRecord) -> None:
    scenario = record.scenario
    span = f'after the first {warm_up_rounds(scenario)} rounds'
    if record.warming_up:
        span = 'from the start, when no place had been seen'
    lines = [
        f'{scenario.robots} live robots, {record.rounds} rounds, seed {scenario.seed}.',
        f'Verdicts were right {record.time_right:.1%} of the time, '
        f'and wrong {record.time_wrong:.1%}.',
        f"That is of each robot's verdict on each place, {span}.",
    ]
    shared.report(options, record.as_dict, '\n'.join(lines))
    sys.stdout.flush()  # Ctrl-C ends the process without doing so.
