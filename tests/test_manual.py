"""The manual's links lead somewhere, and its examples run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from genetic_addon.cli.commands import _parser, main
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OWN_CHARACTERS = ("hero.blend", "town.blend", "people.blend")
"""The sample stands in for these."""
OWN_THINGS = {
    "man.fbx",
    "father.fbx",
    "characters/",
    "hero.glb",
    "run.bvh",
    "fox.glb",
    "wolf.glb",
    "abbey.toml",
    "--scheduler",
}
"""Lines that need the reader's own files or cluster, of which other tests make their own."""
FIRST_PAGES = ("README.md", "commands.md")
SMALLER = {"--count": 4, "--minutes": 0.1, "--bake-from": 0.05, "--bake-minutes": 0.05}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = (line for block in examples(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("genetic ")]


def smaller(words):
    return [str(SMALLER.get(flag, word)) for flag, word in zip(["", *words], words, strict=False)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_every_command_is_understood():
    lines = [words for page in PAGES for words in commands(page)]
    used = {_parser().parse_args(words).command for words in lines}
    assert used == {"inspect", "breed", "crowd", "verify", "hybrid", "simulate", "demo"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.thorough] * (page.name not in FIRST_PAGES))
        for page in PAGES
        if commands(page)
    ],
)
def test_the_commands_run_with_smaller_numbers(scene, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    for name in OWN_CHARACTERS:
        shutil.copy(ROOT / "sample_blend/villagers.blend", name)
    for words in (smaller(words) for words in commands(page) if not OWN_THINGS.intersection(words)):
        for shard in ("1/4", "2/4", "3/4", "4/4") if "1/4" in words else ("",):
            assert main([shard if word == "1/4" else word for word in words]) == 0, words
        assert "--out" not in words or Path(words[words.index("--out") + 1]).exists()


def test_the_recipe_runs_on_the_samples(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recipe.toml").write_text(examples("commands.md", "toml")[0], "utf-8")
    assert main(["breed", "--recipe", "recipe.toml", "--out", "a.json"]) == 0
    assert "brawn" in Path("a.json").read_text("utf-8")


def test_the_python_example_writes_a_whole_crowd(scene, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(examples("python-api.md", "python")[0], "utf-8")
    runpy.run_path("example.py")
    assert len(list(tmp_path.glob("people/*.fbx"))) == 6
    assert capsys.readouterr().out.rstrip().endswith(("[]", "()"))
