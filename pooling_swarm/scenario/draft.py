"""Stated keys and all that follows from them, before they are known to be valid together."""

import math
import reprlib
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

from pooling_swarm.errors import InputError
from pooling_swarm.scenario import sections
from pooling_swarm.scenario.absence import BY_NAME, NO_ABSENCE, absence_among
from pooling_swarm.scenario.catalogue import find_key, standard_keys
from pooling_swarm.scenario.changes import has_changed
from pooling_swarm.scenario.keys import Key, Section
from pooling_swarm.scenario.plug_ins import Extension, families
from pooling_swarm.scenario.sections import KEYS
from pooling_swarm.scenario.values import NOTHING, label_of, plain

S = TypeVar('S', bound=Section)

#: The keys whose value is the name of a hypothesis.
NAMING_KEYS = ('truth', 'new_truth', 'decoy', 'absent')


def _section(kind: type[S]) -> 'cached_property[S]':
    return cached_property(lambda draft: draft.section(kind))


class Draft:
    """What the checks look at. A `Scenario` is one that has passed them."""

    _stated: dict[str, object]
    _values: dict[str, object]
    #: What its rule and its world add.
    extensions: list[Extension]

    setup = _section(sections.Setup)
    question = _section(sections.Question)
    pools = _section(sections.Pools)
    updating = _section(sections.Updating)
    surveying = _section(sections.Surveying)
    consensus = _section(sections.Consensus)
    subjects = _section(sections.Subjects)
    facts = _section(sections.Facts)
    sensors = _section(sections.SimulatedSensors)
    hardships = _section(sections.Hardships)
    live = _section(sections.Live)
    radio = _section(sections.Link)
    faults = _section(sections.Faults)

    def __init__(self, stated: Mapping[str, object]) -> None:
        stated = {name: value for name, value in stated.items() if value is not None}
        vars(self).update(_stated=stated, _values={}, extensions=[])
        self.extensions.extend([family.extension(self[family.key]) for family in families()])
        for name in stated.keys() & NAMING_KEYS:  # As the hypothesis itself is spelt.
            unnamed = self.question.index_of(str(stated[name])) is None
            if unnamed and stated[name] in NOTHING:
                del self._stated[name]
            elif name == 'absent' and stated[name] == BY_NAME:
                self._values[name] = absence_among(self.names)
            elif name == 'absent' and stated[name] == NO_ABSENCE and unnamed:
                self._values[name] = None
            else:
                self._values[name] = self.names[self.index_of(name)]

    @property
    def stated(self) -> Mapping[str, object]:
        """The keys that were given, and no others. `Scenario(**stated)` is the same scenario."""
        return MappingProxyType(self._stated)

    def as_dict(self) -> dict[str, object]:
        """The value of every key that bears on it, in types that JSON and YAML hold."""
        added = {key.name for extension in self.extensions for key in extension.keys}
        standard = standard_keys()
        names = (*standard, *sorted((added | self._stated.keys()) - standard.keys()))
        values = {name: plain(self[name]) for name in names}
        if self['absent'] is None and sections.absent_for_the_sensors(self):
            values['absent'] = NO_ABSENCE  # Read back, no value would mean the default.
        return values

    def __getitem__(self, name: str) -> Any:
        """The value of any key, including those of a plug-in."""
        if name not in self._values:
            self._values[name] = self._value_of(KEYS.get(name) or find_key(name))
        return self._values[name]

    def section(self, kind: type[S]) -> S:
        """The values in force, which differ from the keys' only where the rule ignores those."""
        return kind(*[self._ignored.get(key.name, self[key.name]) for key in kind.declared()])

    @property
    def unused_keys(self) -> list[str]:
        """Those stated that the rule ignores, or that belong to another rule."""
        used = {key.name for extension in self.extensions for key in extension.keys}
        used |= standard_keys().keys() - self._ignored.keys()
        return [name for name in self._stated if name not in used]

    @property
    def has_outside_code(self) -> bool:
        """Such a plug-in may read files or lists of its own, which no digest of its code shows."""
        return any(self[family.key] not in family.built_in for family in families())

    def index_of(self, key: str) -> int:
        """Of the hypothesis that a key names."""
        return self._index(key, self[key], 'it')

    def indices_of(self, key: str) -> list[int]:
        return [self._index(key, name, 'each') for name in self[key] or ()]

    def _index(self, key: str, name: str, subject: str) -> int:
        index = self.question.index_of(name)
        if index is None:
            names = reprlib.repr(self.names)
            raise refusal(self, key, f'{subject} must be one of the hypotheses {names}')
        return index

    @cached_property
    def _ignored(self) -> dict[str, object]:
        return {name: value for each in self.extensions for name, value in each.ignores.items()}

    def _value_of(self, key: Key) -> object:
        if key.name not in self._stated:
            for extension in self.extensions:
                if key.name in extension.defaults:
                    return extension.defaults[key.name](self)
        value = self._stated.get(key.name, key.default)
        return key.follows(self) if key.follows and value == key.placeholder else value

    @cached_property
    def keepout(self) -> list[str]:
        """As the hypotheses themselves are spelt."""
        return [self.names[h] for h in self.indices_of('keepout')]

    @cached_property
    def robots(self) -> int:
        return self.setup.robots

    @cached_property
    def seed(self) -> int | None:
        return self.setup.seed

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.question.names

    @cached_property
    def absent_index(self) -> int | None:
        return None if self['absent'] is None else self.index_of('absent')

    @cached_property
    def truth_index(self) -> int:
        """What is true at the start."""
        return self.index_of('truth')

    @cached_property
    def first_change(self) -> int:
        """The first round of the new truth, or 0 if the truth lasts."""
        return int(self['change_round'] or (self['change_every'] and self['change_every'] + 1))

    @cached_property
    def new_truth_index(self) -> int:
        """What is true after the first change, if there is one."""
        return self.index_of('new_truth') if self.first_change else self.truth_index

    def truth_in(self, round_: int) -> int:
        changed = has_changed(round_, self.first_change, self['change_every'])
        return self.new_truth_index if changed else self.truth_index

    @cached_property
    def answer_index(self) -> int:
        """What is true at the end, and so the correct decision."""
        return self.truth_in(self.setup.max_rounds)

    @cached_property
    def right_answers(self) -> list[int]:
        return self.right_answers_in(self.setup.max_rounds)

    def right_answers_in(self, round_: int) -> list[int]:
        """The truth, and where sites are measured all that are then within `tolerance` of it."""
        if not self.sensors.measuring:
            return [self.truth_in(round_)]
        quality, first, last = list(self['quality']), self.truth_index, self.truth_in(round_)
        quality[first], quality[last] = quality[last], quality[first]
        enough = quality[last] - self.surveying.tolerance - 1e-9 * self.surveying.span
        return [h for h, each in enumerate(quality) if each >= enough]

    @cached_property
    def decoy_index(self) -> int:
        stated = 'decoy' in self._stated
        return self.index_of('decoy') if stated else int(self.new_truth_index == 0)

    @cached_property
    def decoys(self) -> list[int]:
        """What the lying robots take in turn, and likewise the stuck."""
        return self.indices_of('decoy_camps') or [self.decoy_index]

    @cached_property
    def first_stuck(self) -> int:
        """Robots are numbered with the sound ones first, then the lying, then the stuck."""
        return self.robots - self._share_of_robots(self['stuck_fraction'])

    @cached_property
    def sound_robots(self) -> int:
        return self.first_stuck - self._share_of_robots(self['lying_fraction'])

    def _share_of_robots(self, share: float) -> int:
        return math.floor(share * self.robots + 0.5)

    @property
    def may_measure(self) -> bool:
        """Real sensors always may. What simulated ones give is known beforehand."""
        return self.sensors.measuring or not self.live.simulated_sensors

    @property
    def plain(self) -> bool:
        """Whether the problem is the paper's: sound robots, one lasting truth, named evidence."""
        harder = self.updating.forgetting or self.first_change or self.facts.quality
        unlike = self.sound_robots < self.robots or len(self.question.priors) > 1
        return not (harder or unlike or self.setup.stop_when_all_vote)

    @property
    def inexact_keys(self) -> list[str]:
        """The keys that take a run away from the model's exact rounds, as 'key: value'."""
        names = self.faults.asked_for
        if self.pools.pooling == 'gossip':
            names.append('pooling')
        if self.updating.evidence_interval:
            names.append('evidence_interval')
        if self.consensus.max_age:
            names.append('max_age')
        if not self.updating.sensing:
            names.append('sensing')
        if self.setup.world == 'patrol':
            names.append('world')
        return [f'{name}: {str(self[name]).lower()}' for name in names]


def refusal(scenario: Draft, key: str, instead: str) -> InputError:
    value = scenario[key]
    shown = str(value).lower() if isinstance(value, bool) else reprlib.repr(label_of(value))
    return InputError(f'{key}: {shown} is not allowed; {instead}')
