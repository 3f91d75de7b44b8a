"""Settings files: TOML tables into frozen dataclasses, with errors that name the key."""

import tomllib
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")


class SettingsError(ValueError):
    """A configuration, recipe, checkpoint or option that cannot be used."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not TOML: {error}") from None


def build(kind: type[T], value: Any, key: str = "settings") -> T:
    """`value` as a `kind`: a dataclass, an enum, a tuple of one type, or a plain type."""
    result: Any = value
    if is_dataclass(kind) and isinstance(value, dict):
        types = get_type_hints(kind)
        if unknown := value.keys() - types.keys():
            raise SettingsError(f"unknown key {min(unknown)!r}: the keys are {', '.join(types)}")
        if missing := [f.name for f in fields(kind) if f.default is MISSING and f.name not in value]:
            raise SettingsError(f"{key} needs the key {missing[0]!r}")
        result = kind(**{name: build(types[name], item, name) for name, item in value.items()})
    elif get_origin(kind) is tuple and isinstance(value, list | tuple):
        result = tuple(build(get_args(kind)[0], item, key) for item in value)
    elif isinstance(kind, type) and issubclass(kind, Enum):
        if value not in list(kind):
            raise SettingsError(f"{key} must be one of {', '.join(map(str, kind))}, not {value!r}")
        result = kind(value)
    elif kind is float and type(value) is int:
        result = float(value)
    elif type(value) is not kind:
        wanted = "table" if is_dataclass(kind) else "list" if get_origin(kind) else kind.__name__
        raise SettingsError(f"{key} must be of type {wanted}, not {value!r}")
    return result  # type: ignore[no-any-return]
