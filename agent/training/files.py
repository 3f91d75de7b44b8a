"""The files of a run: its checkpoint, what stands beside that, and the lock that lets only one run write them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from polyagent.env.settings import SettingsError


def beside(out: Path, ending: str) -> Path:
    return out.with_name(f"{out.name.removesuffix('.safetensors')}.{ending}")


def resume_path(out: Path) -> Path:
    return beside(out, "resume.safetensors")


def metrics_path(out: Path) -> Path:
    return beside(out, "metrics.jsonl")


@contextmanager
def sole_writer(out: Path) -> Iterator[None]:
    """Lock the run's files against other runs.

    The operating system holds the lock, so a run that is killed leaves nothing to clear away.
    """
    try:
        lock = FileLock(beside(out, "lock")).acquire(blocking=False)
    except Timeout:
        raise SettingsError(f"another run is writing {out}: wait for it to end, or choose another --out") from None
    with lock:
        yield


def require_room(out: Path) -> None:
    if resume_path(out).exists():
        raise SettingsError(f"a run at {out} is unfinished: go on with --resume, or start again with --overwrite")
    if out.exists():
        raise SettingsError(f"{out} exists: choose another --out, or replace it with --overwrite")


def require_unfinished(out: Path) -> None:
    if not resume_path(out).exists():
        raise SettingsError(f"nothing to resume: {f'{out} is finished' if out.exists() else f'no run at {out}'}")
