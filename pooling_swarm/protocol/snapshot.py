"""What an observer knows of a swarm, as the terminal and the page show it."""

import math

from pooling_swarm.protocol.health import (
    asks_only_of_subjects,
    members_of,
    outlook_of,
    shared_problems_of,
)
from pooling_swarm.protocol.neighbours import who_hears_whom
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.protocol.verdicts import unseen
from pooling_swarm.results.frames import Frame, Member
from pooling_swarm.results.problems import Problem

_SECONDS_A_SUBJECT, _MOST_SECONDS = 0.0006, 0.6


class Snapshots:
    """Frames as often as they are asked for, or less often where each is much work."""

    def __init__(self, subject: str = '') -> None:
        self._subject, self._due = subject, -math.inf

    def next(self, observer: Observer, now: float) -> Frame | None:
        if now < self._due:
            return None
        work = _SECONDS_A_SUBJECT * len(observer.replica.subjects.keys)
        self._due = now + min(work, _MOST_SECONDS)
        return frame_of(observer, now, self._subject)


def frame_of(observer: Observer, now: float, subject: str = '') -> Frame:
    """With every subject, or else the one that is named and who has seen it."""
    census, scenario, findings = observer.census, observer.scenario, observer.findings(now)
    witnesses = {each[0].slot: each[-1].name for each in observer.replica.members.successions}
    if subject:
        findings.setdefault(subject, unseen(scenario))
    subjects = observer.explainer.subjects(findings, witnesses, scenario, now)
    question, outlook = subjects.pop('', None), outlook_of(census)
    return Frame(
        observer.round,
        {name: census.belief_of(name) for name in census.members},
        observer.decision,
        observer.waiting_for,
        members=observer.explainer.audited(_live(observer), witnesses, scenario),
        gone=_gone(observer),
        problems=[
            *observer.incidents.problems(now),
            *observer.replica.subjects.problems,
            *(Problem('lost', robot=name) for name in observer.lost),
            *shared_problems_of(census),
        ],
        leaning=observer.name_of(outlook.leaning) if outlook else '',
        progress=outlook.progress / 100 if outlook else 0.0,
        subjects=[subjects[subject]] if subject else list(subjects.values()),
        question=question,
        keepout=observer.keepout,
        only_subjects=asks_only_of_subjects(observer),
        sightings=observer.sightings(subject, now) if subject else None,
        shortfall=observer.shortfall,
        now=now,
    )


def _live(observer: Observer) -> list[Member]:
    census, hears = observer.census, who_hears_whom(observer.census)
    members = []
    for member in members_of(census):
        one = census.present[member.name]
        place = one.opinion and one.opinion.place
        members.append(
            member._replace(
                weight=one.weight,
                hearing=one.stance.hearing / 100,
                hears=hears.get(member.name),
                position=(place.x, place.y) if place else None,
            )
        )
    return members


def _gone(observer: Observer) -> list[Member]:
    left = {one.name for one in observer.replica.members.departed} - observer.census.present.keys()
    return [
        *(Member(name, state='lost') for name in observer.lost),
        *(Member(name, state='left') for name in sorted(left)),
    ]
