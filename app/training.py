"""From the options of `polyagent train` to a run that is ready to go."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from polyagent.agent.recipes.choices import RecipeChoice
from polyagent.agent.recipes.recipe import Recipe
from polyagent.agent.training.files import require_room, require_unfinished, sole_writer
from polyagent.env.settings import SettingsError

if TYPE_CHECKING:
    from polyagent.agent.training.run import Run


def checkpoint_path(destination: str | None, recipe: Recipe) -> Path:
    out = Path(destination or "runs")
    is_folder = not destination or out.is_dir() or destination.endswith(("/", os.sep))
    return out / f"{recipe.name}.safetensors" if is_folder else out


@contextmanager
def open_run(
    choice: RecipeChoice,
    out: Path,
    *,
    tokens: int | None,
    minutes: float,
    seed: int | None,
    resume: bool,
    overwrite: bool,
    device: str,
) -> Iterator[Run]:
    """A new or resumed run. No other run can write its files until the context ends."""
    if tokens and minutes:
        raise SettingsError("give one budget: --tokens or --minutes")
    if resume:
        require_unfinished(out)

    from polyagent.agent.model.device import pick_device
    from polyagent.agent.training import ranks
    from polyagent.agent.training.run import Run

    with ranks.joined(pick_device(device)) as hardware, sole_writer(out) if ranks.rank() == 0 else nullcontext():
        if resume:
            run = Run.resume(out, hardware)
            if not choice.allows(run.metadata.recipe) or seed not in (None, run.metadata.seed):
                raise SettingsError(f"the run at {out} has another recipe or seed: leave them out to go on with it")
            if tokens or minutes:
                run.set_budget(tokens, minutes)
        else:
            if not overwrite:
                require_room(out)
            recipe = replace(choice.recipe, tokens=tokens or choice.recipe.tokens)
            run = Run.start(recipe, out, hardware, seed or 0, minutes, choice.init)
        yield run
