import json
from itertools import islice
from math import log
from pathlib import Path

import numpy as np
import pytest
from helpers import TeacherPolicy

import polyagent
from polyagent import Proposal
from polyagent.agent.evaluation.cells import Cell, in_distribution
from polyagent.agent.evaluation.trials import Examiner
from polyagent.agent.model.tokens import Request
from polyagent.agent.recipes.checkpoint import load_checkpoint
from polyagent.agent.recipes.choices import RecipeChoice
from polyagent.agent.referee import RULES, StepReferee
from polyagent.agent.training.scoring import greedy_is_right
from polyagent.agent.worked.lessons import calls_in_proof, example
from polyagent.env.problems.configs import CONFIGS
from polyagent.env.problems.families import load_family
from polyagent.env.problems.sampler import Split, problems
from polyagent.env.settings import SettingsError
from polyagent.verifier.goals import EXPANDED
from polyagent.verifier.printer import show
from polyagent.verifier.reading import read
from polyagent.verifier.steps import Granularity

ROOT = Path(__file__).parent.parent


class Scripted:
    """Five true states in three proofs, and one more that a mistake leads to."""

    SCRIPT = {  # noqa: RUF012
        "2*(x) + 1": [("MulStep 0,0: 2x", 0.999), ("MulStep 0,0: 3x", 0.001)],
        "2*x + (1)": [("SumStep 0,0: 2x+1", 0.9), ("SumStep 0,0: 2x", 0.1)],
        "3*(x) + 1": [("MulStep 0,0: 4x", 0.999), ("MulStep 0,0: 3x", 0.001)],
        "3*x + (1)": [("SumStep 0,0: 3x+2", 0.999), ("SumStep 0,0: 3x+1", 0.001)],
        "4*x + (1)": [("SumStep 0,0: 4x+1", 0.999), ("SumStep 0,0: 4x", 0.001)],
        "x + x": [("nonsense", 0.6), ("FacStep 0,0: x", 0.4)],
    }

    def propose(self, states, beam):
        return [[Proposal(action, log(p)) for action, p in self.SCRIPT[show(state)]] for state in states]


def test_every_figure_of_a_scripted_policy():
    policy, starts = Scripted(), [read(text) for text in ("2(x)+1", "3(x)+1", "x+x")]
    record = Examiner(policy, policy, 2, StepReferee(Granularity.WORKED)).examine(starts)
    figures = Cell(load_family("easy", EXPANDED), None, {}, record, record, RULES).figures(5)
    expected = {"steps": 5, "full_proof_accuracy": 100 / 3, "stepwise_accuracy": 40, "top1_accuracy": 40}
    expected |= {"beam_accuracy": 80, "malformed_rate": 20, "search_accuracy": 200 / 3}
    expected |= {"sure_rate": 60, "precision": 100 / 3, "recall": 50, "f1": 40}
    assert {key: figures[key] for key in expected} == pytest.approx(expected)
    assert figures["first_errors"] == {"FacStep": 1, "MulStep": 1, "SumStep": 0}
    assert figures["total_errors"] == {"FacStep": 1, "MulStep": 1, "SumStep": 1}
    # The first rollout is right but unsure. The second is wrong, runs on from its mistake, and is sure throughout.
    assert [(r.confidence > 5, r.right) for r in record.rollouts] == [(False, True), (True, False), (False, False)]
    assert record.rollouts[1].probability == pytest.approx(0.999**2)


@pytest.mark.parametrize("granularity", Granularity)
def test_the_teacher_as_a_policy_is_faultless(granularity):
    report = polyagent.evaluate(TeacherPolicy(granularity), proofs=5, granularity=granularity)
    assert len(report.figures) == 6 and ("Worked steps are smaller" in repr(report)) == (granularity == "worked")
    for cell in report.figures:
        assert cell["full_proof_accuracy"] == cell["search_accuracy"] == cell["rollouts"]["sure_rate"] == 100
        assert cell["auroc"] is None and cell["in_distribution"] is None


def test_a_policys_scores_are_made_plain_and_checked():
    class Scoring(TeacherPolicy):
        score = np.float32(-0.001)

        def propose(self, states, beam):
            return [[(ranked[0].action, self.score)] for ranked in super().propose(states, beam)]

    cells = json.loads(json.dumps(polyagent.evaluate(Scoring, ood="coeff", proofs=2).as_json()))
    assert cells[2]["ece"] == pytest.approx(0.1, abs=0.001) and cells[2]["published"]["full_proof_accuracy"] == 31
    for Scoring.score in (0.9, float("nan")):
        with pytest.raises(SettingsError, match="log-probability"):
            polyagent.evaluate(Scoring, proofs=2)


def test_the_teacher_forced_shortcut_agrees_with_greedy_decoding():
    policy = polyagent.load_policy("small-coeff")
    network = policy.network
    layout, drawn = policy.metadata.recipe.layout, problems(CONFIGS["large-coeff"], 1, Split.VALIDATION, 0)
    examples = [example(call, layout) for problem in islice(drawn, 15) for call in calls_in_proof(problem, layout)]
    decoded = network.decode([Request(source, 1) for source, _ in examples])
    right = [ranked[0].tokens == target[:-1] for ranked, (_, target) in zip(decoded, examples, strict=True)]
    assert greedy_is_right(network.model, examples) == right and 0 < sum(right) < len(right)


def test_distribution_marks_follow_the_checkpoints_training():
    def is_in(name, variables, trained_on):
        return in_distribution(load_family(name, EXPANDED, variables), trained_on)

    on_medium = [RecipeChoice("small-coeff", ["medium-coeff"]).recipe.problems]
    names = "small-coeff", "medium-coeff", "large-coeff", "medium-degree", "school"
    assert [is_in(name, 1, on_medium) for name in names] == [True, True, False, False, False]
    assert not is_in("medium-coeff", 2, on_medium)
    assert is_in("large-coeff", 1, load_checkpoint("general")[1].trained_on)


def cells_of(outcome):
    assert outcome.status == 0
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_table_11_from_the_shipped_checkpoint(cli):
    cells = cells_of(cli("evaluate", "--ood", "1var", "--proofs", 8, "--split", "validation", "--json"))
    assert [(c["config"], c["variables"], c["in_distribution"]) for c in cells] == [
        (name, 1, False) for name in CONFIGS
    ]
    assert [c["published"]["full_proof_accuracy"] for c in cells] == [95.34, 87.4, 89.4, 84.2, 87.7, 78.5]
    assert sum(c["full_proof_accuracy"] for c in cells) / 6 > 95 and cells[0]["protocol"]["arithmetic"] == "own"


def test_table_12_from_the_shipped_checkpoint(cli):
    cells = cells_of(cli("evaluate", "--ood", "coeff", "--proofs", 8, "--json", "--show-errors", 1))
    assert [(c["in_distribution"], c["published"]["full_proof_accuracy"]) for c in cells] == [
        (True, 95.3),
        (False, 33.4),
        (False, 31),
    ]
    assert (
        cells[0]["full_proof_accuracy"] > 80 and cells[2]["errors"][0]["written"] != cells[2]["errors"][0]["expected"]
    )


def test_a_calculator_is_named_beside_published_figures(cli):
    out = cli("evaluate", "--checkpoint", "general", "--config", "large-coeff", "--variables", 1, "--proofs", 2).out
    assert "ignored by construction" in out and "95.7" in out


def test_the_example_policy_gets_tables_that_fit_and_a_plot(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    options = ["--proofs", 20, "--show-errors", 1, "--plot", tmp_path / "plot.svg"]
    status, out, _ = cli("evaluate", "--policy", "examples.hasty_policy:HastyPolicy", *options)
    assert status == 0 and max(map(len, out.splitlines())) <= 80 and "is off by" in out
    assert "Precision against sure rate" in (tmp_path / "plot.svg").read_text()


def test_a_users_configuration_gets_no_published_figure(cli, tmp_path):
    (tmp_path / "small-coeff.toml").write_text("products = 2")
    (cell,) = cells_of(cli("evaluate", "--config", tmp_path / "small-coeff.toml", "--proofs", 2, "--json"))
    assert cell["published"] is None and cell["in_distribution"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ood", "2var"], "1var or coeff"),
        (["--ood", "1var", "--variables", "2"], "one variable"),
        (["--split", "train"], "validation or test"),
        (["--proofs", "0"], "at least 1"),
        (["--variables", "0"], "from 1 to"),
        (["--config", "tiny"], "small-coeff, medium-coeff"),
        (["--policy", "nowhere:policy"], "cannot import"),
        (["--policy", "math:pi"], "propose(states, beam)"),
        (["--plot", "plot.txt"], ".png"),
    ],
)
def test_bad_options_are_named(cli, arguments, message):
    status, _, err = cli("evaluate", *arguments)
    assert status == 2 and message in err


@pytest.mark.parametrize("threshold", [5, 14])
def test_skipping_the_beam_where_greedy_is_certain_changes_no_rate(monkeypatch, threshold):
    def run():
        options = {"ood": "coeff", "configs": ["medium-coeff"], "split": "validation", "threshold": threshold}
        report = polyagent.evaluate(proofs=10, **options)
        (figures,), steps = report.figures, report.cells[0].record.steps
        for rates in (figures, figures["rollouts"]):
            del rates["auroc"]
            rates["ece"] = round(rates["ece"], 2)
        return figures, [step.confidence for step in steps]

    quick, bounds = run()
    monkeypatch.setattr("polyagent.agent.evaluation.scoring.CERTAIN_ABOVE", float("inf"))
    thorough, exact = run()
    assert quick == thorough and quick["top1_accuracy"] < quick["beam_accuracy"]
    assert all(bound <= value + 1e-3 for bound, value in zip(bounds, exact, strict=True))
    assert threshold > 10 or sum(bounds) < sum(exact) - 1
