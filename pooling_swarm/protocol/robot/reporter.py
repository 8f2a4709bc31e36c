"""A robot's report of how it is faring: a record that it writes again only when that changes."""

import math
from collections.abc import Callable

from pooling_swarm.arrays import Floats
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.robot.agent import Agent
from pooling_swarm.protocol.robot.detector_stats import DetectorStats
from pooling_swarm.protocol.robot.intake import BAD_READINGS, Intake
from pooling_swarm.protocol.robot.view import View
from pooling_swarm.protocol.wire.fields import LONGEST_TEXT
from pooling_swarm.protocol.wire.limits import room_for_a_part
from pooling_swarm.protocol.wire.messages import REPORT, Neighbours, Report, SentOutlook
from pooling_swarm.protocol.wire.packets import cost_of
from pooling_swarm.replication.store import Part, age_of
from pooling_swarm.results.problems import Problem

_SECONDS_WITHOUT_ODOM = 30.0
# A change in a problem's figures, or in whom a robot hears, is sent no more often than this.
_SECONDS_FOR_DETAILS = 10.0
_MOST_PASSED_ON = 3
_LOOKS_A_CYCLE, _WITH_NEIGHBOURS = 30, 3
_NEARLY_ALL = 0.8
_LONG = 2**32 - 1


class Reporter:
    def __init__(self, robot: Peer, intake: Intake, agent: Agent, view: View) -> None:
        self._robot, self._intake, self._agent, self._view = robot, intake, agent, view
        #: What its transport finds amiss, for the swarm's status.
        self.transport_problems: list[str] = []
        self._room = robot.scenario.radio.packet_size and room_for_a_part(robot.scenario)
        self.restart()

    def restart(self) -> None:
        self.detector = DetectorStats(len(self._robot.scenario.names))
        self._looks = 0
        #: When it last looked for news, last wrote a report, and last wrote one with neighbours.
        self._looked = self._written = self._listed = -math.inf
        #: The last report, as it was before it was fitted to a packet.
        self._last: Report | None = None

    def note(self, log_likelihood: Floats | None, now: float) -> None:
        """A reading, with what it says of the question itself."""
        if log_likelihood is None:
            self.detector.count(now)
        else:
            self.detector.note(log_likelihood, now)

    def report(self, now: float, neighbours: Callable[[], Neighbours | None]) -> None:
        if now - self._looked < self._robot.times.report:
            return
        # In packets, which evidence must share, only a few reports say whom it hears.
        lists = not self._room or self._looks % _LOOKS_A_CYCLE >= _LOOKS_A_CYCLE - _WITH_NEIGHBOURS
        self._looked, self._looks = now, self._looks + 1
        outlook, last_evidence = self._agent.belief.outlook(), self._intake.last_evidence
        report = Report(
            observations=self._intake.observations,
            rate=round(1000 * self.detector.rate(now)),
            idle=0 if last_evidence is None else age_of(last_evidence, now),
            recent=self.detector.recent(now),
            problems=self._to_pass_on(now),
            outlook=SentOutlook(*outlook) if outlook else None,
            neighbours=neighbours() if lists else None,
        )
        if self._is_news(report, now):
            self._last, self._written = report, now
            self._listed = now if report.neighbours else self._listed
            self._robot.replica.write(REPORT, self._fitted(report), now)

    def problems(self, now: float) -> list[Problem]:
        robot, problems = self._robot, []
        longest = robot.scenario.consensus.max_age / 2 or math.inf
        # A detector that names its subjects speaks only when it meets one.
        sporadic = robot.has_subjects and not robot.has_places
        patience = longest if sporadic else robot.times.settled, longest
        if robot.scenario.updating.sensing and (
            seconds := self.detector.seconds_silent(now, *patience)
        ):
            problems.append(Problem('silent', round(seconds)))
        if (lasting := self.detector.errors_last) is not None:
            suited = math.ceil(2 * lasting) if lasting > 0.5 else round(2 * lasting + 0.05, 1)
            problems.append(Problem('persistent', f'{lasting:.3g}', suited))
        empty = self.detector.share_empty
        if empty >= _NEARLY_ALL and robot.scenario.absent_index is None:
            problems.append(Problem('absent', f'{empty:.0%}'))
        if robot.incidents.has_labels(now):
            problems.append(Problem('labels', robot.incidents.label_counts()))
        seconds = self._view.age_of_pose(now)
        if seconds > _SECONDS_WITHOUT_ODOM and robot.comm_range is not None:
            problems.append(Problem('stale odom', round(seconds)))
        return problems

    def _is_news(self, report: Report, now: float) -> bool:
        """Against the last alone, since that is all that a peer is sure to get."""
        last = self._last
        if not last or _gist(report) != _gist(last):
            return True
        if report.problems != last.problems and now - self._written >= _SECONDS_FOR_DETAILS:
            return True
        changed = report.neighbours not in (None, last.neighbours)
        return changed and now - self._listed >= _SECONDS_FOR_DETAILS

    def _to_pass_on(self, now: float) -> tuple[tuple[str, ...], ...]:
        drops = self._robot.incidents.problems(now)
        problems = [
            *self.problems(now),
            *(Problem('drops', each) for each in drops if each.startswith(BAD_READINGS)),
            *(Problem('transport', each) for each in self.transport_problems[:_MOST_PASSED_ON]),
        ]
        return tuple(
            (each.code, *(field[:LONGEST_TEXT] for field in each.fields))
            for each in problems
            if each.isprintable()
        )

    def _fitted(self, report: Report) -> Report:
        """In packets, with as much of the first problem as there is room for, and then with whom
        it hears."""
        if not self._room:
            return report
        whole = report._replace(problems=report.problems[:1])
        if self._excess(whole) <= 0:
            return whole
        report = whole._replace(neighbours=None)
        if report.problems and (excess := self._excess(report)) > 0:
            *rest, last = report.problems[0]
            cut = last.encode()[:-excess].decode(errors='ignore')
            return report._replace(problems=((*rest, cut),) if cut else ())
        return report

    def _excess(self, report: Report) -> int:
        return cost_of(Part(_LONG, REPORT, _LONG, 0, report)) - (self._room or 0)


class SilentReporter(Reporter):
    """For where the seconds between readings mean nothing."""

    def note(self, log_likelihood: Floats | None, now: float) -> None:
        pass

    def report(self, now: float, neighbours: Callable[[], Neighbours | None]) -> None:
        pass


def _gist(report: Report) -> object:
    return report.observations, report.outlook, [code for code, *_ in report.problems]
