"""Renames wait for a file that Windows holds open for a moment."""

import ast
from pathlib import Path

import pytest

import genetic_addon
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats import files


@pytest.fixture
def refuse(monkeypatch):
    """Makes the system refuse so many renames as Windows does. Returns the list of pauses taken."""
    pauses, replace = [], Path.replace

    def start(number, times):
        def held(source, target):
            if len(pauses) >= times:
                return replace(source, target)
            error = PermissionError(13, "Access is denied")
            error.winerror = number
            raise error

        monkeypatch.setattr(Path, "replace", held)
        monkeypatch.setattr(files.time, "sleep", pauses.append)
        return pauses

    return start


@pytest.mark.parametrize("number", [5, 32])
def test_a_file_that_is_held_for_a_moment_is_written(tmp_path, refuse, number):
    pauses = refuse(number, 3)
    files.write_atomic(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
    assert len(pauses) == 3


@pytest.mark.parametrize(("number", "seconds"), [(32, 2), (112, 0), (None, 0)])
def test_a_lasting_refusal_is_reported_and_leaves_the_old_file(tmp_path, refuse, number, seconds):
    (tmp_path / "a").write_bytes(b"old")
    pauses = refuse(number, 1000)
    with pytest.raises(GeneticError, match="Access is denied"):
        files.write_atomic(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
    assert sum(pauses) == pytest.approx(seconds, abs=0.1)


def _renames_a_file(node):
    """A path's `replace` takes one argument, and a string's two."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    on_a_path = node.func.attr in ("replace", "rename") and len(node.args) == 1 and not node.keywords
    return on_a_path or ast.unparse(node.func) in ("os.replace", "os.rename", "os.renames", "shutil.move")


def test_only_one_module_renames_files():
    package = Path(genetic_addon.__file__).parent
    renaming = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if any(map(_renames_a_file, ast.walk(ast.parse(path.read_text("utf-8")))))
    }
    assert renaming == {"formats/files.py"}
