"""The source keeps the extensions platform's rules, and assumes no one system."""

import ast
import re
import sys
import tomllib

import pytest

from support.data import ROOT

SOURCES = [ROOT / "__init__.py", *sorted((ROOT / "genetic_addon").rglob("*.py"))]
IN_BLENDER = {*sys.stdlib_module_names, "numpy", "bpy", "bmesh", "mathutils", "charset_normalizer"}
OPTIONAL = {"distributed"}
"""For the pip package only. Its absence is a message."""
THREADS = {"threading", "_thread", "concurrent"}
OF_ONE_SYSTEM = re.compile(
    r"fcntl|grp|pty|pwd|resource|termios|msvcrt|winreg"
    r"|os\.(fork|killpg|setsid|nice|get(e?uid|loadavg)|sched_\w+|uname|statvfs)"
    r"|signal\.(SIG(KILL|HUP|PIPE|ALRM|USR\d|BREAK)|alarm)"
)
CHANGES = {"append", "insert", "extend", "remove", "pop", "clear", "update", "setdefault", "popitem"}
GLOBAL = ("sys.path", "sys.modules")


def modules(node):
    if isinstance(node, ast.ImportFrom):
        return [] if node.level else [node.module.partition(".")[0]]
    return [alias.name.partition(".")[0] for alias in node.names] if isinstance(node, ast.Import) else []


def dotted(node):
    """Such as `sys.path`, whether or not it is subscripted."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return dotted(node.value) if isinstance(node, ast.Subscript) else getattr(node, "id", "")


def lacks_encoding(call):
    """Whether it opens text in the system's own encoding, which on Windows is not UTF-8."""
    name = dotted(call.func)
    if any(word.arg == "encoding" for word in call.keywords):
        return False
    if name == "open" or (name.endswith(".open") and name != "os.open"):
        return not any(re.fullmatch(r"'[rwax]\+?b\+?'", ast.unparse(given)) for given in call.args)
    if name.endswith((".read_text", ".write_text")):
        return len(call.args) <= name.endswith(".write_text")
    return any(word.arg == "text" for word in call.keywords) and name.startswith("subprocess.")


def faults(node, guarded=False):
    """`guarded` is inside an `if` that asks which system this is."""
    for module in modules(node):
        allowed = module in (IN_BLENDER | OPTIONAL) - THREADS
        if not allowed or (OF_ONE_SYSTEM.fullmatch(module) and not guarded):
            yield f"{node.lineno}: imports {module}"
    if isinstance(node, ast.Call):
        name = dotted(node.func)
        owner, _, method = name.rpartition(".")
        if name in ("eval", "exec", "site.addsitedir") or (owner in GLOBAL and method in CHANGES):
            yield f"{node.lineno}: calls {name}"
        if lacks_encoding(node):
            yield f"{node.lineno}: gives no encoding"
    elif isinstance(node, ast.Attribute | ast.Subscript):
        name = dotted(node)
        if not isinstance(node.ctx, ast.Load) and name in GLOBAL:
            yield f"{node.lineno}: changes {name}"
        if OF_ONE_SYSTEM.fullmatch(name) and not guarded:
            yield f"{node.lineno}: uses {name}"
    elif isinstance(node, ast.Constant) and re.match(r"/(tmp|proc|dev|usr|bin)\b", str(node.value)):
        yield f"{node.lineno}: names {node.value}"
    elif isinstance(node, ast.If | ast.IfExp):
        guarded |= any(dotted(part) in ("sys.platform", "os.name") for part in ast.walk(node.test))
    for child in ast.iter_child_nodes(node):
        yield from faults(child, guarded)


def test_the_source_breaks_no_rule():
    found = [
        f"{path.relative_to(ROOT)}:{fault}"
        for path in SOURCES
        for fault in faults(ast.parse(path.read_bytes()))
    ]
    assert len(SOURCES) > 100 and not found, "\n".join(found)


@pytest.mark.parametrize(
    "line",
    [
        "from genetic_addon.diagnostics import GeneticError",
        "import scipy.spatial",
        "from threading import Thread",
        "eval(text)",
        "sys.path.insert(0, folder)",
        "sys.path[:0] = folders",
        "sys.modules[name] = module",
        "sys.modules.update(aliases)",
        "import resource",
        "os.kill(child, signal.SIGKILL)",
        "path.read_text()",
        "path.open('w')",
        "Path('/tmp/crowd')",
    ],
)
def test_each_kind_of_fault_is_seen(line):
    assert list(faults(ast.parse(line)))


def test_the_manifest_has_what_the_platform_asks():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    assert "SPDX:GPL-3.0-or-later" in manifest["license"] and "SPDX:CC0-1.0" in manifest["license"]
    assert "blender" not in manifest["name"].lower() and "files" in manifest["permissions"]
    for text in (manifest["tagline"], *manifest["permissions"].values()):
        assert len(text) <= 64 and text[-1].isalnum()
