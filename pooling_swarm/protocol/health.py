"""What a census shows about a swarm: who disagrees, who cannot hear, and what it waits for."""

import math
from collections import Counter
from collections.abc import Sequence

from pooling_swarm.evidence.grounds import leads
from pooling_swarm.evidence.verdict import Cause, Outlook
from pooling_swarm.protocol.census import Census
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.reasons import explain
from pooling_swarm.protocol.times import SECONDS_REMEMBERED
from pooling_swarm.results.frames import Member
from pooling_swarm.results.problems import Problem
from pooling_swarm.results.wording import listing
from pooling_swarm.rules.shared.voting import NO_VOTE, favourite

_LEAST_TO_BE_EVEN = 30
# A first look that errs would side with a stuck detector, and the two would accuse a sound one.
_LEAST_FOR_A_SAY = 5
# Recent evidence is even for a while whenever the truth changes.
_SECONDS_TO_CHANGE = 30.0
_SECONDS_FRESH = 10.0
_LEAST_TO_BE_ALONE = 10
_LASTING = (Cause.EXPIRED, Cause.FEW_VISITS, Cause.FEW_PAIRS, Cause.TOO_CLOSE, Cause.WIDE_BOUND)
_MOST_PROBLEMS = 50
_SECONDS_ALONE = 10.0


def members_of(census: Census) -> list[Member]:
    owner, reports, recent = census.owner, census.reports, _comparable(census)
    # One detector has one say, however fast it is.
    heeded = [name for name in recent if reports[name][0].observations >= _LEAST_FOR_A_SAY]
    leanings = {name: favourite(recent[name]) for name in heeded}
    says = [0] * len(owner.scenario.names)
    for leaning in leanings.values():
        says[leaning] += leaning != NO_VOTE
    members = []
    for name in census.members:
        (report, age), agreement = reports.get(name, (None, 0.0)), None
        problems = [Problem(*each) for each in report.problems] if report else []
        if census.deaf.get(name, 0) > owner.times.lease / 2:
            problems.append(Problem('deaf', census.present[name].stance.hearing))
        if alone := _isolation(census, name):
            problems.append(alone)
        others = [count - (h == leanings.get(name)) for h, count in enumerate(says)]
        usual = favourite(others)
        if usual != NO_VOTE and (total := sum(own := recent.get(name, ()))):
            agreement = own[usual] / total
            if others[usual] > max(sum(others) / 2, 1) and leads(max(own), own[usual]):
                problems.append(Problem('disagrees', f'{agreement:.0%}', owner.name_of(usual)))
        rate = report.rate / 1000 * _kept(age) if report else math.nan
        member = Member(name, owner.name_of(census.vote_of(name)), rate, agreement, problems)
        if report and (outlook := report.outlook):
            guess, progress = owner.name_of(outlook.leaning), outlook.progress / 100
            member = member._replace(leaning=guess, progress=progress)
        members.append(member)
    return members


def problems_of(census: Census) -> list[Problem]:
    personal = [each.of(member.name) for member in members_of(census) for each in member.problems]
    return [*shared_problems_of(census), *personal][:_MOST_PROBLEMS]


def shared_problems_of(census: Census) -> list[Problem]:
    """Those that belong to no one robot."""
    outlook, scenario = outlook_of(census), census.owner.scenario
    # Any of these may hold for a moment, whenever the truth changes.
    lasting = (
        outlook and outlook.cause in _LASTING and census.seconds_undecided >= _SECONDS_TO_CHANGE
    )
    problems = [
        Problem('crowd', census.size, scenario.robots, census.needed)
        if census.size > scenario.robots
        else None,
        _evenness(census, outlook),
        Problem('undecided', explain(outlook, scenario)) if outlook and lasting else None,
        _too_few_detectors(census, outlook),
    ]
    return list(filter(None, problems))


def outlook_of(census: Census) -> Outlook | None:
    """That of a typical robot: the median among those whose cause and leaning are commonest."""
    outlooks = [Outlook(*each.outlook) for each, _ in census.reports.values() if each.outlook]
    if not outlooks:
        return None
    ((usual, _),) = Counter(each[:2] for each in outlooks).most_common(1)
    alike = sorted(each for each in outlooks if each[:2] == usual)
    return alike[len(alike) // 2]


def waiting_for(census: Census) -> str:
    if not (count := census.waiting_for):
        return ''
    outlook = outlook_of(census)
    if asks_only_of_subjects(census.owner):
        return '' if census.quorate else count
    why = explain(outlook, census.owner.scenario) if outlook else ''
    return '; '.join(filter(None, [count, _evenness(census, outlook), why]))


def asks_only_of_subjects(peer: Peer) -> bool:
    """Then no decision is awaited."""
    return peer.has_subjects and '' not in peer.replica.subjects.keys


def status_of(
    census: Census, round_: int, decision: str | None, awaited: str, now: float
) -> dict[str, object]:
    """The content of `/swarm/status`."""
    peer, outlook, votes = census.owner, outlook_of(census), census.votes
    return {
        'round': round_,
        'rule': peer.scenario.setup.rule,
        'robots': peer.scenario.robots,
        'live': census.live,
        'members': census.members,
        'lost': sorted(one.name for one in peer.replica.members.lost),
        'votes': {name: votes[h] for h, name in enumerate(peer.scenario.names)},
        'decision': decision or None,
        'waiting_for': awaited,
        'leaning': (outlook and peer.name_of(outlook.leaning)) or None,
        'progress': outlook and outlook.progress / 100,
        'epoch': peer.resets.rank,
        'resets': list(peer.resets.lineage),
        'problems': peer.problems(now),
        'dropped': dict(peer.incidents.counts),
    }


def _evenness(census: Census, outlook: Outlook | None) -> Problem | None:
    """Says so, if there is no decision and plenty of recent evidence favours no one hypothesis."""
    if census.seconds_undecided < _SECONDS_TO_CHANGE:
        return None
    totals = [sum(column) for column in zip(*_recent(census).values(), strict=True)]
    if sum(totals) < _LEAST_TO_BE_EVEN:
        return None
    first, second = sorted(range(len(totals)), key=lambda h: -totals[h])[:2]
    # A thing that is found in half of all looks is there.
    lopsided = outlook and census.owner.scenario.absent_index in (first, second)
    if lopsided or leads(totals[first], totals[second]):
        return None
    names = census.owner.scenario.names
    one, other = (names[h] for h in sorted((first, second)))
    return Problem('even', one, other)


def _too_few_detectors(census: Census, outlook: Outlook | None) -> Problem | None:
    if not outlook or outlook.cause != Cause.FEW_WITNESSES:
        return None
    counts = {name: report.observations for name, (report, _) in census.reports.items()}
    sensing = sorted(name for name in counts if counts[name])
    if sum(counts.values()) < _LEAST_TO_BE_ALONE or len(sensing) > outlook.share:
        return None
    return Problem('detectors', listing(sensing))


def _recent(census: Census) -> dict[str, Sequence[float]]:
    return {
        name: [count * _kept(age) for count in report.recent]
        for name, (report, age) in census.reports.items()
    }


def _comparable(census: Census) -> dict[str, Sequence[float]]:
    """While the old truth fades from them, reports of different ages differ for that alone."""
    recent, since_change = _recent(census), census.seconds_since_overturned
    return {
        name: recent[name]
        for name, (_, age) in census.reports.items()
        if age < _SECONDS_FRESH or since_change - age > SECONDS_REMEMBERED
    }


def _kept(age: float) -> float:
    return math.exp(-age / SECONDS_REMEMBERED)


def _isolation(census: Census, name: str) -> Problem | None:
    """Why a robot has joined no pool for a while, if its place is the reason."""
    scenario = census.owner.scenario
    unpooled = name in census.opinions and census.seconds_unpooled(name) >= _SECONDS_ALONE
    if not (unpooled and scenario.pools.pools_per_round):
        return None
    reach, place = census.owner.comm_range, census.opinions[name].place
    if reach is None or census.live < 2:
        return None
    if place is None:
        return Problem('no odom')
    others = [each.place for each in census.opinions.values() if each.robot != name]
    gap = min((math.dist(place[:2], each[:2]) for each in others if each), default=0.0)
    if gap <= reach:
        return None
    return Problem('far', f'{reach:g}', f'{gap:.3g}')
