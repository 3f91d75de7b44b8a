"""The shipped weights, and the recipe of each."""

from pathlib import Path

FOLDER = Path(__file__).parent


def locate(source: str | Path, suffix: str) -> Path:
    """The shipped recipe (".toml") or checkpoint (".safetensors") of this name, or else the file at this path."""
    shipped = {path.stem: path for path in sorted(FOLDER.glob(f"*{suffix}"))}
    path = shipped.get(source, Path(source)) if isinstance(source, str) else source
    if not path.is_file():
        kind = "recipe" if suffix == ".toml" else "checkpoint"
        raise FileNotFoundError(f"no {kind} {str(source)!r}: give a file or one of {', '.join(shipped)}")
    return path
