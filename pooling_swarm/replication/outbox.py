"""What a peer still owes its neighbours, and which of that goes in the next message."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter

from pooling_swarm.replication.store import Key, Part, Store, part_of

# A record that has waited this many messages is worth twice as much.
_MESSAGES_TO_DOUBLE = 4
# Only so many of a queue's oldest compete for a message, so a long queue costs no more.
_MOST_RANKED = 200


@dataclass(slots=True)
class _Debt:
    queue: int
    #: How much news it holds, and the message since which it has waited.
    worth: float
    since: int
    #: Whether one send will do, since something else mends its loss.
    once: bool
    #: How often its value has been sent, and each piece that is owed.
    sends: int = 0
    pieces: dict[int, int] = field(default_factory=dict)


class Outbox:
    """Each queue gets its share of the bytes, so none starves. No choice looks at a value."""

    def __init__(self, store: Store, shares: Sequence[float], salt: int) -> None:
        self._records, self._shares, self._salt = store.records, shares, salt
        self._debts: dict[Key, _Debt] = {}
        self._waiting: list[dict[Key, _Debt]] = [{} for _ in shares]
        self._used = [0.0] * len(shares)
        self._messages = 0
        #: The queues that the last message could not empty.
        self.crowded: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._debts)

    def holds(self, queues: Iterable[int]) -> bool:
        return any(self._waiting[queue] for queue in queues)

    def owe(
        self, key: Key, queue: int, worth: float = 1, pieces: Iterable[int] = (), once: bool = False
    ) -> None:
        """A record that is in two queues stays in the first."""
        debt = self._debts.get(key)
        if debt is None:
            debt = self._debts[key] = _Debt(queue, worth, self._messages, once)
        else:
            before, debt.queue = (
                debt.queue,
                queue if debt.sends and not once else min(queue, debt.queue),
            )
            if before != debt.queue:
                del self._waiting[before][key]
            debt.once &= once
            debt.worth, debt.sends = debt.worth + worth, 0
        self._waiting[debt.queue][key] = debt
        for number in pieces:
            debt.pieces[number] = 0

    def settle(self, part: Part) -> None:
        """Every neighbour has heard this from somebody else."""
        key = part.writer, part.topic
        debt = self._debts.get(key)
        if debt and key in self._records and part.version >= self._records[key].version:
            for number in part.pieces:
                debt.pieces.pop(number, None)
            if not debt.pieces.keys() & self._records[key].pieces.keys():
                self._forget(key)

    def take(
        self, now: float, room: int, whole_room: int, cost: Callable[[Part], int], sends: int
    ) -> list[Part]:
        """Parts that cost at most `room`, of a message that could hold `whole_room`. On a lossy
        link each stays owed until it has had so many `sends`."""
        self._messages += 1
        self.crowded = {q for q, each in enumerate(self._waiting) if len(each) > _MOST_RANKED}
        queues, used, parts = self._queues(), self._used, []
        least = min((used[queue] for queue in queues), default=0.0)
        used[:] = [max(each - least, 0.0) for each in used]
        while queues:
            queue = min(queues, key=used.__getitem__)
            key = queues[queue].pop()
            part, size = self._fitted(key, now, room, cost)
            if size <= room:
                parts.append(part)
                room -= size
                used[queue] += size / self._shares[queue]
                self._note_sent(key, part, 1 if self._debts[key].once else sends)
            elif size > whole_room:  # It would block its queue for ever.
                self._note_sent(key, part, 1)
            else:
                queues[queue].clear()
                self.crowded.add(queue)
            if not queues[queue]:
                del queues[queue]
        return parts

    def _queues(self) -> dict[int, list[Key]]:
        """Those that hold anything, each with its most pressing record last."""
        queues = {}
        for queue, waiting in enumerate(self._waiting):
            ranked = []
            for key, debt in list(islice(waiting.items(), _MOST_RANKED)):
                if key not in self._records:
                    self._forget(key)
                    continue
                rank = debt.worth * (1 + (self._messages - debt.since) / _MESSAGES_TO_DOUBLE)
                # Neighbours break ties differently, or they would all pass on the same records.
                # A writer's go together, so a newcomer learns evenly of every subject.
                ranked.append((rank, hash((debt.since, key[0], self._salt)), key))
            if ranked:
                queues[queue] = [key for _, _, key in sorted(ranked, key=itemgetter(0, 1))]
        return queues

    def _forget(self, key: Key) -> None:
        del self._waiting[self._debts.pop(key).queue][key]

    def _fitted(
        self, key: Key, now: float, room: int, cost: Callable[[Part], int]
    ) -> tuple[Part, int]:
        """With as many of its pieces as fit, the newest first, and at least one."""
        record, debt = self._records[key], self._debts[key]
        numbers: list[int] = []
        if debt.pieces:
            debt.pieces = {n: sent for n, sent in debt.pieces.items() if n in record.pieces}
            numbers = sorted(debt.pieces, key=lambda number: (debt.pieces[number], -number))
        while True:
            part = part_of(key, record, now, numbers)
            size = cost(part)
            if size <= room or len(numbers) <= 1:
                return part, size
            del numbers[max(len(numbers) * room // size, 1) :]

    def _note_sent(self, key: Key, part: Part, sends: int) -> None:
        debt = self._debts[key]
        debt.sends += 1
        debt.worth, debt.since = debt.worth / sends / 2, self._messages
        for number in part.pieces:
            debt.pieces[number] += 1
            if debt.pieces[number] >= sends:
                del debt.pieces[number]
        if debt.sends >= sends and not debt.pieces:
            self._forget(key)
        else:
            self._waiting[debt.queue][key] = self._waiting[debt.queue].pop(key)
