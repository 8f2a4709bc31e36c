"""A recording's time in a fixed number of columns, so that a picture takes no more for an hour."""

import numpy as np

from pooling_swarm.arrays import Floats, Integers

MOST_COLUMNS = 600


class Timeline:
    def __init__(self, seconds: float, hypotheses: int, columns: int = MOST_COLUMNS) -> None:
        self.seconds, self._columns = max(seconds, 1e-3), max(min(columns, MOST_COLUMNS), 1)
        #: For each hypothesis and column, how often it was named.
        self.counts = np.zeros((hypotheses, self._columns), int)

    def add(self, times: Floats, hypotheses: Integers | int) -> None:
        columns = np.minimum(times / self.seconds * self._columns, self._columns - 1).astype(int)
        np.add.at(self.counts, (np.asarray(hypotheses), columns), 1)

    def fill(self, first: float, last: float, hypothesis: int) -> None:
        step = self.seconds / self._columns / 2
        self.add(np.append(np.arange(first, min(last, self.seconds), step), last), hypothesis)

    def shares(self) -> Floats:
        """A row for each hypothesis. A column in which nothing was named is all 0."""
        return np.asarray(self.counts / np.maximum(self.counts.sum(axis=0), 1))
