"""`polyagent evaluate`."""

import json
import pkgutil
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from polyagent import checkpoints, env
from polyagent.cli.options import (
    Beam,
    Configs,
    Device,
    Json,
    Notation,
    Overwrite,
    ProblemsFile,
    ProofGoal,
    Variant,
    Workers,
    require_new,
)
from polyagent.display.console import progress_bar, say
from polyagent.verifier.steps import Granularity


def evaluate(
    goal: ProofGoal = "expanded",
    config: Configs = None,
    problems: ProblemsFile = None,
    variables: Annotated[int | None, Option(metavar="N", help="By default, as many as in training.")] = None,
    ood: Annotated[str | None, Option(metavar="1var|coeff", help="The paper's Table 11 or Table 12.")] = None,
    proofs: Annotated[int | None, Option(metavar="N", help="Proofs a cell; by default 200, or all of a file.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Chooses the problems.")] = 0,
    beam: Beam = 5,
    threshold: Annotated[float, Option(metavar="T", help="An output is sure above this confidence.")] = 5.0,
    split: Annotated[str, Option(metavar="validation|test", help="Tune on validation only.")] = "test",
    device: Device = "auto",
    checkpoint: Annotated[
        list[str] | None,
        Option(metavar="NAME|PATH", help="By default the one that fits. Repeat it to compare several."),
    ] = None,
    policy: Annotated[
        list[str] | None, Option(metavar="MODULE:NAME", help="Your own policy, or its class. Repeatable.")
    ] = None,
    granularity: Annotated[Granularity | None, Option(help="Of a whole-state layout, or of your policy.")] = None,
    notation: Notation = None,
    variant: Variant = None,
    score_on: Annotated[str, Option(metavar="steps|answers", help="Final answers are for a TextPolicy.")] = "steps",
    score_by: Annotated[
        str | None, Option(metavar="exact|kernel", help="Right is the expected output, or any that the kernel accepts.")
    ] = None,
    workers: Workers = None,
    records: Annotated[Path | None, Option(metavar="FILE", help="Write one JSON line for each step.")] = None,
    overwrite: Overwrite = False,
    show_errors: Annotated[int, Option(min=0, metavar="N", help="Show up to so many failed steps a cell.")] = 0,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the calibration: .png, .svg or .pdf.")] = None,
    as_json: Json = False,
) -> None:
    """Measure a policy's accuracy and calibration.

    By default this is the paper's benchmark, with our figures beside the published ones.
    """
    from polyagent import evaluating
    from polyagent.display.report import comparison, report

    if plot:
        from polyagent.display.plots import require_plottable

        require_plottable(plot)
    if records and (records.is_dir() or not records.parent.is_dir()):
        raise BadParameter(f"cannot write the records to {str(records)!a}: name a file in a folder that exists")
    if records and problems and records.resolve() == Path(problems).resolve():
        raise BadParameter("the records would replace the problems: name another file")
    require_new(records, overwrite)
    candidates = [*(checkpoint or ()), *map(_import_policy, policy or ())]
    for name in checkpoint or ():
        checkpoints.locate(name, ".safetensors")  # so that a misspelt one is refused before the others have run
    # JSON has only the cells that were asked for, so that no program takes self-taught's for out of distribution.
    with_self_taught = ood == "coeff" and not (candidates or as_json)
    with progress_bar("Evaluating", 1) as advance_to:
        found = evaluating.compare(
            ["small-coeff", "self-taught"] if with_self_taught else candidates or [None],
            goal=goal,
            configs=config or (),
            problems=problems,
            variables=variables,
            ood=ood,
            proofs=proofs,
            seed=seed,
            beam=beam,
            threshold=threshold,
            split=split,
            granularity=granularity,
            notation=notation,
            variant=variant,
            score_on=score_on,
            score_by=score_by,
            records=bool(records),
            device=device,
            workers=workers,
            on_progress=advance_to,
        )
    if records:
        found.write_records(records)
    if as_json:
        print("\n".join(map(json.dumps, found.as_json(show_errors))))
    elif len(candidates) > 1:
        say(comparison(found.reports, show_errors))
    else:
        say(report(found.reports[0], show_errors, beside=found.reports[1:]))
        if with_self_taught:
            say("")
            say(comparison(found.reports))
    if plot:
        found.plot(plot)


def _import_policy(name: str) -> Any:
    env.register()  # for the user's module, which may make the environment
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise BadParameter(f"cannot import {name!r} as MODULE:NAME: {error}") from None
