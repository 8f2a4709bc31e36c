"""The scenario of a replay: what its user states, completed by what the recording shows."""

from collections.abc import Callable, Collection, Mapping

from pooling_swarm.errors import InputError
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.protocol.wire.limits import check_size
from pooling_swarm.recordings.keys import OF_A_VERDICT, OF_MEASUREMENTS, OF_PLACES, played_keys
from pooling_swarm.recordings.recording import Recording
from pooling_swarm.recordings.tables import Truth
from pooling_swarm.results.wording import listing
from pooling_swarm.rules import rule_of
from pooling_swarm.scenario import Scenario
from pooling_swarm.scenario.absence import BY_NAME, NO_ABSENCE
from pooling_swarm.scenario.values import NOTHING


def scenario_for(
    recording: Recording,
    stated: Mapping[str, object],
    truth: Truth,
    warn: Callable[[str], object],
) -> Scenario:
    """Of robots with real sensors, all of whom can meet."""
    keys = {name: value for name, value in stated.items() if value is not None}
    keys = {name: keys[name] for name in keys if name not in OF_PLACES}
    if ignored := [name for name in keys if name not in played_keys()]:
        warn(f'{listing(ignored)}: not played; it has no bearing on a recording')
    keys = {name: keys[name] for name in keys if name not in ignored}
    found, told = len(recording.robots), keys.get('robots')
    keys['robots'] = max(found, told) if isinstance(told, int) else found
    if told not in (None, found):
        outcome = 'those are played' if keys['robots'] == found else 'the rest observe nothing'
        warn(f'robots is {told}, and the recording has {found}; {outcome}')
    if len({name.rpartition('/')[0] for name in recording.robots if is_robot_name(name)}) > 1:
        warn(
            f'{listing(recording.robots)} are taken as one swarm with one question; '
            'if they are not, choose with --topics'
        )
    truths = {name for each in truth.values() for _, name in each}
    if infers := 'hypotheses' not in keys:
        absent = str(keys.get('absent', BY_NAME))
        named = None if absent in (BY_NAME, NO_ABSENCE, *NOTHING) else absent
        keys['hypotheses'] = recording.vocabulary.hypotheses(truths, named)
    scenario = Scenario(**{'seed': 0, **keys, 'simulated_sensors': False})
    named_true = set(map(scenario.question.index_of, truths))
    strays = [name for h, name in enumerate(scenario.names) if h not in named_true]
    if infers and strays and len(named_true) > 1:
        warn(
            f'{listing(strays)}: taken for a hypothesis, though it is never the truth; '
            'give --hypotheses to leave it out'
        )
    empty = recording.vocabulary.empty_frames
    if scenario.absent_index is None and 4 * empty > recording.counts.total():
        warn(
            f'{empty} frames are empty, and count for nothing; '
            'if they mean that nothing is there, name that hypothesis with --absent'
        )
    return scenario


def check_places(
    recording: Recording,
    stated: Mapping[str, object],
    flags: Collection[str],
    poses: str | None,
    warn: Callable[[str], object],
) -> None:
    """A flag of places must have had a say. A file's key need not, as it also serves the robots."""
    unused = OF_PLACES - recording.place_keys
    if recording.place_keys:
        why = 'the recording has no poses'
    elif stated.get('places') or stated.get('place_size'):
        why = 'places are only for the readings of a bag that name no subject'
    else:
        why = 'it needs places or place_size'
    refused = [flag for flag in flags if flag in unused]
    if poses is not None and 'pose_timeout' in unused:
        refused.append('poses')
    if refused:
        raise InputError(f'--{refused[0].replace("_", "-")} is not allowed; {why}')
    if idle := [name for name in stated if name in unused and stated[name] is not None]:
        warn(f'{listing(idle)}: not played; {why}')


def keys_used(scenario: Scenario, recording: Recording) -> set[str]:
    """Under `tally`, subjects are read by one observer, and only the question needs a swarm."""
    observed = rule_of(scenario).READS_RECORDS and '' not in recording.subjects
    unused = {*scenario.unused_keys, *(() if recording.visitors else OF_MEASUREMENTS)}
    return (OF_A_VERDICT if observed else played_keys()) - unused


def check_rules(
    variants: Mapping[str, Scenario],
    scenario: Scenario,
    recording: Recording,
    flags: Collection[str],
) -> None:
    """Each rule must use the keys that it brings, and some rule each of the `flags`."""
    used = {name: keys_used(each, recording) for name, each in variants.items()}
    for name, variant in variants.items():
        for key, value in variant.stated.items():
            if value != scenario.stated.get(key) and key not in used[name] - {
                'hypotheses',
                'robots',
            }:
                raise InputError(f'rules: {name!r} is not allowed; this replay cannot vary {key}')
        check_size(variant)
    for key in flags:
        if key not in OF_PLACES and not any(key in each for each in used.values()):
            raise InputError(
                f'--{key.replace("_", "-")} is not allowed; '
                f'it would change nothing under {listing(list(variants))} in this recording'
            )
