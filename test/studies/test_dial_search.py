"""The search, on made-up settings whose true time and failure rate are known."""

from concurrent.futures import Future

import numpy as np
import pytest

from pooling_swarm import Scenario
from pooling_swarm.engine.workers.batch import Outcomes
from pooling_swarm.engine.workers.local import Workers
from pooling_swarm.rules.shared.voting import NO_VOTE
from pooling_swarm.studies.comparison.dial_search import DialSearch, free_dials, ladders_of
from pooling_swarm.studies.comparison.trials import Bench

SWARM = Scenario(robots=20, pools_per_round='max', max_rounds=1000, seed=1)
RUNGS = [round(0.51 + step / 200, 3) for step in range(81)]
DIALS = {'consensus_threshold': RUNGS, 'weight': [1, 2, 3]}
RUNS = 1000


class MadeUp:
    """`truth(rung, weight, seed)` gives the rounds of every run, and the share that is wrong."""

    def __init__(self, truth):
        self.truth, self.runs = truth, 0
        self.search = DialSearch(Bench(Workers(1, self.play)), SWARM, ladders_of(DIALS), RUNS)

    def play(self, batch):
        rounds, share = self.truth(*setting(batch), batch.scenario.seed)
        runs = np.array(batch.runs)
        table = np.zeros((len(runs), 3), np.int32)
        table[:, 0] = (
            NO_VOTE
            if rounds == 1000
            else np.diff(np.floor([runs, runs + 1] * np.r_[share]), axis=0)
        )
        table[:, 1] = rounds
        table[:, 2] = rounds == 1000 and share > 0  # Bold robots stall in camps.
        self.runs += len(runs)
        played = Future()
        played.set_result(Outcomes(table, np.empty(0)))
        return played


def setting(trial):
    return RUNGS.index(trial.scenario.consensus_threshold), trial.scenario.weight


@pytest.mark.parametrize('first_safe', [0, 7, 33, 80])
def test_the_fastest_safe_setting_is_found_with_few_runs(first_safe):
    def truth(rung, weight, seed):
        safe = rung >= (first_safe if weight == 2 else first_safe + 5)
        return 10 + 2 * rung + weight, 0 if safe else 0.2

    bench = MadeUp(truth)
    assert setting(bench.search.confirmed(0.02)) == (first_safe, 2)
    assert bench.runs < 10 * RUNS  # There are 243 settings.


def test_one_good_rung_between_errors_and_stalls_is_found():
    bench = MadeUp(
        lambda rung, weight, seed: (20 + weight if rung <= 33 else 1000, 0.3 * (rung < 33))
    )
    assert setting(bench.search.confirmed(0.02)) == (33, 1)


def test_a_ladder_whose_bold_rungs_stall_in_camps_is_still_climbed():
    def truth(rung, weight, seed):
        if weight == 1:
            return 50 + rung, 0
        return (1000, 1) if rung < 30 else (rung + weight, 0)

    assert setting(MadeUp(truth).search.confirmed(0.02)) == (30, 2)


def test_a_curve_spends_few_runs_on_settings_that_stall():
    bench = MadeUp(lambda rung, weight, seed: (50 + rung, 0) if weight == 1 else (1000, 1))
    assert [setting(each) for each in bench.search.curve(None)] == [(0, 1)]
    assert bench.runs < 1.5 * RUNS


def test_a_setting_that_was_lucky_in_the_search_gives_way_to_a_safer_one():
    def truth(rung, weight, seed):
        lucky = 0.01 if seed == SWARM.seed else 0.03
        return 10 + rung + weight, 0.2 if rung < 20 else lucky if rung < 25 else 0

    found = MadeUp(truth).search.confirmed(0.02)
    assert setting(found) == (25, 1)
    assert found.scenario.seed == SWARM.seed + 2


def test_where_nothing_qualifies_the_safest_is_reported_from_fresh_seeds():
    def truth(rung, weight, seed):
        return 10 + rung, (0.05 if weight == 3 else 0.3) * (1 if seed == SWARM.seed else 2)

    found = MadeUp(truth).search.confirmed(0.02)
    assert found.scenario.weight == 3
    assert found.rate == pytest.approx(0.1, abs=0.005)


def test_a_rule_may_talk_less_than_the_scenario_lets_it_but_not_more():
    assert free_dials(SWARM)['pools_per_round'] == [6, 3, 2, 1]
    assert free_dials(SWARM.replace(pools_per_round=2))['pools_per_round'] == [2, 1]
    assert free_dials(SWARM, ['pools_per_round'])['pools_per_round'] == [6]
    for keys in {'pools_per_round': 0}, {'pools_per_round': 1}, {'pooling': 'gossip'}:
        assert 'pools_per_round' not in free_dials(SWARM.replace(**keys))
