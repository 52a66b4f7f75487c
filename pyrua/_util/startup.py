"""Settings that make pyrua's own processes start and run faster."""

import atexit
import gc

# Small matrices and pictures are fastest on one thread. glibc would return the memory of each large array
# to the system, and fault it in again for the next: an eighth of the time of drawing and of segmenting.
NUMERIC_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}


def brief_process() -> None:
    """Spares the collector's passes over modules as they load and unload: a quarter of a short command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
