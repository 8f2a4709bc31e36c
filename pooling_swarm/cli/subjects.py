"""The subjects of a live swarm and their verdicts: for a terminal, and as lines for a log."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from pooling_swarm.cli.members import page
from pooling_swarm.protocol.names import naturally
from pooling_swarm.results.frames import STATES, Frame, Sighting, Subject
from pooling_swarm.results.wording import counted

_STYLES = {'wrong': 'red', 'contested': 'yellow', 'expired': 'yellow', 'never seen': 'dim'}
_GAP = '   '
_SECONDS_BETWEEN_SIGHTINGS = 10.0


def summary(frame: Frame) -> str:
    counts, total = Counter(each.state for each in frame.subjects), len(frame.subjects)
    states = ', '.join(f'{counts[state]} {state}' for state in STATES if counts[state])
    return f'{counted(total, "subject")}: {states}'


def score(frame: Frame) -> str:
    shares = f'right {frame.time_right:.1%} of the time so far, and wrong {frame.time_wrong:.1%}'
    return f'Verdicts are {shares}{" (warming up)" * frame.warming_up}'


def table(frame: Frame, width: int, height: int, now: float) -> list[Text]:
    """With their details if all fit so, and else in columns. Problems stay, while there is room for
    them, and the rest are shown in turns."""
    if frame.sightings is not None:
        (subject,) = frame.subjects
        lines = Text(_line(subject), _STYLES.get(subject.state, '')).wrap(Console(), width)
        return [*lines, *(Text(_sighting(each)) for each in frame.sightings)][:height]
    keepout = frame.keepout
    subjects = _in_order(frame.subjects, keepout)
    names = min(max(cell_len(each.name) for each in subjects), width // 2)
    states = max(cell_len(_state(each)) for each in subjects)

    def cell(subject: Subject, details: str = '') -> Text:
        name = Text(subject.name)
        name.truncate(names, overflow='ellipsis', pad=True)
        style = _STYLES.get(subject.state, 'bold' * (subject.verdict.answer in keepout))
        return Text(f'{name}  {set_cell_size(_state(subject), states)}{details}', style)

    if len(subjects) <= height:
        return [cell(each, f'  {_details(each)}') for each in subjects]
    columns, footer = max((width + len(_GAP)) // (names + 2 + states + len(_GAP)), 1), []
    if len(subjects) > columns * height:
        room = columns * max(height - 1, 1)
        kept = min(sum(each.state in STATES[:3] for each in subjects), room * 3 // 4)
        rest, which = page(subjects[kept:], room - kept, now)
        subjects = subjects[:kept] + rest
        footer = [Text(f'{"other " * bool(kept)}subjects {which}', 'dim')]
    cells, depth = list(map(cell, subjects)), math.ceil(len(subjects) / columns)
    return [*(Text(_GAP).join(cells[first::depth]) for first in range(depth)), *footer][:height]


class SubjectLog:
    """Says each verdict as it changes in kind."""

    def __init__(self) -> None:
        self._said: dict[str, object] = {}
        self._sighted = -math.inf

    def lines(self, frame: Frame, now: float) -> list[str]:
        said = self._said
        self._said = {each.name: (each.state, each.verdict[:2]) for each in frame.subjects}
        news = [each for each in frame.subjects if said.get(each.name) != self._said[each.name]]
        lines = list(map(_line, _in_order(news, frame.keepout)))
        if frame.sightings and (news or now - self._sighted >= _SECONDS_BETWEEN_SIGHTINGS):
            self._sighted = now
            lines = [_line(frame.subjects[0]), *map(_sighting, frame.sightings)]
        return [f'  {line}' for line in lines]


def _in_order(subjects: Sequence[Subject], keepout: Collection[str]) -> list[Subject]:
    def rank(each: Subject) -> tuple[int, bool, str]:
        return STATES.index(each.state), each.verdict.answer not in keepout, naturally(each.name)

    return sorted(subjects, key=rank)


def _state(subject: Subject) -> str:
    answer, leaning = subject.verdict[:2]
    if subject.state == 'answered':
        return str(answer)
    guess = answer or (leaning and f'{leaning}?')
    return f'{subject.state}: {guess}' if guess else subject.state


def _details(subject: Subject) -> str:
    verdict, grounds = subject.verdict, ''
    if verdict.answer and verdict.age is not None:
        looks = counted(verdict.observations, 'observation')
        grounds = f'{looks} by {counted(verdict.witnesses, "robot")}, {verdict.age:.0f} s ago'
    why = verdict.waiting_for if verdict.leaning else ''
    return '; '.join(filter(None, [subject.remark, grounds, why]))


def _line(subject: Subject) -> str:
    return '; '.join(filter(None, [f'{subject.name}: {_state(subject)}', _details(subject)]))


def _sighting(sighting: Sighting) -> str:
    robot, observations, age, shares, *_ = sighting
    named = sorted(filter(shares.__getitem__, shares), key=lambda name: -shares[name])[:3]
    seen = ', '.join(f'{shares[name]:.0%} {name}' for name in named)
    return f'  {robot}: {counted(observations, "observation")}, the last {age:.0f} s ago; {seen}'
