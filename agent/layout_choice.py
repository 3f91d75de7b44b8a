"""What a user asks of a layout, and which of a checkpoint's layouts that is."""

from dataclasses import asdict, dataclass

from polyagent.agent.layout.whole_state import Variant, WholeState
from polyagent.agent.recipe import Recipe, Source
from polyagent.env.settings import SettingsError, build
from polyagent.verifier.steps import Granularity


@dataclass(frozen=True)
class LayoutChoice:
    """None leaves it open."""

    notation: str | None = None
    granularity: str | None = None
    variant: str | None = None

    def __post_init__(self) -> None:
        build(Granularity, str(self.granularity or Granularity.WORKED), "granularity")
        if self.notation or self.variant:
            self.layout()

    @property
    def is_whole_state(self) -> bool:
        return bool(self.notation or self.variant or self.granularity not in (None, Granularity.WORKED))

    def layout(self) -> WholeState:
        return build(WholeState, self._given())

    def steps_of_own_policy(self) -> Granularity:
        if self.notation or self.variant:
            raise SettingsError("notation and variant choose among a checkpoint's layouts; your own policy has none")
        return Granularity(self.granularity or Granularity.WORKED)

    def among(self, recipe: Recipe, checkpoint: str) -> WholeState:
        """The first of the recipe's layouts that fits. The error has the command that trains one."""
        if recipe.problems.source is Source.NUMBERS:
            raise SettingsError(f"{checkpoint} only adds or multiplies numbers: it takes no polynomial")
        wanted = {"variant": recipe.whole_state[0].variant if recipe.whole_state else Variant.PLAIN} | self._given()
        for layout in recipe.whole_state:
            if wanted.items() <= asdict(layout).items():
                return layout
        known = ", ".join(map(str, dict.fromkeys(recipe.whole_state))) or "worked steps"
        name, options = ("worked steps", "--recipe two-variable")
        if self.granularity != Granularity.WORKED:
            name, options = str(self.layout()), self.layout().options
        raise SettingsError(
            f"{checkpoint} was trained on {known}, not {name}. To train that: polyagent train {options}"
        )

    def _given(self) -> dict[str, str]:
        return {key: str(value) for key, value in vars(self).items() if value is not None}
