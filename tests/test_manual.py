"""The manual's links lead somewhere, and its main examples run."""

import re
import shlex

import pytest

from genetic_addon.cli import main
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_commands_and_the_recipe_run_on_the_samples(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "recipe.toml").write_text(examples("commands.md", "toml")[0], "utf-8")
    for line in [
        *examples("commands.md", "sh")[0].splitlines(),
        "genetic breed --recipe recipe.toml --out a.json",
    ]:
        assert main(shlex.split(line)[1:]) == 0, line
    assert len(list(tmp_path.glob("people/*.fbx"))) == 4 and "brawn" in (tmp_path / "a.json").read_text(
        "utf-8"
    )
