"""The figures of Agarwal, Aditya and Goyal (2021), in percent. Table numbers are those of its appendix."""

from polyagent.agent.formats import Arithmetic, Format
from polyagent.agent.recipes.curriculum import CURRICULA
from polyagent.agent.recipes.recipe import LearnFrom, Recipe
from polyagent.env.problems.configs import CONFIGS, Config
from polyagent.env.problems.families import Family, PaperFamily

Figures = dict[str, float | str]

# Each row is in the order of CONFIGS.
_BEST_TWO_VARIABLES = (91.2, 88.5, 83.7, 72.7, 83.4, 67.8)
_BEST_ONE_VARIABLE = (98.9, 95.44, 92.46, 86.48, 94.28, 76.3)  # of Tables 4 and 13
_CALCULATOR_ONE_VARIABLE = (None, None, 95.7, 87.2, 90.5, 89.5)
_TABLE_11 = ((95.34, 99.12), (87.4, 97.11), (89.4, 97.13), (84.2, 98.29), (87.7, 97.83), (78.5, 96.16))
_TABLE_12 = {
    "small-coeff": ((95.3, 98.97), (33.4, 69.05), (31.0, 68.02)),
    "medium-coeff": ((96.6, 99.29), (93.6, 98.58), (33.6, 68.96)),
    "large-coeff": ((95.8, 99.1), (94.4, 98.64), (83.5, 96.25)),
}
# One variable, by layout and curriculum. The paper ran C on small-coeff only, and C4 on all the others.
_TABLE_13: dict[tuple[str, str], tuple[float | None, ...]] = {
    ("coarse-infix", "C"): (94.38, None, None, None, None, None),
    ("coarse-infix", "C2"): (95.98, 95.44, 91.26, 86.44, 87.12, 59.54),
    ("coarse-infix", "C4"): (None, 93.86, 91.62, 85.96, 94.12, 56.94),
    ("coarse-prefix", "C"): (94.26, None, None, None, None, None),
    ("coarse-prefix", "C2"): (94.6, 94.78, 92.2, 86.16, 94.28, 41.84),
    ("coarse-prefix", "C4"): (None, 94.8, 92.46, 86.48, 92.38, 49.02),
}
_PLAIN_LAYOUTS = ("coarse-infix", "fine-infix", "coarse-prefix", "fine-prefix")
_TABLE_3_BEST_SURE_RATE = (87.9, 86.24, 83.87, 72.34, 77.22, 73.67)
# Table 2, in millions: starts and endpoints with one variable, then with two.
_TABLE_2 = (
    ((104, 8.24), (184, 27.4)),
    ((179, 16.3), (325, 42.4)),
    ((289, 32), (507, 68.8)),
    ((324, 54.9), (538, 104)),
    ((459, 67.4), (902, 144)),
    ((866, 31.5), (1730, 801)),
)
# Full-proof accuracy in the paper's own layouts, by the number of variables.
_BY_LAYOUT: dict[tuple[int, str], tuple[str, tuple[float | None, ...]]] = {
    (1, "coarse-infix"): ("Table 4", (95, 92.8, 82.1, 75.6, 92.8, 72.7)),
    (1, "fine-infix"): ("Table 4", (98.9, 90.3, 82.5, 74.5, 83.4, 75.1)),
    (1, "coarse-prefix"): ("Table 4", (95.3, 93.6, 83.5, 79.7, 87.7, 76.3)),
    (1, "fine-prefix"): ("Table 4", (96.9, 91.7, 82, 74.7, 90.6, 74.8)),
    (2, "coarse-infix"): ("Table 5", (87.9, 88.5, 80.4, 72.7, 80.5, 64)),
    (2, "fine-infix"): ("Table 5", (88.1, 82.2, 73, 72.5, 73.5, 64)),
    (2, "coarse-prefix"): ("Table 5", (91.2, 84.5, 83.7, 63.2, 83.4, 67.8)),
    (2, "fine-prefix"): ("Table 5", (90.3, 72.4, 78.6, 60.7, 73.6, 62.9)),
    (1, "coarse-infix-annotated"): ("Table 7", (91.9, 84.2, 80.3, 59.7, 78.7, 66.2)),
    (1, "fine-infix-annotated"): ("Table 7", (88.5, 78.6, 75.5, 68, 76, 70.4)),
    (2, "coarse-infix-annotated"): ("Table 8", (85, 80.1, 73.2, 65.5, 65.1, 52.8)),
    (2, "fine-infix-annotated"): ("Table 8", (82.3, 78.8, 70.1, 46.5, 59.6, 56.9)),
    (1, "coarse-infix-symbolic"): ("Table 9", (None, 78.5, None, None, 65.2, None)),
    (1, "fine-infix-symbolic"): ("Table 9", (None, 63.5, None, None, 75.5, None)),
    (1, "coarse-prefix-symbolic"): ("Table 9", (None, 70.9, None, None, 57.6, None)),
    (1, "fine-prefix-symbolic"): ("Table 9", (None, 70.9, None, None, 67.7, None)),
    (1, "coarse-infix-calculator"): ("best model with a calculator", _CALCULATOR_ONE_VARIABLE),
    (1, "fine-infix-calculator"): ("best model with a calculator", _CALCULATOR_ONE_VARIABLE),
    (1, "endpoint-infix"): ("best endpoint model", (97.8, 95.87, 85.87, 80.1, 96.4, 89.8)),
    (1, "endpoint-prefix"): ("best endpoint model", (97.8, 95.87, 85.87, 80.1, 96.4, 89.8)),
    (2, "endpoint-infix"): ("Table 3", (94.7, 95.3, 91.8, 83.8, 87.9, 90)),
    (2, "endpoint-prefix"): ("Table 3", (93.93, 92.77, 86.6, 79.2, 83.73, 87.07)),
}


def published(family: Family, ood: str | None, recipe: Recipe | None, format: Format | None) -> Figures:
    """What the paper reports for the nearest experiment, or nothing. A user's own policy has no recipe or format."""
    if not isinstance(family, PaperFamily) or CONFIGS.get(family.name) != family.config or family.variables > 2:
        return {}
    column, variables = list(CONFIGS).index(family.name), family.variables
    trained_on, layout = recipe.problems if recipe else None, format.name if format else None
    as_trained = not ood and trained_on and trained_on.variables == variables
    if recipe and layout and (as_trained or layout not in _PLAIN_LAYOUTS):
        source, figures = _BY_LAYOUT.get((variables, layout), ("", (None,) * len(CONFIGS)))
        curriculum = next((name for name, known in CURRICULA.items() if known.edges == recipe.curriculum.edges), "")
        if variables == 1 and (taught := _TABLE_13.get((layout, curriculum))) and taught[column]:
            source, figures = f"Table 13, curriculum {curriculum}", taught
        same = figures[column]
        return {"source": f"{source}, {layout}", "full_proof_accuracy": same} if same else {}
    if ood == "coeff":
        # The paper has no model that taught itself, so this compares with the model that such a run starts from.
        trained_on = None if recipe and recipe.learn_from is LearnFrom.VERIFIER else trained_on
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
    if format and format.arithmetic is Arithmetic.CALCULATOR and (figure := _CALCULATOR_ONE_VARIABLE[column]):
        return {"source": "one-variable model with a calculator", "full_proof_accuracy": figure}
    return {"source": "best one-variable model of Tables 4 and 13", "full_proof_accuracy": _BEST_ONE_VARIABLE[column]}


def published_space(config: Config, variables: int) -> list[int | None]:
    """The paper's estimates of the numbers of starts and of endpoints."""
    if CONFIGS.get(config.name) != config or variables > 2:
        return [None, None]
    return [round(millions * 1e6) for millions in _TABLE_2[list(CONFIGS).index(config.name)][variables - 1]]


def _pair(source: str, figures: tuple[float, float]) -> Figures:
    return {"source": source, "full_proof_accuracy": figures[0], "stepwise_accuracy": figures[1]}
