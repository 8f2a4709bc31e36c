"""The `pooling-swarm` command."""

import os
import signal
import sys

from pooling_swarm.processes.garbage import collect_seldom

_KILLED_BY_SIGPIPE = 141  # Windows has no name for it.


def main() -> None:
    collect_seldom()
    try:
        from pooling_swarm.cli import run_command

        status = run_command(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print('interrupted', file=sys.stderr, flush=True)
        os._exit(128 + signal.SIGINT)  # Without waiting for a thread that may be compiling.
    except BrokenPipeError:  # As under `| head`.
        os._exit(_KILLED_BY_SIGPIPE)
    sys.exit(status)


if __name__ == '__main__':
    main()
