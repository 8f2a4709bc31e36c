"""A part of a record as one flat list of small numbers, and the checks on what comes back.

Each begins `[writer, topic, version, age]`. Evidence goes on with its head: the tick, the weight, a
divisor of all its totals, and those. Each boundary follows as its differences from the one before.
"""

import math
import sys
from operator import sub
from typing import Any

from pooling_swarm.evidence.record import Boundary, Head, count_of
from pooling_swarm.protocol.names import is_robot_name
from pooling_swarm.protocol.wire import fields
from pooling_swarm.protocol.wire.fields import Real, Record, Shape
from pooling_swarm.protocol.wire.messages import (
    ENTRY,
    NAME,
    OPTIONS,
    PRESENCE,
    REPORT,
    RESET,
    Report,
    Stance,
    is_subject_topic,
)
from pooling_swarm.replication.store import Part
from pooling_swarm.rules.shared.voting import NO_VOTE

_HEARING_LEVELS, _LEFT = 8, -1
_REPORT, _NUMBERS = Record(Report), fields.Several(Real())
_LARGEST = 2**62


def stance_number(stance: Stance) -> int:
    """Hearing is rounded up, to sevenths."""
    level = math.ceil(stance.hearing * (_HEARING_LEVELS - 1) / 100)
    leaning = 2 * (stance.favourite - NO_VOTE) + stance.sure
    return _LEFT if stance.left else leaning * _HEARING_LEVELS + level


def stance_in(number: int, hypotheses: int) -> Stance:
    if type(number) is not int or not _LEFT <= number < 2 * (hypotheses + 1) * _HEARING_LEVELS:
        raise ValueError
    leaning, level = divmod(max(number, 0), _HEARING_LEVELS)
    hearing = level * 100 // (_HEARING_LEVELS - 1)
    return Stance(leaning // 2 + NO_VOTE, leaning % 2 == 1, hearing, number == _LEFT)


def flatten(part: Part) -> list[Any]:
    writer, topic, version, age, value, pieces = part
    if isinstance(value, Head):
        return [writer, topic, version, age, *_flat_evidence(count_of(version), value, pieces)]
    if topic == REPORT and not value.neighbours:
        return [writer, topic, version, age, *value[:-1]]
    if topic == PRESENCE:
        return [writer, topic, version, age, stance_number(value)]
    return [writer, topic, version, age, *([value] if topic in (NAME, RESET) else value)]


def _flat_evidence(count: int, head: Head, pieces: Any) -> list[int]:
    tick, percent, totals = head
    unit = math.gcd(*totals, *(total for each in pieces.values() for total in each.totals)) or 1
    flat = [tick, percent, unit, *[total // unit for total in totals]]
    for number in sorted(pieces, reverse=True):
        before, after, older = pieces[number]
        flat += [count - number, tick - after, after - before]
        flat += [(new - old) // unit for new, old in zip(totals, older, strict=True)]
        count, tick, totals = number, before, older
    return flat


class PartReader:
    def __init__(self, entry: int, *, counted: bool) -> None:
        """Evidence is `counted` in blocks, or else is the floats of a rule's `entry`."""
        self._entry, self._counted = entry, counted

    def read(self, flat: Any, shape: Shape) -> Part:
        writer, topic, version, age, *rest = flat
        if not (type(writer) is type(version) is type(age) is int):
            raise ValueError
        if not (0 <= writer < 2**32 and 0 < version < _LARGEST and 0 <= age < _LARGEST):
            raise ValueError
        if type(topic) is int and topic == PRESENCE:
            (number,) = rest
            return Part(writer, topic, version, age, stance_in(number, shape.hypotheses))
        option = type(topic) is int and OPTIONS <= topic < OPTIONS + shape.hypotheses
        if self._counted and (option or is_subject_topic(topic)):
            topic = topic if option else sys.intern(topic)
            width = 2 if option else shape.hypotheses
            return Part(writer, topic, version, age, *_evidence_in(rest, count_of(version), width))
        if type(topic) is not int:
            raise ValueError
        value: object
        if topic == REPORT:
            value = _REPORT.read(rest + [None] * (len(rest) < len(Report._fields)), shape)
        elif topic == NAME and len(rest) == 1 and is_robot_name(rest[0]):
            value = rest[0]
        elif topic == RESET and len(rest) == 1:
            value = fields.Whole().read(rest[0], shape)
        elif (option or topic == ENTRY) and 0 < len(rest) == self._entry:
            value = _NUMBERS.read(rest, shape)
        else:
            raise ValueError
        return Part(writer, topic, version, age, value)


def _evidence_in(flat: list[Any], count: int, width: int) -> tuple[Head, dict[int, Boundary]]:
    """A boundary takes as many numbers as the head does."""
    step = 3 + width
    if len(flat) % step or {*map(type, flat)} != {int} or min(flat) < 0 or max(flat) >= _LARGEST:
        raise ValueError
    tick, percent, unit = flat[:3]
    totals = tuple([total * unit for total in flat[3:step]])
    if not count or percent > 100 or max(totals) >= _LARGEST:
        raise ValueError
    head, boundaries = Head(tick, percent, totals), {}
    for start in range(step, len(flat), step):
        size, span, gap = flat[start : start + 3]
        count, tick = count - size, tick - span - gap
        totals = tuple(map(sub, totals, [each * unit for each in flat[start + 3 : start + step]]))
        if not size or min(count, tick, *totals) < 0:
            raise ValueError
        boundaries[count] = Boundary(tick, tick + gap, totals)
    return head, boundaries
