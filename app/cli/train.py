"""`polyagent train`."""

from typing import Annotated

from typer import Exit, Option

from polyagent.cli.options import Configs, Device, Notation, ProblemsFile, Variant
from polyagent.display.console import warn
from polyagent.display.training import follow, report
from polyagent.verifier.steps import Granularity


def train(
    recipe: Annotated[
        str | None, Option(metavar="NAME|PATH", help="A shipped recipe, such as general, or a TOML file.")
    ] = None,
    config: Configs = None,
    problems: ProblemsFile = None,
    variables: Annotated[int | None, Option(metavar="N", help="Variables in the configurations' problems.")] = None,
    notation: Notation = None,
    granularity: Annotated[Granularity | None, Option(help="coarse or fine trains a whole-state layout.")] = None,
    variant: Variant = None,
    curriculum: Annotated[str | None, Option(metavar="C|C2|C4|PATH", help="A mastering-rate curriculum.")] = None,
    learn_from: Annotated[
        str | None,
        Option(metavar="teacher|verifier", help="With the verifier, the network sees no answer. Needs --init."),
    ] = None,
    tokens: Annotated[int | None, Option(metavar="N", min=1, help="The budget, in place of the recipe's.")] = None,
    minutes: Annotated[float, Option(metavar="M", min=0, help="A budget in time instead.", show_default=False)] = 0,
    seed: Annotated[
        int | None, Option(metavar="N", help="Decides the first weights and the examples; by default 0.")
    ] = None,
    destination: Annotated[
        str | None, Option("--out", metavar="PATH", help="The checkpoint to write; by default in runs/.")
    ] = None,
    init: Annotated[str | None, Option(metavar="NAME|PATH", help="Start from this checkpoint's weights.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the interrupted run at --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is at --out.")] = False,
    device: Device = "auto",
    workers: Annotated[int | None, Option(metavar="N", min=0, help="Processes that make examples.")] = None,
    compiled: Annotated[
        bool | None, Option("--compile/--no-compile", help="By default, long runs compile if they can.")
    ] = None,
) -> None:
    """Train a network.

    Its examples are made as it goes. Under torchrun, the processes train one network together.
    """
    from polyagent.agent.recipes.choices import LayoutChoice, RecipeChoice
    from polyagent.training import checkpoint_path, open_run

    layout = LayoutChoice(notation, granularity, variant)
    choice = RecipeChoice(recipe, config or None, variables, layout, curriculum, problems, learn_from, init)
    out = checkpoint_path(destination, choice.recipe)
    with open_run(
        choice,
        out,
        tokens=tokens,
        minutes=minutes,
        seed=seed,
        resume=resume,
        overwrite=overwrite,
        device=device,
    ) as run:
        try:
            report(run, follow(run, workers, compiled))
        except KeyboardInterrupt:
            warn(f"Stopped. The run is saved as of the last minute; go on with: polyagent train --out {out} --resume")
            raise Exit(130) from None
