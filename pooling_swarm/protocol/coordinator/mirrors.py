"""Which version of each record each robot holds, so that a pool carries just what members lack."""

from collections.abc import Iterable
from itertools import product

from pooling_swarm.protocol.names import robot_names
from pooling_swarm.protocol.peer import Peer
from pooling_swarm.protocol.replica import is_sign_of_life
from pooling_swarm.protocol.wire.limits import RECORDS_IN_A_POOL, keeps_records, text_cost
from pooling_swarm.protocol.wire.messages import NAME, PRESENCE, REPORT, Opinion, Pool
from pooling_swarm.replication.store import Key, Part, Record, part_of

Mirror = dict[Key, Record]


class Mirrors:
    """Records are never edited, so a mirror holds an old version for as long as its robot does."""

    def __init__(self, owner: Peer) -> None:
        self._replica, self._used = owner.replica, keeps_records(owner.scenario)
        self._stuck = set(robot_names(owner.scenario)[owner.scenario.first_stuck :])
        self._mirrors: dict[int, Mirror] = {}
        #: For each robot, the serial of its last pool and what that brings it.
        self._offers: dict[int, tuple[int, Mirror]] = {}
        #: The records of robots that are gone. They join no pool, so any pool brings them.
        self._orphans: Mirror = {}
        #: The keys that some robot may lack. Pools look at no others, however many there are.
        self._spreading: dict[Key, None] = {}
        self._gone: set[int] = set()
        self._changed: dict[Key, None] = {}
        owner.replica.on_change = self._changed.setdefault
        self._serial = owner.boot % 2**30  # So that no earlier coordinator's pool passes for ours.

    def hear(self, opinion: Opinion) -> None:
        if not self._used:
            return
        writer, records = opinion.writer, self._replica.records
        mirror = self._mirrors.get(writer)
        if mirror is None:  # After a silence, all that it is known to hold is its own.
            self._spreading = dict.fromkeys(key for key in records if key[1] != REPORT)
            own = {key: records[key] for key in self._spreading if key[0] == writer}
            mirror = self._mirrors[writer] = own
        if (offer := self._offers.get(writer)) and offer[0] == opinion.adopted:
            mirror.update(self._offers.pop(writer)[1])
        keys: list[Key] = [(writer, NAME)]
        keys += [p[:2] for p in opinion.parts if p.writer == writer or _is_all_of(p, records)]
        presence = writer, PRESENCE
        if presence in records and is_sign_of_life(mirror.get(presence), records[presence]):
            keys.append(presence)
        self._copy_into(mirror, keys)

    def fill(self, pool: Pool, now: float) -> Pool:
        if not self._used:
            return pool
        self._serial += 1
        newest: Mirror = {}
        for source in (self._orphans, *(self._mirrors.get(q.writer, {}) for q in pool.quotes)):
            for key in filter(source.__contains__, self._spreading):
                best = newest.setdefault(key, record := source[key])
                if best is not record and _rank(record) > _rank(best):
                    newest[key] = record
        adopters = {
            quote.writer: self._mirrors.get(quote.writer, {})
            for quote in pool.adopters
            if quote.robot not in self._stuck
        }
        offered, parts, room = {}, [], RECORDS_IN_A_POOL
        for key, record in newest.items():
            behind = [
                held
                for mirror in adopters.values()
                if (held := mirror.get(key)) is not record and _rank(held) < _rank(record)
            ]
            if behind and room > 0:
                numbers = [n for n in record.pieces if not all(b and n in b.pieces for b in behind)]
                parts.append(part_of(key, record, now, numbers))
                offered[key], room = record, room - text_cost(parts[-1])
        for writer, mirror in adopters.items():
            news = {
                key: each
                for key, each in offered.items()
                if key[0] != writer and _rank(mirror.get(key)) < _rank(each)
            }
            self._offers[writer] = self._serial, news
        return pool._replace(serial=self._serial, parts=tuple(parts))

    def tidy(self) -> None:
        if not self._used:
            return
        everyone, records = self._replica.members.all, self._replica.records
        gone = {writer for writer, one in everyone.items() if not one.live}
        for writer in [each for each in self._mirrors if each in gone or each not in everyone]:
            del self._mirrors[writer]
            self._offers.pop(writer, None)
        dropped = [key for key in self._changed if key not in records]
        dropped += product(self._gone - everyone.keys(), (NAME, PRESENCE))
        for mirror in (self._orphans, *self._mirrors.values()) if dropped else ():
            for key in dropped:
                mirror.pop(key, None)
        if gone != self._gone:
            self._gone, self._orphans = gone, {}
            self._changed.update(dict.fromkeys(key for key in records if key[0] in gone))
        self._copy_into(self._orphans, [key for key in self._changed if key[0] in gone])
        self._copy_into(self._orphans, product(gone, (NAME, PRESENCE)))
        self._changed.clear()
        self._spreading = dict.fromkeys(filter(self._is_spreading, self._spreading))

    def _copy_into(self, mirror: Mirror, keys: Iterable[Key]) -> None:
        """Reports are for the coordinator alone, so no mirror has them."""
        for key in keys:
            record = self._replica.records.get(key)
            if record and record is not mirror.get(key) and key[1] != REPORT:
                mirror[key], self._spreading[key] = record, None

    def _is_spreading(self, key: Key) -> bool:
        ranks = map(_rank, [mirror.get(key) for mirror in self._mirrors.values()])
        first = _rank(self._orphans[key]) if key in self._orphans else next(ranks, None)
        return key in self._replica.records and any(rank != first for rank in ranks)


def _is_all_of(part: Part, records: Mirror) -> bool:
    record = records.get(part[:2])
    return record is not None and (part.version, len(part.pieces)) == _rank(record)


def _rank(record: Record | None) -> tuple[int, int]:
    return (record.version, len(record.pieces)) if record else (0, 0)
