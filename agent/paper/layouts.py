"""The paper's layouts. One is a notation, a granularity and a variant, and each variant has a file of its own."""

from itertools import product

from polyagent.agent.paper import pieces
from polyagent.agent.paper.annotated import Annotated
from polyagent.agent.paper.calculator import Calculator
from polyagent.agent.paper.endpoint import Endpoint
from polyagent.agent.paper.plain import Plain
from polyagent.agent.paper.symbolic import Symbolic
from polyagent.env.prefix import Notation
from polyagent.env.settings import Settings, SettingsError
from polyagent.verifier.steps import Granularity

# Trained weights know each layout by its place in this order, so a new variant goes last.
VARIANTS = {
    "plain": Plain,
    "endpoint": Endpoint,
    "annotated": Annotated,
    "calculator": Calculator,
    "symbolic": Symbolic,
}
_TASKS = dict(zip(product(VARIANTS, Notation, Plain.granularities), pieces.TASKS, strict=True))


class WholeState(Settings, frozen=True):
    notation: Notation = Notation.INFIX
    granularity: Granularity = Granularity.COARSE
    variant: str = "plain"

    def __post_init__(self) -> None:
        if not (kind := VARIANTS.get(self.variant)):
            raise SettingsError(f"variant must be one of {', '.join(VARIANTS)}, not {self.variant!r}")
        for chosen, allowed in ((self.notation, kind.notations), (self.granularity, kind.granularities)):
            if chosen not in allowed:
                raise SettingsError(f"the paper's {self.variant} layout is {' or '.join(allowed)} only, not {chosen}")

    def __str__(self) -> str:
        return self.format.name

    @property
    def format(self) -> Plain:
        task = _TASKS[self.variant, self.notation, self.granularity]
        return VARIANTS[self.variant](self.variant, self.notation, self.granularity, task)

    @property
    def options(self) -> str:
        """The command-line options that choose this layout."""
        options = f"--notation {self.notation} --granularity {self.granularity} --variant {self.variant}"
        return options.removesuffix(" --variant plain")
