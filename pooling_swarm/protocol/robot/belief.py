"""What one live robot believes. Under most rules that is a row, and the rule works on it."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.errors import InputError
from pooling_swarm.evidence.verdict import Cause, Outlook, Verdict
from pooling_swarm.maths.evidence import certainty
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.names import number_of, slot_of
from pooling_swarm.protocol.replica import Replica
from pooling_swarm.protocol.robot.entries import Entries
from pooling_swarm.protocol.times import times_of
from pooling_swarm.protocol.verdicts import Finding
from pooling_swarm.protocol.wire.messages import ENTRY, OPTIONS
from pooling_swarm.rules import row_layout, rule_of
from pooling_swarm.rules.shared.voting import NO_VOTE, favourite, voting_threshold
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.shared.priors import prior_of


class Observed(NamedTuple):
    log_likelihood: Floats
    subject: str = ''
    draw: float | None = None  # For a rule with `aim`.


class Measured(NamedTuple):
    """For a rule that takes measurements as they are."""

    values: Floats


class RoundPassed(NamedTuple):
    draw: float


Update = Observed | Measured | RoundPassed
Row = tuple[float, ...]


class Belief(Protocol):
    @property
    def probabilities(self) -> tuple[float, ...]: ...

    @property
    def row(self) -> Row:
        """As it is sent."""

    def retune(self, scenario: Scenario) -> None: ...

    def start(self) -> None: ...

    def update(self, update: Update, now: float) -> None: ...

    def blend(self, frame: Observed) -> None:
        """Take in a frame that came within `evidence_interval` of one that was counted."""

    def pool(
        self, quoted: Sequence[Row], member: int, draw: float, since: Sequence[Update], now: float
    ) -> None:
        """Pool, and keep the updates made `since` our own row was quoted."""

    def refresh(self, now: float) -> None:
        """Follow whatever the records or the time have changed."""

    def explore(self, at: int, draw: float, now: float) -> int | None:
        """The rule's own choice of what to measure next, if it makes one."""

    def verdict(self, now: float, subject: str, since: float) -> Verdict: ...

    def answer_of(self, subject: str) -> int:
        """The one that stood for a named subject when it last looked."""

    def findings(self, now: float, *, patient: bool) -> dict[str, Finding]:
        """Of each subject that has been observed."""

    def outlook(self) -> Outlook | None:
        """How its verdict on the question stood when it last looked, if the rule can tell."""


def stuck_certainty(scenario: Scenario, name: str) -> tuple[Floats, Floats] | None:
    """The prior and the one observation of a robot that is played as stuck."""
    slot = slot_of(name, scenario.live.swarm)
    if not scenario.first_stuck <= slot < scenario.robots:
        return None
    camp = (slot - scenario.first_stuck) % len(scenario.decoys)
    return certainty(len(scenario.names), scenario.decoys[camp])


class RowBelief:
    _row: Floats

    def __init__(self, scenario: Scenario, name: str, replica: Replica, run: int) -> None:
        self._rule, self._layout = rule_of(scenario), row_layout(scenario)
        self._entries = Entries(scenario, replica) if self._layout.entry else None
        slot = slot_of(name, scenario.live.swarm)
        self._slot = 0 if self._entries else slot  # A robot's own entry comes first.
        stuck = stuck_certainty(scenario, name)
        self._prior = stuck[0] if stuck else prior_of(scenario, slot, run)
        self.retune(scenario)
        lists = {key.name: scenario[key.name] for key in self._rule.KEYS if key.per_robot}
        for key, listed in {'prior': scenario.question.priors, **lists}.items():
            if len(listed or ()) > 1 and number_of(name, scenario.live.swarm) is None:
                raise InputError(
                    f'{key}: a list is not allowed for {name}, which has no place in it; '
                    'give this robot its own value, or name it like /robot_0'
                )

    @property
    def row(self) -> Row:
        return tuple(self._row[: self._layout.sent_head].tolist())

    def retune(self, scenario: Scenario) -> None:
        self._scenario, self._settings = scenario, self._rule.configure(scenario)
        self._keep = 1 - scenario.updating.forgetting
        self._round_rate = times_of(scenario).round_rate

    def start(self) -> None:
        if self._entries:
            self._entries.restart()
        self._observations, self._observed = 0, -math.inf
        row = np.empty(self._layout.head + self._layout.entry)
        self._rule.start(row, self._slot, self._prior, self._settings)
        self._become(row, [], 0.0)

    def update(self, update: Update, now: float) -> None:
        self._become(self._row.copy(), [update], now)
        if not isinstance(update, RoundPassed):
            self._observations, self._observed = self._observations + 1, now

    def blend(self, frame: Observed) -> None:
        raise RejectedError('within evidence_interval')

    def pool(
        self, quoted: Sequence[Row], member: int, draw: float, since: Sequence[Update], now: float
    ) -> None:
        """A row that is never sent whole is pooled as it stands, and already has those updates."""
        layout = self._layout
        if self._entries:
            others = [*quoted[:member], *quoted[member + 1 :]]
            rows = self._entries.line_up(
                self._row, others, lambda row, at: self._fade(row, now - at)
            )
            self._row, member, since = rows[0].copy(), 0, ()
        elif layout.sent_head < layout.head:
            rows = np.zeros((len(quoted), layout.head))
            rows[:, : layout.sent_head], rows[member], since = quoted, self._row, ()
        else:
            rows = np.array(quoted, dtype=float)
        row = np.empty(rows.shape[1])
        self._rule.pool(rows, member, draw, self._settings, row)
        self._become(row, since, now)

    def refresh(self, now: float) -> None:
        pass

    def explore(self, at: int, draw: float, now: float) -> int | None:
        explore = self._rule.explore
        return explore(self._row, at, draw, self._settings) if explore else None

    def verdict(self, now: float, subject: str, since: float) -> Verdict:
        """Its own vote. A row does not tell whose evidence it holds, or how old that is."""
        scenario, belief = self._scenario, self.probabilities
        if subject or since > -math.inf:
            raise InputError(
                f'{scenario.setup.rule} keeps no evidence by subject or time; use tally'
            )
        best, even, threshold = favourite(belief), 1 / len(belief), voting_threshold(scenario)
        leaning = None if best == NO_VOTE else scenario.names[best]
        sure = belief[best] > threshold
        return Verdict(
            answer=leaning if sure else None,
            leaning=leaning,
            age=now - self._observed if self._observations else None,
            witnesses=min(self._observations, 1),
            observations=self._observations,
            progress=min(max((max(belief) - even) / (threshold - even), 0.0), 1.0),
            waiting_for='' if sure else f'a belief above {threshold:.6g}; it is {max(belief):.3g}',
        )

    def answer_of(self, subject: str) -> int:
        return NO_VOTE

    def findings(self, now: float, *, patient: bool) -> dict[str, Finding]:
        supported = self._observed if self._observations else None
        return {'': Finding(self.verdict(now, '', -math.inf), Cause.NONE, supported)}

    def outlook(self) -> Outlook | None:
        return None

    def _fade(self, row: Floats, seconds: float) -> None:
        """As the entry has faded in its writer's row."""
        if self._rule.age and self._keep < 1:
            rounds = round(seconds * self._round_rate)
            self._rule.age(row, self._keep ** max(rounds, 0), self._settings)

    def _measure(self, row: Floats, values: Floats, now: float) -> Floats:
        assert self._rule.measure
        assert self._entries
        for option in np.flatnonzero(~np.isnan(values)).tolist():
            row, entry = self._entries.entry_for(row, option)
            self._rule.measure(row, entry, option, values[option], self._settings)
            self._entries.publish(row, OPTIONS + option, now)
        return row

    def _become(self, row: Floats, updates: Sequence[Update], now: float) -> None:
        for update in updates:
            if isinstance(update, Measured):
                row = self._measure(row, update.values, now)
            elif isinstance(update, RoundPassed):
                if self._rule.age and self._keep < 1:
                    self._rule.age(row, self._keep, self._settings)
                if self._rule.tick:
                    self._rule.tick(row, update.draw, self._settings)
            else:
                if self._rule.aim and update.draw is not None:
                    self._rule.aim(row, update.draw, self._settings)
                self._rule.observe(row, self._slot, update.log_likelihood, self._settings)
                if self._entries:
                    self._entries.publish(row, ENTRY, now)
        out = np.empty(len(self._prior))
        self._rule.probabilities(row, self._settings, out)
        probabilities = tuple(out.tolist())
        if not abs(sum(probabilities) - 1) < 1e-6:  # NaN fails this too.
            raise RejectedError('no belief', 'the rule made probabilities that do not sum to 1')
        self._row, self.probabilities = row, probabilities
