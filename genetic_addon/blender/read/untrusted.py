"""Loads another .blend so that none of its Python runs, even where the artist lets scripts run."""

from __future__ import annotations

import ast
import contextlib
import math
from collections.abc import Iterator

import bpy

from ...diagnostics import warn
from ...wording import listing

_NAMES = {"frame", "abs", "min", "max", "round", "int", "float", "bool", "clamp", "lerp", "smoothstep"}
_NAMES |= {name for name in dir(math) if not name.startswith("_")}
_OPS = (ast.BinOp, ast.operator, ast.UnaryOp, ast.unaryop, ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop)
_ARITHMETIC = (ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp, *_OPS)


@contextlib.contextmanager
def without_python() -> Iterator[None]:
    """Mute the drivers that are loaded inside and are more than arithmetic. Loading itself runs nothing."""
    before = {block.session_uid for block in _blocks()}
    yield
    muted = []
    for block in _blocks():
        for owner in (block, getattr(block, "node_tree", None)) if block.session_uid not in before else ():
            for curve in getattr(getattr(owner, "animation_data", None), "drivers", ()):
                if not curve.mute and not _is_arithmetic(curve.driver):
                    curve.mute = True
                    muted.append(f"{block.name}: {curve.data_path}")
    if muted:
        warn(
            f"Drivers that run Python were not run ({listing(muted)}). "
            "If they shape the character, write them as plain arithmetic."
        )


def _blocks() -> Iterator[bpy.types.ID]:
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION":
            yield from getattr(bpy.data, kind.identifier)


def _is_arithmetic(driver: bpy.types.Driver) -> bool:
    if driver.type != "SCRIPTED" or driver.is_simple_expression:
        return True
    try:
        nodes = list(ast.walk(ast.parse(driver.expression.strip() or "0", mode="eval")))
    except (SyntaxError, ValueError):
        return False
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    known = _NAMES | {variable.name for variable in driver.variables}
    return names <= known and all(isinstance(node, _ARITHMETIC) for node in nodes)
