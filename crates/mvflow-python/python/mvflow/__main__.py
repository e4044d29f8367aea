"""The `mvflow` program."""

import signal
import sys

from ._native import run_program


def main() -> int:
    # The program cleans up after Ctrl-C by itself.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_program(["mvflow", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
