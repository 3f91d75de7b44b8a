import ast
import inspect
import pkgutil
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import polyagent

ROOT = Path(__file__).parent.parent
FOLDERS = ("verifier", "env", "agent", "app")
VERIFIER = {"polyagent.verifier", "sympy"}
ENV = VERIFIER | {"polyagent.env", "gymnasium", "msgspec", "numpy", "webencodings"}
AGENT = ENV | {"polyagent.agent", "polyagent.checkpoints", "torch", "safetensors", "filelock", "scipy", "clarabel"}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(("folder", "allowed"), [("verifier", VERIFIER), ("env", ENV), ("agent", AGENT)])
def test_imports_run_one_way(folder, allowed):
    names = [name.split(".") for path in (ROOT / folder).rglob("*.py") for name in imports(path)]
    packages = {".".join(name[:2]) if name[0] == "polyagent" else name[0] for name in names}
    assert f"polyagent.{folder}" in packages and packages - sys.stdlib_module_names <= allowed


def module_of(path):
    return ".".join(("polyagent", *path.relative_to(ROOT).with_suffix("").parts)).replace("polyagent.app", "polyagent")


PATHS = {
    module_of(path).removesuffix(".__init__"): path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")
}


def imported_modules(module):
    """Those of ours, also inside functions and for type checking only."""
    named = (name if name in PATHS else name.rpartition(".")[0] for name in imports(PATHS[module]))
    return {name for name in named if name in PATHS and name != "polyagent"}


def test_no_imports_run_in_a_circle():
    assert len(list(TopologicalSorter({module: imported_modules(module) for module in PATHS}).static_order())) > 100


# A room imports only from itself and from the rows above its own.
ROOMS = {
    "polyagent.agent": [
        "witness model asking policy budget",
        "referee derivation",
        "formats search merging",
        "worked paper factoring text",
        "recipes",
        "loading training",
        "evaluation",
    ],
    "polyagent": [
        "display problem",
        "proof report checking training experiments",
        "factorisation statement_proof",
        "proving factoring practice evaluating",
        "cli",
        "__main__",
    ],
}


@pytest.mark.parametrize("package", ROOMS)
def test_rooms_import_one_way(package):
    def room(module):
        name = module.removeprefix(f"{package}.").partition(".")[0]
        return name if module.startswith(f"{package}.") and name not in FOLDERS else None

    rows = {name: number for number, row in enumerate(ROOMS[package]) for name in row.split()}
    assert set(map(room, PATHS)) - {None} == set(rows)
    doors = {(room(module), room(other)) for module in PATHS for other in imported_modules(module)}
    assert not [(a, b) for a, b in doors if a and b and a != b and rows[a] <= rows[b]]


def reached_from(module):
    return {module}.union(*map(reached_from, imported_modules(module)))


def test_the_worked_policies_do_not_import_the_exact_rules():
    assert "polyagent.env.teacher" in imported_modules("polyagent.agent.worked.lessons")
    for name in ("guided", "unaided", "plan", "layout", "aids"):
        assert not {"polyagent.env.teacher", "polyagent.agent.worked.lessons"} & imported_modules(
            f"polyagent.agent.worked.{name}"
        )


def test_the_factoring_policy_cannot_reach_the_fallback():
    assert "polyagent.env.teacher" not in reached_from("polyagent.agent.factoring.spelling")
    for module in ("polyagent.agent.factoring.policy", "polyagent.env.splitting"):
        names = list(imports(PATHS[module]))
        assert not [
            name for name in names if "teacher" in name or name.endswith(("irreducible_factors", "common_factor"))
        ]


def test_the_docs_list_every_file_that_a_verdict_relies_on():
    section = (ROOT / "docs" / "steps.md").read_text(encoding="utf-8").partition("## What is trusted")[2]
    reached = reached_from("polyagent.verifier.goals") | reached_from("polyagent.verifier.statements")
    trusted = {PATHS[module].relative_to(ROOT).as_posix() for module in reached}
    assert len(trusted) > 6 and all(f"`{path}`" in section for path in trusted if "__init__" not in path)


def test_nothing_is_evaluated_or_unpickled():
    called = {ast.unparse(node.func) for path in PATHS.values() for node in nodes(path) if isinstance(node, ast.Call)}
    assert "rewrite" in called
    assert not {name for name in called if name.endswith(("sympify", "parse_expr", "torch.load", "pickle.loads"))}
    assert not called & {"eval", "exec"}


def test_benchmarks_and_examples_import_only_what_exists():
    """Some of their imports run only when a peer or a fuzzer is installed, so no other test would notice."""
    paths = [path for folder in ("benchmarks", "examples") for path in (ROOT / folder).glob("*.py")]
    names = {name for path in paths for name in imports(path) if name.startswith("polyagent.")}
    assert len([pkgutil.resolve_name(name) for name in names]) > 20


@pytest.mark.parametrize("name", sorted(set(polyagent.__all__) - {"Policy"}))
def test_a_public_signature_needs_no_name_that_only_the_type_checker_imports(name):
    assert inspect.signature(getattr(polyagent, name)).parameters
