"""`polyagent train`."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from polyagent.cli.options import Configs, Device
from polyagent.display.console import progress_bar, say, warn

WORTH_COMPILING_TOKENS = 5_000_000
WORTH_COMPILING_MINUTES = 5


def train(
    recipe: Annotated[str, Option(help="general, two-variable, small-coeff, or a TOML file.")] = "",
    config: Configs = None,
    variables: Annotated[int | None, Option(help="Variables in the configurations' problems.")] = None,
    tokens: Annotated[int | None, Option(min=1, help="The budget, in place of the recipe's.")] = None,
    minutes: Annotated[float, Option(min=0, help="A budget in time instead.", show_default=False)] = 0,
    seed: int = 0,
    out: Annotated[Path | None, Option(help="The checkpoint to write; by default in runs/.")] = None,
    init: Annotated[str | None, Option(help="Start from this checkpoint's weights.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the interrupted run at --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is at --out.")] = False,
    device: Device = "auto",
    workers: Annotated[int | None, Option(min=0, help="Processes that make examples.")] = None,
    compiled: Annotated[
        bool | None, Option("--compile/--no-compile", help="By default, long runs compile if a compiler is there.")
    ] = None,
) -> None:
    """Train a policy on examples made on the fly."""
    from polyagent.agent.recipe import load_recipe, on_configs
    from polyagent.env.settings import SettingsError

    if tokens and minutes:
        raise SettingsError("give one budget: --tokens or --minutes")
    chosen = on_configs(
        load_recipe(recipe or ("two-variable" if config or variables else "general")), config, variables
    )
    chosen = replace(chosen, tokens=tokens or chosen.tokens)
    out = out or Path("runs", f"{chosen.name}.safetensors")
    if out.is_dir():
        out /= f"{chosen.name}.safetensors"

    from polyagent.agent.device import keep_freed_memory, pick_device
    from polyagent.agent.training.run import Run, metrics_path, resume_path

    keep_freed_memory()
    hardware = pick_device(device)
    if resume:
        run = Run.resume(out, hardware)
        if (recipe or config) and replace(chosen, tokens=1) != replace(run.metadata.recipe, tokens=1):
            raise SettingsError(f"the run at {out} has another recipe: leave the recipe out to go on with it")
        if tokens or minutes:
            run.set_budget(tokens, minutes)
    elif resume_path(out).exists() and not overwrite:
        raise SettingsError(f"a run at {out} is unfinished: go on with --resume, or start again with --overwrite")
    elif out.exists() and not overwrite:
        raise SettingsError(f"{out} exists: choose another --out, or replace it with --overwrite")
    else:
        run = Run.start(chosen, out, hardware, seed, minutes, init)

    budget = run.metadata
    if compiled is None:
        long = (
            budget.minutes >= WORTH_COMPILING_MINUTES
            if budget.minutes
            else budget.recipe.tokens >= WORTH_COMPILING_TOKENS
        )
        compiled = long and shutil.which(os.environ.get("CXX", "g++")) is not None
    if workers is None:
        workers = max(1, (os.cpu_count() or 1) - 2) if hardware.type == "cuda" else 1
    try:
        with progress_bar(f"Training {budget.recipe.name}", total=1) as advance_to:
            for status in run.train(workers, compiled):
                advance_to(status.progress, "" if status.accuracy is None else f"validation {status.accuracy:.1f}%")
    except KeyboardInterrupt:
        warn(f"Stopped. The run is saved as of the last minute; go on with: polyagent train --out {out} --resume")
        raise Exit(130) from None
    done = run.metadata
    say(f"Trained on {done.tokens:,} tokens in {done.examples:,} examples; validation accuracy {status.accuracy:.1f}%.")
    say(f"Wrote {out} and {metrics_path(out)}.")
