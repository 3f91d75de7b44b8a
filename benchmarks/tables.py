"""The full-proof accuracy of a whole-state checkpoint in every cell for which the paper has a figure.

`polyagent evaluate` also measures calibration and search, and decodes token by token. This scores each step in
one pass, by whether every token of the expected line is the network's likeliest.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from polyagent.agent.evaluation.published import published
from polyagent.agent.model.architectures import Model
from polyagent.agent.model.device import pick_device
from polyagent.agent.model.tokens import Example, OutOfRange
from polyagent.agent.paper.layouts import WholeState
from polyagent.agent.paper.plain import Plain
from polyagent.agent.recipes.checkpoint import load_checkpoint
from polyagent.agent.recipes.recipe import Recipe
from polyagent.agent.referee import Move
from polyagent.agent.training.scoring import greedy_is_right
from polyagent.env.prefix import Notation
from polyagent.env.problems.configs import CONFIGS
from polyagent.env.problems.families import PaperFamily
from polyagent.env.problems.sampler import Split
from polyagent.env.processes import in_processes, workers_for

Proof = list[tuple[str, Example | None]]  # each step's rule and its example, or None if it is too long to spell


class Cell(NamedTuple):
    layout: WholeState
    family: PaperFamily
    papers_figure: float
    split: Split
    proofs: int


def rows(checkpoint: str, split: Split, proofs: int, device: str) -> Iterator[str]:
    """A line for each layout, with the paper's figures in brackets, and then the rules of the proofs' first errors."""
    model, metadata = load_checkpoint(checkpoint)
    cells = list(_cells(metadata.recipe, split, proofs))
    with in_processes(_proofs, cells, workers_for("cpu", None)) as made:
        model.to(pick_device(device))  # after the workers have been forked, which CUDA would not survive
        for (layout, variables), row in groupby(cells, lambda cell: (cell.layout, cell.family.variables)):
            figures, errors = [], Counter[str]()
            for cell in row:
                errors += (wrong := _first_errors(model, next(made)))
                figures.append(f"{100 - 100 * wrong.total() / proofs:g} ({cell.papers_figure:g})")
            yield " | ".join([f"{layout}, {variables}var", *figures, str(dict(errors))])


def _cells(recipe: Recipe, split: Split, proofs: int) -> Iterator[Cell]:
    experiments: list[tuple[WholeState, str | None]] = [(layout, None) for layout in dict.fromkeys(recipe.whole_state)]
    if recipe.problems.variables == 2:
        experiments += [(WholeState(notation), "1var") for notation in Notation]  # Table 11
    for layout, ood in experiments:
        for config in CONFIGS.values():
            family = PaperFamily(config.name, config, 1 if ood else recipe.problems.variables, layout.format.symbolic)
            if figures := published(family, ood, recipe, layout.format):
                yield Cell(layout, family, float(figures["full_proof_accuracy"]), split, proofs)


def _proofs(cell: Cell) -> list[Proof]:
    format, problems = cell.layout.format, islice(cell.family.problems(cell.split, 0), cell.proofs)
    return [[(str(move.rule), _example(format, move)) for move in format.moves(problem)] for problem in problems]


def _example(format: Plain, move: Move) -> Example | None:
    try:
        return format.example(move)
    except OutOfRange:
        return None


def _first_errors(model: Model, proofs: list[Proof]) -> Counter[str]:
    examples = list({example for proof in proofs for _, example in proof if example})
    right = {example for example, is_right in zip(examples, greedy_is_right(model, examples), strict=True) if is_right}
    wrong = ([rule for rule, example in proof if example not in right] for proof in proofs)
    return Counter(rules[0] for rules in wrong if rules)
