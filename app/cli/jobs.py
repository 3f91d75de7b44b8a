"""What `prove` and `factor` share: taking one problem or a file of them, on one core or on all."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol

from typer import BadParameter, Exit, Option

from polyagent.cli.options import BAD_INPUT, NOT_PROVED, PROVED
from polyagent.cli.output import Format, Output, Written
from polyagent.display.console import progress_bar, say
from polyagent.env.files import read_text
from polyagent.env.processes import in_processes, workers_for
from polyagent.problem import Conjecture, Problem
from polyagent.verifier.reading import InputError
from polyagent.verifier.reading.lines import Line, problem_lines
from polyagent.verifier.reading.numbering import bare_label
from polyagent.verifier.steps import Granularity

if TYPE_CHECKING:
    from polyagent.proof import Proof
    from polyagent.statement_proof import StatementProof

LINES_PER_BATCH = 512
CHARACTERS_A_WORKER = 1000  # a smaller file is finished before a second process would save any time

Read = Callable[[str], Problem | Conjecture]  # raises InputError


class Rules(StrEnum):
    RULES = "rules"


File = Annotated[str | None, Option(metavar="PATH", help="One problem a line; - is standard input.")]
StepSize = Annotated[Granularity | None, Option(help="How much one step does; by default worked.")]
Verbose = Annotated[bool, Option("--verbose", help="Show folded steps, and refusals with their reasons.")]
PolicyName = Annotated[Rules | None, Option(help="Use no network: exact rules, or SymPy, take every step.")]
WrittenAs = Annotated[Format | None, Option("--format", help="By default text.")]


class Worker(Protocol):
    @property
    def device(self) -> str: ...

    def load(self) -> object:
        """Read the weights, if there are any. They are kept."""

    def prove(self, problems: Sequence[Any]) -> Sequence[Proof | StatementProof]:
        """Prove the problems, which are given as the job's `read` returns them."""


class Job(NamedTuple):
    """The parts in which `prove` and `factor` differ."""

    read: Read
    worker: Callable[[], Worker]  # not called for bad input, since its imports are slow
    doing: str
    success: str
    failure: str


def answer(job: Job, words: list[str] | None, file: str | None, output: Output, workers: int | None) -> None:
    """Do the job on one expression or on a file, and exit."""
    expression = _one_expression(words or [], has_file=file is not None)
    if file is not None:
        raise Exit(_answer_lines(problem_lines(read_text(file)), job, output, workers))
    if isinstance(problem := _read(Line(0, expression), job.read), InputError):
        raise Exit(output.written(problem).print())
    with progress_bar(job.doing, None):
        (proof,) = job.worker().prove([problem])
    raise Exit(output.written(proof).print())


def _one_expression(words: list[str], has_file: bool) -> str:
    """The one expression among the arguments. Unknown options arrive here too, since it may start with a minus."""
    for word in words:
        if re.match(r"--[A-Za-z]{4}" if len(words) + has_file == 1 else r"--[A-Za-z]", word):
            raise BadParameter(f"no such option: {word.partition('=')[0]!a}")
    if len(words) + has_file != 1:
        raise BadParameter("give either one expression, in quotes, or --file")
    return "".join(words)


def _answer_lines(lines: list[Line], job: Job, output: Output, workers: int | None) -> int:
    if not lines:
        raise InputError("the file has no problem in it")
    worker, characters = job.worker(), sum([len(line.text) for line in lines])
    workers = workers_for(worker.device, workers, min(len(lines), characters // CHARACTERS_A_WORKER))
    if workers > 1:
        worker.load()  # once, for all of them
    count = workers * ceil(len(lines) / (workers * LINES_PER_BATCH))  # every worker gets the same number of batches
    batches = [lines[len(lines) * n // count : len(lines) * (n + 1) // count] for n in range(count)]
    statuses: Counter[int] = Counter()
    work = partial(_answer_batch, job.read, worker, output)
    with in_processes(work, batches, workers) as answered, progress_bar(job.doing, len(lines)) as advance_to:
        for batch in answered:
            statuses.update(written.print() for written in batch)
            advance_to(statuses.total(), "")
    if output.format is Format.TEXT:
        proved, unproved, unread = (statuses[status] for status in (PROVED, NOT_PROVED, BAD_INPUT))
        say(f"{proved:,} {job.success}, {unproved:,} {job.failure}, {unread:,} unread.")
    return max(statuses)


def _answer_batch(read: Read, worker: Worker, output: Output, lines: list[Line]) -> list[Written]:
    problems = [_read(line, read) for line in lines]
    proofs = iter(worker.prove([problem for problem in problems if not isinstance(problem, InputError)]))
    return [
        output.written(
            problem if isinstance(problem, InputError) else next(proofs), line.number, bare_label(line.label)
        )
        for line, problem in zip(lines, problems, strict=True)
    ]


def _read(line: Line, read: Read) -> Problem | Conjecture | InputError:
    try:
        return InputError(line.trouble, line.text) if line.trouble else read(line.text)
    except InputError as error:
        return InputError(error.cause, error.text or line.text, error.position)  # with --given, its text is longer
