"""Fixtures shared by all tests."""

import os
import sys

import pytest


@pytest.fixture(scope="session", autouse=True)
def run_cache(tmp_path_factory):
    """One cache for this run and all its processes, so that no test touches the user's own."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "GENETIC_SPECIES_CACHE",
            str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"),
        )
        patch.setenv("GENETIC_SPECIES_CACHE_MB", "1500")
        yield


@pytest.fixture
def scene():
    """An empty file in the real Blender."""
    import bpy

    from genetic_addon.blender.scratch import renew_context

    bpy.ops.wm.read_homefile(use_empty=True)
    renew_context()  # For the tests that call Blender's glTF exporter themselves.
    return bpy.context.scene


@pytest.fixture(scope="session")
def real_blender(tmp_path_factory):
    """A Blender executable with the built zip installed. Mark its tests `installed`."""
    from support.real_blender import installed

    return installed(tmp_path_factory.mktemp("blender"))


def pytest_collection_modifyitems(items):
    """The real window takes longest, so it starts first and the rest run beside it."""
    items.sort(key=lambda item: item.get_closest_marker("installed") is None)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session, exitstatus):
    session.config.genetic_exit_status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """The bpy 4.x wheels can crash or hang while Python shuts down, so leave before that."""
    if "bpy" in sys.modules and hasattr(config, "genetic_exit_status"):
        import atexit

        def leave():
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(config.genetic_exit_status)

        atexit.register(leave)
