"""Who is in the swarm, as the records of presence show it.

An *incarnation* is one run of one robot's process. It is live while it holds a *lease*, which each
new version of its presence renews. A *succession* is the incarnations that could all be one robot,
restarted under its own name or another. It is one witness, and one place in the quorum.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from pooling_swarm.protocol.names import UNKNOWN
from pooling_swarm.protocol.times import Times
from pooling_swarm.protocol.wire.messages import Neighbours, Opinion, Stance
from pooling_swarm.rules.shared.voting import NO_VOTE

#: So many of a succession's last incarnations are remembered, and as many that have evidence.
MOST_REMEMBERED = 8

# Word that took long to come, or waits for its turn in a packet, also comes at long intervals.
_LAGS_OF_PATIENCE, _CYCLES_OF_PATIENCE = 3, 4
_WORDS_OF_A_STREAM = 3
# An age leaves out the time on the air, so last words can seem later than they were. In leases:
_OVERLAP_HEARD, _OVERLAP_RELAYED = 0.2, 2.0
_START, _LAST = attrgetter('started', 'writer'), attrgetter('last')


@dataclass(slots=True, eq=False)
class Incarnation:
    writer: int
    name: str
    #: A small number that no other has.
    slot: int
    named: bool = False
    started: float = -math.inf
    #: The last time at which it is known to have run, and how old that word was on arrival.
    last: float = -math.inf
    lag: float = -math.inf
    #: How many words in a row have come within its lease, or no later than the one before.
    words: int = 0
    lease: float = -math.inf
    live: bool = False
    stance: Stance = Stance(NO_VOTE, sure=False, hearing=100, left=False)  # noqa: RUF009
    has_evidence: bool = False
    #: Under `tally`, that of its newest observation, and when that was made.
    weight: float | None = None
    weighed: float = -math.inf
    #: Whom it hears, as of its last report to say so.
    neighbours: Neighbours | None = None
    #: Whether later robots have taken over its work, so that no quorum waits for it.
    relieved: bool = False
    #: Its latest message, if this peer hears it for itself, and when that came.
    opinion: Opinion | None = None
    heard: float = -math.inf


Succession = list[Incarnation]


class Members:
    def __init__(self, times: Times, robots: int, own: int | None) -> None:
        self.times, self.robots = times, robots
        self.all: dict[int, Incarnation] = {}
        #: The live incarnation that counts for each name.
        self.present: dict[str, Incarnation] = {}
        #: Those of them that may yet turn out to be namesakes, and the names that have.
        self.unsure: set[str] = set()
        self.duplicates: list[str] = []
        self.successions: list[Succession] = []
        #: For each writer, the first slot of its succession. It is replaced, and never edited.
        self.witnesses: dict[int, int] = {}
        #: The seconds that a peer needs to pass on every presence once.
        self.cycle = 0.0
        #: Whether `present` may be out of date, and whether the successions may.
        self.regrouped = self._disordered = False
        self._own = own
        self._free_slots: list[int] = []

    def get(self, writer: int) -> Incarnation:
        found = self.all.get(writer)
        if found is None:
            slot = self._free_slots.pop() if self._free_slots else len(self.all)
            found = self.all[writer] = Incarnation(writer, f'{UNKNOWN}{writer:08x}', slot)
            self._disordered = True
        return found

    def note_name(self, one: Incarnation, name: str, started: float) -> None:
        one.name, one.named, one.started, one.last = name, True, started, max(one.last, started)
        self.regrouped = self._disordered = True

    def note_evidence(self, one: Incarnation, written: float, started: float | None) -> None:
        if started is not None and one.started == -math.inf:
            one.started, self._disordered = started, True
        one.has_evidence = True
        self._note_running(one, written)

    def note_presence(
        self, one: Incarnation, stance: Stance, written: float, now: float, *, heard: bool
    ) -> None:
        """Late word renews a lease only once it keeps coming. Otherwise the last words of a dead
        robot would bring it back."""
        lag, patience = now - written, self.times.lease
        if not heard:
            patience += _CYCLES_OF_PATIENCE * self.cycle
        one.words = one.words + 1 if now <= one.lease or lag <= one.lag + patience else 1
        if one.words >= _WORDS_OF_A_STREAM:
            one.lease = now + patience + _LAGS_OF_PATIENCE * min(lag, one.lag, patience)
        else:
            one.lease = max(one.lease, written + patience)
        one.stance, one.lag = stance, lag
        self._note_running(one, written)
        if one.live != (one.lease >= now and not stance.left):
            one.live, one.relieved = not one.live, False
            self.regrouped = self._disordered = True

    def expire(self, now: float) -> None:
        for one in self.all.values():
            if one.live and one.lease < now:
                one.live = False
                self.regrouped = self._disordered = True
        self.regrouped |= bool(self.unsure or self.duplicates)
        # A newcomer follows a live robot only until that is heard from again.
        self._disordered |= any(one.live for each in self.successions for one in each[:-1])

    def regroup(self) -> None:
        """Of two live incarnations with one name, the newer has restarted, unless the older has
        been heard from since. Then the older counts."""
        self.regrouped, self.present, self.unsure, self.duplicates = False, {}, set(), []
        for one in sorted((each for each in self.all.values() if each.live), key=_START):
            older = self.present.get(one.name)
            if older:
                leases = _OVERLAP_HEARD if older.opinion and one.opinion else _OVERLAP_RELAYED
                if min(older.last, one.last) > one.started + leases * self.times.lease:
                    self.duplicates.append(one.name)
                    if one.writer != self._own:
                        continue
                elif older.writer == self._own:
                    self.unsure.add(one.name)
                    continue
                else:
                    self.unsure.add(one.name)
            self.present[one.name] = one

    def order(self) -> list[Incarnation]:
        """Bring the successions up to date. Returns the incarnations that no longer matter."""
        if not self._disordered:
            return []
        self._disordered, forgotten = False, []
        self.successions = self._successions()
        for succession in self.successions:
            if len(succession) > MOST_REMEMBERED:
                older = succession[:-MOST_REMEMBERED]
                useful = [one for one in succession if one.has_evidence][-MOST_REMEMBERED:]
                gone = [one for one in older if not (one.live or one in useful)]
                succession[:] = [one for one in succession if one not in gone]
                forgotten += [self.all.pop(one.writer) for one in gone]
        self._free_slots += [one.slot for one in forgotten]
        witnesses = {one.writer: each[0].slot for each in self.successions for one in each}
        if witnesses != self.witnesses:
            self.witnesses = witnesses
        self._relieve()
        return forgotten

    @property
    def size(self) -> int:
        """The robots that have not left. More than `robots` count if they have run at once."""
        places = [each[-1] for each in self.successions if each[-1].named]
        waited_for = sum(not one.relieved for one in places)
        return max(self.robots, waited_for) - sum(one.stance.left for one in places)

    @property
    def slots(self) -> int:
        return len(self.all) + len(self._free_slots)

    @property
    def departed(self) -> list[Incarnation]:
        return [each[-1] for each in self.successions if each[-1].stance.left]

    @property
    def lost(self) -> list[Incarnation]:
        """Those that have fallen silent without signing off, and that nobody has replaced."""
        latest = (each[-1] for each in self.successions)
        return [
            one for one in latest if one.named and not (one.live or one.stance.left or one.relieved)
        ]

    def resize(self, robots: int) -> None:
        self.robots = robots
        for one in self.all.values():
            one.relieved = not (one.live or one.stance.left)

    def _successions(self) -> list[Succession]:
        return _successions_of(self.all.values(), self.times.lease)

    def _note_running(self, one: Incarnation, time: float) -> None:
        if time > one.last:  # It may turn out to have run beside the one that was to follow it.
            one.last, self._disordered = time, self._disordered or not one.live

    def _relieve(self) -> None:
        """A lost robot is relieved once a whole swarm of later ones is live, as after a shift."""
        latest = [each[-1] for each in self.successions]
        starts = sorted(one.started for one in latest if one.live)
        if len(starts) >= self.robots:
            shift = starts[-self.robots] - self.times.lease
            for one in latest:
                one.relieved |= not (one.live or one.stance.left) and one.started < shift


class FixedMembers(Members):
    """Those of a swarm in which nobody restarts."""

    def _successions(self) -> list[Succession]:
        return [[one] for one in self.all.values()]


def _successions_of(incarnations: Iterable[Incarnation], lease: float) -> list[Succession]:
    """A name keeps to one succession, and follows whichever ended last before it began."""
    by_name: dict[str, Succession] = {}
    for one in sorted(incarnations, key=_START):
        by_name.setdefault(one.name, []).append(one)
    newest = max((each[0].started for each in by_name.values()), default=0.0)
    successions: list[Succession] = []
    # Those that somebody could follow, by their last incarnation to have been heard from.
    open_: dict[Incarnation, Succession] = {}
    for run in by_name.values():
        began, end = run[0].started, max(run, key=_LAST) if len(run) > 1 else run[0]
        before = open_ and [one for one in open_ if _could_precede(one, began, lease)]
        if before:
            succession = open_.pop(max(before, key=_LAST))
            succession += run
        else:
            successions.append(succession := run)
        if end.last < newest or not end.live:
            open_[end] = succession
    return successions


def _could_precede(older: Incarnation, began: float, lease: float) -> bool:
    """Whether it stopped before another began, or about then after running for a while."""
    if older.last < began:
        return True
    return not older.live and older.started + lease < began and older.last <= began + lease
