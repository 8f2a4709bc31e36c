"""What one rule made of a recording."""

from dataclasses import dataclass, field

from pooling_swarm.recordings.spells import Score
from pooling_swarm.recordings.timeline import Timeline
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.scenario import Scenario

MOST_CHANGES_LISTED = 1000


@dataclass
class Outcome:
    """Times are seconds since the first reading."""

    name: str
    scenario: Scenario
    timeline: Timeline
    #: At the end, and since when.
    decision: str | None = None
    seconds: float | None = None
    #: The first few times at which it took a decision or withdrew one, and how many there were.
    history: list[tuple[float, str | None]] = field(default_factory=list)
    changes: int = 0
    #: The readings that the robots counted.
    counted: int = 0
    #: For how long rounds were left out.
    thinned_seconds: float = 0.0
    #: The verdict on each subject at its last observation, and with the truth, on each spell.
    verdicts: dict[str, str | None] = field(default_factory=dict)
    score: Score | None = None

    def note_change(self, time: float, held: int) -> None:
        self.draw_until(time)
        decision = None if held == NO_VOTE else self.scenario.names[held]
        self.changes += bool(self.history)
        if len(self.history) < MOST_CHANGES_LISTED:
            self.history.append((time, decision))
        self.decision, self.seconds = decision, None if decision is None else time

    def draw_until(self, time: float) -> None:
        if self.seconds is not None:
            self.timeline.fill(self.seconds, time, self.scenario.names.index(self.decision))

    def note_verdict(self, subject: str, first: float, last: float, held: int) -> None:
        """It is drawn over the looks that led to it."""
        self.verdicts[subject] = None if held == NO_VOTE else self.scenario.names[held]
        if held != NO_VOTE:
            self.timeline.fill(first, last, held)

    def as_dict(self) -> dict[str, object]:
        first_seconds, first_decision = self.history[0] if self.history else (None, None)
        return {
            'name': self.name,
            'decision': self.decision,
            'seconds': self.seconds,
            'first_decision': first_decision,
            'first_seconds': first_seconds,
            'changes': self.changes,
            'history': [{'seconds': time, 'decision': held} for time, held in self.history],
            'counted': self.counted,
            'thinned_seconds': round(self.thinned_seconds, 1),
            'verdicts': self.verdicts,
            **({'subjects': self.score._asdict()} if self.score else {}),
        }
