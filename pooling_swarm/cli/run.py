"""`pooling-swarm run`."""

import argparse
import os
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pooling_swarm.cli import options as shared
from pooling_swarm.cli import web
from pooling_swarm.scenario import Scenario

if TYPE_CHECKING:
    from pooling_swarm.ros.launch.frames import Overheard
    from pooling_swarm.ros.launch.supervisor import Play
    from pooling_swarm.web.page import Page


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'The swarm joins ROS_DOMAIN_ID if that is set, and otherwise keeps to itself. '
        'It stops if real robots there use any of its names.'
    )
    web.add_flags(parser)
    shared.add_trace(parser)
    shared.add_json(parser)
    shared.add_scenario(parser, used=shared.simulated_keys(live=True))


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli import live_patrol
    from pooling_swarm.cli.gazebo_patrol import run_patrol
    from pooling_swarm.ros.launch.supervisor import run_live, runnable
    from pooling_swarm.ros.settings.keys import in_gazebo

    scenario = runnable(shared.scenario_of(options))
    shared.check_use(shared.key_flags(options), [scenario], live=True)
    traced = shared.output_path(options, 'trace', 'a trace')
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with web.page_of(options, f'{options.scenario or "A swarm"}, simulated') as page:
        play = partial(
            run_live,
            scenario,
            every_round=bool(traced),
            private=not os.environ.get('ROS_DOMAIN_ID'),
            overhear=_following(page, scenario) if page else None,
        )
        if in_gazebo(scenario) and scenario.subjects.placed:
            run_patrol(options, scenario, play)
        elif scenario.setup.world == 'patrol':
            live_patrol.run(options, scenario, traced, play)
        else:
            _run_to_a_decision(options, scenario, traced, play)


def _following(page: 'Page', scenario: Scenario) -> Callable[['Overheard'], None]:
    """The page shows what `watch` would, and so knows nothing of the truth."""
    from pooling_swarm.protocol.observer import Observer

    observer = Observer(scenario.replace(lockstep=False))

    def follow(overheard: 'Overheard') -> None:
        for time, text in overheard.texts:
            observer.receive(text, time)
        observer.on_heartbeat(overheard.now)
        page.follow(observer, overheard.now)

    return follow


def _run_to_a_decision(
    options: argparse.Namespace, scenario: Scenario, traced: Path | None, play: 'Play'
) -> None:
    from pooling_swarm.cli.view import live_view

    with live_view(scenario, traced) as show:
        record = play(show)
    truth = scenario.names[scenario.answer_index]
    verdict = {
        'correct': f'Decision: {record.decision}, which is correct.',
        'wrong': f'Decision: {record.decision}, which is wrong: the truth is {truth}.',
        'none': f'No decision. The truth is {truth}.',
    }[record.outcome]
    if record.gathered:
        verdict += f'\nThe robots have gathered at {record.decision}.'
    elif record.decision and record.gathered is not None:
        verdict += f'\nThe robots had not gathered at {record.decision} by max_rounds.'
    if record.time_right is not None:
        verdict += f'\nThe swarm was right in {record.time_right:.1%} of the rounds.'
    facts = f'{scenario.robots} live robots, {record.rounds} rounds, seed {scenario.seed}.'
    shared.report(options, record.as_dict, f'{facts}\n{verdict}')
