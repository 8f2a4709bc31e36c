"""Verdicts on measurements, and which option to measure next."""

import numpy as np
import pytest
from support.records import terms, written_blocks

from pooling_swarm.evidence.blocks import STEPS, step_of
from pooling_swarm.evidence.exploring import weigh_options
from pooling_swarm.evidence.verdict import Cause, Judgement, Outlook

STAKES = np.array([0.9, 0.6, 0.3, 0.15, 0.07, 0.03, 0.01])
SHARES = np.array([0.15, 0.25, 0.2, 0.15, 0.1, 0.1, 0.05])
TOLERANCE = 0.05


def judged(visits, n=2, faulty=0, standing=-1, preferred=-1, risk=0.001):
    """Each visit is a robot, an option and its values, which are a second apart and end at 0."""
    blocks = []
    for robot, option, values in visits:
        steps = [(step, step * step) for step in map(step_of, values)]
        blocks += written_blocks(range(1 - len(steps), 1), steps, robot, option=option)
    stated = terms(n, risk, measures=True)
    return Judgement(blocks, 9, faulty, stated, TOLERANCE, 0.0, standing, preferred)


def steady(means, count, robots=1):
    return [(robot, h, [mean] * count) for h, mean in enumerate(means) for robot in range(robots)]


def least_log_wealth(ours, theirs, gain):
    """Over every c, of the bets that our mean is above c and theirs below c plus the tolerance."""
    cs = np.linspace(0, 1 - TOLERANCE, 400)[:, None]

    def log_wealth(lead):
        return np.log(0.1 + 0.9 * SHARES @ np.exp(gain(STAKES[:, None, None], lead).sum(2)))

    return (log_wealth(ours - cs) + log_wealth(cs + TOLERANCE - theirs)).min()


def exact_gain(stake, lead):
    return np.log1p(stake * lead)


def bounded_gain(stake, lead):
    return stake * lead + (np.log1p(-stake) + stake) * lead**2


def test_an_option_passes_just_the_bars_below_its_least_wealth_and_never_the_exact_one():
    draw, tested = np.random.default_rng(1), 0
    for _ in range(40):
        means = np.sort(draw.uniform(0.2, 0.8, 2))[::-1, None]
        values = np.round(draw.normal(means, 0.1, (2, 40)).clip(0, 1) * STEPS) / STEPS
        steps = [[(step, step * step) for step in map(step_of, each)] for each in values]
        least = least_log_wealth(*values, bounded_gain)
        assert least <= least_log_wealth(*values, exact_gain)
        if least > 3:
            tested += 1
            # All at one moment, so that the only bar is n / risk.
            blocks = [each for h in (0, 1) for each in written_blocks([0] * 40, steps[h], option=h)]
            for bar, answer in ((least + 0.01, -1), (least - 0.2, 0)):
                stated = terms(measures=True)._replace(risk=2 / np.exp(bar))
                assert Judgement(blocks, 1, 0, stated, TOLERANCE, 0.0).answer == answer
    assert tested >= 10


def plain_log_wealth(leads, hopeful):
    """With a row of leads for each robot, of which one may be faulty."""
    gains = np.sort(bounded_gain(STAKES[:, None, None], leads).sum(2), 1)
    safe = gains.sum(1) - gains[:, -1].clip(min=0)
    excused = safe - gains[:, 0].clip(max=0)
    wealth = SHARES @ ((1 - hopeful) * np.exp(safe) + hopeful / len(leads) * np.exp(excused))
    return np.log(0.1 + 0.9 * wealth)


def test_doubt_about_an_option_is_raised_just_as_it_passes_one_over_the_risk():
    """Fresh measurements favour the second option, but for one robot's. Older ones do not."""
    fresh = np.array([[0.25, 0.25, 0.25, 0.5], [0.625, 0.625, 0.625, 0.375]])
    leads = (fresh - fresh.mean())[:, :, None].repeat(30, 2)
    doubt = plain_log_wealth(-leads[0], 0.5) + plain_log_wealth(leads[1], 0.5)

    def block(time, robot, option, count, value):
        return [time, time, robot, count, count, 3 * option, count, count * value, count * value**2]

    def answer_at(limit):
        blocks = [block(0, robot, h, 30, value) for (h, robot), value in np.ndenumerate(fresh)]
        blocks += [block(-1, robot, h, 999, 0.9 - h * 0.8) for h, robot in np.ndindex(2, 4)]
        stated = terms(measures=True)._replace(risk=np.exp(-limit))
        return Judgement(blocks, 4, 1, stated, TOLERANCE, 0.0, standing=0).answer == 0

    assert (answer_at(doubt - 1e-6), answer_at(doubt + 1e-6)) == (False, True)


@pytest.mark.parametrize('means', [(0.2, 0.8, 0.4), (0, 1, 0), (0.6, 0.3, 0.9)])
def test_the_best_option_is_the_answer(means):
    assert judged(steady(means, 150), 3).answer == np.argmax(means)


def test_an_option_that_nobody_has_measured_could_be_the_best():
    judgement = judged(steady((0.9, 0.1), 300), 3)
    assert judgement.answer == -1
    assert judgement.outlook == Outlook(Cause.FEW_VISITS, 0, 0, 0, (2,))


def test_each_option_needs_more_visitors_than_may_be_faulty():
    visits = [*steady((0.1, 0.9), 200), (1, 1, [0.9] * 200)]
    outlook = judged(visits, faulty=1).outlook
    assert (outlook.cause, outlook.leaning, outlook.others) == (Cause.FEW_VISITS, 1, (0,))
    assert judged([*visits, (2, 0, [0.1] * 200)], faulty=1).answer == 1


def test_a_few_measurements_give_a_leaning_with_the_age_of_its_own_newest():
    judgement = judged(steady((0.4, 0.7), 5))
    assert (judgement.outlook.cause, judgement.leaning) == (Cause.MORE_EVIDENCE, 1)
    assert judgement.grounds == (1, 10, 0)


def test_a_lying_robot_neither_gives_an_answer_nor_blocks_one():
    lies = [(8, 0, [1.0] * 300), (8, 1, [0.0] * 300)]
    assert judged([*steady((0.5, 0.5), 30, 3), *lies], faulty=1).answer == -1
    assert judged([*steady((0.3, 0.7), 300, 4), *lies], faulty=1).answer == 1


def test_among_equal_options_the_preferred_comes_first_and_then_the_standing():
    visits = steady((0.5, 0.5, 0.5), 600)
    assert judged(visits, 3).answer == 0
    assert judged(visits, 3, standing=1).answer == 1
    assert judged(visits, 3, standing=1, preferred=2).answer == 2
    assert judged(visits, 3, standing=1, preferred=1).answer == 1


def test_a_preferred_option_that_is_worse_is_not_taken():
    assert judged(steady((0.8, 0.3), 100), preferred=1).answer == 0


def test_an_option_that_has_grown_worse_is_dropped_before_another_is_taken():
    def after(fresh):
        visits = [(0, 0, [0.9] * 256 + [0.1] * fresh), (0, 1, [0.5] * (256 + fresh))]
        return judged(visits, standing=0).answer

    assert [after(fresh) for fresh in (0, 3, 200)] == [0, 0, 1]
    assert -1 in {after(fresh) for fresh in (30, 40, 50, 60)}


def wanted(judgement, witness=8, at=-1):
    weights = np.full(judgement.terms.hypotheses, np.nan)
    judgement.settle()
    weigh_options(judgement.reading, judgement.terms, TOLERANCE, witness, at, 10, weights)
    return weights / weights.sum()


def wishes(visits, n=3, faulty=0, witness=8, at=-1):
    return wanted(judged(visits, n, faulty), witness, at)


def test_with_no_measurements_every_option_is_as_wanted_but_staying_saves_a_journey():
    assert wishes([]) == pytest.approx([1 / 3] * 3)
    assert wishes([], at=1) == pytest.approx([0.2, 0.6, 0.2])


@pytest.mark.parametrize('turn', range(3))
def test_the_leader_and_its_close_rival_are_measured_and_not_a_poor_option(turn):
    poor, leader, close = np.roll(wishes(steady(np.roll((0.1, 0.7, 0.65), turn), 10)), -turn)
    assert leader == pytest.approx(close)
    assert poor < close / 100


def test_an_option_with_half_the_measurements_is_wanted_sixteen_times_as_much():
    """The ten of the coming visit count too."""
    less, more = wishes([(0, 0, [0.5] * 5), (0, 1, [0.5] * 20)], 2)
    assert less / more == pytest.approx(16)


def test_a_robot_leaves_an_option_where_its_own_measurements_would_be_left_out():
    visits = [(0, 0, [0.5] * 16), (1, 0, [0.5] * 10), (2, 1, [0.5] * 15), (3, 1, [0.5] * 10)]
    assert wishes(visits, 2, 1, witness=0, at=0) == pytest.approx(np.array([0.03, 1]) / 1.03)
    assert wishes(visits, 2, 1, witness=2, at=1) == pytest.approx([0.25, 0.75])
    assert wishes(visits, 2, 0, witness=0, at=0)[0] > 0.5


def test_noisy_measurements_narrow_what_a_small_lead_is_worth():
    def poor_share(scatter):
        means = enumerate((0.3, 0.6, 0.55))
        return wishes([(0, h, [mean - scatter, mean + scatter] * 5) for h, mean in means])[0]

    assert poor_share(0.25) < poor_share(0) / 10


def unalike(visits, n=2, faulty=0):
    blocks = judged(visits, n).reading.blocks
    stated = terms(n, measures=True, sensors_alike=False)
    return Judgement(blocks, 9, faulty, stated, TOLERANCE, 0.0)


def test_unless_sensors_are_alike_an_option_needs_robots_that_have_measured_the_leader_too():
    apart = [(0, 0, [0.9] * 99), (1, 1, [0.1] * 99), (0, 2, [0.1] * 99)]
    assert judged(apart, 3).answer == 0
    assert unalike(apart, 3).outlook == Outlook(Cause.FEW_PAIRS, 0, 0, 0, (1,))
    assert unalike([*apart, (1, 0, [0.9] * 99)], 3).answer == 0


@pytest.mark.parametrize('leader', [0, 1])
@pytest.mark.parametrize(
    ('more', 'odds'), [(6, [0.03, 1]), (5, [1, 1]), (-5, [1, 1]), (-6, [1, 0.03])]
)
def test_a_robot_that_compares_its_own_goes_where_it_is_over_half_a_visit_short(leader, more, odds):
    visits = [(0, 0, [0.6 - 0.1 * leader] * (10 + more)), (0, 1, [0.5 + 0.1 * leader] * 10)]
    assert wanted(unalike(visits), witness=0) == pytest.approx(np.array(odds) / sum(odds))


def measured(time, robot, option, count, value, scatter=0):
    """A block whose values lie that far on either side."""
    squares = count * (value**2 + scatter**2)
    return [time, time, robot, count, count, 3 * option, count, count * value, squares]


def wishes_from(blocks, n, faulty=0, witness=8, **keys):
    stated = terms(n, measures=True, **keys)
    return wanted(Judgement(blocks, 9, faulty, stated, TOLERANCE, 0.0), witness)


@pytest.mark.parametrize('winner', [0, 1])
@pytest.mark.parametrize('alike', [True, False])
def test_doubt_about_a_fallen_winner_is_the_bet_that_it_is_below_the_rival_less_the_tolerance(
    winner, alike
):
    """Two robots last found the rival at 0.5 and 0.75. A third has only ever seen the winner."""
    fresh, rivals = np.array([0.25, 0.375, 0.5]), np.array([0.5, 0.75])
    leads = rivals.mean() - fresh if alike else rivals - fresh[:2]
    leads = np.add.outer(leads - TOLERANCE, [-0.125, 0.125] * 10).ravel()
    wealth = SHARES @ np.exp(bounded_gain(STAKES[:, None], leads).sum(1))
    doubt = np.log(0.1 + 0.9 * wealth if alike else wealth)

    def stands_at(limit):
        blocks = [measured(0, n, winner, 20, value, 0.125) for n, value in enumerate(fresh)]
        blocks += [measured(-9, n, 1 - winner, 999, value) for n, value in enumerate(rivals)]
        blocks += [measured(-9, n, winner, 999, 1) for n in range(2)]
        stated = terms(measures=True, sensors_alike=alike)._replace(risk=np.exp(-limit))
        return Judgement(blocks, 3, 0, stated, TOLERANCE, 0.0, standing=winner).answer == winner

    assert (stands_at(doubt - 1e-6), stands_at(doubt + 1e-6)) == (False, True)


@pytest.mark.parametrize('offset', [0, 0.25])
def test_in_pairs_an_option_passes_just_the_bars_below_the_wealth_of_its_differences(offset):
    """The second robot's spare measurements have no partner, and a third has no pair at all."""
    differences = np.repeat([0.25, 0.125], 40) + TOLERANCE
    wealth = SHARES @ np.exp(bounded_gain(STAKES[:, None], differences).sum(1))
    blocks = [measured(0, 0, 0, 40, 0.25), measured(0, 0, 1, 40, 0.5), measured(0, 2, 0, 9, 1)]
    blocks += [measured(0, 1, 0, 40, 0.5 + offset), measured(0, 1, 1, 70, 0.625 + offset)]
    for bar, answer in ((wealth * 0.999, 1), (wealth * 1.001, -1)):
        stated = terms(measures=True, sensors_alike=False)._replace(risk=2 / bar)
        assert Judgement(blocks, 3, 0, stated, TOLERANCE, 0.0).answer == answer


def test_progress_on_measurements_is_the_wealth_halfway_between_the_means():
    """Less the tolerance, 0.4 and 0.6 are each 0.125 from the middle."""
    half = np.log(0.1 + 0.9 * SHARES @ np.exp(12 * bounded_gain(STAKES, 0.125)))
    blocks = [measured(0, 0, 0, 12, 0.4), measured(0, 0, 1, 12, 0.6)]
    outlook = Judgement(blocks, 1, 0, terms(measures=True, risk=0.2), TOLERANCE, 0.0).outlook
    assert outlook.progress == int(100 * 2 * half / np.log(2 / 0.2)) > 20


def measurements_needed(lead, variance):
    """For one unit of gain: by one option's bet on all of the lead, or by both bets on half."""

    def gain(lead):
        leads = lead + np.sqrt(variance) * np.array([-1, 1])
        return bounded_gain(STAKES[:, None], leads).mean(1).max()

    return 1 / min(gain(lead), 2 * gain(lead / 2))


@pytest.mark.parametrize('scatter', [0, 0.125])
@pytest.mark.parametrize('turn', range(4))
def test_each_rival_is_wanted_by_the_fourth_power_of_the_measurements_that_it_needs(scatter, turn):
    """The last option is unmeasured, and is taken to be 0.15 behind."""
    options, means = np.roll(range(4), turn), (0.75, 0.6875, 0.25)
    visits = [(0, h, [m - scatter, m + scatter] * 5) for h, m in zip(options, means, strict=False)]
    variance = (0.01 + 30 * scatter**2) / (1 + 27)
    needs = [measurements_needed(lead + TOLERANCE, variance) for lead in (0.0625, 0.5, 0.15)]
    expected = (np.array([max(needs), *needs]) / (20, 20, 20, 10)) ** 4
    assert wishes(visits, 4)[options] == pytest.approx(expected / expected.sum())


def test_unless_sensors_are_alike_a_lead_is_taken_within_each_robot_and_weighted_by_its_pairs():
    """Over all measurements the third option would seem the best, as one sensor reads high."""
    blocks = [measured(0, 0, h, 10, value) for h, value in enumerate((0.375, 0.25, 0.125))]
    blocks += [measured(0, 1, 0, 5, 0.875), measured(0, 1, 2, 99, 0.8125)]
    shares = wishes_from(blocks, 3, sensors_alike=False)
    variance = 0.01 / (1 + 27 + 4 + 98)
    needs = [measurements_needed(lead + TOLERANCE, variance) for lead in (0.125, 0.1875)]
    expected = (np.array([max(needs), *needs]) / (25, 20, 25)) ** 4
    assert shares == pytest.approx(expected / expected.sum())


def test_a_robot_with_no_pair_is_not_among_those_that_might_be_left_out():
    """Only by leaving out the objector is there any wealth, and it is one of three."""
    gains = bounded_gain(STAKES, 0.5 + TOLERANCE) * 40, bounded_gain(STAKES, TOLERANCE - 1) * 99
    wealth = SHARES @ (0.9 * np.exp(sum(gains)) + 0.1 / 3 * np.exp(gains[0]))
    blocks = [measured(0, n, h, 40, 0.25 + h / 2) for n, h in np.ndindex(2, 2)]
    blocks += [measured(0, 2, 0, 99, 1), measured(0, 2, 1, 99, 0), measured(0, 3, 1, 9, 1)]
    for bar, answer in ((wealth * 0.999, 1), (wealth * 1.001, -1)):
        stated = terms(measures=True, sensors_alike=False)._replace(risk=2 / bar)
        assert Judgement(blocks, 4, 1, stated, TOLERANCE, 0.0).answer == answer


def test_one_robot_that_has_measured_both_is_too_few_where_one_may_be_faulty():
    visits = [(0, 0, [0.9] * 9), (0, 1, [0.1] * 9), (1, 0, [0.9] * 9), (2, 1, [0.1] * 9)]
    outlook = unalike(visits, faulty=1).outlook
    assert (outlook.cause, outlook.others) == (Cause.FEW_PAIRS, (1,))


def test_progress_stays_under_a_hundred_where_only_the_middle_mean_is_ruled_out():
    blocks = [measured(0, 0, 0, 400, 0.6), measured(0, 0, 1, 12, 0.3)]
    outlook = Judgement(blocks, 1, 0, terms(measures=True), TOLERANCE, 0.0).outlook
    assert (outlook.cause, outlook.progress) == (Cause.MORE_EVIDENCE, 99)


def test_a_leanings_age_is_that_of_its_own_options_newest_measurement():
    blocks = [measured(-3, 0, 1, 5, 0.7), measured(-1, 0, 0, 5, 0.4)]
    assert Judgement(blocks, 1, 0, terms(measures=True), TOLERANCE, 0.0).grounds == (1, 10, -3)


@pytest.mark.parametrize('alike', [True, False])
def test_half_a_measurements_weight_is_a_visit_and_a_pair(alike):
    blocks = [measured(0, robot, h, 0.5, 0.4 + h / 4) for robot, h in np.ndindex(2, 2)]
    stated = terms(measures=True, sensors_alike=alike)
    outlook = Judgement(blocks, 2, 1, stated, TOLERANCE, 0.0).outlook
    assert (outlook.cause, outlook.leaning) == (Cause.MORE_EVIDENCE, 1)


@pytest.mark.parametrize('alike', [True, False])
def test_a_measurement_counts_by_its_weight_however_little_that_is(alike):
    def progress(robots):
        blocks = [measured(0, n, h, 40 / robots, 0.3 + h / 4) for n, h in np.ndindex(robots, 2)]
        stated = terms(measures=True, sensors_alike=alike)
        return Judgement(blocks, robots, 0, stated, TOLERANCE, 0.0).outlook.progress

    assert 0 < progress(1) == progress(80) < 99


def test_an_option_that_nobody_has_measured_needs_a_visit_before_it_needs_a_pair():
    outlook = unalike([(0, 0, [0.9] * 9), (1, 1, [0.1] * 9)], 3).outlook
    assert (outlook.cause, outlook.others) == (Cause.FEW_VISITS, (2,))


def test_where_sensors_are_alike_no_option_needs_a_pair():
    assert judged([(0, 0, [0.6] * 3), (1, 1, [0.4] * 3)]).outlook.cause == Cause.MORE_EVIDENCE


def test_one_robots_measurements_give_no_answer_where_one_may_be_faulty():
    assert judged(steady((0.1, 0.9), 300), faulty=1).answer == -1


@pytest.mark.parametrize('faulty', [0, 1])
def test_one_robot_that_finds_the_winner_fallen_ends_it_though_it_may_be_faulty(faulty):
    blocks = [measured(-9, robot, h, 999, 0.9 - h / 4) for robot, h in np.ndindex(3, 2)]
    stated = terms(measures=True)
    answers = [
        Judgement([*blocks, measured(0, 0, 0, n, 0)], 3, faulty, stated, TOLERANCE, 0.0, 0).answer
        for n in (2, 60)
    ]
    assert answers == [0, -1]


def test_an_option_that_was_tried_and_failed_leaves_no_means_behind():
    blocks = [measured(-9, 0, h, 999, 0.9 - h / 4) for h in range(2)] + [measured(0, 0, 0, 60, 0)]
    judgement = Judgement(blocks, 2, 0, terms(measures=True), TOLERANCE, 0.0, 0)
    assert (judgement.answer, judgement.reading.means) == (-1, [[-1, -1]] * 2)
    assert Judgement([], 2, 0, judgement.terms, TOLERANCE, 0.0).reading.means == [[-1, -1]] * 2


def test_what_is_wanted_follows_from_the_measurements_that_the_answer_rests_on():
    newest = [measured(0, 0, h, 500, value) for h, value in enumerate((0.8, 0.5, 0.3))]
    older = [measured(-9, 0, 1, 900, 0.1)]
    assert wishes_from(newest + older, 3) == pytest.approx(wishes_from(newest, 3))


def test_an_option_of_quality_zero_is_not_taken_for_unmeasured():
    def third(worst):
        return wishes_from([measured(0, 0, h, 9, v) for h, v in enumerate((0.5, 0.4, worst))], 3)[2]

    assert third(0) == pytest.approx(third(1e-9), rel=1e-4)
    lone = [wishes_from([measured(0, 0, 1, 9, each)], 3) for each in (0, 1e-9)]
    assert lone[0] == pytest.approx(lone[1], rel=1e-4)


def test_where_sensors_are_alike_a_lead_is_that_of_all_measurements_whoever_made_them():
    def shares(*robots):
        places = zip(robots, (0, 1, 2, 1), (0.7, 0.3, 0.5, 0.6), strict=True)
        return wishes_from([measured(0, robot, h, 1, value) for robot, h, value in places], 3)

    assert shares(0, 1, 2, 3) == pytest.approx(shares(1, 1, 1, 0))


def test_two_measurements_already_show_a_robots_scatter():
    def poor_share(scatter):
        means = enumerate((0.3, 0.6, 0.55))
        return wishes_from([measured(0, 0, h, 2, mean, scatter) for h, mean in means], 3)[0]

    assert poor_share(0.25) < poor_share(0) / 2


def test_with_none_faulty_a_robots_own_measurements_are_never_in_excess():
    blocks = [measured(0, 0, 0, 30, 0.5), measured(0, 1, 1, 30, 0.5)]
    assert wishes_from(blocks, 2, witness=0) == pytest.approx([0.5, 0.5])


def test_only_the_two_busiest_robots_are_left_out_where_two_may_be_faulty():
    def first(*counts):
        blocks = [measured(0, n, 0, count, 0.5) for n, count in enumerate(counts)]
        return wishes_from(blocks + [measured(0, n, 1, 10, 0.5) for n in range(3)], 2, 2)[0]

    assert first(30, 20, 10) == pytest.approx(0.5)
