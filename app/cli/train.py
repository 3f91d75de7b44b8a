"""`polyagent train`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from polyagent.cli.options import Configs, Device, Notation, Variant
from polyagent.display.console import progress_bar, say, warn
from polyagent.env.settings import SettingsError
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.agent.layout_choice import LayoutChoice
    from polyagent.agent.recipe import Recipe
    from polyagent.agent.training.run import Run, Status

WORTH_COMPILING_TOKENS = 5_000_000
WORTH_COMPILING_MINUTES = 5


def train(
    recipe: Annotated[str, Option(help="A shipped recipe, such as general or whole-state, or a TOML file.")] = "",
    config: Configs = None,
    variables: Annotated[int | None, Option(help="Variables in the configurations' problems.")] = None,
    notation: Notation = None,
    granularity: Annotated[Granularity | None, Option(help="coarse or fine trains a whole-state layout.")] = None,
    variant: Variant = None,
    curriculum: Annotated[str | None, Option(metavar="C|C2|C4|PATH", help="A mastering-rate curriculum.")] = None,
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
    """Train a policy on examples made on the fly. Under torchrun, its processes train together."""
    from polyagent.agent.layout_choice import LayoutChoice

    if tokens and minutes:
        raise SettingsError("give one budget: --tokens or --minutes")
    chosen = _recipe(recipe, config, variables, LayoutChoice(notation, granularity, variant), curriculum)
    chosen = replace(chosen, tokens=tokens or chosen.tokens)
    out = Path(destination or "runs")
    if not destination or out.is_dir() or destination.endswith(("/", os.sep)):
        out /= f"{chosen.name}.safetensors"

    from polyagent.agent.device import pick_device
    from polyagent.agent.training import ranks
    from polyagent.agent.training.run import Run, resume_path

    with ranks.joined(pick_device(device)) as hardware:
        if resume:
            run = Run.resume(out, hardware)
            named = any((recipe, config, variables, notation, granularity, variant, curriculum))
            same_recipe = replace(chosen, tokens=1) == replace(run.metadata.recipe, tokens=1)
            if (named and not same_recipe) or seed not in (None, run.metadata.seed):
                raise SettingsError(f"the run at {out} has another recipe or seed: leave them out to go on with it")
            if tokens or minutes:
                run.set_budget(tokens, minutes)
        elif resume_path(out).exists() and not overwrite:
            raise SettingsError(f"a run at {out} is unfinished: go on with --resume, or start again with --overwrite")
        elif out.exists() and not overwrite:
            raise SettingsError(f"{out} exists: choose another --out, or replace it with --overwrite")
        else:
            run = Run.start(chosen, out, hardware, seed or 0, minutes, init)
        try:
            status = follow(run, workers, compiled)
        except KeyboardInterrupt:
            warn(f"Stopped. The run is saved as of the last minute; go on with: polyagent train --out {out} --resume")
            raise Exit(130) from None
        if ranks.rank() == 0:
            _report(run, status)


def _recipe(
    name: str, configs: list[str] | None, variables: int | None, layout: "LayoutChoice", curriculum: str | None
) -> "Recipe":
    from polyagent.agent.recipe import in_layout, load_recipe, on_configs, with_curriculum

    paper_problems = configs or variables or curriculum
    default = "whole-state" if layout.is_whole_state else "two-variable" if paper_problems else "general"
    recipe = on_configs(load_recipe(name or default), configs, variables)
    if layout.is_whole_state or (layout.granularity and recipe.whole_state):
        recipe = in_layout(recipe, layout.layout())
    return with_curriculum(recipe, curriculum) if curriculum else recipe


def follow(run: "Run", workers: int | None = None, compiled: bool | None = None) -> "Status":
    """Train to the end, with a progress bar."""
    from polyagent.agent.device import can_compile
    from polyagent.agent.training import ranks

    minutes, recipe = run.metadata.minutes, run.metadata.recipe
    is_long = minutes >= WORTH_COMPILING_MINUTES if minutes else recipe.tokens >= WORTH_COMPILING_TOKENS
    if compiled is None and is_long and run.compiles and not (compiled := can_compile(run.device)):
        warn("Training uncompiled, at about half the speed: torch.compile needs a C++ compiler and Python's headers.")
    if workers is None:
        workers = max(1, (os.cpu_count() or 1) // ranks.size() - 2) if run.device.type == "cuda" else 1
    with progress_bar(f"Training {recipe.name}", total=1, shown=ranks.rank() == 0) as advance_to:
        for status in run.train(workers, bool(compiled)):
            advance_to(status.progress, "" if status.accuracy is None else f"validation {status.accuracy:.1f}%")
    return status


def _report(run: "Run", status: "Status") -> None:
    from polyagent.agent.training.run import beside, metrics_path

    done, log = run.metadata, metrics_path(run.out)
    say(f"Trained on {done.tokens:,} tokens in {done.examples:,} examples; validation accuracy {status.accuracy:.1f}%.")
    say(f"Wrote {run.out} and {log}.")
    if done.recipe.curriculum.edges:
        from polyagent.display.plots import plot_curriculum

        plot_curriculum(log, picture := beside(run.out, "curriculum.png"))
        say(f"Drew the curriculum in {picture}.")
