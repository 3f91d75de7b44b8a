"""Giving work to several cores. Each gets a process of its own, since a decoder gains little from a second thread."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

MOST_WORKERS = 16  # each may hold its own copy of torch in memory
_CAN_FORK = sys.platform == "linux"
_work: list[Callable[[Any], Any]] = []  # in a worker, what it does with each task


def usable_cpus() -> int:
    """How many CPUs this process may use. A scheduler or `taskset` may allow far fewer than the machine has."""
    return os.process_cpu_count() or 1


def workers_for(device: str, asked: int | None, worthwhile: int = MOST_WORKERS) -> int:
    """How many processes to use. A GPU gets only one, since CUDA cannot be used in a forked process."""
    return (asked or max(1, min(usable_cpus(), worthwhile, MOST_WORKERS))) if device == "cpu" else 1


@contextmanager
def in_processes[T, R](work: Callable[[T], R], tasks: Sequence[T], workers: int) -> Iterator[Iterator[R]]:
    """Gives the results in the order of the tasks. A lone worker is this process itself.

    On Linux the workers are forks, so they start at once with all that is loaded. Other systems cannot fork safely.
    """
    if (workers := min(workers, len(tasks))) < 2:
        yield map(work, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    # The pool cannot cancel a task that it has already queued, so the workers skip those once nobody wants the results.
    is_abandoned = context.RawValue(ctypes.c_bool)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (partial(_unless, is_abandoned, work),))
    try:
        yield pool.map(_do, tasks)
    finally:
        is_abandoned.value = True
        pool.shutdown(cancel_futures=True)


def end_with_parent() -> None:
    """Make this worker exit when its parent does.

    Otherwise a worker that waits for a task, or to hand over a result, would wait for ever on a parent that was killed.
    """

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends it at once, and with no traceback
    end_with_parent()
    _work.append(work)


def _unless(is_abandoned: ctypes.c_bool, work: Callable[[Any], Any], task: Any) -> Any:
    return None if is_abandoned else work(task)


def _do(task: Any) -> Any:
    return _work[0](task)
