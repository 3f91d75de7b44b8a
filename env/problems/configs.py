"""The paper's six configurations: the limits that its problems keep."""

from pathlib import Path

from msgspec.structs import asdict, replace

from polyagent.env.settings import Settings, SettingsError, build, read_toml


class Config(Settings, frozen=True):
    """The limits within which the paper's sampler draws problems.

    Those of a product and of the sum apply to its normal form. The defaults are those of medium-coeff.
    """

    name: str
    sum_coefficient: int = 120
    product_coefficient: int = 40
    factor_coefficient: int = 8
    product_degree: int = 6
    factor_degree: int = 3
    product_terms: int = 8
    factor_terms: int = 3
    products: int = 3
    factors: int = 3
    least_products: int = 2
    least_factors: int = 2

    def __post_init__(self) -> None:
        floors = {"products": self.least_products, "factors": self.least_factors, "sum_coefficient": 2}
        for name, limit in self.limits.items():
            if limit < (least := floors.get(name, 1)):
                raise SettingsError(f"{name} must be at least {least}")

    @property
    def limits(self) -> dict[str, int]:
        return {key: value for key, value in asdict(self).items() if key != "name"}

    def contains(self, other: Config) -> bool:
        """Whether every problem within the other's limits is within these."""
        gaps = {name: limit - getattr(other, name) for name, limit in self.limits.items()}
        return all(gap <= 0 if name.startswith("least_") else gap >= 0 for name, gap in gaps.items())


_MEDIUM = Config("medium-coeff")
CONFIGS = {
    config.name: config
    for config in (
        Config("small-coeff", 60, 20, 5),
        _MEDIUM,
        Config("large-coeff", 300, 100, 10),
        Config("no-backtrack", 10125, 3375, 5, product_degree=9, product_terms=27),
        replace(_MEDIUM, name="medium-degree", product_degree=12, factor_degree=5),
        replace(_MEDIUM, name="medium-terms", product_terms=20, factor_terms=4, products=5, factors=4),
    )
}


def load_config(source: Config | str | Path) -> Config:
    """One of the paper's configurations by name, or a user's own from a TOML file."""
    if isinstance(source, Config):
        return source
    if str(source) in CONFIGS:
        return CONFIGS[str(source)]
    path = Path(source)
    if not path.is_file():
        raise SettingsError(f"no configuration {str(source)!r}: give a TOML file or one of {', '.join(CONFIGS)}")
    return build(Config, {"name": path.stem, **read_toml(path)}, path)
