"""A sweep's CSV file, which only ever grows by whole rows of its own study."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path

from pooling_swarm.errors import InputError
from pooling_swarm.results.files import append_whole
from pooling_swarm.results.tables import cell, line


class SweepFile:
    """The last column must be `study`, so that a torn row is one that lacks all of it."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._path, self._columns = path, columns
        self._header = line(columns).encode()

    def __enter__(self) -> 'SweepFile':
        self._file = FileIO(self._path, 'a+')
        try:
            self._read()
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def seed(self) -> str | None:
        first = self._rows[0] if self._rows else self._torn
        return first['seed'] if 'study' in first else None

    def finished(self, expected: Sequence[Mapping[str, object]]) -> list[dict[str, str]]:
        """The finished rows, after checking that they are the first of those `expected`."""
        study = str(expected[0]['study'])
        if len(self._rows) > len(expected) or not study.startswith(self._torn.get('study', '')):
            raise self.foreign('it holds another study')
        for number, (row, known) in enumerate(zip(self._rows, expected, strict=False), start=2):
            for name, value in known.items():
                if row.get(name) != cell(value):
                    what = (
                        'another study, with another grid or an edited rule or world'
                        if name == 'study'
                        else f'{name} {row.get(name)}'
                    )
                    raise self.foreign(f'its line {number} has {what}')
        return self._rows

    def resume(self) -> None:
        """Make the file ready for the next row."""
        if self._intact < self._file.tell():
            self._file.truncate(self._intact)
        if not self._intact:
            self._write(self._header)

    def append(self, row: Mapping[str, object]) -> None:
        self._write(line(row[name] for name in self._columns).encode())

    def _read(self) -> None:
        with suppress(ImportError):  # Windows has no such lock, and `_write` must do.
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise self._shared() from None
        self._file.seek(0)
        if not self._header.startswith(self._file.read(len(self._header))):
            raise self.foreign('it has other columns, or was saved by another program')
        *whole, torn = self._file.read().split(b'\n')
        size = self._file.tell()
        self._intact = size - len(torn) if size >= len(self._header) else 0
        self._rows, self._torn = [self._parse(each) for each in whole], self._parse(torn)

    def _parse(self, text: bytes) -> dict[str, str]:
        try:
            cells: Iterable[str] = next(csv.reader([text.decode(errors='replace')]), [])
        except csv.Error as error:
            raise self.foreign(str(error)) from None
        return dict(zip(self._columns, cells, strict=False))

    def _write(self, data: bytes) -> None:
        if self._file.seek(0, os.SEEK_END) != self._intact:
            raise self._shared()
        append_whole(self._file, data)
        self._intact += len(data)

    def _shared(self) -> InputError:
        return InputError(f'{self._path} is being written by another sweep')

    def foreign(self, why: str) -> InputError:
        return InputError(
            f'{self._path} is not the start of this sweep: {why}. It is untouched; '
            'choose another file, or remove it'
        )
