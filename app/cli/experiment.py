"""`polyagent experiment`: the paper's side experiments."""

import json
from typing import Annotated, Any

from typer import Option, Typer

from polyagent.cli.options import Device, Json, Workers
from polyagent.display.console import say

experiment = Typer(help="Run the paper's side experiments.", no_args_is_help=True, rich_markup_mode=None)


@experiment.command()
def space(
    config: Annotated[list[str] | None, Option(metavar="NAME|PATH", help="A configuration; repeatable.")] = None,
    variables: Annotated[int, Option(metavar="N")] = 1,
    draws: Annotated[int, Option(min=1, max=100_000_000, metavar="N", help="For each of the two sets.")] = 5_000_000,
    seed: Annotated[int, Option(metavar="N")] = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Estimate how many problems there are.

    This counts starts and endpoints, as in the paper's Table 2. By default it is for small-coeff.
    """
    from polyagent.env.problems.configs import load_config
    from polyagent.experiments import space_rows

    for chosen in [load_config(name) for name in config or ["small-coeff"]]:
        title = f"{chosen.name}, {variables} variable{'s' * (variables > 1)}"
        _report(space_rows(chosen, variables, draws, seed, workers), as_json, title, "config", "variables", "draws")


@experiment.command()
def arithmetic(
    operation: Annotated[list[str] | None, Option(metavar="add|multiply", help="By default, each in turn.")] = None,
    digits: Annotated[int, Option(metavar="N", help="Of both numbers.")] = 4,
    order: Annotated[str, Option(metavar="highest-first|lowest-first", help="Of the digits.")] = "highest-first",
    tokens: Annotated[int | None, Option(min=1, help="The budget of each run, in place of the recipe's.")] = None,
    pairs: Annotated[int, Option(min=1, metavar="N", help="To test on.")] = 2000,
    recipe: Annotated[str, Option(metavar="NAME|PATH", help="For the model and its training.")] = "arithmetic",
    seed: Annotated[int, Option(metavar="N")] = 0,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train and test a network on arithmetic.

    It adds or multiplies two numbers, as in the paper's appendix G. No weights are kept.
    """
    from polyagent.experiments import arithmetic_rows

    rows = arithmetic_rows(operation or (), digits, order, recipe, tokens, pairs, seed, device)
    _report(rows, as_json, f"Greedy accuracy in percent, on {pairs:,} test pairs")


def _report(rows: list[dict[str, Any]], as_json: bool, title: str, *hidden: str) -> None:
    if as_json:
        print("\n".join(json.dumps({"version": 1, **row}) for row in rows), flush=True)
    else:
        from polyagent.display.tables import plain_table

        say(plain_table(title, [{key: row[key] for key in row if key not in hidden} for row in rows]))
