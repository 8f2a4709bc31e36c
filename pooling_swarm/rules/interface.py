"""The parts of a rule: five that it must have, and five small protocols that it may implement.

A rule is a module, so its functions have no `self`. For any part of an optional protocol that it
leaves out, it gets the one that is written here. `S` is the type of its settings.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Protocol, TypeVar, runtime_checkable

from pooling_swarm.arrays import Floats
from pooling_swarm.rules.shared.dials import THRESHOLDS, Dials
from pooling_swarm.rules.shared.voting import Threshold
from pooling_swarm.scenario import Key, Scenario

S = TypeVar('S')
S_in = TypeVar('S_in', contravariant=True)

REQUIRED = ('width', 'start', 'observe', 'pool', 'probabilities')


class Required(Protocol[S_in]):
    def width(self, scenario: Scenario, /) -> int:
        """The floats in a row."""

    def start(self, row: Floats, slot: int, prior: Floats, settings: S_in, /) -> None:
        """Fill the row of the robot in `slot` from its prior probabilities."""

    def observe(self, row: Floats, slot: int, log_likelihood: Floats, settings: S_in, /) -> None:
        """Take in one observation. Its largest log-likelihood is 0, and others may be -inf."""

    def pool(self, rows: Floats, member: int, draw: float, settings: S_in, out: Floats, /) -> None:
        """Write the row that replaces `rows[member]`. `draw` is uniform on (0, 1)."""

    def probabilities(self, row: Floats, settings: S_in, out: Floats, /) -> None:
        """Write the belief that the row stands for."""


class Tunable(Protocol):
    """A rule with keys and settings."""

    #: The scenario keys that the rule adds.
    KEYS: Sequence[Key] = ()
    #: Its own defaults for other keys, each a function of the scenario.
    DEFAULTS: Mapping[str, Callable[[Scenario], object]] = {}
    #: The default of `consensus_threshold`.
    THRESHOLD: float = 0.9
    #: The keys that it does not use, each with a value that has no effect. Stating one is logged.
    IGNORES: Mapping[str, object] = {}

    @staticmethod
    def configure(scenario: Scenario) -> object:
        """What the rule's functions get as `settings`: a number, an array or a tuple of them."""
        return 0

    @staticmethod
    def check(scenario: Scenario) -> None:
        """Raise InputError for a scenario that the rule cannot play."""

    @staticmethod
    def dials(scenario: Scenario) -> Dials:
        """The keys that `compare` turns, and their values. The first runs from bold to cautious."""
        return {'consensus_threshold': THRESHOLDS}


class Timed(Protocol[S]):
    """A rule whose rows change as rounds pass."""

    #: `age(row, keep, settings)` keeps only that share of what the row knows, for `forgetting`.
    age: Callable[[Floats, float, S], None] | None = None
    #: `tick(row, draw, settings)` is called as each round begins. `draw` is uniform on (0, 1), and
    #: this robot's own.
    tick: Callable[[Floats, float, S], None] | None = None


class Exploring(Protocol[S]):
    """A rule that chooses what to look at, or takes measurements as they are."""

    #: `aim(row, draw, settings)` is called just before `observe`, with a draw like that of `tick`,
    #: and can leave it in the row. It is not called for measurements, or for a stuck robot.
    aim: Callable[[Floats, float, S], None] | None = None
    #: `measure(row, entry, option, value, settings)` takes in a quality from 0 to 1, in the entry
    #: that this robot has for that option. Without it, measurements become evidence for `observe`.
    measure: Callable[[Floats, int, int, float, S], None] | None = None
    #: `explore(row, at, draw, settings)` is the option to measure after `at`. Without it, a robot
    #: draws one from its belief.
    explore: Callable[[Floats, int, float, S], int] | None = None


class Networked(Protocol):
    """A rule that tells live robots more about its rows."""

    #: Whether a restarted robot takes over its old entry, and does not open another.
    ENTRY_PER_ROBOT: bool = False
    #: Whether a robot that is started on its own must be told `robots`.
    NEEDS_SWARM_SIZE: bool = False
    #: Whether a live robot holds records of evidence and a verdict, and no row. Only `tally` does.
    READS_RECORDS: bool = False

    @staticmethod
    def entry_width(scenario: Scenario) -> int:
        """If the row ends in an entry for each robot, the floats in one.

        The first must be 0 until the entry holds something. Live robots learn of each other as they
        go, so the number of entries in a row varies, and the protocol aligns them before a pool.
        """
        return 0

    @staticmethod
    def private_widths(scenario: Scenario) -> tuple[int, int]:
        """The floats that are never sent: at the end of the head, which without entries is the
        whole row, and of each entry. In a live pool they are 0 in all rows but the member's own."""
        return 0, 0

    @staticmethod
    def is_row(row: Sequence[float], hypotheses: int) -> bool:
        """Whether finite numbers that a peer sent could be a row of this rule."""
        return True

    @staticmethod
    def risk(scenario: Scenario) -> float | None:
        """The most that the chance of a wrong decision can be, if the rule promises one."""
        return None


class Shortcuts(Protocol):
    """A rule that can give the same results sooner."""

    #: Whether all members of a pool get the same row, which the engine then computes once.
    SHARED_RESULT: bool = False
    #: `vote(row, threshold)` is the vote that follows from `probabilities`.
    vote: Callable[[Floats, Threshold], int] | None = None


OPTIONAL = Tunable, Timed, Exploring, Networked, Shortcuts


@runtime_checkable
class Rule(
    Required[S], Tunable, Timed[S], Exploring[S], Networked, Shortcuts, Hashable, Protocol[S]
):
    """A rule once it is loaded, and has every part."""


class _Configured(Required[S], Protocol[S]):
    def configure(self, scenario: Scenario, /) -> S: ...


def checked(module: _Configured[S] | Required[object]) -> object:
    """Has mypy check that a module's functions fit, and take the settings that it makes."""
    return module
