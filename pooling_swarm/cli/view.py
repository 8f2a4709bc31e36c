"""A live swarm in the terminal: a square for each robot, and a bar for each hypothesis."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich.color import Color
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.style import Style
from rich.table import Table
from rich.text import Text

from pooling_swarm.cli import subjects
from pooling_swarm.cli.members import MemberLog, leaning_of, problems, table
from pooling_swarm.protocol.names import UNKNOWN
from pooling_swarm.results.frames import Frame
from pooling_swarm.results.palette import Colour, colours_of, shade, sureness
from pooling_swarm.results.tables import TraceWriter
from pooling_swarm.results.wording import counted
from pooling_swarm.rules.shared.voting import voting_threshold
from pooling_swarm.scenario import Scenario

_SQUARES_A_LINE = 20
_MOST_SQUARES = 300
_MOST_BARS = 6
_SHADES = '·░▒▓'  # So that a terminal without colour shows the same.


@contextmanager
def live_view(scenario: Scenario, traced: Path | None) -> Iterator[Callable[[Frame], None]]:
    """A function that shows each frame on a terminal, and adds each new round to a trace."""
    trace = TraceWriter(traced, scenario.names) if traced else None
    traced_round = -1
    with ExitStack() as stack:
        screen = None
        if sys.stderr.isatty():
            console = Console(stderr=True)
            screen = stack.enter_context(Live('Starting', console=console, redirect_stdout=False))

        def show(frame: Frame) -> None:
            nonlocal traced_round
            if screen:
                screen.update(render(scenario, frame, console.size, time.monotonic()))
            if trace and frame.beliefs and frame.round > traced_round:
                traced_round = frame.round
                named = (each for each in frame.beliefs.items() if not each[0].startswith(UNKNOWN))
                trace.write(frame.round, named)

        yield show


class Log:
    """What `watch` prints where there is no terminal."""

    def __init__(self) -> None:
        self._parts, self._headline = (MemberLog(), subjects.SubjectLog()), ''

    def print_news(self, frame: Frame) -> None:
        lines = [line for each in self._parts for line in each.lines(frame, time.monotonic())]
        before, self._headline = self._headline, headline(frame)
        if lines or self._headline != before:
            print(f'Round {frame.round}, {self._headline}', *lines, sep='\n', flush=True)


def headline(frame: Frame) -> str:
    state = f'waiting for: {frame.waiting_for}' if frame.waiting_for else 'no decision'
    if frame.only_subjects and not frame.waiting_for:
        state = 'keeping verdicts'
    if frame.decision:
        state = f'decided {frame.decision}'
        state += {None: '', False: ', on their way', True: ', gathered'}[frame.gathered]
    count = len(frame.beliefs)
    return f'{counted(count, "robot")}, {state}' if count else state


def render(
    scenario: Scenario, frame: Frame, size: tuple[int, int] = (80, 24), now: float = 0.0
) -> Group:
    beliefs = list(frame.beliefs.values())
    if not beliefs:
        return Group(
            Text(headline(frame)), *(Text(f'! {each}', 'yellow') for each in frame.problems)
        )
    if frame.subjects:
        return _of_subjects(frame, size, now)
    threshold, colours = voting_threshold(scenario), colours_of(scenario.names)
    squares, marks = Text(), {}
    voters = {each.name for each in frame.members if each.vote}
    votes: Counter[int] = Counter()
    for number, (robot, belief) in enumerate(frame.beliefs.items()):
        best = belief.index(max(belief))
        voting = robot in voters if frame.members else belief[best] > threshold
        votes[best] += voting
        if frame.members:
            marks[robot] = _square(colours, belief, voting, 1)
        elif number < _MOST_SQUARES:
            squares.append(_square(colours, belief, voting, 2))
            squares.append(' ' if (number + 1) % _SQUARES_A_LINE else '\n')
    squares.rstrip()
    means = [sum(column) / len(beliefs) for column in zip(*beliefs, strict=True)]
    bars = Table.grid(padding=(0, 2))
    for h in sorted(sorted(range(len(means)), key=lambda h: -means[h])[:_MOST_BARS]):
        colour = _style(colours[h])
        bar = ProgressBar(len(beliefs), votes[h], 24, complete_style=colour, finished_style=colour)
        name = Text(scenario.names[h], colour)
        bars.add_row(name, bar, f'{votes[h]:>3} votes', f'mean belief {means[h]:.3f}')
    title = Text(f'Round {frame.round}, {headline(frame)}', 'bold')
    if frame.members:
        width, height = size
        if leaning := leaning_of(frame):
            title.append(f'\n{leaning}', 'not bold')
        room = height - len(title.wrap(Console(), width)) - bars.row_count - 3
        return Group(title, '', bars, '', *table(frame, marks, width, room, now))
    return Group(title, '', squares, '', bars, '')


def _of_subjects(frame: Frame, size: tuple[int, int], now: float) -> Group:
    width, height = size
    lines = [Text(f'Round {frame.round}, {headline(frame)}', 'bold')]
    if frame.sightings is None:
        lines.append(Text(subjects.summary(frame)))
    if frame.time_wrong is not None:
        lines.append(Text(subjects.score(frame)))
    lines += [Text(), *problems(frame, max(height // 6, 1), now)]
    lines += subjects.table(frame, width, max(height - len(lines), 1), now)
    for line in lines:
        line.truncate(width, overflow='ellipsis')
    return Group(*lines[:height])


def _square(colours: Sequence[Colour], belief: Sequence[float], voting: bool, width: int) -> Text:
    depth = min(int(sureness(belief) * len(_SHADES)), len(_SHADES) - 1)
    block = '█' if voting else _SHADES[depth]
    return Text.assemble((block * width, _style(shade(colours, belief))))


def _style(colour: Colour) -> Style:
    return Style(color=Color.from_rgb(*colour))
