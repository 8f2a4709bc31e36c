"""The tally rule in the engine: the same verdicts as a live robot's, its promise and its speed."""

import math

import numpy as np
import pytest
from support.plain_verdict import PlainReading, Seen
from support.promise import (
    REFERENCE,
    RISK,
    AtTheBound,
    against_reference,
    seconds_to_follow,
    wrong_votes_at_the_bound,
)
from support.records import terms, written_blocks

from pooling_swarm import Scenario, simulate
from pooling_swarm.evidence import weight
from pooling_swarm.evidence.blocks import UNIT, step_of
from pooling_swarm.evidence.verdict import Judgement
from pooling_swarm.rules import tally

pytestmark = pytest.mark.usefixtures('generic')


class Swarm:
    """The rows of some robots, and of a listener that observes nothing."""

    def __init__(self, robots, hypotheses=2, source=None, **keys):
        keys |= {'rule': 'tally', 'robots': robots + 1}
        scenario = (
            Scenario.load(source, **keys) if source else Scenario(hypotheses=hypotheses, **keys)
        )
        self.n, self.settings = hypotheses, tally.configure(scenario)
        self.rows = np.full((robots + 1, tally.width(scenario)), np.nan)
        self.start()

    def start(self):
        for slot, row in enumerate(self.rows):
            tally.start(row, slot, np.full(self.n, 1 / self.n), self.settings)

    def tick(self):
        for row in self.rows:
            tally.tick(row, 0.5, self.settings)

    def observe(self, robot, named):
        evidence = np.where(np.arange(self.n) == named, 0, -np.inf)
        tally.observe(self.rows[robot], robot, evidence, self.settings)

    def hear(self, listener=-1, others=None):
        others = self.rows if others is None else others
        out = np.full_like(self.rows[listener], np.nan)
        tally.pool(np.array([self.rows[listener], *others]), 0, 0.5, self.settings, out)
        self.rows[listener] = out
        return tally.vote(out, None)

    def play(self, *named):
        """A round in which each robot names one hypothesis. It gives the listener's answer."""
        self.tick()
        for robot, each in enumerate(named):
            self.observe(robot, each)
        return self.hear()


@pytest.fixture
def weighing(monkeypatch):
    """Every robot's weight is then 80%, whatever it observes."""
    monkeypatch.setattr(weight, 'percent_for_observations', lambda *_: 80)
    monkeypatch.setattr(weight, 'percent_for_measurements', lambda *_: 80)


@pytest.mark.usefixtures('weighing')
@pytest.mark.parametrize(
    ('n', 'faulty', 'error', 'robots', 'lopsided'),
    [
        (2, 0, 0.5, 2, {}),
        (3, 1, 0.5, 4, {}),
        (2, 2, 0.6, 14, {}),
        (2, 1, 0.5, 5, {'absent': 'H2', 'false_alarm': 0.4, 'recall': 0.3}),
        (3, 1, 0.5, 4, {'absent': 'H1', 'false_alarm': 0.15, 'recall': 0.6}),
    ],
)
def test_answers_come_and_go_when_the_definition_says(n, faulty, error, robots, lopsided):
    keys = {'faulty': faulty, 'risk': 0.01, 'detector_error': error, **lopsided}
    draw, swarm, answers = np.random.default_rng(n), Swarm(robots, n, **keys), [-1]
    seen = [[] for _ in range(robots)]
    for second in range(1, 100):
        swarm.tick()
        for robot in np.flatnonzero(draw.random(robots) < 0.7):
            named = int(second > 45) if draw.random() < 0.8 else draw.integers(n)
            swarm.observe(robot, named)
            seen[robot].append((second, named))
        if records := [Seen(*np.array(each).T, 80) for each in seen if each]:
            news = any(each.times[-1] == second for each in records)
            expected, _ = PlainReading(records, n, **keys).answer(second, 0, answers[-1])
            answers.append(expected if news else answers[-1])
            assert swarm.hear() == answers[-1], second
    assert set(answers) == {-1, 0, 1}


@pytest.mark.usefixtures('weighing')
def test_a_long_run_gives_the_answers_of_live_records_though_old_marks_are_overwritten():
    """The truth has a slight lead, so each verdict rests on the oldest blocks."""
    draw, swarm = np.random.default_rng(1), Swarm(1, faulty=0, risk=0.05)
    named, answers = (draw.random(1500) < 0.56).astype(int), [-1]
    amounts = (UNIT * np.eye(2, dtype=int))[named].tolist()
    for count, each in enumerate(named, start=1):
        swarm.tick()
        swarm.observe(0, each)
        if count % 25 == 0:
            blocks = written_blocks(range(count), amounts[:count], percent=80)
            answers.append(Judgement(blocks, 1, 0, terms(risk=0.05), None, 0, answers[-1]).answer)
            assert swarm.hear() == answers[-1], count
    assert {-1, 1} <= set(answers[12:])


@pytest.mark.usefixtures('weighing')
def test_measurements_give_the_answers_of_live_records():
    draw, swarm, answers = (
        np.random.default_rng(1),
        Swarm(6, 3, 'sites', start_sites=None, risk=0.05),
        [-1],
    )
    means, steps = [0.1, 0.9, 0.3], [[] for _ in range(6)]
    for second in range(1, 50):
        swarm.tick()
        for robot, row in enumerate(swarm.rows[:6]):
            value = float(np.clip(draw.normal(means[robot % 3], 0.1), 0, 1))
            tally.measure(row, robot, robot % 3, value, swarm.settings)
            steps[robot].append((step_of(value), step_of(value) ** 2))
        blocks = [
            block
            for robot, each in enumerate(steps)
            for block in written_blocks(range(second), each, robot, 80, robot % 3)
        ]
        live = Judgement(blocks, 6, 1, terms(3, 0.05, measures=True), 0.05, second, answers[-1])
        answers.append(live.answer)
        assert swarm.hear() == live.answer, second
    assert answers[-1] == 1


@pytest.mark.parametrize('since', [1, 200, 900])
def test_an_old_version_is_read_without_what_its_writer_has_seen_since(since):
    swarm = Swarm(1, faulty=0)
    for second in range(300 + since):
        swarm.tick()
        swarm.observe(0, int(second >= 300))
        if second == 299:
            old = swarm.rows[:1].copy()
    assert swarm.hear(others=old) == 0


def test_hearing_the_same_evidence_again_adds_nothing():
    swarm = Swarm(3)
    assert [swarm.play(1, 1, 1) for _ in range(5)] == [-1] * 5
    assert {swarm.hear(listener) for _ in range(10) for listener in range(4)} == {-1}
    assert [swarm.play(1, 1, 1) for _ in range(2)] == [-1, 1]


def test_a_new_run_remembers_nothing_of_the_last():
    swarm = Swarm(3)
    first = [swarm.play(1, 1, second % 7 > 2) for second in range(40)]
    swarm.start()
    assert [swarm.play(1, 1, second % 7 > 2) for second in range(40)] == first
    swarm.start()
    assert [swarm.play(0, 0, 0) for _ in range(7)] == [-1] * 6 + [0]


def test_a_likelihood_counts_for_its_top_class_however_timid():
    swarm, timid = Swarm(1, faulty=0), Swarm(1, faulty=0)
    for _ in range(20):
        timid.tick()
        tally.observe(timid.rows[0], 0, np.log([0.4 / 0.6, 1]), timid.settings)
        assert timid.hear() == swarm.play(1)
    assert timid.hear() == 1


def test_an_answer_has_all_the_belief_but_the_risk():
    swarm, belief = Swarm(3, 3, risk=0.01), np.empty(3)
    tally.probabilities(swarm.rows[-1], swarm.settings, belief)
    assert belief == pytest.approx([1 / 3] * 3)
    for _ in range(10):
        swarm.play(2, 2, 2)
    tally.probabilities(swarm.rows[-1], swarm.settings, belief)
    assert belief == pytest.approx([0.005, 0.005, 0.99])


def rounds_to_follow(robots, truths):
    """After these truths, for detectors that never err and a third hypothesis that then holds."""
    swarm = Swarm(robots, 3)
    for turn, truth in enumerate(truths + [2] * 100, start=1):
        if swarm.play(*[truth] * robots) == 2:
            return turn - len(truths)
    return math.inf


@pytest.mark.parametrize('truths', [[0] * 103, [0] * 40 + [1] * 8, [0] * 43 + [1] * 14])
def test_detectors_that_never_err_follow_a_change_in_a_few_rounds_whatever_went_before(truths):
    assert rounds_to_follow(8, truths) <= 4


@pytest.mark.slow
@pytest.mark.parametrize('row', REFERENCE, ids=range(1, len(REFERENCE) + 1))
def test_a_swarm_is_as_right_and_nearly_as_quick_as_one_observer_of_everything(row):
    runs = max(int(row['runs']) // (10 if row['mean_rounds'] else 30), 5)
    ours, chance, rounds, limit = against_reference(row, runs)
    assert chance > 0.001
    assert ours.none == 0 or int(row['none'])
    if limit:
        # These are few runs, so it may be over by their sampling error. The benchmark may not.
        assert rounds - (ours.mean_rounds - ours.mean_rounds_low) <= limit
    else:
        assert ours.none >= runs - 1


@pytest.mark.slow
@pytest.mark.parametrize('adversary', [False, True])
@pytest.mark.parametrize('soft', [False, True])
@pytest.mark.parametrize('error', [0.5, 2 / 3])
@pytest.mark.parametrize('hypotheses', [2, 3, 10])
def test_at_the_bound_a_wrong_answer_is_taken_within_the_risk(hypotheses, error, soft, adversary):
    trial = AtTheBound(hypotheses, error, soft=soft, adversary=adversary)
    assert max(trial.taken(150, moment) for moment in (20, 500)) <= RISK


def at_a_lopsided_bound(hypotheses, key, bound, beyond=0.0, **options):
    """The truth is absent under `false_alarm`, and its rival is under `recall`."""
    absent, rival = ('H1', bound) if key == 'false_alarm' else (f'H{hypotheses}', 1 - bound)
    return AtTheBound(hypotheses, rival + beyond, absent=absent, **{key: bound}, **options)


LOPSIDED = pytest.mark.parametrize(
    ('key', 'bound'),
    [('false_alarm', 1 / 3), ('false_alarm', 0.05), ('recall', 0.2), ('recall', 0.7)],
)


@pytest.mark.slow
@LOPSIDED
@pytest.mark.parametrize('adversary', [False, True])
@pytest.mark.parametrize('hypotheses', [2, 3])
def test_at_a_lopsided_bound_a_wrong_answer_is_within_the_risk(hypotheses, adversary, key, bound):
    trial = at_a_lopsided_bound(hypotheses, key, bound, adversary=adversary)
    assert max(trial.taken(150, moment) for moment in (20, 500)) <= RISK


@LOPSIDED
def test_a_detector_well_beyond_a_lopsided_bound_is_believed(key, bound):
    assert (
        at_a_lopsided_bound(2, key, bound, beyond=0.45 if bound == 0.7 else 0.17).taken(20, 500)
        > 0.5
    )


@pytest.mark.slow
@pytest.mark.parametrize('liars', [0, 1])
@pytest.mark.parametrize('truth', ['person', 'none'])
def test_at_the_default_lopsided_bounds_the_engines_robots_keep_the_promise(truth, liars):
    keys = {'hypotheses': 'person,none', 'false_alarm_rate': 1 / 3, 'miss_rate': 0.8}
    keys |= {'robots': 4, 'faulty': liars, 'lying_fraction': liars / 4, 'evidence_rate': 1}
    scenario = Scenario(rule='tally', risk=RISK, pools_per_round='max', seed=1, truth=truth, **keys)
    assert simulate(scenario, 100, rounds=200, series=True).series['wrong_votes'].max() <= RISK


@pytest.mark.slow
@pytest.mark.parametrize('liars', [0, 1])
@pytest.mark.parametrize(('hypotheses', 'error'), [(2, 0.5), (2, 2 / 3), (3, 0.5)])
def test_at_the_bound_the_engines_robots_hold_a_wrong_answer_within_it(hypotheses, error, liars):
    assert wrong_votes_at_the_bound(100, 100, hypotheses, error, liars).max() <= RISK


@pytest.mark.parametrize('error', [0.5, 2 / 3])
@pytest.mark.parametrize('hypotheses', [2, 3, 10])
def test_the_adversary_always_wins_if_no_robot_is_taken_to_be_faulty(hypotheses, error):
    assert AtTheBound(hypotheses, error, adversary=True, faulty=0).taken(20, 100) == 1


@pytest.mark.slow
@pytest.mark.parametrize('noise', [0, 0.1])
def test_live_robots_soon_drop_an_answer_that_has_changed_and_take_the_new_one(noise):
    wrong, followed = seconds_to_follow(noise, seed=1, held=120)
    assert wrong < 8
    assert followed < 30
