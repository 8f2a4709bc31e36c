"""What a replay says of rules and of detectors, on bags whose answers are known."""

import json
import random
import sys
from math import nan

import pytest
from PIL import Image
from support.bags import NAMES, START, detectors, noisy, write_bag

from pooling_swarm import Scenario
from pooling_swarm.cli import run_command
from pooling_swarm.errors import InputError
from pooling_swarm.protocol import robot_for
from pooling_swarm.recordings import report
from pooling_swarm.recordings.replay import replay as play
from pooling_swarm.results.palette import colours_of


@pytest.fixture
def replay(tmp_path):
    def replay(readings, rules=None, **keys):
        bag = write_bag(tmp_path / f'bag{len(list(tmp_path.iterdir()))}', readings)
        return play([bag], keys, rules).as_dict()

    return replay


def column(result, name):
    return [each[name] for each in result['detectors']]


@pytest.mark.parametrize('keys', [{}, pytest.param({'link': 'topics'}, marks=pytest.mark.slow)])
def test_each_rule_decides_and_only_tally_follows_a_change(replay, keys):
    says = noisy(0.1, lambda time: int(time < 40))
    result = replay(detectors(6, 72, 2, says), 'tally,ledger', **keys)
    tally, ledger = result['rules']
    assert (tally['first_decision'], tally['decision']) == ('blocked', 'clear')
    assert 40 < tally['seconds'] < 72
    assert (ledger['decision'], ledger['changes']) == ('blocked', 0)
    assert 0 < ledger['seconds'] < tally['first_seconds'] < 20


def test_a_lone_robot_decides_when_bayes_says(replay):
    # At odds of 7 to 3 each, the ninth observation is the first to pass 999 to 1.
    result = replay(detectors(1, 20, 1, noisy(0)), 'ledger:alpha=0.3', hypotheses=NAMES)
    assert 8 <= result['rules'][0]['seconds'] <= 8.3
    assert column(result, 'agreement') == [None]


def test_even_evidence_leaves_tally_undecided(replay):
    [tally] = replay(detectors(4, 30, 1, lambda robot, time: NAMES[robot % 2]))['rules']
    assert (tally['name'], tally['decision'], tally['seconds']) == ('tally', None, None)


@pytest.mark.parametrize('topic', ['likelihood', 'measurement'])
def test_the_robots_count_exactly_what_one_told_everything_would(replay, topic):
    draws, gap = random.Random(1), nan if topic == 'measurement' else -1
    times = sorted(draws.randrange(30_000) / 1000 + 0.0001 * draws.random() for _ in range(400))
    values = [[draws.choice([0.2, 0.7, gap]) for _ in NAMES] for _ in times]
    robot = robot_for('/a', Scenario(robots=1))
    for time, each in zip(times, values, strict=True):
        getattr(robot, f'on_{topic}')(each, time)
    readings = [
        (t, f'/a/{topic}', 'Float64MultiArray', v) for t, v in zip(times, values, strict=True)
    ]
    assert 25 < replay(readings)['rules'][0]['counted'] == robot.observations < 70


def test_a_detector_is_known_by_its_rate_its_agreement_and_its_errors(replay):
    def says(robot, time):
        tick = int(time * 10 + 1e-6)
        wrong = [False, tick % 10 == 3, 40 <= tick % 200 < 100, True, False, False, False]
        return NAMES[wrong[robot]]

    slow = [(time, '/slow/evidence', 'String', 'clear') for time in range(0, 60, 2)]
    result = replay(sorted([*detectors(7, 60, 10, says), *slow]), 'sprod')
    assert column(result, 'observations') == [600] * 7 + [30]
    assert column(result, 'rate') == pytest.approx([10] * 7 + [0.5])
    assert column(result, 'agreement') == pytest.approx([1, 0.9, 0.7, 0, 1, 1, 1, 1])
    assert column(result, 'error_seconds')[:4] == pytest.approx([None, 0.1, 6, 59.9])


def test_robots_that_never_look_together_are_judged_by_the_last_visits_of_the_others(replay):
    def agreement(apart):
        readings = [
            (
                apart * n + tick / 30,
                f'/r{n % 4}/observation',
                'KeyValue',
                ('door', NAMES[n % 4 < 3]),
            )
            for n in range(12)
            for tick in range(90)
        ]
        return column(replay(readings), 'agreement')

    assert agreement(30) == [1, 1, 1, 0]
    assert agreement(900) == [None] * 4


def test_the_figures_do_not_depend_on_how_much_is_read_at_once(replay, monkeypatch):
    readings = list(detectors(4, 20, 3, noisy(0.4)))
    whole = replay(readings, 'sprod')
    monkeypatch.setattr('pooling_swarm.recordings.store._BATCH', 7)
    assert replay(readings, 'sprod') == whole


def test_one_fast_broken_detector_of_three_discredits_only_itself(replay):
    broken = [(tick / 30, '/z/evidence', 'String', 'clear') for tick in range(600)]
    result = replay(sorted([*detectors(2, 20, 1, noisy(0)), *broken]), 'sprod')
    assert column(result, 'agreement') == [1, 1, 0]


@pytest.mark.slow
def test_measurements_choose_the_best_site_and_show_a_biased_robot(replay):
    draws = random.Random(1)

    def measures(robot, time):
        site = int((robot + time // 10) % 3 == 0)  # The better is visited half as much.
        value = draws.gauss((40, 75)[site] + 15 * (robot == 4), 2)
        return [value if each == site else nan for each in range(2)]

    readings = detectors(5, 90, 2, measures, 'Float64MultiArray', 'measurement')
    result = replay(readings, 'tally,sprod', quality_range=[0, 100])
    assert [each['decision'] for each in result['rules']] == ['H2', 'H2']
    assert column(result, 'bias') == pytest.approx([0, 0, 0, 0, 15], abs=2)
    assert column(result, 'agreement') == pytest.approx([1, 1, 1, 1, 0], abs=0.1)


def test_a_measurement_is_not_judged_by_one_robot_where_a_third_will_come(replay):
    visits = [('/z', 0.9), ('/b', 0.5), ('/c', 0.5), ('/b', 0.5), ('/z', 0.9)]
    readings = [
        (10 * n, f'{robot}/measurement', 'Float64MultiArray', [value, nan])
        for n, (robot, value) in enumerate(visits)
    ]
    assert column(replay(readings), 'agreement') == [1, 1, 0]
    assert column(replay(readings[:2]), 'agreement') == [0, None]


@pytest.mark.parametrize(
    ('said', 'hypotheses', 'decision'),
    [
        ([('String', 'Red'), ('String', ' red'), ('String', 'blue')], ['blue', 'Red'], 'Red'),
        ([('String', 'red')], ['red', 'other'], 'red'),
        ([('String', '02'), ('String', '02'), ('String', '01')], ['01', '02'], '02'),
        ([('String', 'H3')], ['H1', 'H2', 'H3'], 'H3'),
        ([('Bool', True), ('UInt8', 1)], ['false', 'true'], 'true'),
        ([('Int32', 15), ('Classification', ('15', 0.9)), ('Int8', 2)], ['2', '15'], '15'),
        ([('Float32MultiArray', [0, 0, 1]), ('Int8', 2)], ['0', '1', '2'], '2'),
        ([('Float32MultiArray', [0, 0, 1]), ('String', 'h3')], ['H1', 'H2', 'H3'], 'H3'),
        ([('Detection2DArray', ('cat', 0.9))], ['cat', 'other'], 'cat'),
        ([('Detection2DArray', e) for e in (('cat', 0.9), None, None)], ['cat', 'none'], 'none'),
    ],
)
def test_the_bag_gives_the_hypotheses(replay, said, hypotheses, decision):
    readings = [(t, f'/r{n}/evidence', *each) for t in range(20) for n, each in enumerate(said)]
    result = replay(readings, 'ledger')
    assert (result['hypotheses'], result['rules'][0]['decision']) == (hypotheses, decision)


@pytest.mark.parametrize(
    'said',
    [
        [('String', 'red'), ('Float32MultiArray', [0, 1])],
        [('String', 'red'), ('Int8', 1)],
        [('Bool', True), ('Int8', 2)],
        [('Int8', 2), ('Float32MultiArray', [0, 1])],
        [('String', '')],
        [('String', f'frame {n}') for n in range(200)],
    ],
)
def test_hypotheses_that_are_unclear_are_not_guessed(replay, said):
    with pytest.raises(InputError, match='give --hypotheses'):
        replay([(0, '/a/evidence', *each) for each in said])


def test_what_a_robot_would_drop_is_reported(replay):
    readings = [(t, '/a/evidence', 'String', 'fog' if t % 4 else 'clear') for t in range(8)]
    result = replay(readings, hypotheses=NAMES)
    assert (column(result, 'observations'), column(result, 'dropped')) == (
        [2],
        [{'unknown name': 6}],
    )
    assert "'fog' is not one of" in result['warnings'][0]
    with pytest.raises(InputError, match='no reading that a robot would take'):
        replay(readings, hypotheses=3)


def test_a_simulation_s_scenario_will_do_and_what_is_not_played_is_said(replay):
    keys = {'world': 'arena', 'robots': 6, 'stuck_fraction': 0.5, 'truth': 'H2', 'lockstep': True}
    result = replay(detectors(4, 20, 1, noisy(0)), 'tally', **keys)
    assert (result['robots'], result['rules'][0]['decision']) == (6, 'blocked')
    assert [each.split()[0] for each in result['warnings']] == ['world,', 'robots']


@pytest.mark.parametrize('key', ['hypotheses=3', 'world=arena', 'crash_rate=0.5', 'trim=0.1'])
def test_a_rule_cannot_bring_a_key_that_would_not_be_played(replay, key):
    with pytest.raises(InputError, match='cannot vary'):
        replay(detectors(2, 2, 1, noisy(0)), f'tally:{key}')


def test_a_radio_that_loses_everything_prevents_a_decision(replay):
    result = replay(detectors(4, 20, 1, noisy(0)), 'tally,tally:message_loss=1')
    assert [each['decision'] for each in result['rules']] == ['blocked', None]


@pytest.mark.parametrize('stray', [-START / 1e9, -1e8, 1e9])
def test_a_clock_that_was_set_is_named_and_not_counted(replay, stray):
    present = list(detectors(8, 30, 1, noisy(0)))
    result = replay([*((stray, *rest) for _, *rest in present[:8]), *present])
    assert 3 < result['rules'][0]['seconds'] < 7
    assert (result['start'], result['duration']) == (START / 1e9, 29.875)
    assert ['a clock was set' in each for each in result['warnings']] == [True]


def test_a_silence_of_months_is_not_waited_for(replay):
    later = [(1e7 + time, *rest) for time, *rest in detectors(3, 20, 1, noisy(0))]
    [tally] = replay([(0, '/robot_0/evidence', 'String', 'clear'), *later])['rules']
    assert 1e7 < tally['seconds'] < 1e7 + 20


def test_fast_frames_are_averaged_under_tally_and_skipped_under_other_rules(replay):
    # The frame that opens each interval is the only wrong one.
    readings = detectors(3, 40, 5, lambda robot, time: NAMES[time % 1 > 0.19])
    result = replay(readings, 'tally:detector_error=0.3,ledger')
    assert [each['decision'] for each in result['rules']] == ['blocked', 'clear']
    assert [each['counted'] for each in result['rules']] == pytest.approx([120, 120], abs=4)


def test_empty_frames_that_count_for_nothing_are_pointed_out(replay):
    says = lambda robot, time: None if time % 5 else ('cat', 0.9)  # noqa: E731
    readings = list(detectors(1, 20, 1, says, 'Detection2DArray'))
    [warning] = replay(readings, hypotheses=['cat', 'dog'])['warnings']
    assert warning.startswith('16 frames are empty')
    assert '--absent' in warning
    result = replay(readings, absent='clear')
    assert (result['hypotheses'], result['warnings']) == (['cat', 'clear'], [])


@pytest.mark.slow
def test_thinning_a_long_recording_s_quiet_rounds_leaves_its_decisions_as_they_were(replay):
    readings = detectors(4, 700, 1, noisy(0.05, lambda time: int(time < 300)))
    thinned, whole, forgetful = replay(readings, 'sprod,sprod:round_rate=10,sprod:forgetting=0.01')[
        'rules'
    ]
    # As much evidence again undoes what came before, so the change shows at about 600 s.
    assert thinned['decision'] == whole['decision'] == 'clear'
    assert thinned['first_seconds'] == whole['first_seconds']
    assert thinned['seconds'] == pytest.approx(whole['seconds'], abs=1)
    assert 400 < thinned['thinned_seconds'] < 700 - 60 - 75 - 60
    assert whole['thinned_seconds'] == forgetful['thinned_seconds'] == 0


@pytest.mark.slow
def test_the_command_reports_plots_and_repeats_itself(tmp_path, capsys):
    says = noisy(0.1, lambda time: int(time < 20))
    bag, picture = write_bag(tmp_path / 'bag', detectors(8, 50, 2, says)), tmp_path / 'plot.png'
    (tmp_path / 'swarm.yaml').write_text('hypotheses: [clear, blocked, $\\unseen$]')
    command = ['replay', str(bag), str(tmp_path / 'swarm.yaml'), '--rules', 'tally,sprod']
    assert run_command([*command, '--json']) == 0
    tally, _ = json.loads(capsys.readouterr().out)['rules']
    assert run_command([*command, '--out', str(picture)]) == 0
    assert f'| tally | clear | {tally["seconds"]:.1f} s | blocked at' in capsys.readouterr().out
    image, (clear, blocked) = Image.open(picture).convert('RGB'), colours_of(NAMES)
    for left, commoner, rarer in ((0.2, blocked, clear), (0.65, clear, blocked)):
        strip = image.crop((left * image.width, 0, (left + 0.1) * image.width, image.height))
        pixels = {colour: count for count, colour in strip.getcolors(2**24)}
        assert pixels[commoner] > 2 * pixels.get(rarer, 0)


def test_without_rosbags_the_command_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, 'rosbags', None)
    assert run_command(['replay', 'bag']) == 1
    assert "pip install 'rosbags" in capsys.readouterr().err


@pytest.mark.parametrize('keys', [{'graph': 'ring', 'graph_churn': 0.1}, {'floor': 'stripe'}])
def test_no_key_of_a_world_brings_that_world_back(replay, keys):
    readings = list(detectors(4, 10, 1, noisy(0)))
    assert replay(readings, 'sprod', **keys)['rules'] == replay(readings, 'sprod')['rules']


def test_a_detector_s_labels_stay_text_in_the_report(tmp_path):
    bag = write_bag(tmp_path / 'bag', detectors(1, 9, 1, lambda *_: '_a_b|<i>[c](d)'))
    text = report.text(play([bag], {}, 'ledger'))
    assert text.count(r'\_a_b\|\<i>[c]\(d)') == 3
