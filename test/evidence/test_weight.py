"""The weight that a robot learns for itself."""

import math

import numpy as np
import pytest

from pooling_swarm import Scenario
from pooling_swarm.evidence import weight
from pooling_swarm.rules.tally.keys import limits_of


def percent_after(named, leanings=None, ratio=1.0, limits=None):
    """Observations of three hypotheses, against a leaning that is the first unless given."""
    habits, run = [0.0] * weight.HABITS, [0.0] * 3
    for each, leaning in zip(named, leanings or [0] * len(named), strict=True):
        shares = each if isinstance(each, tuple) else 60 * np.eye(3)[each]
        weight.note_observation(habits, run, shares, leaning)
    return weight.percent_for_observations(habits, limits or weight.Limits(ratio, 0.5))


def defined(lengths, observations, ratio=1.0):
    lengths = np.minimum(lengths, 30)
    p = min(0.5, (lengths.sum() + 1) / (observations + 2))
    d = ((lengths**2).sum() + 1) / (lengths.sum() + 1) * (1 - p) / (1 + p)
    return round(100 * min(1, math.log(1 / p) / (d * math.log(1 + 1 / ratio))))


@pytest.mark.parametrize('ratio', [0.25, 1, 2])
@pytest.mark.parametrize(
    ('lengths', 'between'),
    [([10], 20), ([5, 9, 2], 6), ([30], 100), ([200], 9), ([8, 8], 1), ([1, 1, 1], 1), ([4], 1)],
)
def test_the_weight_follows_from_the_lengths_of_the_episodes(lengths, between, ratio):
    named = [each for length in lengths for each in [1] * length + [0] * between]
    assert percent_after(named, ratio=ratio) == defined(lengths, len(named), ratio)


def test_a_new_detector_and_one_that_never_errs_have_full_weight():
    assert percent_after([]) == percent_after([0] * 100) == 100


def test_independent_errors_cost_nothing_and_lasting_ones_most_of_the_weight():
    named = (np.random.default_rng(1).random(1000) < 0.2).astype(int)
    assert percent_after(named) == 100
    assert percent_after(named[:100].repeat(10)) < 40


@pytest.mark.parametrize('bounds', [{}, {'false_alarm': 0.05, 'recall': 0.3}])
def test_the_independent_misses_of_a_faint_thing_cost_no_weight_but_lasting_ones_do(bounds):
    limits = limits_of(Scenario(hypotheses='fire,smoke,none', simulated_sensors=False, **bounds))
    named = (np.random.default_rng(1).random(2000) < 0.7).astype(int)
    assert percent_after(named, limits=limits) > 90
    assert percent_after(named[:200].repeat(10), limits=limits) < 60


def test_an_episode_counts_only_once_the_robot_comes_back():
    assert percent_after([0] * 9 + [1] * 20) == 100
    assert percent_after([0] * 9 + [1] * 20 + [0]) == defined([20], 30) == 16


def test_an_episode_may_wander_among_the_rivals():
    assert percent_after([1, 2] * 10 + [0] * 10) == defined([20], 30)


def test_a_run_that_the_leaning_goes_over_to_was_a_change_and_no_episode():
    named = [0] * 9 + [2] * 3 + [1] * 20
    assert percent_after([*named, 0], [0] * 30 + [1, 1, 0]) == 100


def test_with_no_leaning_an_observation_is_counted_but_is_no_error():
    assert percent_after([1] * 20 + [1] * 10 + [0], [-1] * 20 + [0] * 11) == defined([10], 31)


def test_a_tie_among_rivals_is_one_error_and_a_tie_with_the_leaning_ends_the_episode():
    assert percent_after([(0, 30, 30)] * 20 + [(30, 30, 0)] * 10) == defined([20], 30)


def test_no_detector_loses_all_its_weight():
    assert percent_after(([1] * 30 + [0]) * 9, ratio=1e-9) == 1


def percent_for(*sites):
    habits = [0.0] * weight.HABITS
    for values in sites:
        site = [0.0] * weight.OF_A_SITE
        for value in values:
            weight.note_measurement(habits, site, value)
    return weight.percent_for_measurements(habits)


def test_measurements_in_a_row_that_are_alike_count_for_less():
    # Their scatter is 1.5, and half the square of their one step is 0.5.
    assert percent_for([0, 0, 0, 1, 1, 1]) == round(100 / (2 * 1.55 / 0.55 - 1)) == 22
    assert percent_for([0, 1, 0, 1, 0, 1]) == percent_for([]) == 100


def test_independent_measurements_keep_their_weight_whatever_the_sites_qualities():
    draw = np.random.default_rng(1)
    assert percent_for(draw.normal(0.2, 0.1, 2000), draw.normal(0.8, 0.1, 2000)) > 90


def test_one_change_of_quality_is_soon_forgotten():
    values = np.random.default_rng(1).normal(np.repeat([0.3, 0.7], 2000), 0.1)
    assert percent_for(values) > 85


def test_only_the_last_twenty_measurements_make_the_mean_that_scatter_is_taken_about():
    habits, site = [0.0] * weight.HABITS, [0.0] * weight.OF_A_SITE
    for value in [0] * 50 + [1]:
        weight.note_measurement(habits, site, value)
    assert site[1] == pytest.approx(1 / 21)


def test_a_frame_that_names_one_rival_by_a_single_share_is_a_whole_error():
    assert percent_after([(0, 1, 0)] * 20 + [0] * 10) == defined([20], 30)
