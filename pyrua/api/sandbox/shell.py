"""Execs a shell for one command, which inherits this process's confinement."""

import os
import signal
import sys

if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a pipeline would inherit that
    os.execv("/bin/sh", ["sh", "-c", sys.argv[1]])
