"""Becomes a shell that runs one command, with the confinement that this process has."""

import os
import signal
import sys

if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a pipeline would inherit that
    os.execv("/bin/sh", ["sh", "-c", sys.argv[1]])
