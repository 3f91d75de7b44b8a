"""`polyagent prove`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from polyagent.cli.jobs import File, Job, PolicyName, StepSize, Verbose, Worker, WrittenAs, answer
from polyagent.cli.options import Beam, Device, Json, Notation, Variables, Variant, Workers
from polyagent.cli.output import Output
from polyagent.problem import to_task


def prove(
    words: Annotated[list[str] | None, Argument(metavar="EXPRESSION", help="A polynomial, or a claim.")] = None,
    file: File = None,
    given: Annotated[list[str] | None, Option(metavar="RELATION", help="A hypothesis; may be repeated.")] = None,
    effort: Annotated[float, Option(metavar="N", help="Let the search for a witness do N times the work.")] = 1,
    granularity: StepSize = None,
    variables: Variables = "",
    policy: PolicyName = None,
    beam: Beam = 5,
    checkpoint: Annotated[str | None, Option(metavar="NAME|PATH", help="The weights; by default general.")] = None,
    notation: Notation = None,
    variant: Variant = None,
    device: Device = "cpu",
    workers: Workers = None,
    policy_only: Annotated[
        bool, Option("--policy-only", help="Lift the network's budget, and fail in place of using the rules.")
    ] = False,
    verbose: Verbose = False,
    written_as: WrittenAs = None,
    as_json: Json = False,
) -> None:
    """Expand a polynomial, or prove a theorem.

    The theorem may be an identity or an inequality, with or without hypotheses. Every step is verified.

    Exit status: 0 proved, 1 false or not proved, 2 bad input.
    """

    def prover() -> Worker:
        from polyagent.proving import Prover

        return Prover(granularity, beam, checkpoint, device, policy_only, policy, notation, variant, effort)

    read = partial(to_task, variables=variables, given=given or (), granularity=granularity)
    job = Job(read, prover, "Proving", "proved", "false or not proved")
    answer(job, words, file, Output.of(written_as, as_json, verbose), workers)
