"""`polyagent attention`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from polyagent.cli.options import Notation, Variables, Variant
from polyagent.display.console import console, say
from polyagent.problem import to_problem
from polyagent.verifier.reading import InputError
from polyagent.verifier.steps import Granularity


def attention(
    expression: Annotated[
        str, Argument(metavar="EXPRESSION", help="A sum of products with positive whole coefficients.")
    ],
    layer: Annotated[int | None, Option(metavar="N", help="From 1; by default the mean of all.")] = None,
    head: Annotated[int | None, Option(metavar="N", help="From 1; by default the mean of all.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Draw it too: .png, .svg or .pdf.")] = None,
    checkpoint: Annotated[str | None, Option(metavar="NAME|PATH", help="By default the one that fits.")] = None,
    granularity: Annotated[Granularity | None, Option(help="Of the layout.")] = None,
    notation: Notation = None,
    variant: Variant = None,
    variables: Variables = "",
) -> None:
    """Show what the network attends to in a step.

    For the first step of a proof, this gives the input tokens that each output token attends to.
    """
    state, *other_side = to_problem(expression, variables).sides
    if other_side:
        raise InputError("give one expression, not an identity")

    from polyagent.agent.loading import load
    from polyagent.agent.paper.attention import attention_map
    from polyagent.agent.recipes.choices import LayoutChoice
    from polyagent.display.heat_map import heat_map

    choice = LayoutChoice(notation, granularity, variant)
    policy = load(checkpoint or choice.shipped_checkpoint(), choice, "cpu")
    seen = attention_map(policy.network, policy.format, state, layer, head)
    if out:
        from polyagent.display.plots import plot_attention

        plot_attention(seen, out)
    say(heat_map(seen, console().width))
