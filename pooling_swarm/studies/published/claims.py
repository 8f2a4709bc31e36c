"""A published claim beside what was measured, and the verdict that follows from that."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from pooling_swarm.results.tables import markdown_table
from pooling_swarm.studies.sweeps.metrics import Estimate


@dataclass(frozen=True)
class Claim:
    claim: str
    measured: str
    #: On the measured values.
    holds: bool
    #: Whether the verdict would be the same anywhere within the intervals.
    settled: bool

    @property
    def verdict(self) -> str:
        return ('holds' if self.holds else 'fails') if self.settled else 'inconclusive'


def exceeds(claim: str, more: Estimate, less: Estimate, form: str) -> Claim:
    apart = more.low > less.high or more.high < less.low
    return Claim(claim, f'{more:{form}} against {less:{form}}', more.value > less.value, apart)


def within(claim: str, found: Estimate, least: float, most: float, form: str) -> Claim:
    return Claim(claim, f'{found:{form}}', *all_within([found], least, most))


def all_within(found: Collection[Estimate], low: float, high: float) -> tuple[bool, bool]:
    """Whether all the values lie in a range, and whether the intervals settle that."""
    inside = all(low <= each.low and each.high <= high for each in found)
    outside = any(each.high < low or each.low > high for each in found)
    return all(low <= each.value <= high for each in found), inside or outside


def claims_table(claims: Iterable[Claim]) -> str:
    rows = [(each.claim, each.measured, each.verdict) for each in claims]
    return markdown_table(('Claim', 'Measured', 'Verdict'), rows)
