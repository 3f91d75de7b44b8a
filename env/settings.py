"""Settings: frozen values that come from TOML files, from checkpoints and from options."""

import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec


class SettingsError(ValueError):
    """A configuration, recipe, checkpoint or option that cannot be used."""


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of settings. Limits that a type cannot express go in `__post_init__`, which raises SettingsError."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not TOML: {error}") from None


def build[S: Settings](kind: type[S], table: object, path: Path) -> S:
    """The settings in a table that was read from this file."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{path}: {error}".replace("`$.", "`")) from None


def one_of[E: StrEnum](choices: type[E], value: object, option: str) -> E:
    if value not in list(choices):
        raise SettingsError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
    return choices(str(value))
