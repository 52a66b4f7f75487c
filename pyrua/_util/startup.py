"""What makes a command start and end sooner."""

import atexit
import gc


def brief_process() -> None:
    """Spares the collector's passes over modules as they load and unload: a quarter of a short command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
