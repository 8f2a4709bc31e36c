"""The files of a bag, however `ros2 bag record` left them."""

import os
import shutil
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import yaml
from rosbags.interfaces import Connection, MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag2 import storage_mcap
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from pooling_swarm.errors import InputError
from pooling_swarm.results.wording import listing

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

#: A message's topic, its time in nanoseconds, and its bytes.
Record = tuple[Connection, int, bytes]

_STORAGES = ('.db3', '.mcap')
_ZSTD_MAGIC, _MCAP_MAGIC = b'\x28\xb5\x2f\xfd', b'\x89MCAP0\r\n'
_MCAP_RECORD = struct.Struct('<BQ')
_MCAP_FOOTER = _MCAP_RECORD.pack(2, 20) + bytes(20) + _MCAP_MAGIC
_MCAP_DATA = (1, *range(3, 8), 9, 12)  # The kinds of record that come before the summary.


class Bag:
    """Each file describes itself, so metadata.yaml only says which files there should be."""

    def __init__(self, path: Path, warn: Callable[[str], object]) -> None:
        if not path.exists():
            raise InputError(f'{path} does not exist')
        path = path.parent if path.name == 'metadata.yaml' else path
        metadata = (path if path.is_dir() else path.parent) / 'metadata.yaml'
        self._warn = warn
        if not path.is_dir():
            self._files = [path] if _storage(path) in _STORAGES else []
        else:
            self._files = _listed(metadata) if metadata.exists() else _found(path)
            listed = {_stem(file) for file in self._files}
            if others := [file.name for file in _found(path) if _stem(file) not in listed]:
                warn(f'{metadata} does not list {listing(others)}, so that is left out')
        if not self._files:
            raise InputError(
                f'{path} is not a ROS 2 bag; give the folder that `ros2 bag record` wrote, '
                'a .db3 or .mcap file, or a .csv file'
            )

    def records(self, wanted: Callable[[Connection], bool]) -> Iterator[Record]:
        """Not always in order of time."""
        for file in self._files:
            try:
                with TemporaryDirectory() as scratch:
                    for topic, time, data in self._read(file, Path(scratch), wanted):
                        yield (
                            topic,
                            time,
                            zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data,
                        )
            except (InputError, MemoryError):
                raise
            except Exception as error:  # Damage surfaces as whatever the reader trips over.
                if isinstance(error, OSError) and error.filename:
                    raise
                raise InputError(f'{file} is damaged: {str(error) or repr(error)}') from None

    def _read(
        self, file: Path, scratch: Path, wanted: Callable[[Connection], bool]
    ) -> Iterator[Record]:
        plain, copy = file, scratch / 'copy'
        if file.suffix == '.zstd':
            plain = scratch / 'plain'
            with zstd.open(file) as packed, plain.open('wb') as unpacked:
                shutil.copyfileobj(packed, unpacked)
        if not plain.stat().st_size and self._files[1:]:
            self._warn(f'{file} is empty, and is left out')
        elif _storage(file) == '.db3':
            with closing(_open_sqlite(plain, Path(f'{file}-wal'), copy)) as database:
                yield from database.messages(list(filter(wanted, database.connections)))
        else:
            if cut_short := not _is_closed(plain):
                plain = _closed_copy(plain, copy)
            with closing(_open_mcap(plain)) as mcap:
                if cut_short and not mcap.metadata.message_count and not self._files[1:]:
                    raise InputError(f'{file} is damaged: it ends before its first whole chunk')
                if cut_short:
                    self._warn(f'{file} was never closed, so it is read to its last whole record')
                if topics := list(filter(wanted, mcap.connections)):
                    yield from _messages(mcap, topics)


def bags_in(path: Path) -> list[Path]:
    """A folder that is no bag may hold one for each robot, at any depth."""
    if not path.is_dir() or _found(path):
        return [path]
    return sorted(each for each in path.rglob('*') if each.is_dir() and _found(each)) or [path]


def _stem(file: Path) -> str:
    return file.name.removesuffix('.zstd')


def _storage(file: Path) -> str:
    return Path(_stem(file)).suffix


def _listed(metadata: Path) -> list[Path]:
    try:
        described = yaml.safe_load(metadata.read_bytes())['rosbag2_bagfile_information']
        files = [metadata.with_name(Path(each).name) for each in described['relative_file_paths']]
    except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f'{metadata} is damaged; the bag can be read without it') from None
    for file in files:
        if not file.exists():
            raise InputError(f'{metadata.parent} is damaged: its file {file.name} is missing')
    return [file for file in dict.fromkeys(files) if _storage(file) in _STORAGES]


def _found(folder: Path) -> list[Path]:
    """A file is removed once it is compressed, so where both are left the plain one is whole."""
    files = {file for file in folder.iterdir() if _storage(file) in _STORAGES and file.is_file()}
    return sorted(f for f in files if f.suffix != '.zstd' or f.with_suffix('') not in files)


def _open_sqlite(file: Path, log: Path, copy: Path) -> Sqlite3Reader:
    """rosbags overlooks a write-ahead log, and refuses a bag with a type of unknown definition."""
    if not log.exists() or not log.stat().st_size:
        with suppress(KeyError):
            return _sqlite_reader(file)
    shutil.copyfile(file, copy)
    if log.exists():
        shutil.copyfile(log, f'{copy}-wal')
    with closing(sqlite3.connect(copy)) as database, database:
        if database.execute('PRAGMA table_info(message_definitions)').fetchall():
            database.execute("DELETE FROM message_definitions WHERE encoding NOT LIKE 'ros2%'")
    return _sqlite_reader(copy)


def _sqlite_reader(file: Path) -> Sqlite3Reader:
    """rosbags puts the path in a URI, where a user's ? or # would mean something."""
    reader = Sqlite3Reader(Path(quote(bytes(file.resolve()))))
    reader.open()
    return reader


def _open_mcap(file: Path) -> storage_mcap.McapReader:
    reader = storage_mcap.McapReader(file)
    with _unknown_definitions_allowed():
        reader.open()
    return reader


def _messages(mcap: storage_mcap.McapReader, topics: list[Connection]) -> Iterator[Record]:
    """A scan is three times as fast, unless there is an index that rules out most chunks."""
    needed = sum(any(chunk.channel_count.get(each.id) for each in topics) for chunk in mcap.chunks)
    return (
        mcap.messages(topics) if 0 < needed < len(mcap.chunks) / 3 else mcap.messages_scan(topics)
    )


@contextmanager
def _unknown_definitions_allowed() -> Iterator[None]:
    """The recorder writes 'unknown' for a type that it cannot look up, and rosbags refuses that."""
    strict = storage_mcap.get_msgdef

    def lenient(schema: storage_mcap.Schema | None) -> MessageDefinition:
        try:
            return strict(schema)
        except KeyError:
            return MessageDefinition(MessageDefinitionFormat.NONE, '')

    storage_mcap.get_msgdef = lenient  # Its reader has no option for this, and no hook.
    try:
        yield
    finally:
        storage_mcap.get_msgdef = strict


def _is_closed(mcap: Path) -> bool:
    with mcap.open('rb') as file:
        file.seek(max(mcap.stat().st_size - len(_MCAP_MAGIC), 1))
        return file.read() == _MCAP_MAGIC


def _closed_copy(mcap: Path, copy: Path) -> Path:
    """Its whole records, and a footer which says that there is no summary."""
    size, end = shutil.copyfile(mcap, copy).stat().st_size, len(_MCAP_MAGIC)
    with copy.open('rb+') as file:
        while end + _MCAP_RECORD.size <= size:
            file.seek(end)
            kind, length = _MCAP_RECORD.unpack(file.read(_MCAP_RECORD.size))
            if kind not in _MCAP_DATA or end + _MCAP_RECORD.size + length > size:
                break
            end += _MCAP_RECORD.size + length
        file.truncate(end)
        file.seek(0, os.SEEK_END)
        file.write(_MCAP_FOOTER)
    return copy
