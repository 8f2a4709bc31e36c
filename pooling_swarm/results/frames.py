"""One moment of a live swarm."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.results.problems import Problem

#: Problems first. Only a simulation can tell that an answer is wrong.
State = Literal['wrong', 'contested', 'expired', 'undecided', 'answered', 'never seen']
STATES: tuple[State, ...] = get_args(State)


class Subject(NamedTuple):
    name: str
    state: State
    verdict: Verdict
    #: What a simulation adds, such as the truth.
    remark: str = ''
    why: 'Why | None' = None


class Why(NamedTuple):
    sentence: str
    #: When the oldest observation that the verdict rests on was made, and the newest that backs it.
    since: float
    seen: float | None
    #: The strongest witnesses, which an answer does without, and those that speak against it.
    spared: tuple[str, ...]
    objectors: tuple[str, ...]
    #: For each robot, its count of each hypothesis among the observations that it rests on.
    looks: dict[str, list[float]]


class Member(NamedTuple):
    """One robot."""

    name: str
    vote: str = ''
    #: Counted observations a second, or NaN if it has reported none.
    rate: float = math.nan
    #: The share of its recent observations that name what most other detectors do.
    agreement: float | None = None
    problems: Sequence[Problem] = ()
    #: Where it has no vote: its best guess, and from 0 to 1 how near that is to being one.
    leaning: str = ''
    progress: float = 0.0
    state: Literal['live', 'left', 'lost'] = 'live'
    #: What one of its observations counts for, and the share of messages that reach it.
    weight: float | None = None
    hearing: float | None = None
    #: The robots that it hears for itself, where that is known.
    hears: Sequence[str] | None = None
    position: tuple[float, float] | None = None


class Sighting(NamedTuple):
    """What one robot has observed of one subject, since it started."""

    robot: str
    observations: int
    #: Seconds since the newest.
    age: float
    #: The share of them that names each hypothesis.
    shares: dict[str, float]
    #: The newest first: when each began and ended, and its count of each hypothesis.
    blocks: Sequence[tuple[float, float, list[float]]] = ()
    #: Of measurements, as a share of `quality_range`.
    mean: float | None = None


@dataclass(frozen=True)
class Frame:
    round: int
    #: By robot. Empty before the start.
    beliefs: dict[str, tuple[float, ...]]
    decision: str
    waiting_for: str
    last: bool = False
    #: Whether the robots stand on the site that they chose. None unless they drive among sites.
    gathered: bool | None = None
    #: The share of rounds so far with a right consensus. None unless the run's length is fixed.
    time_right: float | None = None
    #: Only an observer has these: the live robots, and the rest.
    members: Sequence[Member] = ()
    gone: Sequence[Member] = ()
    #: If too few robots are live for a decision: how many are, and how many it needs.
    shortfall: str = ''
    #: Those that belong to no live robot.
    problems: Sequence[Problem] = ()
    #: A typical robot's best guess, and from 0 to 1 how near that is to being its answer.
    leaning: str = ''
    progress: float = 0.0
    subjects: Sequence[Subject] = ()
    #: The verdict on the question itself, under `tally`.
    question: Subject | None = None
    #: The answers that close a place.
    keepout: Sequence[str] = ()
    #: Whether nobody has observed the question itself, so that no decision is awaited.
    only_subjects: bool = False
    #: Those of the one subject that `watch` follows, if it does.
    sightings: Sequence[Sighting] | None = None
    #: On a patrol, both shares are of each robot's verdict on each place. They start again once
    #: it has warmed up.
    time_wrong: float | None = None
    warming_up: bool = False
    #: On a patrol with a box: all that has happened, a line each, and what has yet to.
    story: Sequence[str] = ()
    missing: str = ''
    #: On an observer's clock.
    now: float = 0.0

    def by_name(self) -> dict[str, Subject]:
        """The question itself is under the empty name."""
        return {each.name: each for each in (*self.subjects, self.question) if each}
