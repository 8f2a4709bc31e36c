"""Readings in a temporary file, so that a long recording takes no more memory than a short one."""

import marshal
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import TypeVar

from pooling_swarm.recordings.topics import Reading

T = TypeVar('T')

_BATCH = 4096
# In nanoseconds. A row holds a subject's readings in one such span, as a row for each is slow.
_SPAN = 10 * 10**9


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


class Store:
    """It takes readings in any order, and gives them in order of time."""

    def __init__(self) -> None:
        self._file = sqlite3.connect('')  # It goes when it is closed, or when the process does.
        self._file.execute('CREATE TABLE spans (subject TEXT, span INTEGER, readings BLOB)')
        self._file.execute('CREATE INDEX by_subject ON spans (subject, span)')

    def add(self, readings: Iterable[Reading]) -> None:
        spans = defaultdict(list)
        for reading in readings:
            spans[reading[2], reading[0] // _SPAN].append(reading)
        rows = ((*key, marshal.dumps(each)) for key, each in spans.items())
        self._file.executemany('INSERT INTO spans VALUES (?, ?, ?)', rows)

    def __iter__(self) -> Iterator[Reading]:
        return self._select('')

    def about(self, subject: str) -> Iterator[Reading]:
        return self._select('WHERE subject = ?', subject)

    def rename(self, subject: str, name: str) -> None:
        self._file.execute('UPDATE spans SET subject = ? WHERE subject = ?', [name, subject])

    def close(self) -> None:
        self._file.close()

    def _select(self, condition: str, *values: str) -> Iterator[Reading]:
        query = f'SELECT span, readings FROM spans {condition} ORDER BY span, rowid'
        for _, rows in groupby(self._file.execute(query, values), itemgetter(0)):
            readings = chain.from_iterable(marshal.loads(packed) for _, packed in rows)
            yield from sorted(readings, key=itemgetter(0))
