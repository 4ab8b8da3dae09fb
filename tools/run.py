"""Set up what the project needs, then run something in it. Needs only Python 3.11 or 3.13.

    python tools/run.py demo            breed the sample villagers into ./crowd, with a picture
    python tools/run.py test [ARGS]     run the tests; ARGS go to pytest, and `-m slow` runs the rest
    python tools/run.py genetic ARGS    run any command
    python tools/run.py python ARGS     run a script, such as a benchmark
    python tools/run.py zip             build the extension into ./dist, with any Python and no set-up

What it installs goes into .cache, or GENETIC_CACHE. GENETIC_BPY chooses a Blender version, such as 4.2.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("GENETIC_CACHE", ROOT / ".cache")).resolve()
BLENDERS = {(3, 11): "4.5", (3, 13): "5.2"}
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libSM.so.6": "libsm6",
    "libXi.so.6": "libxi6",
    "libXfixes.so.3": "libxfixes3",
    "libXrender.so.1": "libxrender1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libgomp.so.1": "libgomp1",
}
"""What `import bpy` needs on Linux, with Debian's package for each."""
READERS = {"fbx2gltf": "0.9.7", "gltf-validator": "2.0.0-dev.3.10"}
"""The npm packages that hold Autodesk's FBX SDK and Khronos' validator."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0


def apt_install(*packages: str) -> bool:
    """Only where it needs no password."""
    if not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not shutil.which("sudo"):
        return False
    say(f"Installing {' '.join(packages)}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    return succeeds(*apt, "update") and succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def system_libraries() -> None:
    lacking = [name for name in LIBRARIES if sys.platform == "linux" and not loads(name)]
    packages = [LIBRARIES[name] for name in lacking]
    if lacking and not apt_install(*packages):
        raise SystemExit(
            f"Blender needs these system libraries: {', '.join(lacking)}. Install them and run this again. "
            f"On Debian or Ubuntu: sudo apt-get install {' '.join(packages)}"
        )


def environment(testing: bool) -> Path:
    """The Python of a virtual environment that has Blender."""
    import tomllib  # Not in the older Pythons that `main` turns away.

    version = os.environ.get("GENETIC_BPY") or BLENDERS[sys.version_info[:2]]
    folder = CACHE / f"bpy-{version}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    # Blender 4 ships numpy 1, so that is what its users have.
    wanted = [f"bpy=={version}.*", "numpy<2" if version.startswith("4") else "numpy"]
    if testing:
        wanted += tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]["test"]
    stamp = folder / "installed.txt"
    if not (stamp.exists() and set(wanted) <= set(stamp.read_text("utf-8").splitlines())):
        say(f"Installing Blender {version} as a Python module into {folder} (about 1 GB)")
        create = (sys.executable, "-m", "venv", folder)
        if not (succeeds(*create) or (apt_install("python3-venv") and succeeds(*create))):
            raise SystemExit(
                "Python cannot make a virtual environment. Install its venv module (python3-venv)."
            )
        if not succeeds(python, "-m", "pip", "install", "--quiet", *wanted):
            raise SystemExit(f"pip could not install {' '.join(wanted)}. See its message above.")
        stamp.write_text("\n".join(wanted), "utf-8")
    return python


def readers() -> None:
    """What the tests open our files with."""
    if not all((CACHE / "node_modules" / name).exists() for name in READERS):
        npm = shutil.which("npm") or (apt_install("npm") and shutil.which("npm"))
        wanted = [f"{name}@{version}" for name, version in READERS.items()]
        if not (npm and succeeds(npm, "install", "--silent", "--no-save", "--prefix", CACHE, *wanted)):
            say("npm is missing or failed, so the tests that need the FBX SDK or the validator will skip.")
    for program in CACHE.glob("node_modules/fbx2gltf/bin/*/FBX2glTF"):
        program.chmod(0o755)


def main() -> int:
    task, *rest = sys.argv[1:] or [""]
    tasks = {
        "demo": ["-m", "genetic_addon", "crowd", "--count", "18", "--out", "crowd", "--preview"],
        "test": [
            "-m",
            "pytest",
            "--numprocesses",
            "auto",
            "--maxprocesses",
            "4",
            "--dist",
            "loadfile",
            "--no-loadscope-reorder",
            "-m",
            "not slow",
        ],
        "genetic": ["-m", "genetic_addon"],
        "python": [],
    }
    if task == "zip":
        return subprocess.call([sys.executable, str(ROOT / "tools/build_extension.py"), *rest])
    if task not in tasks:
        say(__doc__)
        return 2
    if sys.version_info[:2] not in BLENDERS:
        raise SystemExit(
            f"Blender's module needs Python 3.11 or 3.13, and this is {sys.version.split()[0]}. "
            "Use one of those, or build the zip with `tools/run.py zip` and install it in Blender."
        )
    system_libraries()
    python = environment(task in ("test", "python"))
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "tools", ROOT / "tests"))),
    }
    if task == "test":
        readers()
        variables["OPENBLAS_NUM_THREADS"] = "1"  # The tests already fill every core.
    try:
        return subprocess.call(
            [python, *tasks[task], *rest], env=variables, cwd=ROOT if task == "test" else None
        )
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
