"""Starts the command, for `tokcat` and `python -m catalog` alike."""

import gc
import signal


def main() -> None:
    # Ctrl-C before a command has begun just ends the process, where Python would print a traceback.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A command makes many objects and few cycles, so looking for cycles often is wasted time.
    gc.set_threshold(200_000)
    from catalog.ui.cli.app import run

    signal.signal(signal.SIGINT, handler)
    run()


if __name__ == "__main__":
    main()
