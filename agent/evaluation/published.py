"""The figures of Agarwal, Aditya and Goyal (2021), in percent. Table numbers are those of its appendix."""

from polyagent.agent.recipe import Problems
from polyagent.env.configs import CONFIGS, Config

Figures = dict[str, float | str]

# Each row is in the order of CONFIGS.
_BEST_TWO_VARIABLES = (91.2, 88.5, 83.7, 72.7, 83.4, 67.8)
_BEST_ONE_VARIABLE = (98.9, 93.6, 83.5, 79.7, 92.8, 76.3)
_CALCULATOR_ONE_VARIABLE = (None, None, 95.7, 87.2, 90.5, 89.5)
_TABLE_11 = ((95.34, 99.12), (87.4, 97.11), (89.4, 97.13), (84.2, 98.29), (87.7, 97.83), (78.5, 96.16))
_TABLE_12 = {
    "small-coeff": ((95.3, 98.97), (33.4, 69.05), (31.0, 68.02)),
    "medium-coeff": ((96.6, 99.29), (93.6, 98.58), (33.6, 68.96)),
    "large-coeff": ((95.8, 99.1), (94.4, 98.64), (83.5, 96.25)),
}
_TABLE_3_BEST_SURE_RATE = (87.9, 86.24, 83.87, 72.34, 77.22, 73.67)


def published(
    config: Config, variables: int, trained_on: Problems | None, calculator: bool, ood: str | None
) -> Figures:
    """What the paper reports for the nearest experiment; nothing where it has none."""
    if CONFIGS.get(config.name) != config or variables > 2:
        return {}
    column = list(CONFIGS).index(config.name)
    if ood == "coeff":
        configs = set(trained_on.configs) if trained_on else {CONFIGS["small-coeff"]}
        one_variable = trained_on is None or trained_on.variables == 1
        row = next((row for name, row in _TABLE_12.items() if one_variable and configs == {CONFIGS[name]}), ())
        return _pair("Table 12", row[column]) if column < len(row) else {}
    if variables == 2:
        best, sure = _BEST_TWO_VARIABLES[column], _TABLE_3_BEST_SURE_RATE[column]
        return {
            "source": "best two-variable model; sure rate from Table 3",
            "full_proof_accuracy": best,
            "sure_rate": sure,
        }
    if ood == "1var" or (trained_on and trained_on.configs and trained_on.variables == 2):
        return _pair("Table 11", _TABLE_11[column])
    if calculator and (figure := _CALCULATOR_ONE_VARIABLE[column]):
        return {"source": "one-variable model with a calculator", "full_proof_accuracy": figure}
    return {"source": "best one-variable model", "full_proof_accuracy": _BEST_ONE_VARIABLE[column]}


def _pair(source: str, figures: tuple[float, float]) -> Figures:
    return {"source": source, "full_proof_accuracy": figures[0], "stepwise_accuracy": figures[1]}
