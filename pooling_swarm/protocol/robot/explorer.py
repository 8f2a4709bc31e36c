"""Which subject a robot should look at next: where its look is worth most, for the journey."""

import math
import zlib
from collections.abc import Mapping, Sequence

from pooling_swarm.evidence.verdict import Cause
from pooling_swarm.places.atlas import Atlas
from pooling_swarm.places.shapes import Point
from pooling_swarm.protocol.verdicts import Finding
from pooling_swarm.scenario import Scenario

# The worth of a look where there is no answer, and where more looks will not give one.
_UNANSWERED, _HOPELESS = 1.0, 0.02
# An answer that so many of the newest looks are against may be wrong, which is worse than none.
_LEAST_DISSENT, _CONTESTED = 2.5, 8.0
# The largest witness is left out, so one that is this many looks ahead adds nothing by staying.
_MOST_LEAD, _FOR_AN_EXCESS = 8, 0.01
# A robot keeps to its target for so many looks, or for so many seconds if none comes of it.
_LOOKS, _PATIENCE = 4, 120.0
_FOR_STAYING = 2.0
# A place is left to the robots nearer to it: one to confirm an answer, and two to find one.
_ROBOTS_FOR_AN_ANSWER, _FOR_ONE_TOO_MANY = 2, 0.1
# Each robot likes each subject by a factor of up to this, so that robots who know the same spread.
_TASTE = 2.0
_USUAL_MAX_AGE = 300.0
_SECONDS_BETWEEN_CHOICES = 0.9


class Explorer:
    def __init__(self, robot: str) -> None:
        self.target = ''
        self._robot, self._looks = robot, 0
        self._chosen = self._considered = -math.inf
        #: When it gave up on each subject, which may be out of its reach.
        self._given_up: dict[str, float] = {}

    def note_look(self, subject: str) -> None:
        self._looks += subject == self.target

    def is_due(self, now: float) -> bool:
        """Whether to choose again. Part of the way through a visit, there is nothing to choose."""
        visiting = 0 < self._looks < _LOOKS and now - self._chosen <= _PATIENCE
        return not visiting and now - self._considered >= _SECONDS_BETWEEN_CHOICES

    def choose(
        self,
        findings: Mapping[str, Finding],
        atlas: Atlas,
        at: Point | None,
        others: Sequence[Point],
        scenario: Scenario,
        now: float,
    ) -> None:
        self._considered, max_age = now, scenario.consensus.max_age or _USUAL_MAX_AGE
        if now - self._chosen > _PATIENCE and self.target and not self._looks:
            self._given_up[self.target] = now
        self._given_up = {name: t for name, t in self._given_up.items() if now - t < max_age}
        near = max(scenario.subjects.view_range, 1.0)

        def value(name: str) -> float:
            finding, shape = findings[name], atlas.shape_of(name)
            taste: float = _TASTE ** (zlib.crc32(f'{name} {self._robot}'.encode()) * 0.618 % 1)
            worth = _worth(finding, max_age, now) * taste * (name not in self._given_up)
            if at and shape:
                gap = math.dist(at, centre := shape.centre)
                nearer = sum(math.dist(other, centre) < gap for other in others)
                settled = finding.verdict.answer and not _is_contested(finding)
                needed = 1 if settled else _ROBOTS_FOR_AN_ANSWER
                worth *= _FOR_ONE_TOO_MANY ** max(nearer + 1 - needed, 0)
                worth /= 1 + max(gap - shape.radius, 0) / near
            return worth * (_FOR_STAYING if name == self.target else 1)

        best = max(filter(None, findings), key=value, default='')
        if best != self.target or self._looks:
            self.target, self._looks, self._chosen = best, 0, now


def _is_contested(finding: Finding) -> bool:
    return finding.dissent >= _LEAST_DISSENT


def _worth(finding: Finding, max_age: float, now: float) -> float:
    age = now - finding.supported if finding.supported is not None else max_age
    confirming = min(age / max_age, 1.0)
    if finding.verdict.answer:
        return _CONTESTED if _is_contested(finding) else confirming
    if finding.cause == Cause.TOO_CLOSE:
        return max(_HOPELESS, confirming / 2)
    alone = finding.cause == Cause.FEW_WITNESSES and finding.lead >= _LOOKS
    if finding.cause != Cause.EXPIRED and (alone or finding.lead >= _MOST_LEAD):
        return max(_FOR_AN_EXCESS, confirming / 2)
    return _UNANSWERED * (1 + finding.verdict.progress)
