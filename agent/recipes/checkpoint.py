"""Checkpoint files: safetensors, with one JSON string of metadata that says how the weights were made."""

from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor

from polyagent import checkpoints
from polyagent.agent.model.architectures import Model, new_model
from polyagent.agent.recipes.metadata import Metadata, header_of, read_metadata
from polyagent.agent.recipes.recipe import Recipe
from polyagent.env.settings import SettingsError


def untrained(recipe: Recipe, seed: int = 0) -> Model:
    return new_model(recipe.model, recipe.lessons[0].vocabulary, seed)


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: Metadata) -> None:
    """Write the file atomically, so that a kill at any moment leaves either the old file or the new one."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(save({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, header_of(metadata)))
    partial.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], Metadata]:
    metadata = read_metadata(path)
    with safe_open(path, "pt") as file:
        # Copied, because a file that is still mapped cannot be replaced on Windows.
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise SettingsError(f"{path} holds weights that are NaN or infinite: it is damaged, or its training diverged")
    return tensors, metadata


def save_checkpoint(path: Path, model: Model, metadata: Metadata) -> None:
    write_tensors(path, {name: weight.half() for name, weight in model.state_dict().items()}, metadata)


def load_checkpoint(source: str | Path) -> tuple[Model, Metadata]:
    """A shipped checkpoint by name, or any by its path."""
    path = checkpoints.locate(source, ".safetensors")
    weights, metadata = read_tensors(path)
    model = untrained(metadata.recipe)
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        raise SettingsError(f"the weights in {path} do not fit the model that it describes") from None
    return model, metadata
