"""The benchmarks' own parts. Nothing here is timed."""

import sys
from random import Random

import pytest

import polyagent
from benchmarks import fuzzing
from benchmarks.inputs import SIZES, problems
from polyagent.agent.recipes.recipe import load_recipe
from polyagent.env.problems.sampler import Split
from polyagent.verifier.reading import InputError, read_problem

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")


@pytest.mark.parametrize("target", fuzzing.TARGETS.values(), ids=fuzzing.TARGETS)
def test_the_fuzz_targets_hold_on_spliced_seeds(target):
    rng = Random(0)
    for text in fuzzing.SEEDS:
        target(text)
        for _ in range(60):
            other, (a, b) = rng.choice(fuzzing.SEEDS), sorted(rng.choices(range(len(text)), k=2))
            target(text[:a] + other[rng.randrange(len(other)) :][: rng.randrange(8)] + text[min(b, a + 5) :])


@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_the_inputs_are_distinct_unfinished_problems(size):
    texts = problems(size, 30, 0)
    assert len(set(texts)) == 30 and {polyagent.check(text).verdict for text in texts} == {"unfinished"}


@linux_only
def test_each_stated_limit_is_where_the_benchmark_says():
    from benchmarks.sizes import LIMITS

    for size, text in LIMITS.values():
        assert read_problem(text(size))
        with pytest.raises(InputError, match="too large"):
            read_problem(text(size + 1))


def test_more_training_examples_leave_fewer_calls_unseen():
    from benchmarks.unseen import rows

    few, more = (list(rows("two-variable", 2, tokens))[2] for tokens in (1, 60_000))
    assert few.startswith("2 variables, unseen") and int(few.split()[3]) > int(more.split()[3]) > 0


@pytest.mark.parametrize("layout", ["coarse-infix", "endpoint-prefix"])
def test_the_tables_have_the_figures_of_evaluate(layout, monkeypatch):
    from benchmarks import tables

    cell = next(
        cell
        for cell in tables._cells(load_recipe("whole-state"), Split.VALIDATION, 40)
        if (str(cell.layout), cell.family.name) == (layout, "no-backtrack")
    )
    monkeypatch.setattr(tables, "_cells", lambda *_: [cell])
    (row,) = tables.rows("whole-state", cell.split, cell.proofs, "cpu")
    options = {"notation": cell.layout.notation, "variant": cell.layout.variant, "split": "validation", "beam": 1}
    (figures,) = polyagent.evaluate(configs=["no-backtrack"], proofs=cell.proofs, **options).figures
    assert f"| {figures['full_proof_accuracy']:g} ({figures['published']['full_proof_accuracy']:g}) |" in row
