"""Problems with their proofs, as records for a data set."""

from collections.abc import Iterator
from typing import Any

from polyagent.env import teacher
from polyagent.env.llm.prompts import answer_prompt
from polyagent.env.prefix import Notation, to_infix, to_prefix
from polyagent.env.problems.factoring import with_primes
from polyagent.env.problems.families import Family, PaperFamily, SyntheticFamily
from polyagent.env.problems.sampler import Split
from polyagent.env.settings import SettingsError
from polyagent.verifier.goals import EXPANDED, FACTORED
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read
from polyagent.verifier.reading.prime import PRIME
from polyagent.verifier.sites import substitute
from polyagent.verifier.steps import Granularity

FORMAT_VERSION = 1


def records(
    family: Family, split: Split, seed: int, granularity: Granularity, notation: Notation
) -> Iterator[dict[str, Any]]:
    """The records of a data set.

    Its problems are the benchmark's for this seed, and its steps are by the exact rules or SymPy.
    """
    goal = family.goal
    if notation is Notation.PREFIX and not isinstance(family, PaperFamily):
        raise SettingsError("prefix notation has no minus, so it is only for the paper's configurations")
    write = show if notation is Notation.INFIX else lambda state: to_prefix(show(state))
    shared = {
        "config": family.name,
        "split": str(split),
        "granularity": str(granularity),
        "notation": str(notation),
        "goal": str(goal),
    }
    problems = family.problems(split, seed)
    for state in with_primes(problems, split) if goal is FACTORED and isinstance(family, SyntheticFamily) else problems:
        problem = text = write(state)
        steps = []
        while step := teacher.next_step(state, granularity, goal):
            text = write(state := substitute(state, step, granularity))
            steps.append({"rule": str(step.rule), "site": list(step.site), "state": text})
        yield {
            "version": FORMAT_VERSION,
            "problem": problem,
            "prompt": answer_prompt(problem, goal, notation),
            "answer": text if steps or goal is EXPANDED else PRIME,
            "steps": steps,
            **shared,
        }


def as_chat(record: dict[str, Any]) -> dict[str, Any]:
    """The record with its prompt as a user's message, and with its working as the assistant's reply."""
    lines = [record["problem"], *(step["state"] for step in record["steps"])]
    if record["notation"] == Notation.PREFIX:
        lines = [show(read(to_infix(line))) for line in lines]
    working, answer = "\n= ".join(lines), PRIME if record["answer"] == PRIME else lines[-1]
    return record | {
        "prompt": [{"role": "user", "content": record["prompt"]}],
        "completion": [{"role": "assistant", "content": f"{working}\nThe answer is \\boxed{{{answer}}}."}],
    }
