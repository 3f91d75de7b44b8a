"""The `[model]` table of a recipe."""

from enum import StrEnum

from polyagent.env.settings import Settings, SettingsError

HEAD_WIDTH = 32


class Architecture(StrEnum):
    PREFIX_LM = "prefix-lm"
    ENCODER_DECODER = "encoder-decoder"  # the paper's


class ModelSize(Settings, frozen=True):
    width: int = 128
    layers: int = 4
    architecture: Architecture = Architecture.PREFIX_LM

    def __post_init__(self) -> None:
        if self.width < HEAD_WIDTH or self.width % HEAD_WIDTH or self.layers < 1:
            raise SettingsError(f"a model needs a width that is a multiple of {HEAD_WIDTH}, and at least one layer")

    def holds(self, other: ModelSize) -> bool:
        """Whether this model can start from the other's weights. Only our own network can grow from a smaller one."""
        can_grow = self.architecture is other.architecture is Architecture.PREFIX_LM
        return self == other or (can_grow and self.width >= other.width and self.layers >= other.layers)
