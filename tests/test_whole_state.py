import json
from itertools import islice
from random import Random

import pytest
import torch
from helpers import random_policy, random_problems
from msgspec.structs import replace
from torch.nn.utils.rnn import pad_sequence

import polyagent
from polyagent.agent.evaluation.trials import Examiner
from polyagent.agent.model.architectures import open_stream
from polyagent.agent.model.batches import Batch, pack
from polyagent.agent.model.size import Architecture, ModelSize
from polyagent.agent.model.tokens import Hypothesis, Malformed, OutOfRange
from polyagent.agent.paper import pieces
from polyagent.agent.paper.annotated import mark_refusal, next_mark
from polyagent.agent.paper.layouts import WholeState
from polyagent.agent.recipes.checkpoint import save_checkpoint
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.agent.search import derive
from polyagent.agent.training.examples import training_examples
from polyagent.env.prefix import Notation, to_infix, to_prefix
from polyagent.env.problems.configs import CONFIGS
from polyagent.env.problems.sampler import Split, problems
from polyagent.env.teacher import solve
from polyagent.verifier.matching import step_to
from polyagent.verifier.order import BENCHMARK
from polyagent.verifier.reading import InputError, read
from polyagent.verifier.sites import substitute
from polyagent.verifier.steps import Granularity, Rule

ALL = load_recipe("all-layouts")
BY_NAME = {layout.name: layout for layout in ALL.formats}
every_layout = pytest.mark.parametrize("layout", ALL.formats, ids=list(BY_NAME))


def drawn(layout, count, config="medium-coeff"):
    return list(islice(problems(CONFIGS[config], 2, Split.TRAIN, 0, layout.symbolic), count))


class Oracle:
    """Stands in for a network that has learnt these proofs, apart from the lines that `spoil` changes."""

    def __init__(self, layout, starts, spoil=lambda move, tokens: tokens):
        examples = [(move, layout.example(move)) for start in starts for move in layout.moves(start)]
        self.outputs = {example.source: spoil(move, example.target[:-1]) for move, example in examples}

    def decode(self, requests):
        return [[Hypothesis(self.outputs.get(source, ()), -0.001, -9.0)] for source, _ in requests]


def examined(layout, starts, oracle):

    guided = layout.search_policy(oracle.decode, BENCHMARK) if layout.takes_steps else None
    return Examiner(layout.policy(oracle.decode), guided, 2, layout).examine(starts)


@pytest.mark.parametrize(
    ("name", "problem", "lines"),
    [
        ("coarse-infix", "(3*x1)*(4*x1)+(2)", ["(12*x1^2)+(2)", "(12*x1^2+2)"]),
        ("fine-prefix", "(3)*(x1)*(x1+1)", [" * () * 3 x1 () + x1 1", " () + * 3 ^ x1 2 * 3 x1"]),
        ("endpoint-infix", "(3*x1)*(4*x1)+(2)", ["(12*x1^2+2)"]),
        (
            "fine-infix-annotated",
            "(2)*(x1)*(3)",
            ["MUL$#(2)*(x1)#*(3)", "MARK$(2*x1)*(3)", "MUL$#(2*x1)*(3)#", "MARK$(6*x1)"],
        ),
        ("coarse-infix-calculator", "(3*x1)*(4*x1)+(x1^2)", ["([3*4]*x1^2)+(x1^2)", "([12+1]*x1^2)"]),
        ("coarse-infix-symbolic", "(c1*x1+c2)*(c3*x1+c4)", ["(c1*c3*x1^2+[c1*c4+c2*c3]*x1+c2*c4)"]),
    ],
)
def test_each_layout_spells_its_lines(name, problem, lines):
    layout = BY_NAME[name]
    assert [pieces.decode(layout.example(move).target[:-1]) for move in layout.moves(read(problem))] == lines


@every_layout
def test_tokens_give_a_line_that_the_verifier_accepts_and_the_same_tokens(layout):
    for problem in drawn(layout, 12) + drawn(layout, 3, "medium-degree"):
        for move in layout.moves(problem):
            example = layout.example(move)
            line = layout.spelling.answer(move.line, example.target[:-1])
            assert layout.judge(move.line, line) == (move.expected, None)
            assert layout.example(move._replace(expected=line)) == example or layout.arithmetic == "calculator"


@every_layout
def test_damaged_output_is_malformed_or_refused(layout):
    rng, outcomes = Random(0), set()
    for move in (move for problem in drawn(layout, 6) for move in layout.moves(problem)):
        for _ in range(8):
            tokens = list(layout.example(move).target[:-1])
            place = rng.randrange(len(tokens))
            tokens[place : place + rng.randint(0, 2)] = rng.choices(
                [*tokens, *range(pieces.SIZE)[::7]], k=rng.randint(0, 2)
            )
            try:
                line = layout.spelling.answer(move.line, tuple(tokens))
            except Malformed:
                outcomes.add("malformed")
            else:
                refusal = layout.judge(move.line, line).refusal
                assert (refusal is None) == (line == move.expected)
                outcomes.add("refused" if refusal else "same")
    assert {"malformed", "refused"} <= outcomes


@every_layout
def test_a_faultless_network_scores_full_marks_and_proves(layout):
    starts = drawn(layout, 5)
    record = examined(layout, starts, oracle := Oracle(layout, starts))
    assert not record.errors and record.proved_by_search == 5 and all(rollout.right for rollout in record.rollouts)
    if layout.takes_steps:
        policy = layout.search_policy(oracle.decode, BENCHMARK)
        assert all(found.complete for found in derive(starts, policy, 2, False, layout.granularity))


def test_a_wrong_mark_is_refused_and_counted_as_a_mark_step():
    layout, start = BY_NAME["fine-infix-annotated"], read("(2)*(x1)*(3)")
    misplaced = pieces.encode("MUL$(2)*#(x1)*(3)#")
    oracle = Oracle(layout, [start], lambda move, tokens: misplaced if move.line == start else tokens)
    record = examined(layout, [start], oracle)
    assert [(e.move.rule, e.reason[:4]) for e in record.errors] == [("MarkStep", "site")] and len(record.steps) == 4
    (found,) = derive([start], layout.search_policy(oracle.decode, BENCHMARK), 2, False, Granularity.FINE)
    assert not found.steps and found.refused[0].reason.startswith("MarkStep: site") and not record.proved_by_search
    mark = next_mark(start, Granularity.FINE)
    for wrong in (start, mark._replace(rule=Rule.SUM), mark._replace(state=read("(2)*(x1)*(4)"))):
        assert mark_refusal(start, wrong, Granularity.FINE)


def test_a_copied_line_and_a_jump_to_the_end_are_wrong():
    layout, start = WholeState().format, read("(2)*(x1)+(3)*(x1)")
    for text in ("(2)*(x1)+(3)*(x1)", "(5*x1)", "(2*x1)+(3*x1)", "(2)*(x1)+(3*x1)"):
        assert layout.judge(start, read(text)).refusal


@pytest.mark.parametrize("granularity", Granularity)
def test_the_step_between_two_states_is_found_at_any_depth(granularity):
    for state, step in (pair for problem in random_problems(60) for pair in solve(problem, granularity)):
        assert step_to(state, substitute(state, step, granularity), granularity) == step


def test_other_letters_are_renamed_both_ways_and_other_shapes_are_out_of_range():
    layout, state = WholeState().format, read("(a)*(2*theta)")
    assert pieces.decode(layout.spelling.source(state)[1:-1]) == "(x1)*(2*x2)"
    assert layout.spelling.answer(state, pieces.encode("(2*x1*x2)")) == read("2*a*theta")
    for text in ("(x-1)*(x)", "(x+1)^2", "x/2*(x)", "(a+b)*(c+d)", "2*(x+2*(x+1))", "(x^0)*(x)"):
        with pytest.raises(OutOfRange):
            layout.spelling.source(read(text))


def test_prefix_notation():
    assert to_prefix("(4*x^2)*(x+1)") == "* () * 4 ^ x 2 () + x 1" and to_infix("+ * 12 x 1") == "12*x+1"
    for words in ("", "+ x", "x y", "* + x 1 y", "^ ^ x 2 3", "()"):
        with pytest.raises(InputError):
            to_infix(words)


def test_the_papers_network_reads_packed_rows_as_it_decodes():
    size = ModelSize(32, 2, Architecture.ENCODER_DECODER)
    policy = random_policy(model=size, whole_state=(WholeState(),), problems=load_recipe("paper").problems)
    examples = list(islice(training_examples(policy.metadata.recipe, Random(0)), 6))
    with torch.no_grad():
        (packed,) = pack(examples, 4096, one_length=True)
        batch = Batch.on(torch.device("cpu"), packed)
        packed_losses = torch.zeros(7).index_add(0, batch.examples.flatten(), batch.losses(policy.network.model))[1:]
        stream, losses = open_stream(policy.network.model, [example.source for example in examples], 1), torch.zeros(6)
        for column in pad_sequence([torch.tensor(example.target) for example in examples]):
            losses -= stream.logits[:, 0].log_softmax(-1).gather(1, column[:, None])[:, 0] * (column > 0)
            stream.advance(torch.zeros(6, 1, dtype=torch.long), column[:, None])
    assert torch.allclose(packed_losses, losses, atol=1e-3) and batch.examples[0].unique().numel() > 1


@pytest.mark.parametrize("name", ["all-layouts", "paper"])
def test_the_recipes_without_weights_train_evaluate_and_prove(cli, tmp_path, name, monkeypatch):
    """At a small width, as a smoke test."""
    recipe = load_recipe(name)
    small = replace(recipe, model=replace(recipe.model, width=32, layers=1), batch_tokens=1024)
    monkeypatch.setattr("polyagent.agent.recipes.choices.load_recipe", lambda source: small)
    out = tmp_path / "model"
    assert cli("train", "--recipe", name, "--tokens", 6000, "--workers", 0, "--out", out).status == 0
    options = ["--checkpoint", out, "--beam", 1, *(["--variant", "annotated"] * (name != "paper"))]
    cell = json.loads(cli("evaluate", *options, "--config", "small-coeff", "--proofs", 1, "--json").out)
    assert ("MarkStep" in cell["first_errors"]) == (name != "paper") and cell["published"]["full_proof_accuracy"] in (
        85,
        95,
    )
    status, trace, _ = cli("prove", "(x)*(2)", *options)
    assert status == 0 and "fallback" in trace and "Result  2*x" in trace


def test_a_layout_that_a_checkpoint_lacks_gets_the_command_that_trains_it(cli, tmp_path):
    policy = random_policy(whole_state=(WholeState(Notation.PREFIX),), problems=ALL.problems)
    save_checkpoint(path := tmp_path / "prefix", policy.network.model, policy.metadata)
    for arguments, command in [
        (["prove", "x*(2)", "--checkpoint", path, "--notation", "infix"], "--notation infix --granularity coarse"),
        (
            ["prove", "x*(2)", "--checkpoint", "general", "--notation", "prefix"],
            "--notation prefix --granularity coarse",
        ),
        (["evaluate", "--checkpoint", "two-variable", "--granularity", "fine"], "--notation infix --granularity fine"),
        (["evaluate", "--checkpoint", path, "--granularity", "worked"], "--recipe two-variable"),
        (
            ["attention", "x*(2)", "--checkpoint", path, "--variant", "symbolic"],
            "--notation infix --granularity coarse --variant symbolic",
        ),
    ]:
        status, _, err = cli(*arguments)
        assert status == 2 and err.endswith(f"polyagent train {command}\n")
    assert "takes no steps" in cli("prove", "x*(2)", "--variant", "endpoint").err
    assert "infix only" in cli("train", "--variant", "annotated", "--notation", "prefix").err


def test_the_shipped_checkpoint_proves_in_the_papers_format():
    proof = polyagent.prove("(4*x^2)*(5*x^3+4*x)+12*x", notation="infix", policy_only=True)
    assert proof.result == "20*x^5 + 16*x^3 + 12*x" and proof.as_json()["granularity"] == "coarse"
    (cell,) = polyagent.evaluate(granularity="coarse", configs=["small-coeff"], proofs=10, split="validation").figures
    assert cell["full_proof_accuracy"] >= 70 and cell["published"]["full_proof_accuracy"] == 87.9


@pytest.mark.parametrize("layout", load_recipe("whole-state").whole_state, ids=str)
def test_each_two_variable_layout_runs_with_the_shipped_weights(cli, layout):
    options = ["--config", "small-coeff", "--split", "validation", "--proofs", 8, "--beam", 1, "--json"]
    cell = json.loads(cli("evaluate", *layout.options.split(), *options).out)
    assert cell["protocol"]["layout"] == str(layout) and cell["full_proof_accuracy"] >= 25 and cell["published"]


@pytest.mark.parametrize("layout", load_recipe("whole-state-1var").whole_state, ids=str)
def test_each_one_variable_layout_runs_with_the_shipped_weights(cli, layout):
    options = ["--config", "medium-coeff", "--split", "validation", "--proofs", 8, "--beam", 1, "--json"]
    cell = json.loads(cli("evaluate", *layout.options.split(), "--variables", 1, *options).out)
    assert cell["protocol"]["layout"] == str(layout) and cell["in_distribution"] and cell["full_proof_accuracy"] >= 25


@pytest.mark.parametrize(
    ("options", "checkpoint", "variables", "table"),
    [
        ({"granularity": "coarse"}, "whole-state", 2, "Table 5"),
        ({"granularity": "coarse", "variables": 1}, "whole-state-1var", 1, "Table 4"),
        ({"granularity": "coarse", "ood": "1var"}, "whole-state", 1, "Table 11"),
        ({"granularity": "coarse", "ood": "1var", "variables": 1}, "whole-state", 1, "Table 11"),
        ({"variant": "annotated", "variables": 1}, "whole-state-1var", 1, "Table 7"),
        ({"variant": "symbolic"}, "whole-state-1var", 1, "Table 9"),
    ],
)
def test_the_options_choose_the_checkpoint_and_the_papers_table(options, checkpoint, variables, table):
    report = polyagent.evaluate(**options, configs=["medium-coeff"], proofs=1, beam=1, split="validation")
    (cell,) = report.figures
    assert (report.protocol.policy, cell["variables"]) == (checkpoint, variables)
    assert cell["published"]["source"].split(",")[0] == table


@pytest.mark.parametrize("variant", ["calculator", "symbolic"])
def test_a_layout_that_ships_only_in_one_variable_is_not_evaluated_in_two(cli, variant):
    status, _, err = cli("evaluate", "--variant", variant, "--variables", 2)
    assert status == 2 and err.endswith(f"polyagent train --notation infix --granularity coarse --variant {variant}\n")


def test_prove_and_attention_find_the_checkpoint_that_knows_the_calculator(cli):
    proof = polyagent.prove("(4*x^2)*(5*x^3+4*x)+12*x", variant="calculator", policy_only=True)
    assert proof.result == "20*x^5 + 16*x^3 + 12*x"
    assert cli("attention", "(4*x^2)*(5*x^3+4*x)+12*x", "--variant", "calculator").status == 0


def test_symbolic_layouts_do_not_crowd_out_the_others():
    recipe = load_recipe("whole-state-1var")
    examples = list(islice(training_examples(recipe, Random(0)), 300))
    symbolic = {format.spelling.task for format in recipe.formats if format.symbolic}
    share = sum(one.size for one in examples if one.source[0] in symbolic) / sum(one.size for one in examples)
    assert 0.05 < share < 0.4
