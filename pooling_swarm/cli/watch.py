"""`pooling-swarm watch`."""

import argparse
import math
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from pooling_swarm.cli import options as shared
from pooling_swarm.cli import web
from pooling_swarm.errors import InputError, RunError
from pooling_swarm.protocol.inquiry import SUBJECT
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import Scenario, all_keys, refusal
from pooling_swarm.scenario.sections import Faults, SimulatedSensors
from pooling_swarm.scenario.values import number

if TYPE_CHECKING:
    from pooling_swarm.protocol.observer import Observer
    from pooling_swarm.results.frames import Frame


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'It changes nothing, and Ctrl-C ends it. It looks for --swarm in your ROS domain, and asks '
        "it for the other keys. With link: udp it cannot ask, so give it the robots' scenario."
    )
    parser.add_argument('--seconds', metavar='S', help='stop after this long')
    parser.add_argument(
        '--subject', default='', metavar='NAME', help='tally: follow this one, and who has seen it'
    )
    web.add_flags(parser)
    shared.add_question(parser)
    shared.add_trace(parser)
    simulated = {key.name for each in (SimulatedSensors, Faults) for key in each.declared()}
    shared.add_scenario(parser, used=all_keys().keys() - simulated)
    parser.set_defaults(ros_args=[])


def execute(options: argparse.Namespace) -> None:
    from pooling_swarm.cli.listening import listen
    from pooling_swarm.cli.view import Log, live_view
    from pooling_swarm.protocol.snapshot import Snapshots
    from pooling_swarm.ros.launch.spinning import spin

    flags = shared.key_flags(options)
    given, traced = shared.question_of(options), shared.output_path(options, 'trace', 'a trace')
    swarm, subject = given.live.swarm, SUBJECT.read('subject', options.subject)
    if given.radio.link == 'topics':
        raise refusal(given, 'link', f"watch needs dds or udp; read a robot's {swarm}/status")
    if given.radio.link == 'dds':
        why = 'it needs --link udp, since on dds watch asks the swarm for its keys'
        shared.refuse_flags(set(flags) - {'swarm', 'questions', 'link'}, why)
    else:
        shared.check_use(flags, [given.resolved(simulated_sensors=False)], live=True)
    if subject and options.web is not None:
        raise InputError('--subject is not allowed with --web; choose the subject on the page')
    seconds = math.inf
    if options.seconds is not None:
        seconds = number(0, 1e9, above=True).read('seconds', options.seconds)
    end = time.monotonic() + seconds
    latest: list[Frame] = []
    log = None if sys.stderr.isatty() else Log()

    def open_view(scenario: Scenario) -> Callable[['Observer', float], None]:
        if subject and not rule_of(scenario).READS_RECORDS:
            raise InputError(f'--subject: it needs the rule tally, and not {scenario.setup.rule}')
        draw = stack.enter_context(live_view(scenario, traced))
        next_frame = page.follow if page else Snapshots(subject).next

        def show(observer: 'Observer', now: float) -> None:
            if frame := next_frame(observer, now):
                latest[:] = [frame]
                draw(frame)
                if log:
                    log.print_news(frame)

        return show

    def make_nodes() -> list[object]:
        from pooling_swarm.ros.nodes.watch import WatchNode

        shared.note(f'Looking for {swarm}')
        node = WatchNode(swarm, open_view)
        if page and not page.floor_plan:
            from pooling_swarm.ros.nodes.floor_plan import follow_the_map

            follow_the_map(node, page)
        return [node]

    with web.page_of(options, swarm) as page, ExitStack() as stack:
        if given.radio.link == 'udp':
            listen(given, open_view, end)
        else:
            spin(make_nodes, options.ros_args, until=lambda: time.monotonic() > end)
    if latest and log:
        Log().print_news(latest[0])  # To a new log, everything is news.
    if not latest and time.monotonic() > end:
        raise RunError(f'found no swarm at {swarm}; check --swarm and ROS_DOMAIN_ID')
