"""What one live robot remembers of its measurements, and which option it would measure next."""

from collections.abc import Callable

import numpy as np

from pooling_swarm.arrays import Floats
from pooling_swarm.protocol.robot.belief import Belief, Measured, Observed, Update
from pooling_swarm.rules import rule_of
from pooling_swarm.rules.shared import surveying
from pooling_swarm.rules.shared.surveying import NOTES, TARGET
from pooling_swarm.scenario import Scenario


class Surveyor:
    def __init__(
        self, scenario: Scenario, slot: int, belief: Belief, draw: Callable[[], float]
    ) -> None:
        self._slot, self._belief, self._draw = slot, belief, draw
        self._notes = np.empty(NOTES)
        self.retune(scenario)

    @property
    def target(self) -> int:
        return int(self._notes[TARGET])

    def retune(self, scenario: Scenario) -> None:
        self._scenario, self._survey = scenario, surveying.survey_of(scenario)

    def restart(self) -> None:
        surveying.start_notes(self._notes, self._slot, len(self._scenario.names))

    def update_for(self, values: Floats) -> Update:
        if rule_of(self._scenario).measure:
            return Measured(values)
        log_likelihood = np.empty(len(values))
        surveying.weigh(self._notes, values, self._survey, log_likelihood)
        return Observed(log_likelihood)

    def move_on_if_due(self, values: Floats, now: float) -> None:
        if not surveying.has_dwelt(self._notes, values, self._survey):
            return
        draw, belief = self._draw(), np.array(self._belief.probabilities)
        chosen = self._belief.explore(self.target, draw, now)
        if chosen is None:
            chosen = surveying.draw_from_belief(belief, self.target, draw, self._survey)
        self._notes[TARGET] = chosen
