"""Robots of each rule against answers worked out another way."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from support.helpers import require_module

import pooling_swarm as ps
from pooling_swarm import Scenario
from pooling_swarm.protocol import CoordinatedRobot, Pool
from pooling_swarm.replication.store import part_of
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared import masses


def robots(*priors, **keys):
    keys = {'hypotheses': len(priors[0]), 'evidence_interval': 0} | keys
    return [
        CoordinatedRobot(f'/robot_{slot}', Scenario(prior=list(prior), **keys))
        for slot, prior in enumerate(priors)
    ]


def meet(members, draw=0.5, now=0):
    """The pool has every record that any member holds."""
    quotes = tuple(each.on_heartbeat(now)[0].quote() for each in members)
    parts = [part_of(*item, now) for each in members for item in each.replica.records.items()]
    pool = Pool(0, draw, quotes, parts=tuple(parts))
    for each in members:
        each.receive(each.encode(pool), now)
        assert not each.incidents.counts
    return [each.belief for each in members]


pools = st.builds(
    lambda seed, n: np.random.default_rng(seed).dirichlet(np.ones(n), 3),
    st.integers(0, 2**32),
    st.integers(2, 5),
)


@given(pools)
def test_linear_is_the_mean(priors):
    assert_allclose(meet(robots(*priors, rule='linear')), [priors.mean(axis=0)] * 3)


@given(pools)
def test_logop_weighs_each_robot(priors):
    members = robots(*priors, rule='logop', robot_weights=[0.2, 0, 1.5])
    once = ps.log_pool(priors, [0.2, 0, 1.5])
    assert_allclose(meet(members), [once] * 3)
    assert_allclose(meet(members[:2]), [ps.scaled_product([once], 0.2)] * 2)


def test_logop_with_competences_is_the_oracles_posterior():
    x, a, b = np.array([0.7, 0.4, 0.55]), np.array([5, 2.5, 3]), np.array([2, 2, 1])
    odds = np.prod(stats.beta.pdf(x, a, b) / stats.beta.pdf(x, b, a))
    members = robots(*np.c_[x, 1 - x], rule='logop', beta_a=a, beta_b=b)
    assert meet(members)[0][0] == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize(
    'keys', [{'robot_weights': [1, 2]}, {'beta_a': [3, 4]}, {'beta_a': 3, 'beta_b': [1, 2]}]
)
def test_a_list_of_weights_is_refused_for_a_robot_without_a_number(keys):
    with pytest.raises(ValueError, match='no place in it'):
        CoordinatedRobot('/alice', Scenario(rule='logop', **keys))


def test_a_ledger_keeps_its_own_prior_and_counts_evidence_once_however_often_it_meets():
    a, b = robots([0.25, 0.75], [0.5, 0.5], rule='ledger')
    b.on_evidence('H1', 0)
    for _ in range(3):
        assert_allclose(meet([a, b]), [[0.75, 0.25], [0.9, 0.1]])


def test_what_a_restarted_robot_had_shared_survives_once():
    a, b = robots([0.5, 0.5], [0.5, 0.5], rule='ledger')
    b.on_evidence('H1', 0)
    meet([a, b])
    b.on_evidence('H2', 0)  # Never shared, so lost with the crash.
    b = CoordinatedRobot(b.name, b.scenario)
    b.on_evidence('H1', 0)
    assert_allclose(meet([a, b]), [[81 / 82, 1 / 82]] * 2)


def test_endless_restarts_do_not_grow_a_ledger_without_bound():
    (a,) = robots([0.5, 0.5], rule='ledger')
    counted = []
    for now in range(0, 400, 20):
        for second in range(max(now - 20, 0), now):
            a.on_heartbeat(second)
        visitor = CoordinatedRobot('/visitor', a.scenario)
        visitor.on_evidence('H1', now)
        meet([a, visitor], now=now)
        counted.append(round(math.log(a.belief[0] / a.belief[1], 9)))
    assert counted[:8] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert max(counted) == counted[-1] <= 9


@given(st.lists(st.integers(-4, 4), min_size=3, max_size=9), st.sampled_from([0, 0.2, 0.35, 0.5]))
def test_robust_sums_the_entries_that_are_left_after_trimming(nets, trim):
    members = robots(*[[0.5, 0.5]] * len(nets), rule='robust', trim=trim, robots=len(nets))
    for robot, net in zip(members, nets, strict=True):
        for _ in range(abs(net)):
            robot.on_evidence('H1' if net > 0 else 'H2', 0)
    dropped = min(math.ceil(trim * len(nets)), (len(nets) - 1) // 2)
    belief = meet(members)[0]
    kept = sorted(nets)[dropped : len(nets) - dropped]
    assert math.log(belief[0] / belief[1], 9) == pytest.approx(sum(kept))


@pytest.mark.parametrize('pools_per_round', [1, pytest.param(33, marks=pytest.mark.slow)])
@pytest.mark.usefixtures('generic')
def test_robust_withstands_a_stuck_fifth(pools_per_round):
    require_module('numba')
    keys = {'stuck_fraction': 0.2, 'noise': 0.2, 'alpha': 0.2, 'pools_per_round': pools_per_round}
    assert ps.simulate(Scenario(rule='robust', seed=1, **keys), 200).correct >= 199


@pytest.mark.parametrize('rule', ['sprod', 'logop', 'ledger', 'robust'])
def test_a_rule_asks_for_the_size_of_the_swarm_only_if_beliefs_depend_on_it(rule):
    beliefs = set()
    for size in (3, 30):
        members = robots(*[[0.5, 0.5]] * 3, rule=rule, robots=size)
        for robot in members:
            robot.on_evidence('H1', 0)
        beliefs.add(round(meet(members)[0][0], 9))
    assert (len(beliefs) > 1) == rule_of(Scenario(rule=rule)).NEEDS_SWARM_SIZE


def mass_row(named, frame):
    row = np.zeros(2 ** len(frame))
    for members, mass in named.items():
        row[sum(1 << frame.index(each) for each in members)] = mass
    return row


# Zadeh's two doctors, and the example that Reineking's PyDS library is checked on.
ZADEH = 'abc', {'a': 0.99, 'b': 0.01}, {'c': 0.99, 'b': 0.01}
PYDS = 'abcd', {'a': 0.4, 'b': 0.2, 'ad': 0.1, 'abcd': 0.3}, {'b': 0.5, 'c': 0.2, 'ac': 0.3}
AGREED = {'a': 0.15, 'b': 0.25, 'c': 0.06, 'ac': 0.09}


@pytest.mark.parametrize(
    ('name', 'example', 'expected'),
    [
        ('dempster', ZADEH, {'b': 1}),
        ('yager', ZADEH, {'b': 0.0001, 'abc': 0.9999}),
        ('dubois_prade', ZADEH, {'b': 0.0001, 'ac': 0.9801, 'ab': 0.0099, 'bc': 0.0099}),
        ('dempster', PYDS, {members: mass / 0.55 for members, mass in AGREED.items()}),
        ('yager', PYDS, AGREED | {'abcd': 0.45}),
        (
            'dubois_prade',
            PYDS,
            AGREED | {'ab': 0.2, 'ac': 0.17, 'bc': 0.04, 'abc': 0.06, 'abd': 0.05, 'acd': 0.02},
        ),
    ],
)
def test_mass_functions_combine_as_in_worked_examples(name, example, expected):
    frame, *sources = example
    scenario = Scenario(rule=name, hypotheses=len(frame))
    rule, rows = rule_of(scenario), np.array([mass_row(each, frame) for each in sources])
    out = np.empty(rows.shape[1])
    rule.pool(rows, 0, 0.5, rule.configure(scenario), out)
    assert_allclose(out, mass_row(expected, frame), atol=1e-12)


def test_masses_are_read_as_pignistic_probabilities():
    out = np.empty(4)
    masses.probabilities(mass_row(PYDS[1], PYDS[0]), None, out)
    assert_allclose(out, [0.525, 0.275, 0.075, 0.125])


def test_masses_start_from_ignorance_and_dempsters_plausibilities_follow_bayes():
    (robot,) = robots([0.7, 0.2, 0.1], rule='dempster')
    assert robot.belief == pytest.approx([1 / 3] * 3)
    likelihoods = np.array([[0.6, 0.3, 0.2], [0.1, 0.5, 0.5], [0.9, 0.1, 0.4]])
    for each in likelihoods:
        (opinion,) = robot.on_likelihood(each, 0)
    plausibility = np.array(
        [sum(mass for s, mass in enumerate(opinion.row) if s >> h & 1) for h in range(3)]
    )
    posterior = likelihoods.prod(axis=0)
    assert_allclose(plausibility / plausibility.sum(), posterior / posterior.sum())


@pytest.mark.parametrize('rule', ['linear', 'ledger', 'dempster', 'yager', 'dubois_prade'])
def test_opposed_certainties_cancel(rule):
    a, b = robots([0.5, 0.5], [0.5, 0.5], rule=rule, alpha=0)
    a.on_evidence('H1', 0)
    b.on_evidence('H2', 0)
    assert_allclose(meet([a, b]), [[0.5, 0.5]] * 2)


@pytest.mark.parametrize(
    ('rule', 'held', 'shares'),
    [
        ('voter', 'aab-', [2 / 3, 1 / 3, 0]),
        ('majority', 'aabc-', [1, 0, 0]),
        ('majority', 'abbca', [0.5, 0.5, 0]),
        ('majority', '--', [1 / 3] * 3),
    ],
)
def test_the_baselines_copy_an_opinion_with_the_right_chances(rule, held, shares):
    priors = [np.eye(3)['abc'.index(each)] if each != '-' else [1 / 3] * 3 for each in held]
    outcomes = [meet(robots(*priors, rule=rule), (n + 0.5) / 12)[0] for n in range(12)]
    assert_allclose(np.mean(outcomes, axis=0), shares)


@pytest.mark.parametrize(
    ('rule', 'row'),
    [
        ('dempster', [0, 0, 0, 0]),
        ('yager', [0, 2, -1, 0]),
        ('voter', [0.5]),
        ('majority', [2]),
        ('logop', [0, 0, -3]),
        ('ledger', [0, 0, 0, 0, 7, 1]),
    ],
)
def test_a_row_that_the_rule_could_not_have_made_is_dropped(rule, row):
    a, b = robots([0.5, 0.5], [0.5, 0.5], rule=rule)
    quotes = a.on_heartbeat(0)[0].quote(), b.on_heartbeat(0)[0].quote()._replace(row=row)
    a.receive(a.encode(Pool(0, 0.5, quotes)), 0)
    assert (a.agent.pools, a.incidents.counts) == (0, {'malformed': 1})


def test_the_threshold_follows_the_rule_unless_it_is_stated():
    defaults = {'sprod': 0.9, 'ledger': 0.999, 'robust': 0.999}
    for stated, rule in itertools.product((None, 0.8), defaults):
        scenario = Scenario(consensus_threshold=stated).resolved().replace(rule=rule)
        assert scenario.consensus_threshold == (stated or defaults[rule])
