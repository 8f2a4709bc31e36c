"""The sections that every scenario has. Rules and worlds add their own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from pooling_swarm.scenario import values
from pooling_swarm.scenario.absence import absence_among
from pooling_swarm.scenario.keys import Section, count_or, derived, key
from pooling_swarm.scenario.values import SHARE, SWITCH, Kind, choice, either, fold, number, whole

MOST_HYPOTHESES = 10_000
MOST_ROBOTS = 10_000_000
MOST_ROUNDS = 1_000_000_000
LARGEST_RATIO = 1e300
LARGEST_PACKET = 65_507  # As in UDP.
LARGEST_SEED = 2**63 - 1
SEED = whole(0, LARGEST_SEED)

Mode = Literal['deployment', 'experiment', 'lockstep']

_PRIORS: Kind[Literal['even', 'random']] = choice('even', 'random')
_QUALITY = number(-1e9, 1e9)
_SHARE_EACH = values.one_or_each(SHARE)
_POOLINGS: Kind[Literal['coordinator', 'gossip']] = choice('coordinator', 'gossip')
_AUTO: Kind[Literal['auto']] = choice('auto')


class Others(Protocol):
    """What a default may follow from. A `Scenario` has it all."""

    @property
    def robots(self) -> int: ...
    @property
    def sound_robots(self) -> int: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def truth_index(self) -> int: ...
    @property
    def decoy_index(self) -> int: ...
    @property
    def first_change(self) -> int: ...
    @property
    def stated(self) -> Mapping[str, object]: ...
    def __getitem__(self, name: str) -> Any: ...


def _rule_for_the_sensors(scenario: Others) -> str:
    placed = scenario.stated.keys() & {'places', 'place_size'} or scenario['world'] == 'patrol'
    return 'sprod' if scenario['simulated_sensors'] and not placed else 'tally'


def _world_for_the_keys(scenario: Others) -> str:
    if 'graph' in scenario.stated:
        return 'graph'
    return 'arena' if 'floor' in scenario.stated else 'well_mixed'


@dataclass(frozen=True)
class Setup(Section):
    robots: int = key(100, whole(1, MOST_ROBOTS), 'size of the swarm')
    rule: str = derived(
        values.word('the name of a rule'),
        'how opinions are combined',
        'tally with real sensors or places, else sprod',
        _rule_for_the_sensors,
    )
    world: str = derived(
        values.word('the name of a world'),
        'who meets whom and who observes what',
        'well_mixed, or the one that a stated graph or floor needs',
        _world_for_the_keys,
    )
    max_rounds: int = key(10_000, whole(1, MOST_ROUNDS), 'when an experiment gives up')
    fixed_length: bool = derived(
        SWITCH,
        'whether a run plays all of max_rounds, whatever the swarm decides',
        'false, or true with change_every',
        lambda scenario: scenario['change_every'] > 0,
    )
    stop_when_all_vote: bool = key(
        False, SWITCH, 'whether a run also ends once every sound robot votes, though they disagree'
    )
    seed: int | None = derived(SEED, 'fixes every random draw', 'fresh, and reported')


@dataclass(frozen=True)
class Question(Section):
    hypotheses: int | tuple[str, ...] = key(
        2,
        either(whole(2, MOST_HYPOTHESES), values.names(MOST_HYPOTHESES)),
        'the options: a count, named H1..Hn, or their names',
    )
    prior: Literal['even', 'random'] | tuple[float, ...] | tuple[tuple[float, ...], ...] = key(
        'even', either(_PRIORS, values.DISTRIBUTION_EACH), 'what robots first believe'
    )

    @property
    def priors(self) -> tuple[tuple[float, ...], ...]:
        """Those that were given. Robot i has the one at i modulo their number."""
        if isinstance(self.prior, str):
            return ()
        return self.prior if isinstance(self.prior[0], tuple) else (self.prior,)

    @cached_property
    def names(self) -> tuple[str, ...]:
        if isinstance(self.hypotheses, int):
            return tuple(f'H{number}' for number in range(1, self.hypotheses + 1))
        return self.hypotheses

    def index_of(self, name: str) -> int | None:
        """Which hypothesis has this name, whatever its case and surrounding spaces."""
        return self._indices.get(fold(name))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {fold(name): index for index, name in enumerate(self.names)}


def most_pools(scenario: Others) -> int:
    return scenario.robots if scenario['one_way'] else scenario.robots // int(scenario['pool_size'])


@dataclass(frozen=True)
class Pools(Section):
    weight: Literal['auto'] | float = key(
        'auto',
        either(_AUTO, number(0, 1e6, above=True)),
        'w of SProdOp; auto is 1/k, which counts no evidence twice',
    )
    pool_size: int = derived(
        whole(1, MOST_ROBOTS),
        'k, the robots in a pool',
        '3, or robots if fewer',
        lambda scenario: min(3, scenario.robots),
    )
    pools_per_round: int = count_or(
        'max',
        1,
        either(whole(0, MOST_ROBOTS), choice('max')),
        'pools a round; 0 is updating alone, and max as many as fit',
        most_pools,
    )
    one_way: bool = derived(
        SWITCH,
        'whether a pool is one robot that listens, and others that speak and do not change',
        'false, or true under a rule that broadcasts',
        lambda scenario: False,
    )
    pooling: Literal['coordinator', 'gossip'] = derived(
        _POOLINGS,
        'whether a coordinator forms the pools',
        'coordinator, or gossip with packets',
        lambda scenario: 'gossip' if scenario['packet_size'] else 'coordinator',
    )


def absent_for_the_sensors(scenario: Others) -> str | None:
    lopsided = scenario.stated.keys() & {'false_alarm', 'recall', 'false_alarm_rate', 'miss_rate'}
    return absence_among(scenario.names) if lopsided or not scenario['simulated_sensors'] else None


def _ratio_that_alpha_implies(scenario: Others) -> float:
    alpha: float = scenario['alpha']
    implied = (1 - alpha) * (len(scenario.names) - 1) / alpha if alpha else math.inf
    return min(max(implied, 1.0), LARGEST_RATIO)


@dataclass(frozen=True)
class Updating(Section):
    """What a robot makes of its evidence."""

    alpha: float = key(0.1, SHARE, 'the error rate that robots assume of evidence')
    evidence_interval: float = derived(
        number(0, 86_400),
        'seconds; a robot counts at most one observation of a subject in each',
        '1, or 0 with simulated sensors',
        lambda scenario: 0.0 if scenario['simulated_sensors'] else 1.0,
    )
    max_likelihood_ratio: float = derived(
        number(1, LARGEST_RATIO),
        'the most that one likelihood message can weigh',
        'the one alpha implies',
        _ratio_that_alpha_implies,
    )
    absent: str | None = derived(
        values.NAME,
        'the hypothesis that nothing is there, which an empty frame observes; or auto, or never',
        'auto with real sensors, which finds a name such as none or no_fire; else never',
        absent_for_the_sensors,
    )
    sensing: bool = key(True, SWITCH, 'whether a live robot counts evidence; false pauses it')
    forgetting: float = key(0.0, SHARE, 'share of what it knows that a robot forgets each round')


def _twentieth_of_the_range(scenario: Others) -> float:
    least, most = scenario['quality_range'][0], scenario['quality_range'][-1]
    return float(most - least) / 20


@dataclass(frozen=True)
class Surveying(Section):
    """What a robot makes of its measurements of quality."""

    quality_range: tuple[float, ...] = key(
        (0.0, 1.0),
        values.numbers(_QUALITY, 'two numbers'),
        'the least and the most that a measurement can be',
    )
    tolerance: float = derived(
        number(0, 2e9),
        'an option this near the best will do',
        '5% of quality_range',
        _twentieth_of_the_range,
    )
    dwell: int = derived(
        whole(1, 1_000_000),
        'measurements of an option after which a robot chooses again what to explore',
        '1, or 10 under tally',
        lambda scenario: 1,
    )
    measurement_model: Literal['comparison', 'mass'] = key(
        'comparison', choice('comparison', 'mass'), 'how a measurement becomes evidence'
    )

    @property
    def span(self) -> float:
        return self.quality_range[1] - self.quality_range[0]


@dataclass(frozen=True)
class Consensus(Section):
    consensus_fraction: float = key(
        0.9, number(0.5, 1, above=True), 'share of robots that must agree'
    )
    consensus_threshold: float = derived(
        number(0.5, 0.99999999),
        'probability above which a robot votes for a hypothesis',
        '0.9, or 0.999 under ledger and robust',
    )
    quorum: int | None = derived(
        whole(1, MOST_ROBOTS),
        'live robots that a decision needs',
        'more than half of the robots that have not left',
    )
    max_age: float = derived(
        number(0, 1e9),
        'seconds after which an answer that nobody confirms ends; 0 is never',
        '300 with real sensors, else 0',
        lambda scenario: 0.0 if scenario['simulated_sensors'] else 300.0,
    )


@dataclass(frozen=True)
class Subjects(Section):
    """What observations are about, where that is more than the one question."""

    places: str | None = derived(
        values.PATH, 'a YAML file of named circles and polygons, each a subject', 'none'
    )
    place_size: float | None = derived(
        number(0.05, 10_000), 'metres along a side of a cell, for a grid of places', 'none'
    )
    view_range: float = key(2.0, number(0, 10_000), 'metres within which a place is in view')
    view_angle: float = derived(
        number(0, 6.3, above=True),
        'radians, about straight ahead, within which a place is in view',
        'a full turn',
        lambda scenario: math.tau,
    )
    keepout: tuple[str, ...] | None = derived(
        values.repeatable_names(MOST_HYPOTHESES), 'hypotheses that close a place', 'none'
    )
    map_frame: str = key('map', values.NAME, "the frame of the places, unless Nav2's map has one")
    pose_timeout: float = key(
        3.0, number(0, 86_400), 'seconds after which a pose is stale; 0 is never'
    )
    max_subjects: int = key(
        10_000, whole(1, 1_000_000), 'beyond so many, the longest unobserved is forgotten'
    )

    @property
    def placed(self) -> bool:
        return bool(self.places or self.place_size)


def _best_or_first(scenario: Others) -> str:
    quality = scenario['quality']
    return scenario.names[quality.index(max(quality)) if quality else 0]


def _next_hypothesis(scenario: Others) -> str | None:
    following = (scenario.truth_index + 1) % len(scenario.names)
    return scenario.names[following] if scenario.first_change else None


@dataclass(frozen=True)
class Facts(Section):
    """What is so in a simulated world. No robot or coordinator is told."""

    truth: str = derived(
        values.NAME, 'the hypothesis that simulated sensors report', 'the first', _best_or_first
    )
    new_truth: str | None = derived(
        values.NAME, 'the truth from change_round on', 'the next hypothesis', _next_hypothesis
    )
    quality: tuple[float, ...] | None = derived(
        values.numbers(_QUALITY, 'a list with one for each hypothesis'),
        'how good each option is; the truth is the best',
        'none',
    )


@dataclass(frozen=True)
class SimulatedSensors(Section):
    evidence_rate: float | tuple[float, ...] = key(
        0.02, _SHARE_EACH, 'chance that a simulated sensor observes in a round'
    )
    noise: float | tuple[float, ...] = key(
        0.0, _SHARE_EACH, 'the error rate that simulated sensors have'
    )
    noise_persistence: float = key(
        0.0, SHARE, 'chance that a simulated sensor is right or wrong as it last was'
    )
    false_alarm_rate: float | None = derived(
        SHARE, 'chance that a simulated sensor finds something where absent is true', 'noise'
    )
    miss_rate: float | None = derived(
        SHARE, 'chance that a simulated sensor reports absent where it is false', 'as noise gives'
    )
    hard_fraction: float = key(
        0.0, SHARE, 'chance that a spell of one truth is hard for every simulated sensor'
    )
    hard_noise: tuple[float, ...] = key(
        (0.3, 0.7),
        values.numbers(SHARE, 'the least and the most'),
        'the share of looks at a hard spell that name its one wrong hypothesis',
    )
    frozen_visits: float = key(
        0.0, SHARE, 'share of visits in which a simulated sensor repeats its first look'
    )
    visit_looks: int = key(5, whole(1, 1_000_000), 'the looks that make one visit')
    quality_noise: float = key(
        0.1, number(0, 1e9), 'standard deviation of one measurement of a quality'
    )
    measuring: bool = derived(
        SWITCH,
        'whether simulated sensors measure the site that they are at',
        'true in a world with sites',
        lambda scenario: False,
    )

    @property
    def rates(self) -> tuple[float, ...]:
        """Robot i has the one at i modulo their number."""
        return _listed(self.evidence_rate)

    @property
    def noises(self) -> tuple[float, ...]:
        return _listed(self.noise)

    @property
    def flaws(self) -> list[str]:
        """The keys that make it err unevenly, as a real detector does."""
        rates = [name for name in ('false_alarm_rate', 'miss_rate') if vars(self)[name] is not None]
        return rates + [name for name in ('hard_fraction', 'frozen_visits') if vars(self)[name]]

    @property
    def simple(self) -> bool:
        """Whether all sensors are alike, and each error is independent of the last."""
        alike = len(self.rates) == len(self.noises) == 1
        return alike and not (self.noise_persistence or self.flaws)


def _listed(value: float | tuple[float, ...]) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,)


def _decoy(scenario: Others) -> str | None:
    broken = scenario.sound_robots < scenario.robots and not scenario['decoy_camps']
    return scenario.names[scenario.decoy_index] if broken else None


@dataclass(frozen=True)
class Hardships(Section):
    """What makes a problem harder than the paper's."""

    stuck_fraction: float = key(0.0, SHARE, 'share of robots that stay certain of the decoy')
    lying_fraction: float = key(0.0, SHARE, 'share of robots whose sensor reports the decoy')
    decoy: str | None = derived(
        values.NAME, 'what broken robots hold or report', 'the first wrong hypothesis', _decoy
    )
    decoy_camps: tuple[str, ...] | None = derived(
        values.repeatable_names(1000),
        'in place of decoy, hypotheses that broken robots take in turn',
        'none',
    )
    change_round: int = key(
        0, whole(0, MOST_ROUNDS), 'the round from which new_truth is true; 0 is never'
    )
    change_every: int = key(
        0, whole(0, MOST_ROUNDS), 'rounds after which the truth changes, again and again; 0 is off'
    )


def seconds_to_connect(scenario: Others, seconds: float = 30, crowd: int = 200) -> float:
    """Discovery matches every topic against every other, so past a `crowd` it takes longer."""
    return min(seconds * max(scenario.robots / crowd, 1.0) ** 2, 1000.0)


@dataclass(frozen=True)
class Live(Section):
    round_rate: float = derived(
        number(0.001, 10_000),
        'rounds a second in a live swarm',
        '10, or 1 in an arena or among sites, or 4 on a patrol',
        lambda scenario: 10.0,
    )
    lockstep: bool = key(False, SWITCH, 'start each live round when the last is acknowledged')
    simulated_sensors: bool = derived(
        SWITCH,
        'whether this is an experiment, fed by the sensor node',
        'true for a whole swarm, false for a node on its own',
        lambda scenario: True,
    )
    swarm: str = key('/swarm', values.NAMESPACE, 'namespace of the topics that the swarm shares')
    questions: tuple[str, ...] | None = derived(
        values.FILES, 'scenario files, each a question that the node also serves', 'none'
    )
    processes: int = key(1, whole(1, 100), 'processes that share the robots of a live swarm')
    connect_timeout: float = derived(
        number(0.1, 86_400),
        'seconds that an experiment waits for a node',
        '30, and more in Gazebo or above 200 robots',
        seconds_to_connect,
    )
    robot_timeout: float = key(
        5.0, number(0.1, 86_400), 'seconds of silence after which a robot no longer counts'
    )

    @property
    def mode(self) -> Mode:
        """An experiment has a known cast, a start and an end. A deployment has none of them."""
        if self.lockstep:
            return 'lockstep'
        return 'experiment' if self.simulated_sensors else 'deployment'


@dataclass(frozen=True)
class Link(Section):
    """What carries messages between robots."""

    link: Literal['dds', 'topics', 'udp'] = key(
        'dds', choice('dds', 'topics', 'udp'), 'what carries messages between robots'
    )
    packet_size: int | None = derived(
        whole(1, LARGEST_PACKET),
        'the most bytes that a robot sends in a round',
        'none on dds, else 250',
        lambda scenario: None if scenario['link'] == 'dds' else 250,
    )


@dataclass(frozen=True)
class Udp(Section):
    """Where a robot's packets go with `link: udp`."""

    link_interface: str | None = derived(
        values.INTERFACE, 'udp: the network interface that robots talk on', 'none'
    )
    link_key_file: str | None = derived(
        values.PATH, "udp: the file of the swarm's key, which make-key writes", 'none'
    )
    link_address: str = key(
        'broadcast', either(choice('broadcast'), values.GROUP), 'udp: where packets are sent'
    )
    # Above the ports that Linux hands out, and below those of the highest ROS domains.
    link_port: int = key(61_083, whole(1, 65_535), 'udp: the port')


@dataclass(frozen=True)
class Faults(Section):
    """What goes wrong on a simulated network."""

    message_loss: float = key(0.0, SHARE, 'simulated radio: chance that a message is lost')
    message_duplication: float = key(
        0.0, SHARE, 'simulated radio: chance that a message arrives twice'
    )
    message_delay: float = key(
        0.0, number(0, 3600), 'simulated radio: the longest delay in seconds, which also reorders'
    )
    partition_rate: float = key(
        0.0, SHARE, 'simulated radio: chance each round that the swarm splits in two'
    )
    crash_rate: float = key(0.0, SHARE, 'simulated faults: chance each round that a node crashes')
    one_way_rate: float = key(
        0.0, SHARE, 'simulated radio: chance each round that a node only sends, or only hears'
    )
    pause_rate: float = key(
        0.0, SHARE, 'simulated faults: chance each round that a node stands still'
    )
    outage: float = key(10.0, number(0, 86_400), 'seconds that a simulated fault lasts')

    @property
    def asked_for(self) -> list[str]:
        """The keys that cause a fault."""
        return [name for name, value in vars(self).items() if value and name != 'outage']


SECTIONS = (
    Setup,
    Question,
    Pools,
    Updating,
    Surveying,
    Consensus,
    Subjects,
    Facts,
    SimulatedSensors,
    Hardships,
    Live,
    Link,
    Udp,
    Faults,
)
KEYS = {each.name: each for section in SECTIONS for each in section.declared()}
