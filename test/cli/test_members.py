"""How `watch` shows robots by name."""

import re

from rich.console import Console
from support.helpers import read_csv

from pooling_swarm import Scenario
from pooling_swarm.cli import run_command
from pooling_swarm.cli.members import MemberLog
from pooling_swarm.cli.view import live_view, render
from pooling_swarm.protocol.health import Member
from pooling_swarm.results.frames import Frame


def frame_of(members, problems=()):
    beliefs = {each.name: (0.99, 0.01) for each in members}
    return Frame(7, beliefs, 'H1', '', members=members, problems=problems)


def test_a_small_terminal_shows_a_hundred_robots_in_turns_and_problems_always():
    members = [
        Member(f'/robot_{n}', 'H1', 1.0, 0.9, ['is [/stuck]'] * (n == 77)) for n in range(100)
    ]
    frame, seen = frame_of(members, ['too many robots']), []
    for now in range(0, 16, 4):
        console = Console(record=True, width=80)
        console.print(render(Scenario(), frame, (80, 24), now))
        text = console.export_text()
        assert len(text.splitlines()) <= 24
        assert '! too many robots\n! /robot_77 is [/stuck]\n' in text
        seen += re.findall(r'(/robot_\d+) +H1 +1\.00 +90%', text)
    assert sorted(seen) == sorted(each.name for each in members)


def test_plain_lines_tell_changes_at_once_and_figures_now_and_then():
    log, ann = MemberLog(), Member('/ann', '', 1.0, None, [])

    def lines(now, members, problems=()):
        return [line.strip() for line in log.lines(frame_of(members, problems), now)]

    assert lines(0, [ann]) == ['/ann: vote -, 1.00 obs/s, agrees -']
    assert lines(1, [ann._replace(rate=2.0)], ['9 live']) == ['problem: 9 live']
    ann = Member('/ann', 'H1', 2.0, 0.1, ['disagrees'])
    assert lines(2, [ann], ['10 live']) == ['/ann: vote H1, 2.00 obs/s, agrees 10%; disagrees']
    assert (lines(9, [ann]), len(lines(10, [ann]))) == ([], 1)
    assert lines(11, []) == ['/ann: gone']


def test_with_no_decision_it_shows_what_the_swarm_and_each_robot_lean_to():
    members = [Member(f'/robot_{n}', '', 1.0, None, [], 'H2', 0.4) for n in range(100)]
    beliefs = {each.name: (0.5, 0.5) for each in members}
    why = '0 agree, need 90; newer evidence contradicts the older; H2 is 45% of the way'
    frame = Frame(7, beliefs, '', why, members=members, leaning='H2', progress=0.45)
    console = Console(record=True, width=80)
    console.print(render(Scenario(), frame, (80, 24)))
    screen, lines = console.export_text(), '\n'.join(MemberLog().lines(frame, 0))
    assert len(screen.splitlines()) <= 24
    assert 'newer evidence contradicts' in screen
    for text in (screen, lines):
        assert 'the swarm leans to H2, 45% of the way' in text
        assert re.search(r'/robot_0(: vote)? +H2\? 40%', text)


def test_simulate_names_the_keys_that_its_rule_does_not_use(capsys, tmp_path):
    (tmp_path / 'lab.yaml').write_text('alpha: 0.2')
    flags = ['simulate', f'{tmp_path}/lab.yaml', '--robots=3', '--runs=1', '--max-rounds=2']
    for rule, said in (('tally', 'rule tally does not use alpha\n'), ('sprod', '')):
        assert run_command([*flags, '--rule', rule]) == 0
        assert capsys.readouterr().err == said


def test_a_trace_leaves_out_a_robot_until_its_name_is_known(tmp_path):
    with live_view(Scenario(), tmp_path / 'trace.csv') as show:
        show(Frame(1, {'/ann': (0.5, 0.5), '/unknown_3014da54': (0.5, 0.5)}, '', ''))
    assert [row['robot'] for row in read_csv(tmp_path / 'trace.csv')] == ['/ann']
