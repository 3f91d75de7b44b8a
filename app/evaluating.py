"""`polyagent.evaluate`: choose the cells, examine the policy in each, and report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import ceil, isfinite
from pathlib import Path
from typing import Any

from polyagent.agent.evaluation.cells import Cell, in_distribution
from polyagent.agent.evaluation.published import published
from polyagent.agent.evaluation.results import Protocol
from polyagent.agent.evaluation.running import Sample, records_of
from polyagent.agent.evaluation.scoring import Scoring
from polyagent.agent.loading import TrainedPolicy, load
from polyagent.agent.policy import SURE_ABOVE, Policy, require_beam
from polyagent.agent.recipes.choices import LayoutChoice
from polyagent.agent.referee import Referee
from polyagent.agent.text.policy import TextPolicy
from polyagent.env.problems.configs import CONFIGS, Config
from polyagent.env.problems.factoring import Tier
from polyagent.env.problems.families import Family, ListedFamily, PaperFamily, load_family, proof_goal
from polyagent.env.problems.listed import Listing
from polyagent.env.problems.sampler import Split
from polyagent.env.processes import workers_for
from polyagent.env.settings import SettingsError
from polyagent.report import Comparison, Report
from polyagent.verifier.goals import FACTORED, Goal

USUAL_PROOFS = 200
VALIDATION_ONE_IN = 4  # one validation proof is run for this many test proofs, to suggest a threshold
LEAST_VALIDATION = 100  # fewer proofs would have too few steps to suggest one, so they are not run

Candidate = Policy | type[Policy] | str | Path


def evaluate(
    policy: Candidate | None = None,
    *,
    goal: str = "expanded",
    configs: Sequence[Config | str | Path] = (),
    problems: Listing | None = None,
    variables: int | None = None,
    ood: str | None = None,
    proofs: int | None = None,
    seed: int = 0,
    beam: int = 5,
    threshold: float = SURE_ABOVE,
    split: str = "test",
    granularity: str | None = None,
    notation: str | None = None,
    variant: str | None = None,
    score_on: str = "steps",
    score_by: str | None = None,
    records: bool = False,
    device: str = "auto",
    workers: int | None = 1,
    on_progress: Callable[[float, str], None] = lambda share, cell: None,
) -> Report:
    """The paper's benchmark, or that of factoring, for a policy or for a checkpoint given by name or path."""
    if ood not in (None, "1var", "coeff") or (ood and variables not in (None, 1)):
        raise SettingsError("ood must be 1var or coeff, and both have one variable")
    if (proofs is not None and proofs < 1) or not isfinite(threshold) or split not in (Split.VALIDATION, Split.TEST):
        raise SettingsError("proofs must be at least 1, threshold a finite number, and split validation or test")
    require_beam(beam)
    aim, choice = proof_goal(goal), LayoutChoice(notation, granularity, variant)
    families = _families(configs, problems, aim, ood)
    are_the_papers = all(isinstance(family, PaperFamily) for family in families)
    if not are_the_papers and (ood or variables or (choice.is_whole_state and policy is None)):
        raise SettingsError("ood, variables and the paper's layouts are for its configurations, with the goal expanded")
    if policy is None:
        policy = _usual_checkpoint(aim, are_the_papers, ood, variables, choice)
    if isinstance(policy, str | Path):
        policy = load(policy, choice, device)
    policy = policy() if isinstance(policy, type) else policy
    scoring = Scoring.for_policy(policy, aim, score_on, score_by)
    examiner = replace(scoring.examiner(policy, aim, choice, beam, threshold), keeps_rows=records)

    trained = policy if isinstance(policy, TrainedPolicy) else None
    recipe, format = (trained.metadata.recipe, trained.format) if trained else (None, None)
    if variables is None:
        variables = 1 if ood else recipe.problems.variables if recipe and recipe.problems.configs else 2
    shape: dict[str, Any] = {"variables": variables, "symbolic": bool(format and format.symbolic)}
    families = [replace(family, **shape) if isinstance(family, PaperFamily) else family for family in families]
    families = [_with_steps_to_take(family, examiner.referee) for family in families]
    samples = [sample for family in families for sample in _samples(family, Split(split), seed, proofs)]
    # Only our own networks are known to be safe to copy into other processes.
    found = records_of(examiner, samples, workers_for(trained.network.device, workers) if trained else 1, on_progress)

    cells = []
    for family, record, held_out in zip(families, found[::2], found[1::2], strict=True):
        seen = in_distribution(family, trained.metadata.trained_on) if trained else None
        figures = published(family, ood, recipe, format) if score_on == "steps" else {}
        validation = record if split == Split.VALIDATION else held_out
        cells.append(Cell(family, seen, figures, record, validation, examiner.referee.rules))
    name = policy.name if isinstance(policy, TrainedPolicy | TextPolicy) else type(policy).__name__
    steps = str(examiner.referee.granularity)
    protocol = Protocol(name, steps, str(split), seed, beam, threshold, str(aim), str(scoring.on), str(scoring.by))
    if recipe and format:
        origin = str(recipe.learn_from)
        protocol = replace(protocol, arithmetic=str(format.arithmetic), layout=format.name, learnt_from=origin)
    return Report(protocol, cells, examiner.referee)


def compare(policies: Iterable[Candidate | None], **options: Any) -> Comparison:
    """`evaluate` for each of several policies or checkpoints, on the same problems."""
    if isinstance(policies, str) or not (policies := list(policies)):
        raise SettingsError("this takes a list of policies or checkpoints; for one, call evaluate")
    if not isinstance(listing := options.get("problems"), str | Path | None):
        options["problems"] = list(listing)  # it may be an iterator, and each policy needs all of it
    reports = [evaluate(policies[0], **options)]
    options["variables"] = reports[0].cells[0].variables
    return Comparison([*reports, *(evaluate(policy, **options) for policy in policies[1:])])


def _families(
    configs: Sequence[Config | str | Path], problems: Listing | None, goal: Goal, ood: str | None
) -> list[Family]:
    listed = [configs] if isinstance(configs, Config | str | Path) else list(configs)
    if problems is not None:
        return [load_family(listed[0] if listed else None, goal, listing=problems)]
    usual = list(Tier) if goal is FACTORED else list(CONFIGS)[: 3 if ood == "coeff" else None]
    return [load_family(config, goal) for config in listed or usual]


def _with_steps_to_take(family: Family, referee: Referee) -> Family:
    """The family without the user's problems that are already finished, which any policy would get right."""
    if not isinstance(family, ListedFamily):
        return family
    if not (unfinished := tuple(filter(referee.moves, family.listed))):
        raise SettingsError(f"no problem in {family.name} has a step to take, so there is nothing to score")
    return replace(family, listed=unfinished)


def _usual_checkpoint(
    goal: Goal, are_the_papers: bool, ood: str | None, variables: int | None, choice: LayoutChoice
) -> str:
    if not are_the_papers:
        return "factoring" if goal is FACTORED else "general"
    if ood == "coeff":
        return "small-coeff"
    # The point of `--ood 1var` is to test a network that was trained on two variables.
    return choice.shipped_checkpoint(2 if ood else variables) if choice.is_whole_state else "two-variable"


def _samples(family: Family, split: Split, seed: int, proofs: int | None) -> tuple[Sample, Sample]:
    """The problems of a cell, and those on which its threshold is chosen."""
    is_listed = isinstance(family, ListedFamily)
    count = proofs or (len(family.listed) if isinstance(family, ListedFamily) else USUAL_PROOFS)
    held_out = ceil(count / VALIDATION_ONE_IN)
    is_worth_it = split is Split.TEST and not is_listed and held_out >= LEAST_VALIDATION
    return Sample(family, split, seed, count), Sample(family, Split.VALIDATION, seed, held_out * is_worth_it, True)
