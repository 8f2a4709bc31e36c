"""CSV files that pandas and spreadsheets open, and that read back after either has saved them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pooling_swarm.results.files import append_whole, replacing

NUMBER = re.compile(r'-?\d+(\.\d*)?([eE][-+]?\d+)?')
# With any apostrophes before it, so that one that was added can be told from a name's own.
_FORMULA = re.compile("'*[-=+@]")
# No more than needed, since reports are also read in a terminal.
_MARKUP = re.compile(r'[\\|<&*`~$]|(?<=\])[(\[]|(?<![^\W_])_')


def cell(value: object) -> str:
    """A value as CSV text. A name that a spreadsheet would run as a formula gets an apostrophe."""
    if type(value) is int or (type(value) is float and value >= 0):  # Most of a large table.
        return str(value)
    if value is None:
        return ''
    if isinstance(value, (bool, list, tuple)):
        return json.dumps(value, ensure_ascii=False)
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def uncell(text: str) -> str:
    """The text that `cell` was given."""
    return text.removeprefix("'") if _FORMULA.match(text) else text


def line(values: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator='\n').writerow(map(cell, values))
    return text.getvalue()


def write_table(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    with replacing(path) as draft, draft.open('w', encoding='utf-8', newline='') as file:
        writer = csv.writer(file, lineterminator='\n')
        for number, row in enumerate(rows):
            if not number:
                writer.writerow(map(cell, row))
            writer.writerow(map(cell, row.values()))


def write_ragged_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """Rows that differ in their columns. Each leaves the others' empty."""
    columns = dict.fromkeys(name for row in rows for name in row)
    write_table(path, ({**columns, **row} for row in rows))


def markdown_text(text: str) -> str:
    """Users' text, kept from ending a cell or making a tag, a link or emphasis."""
    return _MARKUP.sub(r'\\\g<0>', text)


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ['---'] * len(header), *rows)
    return '\n'.join(f'| {" | ".join(map(str, cells))} |' for cells in lines)


class TraceWriter:
    """A row for each robot in each round. The file is not touched until there is one to write."""

    def __init__(self, path: Path, hypotheses: Sequence[str]) -> None:
        self._path = path
        self._header = line(['round', 'robot', *(f'P({name})' for name in hypotheses)])

    def write(self, round_: int, beliefs: Iterable[tuple[str, Iterable[float]]]) -> None:
        text = io.StringIO()
        rows = ((round_, robot, *belief) for robot, belief in beliefs)
        csv.writer(text, lineterminator='\n').writerows(rows)
        if self._header:
            with replacing(self._path) as draft:
                draft.write_bytes((self._header + text.getvalue()).encode())
            self._header = ''
        else:
            with io.FileIO(self._path, 'a') as file:
                append_whole(file, text.getvalue().encode())
