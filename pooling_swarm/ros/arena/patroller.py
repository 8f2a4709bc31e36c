"""A walker's way from one place of its beat to the next. No ROS here."""

from pooling_swarm.ros.arena.navigator import Navigator
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.doorways import Viewpoints


class Patroller(Navigator):
    """Stays at each place for `visit_looks` seconds, in which its detector looks once a second."""

    def __init__(self, scenario: Scenario, slot: int) -> None:
        viewpoints = Viewpoints(scenario)
        super().__init__(scenario, slot, viewpoints)
        self._beat, self._stay = viewpoints.beat(slot), scenario.sensors.visit_looks
        self._visits, self._stayed = 0, 0.0

    def on_time(self, seconds: float) -> None:
        super().on_time(seconds)
        if not self.problem and self._sites.hold(self._wish(), [self._place]):
            self._stayed += seconds
        if self._stayed >= self._stay:
            self._visits, self._stayed = self._visits + 1, 0.0

    def _wish(self) -> int:
        return self._beat[self._visits % len(self._beat)]
