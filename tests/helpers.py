"""Seeded problems and stand-in policies that several test files share."""

import re
from random import Random

import sympy

from polyagent.agent.loading import TrainedPolicy
from polyagent.agent.model.size import ModelSize
from polyagent.agent.policy import Proposal
from polyagent.agent.recipes.checkpoint import untrained
from polyagent.agent.recipes.metadata import Metadata
from polyagent.agent.recipes.recipe import Recipe
from polyagent.env.teacher import next_step
from polyagent.verifier.reading import read

EXAMPLE = "(4*x^2)*(5*x^3+4*x)+12*x"


def random_text(rng, depth=0):
    """A problem in syntax that SymPy reads too: nesting, signs, powers, fractions, division and untidy terms."""

    def atom():
        roll = rng.random()
        if roll < 0.3 - 0.1 * depth:
            return f"({random_text(rng, depth + 1)})" + rng.choice(
                ["", "", "", "^0", "^1", "^2", "^3"][: 7 - 2 * depth]
            )
        if roll < 0.55:
            return rng.choice(["0", "1", "2", "3", "12", "(3/4)", "(6/4)", "2^3"])
        return rng.choice(["x", "x", "y", "a", "z1"]) + rng.choice(["", "", "", "^0", "^1", "^2", "^3"])

    def product():
        text = "*".join(rng.choice(["", "", "", "", "-"]) + atom() for _ in range(rng.randint(1, 3 - min(depth, 1))))
        return text + rng.choice([""] * 12 + ["/(3)", "/-2", "/(1+4)", "/(2^2)"])

    return product() + "".join(rng.choice([" + ", " - "]) + product() for _ in range(rng.randint(0, 2)))


def random_texts(count, seed=0):
    rng = Random(seed)
    return [random_text(rng) for _ in range(count)]


def random_problems(count, seed=0):
    return [read(text) for text in random_texts(count, seed)]


def expanded(text):
    """SymPy's own reading and expansion of text that the tests wrote."""
    names = {name: sympy.Symbol(name) for name in re.findall(r"[A-Za-z]\w*", text)}
    return sympy.expand(sympy.sympify(text, locals=names))


def random_policy(seed=0, **recipe):
    """Untrained, but with no zero weights, so that every part of the model matters."""
    import torch

    from polyagent.agent.model.inference import Network

    metadata = Metadata(Recipe("random", **{"model": ModelSize(32, 2)} | recipe), seed, "none")
    model, generator = untrained(metadata.recipe, seed), torch.Generator().manual_seed(seed)
    for weight in model.parameters():
        if not weight.any():
            weight.data.normal_(std=0.2, generator=generator)
    format = metadata.recipe.formats[0]
    return TrainedPolicy("random", Network(model, format.longest_output), metadata, format)


class TeacherPolicy:
    def __init__(self, granularity="worked"):
        from polyagent.verifier.steps import Granularity

        self.granularity = Granularity(granularity)

    def propose(self, states, beam):
        return [[Proposal(next_step(state, self.granularity), 0.0)] for state in states]
