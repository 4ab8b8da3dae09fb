"""An icon that this Blender lacks stops a panel from drawing. CI runs this on each version of bpy."""

import ast
from pathlib import Path

import bpy

from genetic_addon import ui


def _icon_expressions(tree):
    """Arguments and variables that are called icon, the icons of `paragraph`, and those of menu items."""
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg="icon") | ast.AnnAssign(target=ast.Name(id="icon" | "tick" | "_KIND_ICONS")):
                yield node.value
            case ast.Assign(targets=[ast.Name(id="icon" | "_KIND_LABELS")]):
                yield node.value
            case ast.Call(func=ast.Name(id="paragraph"), args=[_, _, icon]):
                yield icon
            case ast.Tuple(elts=[ast.Constant(str()), ast.Constant(str()), _, icon, *_]):
                yield icon
            case ast.For(target=ast.Tuple(elts=[*_, ast.Name(id="icon")])):
                yield node.iter


def test_every_icon_exists():
    known = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    used = {
        node.value
        for path in Path(ui.__file__).parent.rglob("*.py")
        for expression in _icon_expressions(ast.parse(path.read_text("utf-8")))
        for node in ast.walk(expression)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isupper()
    }
    assert {"RNA", "DOT", "CHECKBOX_HLT", "EMPTY_AXIS"} <= used
    # A segment's icon is the letter of the parent that gave it.
    assert (used - {"EVENT_"} | {"EVENT_A", "EVENT_B"}) - set(known) == set()
