"""Starts the command, for `tokcat` and `python -m catalog` alike."""

import signal


def main() -> None:
    # Ctrl-C before a command has begun just ends the process, where Python would print a traceback.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from catalog.core.memory import tune_memory

    tune_memory()
    from catalog.ui.cli.app import run

    signal.signal(signal.SIGINT, handler)
    run()


if __name__ == "__main__":
    main()
