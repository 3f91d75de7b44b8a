"""What a checkpoint says of how its weights were made. Reading it needs no torch."""

import json
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace
from safetensors import SafetensorError, safe_open

from polyagent.agent.recipes.recipe import Recipe
from polyagent.env.problems.sources import Problems
from polyagent.env.settings import Settings, SettingsError, build

FORMAT_VERSION = 3  # earlier versions lack some keys, and their defaults say what was meant
_KEY = "polyagent"


class Metadata(Settings, frozen=True):
    recipe: Recipe
    seed: int
    hardware: str
    inherited: tuple[Problems, ...] = ()  # what the weights that it started from were trained on
    minutes: float = 0.0  # a budget in time, in place of the recipe's tokens
    tokens: int = 0
    examples: int = 0
    screened_tokens: int = 0  # tokens that were only scored, to find the hard examples
    steps: int = 0
    jobs: int = 0  # how many jobs of examples have been drawn so far
    seconds: float = 0.0
    scores: tuple[tuple[float, ...], ...] = ()  # under a curriculum, the latest scores of each task

    @property
    def trained_on(self) -> tuple[Problems, ...]:
        problems, curriculum = self.recipe.problems, self.recipe.curriculum
        tasks = [config for task in curriculum.order for config in curriculum.configs(task, problems.configs)]
        return (*self.inherited, replace(problems, configs=tuple(tasks)) if tasks else problems)


def header_of(metadata: Metadata) -> dict[str, str]:
    return {_KEY: json.dumps({"version": FORMAT_VERSION, **to_builtins(metadata)}, sort_keys=True)}


def read_metadata(path: Path) -> Metadata:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
        version = header.pop("version")
    except SafetensorError, KeyError, ValueError, AttributeError, TypeError:
        raise SettingsError(f"{path} is not a polyagent checkpoint, or it is damaged") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise SettingsError(f"{path} has format version {version}, and this reads up to {FORMAT_VERSION}: upgrade")
    return build(Metadata, header, path)
