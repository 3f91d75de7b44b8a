import re
from pathlib import Path

import pytest

from polyagent.agent.recipe import Recipe, load_recipe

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


def test_links_lead_to_files():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\((?!https:)([^)#]+)", text)]
    assert links and not [link for page, link in links if not (page.parent / link).exists()]
