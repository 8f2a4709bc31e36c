"""Every time that the protocol waits, in seconds. They follow from three keys."""

import math
from typing import NamedTuple

from pooling_swarm.scenario import Scenario

#: What a robot reports of its detector fades to 1/e in this time.
SECONDS_REMEMBERED = 60.0


class Times(NamedTuple):
    #: Rounds in a second of the time that records carry.
    round_rate: float
    round: float
    #: A peer with no news still speaks this often.
    heartbeat: float
    #: A silent peer is gone after this. It is never less than ten messages.
    lease: float
    #: A process that has stood still for this long ignores what it finds queued.
    pause: float
    #: A record that has not changed for this long is in the digests.
    settled: float
    #: The least between two readings of one subject's evidence, doubled while an answer stands.
    reading: float
    #: The least between two reports.
    report: float


def times_of(scenario: Scenario) -> Times:
    live, gossip = scenario.live, scenario.pools.pooling == 'gossip'
    round_ = 1 / live.round_rate
    lease = max(live.robot_timeout, 10 * round_ if gossip else 0)
    # A gossiping robot can do without heartbeats, and then its timer is the round.
    pause = min(max(live.robot_timeout, 2 * round_), lease)
    # A little under the true periods, so that jitter does not double them.
    reading = 0.45 * min(scenario.updating.evidence_interval or round_, 1)
    times = Times(
        round_rate=live.round_rate,
        round=round_,
        heartbeat=min(live.robot_timeout / 10, 0.5),
        lease=lease,
        pause=pause,
        settled=2 * lease,
        reading=reading,
        report=0.95,
    )
    # In lock-step a round counts as a second, and nothing may depend on the real clock.
    return times._replace(round_rate=1, pause=math.inf, reading=0) if live.lockstep else times
