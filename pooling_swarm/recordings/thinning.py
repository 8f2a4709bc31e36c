"""When a replay may leave out rounds. In most of a long recording nothing is at stake."""

import math
from collections import deque
from collections.abc import Sequence

from pooling_swarm.rules import feels_time
from pooling_swarm.scenario import Scenario

LONGEST_PLAYED_IN_FULL = 600.0

_SECONDS_BEFORE, _SECONDS_AFTER = 15.0, 60.0


class Thinning:
    """Every round is played around a turn in what the detectors say, and after one in a vote."""

    def __init__(self, scenario: Scenario, seconds: float, turns: Sequence[float]) -> None:
        # Forgetting and a stated weight act with each round, and packets are rationed by it.
        exact = (
            seconds <= LONGEST_PLAYED_IN_FULL
            or 'round_rate' in scenario.stated
            or feels_time(scenario)
            or scenario.pools.weight != 'auto'
            or scenario.radio.packet_size
            or scenario.faults.asked_for
        )
        self.is_quiet = False
        self._turns, self._votes = deque(sorted(turns)), list[int]()
        self._lively_until = math.inf if exact else _SECONDS_AFTER

    def note(self, time: float, votes: list[int]) -> None:
        while self._turns and self._turns[0] - _SECONDS_BEFORE <= time:
            self._stir(self._turns.popleft())
        if votes != self._votes:
            self._votes = votes
            self._stir(time)
        self.is_quiet = time > self._lively_until

    def _stir(self, time: float) -> None:
        self._lively_until = max(self._lively_until, time + _SECONDS_AFTER)
