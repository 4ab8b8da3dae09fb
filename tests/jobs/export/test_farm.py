"""However the work is shared out, and whatever is killed, the folder ends up with the same bytes."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time

import bpy
import psutil
import pytest

import genetic_addon
from genetic_addon import GeneticError
from genetic_addon.api import verify
from genetic_addon.cli import main
from support.data import ROOT
from support.folders import contents
from support.toy import make_toy, save

COUNT = 80
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals, limits or a shell")


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("farm")
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    save(folder / "toy.blend")
    (folder / "recipe.toml").write_text(f'source = "toy.blend"\ncount = {COUNT}\nengine = "unity"\n')
    return folder / "recipe.toml"


@pytest.fixture(scope="module")
def expected(recipe):
    """What one process writes."""
    genetic_addon.crowd(recipe=recipe, out=recipe.parent / "one")
    return contents(recipe.parent / "one")


@contextlib.contextmanager
def started(*arguments, **options):
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    end = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(0.002)
    return result


def workers():
    children = psutil.Process().children()
    return [child for child in children if "serve()" in " ".join(child.as_dict(["cmdline"])["cmdline"] or ())]


def named(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith("crowd.unfinished/")}


@pytest.mark.slow
def test_two_workers_give_the_same_bytes_though_one_is_killed(recipe, expected, tmp_path):
    killed = []

    def kill_one(progress):
        if progress.done >= 4 and not killed:
            killed.append(max(workers(), key=lambda worker: (worker.create_time(), worker.pid)))
            killed[0].kill()

    genetic_addon.crowd(recipe=recipe, out=tmp_path, workers=2, progress=kill_one)
    assert killed and not workers() and contents(tmp_path) == expected


@posix
def test_workers_that_keep_dying_give_one_line_and_code_1(recipe, tmp_path, monkeypatch, capfd):
    (tmp_path / "python").write_text("#!/bin/sh\necho out of memory >&2\nexit 9\n")
    (tmp_path / "python").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert main(["crowd", "--recipe", str(recipe), "--out", str(tmp_path / "out"), "--workers", "2"]) == 1
    assert "exit code 9: out of memory" in capfd.readouterr().err.splitlines()[-1]


@pytest.mark.slow
def test_four_shards_give_the_same_bytes_and_the_last_merges(recipe, expected, tmp_path):
    shards = [genetic_addon.crowd(recipe=recipe, out=tmp_path, shard=f"{n}/4") for n in (3, 1, 4, 2)]
    assert [shard.complete for shard in shards] == [False, False, False, True]
    assert len(shards[0].files) == COUNT / 4 and contents(tmp_path) == expected


@posix
def test_a_write_that_fails_leaves_no_partial_file(recipe, expected, tmp_path):
    import resource

    sizes = sorted(len(data) for name, data in expected.items() if name.endswith(".fbx"))
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(progress):
        if progress.done == 10:
            resource.setrlimit(resource.RLIMIT_FSIZE, (sizes[0] // 2, usual[1]))

    try:
        with pytest.raises(GeneticError, match="has room"):
            genetic_addon.crowd(recipe=recipe, out=tmp_path, progress=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert named(tmp_path).items() < expected.items() and not list(tmp_path.rglob("*.partial"))
    assert genetic_addon.crowd(recipe=recipe, out=tmp_path).kept == 10 and contents(tmp_path) == expected


@pytest.mark.slow
def test_runs_killed_at_random_leave_only_whole_files_and_no_workers(recipe, expected, tmp_path):
    moments = random.Random(8)
    for attempt in range(4):
        enough = len(list(tmp_path.glob("*.fbx"))) + moments.randint(5, 12)
        arguments = ["--recipe", recipe, "--out", tmp_path, "--workers", 1 + attempt % 2]
        with started("genetic_addon", "crowd", *arguments) as run:
            until(lambda enough=enough: len(list(tmp_path.glob("*.fbx"))) >= enough or run.poll() is not None)
            children = psutil.Process(run.pid).children() if run.poll() is None else []
            time.sleep(moments.uniform(0, 0.003))
        until(lambda children=children: not any(map(is_alive, children)))
        assert named(tmp_path).items() <= expected.items()
    genetic_addon.crowd(recipe=recipe, out=tmp_path)
    assert contents(tmp_path) == expected


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_workers_load_blender_for_glb_and_give_the_same_bytes(recipe, tmp_path):
    for count in (1, 2):
        genetic_addon.crowd(
            recipe=recipe, count=5, file_format="glb", workers=count, out=tmp_path / str(count)
        )
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert [path.read_bytes()[:4] for path in (tmp_path / "2").glob("*.glb")] == [b"glTF"] * 5


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_bytes_though_a_worker_is_killed(recipe, expected, tmp_path):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", tmp_path / "scheduler.json"]
    worker = ["dask", "worker", *local, "--no-nanny", "--nthreads", 2, "--local-directory", tmp_path]
    with (
        started("dask", "scheduler", *local, "--port", 0),
        started(*worker) as first,
        started(*worker) as second,
    ):
        for process in (first, second):
            next(line for line in process.stderr if "Registered to" in line)

        def kill_one(progress):
            if progress.done == COUNT // 3:
                first.kill()

        address = json.loads((tmp_path / "scheduler.json").read_text())["address"]
        genetic_addon.crowd(recipe=recipe, out=tmp_path / "out", scheduler=address, progress=kill_one)
        assert first.poll() and second.poll() is None
    assert contents(tmp_path / "out") == expected


@pytest.mark.slow
@posix
def test_the_job_template_gives_the_same_bytes(recipe, expected, tmp_path):
    program = tmp_path / "genetic"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m genetic_addon "$@"\n')
    program.chmod(0o755)
    values = {"Recipe": recipe, "Out": tmp_path / "a crowd", "Shards": 2, "Program": program}
    parameters = [f"--job-param={name}={value}" for name, value in values.items()]
    with started("openjd", "run", ROOT / "docs/crowd.openjd.yaml", *parameters) as run:
        assert not run.wait(240), run.stderr.read()
    assert contents(tmp_path / "a crowd") == expected


@pytest.mark.installed
@pytest.mark.parametrize("kind", ["fbx", pytest.param("glb", marks=pytest.mark.slow)])
def test_workers_run_under_a_real_blender(real_blender, recipe, kind):
    command = ["--background", "--command", "genetic", "crowd", "--recipe", recipe, "--format", kind]
    one, two = (real_blender.folder / f"{kind} by {count}" for count in (1, 2))
    for count, out in enumerate((one, two), 1):
        result = real_blender.run(*command, "--count", 6, "--out", out, "--workers", count)
        assert result.returncode == 0, result.stdout + result.stderr
    assert contents(two) == contents(one) and verify(two) == ()
