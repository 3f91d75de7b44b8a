"""`polyagent factor`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from polyagent.cli.jobs import File, Job, PolicyName, StepSize, Verbose, Worker, WrittenAs, answer
from polyagent.cli.options import Beam, Device, Json, Variables, Workers
from polyagent.cli.output import Output
from polyagent.problem import Problem, to_problem
from polyagent.verifier.factorable import to_factor


def factor(
    words: Annotated[
        list[str] | None, Argument(metavar="EXPRESSION", help="A polynomial, or an equation in one variable.")
    ] = None,
    file: File = None,
    granularity: StepSize = None,
    variables: Variables = "",
    policy: PolicyName = None,
    beam: Beam = 16,
    checkpoint: Annotated[str | None, Option(metavar="NAME|PATH", help="The weights; by default factoring.")] = None,
    device: Device = "cpu",
    workers: Workers = None,
    policy_only: Annotated[bool, Option("--policy-only", help="Fail in place of using SymPy's factors.")] = False,
    verbose: Verbose = False,
    written_as: WrittenAs = None,
    as_json: Json = False,
) -> None:
    """Factor a polynomial over the rationals.

    Every step is verified. An equation in one variable also gets its rational roots.

    Exit status: 0 factored or prime, 1 not finished, 2 bad input.
    """

    def factorer() -> Worker:
        from polyagent.factoring import Factorer

        return Factorer(granularity, beam, checkpoint, device, policy_only, policy)

    job = Job(partial(_read, variables=variables), factorer, "Factoring", "factored or prime", "not finished")
    answer(job, words, file, Output.of(written_as, as_json, verbose), workers)


def _read(text: str, variables: str) -> Problem:
    problem = to_problem(text, variables)
    to_factor(problem.sides, text)  # so that a refusal comes before torch is imported, and stops no other line
    return problem
