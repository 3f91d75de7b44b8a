import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from polyagent.agent.recipes.recipe import Recipe, load_recipe
from polyagent.cli import application

ROOT = Path(__file__).parent.parent
PAGES = {page: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [pytest.param(block, id=page.name) for page, text in PAGES.items() for block in pattern.findall(text)]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_hold_their_own_assertions(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("text", blocks("toml"))
def test_the_documented_recipe_is_the_default(text, tmp_path):
    (tmp_path / "default.toml").write_text(text)
    assert load_recipe(tmp_path / "default.toml") == Recipe("default")


# The examples run as printed, but for their budgets.
SMALL_BUDGETS = {
    "polyagent evaluate": "--proofs 1 --beam 1",
    "polyagent train": "--minutes 0 --tokens 300 --workers 0",
    "polyagent experiment space": "--draws 100 --workers 1",
    "polyagent experiment arithmetic": "--tokens 300 --pairs 2",
    "polyagent generate": "--count 5",
}
OTHER_PROGRAMS = ("python3 -m venv", "pip install", "npm install", "python -m benchmarks")  # .ci/run; their own tests


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("script", blocks("sh"))
def test_shell_examples_succeed(script, cli, clone, capsys):
    for line in (line for line in script.splitlines() if not line.startswith(OTHER_PROGRAMS)):
        command, _, destination = line.partition(" # ")[0].partition(" > ")
        budget = next((options for start, options in SMALL_BUDGETS.items() if line.startswith(start)), "")
        program, *arguments = shlex.split(f"{command} {budget}")
        if program == "python":
            runpy.run_path(*arguments, run_name="__main__")
            assert "reward 1.0" in capsys.readouterr().out
            continue
        status, out, err = cli(*arguments)
        assert program == "polyagent" and out and not err and status == ("exit status 1" in line), line
        if destination:
            Path(destination.strip()).write_text(out)


@pytest.mark.parametrize("transcript", blocks("console"))
def test_transcripts_show_the_real_output(transcript, cli, clone):
    command, _, output = transcript.partition("\n")
    assert [line.rstrip() for line in cli(*shlex.split(command)[2:]).out.splitlines()] == output.splitlines()


def test_commands_in_the_text_have_real_options():
    commands = [found for text in PAGES.values() for found in re.findall(r"`polyagent ([a-z][^`]*)`", text)]
    for words in map(str.split, commands):
        command = typer.main.get_command(application()).commands[words[0]]
        command = command.commands[words[1]] if words[0] == "experiment" and words[1:] else command
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, words
    assert len(commands) > 20


@pytest.mark.parametrize("command", re.findall(r"`polyagent (evaluate [^`]*)`", PAGES[ROOT / "docs" / "paper.md"]))
def test_each_table_of_the_paper_runs_without_training(command, cli):
    status, out, _ = cli(*command.split(), "--config", "medium-coeff", "--proofs", 1, "--beam", 1)
    assert status == 0 and "medium-coeff" in out


def test_links_lead_to_files():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\((?!https:)([^)#]+)", text)]
    assert links and not [link for page, link in links if not (page.parent / link).exists()]
