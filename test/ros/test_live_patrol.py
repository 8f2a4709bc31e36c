"""`run` and `watch` where there are subjects."""

import json
import re
import signal

import pytest
from diagnostic_msgs.msg import DiagnosticArray, KeyValue
from nav_msgs.msg import MapMetaData, OccupancyGrid
from support.browser import expect, tab
from support.forks import cli
from support.helpers import COMMAND
from support.link_lab import loopback_keys

from pooling_swarm.ros.topics import LATCHED

DOORS = ''.join(f'door_{n}: {{x: {5 * n}, y: 0, radius: 0.5}}\n' for n in range(3))


@pytest.fixture
def places(tmp_path):
    (file := tmp_path / 'doors.yaml').write_text(DOORS)
    return file


def patrol(places, *flags):
    quick = ['--robots', 2, '--risk', 0.25, '--detector-error', 0.02, '--spell-length', 0]
    return ['run', 'warehouse', '--places', places, '--noise', 0, '--json', *quick, *flags]


@pytest.mark.parametrize(('noise', 'share'), [(0, 'time_right'), (1, 'time_wrong')])
def test_robots_that_stay_at_two_of_three_doors_know_two_thirds(places, noise, share):
    """A detector that always errs makes the same share wrong."""
    result = cli(*patrol(places, '--movement', 'stay', '--max-rounds', 48, '--noise', noise))
    record = json.loads(result.stdout)
    assert 0 < record[share] <= 2 / 3 + 1e-9
    assert record['time_right'] + record['time_wrong'] == record[share]
    assert ('door_1: wrong' in result.stderr) == bool(noise)
    assert set(re.findall('door_2: ([a-z ]+)', result.stderr)) == {'never seen'}
    assert 'WARN' not in result.stderr


def test_explore_sends_a_robot_to_the_third_door_and_ctrl_c_gives_the_shares(fork, probe, places):
    run = fork(*patrol(places, '--movement', 'explore', '--patrol-speed', 5))
    while not re.search('door_2: (clear|blocked);', probe.line(run.stderr, 'door_2', 120)):
        pass
    run.send_signal(signal.SIGINT)
    record = json.loads(run.stdout.read())
    assert (run.wait(60), record['warming_up'], record['time_wrong']) == (130, True, 0)
    assert record['time_right'] > 0


def test_runs_page_names_the_broken_detector(fork, probe, places, browser):
    flags = ['--robots', 4, '--lying-fraction', 0.25, '--patrol-speed', 50, '--seed', 1, '--web', 0]
    run = fork(*patrol(places, *flags))
    with tab(browser, probe.line(run.stderr, 'http://').split()[-1]) as page:
        expect(page.locator('#problems')).to_contain_text('/robot_3 disagrees', timeout=120_000)
        expect(page.locator('#map .robot')).to_have_count(4)
        run.send_signal(signal.SIGINT)
        expect(page.locator('#stopped')).to_be_visible()
    assert 'Traceback' not in run.communicate(timeout=60)[1]


@pytest.mark.parametrize('way', ['coordinator', 'gossip', 'udp'])
def test_a_late_watch_has_the_robots_verdicts(
    way, node, start, probe, swarm, places, tmp_path, browser
):
    """Under the default keys a dozen looks decide nothing, and only the robots are told others."""
    common = {'robots': 2, 'hypotheses': '[clear, blocked]'}
    keys = common | {'places': places, 'evidence_interval': 0, 'risk': 0.1, 'detector_error': 0.02}
    keys |= loopback_keys(tmp_path) if way == 'udp' else {'pooling': way}
    for name in 'ab':
        node('robot', name, **keys)
    if way == 'coordinator':
        node('coordinator', **common)
    outlet = probe.matched_publisher(f'{swarm}/a/observation', KeyValue)
    looks = [('door_0', 'blocked')] * 12 + [('[/tag]', 'clear'), ('[/tag]', 'blocked')]
    for subject, seen in looks:
        outlet.publish(KeyValue(key=subject, value=seen))
    heard = probe.heard(f'{swarm}/b/verdicts', DiagnosticArray)
    probe.until(lambda: heard and 'blocked' in [each.message for each in heard[-1].status])
    if way == 'coordinator':  # As when `watch` runs on another machine.
        places.unlink()

    floor = MapMetaData(resolution=10.0, width=2, height=1)
    maps = probe.create_publisher(OccupancyGrid, f'{swarm}/a/map', LATCHED)
    maps.publish(OccupancyGrid(info=floor, data=[0, 100]))
    flags = [f'--{key}={value}' for key, value in keys.items() if way == 'udp']
    command = [*COMMAND, 'watch', '--swarm', swarm, *flags]
    with (log := tmp_path / 'watch.txt').open('w') as file:
        start([*command, '--web', 0], stdout=file, stderr=file)
    one = start([*command, '--subject', 'door_0'])
    awaited = {'door_0: blocked;', 'door_2: never seen', '[/tag]: ', '2 robots, keeping verdicts'}
    probe.until(lambda: all(each in log.read_text() for each in awaited))
    with tab(browser, re.search(r'http://\S+', log.read_text())[0]) as page:
        expect(page.locator('#reason')).to_contain_text('door_0 is blocked')
        expect(page.locator('.tracks li')).to_contain_text(f'{swarm}/a')
        expect(page.locator('#map .place')).to_have_count(3)
        expect(page.locator('#map image')).to_have_count(int(way != 'udp'))
    assert probe.line(one.stdout, f'{swarm}/a: 12 observations').endswith('100% blocked\n')
    one.send_signal(signal.SIGINT)
    ending = one.communicate(timeout=60)
    assert 'door_2' not in ending[0]
    assert 'Traceback' not in ending[1]
