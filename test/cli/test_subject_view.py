"""How `watch` and `run` show subjects."""

import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from pooling_swarm import Scenario
from pooling_swarm.cli.subjects import SubjectLog
from pooling_swarm.cli.view import render
from pooling_swarm.evidence.verdict import Verdict
from pooling_swarm.results.frames import Frame, Sighting, Subject

CLEAR = Verdict('clear', 'clear', 4.0, 2, 20, 1.0, '')
TORN = Verdict(None, 'blocked', 1.0, 2, 9, 0.4, 'newer evidence contradicts the older')


def frame_of(subjects, **more):
    return Frame(7, {'/ann': (0.5, 0.5)}, '', '', subjects=subjects, only_subjects=True, **more)


def screen(frame, width, height, now=0):
    console = Console(record=True, width=width)
    console.print(render(Scenario(), frame, (width, height), now))
    lines = console.export_text().splitlines()
    assert len(lines) <= height
    assert max(map(cell_len, lines)) <= width
    return '\n'.join(lines)


def test_many_subjects_take_turns_and_a_contested_one_stays_first():
    doors = [Subject(f'door_{n}', 'answered', CLEAR) for n in range(200)]
    frame, seen = frame_of([*doors, Subject('[/門]', 'contested', TORN)], problems=['amiss']), set()
    for now in range(0, 40, 4):
        text = screen(frame, 80, 24, now)
        assert '201 subjects: 1 contested, 200 answered' in text
        assert re.search(r'! amiss\n\n\[/門\] +contested: blocked\?', text)
        assert 'waiting' not in text
        assert 'decision' not in text
        seen.update(re.findall(r'(door_\d+) +clear', text))
    assert seen == {each.name for each in doors}


@pytest.mark.parametrize('size', [(20, 5), (1, 1), (200, 60)])
@pytest.mark.parametrize('count', [1, 30, 500])
def test_it_keeps_within_any_terminal(size, count):
    subjects = [Subject(f'{n}' * 60, 'contested', TORN) for n in range(count)]
    screen(frame_of(subjects, problems=['amiss ' * 30] * 9), *size)


def test_one_subject_shows_why_and_who_saw_what():
    sightings = [Sighting('/bo', 8, 3.2, {'clear': 0.25, 'blocked': 0.75})]
    text = screen(frame_of([Subject('gate', 'contested', TORN)], sightings=sightings), 80, 24)
    assert 'gate: contested: blocked?; newer evidence contradicts the older' in text
    assert '/bo: 8 observations, the last 3 s ago; 75% blocked, 25% clear' in text


def test_plain_lines_tell_a_verdict_only_when_it_changes():
    log = SubjectLog()
    steps = [('answered', CLEAR), ('answered', CLEAR._replace(age=9.0)), ('contested', TORN)]
    said = [log.lines(frame_of([Subject('gate', *step)]), 0) for step in steps]
    assert said[:2] == [['  gate: clear; 20 observations by 2 robots, 4 s ago'], []]
    assert said[2][0].startswith('  gate: contested')
