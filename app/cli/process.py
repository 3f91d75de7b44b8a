"""Settings of the whole process. They are for the command line; a library must not impose them."""

import ctypes
import gc
import io
import platform
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def set_up_process() -> None:
    # Importing torch and decoding make millions of long-lived objects, which the default would scan again and again.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse ✓
    # glibc hands large blocks back at once, and faulting them in again takes a fifth of a CPU training step.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 2**30)
        mallopt(_M_MMAP_THRESHOLD, 2**25)
