"""What a live patrol counts as right and wrong."""

from pooling_swarm import Scenario
from pooling_swarm.protocol.experiment.scoring import shares_of, warm_up_rounds


def test_no_answer_is_neither_right_nor_wrong():
    truths = {'a': 0, 'b': 1, 'c': 1, 'd': 0}
    robots = [truths.get, {'a': 1, 'b': -1, 'c': -1, 'd': 0}.get]
    assert shares_of(truths, robots) == (5 / 8, 1 / 8)


def test_a_patrol_warms_up_for_a_quarter_of_its_rounds_or_a_quarter_of_an_hour():
    patrols = [Scenario.load('warehouse', max_rounds=n, round_rate=2) for n in (400, 40_000)]
    assert list(map(warm_up_rounds, [*patrols, Scenario()])) == [100, 1800, 0]
