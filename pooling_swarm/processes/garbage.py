"""How often a process of ours collects garbage."""

import gc


def collect_seldom() -> None:
    """Records are many and form no cycles. By default, seeking some takes a quarter of the time."""
    gc.set_threshold(50_000)
