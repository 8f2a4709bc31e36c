"""The bounds that spare a reading most of its work: they must hold, and be tight enough to help."""

import math

import numpy as np
import pytest
from support.plain_verdict import PlainReading
from support.records import judge, looks, terms

from pooling_swarm.evidence import bets, qualities, reading
from pooling_swarm.evidence.bets import Wagers, log_wealth, most_log_wealth
from pooling_swarm.evidence.verdict import Judgement


@pytest.mark.parametrize('error', [0.1, 0.5, 2 / 3])
@pytest.mark.parametrize('backed', [0, 3, 40, 200])
@pytest.mark.parametrize(('against', 'excusable'), [(0, 0), (5, 0), (2, 2), (60, 60), (90, 30)])
def test_the_bounds_on_a_wealth_are_above_it_and_near_it(error, backed, against, excusable):
    """The first robot is left out, so its looks count for nothing, and the last may be excused."""
    bet = terms(detector_error=error).answer[0]
    wins, losses, shares = map(np.array, bet[:3])
    gains = backed * wins + against * losses
    each = np.logaddexp(gains, gains - excusable * losses + math.log(0.001))
    wealth, slack = np.logaddexp.reduce(each + np.log(shares)), 2 if excusable else 0.15
    quick, tight = (most_log_wealth(bet, backed, against, excusable, e) for e in (999, -999))
    assert each.max() <= quick <= each.max() + slack + 1e-9
    assert wealth <= tight <= wealth + slack + 1e-9
    wagers = Wagers([1e6, backed, 0, 0], [0, 0, against - excusable, excusable], [0.0], [0.0])
    assert against > 2 * excusable or log_wealth(bet, wagers, 4) <= tight


BOUNDS = [(0.5, 0.02, 0.05), (0.8, 0.6, 0.05), (0.8, 0.9, 0.9), (0.9, 0.95, 0.02)]


@pytest.mark.parametrize(('error', 'false_alarm', 'recall'), BOUNDS)
@pytest.mark.parametrize('absent', ['H1', 'H2', 'H3'])
class TestUnanimousLooks:
    """These gain the most that any can, so a ceiling that is too low would miss them."""

    @pytest.fixture
    def keys(self, error, absent, false_alarm, recall):
        return {
            'detector_error': error,
            'absent': absent,
            'false_alarm': false_alarm,
            'recall': recall,
        }

    def test_they_give_an_answer_just_as_their_wealth_passes_the_bar(self, keys):
        plain = PlainReading([looks([0] * 150, every=0)], 3, 0, 1, **keys)
        wealth = min(plain.wealth(1, 0, rival) for rival in (1, 2))

        def answer_at(bar):
            stated = terms(3, **keys)._replace(risk=3 * math.exp(-bar))
            return Judgement([[0, 0, 0, 150, 150, 0, 150, 0, 0]], 1, 0, stated, None, 0.0).answer

        assert (answer_at(wealth - 1e-6), answer_at(wealth + 1e-6)) == (0, -1)

    @pytest.mark.parametrize('h', [0, 1])
    def test_they_raise_doubt_just_as_it_passes_one_over_the_risk(self, keys, h):
        plain = PlainReading([looks([2] * 60, every=0)], 3, 0, 1, **keys)
        doubt = plain.wealth(1, 2, h, doubting=True)

        def stands_at(limit):
            older = [-1, -1, 0, 1e7, 1e7, 0, *(1e7 * np.eye(3)[h])]
            blocks = [[0, 0, 0, 60, 60, 0, 0, 0, 60], older]
            stated = terms(3, **keys)._replace(risk=math.exp(-limit))
            return Judgement(blocks, 1, 0, stated, None, 0.0, h).answer == h

        assert (stands_at(doubt - 1e-6), stands_at(doubt + 1e-6)) == (False, True)


@pytest.fixture
def wealths(monkeypatch):
    """Each wealth and each bound on one that is worked out."""
    worked_out = []

    def counting(function):
        return lambda *arguments: (worked_out.append(function.__name__), function(*arguments))[1]

    for module in (reading, qualities):
        monkeypatch.setattr(module, 'log_wealth', counting(bets.log_wealth))
    monkeypatch.setattr(reading, 'most_log_wealth', counting(most_log_wealth))
    return worked_out


def noisy(share, robots=8, count=200, hypotheses=2):
    draw = np.random.default_rng(1)
    named = (1 + (draw.random((robots, count)) < share)) % hypotheses
    return [looks(each, end=-robot / 10) for robot, each in enumerate(named)]


def test_evidence_that_could_not_pass_the_bar_needs_no_wealth(wealths):
    assert judge([looks([1] * 999), looks([1] * 5, end=-0.5)]).answer == -1
    assert wealths == []


@pytest.mark.parametrize(
    ('errors', 'answer', 'most', 'most_bounds'),
    [(0, 1, 1, 15), (0.1, 1, 5, 35), (0.3, 1, 18, 70), (0.5, -1, 25, 130)],
)
@pytest.mark.parametrize('max_age', [0, 300])
def test_few_of_over_a_hundred_steps_need_a_wealth(
    wealths, errors, answer, most, most_bounds, max_age
):
    judgement = judge(noisy(errors), max_age=max_age)
    assert len(judgement.reading.blocks) > 100
    assert judgement.answer == answer
    assert wealths.count('log_wealth') <= most
    assert wealths.count('most_log_wealth') <= most_bounds


def test_a_leaning_is_not_sought_among_hypotheses_that_nobody_has_named(wealths):
    judgement = judge(noisy(0, robots=2, count=3, hypotheses=10), hypotheses=10)
    assert judgement.leaning == 1
    assert len(wealths) == 9


def test_six_hundred_measurements_need_about_half_as_many_wealths(wealths):
    blocks = [
        [-n, -n, 0, 1, 1, 3 * h, 1, value, value**2]
        for n in range(300)
        for h, value in enumerate((0.4, 0.6))
    ]
    assert Judgement(blocks, 1, 0, terms(measures=True), 0.05, 0.0).answer == 1
    assert len(wealths) < 330


def test_a_survey_has_each_hypothesis_total_and_its_strongest_witness():
    found = judge([looks([0, 0, 1]), looks([0, 1, 1, 1], percent=25)], hypotheses=3).reading
    assert (found.totals, found.largest) == ([2.25, 1.75, 0], [2, 1, 0])
    assert found.champions[:2] == [0, 0]
