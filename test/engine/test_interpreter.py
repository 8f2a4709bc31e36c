"""The clock chooses between plain Python and machine code, so a seed must not tell them apart."""

import math

import pytest

import pooling_swarm as ps
from pooling_swarm.engine.compiled import interpreter
from pooling_swarm.rules import RULES

# Where other tests compile a rule for such a scenario, this one uses the same kernel.
ARENA = {'world': 'arena', 'arena_size': 1}
SITES = {'world': 'sites', 'noise': 0, 'hypotheses': 3, 'pool_size': 2}
SHARED = {
    **dict.fromkeys(['dc', 'dmmd', 'dmvd'], ARENA),
    **dict.fromkeys(['dubois_prade', 'yager'], SITES),
    'bayes_bots': ARENA | {'stop_when_all_vote': True},
    'robust': {'stuck_fraction': 0.125},
}


@pytest.mark.slow
@pytest.mark.parametrize('rule', RULES.built_in)
def test_every_rule_gives_the_same_runs_compiled_or_not(monkeypatch, rule):
    keys = {'robots': 8, 'noise': 0.1, 'evidence_rate': 0.2} | SHARED.get(rule, {})
    scenario, results = ps.Scenario(rule=rule, max_rounds=60, seed=1, **keys), []
    for allowance in (math.inf, 0):
        monkeypatch.setattr(interpreter, 'ALLOWANCE', allowance)
        results.append(ps.simulate(scenario, 5, jobs=1).as_dict())
    assert results[0] == results[1]
