"""A frame as the page reads it. Times are seconds on the frame's clock, so an item changes only
when there is news of it."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import mul
from typing import Any

import numpy as np

from pooling_swarm.places.atlas import Atlas
from pooling_swarm.places.mask import is_closed
from pooling_swarm.places.shapes import Circle
from pooling_swarm.results.frames import Frame, Member, Sighting, Subject
from pooling_swarm.results.palette import colours_of
from pooling_swarm.results.problems import KINDS, Problem
from pooling_swarm.results.wording import listing
from pooling_swarm.scenario import Scenario

Json = dict[str, Any]
as_text = json.JSONEncoder(allow_nan=False, separators=(',', ':')).encode

_MOST_PROBLEMS, _MOST_NAMED, _MOST_CHARTED = 100, 5, 8
# Seconds, for one whose beginning is not known.
_LONGEST_BLOCK = 1e6
_BLOCKS_REMEMBERED = 10_000


class Items:
    """The subjects as JSON texts. Most are as they were in the last frame."""

    def __init__(self) -> None:
        self._made: dict[str, tuple[object, str]] = {}

    def of(self, frame: Frame, atlas: Atlas) -> dict[str, str]:
        before, made = self._made, {}
        for subject in frame.subjects:
            gist = subject.why, subject.state, subject.verdict.progress, frame.keepout, atlas
            held = before.get(subject.name)
            if not held or held[0] != gist:
                held = gist, as_text(_subject(subject, frame.keepout, atlas))
            made[subject.name] = held
        self._made = made
        return {name: text for name, (_, text) in made.items()}


def state_of(frame: Frame, scenario: Scenario, atlas: Atlas) -> Json:
    """All but the subjects."""
    colours = ('#{:02x}{:02x}{:02x}'.format(*each) for each in colours_of(scenario.names))
    everyone = {each.name for each in frame.members}
    return {
        'now': _time(frame.now),
        'rule': scenario.setup.rule,
        'hypotheses': [
            {'name': name, 'colour': colour}
            for name, colour in zip(scenario.names, colours, strict=True)
        ],
        'problems': _problems(frame),
        'question': None if frame.only_subjects else _question(frame, atlas),
        'robots': [_robot(each, frame, everyone) for each in (*frame.members, *frame.gone)],
    }


def looks_of(
    subject: Subject | None, sightings: Sequence[Sighting], scenario: Scenario
) -> dict[str, Json]:
    """What each robot has observed of one subject, or measured of each option."""
    why, surveying = subject and subject.why, scenario.surveying
    rows: dict[str, Json] = {}
    for robot, _, _, shares, blocks, mean in sightings:
        counts = why.looks.get(robot) if why else None
        key = robot if mean is None else f'{robot} {shares}'
        row: Json = {'robot': robot, 'rested': counts, 'mean': None, 'blocks': []}
        if mean is not None:
            row['mean'] = _figure(surveying.quality_range[0] + surveying.span * mean)
            row['rested'] = counts and list(map(mul, counts, shares.values()))
        rows.setdefault(key, row)['blocks'] += [
            _block(first, last, *n) for first, last, n in blocks
        ]
    return rows


@lru_cache(maxsize=_BLOCKS_REMEMBERED)
def _block(first: float, last: float, *counts: float) -> list[object]:
    """Most are the same from one frame to the next."""
    return [_time(max(first, last - _LONGEST_BLOCK)), _time(last), [round(n, 2) for n in counts]]


def beliefs_of(frame: Frame) -> Json:
    """One point of the chart: the least, mean and greatest belief in the likeliest hypotheses."""
    beliefs = np.array(list(frame.beliefs.values()))
    spreads = np.array([beliefs.min(0), beliefs.mean(0), beliefs.max(0)]).T.round(3)
    likeliest = np.argsort(-spreads[:, 1], kind='stable')[:_MOST_CHARTED].tolist()
    return {'time': _time(frame.now), 'beliefs': {h: spreads[h].tolist() for h in likeliest}}


def _problems(frame: Frame) -> list[Json]:
    problems = [each.of(one.name) for one in frame.members for each in one.problems]
    problems += frame.problems
    if frame.shortfall:
        problems.append(Problem('quorum', frame.shortfall))
    subjects = {}
    for state in ('expired', 'contested'):
        if names := [each.name for each in frame.subjects if each.state == state]:
            problems.append(Problem(state, listing(names, _MOST_NAMED)))
            subjects[state] = names[0]
    return [
        {
            'code': each.code,
            'text': each,
            'remedy': KINDS[each.code].remedy,
            'grave': KINDS[each.code].grave,
            'robot': each.robot or None,
            'subject': subjects.get(each.code),
        }
        for each in sorted(problems, key=lambda each: each.rank)[:_MOST_PROBLEMS]
    ]


def _question(frame: Frame, atlas: Atlas) -> Json:
    return {
        'round': frame.round,
        'decision': frame.decision or None,
        'waiting_for': frame.waiting_for,
        'votes': Counter(each.vote for each in frame.members if each.vote),
        'verdict': frame.question and _subject(frame.question, (), atlas),
    }


def _subject(subject: Subject, keepout: Sequence[str], atlas: Atlas) -> Json:
    verdict, why, shape = subject.verdict, subject.why, atlas.shape_of(subject.name)
    item: Json = {
        'name': subject.name,
        'state': subject.state,
        'answer': verdict.answer,
        'leaning': verdict.leaning,
        'progress': verdict.progress,
        'witnesses': verdict.witnesses,
        'observations': verdict.observations,
        'closed': bool(shape) and is_closed(verdict, keepout),
        'why': why.sentence if why else verdict.waiting_for,
    }
    if why:
        item |= {'since': _time(why.since), 'seen': _time(why.seen)}
        item |= {'spared': why.spared, 'objectors': why.objectors}
    if isinstance(shape, Circle):
        item['circle'] = [*shape.centre, shape.radius]
    elif shape:
        item['polygon'] = shape.outline
    return item


def _robot(member: Member, frame: Frame, everyone: set[str]) -> Json:
    belief, hears = frame.beliefs.get(member.name), member.hears
    return {
        'name': member.name,
        'state': member.state,
        'vote': member.vote or None,
        'leaning': member.leaning or None,
        'belief': belief and [belief.index(max(belief)), round(max(belief), 3)],
        'rate': _figure(member.rate),
        'agreement': _figure(member.agreement),
        'weight': _figure(member.weight),
        'hearing': member.hearing,
        'hears': 'all' if hears and len(hears) == len(everyone) - 1 else hears,
        'position': member.position and [round(each, 2) for each in member.position],
    }


def _figure(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(f'{value:.3g}')


def _time(seconds: float | None) -> float | None:
    return round(seconds, 1) if seconds is not None and math.isfinite(seconds) else None
