"""Flags and output that commands share."""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from pooling_swarm.errors import InputError
from pooling_swarm.results.files import Kind, require_kind
from pooling_swarm.scenario import Scenario, all_keys, read_keys
from pooling_swarm.scenario.catalogue import FLEET_KEYS, STUDY_KEYS
from pooling_swarm.scenario.files import SHIPPED
from pooling_swarm.scenario.questions import question_named
from pooling_swarm.scenario.sections import Udp
from pooling_swarm.scenario.unused import unused_in
from pooling_swarm.scenario.values import SWITCH, user_path


def add_scenario(
    parser: argparse.ArgumentParser, flag: str = '', used: Collection[str] | None = None
) -> None:
    """A key gives way to a flag that the command already has. Only the `used` keys are listed,
    and as flags the rest are refused. A file may hold any, as it also serves the robots."""
    parser.set_defaults(used=all_keys().keys() if used is None else used)
    parser.add_argument(
        flag or 'scenario',
        nargs=None if flag else '?',
        metavar='SCENARIO',
        help='a YAML file, or one of ' + ', '.join(sorted(f.stem for f in SHIPPED.glob('*.yaml'))),
    )
    main_keys = STUDY_KEYS if used is not None and 'noise' in used else FLEET_KEYS
    main = parser.add_argument_group('the main scenario keys, which override the file')
    rest = parser.add_argument_group('other scenario keys')
    for name in dict.fromkeys([*main_keys, *all_keys()]):
        key, group = all_keys()[name], main if name in main_keys else rest
        flag, description = '--' + name.replace('_', '-'), key.description.replace('%', '%%')
        if flag in parser._option_string_actions:
            continue
        if used is not None and name not in used:
            description = argparse.SUPPRESS
        if key.kind is SWITCH:
            group.add_argument(flag, metavar='X', help=description, nargs='?', const='true')
        else:
            group.add_argument(flag, metavar='X', help=description)


def add_runs(parser: argparse.ArgumentParser, default: int, meaning: str = 'runs') -> None:
    parser.add_argument('--runs', default=default, metavar='R', help=f'{meaning} ({default})')


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--jobs', metavar='J', help='cores to use (all); results do not change')


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--json', action='store_true', help='print one JSON object, and no more')


def add_question(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--question', metavar='NAME', help="one of the robots' `questions`, and not the main one"
    )


def add_trace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--trace', metavar='F.csv', help="write every robot's belief over time")


def key_flags(options: argparse.Namespace) -> list[str]:
    """The keys that were given as flags. It refuses any that the command did not declare."""
    flags = [name for name in all_keys() if getattr(options, name, None) is not None]
    refuse_flags(set(flags).difference(options.used), 'it has no bearing on this command')
    return flags


def refuse_flags(names: Collection[str], why: str) -> None:
    if names:
        raise InputError(f'--{min(names).replace("_", "-")} is not allowed; {why}')


def stated_keys(options: argparse.Namespace) -> dict[str, object]:
    typed = {name: getattr(options, name, None) for name in all_keys()}
    given = {name: all_keys()[name].read(text) for name, text in typed.items() if text is not None}
    return read_keys(options.scenario) | given


def simulated_keys(*, live: bool) -> set[str]:
    """Those of a simulated swarm, which has no real radio, and headless has no Gazebo either."""
    from pooling_swarm.worlds.gazebo import Body, Server

    sections = (Udp,) if live else (Udp, Body, Server)
    foreign = {key.name for each in sections for key in each.declared()}
    return all_keys().keys() - foreign - (set() if live else {'simulated_sensors'})


def check_use(flags: Collection[str], scenarios: Sequence[Scenario], *, live: bool = False) -> None:
    """Refuse a flag that none of the scenarios in play uses. A file's key is only named."""
    unused, usual = unused_in(scenarios, live=live), Scenario()
    notices = defaultdict(list)
    for name, cause in unused.items():
        refuse_flags({name}.intersection(flags), cause + name)
        # A result lists the keys of every world, so one at its default says nothing.
        if name in scenarios[0].unused_keys or scenarios[0][name] != usual[name]:
            notices[cause].append(name)
    for cause, names in notices.items():
        note(cause + ', '.join(names))


def without(scenario: Scenario, key: str) -> Scenario:
    return Scenario(**{name: value for name, value in scenario.stated.items() if name != key})


def scenario_of(options: argparse.Namespace) -> Scenario:
    return Scenario(**stated_keys(options))


def question_of(options: argparse.Namespace) -> Scenario:
    scenario = scenario_of(options)
    return scenario if options.question is None else question_named(scenario, options.question)


def output_path(options: argparse.Namespace, flag: str, kind: Kind | None) -> Path | None:
    """Where a flag says to write, checked before the work that would fill it."""
    given = getattr(options, flag)
    if given is None:
        return None
    path = user_path(given)
    if path.is_dir():
        raise InputError(f'--{flag}: {given!r} is not allowed; it must name a file, not a folder')
    for other in ('scenario', 'file', 'out', 'trace', 'series', 'animate'):
        taken = getattr(options, other, None)
        if other != flag and taken and user_path(taken).resolve() == path.resolve():
            raise InputError(
                f'--{flag}: {given!r} is not allowed; that file is already the {other}'
            )
    if kind:  # Else the writer reads the file, and checks it more closely.
        require_kind(path, kind)
    make_folder(path.parent, flag)
    return path


def output_folder(given: str, files: Mapping[str, Kind]) -> Path:
    """That of `--out`, checked for these files."""
    folder = user_path(given)
    make_folder(folder, 'out')
    for name, kind in files.items():
        require_kind(folder / name, kind)
    return folder


def make_folder(folder: Path, flag: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f'--{flag}: cannot write in {folder}: {error.strerror}') from None


def report(options: argparse.Namespace, result: Callable[[], object], text: str) -> None:
    print(json.dumps(result(), allow_nan=False) if options.json else text)


def note(text: str) -> None:
    print(text, file=sys.stderr)
