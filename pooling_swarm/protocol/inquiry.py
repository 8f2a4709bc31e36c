"""One question put to a swarm: what to send, and what to take as the answer.

It repeats a query, which any `tally` robot answers. Only once a status names another
rule does it reset the swarm instead.
"""

import math
import secrets
from typing import NamedTuple

from pooling_swarm.protocol.fresh_start import FreshStart, Status
from pooling_swarm.protocol.incidents import RejectedError
from pooling_swarm.protocol.queries import MOST_SECONDS, Query, encode, read_reply
from pooling_swarm.scenario.subjects import LONGEST_SUBJECT, is_subject
from pooling_swarm.scenario.values import Kind, number

SECONDS_BETWEEN_QUERIES = 0.45


def _subject(value: object) -> str:
    if not is_subject(value):
        raise ValueError
    return str(value)


TIMEOUT = number(0, MOST_SECONDS, above=True)
WITHIN = number(0, MOST_SECONDS)
SUBJECT = Kind(f'printable text of at most {LONGEST_SUBJECT} characters', _subject)


class Answer(NamedTuple):
    #: None if the time ran out, or the question was cancelled or refused.
    decision: str | None
    #: Since the question was asked.
    seconds: float
    #: Why there is no decision, or ''.
    waiting_for: str = ''


class Inquiry:
    def __init__(
        self, swarm: str, timeout: float, now: float, *, within: float = 0.0, subject: str = ''
    ) -> None:
        self._began, self._deadline = now, now + timeout
        self._query = Query(secrets.token_hex(8), subject, within, 0.0)
        self._queried = -math.inf
        self._reason = f'a robot that hears {swarm}/queries, or a node that serves {swarm}/reset'
        self._fresh_start = FreshStart(swarm)
        #: The latest status, unless that is of a swarm under `tally`.
        self._to_reset: Status | None = None
        self._answer: Answer | None = None
        #: Why the swarm's rule cannot take this question, or ''.
        self.refusal = ''

    def query(self, now: float) -> str | None:
        """What to send to the robots, if it is time to."""
        if self.answer(now) or self._to_reset or now < self._queried + SECONDS_BETWEEN_QUERIES:
            return None
        self._queried = now
        return encode(self._query._replace(waited=now - self._began))

    def on_reply(self, text: str, now: float) -> None:
        try:
            reply = read_reply(text)
        except RejectedError:
            return
        if reply.id == self._query.id and not self._to_reset:
            self._reason = reply.waiting_for
            if reply.answer:
                self._end(reply.answer, '', now)

    def on_status(self, status: Status, now: float) -> None:
        self._to_reset = None if status.rule == 'tally' else status
        if self._to_reset and (self._query.subject or self._query.within) and not self.answer(now):
            self.refusal = (
                f'{"subject" if self._query.subject else "within"} needs the rule tally, as '
                f'{status.rule} keeps no evidence by subject or time'
            )
            self._end(None, self.refusal, now)
        self._look_at_the_status(now)

    def wants_a_reset(self, now: float) -> bool:
        if self.answer(now) or not self._to_reset:
            return False
        return self._fresh_start.wants_a_reset(self._to_reset, now)

    def on_request(self, now: float) -> None:
        """A reset has been requested."""
        self._fresh_start.on_request(now)

    def on_receipt(self, text: str, now: float) -> None:
        """Take the reply to a request of this inquiry, and of no earlier one."""
        self._fresh_start.on_receipt(text, now)
        self._look_at_the_status(now)

    def cancel(self, now: float) -> None:
        self._end(None, 'nothing: cancelled', now)

    def answer(self, now: float) -> Answer | None:
        """None while the question is open. After that it never changes."""
        if self._answer is None and now >= self._deadline:
            status = self._to_reset
            reason = self._fresh_start.waiting_for(status) if status else self._reason
            self._answer = Answer(None, now - self._began, reason)
        return self._answer

    def _look_at_the_status(self, now: float) -> None:
        if self._to_reset and (decision := self._fresh_start.decision(self._to_reset)):
            self._end(decision, '', now)

    def _end(self, decision: str | None, reason: str, now: float) -> None:
        self._answer = self.answer(now) or Answer(decision, now - self._began, reason)
