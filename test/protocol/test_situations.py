"""The seventeen situations, one seed of each. Long ones are shortened here, and the benchmark
plays them whole."""

import pytest
from support import situations as fleet
from support.deployment import MODES
from support.situations import NEW, OLD

pytestmark = [pytest.mark.slow, pytest.mark.parametrize('pooling', MODES)]

# For long runs. Pools still reach every robot twice a second.
SLOW = {'round_rate': 2, 'pools_per_round': 'max'}


def test_a_change_is_wrong_for_under_8_s_and_right_within_30(pooling):
    wrong, right = fleet.a_change(pooling, 1, held=200)
    assert wrong < 8
    assert right < 30


def test_short_visits_withdraw_within_two_and_decide_within_ten(pooling):
    withdrawn, right = fleet.visits(pooling, 1, visitors=None, **SLOW)
    assert withdrawn <= 2
    assert right <= 10


def test_a_long_lone_look_does_not_hold_back_a_change(pooling):
    assert fleet.a_second_looks(pooling, 1, **SLOW) < 45


def test_a_long_lone_look_and_a_stuck_robot_do_not_make_two_witnesses(pooling):
    assert fleet.one_starts_stuck(pooling, 1, **SLOW) == {NEW}


def test_detectors_that_fall_to_chance_empty_the_decision_and_status_says_why(pooling):
    emptied, later, problems = fleet.at_chance(pooling, 1, held=60, lasting=200, **SLOW)
    assert emptied + later < 120
    assert problems[0] == f'the evidence is even between {OLD} and {NEW}'
    assert all(each.startswith('the evidence is too close') for each in problems[1:])


def test_a_truth_that_has_swung_for_long_is_followed_once_it_settles(pooling):
    assert fleet.swings(pooling, 1, lasting=300, **SLOW) < 15


def test_robots_that_look_once_a_minute_are_wrong_for_under_three(pooling):
    assert fleet.rare_looks(pooling, 1, round_rate=1, pools_per_round='max') < 180


@pytest.mark.parametrize('rule', ['tally', 'sprod', 'ledger'])
def test_silent_detectors_are_named_and_the_decision_ends_at_max_age(pooling, rule):
    named, emptied = fleet.silence(pooling, 1, rule=rule, **SLOW)
    assert named
    assert emptied <= 302


@pytest.mark.parametrize(('period', 'gap'), [(5, 0), (10, 0), (5, 20)])
def test_a_stuck_detector_gains_nothing_by_new_names(pooling, period, gap):
    assert NEW not in fleet.new_names(pooling, 1, period, restarts=6, gap=gap, **SLOW)


@pytest.mark.parametrize('signing_off', [False, True])
def test_a_shift_that_relieves_another_decides(pooling, signing_off):
    assert fleet.shift_change(pooling, 1, signing_off) < 45


def test_the_last_of_three_decides_once_two_have_signed_off(pooling):
    assert fleet.two_sign_off(pooling, 1) < 90


def test_each_robot_that_restarts_has_the_verdict_within_5_s_though_nobody_looks(pooling):
    assert fleet.rolling_restart(pooling, 1) < 5


def test_a_carrier_brings_the_verdict_and_its_true_age(pooling):
    answers, errors = zip(*fleet.a_carrier(pooling, 1), strict=True)
    assert answers == (OLD, NEW, NEW)
    assert max(errors) < 1.5


@pytest.mark.parametrize('noise', [0.1, 0.2])
def test_a_steady_truth_is_withdrawn_at_most_once(pooling, noise):
    assert fleet.a_steady_hour(pooling, 1, noise, held=300, **SLOW) <= 1


def test_errors_that_last_are_seldom_acted_on(pooling):
    assert fleet.lasting_errors(pooling, 1, held=900, **SLOW) == (OLD, 0)


def test_detectors_that_were_wrong_long_ago_still_follow_a_change(pooling):
    assert fleet.old_faults(pooling, 1, held=600, **SLOW) < 90


def test_memory_stays_flat_through_restarts_under_new_names(pooling):
    _, objects = fleet.many_restarts(pooling, 1, restarts=200, **SLOW)
    assert objects < 1.25
