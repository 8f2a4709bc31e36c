"""Every rule, world and problem on real nodes."""

import pytest
from support.forks import cli_json

from pooling_swarm.rules import RULES


def test_the_arena_validates_on_real_nodes():
    assert cli_json('validate', 'collective_perception', '--runs', 1)['matching'] == 1


def test_sites_validate_on_real_nodes():
    assert cli_json('validate', 'sites', '--runs', 1, '--seed', 1)['matching'] == 1


def test_free_running_robots_go_where_explore_says_and_choose_the_best_site():
    flags = ['--round-rate', 30, '--seed', 1, '--start-sites', '6,0,0']
    assert cli_json('run', 'sites', *flags)['decision'] == 'east'


def test_a_free_running_arena_decides():
    flags = ['--robots', 8, '--round-rate', 20, '--fill', 0.8, '--seed', 1]
    assert cli_json('run', 'collective_perception', *flags)['outcome'] == 'correct'


@pytest.mark.parametrize(
    'flags',
    [
        'ebert --look-period 2',
        'crosscombe --max-rounds 30 --evidence-rate 0.5 --graph-degree 4 --graph-rewiring 0.5',
    ],
)
def test_other_authors_experiments_validate_on_real_nodes(flags):
    result = cli_json('validate', *flags.split(), '--robots', 10, '--seed', 1, '--runs', 2)
    assert result['matching'] == 2


@pytest.mark.parametrize('rule', RULES.built_in)
def test_every_rule_validates_on_real_nodes(rule):
    flags = ['--robots', 8, '--noise', 0.1, '--seed', 1, '--runs', 1]
    result = cli_json('validate', '--rule', rule, *flags)
    assert result['matching'] == 1


@pytest.mark.parametrize(
    'flags',
    [
        '--change-round 15 --forgetting 0.05 --evidence-rate 0.5 --noise 0.1',
        '--quality 1,3,2 --quality-noise 1 --lying-fraction 0.2 --stuck-fraction 0.1',
        '--change-every 9 --max-rounds 40 --forgetting 0.2 --evidence-rate 1 --lying-fraction 0.1 '
        '--stuck-fraction 0.2 --decoy-camps H2,H1 --prior [[.6,.4],[.1,.9]] --hypotheses 2 '
        '--pools-per-round 2',
    ],
)
def test_harder_problems_validate_on_real_nodes(flags):
    common = '--robots 10 --hypotheses 3 --max-rounds 200 --seed 1 --runs 1'
    result = cli_json('validate', *common.split(), *flags.split())
    assert result['matching'] == 1
