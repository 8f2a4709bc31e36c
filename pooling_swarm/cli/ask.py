"""`pooling-swarm ask`."""

import argparse
from typing import TYPE_CHECKING

from pooling_swarm.cli import options as shared
from pooling_swarm.errors import InputError
from pooling_swarm.protocol.inquiry import SUBJECT, TIMEOUT, WITHIN
from pooling_swarm.ros.launch.spinning import spin

if TYPE_CHECKING:
    from pooling_swarm.ros.asker import Asker
    from pooling_swarm.ros.promise import PromiseCheck


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'It asks --swarm in your ROS domain, and prints the answer that evidence from after the '
        'call gives. Under tally that disturbs nobody; under other rules it resets the swarm. If '
        'no answer comes in time, the exit status is 1. With link: udp or topics, run it in any '
        "robot's domain. A SCENARIO says which swarm to ask, and changes none of its settings. "
        'It is refused if it promises more than the robots do, as with a lower risk.'
    )
    parser.add_argument('--timeout', default=60, metavar='S', help='seconds to wait (60)')
    parser.add_argument(
        '--within',
        default=0,
        metavar='SECONDS',
        help='tally: also use evidence from this long before the call (0)',
    )
    parser.add_argument(
        '--subject', default='', metavar='NAME', help='tally: ask about this, and not the question'
    )
    shared.add_question(parser)
    shared.add_json(parser)
    shared.add_scenario(parser, used=('swarm', 'questions'))
    parser.set_defaults(ros_args=[])


def execute(options: argparse.Namespace) -> int:
    timeout = TIMEOUT.read('timeout', options.timeout)
    within, subject = (
        WITHIN.read('within', options.within),
        SUBJECT.read('subject', options.subject),
    )
    shared.key_flags(options)
    given = shared.question_of(options)
    swarm = given.live.swarm
    askers: list[Asker] = []
    checks: list[PromiseCheck] = []

    def make_nodes() -> list[object]:
        from pooling_swarm.ros.asker import Asker, bare_node
        from pooling_swarm.ros.promise import PromiseCheck

        node = bare_node()
        askers.append(Asker(node, swarm))
        askers[0].ask(timeout, within=within, subject=subject)
        checks.append(PromiseCheck(node, given))
        return [node]

    def is_over() -> bool:
        answer = askers[0].poll()
        awaited = answer is None or (answer.decision and checks[0].pending)
        return bool(checks[0].weaker) or not awaited

    spin(make_nodes, options.ros_args, until=is_over)
    if weaker := checks[0].weaker:
        key = min(weaker)
        raise InputError(
            f'{key}: the scenario has {given[key]:g}, but {swarm} answers with {weaker[key]:g}; '
            'set it on the robots, or give the scenario that they run'
        )
    answer = askers[0].poll()
    if answer is None:
        raise KeyboardInterrupt
    if askers[0].refusal:
        raise InputError(f'--{askers[0].refusal}')
    if 'hypotheses' in given.stated and answer.decision not in (None, *given.names):
        raise InputError(
            f'hypotheses: the scenario has {", ".join(given.names)}, but {swarm} answers '
            f'{answer.decision}; give the scenario that its robots run, or another --swarm'
        )
    if answer.decision and weaker is None:
        shared.note(f'No robot confirmed {", ".join(checks[0].stated)}; the swarm uses its own')
    if answer.decision is None:
        shared.note(f'No decision after {timeout:g} s; waiting for: {answer.waiting_for}')
    if answer.decision or options.json:
        answer = answer._replace(seconds=round(answer.seconds, 3))
        shared.report(options, answer._asdict, answer.decision or '')
    return 0 if answer.decision else 1
