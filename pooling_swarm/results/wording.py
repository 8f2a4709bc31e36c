"""Counts and lists, as a sentence gives them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f'{count} {noun}{"s" * (count != 1)}'


def listing(names: Sequence[str], most: int = 10) -> str:
    more = f' and {len(names) - most} more' if len(names) > most else ''
    return ', '.join(names[:most]) + more
