"""How a question is put under a rule that keeps no times: by a reset, and the decision after it.

Only identities make that decision fresh. A reset's receipt names its epoch, and a status gives its
decision together with the epochs that led to it. Time only decides when to try again.
"""

import json
import math
from typing import NamedTuple

#: A request may go to a node that has died, and a reset may lose to one made just before it.
SECONDS_BETWEEN_TRIES = 2.0


def receipt(epoch: int) -> str:
    """What the `reset` service replies."""
    return f'a new decision has started (reset {epoch})'


class Status(NamedTuple):
    """What an asker needs of `/swarm/status`."""

    rule: str
    receipts: frozenset[str]
    decision: str | None
    waiting_for: str
    heard: float


def read_status(text: str, now: float) -> Status | None:
    try:
        status = json.loads(text)
        receipts = frozenset(map(receipt, status['resets']))
        return Status(status['rule'], receipts, status['decision'], status['waiting_for'], now)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


class FreshStart:
    def __init__(self, swarm: str) -> None:
        self._swarm = swarm
        self._receipts: set[str] = set()
        self._tried, self._unanswered = -math.inf, False

    def wants_a_reset(self, status: Status, now: float) -> bool:
        if self._under_way(status):
            return False
        retry = self._tried + SECONDS_BETWEEN_TRIES
        if self._unanswered or not self._receipts:
            return now >= retry
        # Silence is no sign that the reset was lost, and another would throw evidence away.
        return status.heard >= retry

    def on_request(self, now: float) -> None:
        self._tried, self._unanswered = now, True

    def on_receipt(self, text: str, now: float) -> None:
        self._tried, self._unanswered = now, False
        self._receipts.add(text)

    def decision(self, status: Status) -> str | None:
        return status.decision if self._under_way(status) else None

    def waiting_for(self, status: Status) -> str:
        if not self._receipts:
            return f'a node that serves {self._swarm}/reset'
        if self._under_way(status):
            return status.waiting_for
        return f'{self._swarm}/status to show the reset'

    def _under_way(self, status: Status) -> bool:
        """Whether the swarm is deciding since a reset of ours. A reset that another asker made on
        top of ours will do, or two askers would undo each other for ever."""
        return not self._receipts.isdisjoint(status.receipts)
