"""Greedy accuracy on the test calls that a checkpoint never met in training.

Endpoints are held out, but a small call such as (3*x)*(4*x) recurs in every split. This draws the run's examples
again from its seed, which takes some minutes, and counts those that were only screened as met too.

    python benchmarks/unseen_calls.py two-variable
"""

import sys
from itertools import islice

from polyagent.agent.checkpoint import load_checkpoint
from polyagent.agent.layout.worked import Layout
from polyagent.agent.model import Transformer
from polyagent.agent.training.jobs import jobs
from polyagent.agent.training.lessons import Example, calls_in_proof, example
from polyagent.agent.training.scoring import greedy_is_right
from polyagent.env.configs import CONFIGS
from polyagent.env.sampler import Split, problems

PROOFS = 2000


def benchmark_calls(layout: Layout, variables: int) -> list[Example]:
    drawn = (p for config in CONFIGS.values() for p in islice(problems(config, variables, Split.TEST, 0), PROOFS))
    return [example(call, layout) for problem in drawn for call in calls_in_proof(problem, layout)]


def summary(model: Transformer, calls: list[Example], unseen: set[Example]) -> str:
    distinct = list(unseen.intersection(calls))
    share, right = sum(call in unseen for call in calls) / len(calls), sum(greedy_is_right(model, distinct))
    return f"{share:.1%} of {len(calls):,} calls unseen; {right:,} of the {len(distinct):,} distinct ones right"


def main(checkpoint: str) -> None:
    model, metadata = load_checkpoint(checkpoint)
    calls = {variables: benchmark_calls(metadata.recipe.layout, variables) for variables in (2, 1)}
    unseen = {call for some in calls.values() for call in some}
    for job in islice(jobs(metadata.recipe, metadata.seed, 0, workers=2), metadata.jobs):
        unseen.difference_update(job.examples)
    for variables, some in calls.items():
        print(f"{variables} variables: {summary(model, some, unseen)}")


if __name__ == "__main__":
    main(sys.argv[1])
