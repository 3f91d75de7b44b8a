"""`polyagent train`."""

import os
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
    seed: Annotated[int | None, Option(help="Decides the first weights and the examples; by default 0.")] = None,
    destination: Annotated[
        str | None, Option("--out", metavar="PATH", help="The checkpoint to write; by default in runs/.")
    ] = None,
    init: Annotated[str | None, Option(help="Start from this checkpoint's weights.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the interrupted run at --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is at --out.")] = False,
    device: Device = "auto",
    workers: Annotated[int | None, Option(min=0, help="Processes that make examples.")] = None,
    compiled: Annotated[
        bool | None, Option("--compile/--no-compile", help="By default, long runs compile if they can.")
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
    out = Path(destination or "runs")
    if not destination or out.is_dir() or destination.endswith(("/", os.sep)):
        out /= f"{chosen.name}.safetensors"

    from polyagent.agent.device import can_compile, pick_device
    from polyagent.agent.training.run import Run, metrics_path, resume_path

    hardware = pick_device(device)
    if resume:
        run = Run.resume(out, hardware)
        same_recipe = replace(chosen, tokens=1) == replace(run.metadata.recipe, tokens=1)
        if ((recipe or config or variables) and not same_recipe) or seed not in (None, run.metadata.seed):
            raise SettingsError(f"the run at {out} has another recipe or seed: leave them out to go on with it")
        if tokens or minutes:
            run.set_budget(tokens, minutes)
    elif resume_path(out).exists() and not overwrite:
        raise SettingsError(f"a run at {out} is unfinished: go on with --resume, or start again with --overwrite")
    elif out.exists() and not overwrite:
        raise SettingsError(f"{out} exists: choose another --out, or replace it with --overwrite")
    else:
        run = Run.start(chosen, out, hardware, seed or 0, minutes, init)

    budget = run.metadata
    if compiled is None and _is_long(budget.minutes, budget.recipe.tokens) and not (compiled := can_compile(hardware)):
        warn("Training uncompiled, at about half the speed: torch.compile needs a C++ compiler and Python's headers.")
    if workers is None:
        workers = max(1, (os.cpu_count() or 1) - 2) if hardware.type == "cuda" else 1
    try:
        with progress_bar(f"Training {budget.recipe.name}", total=1) as advance_to:
            for status in run.train(workers, bool(compiled)):
                advance_to(status.progress, "" if status.accuracy is None else f"validation {status.accuracy:.1f}%")
    except KeyboardInterrupt:
        warn(f"Stopped. The run is saved as of the last minute; go on with: polyagent train --out {out} --resume")
        raise Exit(130) from None
    done = run.metadata
    say(f"Trained on {done.tokens:,} tokens in {done.examples:,} examples; validation accuracy {status.accuracy:.1f}%.")
    say(f"Wrote {out} and {metrics_path(out)}.")


def _is_long(minutes: float, tokens: int) -> bool:
    return minutes >= WORTH_COMPILING_MINUTES if minutes else tokens >= WORTH_COMPILING_TOKENS
