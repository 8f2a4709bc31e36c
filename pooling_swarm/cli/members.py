"""Each robot of a live swarm by name: as a table for a terminal, and as lines for a log."""

import math
import re
from typing import TypeVar

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from pooling_swarm.protocol.names import naturally
from pooling_swarm.results.frames import Frame, Member

T = TypeVar('T')

_HEADINGS = ('robot', 'vote', 'obs/s', 'agrees')
_GAP = '   '
_SECONDS_A_PAGE = 4.0
_SECONDS_BETWEEN_LISTS = 10.0


def table(frame: Frame, marks: dict[str, Text], width: int, height: int, now: float) -> list[Text]:
    """Problems, then robots in as many columns as fit. What does not fit is shown in turns."""
    members = _in_order(frame)
    lines = problems(frame, max(height // 3, 1), now)
    room = height - sum(math.ceil(max(line.cell_len, 1) / width) for line in lines) - 1
    widths = [
        max(map(cell_len, each)) for each in zip(_HEADINGS, *map(_cells, members), strict=True)
    ]
    heading = Text('  ' + _aligned(_HEADINGS, widths), 'dim')
    fitting = max((width + len(_GAP)) // (heading.cell_len + len(_GAP)), 1)
    columns, footer = min(fitting, math.ceil(len(members) / max(room, 1))), []
    if len(members) > columns * room:
        members, which = page(members, columns * max(room - 1, 1), now)
        footer = [Text(f'robots {which}', 'dim')]
    rows = [
        marks[each.name]
        + Text(' ' + _aligned(_cells(each), widths), 'yellow' * bool(each.problems))
        for each in members
    ]
    depth = math.ceil(len(rows) / columns)
    body = [Text(_GAP).join(rows[first::depth]) for first in range(depth)]
    return [*lines, Text(_GAP).join([heading] * math.ceil(len(rows) / depth)), *body, *footer]


def problems(frame: Frame, most: int, now: float) -> list[Text]:
    personal = (f'{one.name} {each}' for one in _in_order(frame) for each in one.problems)
    lines = [Text(f'! {each}', 'yellow') for each in (*frame.problems, *personal)]
    if len(lines) > most:
        lines, which = page(lines, most, now)
        lines.append(Text(f'problems {which}', 'dim'))
    return [*lines, Text()] if lines else []


def leaning_of(frame: Frame) -> str:
    """Where the swarm is heading, while it has no decision."""
    if frame.decision or not frame.leaning:
        return ''
    return f'the swarm leans to {frame.leaning}, {frame.progress:.0%} of the way'


class MemberLog:
    """Says at once what has changed in kind, and now and then all the figures."""

    def __init__(self) -> None:
        self._said: dict[str, str] = {}
        self._listed = -math.inf

    def lines(self, frame: Frame, now: float) -> list[str]:
        everything = now - self._listed >= _SECONDS_BETWEEN_LISTS
        if everything and frame.members:
            self._listed = now
        current = {_gist(each): ('', f'problem: {each}') for each in frame.problems}
        if leaning := leaning_of(frame):
            current['leaning'] = frame.leaning, leaning
        for member in _in_order(frame):
            name, vote, rate, agreement = _cells(member)
            line = f'{name}: vote {vote}, {rate} obs/s, agrees {agreement}'
            line = f'{name}: {rate} obs/s' if frame.only_subjects else line
            gist = (member.vote or f'{member.leaning}?') + _gist(''.join(member.problems))
            current[name] = gist, '; '.join([line, *member.problems])
        lines = [f'{name}: gone' for name in self._said if name[0] == '/' and name not in current]
        for key, (gist, line) in current.items():
            if everything or self._said.get(key) != gist:
                lines.append(line)
        self._said = {key: gist for key, (gist, _) in current.items()}
        return [f'  {line}' for line in lines]


def _gist(text: str) -> str:
    return ' ' + re.sub(r'[\d.]+', '', text)


def _in_order(frame: Frame) -> list[Member]:
    return sorted(frame.members, key=lambda each: naturally(each.name))


def _cells(member: Member) -> tuple[str, ...]:
    rate = '-' if math.isnan(member.rate) else f'{member.rate:.2f}'
    agreement = '-' if member.agreement is None else f'{member.agreement:.0%}'
    guess = f'{member.leaning}? {member.progress:.0%}' if member.leaning else '-'
    return member.name, member.vote or guess, rate, agreement


def _aligned(cells: tuple[str, ...], widths: list[int]) -> str:
    names = [set_cell_size(cell, width) for cell, width in zip(cells[:2], widths, strict=False)]
    return ' '.join([*names, cells[2].rjust(widths[2]), cells[3].rjust(widths[3])])


def page(items: list[T], size: int, now: float) -> tuple[list[T], str]:
    first = int(now / _SECONDS_A_PAGE) % math.ceil(len(items) / size) * size
    shown = items[first : first + size]
    return shown, f'{first + 1} to {first + len(shown)} of {len(items)}'
