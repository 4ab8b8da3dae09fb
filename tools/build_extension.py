"""Build the extension zip: `python tools/build_extension.py [DIR]`. Any Python 3.9 or later will do.

It holds the same files as the one from `blender --command extension build`.
"""

from __future__ import annotations

import re
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path, root: Path = ROOT) -> Path:
    # Not with tomllib, which the Python that comes with macOS lacks.
    manifest = (root / "blender_manifest.toml").read_text(encoding="utf-8")
    fields = dict(re.findall(r'^(\w+) = "(.*)"$', manifest, re.MULTILINE))
    tops = [root / name for name in re.findall(r'"!/(.+)"', manifest)]
    path = folder / f"{fields['id']}-{fields['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(file for top in tops for file in (top, *top.rglob("*")) if file.is_file()):
            name = file.relative_to(root)
            if name.suffix != ".blend1" and not any(p.startswith((".", "__pycache__")) for p in name.parts):
                archive.write(file, name.as_posix())
    return path


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
