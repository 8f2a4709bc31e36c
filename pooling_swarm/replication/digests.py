"""How peers find what a loss has left different.

Keys are spread over buckets of a few records. A digest has the hashes of some buckets, in turn, and
whoever finds one different from its own sends that bucket again. Only *settled* records count,
since those that keep changing always differ, and their next version mends them anyway.
"""

import math
import zlib
from collections import deque
from typing import NamedTuple

import numpy as np

from pooling_swarm.replication.store import Key, Store

BITS = 16
#: A bucket is a range of *leaves*, of which there are 2 to this power.
DEEPEST = 12

_RECORDS_A_BUCKET = 8
# Peers do not refresh at once, so a leaf that has changed within so many refreshes may differ.
_REFRESHES_TO_AGREE = 3


class Digest(NamedTuple):
    #: There are 2 to this power buckets.
    depth: int
    first: int
    hashes: tuple[int, ...]


class Digests:
    """Its work goes with the records that change, and not with those that it holds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settled_by, self._turn, self._count = -math.inf, 0, 0
        self._unsettled: set[Key] = set()
        #: For each leaf, the hash of each settled record, and their sum.
        self._leaves: dict[int, dict[Key, int]] = {}
        self._sums = np.zeros(2**DEEPEST, np.uint32)
        #: The hashes of all buckets, for each depth that has been asked for since a sum changed.
        self._buckets: dict[int, tuple[int, ...]] = {}
        self._moving: deque[set[int]] = deque([set()], _REFRESHES_TO_AGREE)

    def refresh(self, settled_by: float, patience: float) -> None:
        """Hash the records written before that time, unless that was done within `patience`."""
        if settled_by - self._settled_by < patience:
            return
        self._settled_by, records, touched = settled_by, self._store.records, self._store.touched
        self._moving.append(set())
        for key in touched - self._unsettled:
            self._hash(key, None)
        unsettled = {key for key in self._unsettled | touched if key in records}
        touched.clear()
        settled = [key for key in unsettled if records[key].written <= settled_by]
        for key in settled:
            version, _, _, pieces = records[key]
            self._hash(key, version * 131 + sum(pieces) + len(pieces))
        self._unsettled = unsettled.difference(settled)

    def next(self, most: int) -> Digest:
        depth = min((self._count // _RECORDS_A_BUCKET).bit_length(), DEEPEST)
        first = self._turn % 2**depth
        hashes = self._hashes(depth, first, most)
        self._turn = first + len(hashes)
        return Digest(depth, first, hashes)

    def differing(self, digest: Digest) -> list[Key]:
        keys: list[Key] = []
        depth, first, theirs = digest
        ours, shift = self._hashes(depth, first, len(theirs)), DEEPEST - depth
        if ours == theirs:
            return keys
        moving = {leaf >> shift for each in self._moving for leaf in each}
        for bucket, (one, other) in enumerate(zip(ours, theirs, strict=False), start=first):
            if one != other and bucket not in moving:
                start, end = bucket << shift, bucket + 1 << shift
                for leaf in self._sums[start:end].nonzero()[0].tolist():
                    keys += self._leaves[start + leaf]
        return sorted(filter(self._store.records.__contains__, keys), key=repr)

    def _hashes(self, depth: int, first: int, most: int) -> tuple[int, ...]:
        if depth not in self._buckets:
            totals = self._sums.reshape(2**depth, -1).sum(axis=1)
            self._buckets[depth] = tuple((totals % (1 << BITS)).tolist())
        return self._buckets[depth][first : first + most]

    def _hash(self, key: Key, content: int | None) -> None:
        mixed = zlib.crc32(repr(key).encode())
        place = mixed >> 32 - DEEPEST
        if content is not None:
            value = self._leaves.setdefault(place, {})[key] = (mixed | 1) * content % 65521
            self._sums[place], self._count = self._sums[place] + value, self._count + 1
        elif key in (leaf := self._leaves.get(place, {})):
            self._sums[place], self._count = self._sums[place] - leaf.pop(key), self._count - 1
            if not leaf:
                del self._leaves[place]
        else:
            return
        self._moving[-1].add(place)
        self._buckets.clear()
