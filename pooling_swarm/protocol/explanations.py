"""Why each verdict is what it is, and which robots the verdicts speak against."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pooling_swarm.evidence.blocks import AMOUNTS, COUNT, FIRST, LAST, SUM
from pooling_swarm.evidence.grounds import Grounds, Looks, add_to, counts_in, grounds_of, leads
from pooling_swarm.evidence.verdict import Cause, Judgement, Verdict
from pooling_swarm.protocol.verdicts import Blocks, Finding, finding_of
from pooling_swarm.results.frames import Member, Sighting, State, Subject, Why
from pooling_swarm.results.problems import Problem
from pooling_swarm.results.wording import counted, listing
from pooling_swarm.scenario import Scenario

#: The name of the robot behind each witness.
Witnesses = Mapping[int, str]

_STATES: dict[int, State] = {
    Cause.NO_EVIDENCE: 'never seen',
    Cause.EXPIRED: 'expired',
    Cause.CONTRADICTED: 'contested',
    Cause.TOO_CLOSE: 'contested',
}
#: Robots are compared over so many seconds.
RECENT = 600.0
# One visit may have been the first to see a change.
_LEAST_TO_BE_CONTRARY = 10


def explained(judgement: Judgement, recent: Blocks, scenario: Scenario) -> Finding:
    return finding_of(judgement, scenario)._replace(grounds=grounds_of(judgement, recent))


class Explainer:
    """Most findings are as they were in the last frame, and are not worked through again."""

    def __init__(self) -> None:
        self._terms: object = None
        self._known: dict[str, tuple[Finding, Subject]] = {}
        #: For each witness and each thing that the others found, what it named.
        self._looks: dict[int, Looks] = defaultdict(dict)

    def subjects(
        self, findings: Mapping[str, Finding], witnesses: Witnesses, scenario: Scenario, now: float
    ) -> dict[str, Subject]:
        known, self._known = self._known, {}
        anew, self._terms = self._terms != (witnesses, scenario), (witnesses, scenario)
        for name, finding in findings.items():
            held = known.pop(name, None)
            if anew or not held or (held[0] is not finding and held[0] != finding):
                self._count(held[0] if held else None, -1)
                self._count(finding, 1)
                held = finding, _subject_of(name, finding, witnesses, scenario)
            self._known[name] = held
        for finding, _ in known.values():
            self._count(finding, -1)
        return {
            name: Subject(name, subject.state, finding.at(now), '', subject.why)
            for name, (finding, subject) in self._known.items()
        }

    def audited(
        self, members: Iterable[Member], witnesses: Witnesses, scenario: Scenario
    ) -> list[Member]:
        """With each robot's agreement with the others, over all of those subjects."""
        looks = {witnesses[each]: self._looks[each] for each in self._looks if each in witnesses}
        return [_audited(each, looks.get(each.name, {}), scenario) for each in members]

    def _count(self, finding: Finding | None, sign: int) -> None:
        for h, compared in finding.grounds.compared.items() if finding and finding.grounds else ():
            for witness, counts in compared.items():
                add_to(self._looks[witness], h, [sign * round(n) for n in counts])


def _subject_of(name: str, finding: Finding, witnesses: Witnesses, scenario: Scenario) -> Subject:
    verdict, grounds = finding.verdict, finding.grounds
    state = 'answered' if verdict.answer else _STATES.get(finding.cause, 'undecided')
    if not grounds:
        return Subject(name, state, verdict)
    spared, objectors = (
        tuple(witnesses[each] for each in group if each in witnesses)
        for group in (grounds.spared, grounds.objectors)
    )
    sentence = _because(verdict, grounds, spared, objectors, scenario)
    looks = {witnesses[each]: n for each, n in grounds.looks.items() if each in witnesses}
    why = Why(sentence, grounds.since, finding.supported, spared, objectors, looks)
    return Subject(name, state, verdict, why=why)


def _because(
    verdict: Verdict,
    grounds: Grounds,
    spared: Sequence[str],
    objectors: Sequence[str],
    scenario: Scenario,
) -> str:
    if not verdict.answer:
        return verdict.waiting_for
    robots = counted(verdict.witnesses, 'robot')
    if grounds.measured:
        return f'the last {verdict.observations} measurements, by {robots}, show none to be better'
    h = scenario.names.index(verdict.answer)
    backing = sum(each[h] for each in grounds.looks.values())
    sentence = f'{backing:.0f} of the last {verdict.observations} observations, by {robots}, say so'
    if spared:
        sentence += f', which is enough even without {listing(spared, 3)}'
    if objectors:
        verb = 'say otherwise and are' if objectors[1:] else 'says otherwise and is'
        sentence += f'; {listing(objectors, 3)} {verb} overruled'
    return sentence


def sighting_of(
    robot: str, blocks: Blocks, scenario: Scenario, now: float, *, measured: bool = False
) -> Sighting:
    """From all that is held of one record."""
    counts = [counts_in(each, len(scenario.names), measured=measured) for each in blocks]
    totals = [sum(column) for column in zip(*counts, strict=True)]
    whole, mean = sum(totals) or 1, None
    if measured:
        count, total = (sum(each[AMOUNTS + column] for each in blocks) for column in (COUNT, SUM))
        mean = total / count
    return Sighting(
        robot,
        round(sum(totals)),
        max(now - blocks[0][LAST], 0.0),
        {name: total / whole for name, total in zip(scenario.names, totals, strict=True)},
        [(each[FIRST], each[LAST], count) for each, count in zip(blocks, counts, strict=True)],
        mean,
    )


def _audited(member: Member, looks: Looks, scenario: Scenario) -> Member:
    """By hypothesis, since a detector that is stuck on one is right wherever that is true."""
    names, agreed, problems = scenario.names, 0.0, []
    for h, counts in looks.items():
        right, usual = counts[h], counts.index(max(counts))
        agreed += right
        # A detector may well miss a thing that is there.
        excused = usual == scenario.absent_index and right > 0
        if counts[usual] >= _LEAST_TO_BE_CONTRARY and leads(counts[usual], right) and not excused:
            share = counts[usual] / sum(counts)
            problems.append(Problem('contrary', f'{share:.0%}', names[usual], names[h]))
    total = sum(map(sum, looks.values()))
    if not total:
        return member
    return member._replace(agreement=agreed / total, problems=[*member.problems, *problems[:1]])
